"""What the service stores beside the graphs: bearer tokens, and the questions that were not understood.

Both live in the database, so that every worker on every machine sees the same ones at once.
"""

import hashlib
import json
import secrets
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Protocol

from qa_engine.errors import InputError
from qa_engine.graph.server.connection import Connection
from qa_engine.graph.state.store import Store

TOKEN_STORE = "tokens"
TOKEN_PREFIX = "qa_"
MAX_UNANSWERED = 2000

# This entry outlives the last token, so that revoking it does not open the server to everyone.
_REQUIRED = "required"


class Connected(Protocol):
    """A database, or a graph in one."""

    connection: Connection


@dataclass(frozen=True)
class Token:
    """A token's record. `id` is the start of the secret's digest, and is safe to show."""

    id: str
    tenant: str
    read_only: bool
    name: str
    created: str


class Tokens:
    def __init__(self, database: Connected) -> None:
        self._store = Store(database.connection, TOKEN_STORE)

    def create(self, tenant: str, *, read_only: bool = False, name: str = "") -> str:
        """Returns the secret, which cannot be had again."""
        secret = TOKEN_PREFIX + secrets.token_urlsafe(32)
        digest = _digest(secret)
        token = Token(digest[:12], tenant, read_only, name, datetime.now(UTC).isoformat(timespec="seconds"))
        self._store.put_all({_REQUIRED: "yes", digest: json.dumps(asdict(token))})
        return secret

    def required(self) -> bool:
        return self._store.get(_REQUIRED) is not None

    def find(self, secret: str) -> Token | None:
        """Never cached, so that a revocation holds at once in every worker."""
        record = self._store.get(_digest(secret))
        return Token(**json.loads(record)) if record else None

    def all(self) -> list[Token]:
        return sorted(self._by_digest().values(), key=lambda token: (token.tenant, token.created, token.id))

    def revoke(self, id_or_secret: str) -> Token:
        for digest, token in self._by_digest().items():
            if id_or_secret == token.id or _digest(id_or_secret) == digest:
                self._store.delete(digest)
                return token
        raise InputError("No token has that id or secret. `qa token list` shows the ids.")

    def clear(self) -> list[Token]:
        """Revokes every token, and stops requiring one on loopback. The empty store stays, so no restore fills it."""
        revoked = self._by_digest()
        self._store.delete(*revoked, _REQUIRED)
        return list(revoked.values())

    def _by_digest(self) -> dict[str, Token]:
        return tokens_in(self._store.items())


def tokens_in(items: dict[str, str]) -> dict[str, Token]:
    """By digest, from the items of the store or of a backup of it."""
    return {key: Token(**json.loads(record)) for key, record in items.items() if key != _REQUIRED}


def _digest(secret: str) -> str:
    # A secret has 256 random bits, so a slow or salted hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@dataclass(frozen=True)
class Unanswered:
    question: str
    reason: str
    count: int


class UnansweredReport:
    """Counts one tenant's questions that were not understood. When full, it counts only those that it has."""

    def __init__(self, database: Connected, tenant: str) -> None:
        self._store = Store(database.connection, f"unanswered:{tenant}")

    def record(self, question: str, reason: str) -> None:
        key = json.dumps([" ".join(question.split()), reason])
        self._store.increment(key, MAX_UNANSWERED)

    def most_asked(self) -> list[Unanswered]:
        counted = [(json.loads(key), int(count)) for key, count in self._store.items().items()]
        entries = [Unanswered(question, reason, count) for (question, reason), count in counted]
        return sorted(entries, key=lambda entry: (-entry.count, entry.question))

    def clear(self) -> None:
        if self._store.drop():
            self._store.erase_history()
