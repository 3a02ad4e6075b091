"""From FALKORDB_URL to a client for what answers there."""

from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import redis
from falkordb.cluster import Is_Cluster
from falkordb.sentinel import Is_Sentinel, Sentinel_Master
from redis.backoff import NoBackoff
from redis.retry import Retry

from qa_engine.errors import InputError

CONNECT_SECONDS = 2.0
_SCHEMES = {"falkor": "redis", "falkors": "rediss", "redis": "redis", "rediss": "rediss", "unix": "unix"}

Client = redis.Redis | redis.RedisCluster


class Target:
    """`address` holds no credentials. `sentinel` has the URL's options that redis-py does not know."""

    def __init__(self, options: dict[str, Any], address: str, sentinel: dict[str, str]) -> None:
        self._options, self.address, self._sentinel = options, address, sentinel

    def connect(self, timeout: float) -> Client:
        """`FalkorDB()` makes the same choice, but drops the timeouts and certificates for a cluster's nodes."""
        options: dict[str, Any] = self._options | {"socket_timeout": timeout}
        first = redis.Redis.from_pool(redis.ConnectionPool(**options | self._sentinel_login()))
        if Is_Sentinel(first):
            with first:
                return self._primary(first, options)
        if Is_Cluster(first):
            first.close()
            return redis.RedisCluster(
                **_as_arguments(options), require_full_coverage=False, dynamic_startup_nodes=False
            )
        return first

    def without_passwords(self, text: str) -> str:
        for password in filter(None, (self._options.get("password"), self._sentinel.get("sentinel_password"))):
            text = text.replace(password, "***")
        return text

    def _sentinel_login(self) -> dict[str, Any]:
        password = self._sentinel.get("sentinel_password")
        return {} if password is None else {"username": None, "password": password or None, "db": 0}

    def _primary(self, first: redis.Redis, options: dict[str, Any]) -> redis.Redis:
        """It asks the Sentinels again at every new connection. The others stand in for the one that the URL names."""
        services = sorted(map(str, first.sentinel_masters()))
        service = self._sentinel.get("service") or (services[0] if len(services) == 1 else None)
        if service not in services:
            raise InputError(
                f"The Sentinel at {self.address} watches {', '.join(services) or 'nothing'}. "
                "Name one of them in FALKORDB_URL, with ?service=NAME."
            )
        listed: Any = first.sentinel_sentinels(service)
        others = [(other["ip"], other["port"]) for other in listed]
        arguments = _as_arguments(options)
        place = arguments.pop("host"), arguments.pop("port")
        asking = arguments | self._sentinel_login() | {"socket_timeout": CONNECT_SECONDS}
        uses_tls = arguments.pop("ssl")
        sentinels = redis.Sentinel([place, *others], sentinel_kwargs=asking, **arguments)
        primary: redis.Redis = Sentinel_Master(sentinels, service, uses_tls)
        return primary


def _as_arguments(options: dict[str, Any]) -> dict[str, Any]:
    """A pool's options as a client takes them."""
    arguments = {key: value for key, value in options.items() if key != "connection_class"}
    return arguments | {"ssl": options.get("connection_class") is redis.SSLConnection}


def parse_url(url: str) -> Target:
    """No error quotes the URL."""
    scheme, separator, rest = url.partition("://")
    try:
        if not separator or scheme.lower() not in _SCHEMES:
            raise ValueError
        url = f"{_SCHEMES[scheme.lower()]}://{rest}"
        parts = urlsplit(url)
        # An unescaped "/", "?" or "#" in a password would make the rest of it look like the address.
        if "@" in parts.path + parts.fragment + parts.query.partition("=")[0] and parts.scheme != "unix":
            raise ValueError
        query = parse_qs(parts.query, keep_blank_values=True)
        sentinel: dict[str, str] = {name: query[name][0] for name in ("service", "sentinel_password") if name in query}
        given = redis.connection.parse_url(url)  # type: ignore[no-untyped-call]
        options: dict[str, Any] = {name: value for name, value in given.items() if name not in sentinel}
        if parts.scheme == "unix":
            address = f"unix://{unquote(parts.path)}"
        else:
            options.setdefault("host", "localhost")
            address = f"{parts.scheme}://{options['host']}:{options.setdefault('port', 6379)}"
            address += f"/{options['db']}" if options.get("db") else ""
        options = {"socket_connect_timeout": CONNECT_SECONDS} | options
        options |= {"protocol": 2, "decode_responses": True, "retry": Retry(NoBackoff(), 0), "max_connections": 2**20}
        redis.ConnectionPool(**options).make_connection()  # Refuses an unknown option; connects to nothing.
    except (ValueError, TypeError, redis.RedisError):
        raise InputError(
            "FALKORDB_URL is not valid. It looks like redis://[user:password@]host:6379, rediss://... for TLS, or "
            "unix:///path/to.sock, with redis-py's options after '?'. Percent-encode any / ? # or @ in a password."
        ) from None
    return Target(options, address, sentinel)
