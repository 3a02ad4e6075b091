"""Decides who may do what: bearer tokens, their rate limit, and the Host and Origin checks of an open server."""

import ipaddress
import math
import re
import threading
import time
from collections.abc import Callable

from starlette.datastructures import Headers

from qa_engine.engine import Engine
from qa_engine.graph.state.tokens import Token, Tokens
from qa_engine.http.settings import Settings
from qa_engine.operations.base import Call
from qa_engine.operations.refusals import Refusal

_AUTHORITY = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[0-9a-z.]+))(?::(?P<port>[0-9]{1,5}))?")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _loopback_port(authority: str) -> str | None:
    """The port of a `host[:port]` on loopback ("" for none), or None for any other host."""
    match = _AUTHORITY.fullmatch(authority.lower())
    return (match["port"] or "") if match and is_loopback(match["ipv6"] or match["name"]) else None


def foreign_header(headers: Headers) -> str | None:
    """Names the header that shows a browser acting for another site: by DNS rebinding (Host) or directly (Origin)."""
    hosts = headers.getlist("host")
    port = _loopback_port(hosts[0]) if len(hosts) == 1 else None
    if port is None:
        return "Host"
    for origin in headers.getlist("origin"):
        # Another port of this machine is another site.
        if not origin.startswith("http://") or _loopback_port(origin.removeprefix("http://")) != port:
            return "Origin"
    return None


class RateLimiter:
    """A token bucket for each key, which holds a minute's requests and refills evenly."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_minute = per_minute
        self._clock = clock
        self._buckets: dict[str, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def spend(self, key: str) -> None:
        if not self._per_minute:
            return
        per_second = self._per_minute / 60
        with self._lock:
            now = self._clock()
            left, then = self._buckets.get(key, (self._per_minute, now))
            left = min(self._per_minute, left + (now - then) * per_second)
            if left >= 1:
                self._buckets[key] = (left - 1, now)
                return
        wait = math.ceil((1 - left) / per_second)
        reason = f"A token may make {self._per_minute:,} requests a minute. Try again in {wait} s."
        raise Refusal(429, reason, headers={"Retry-After": str(wait)})


class Gate:
    """`identify` and `check_site` block on the database."""

    def __init__(self, engine: Engine, settings: Settings) -> None:
        self._engine = engine
        self._settings = settings
        self._tokens = Tokens(engine.database)
        self._rate = RateLimiter(settings.rate_limit)

    def identify(self, headers: Headers) -> Token | None:
        """The caller's token, or None where the server is open and the caller is on this machine."""
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        given = secret.strip() if scheme.lower() == "bearer" else None
        if given and (token := self._tokens.find(given)):
            return token
        if self._needs_token():
            reason = (
                "The token is unknown or was revoked."
                if given
                else "Send a token as 'Authorization: Bearer TOKEN'. `qa token create --tenant NAME` makes one."
            )
            raise Refusal(401, reason, headers={"WWW-Authenticate": 'Bearer realm="qa-engine"'})
        self._refuse_foreign(headers)
        return None

    def admit(self, token: Token | None, *, writes: bool) -> None:
        if token is not None:
            self._rate.spend(token.id)
            if writes and token.read_only:
                raise Refusal(403, "This token is read-only.")

    def call_for(self, token: Token | None, tenant: str | None) -> Call:
        if token is None:
            return Call(self._engine, tenant or self._settings.tenant)
        if tenant not in (None, token.tenant):
            raise Refusal(403, f"This token is for the tenant {token.tenant!r} only.")
        return Call(self._engine, token.tenant, token.read_only, has_token=True)

    def check_site(self, headers: Headers) -> None:
        """For the routes that need no token. A server with tokens may be reached under any name."""
        if not self._needs_token():
            self._refuse_foreign(headers)

    def _needs_token(self) -> bool:
        return self._settings.beyond_loopback or self._tokens.required()

    def _refuse_foreign(self, headers: Headers) -> None:
        if header := foreign_header(headers):
            raise Refusal(
                403,
                f"The {header} header names another site. Without tokens this server answers only on localhost; "
                "`qa token create --tenant NAME` makes one.",
            )
