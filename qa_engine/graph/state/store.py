"""Small durable maps that belong to no tenant's graph, such as the service's tokens. A backup holds them."""

import re
from contextlib import suppress
from typing import Any

from qa_engine.errors import UnknownTenantError
from qa_engine.graph.server.connection import Connection, ReadOnlyError
from qa_engine.graph.server.graph import Graph

# Format 1 kept each store in a Redis hash, which a managed server may not allow.
_HASH_PREFIX = "qa-store:"
# A server of format 1 that is still running must go on asking for tokens.
_LEFT_IN_HASH = "required"
_PUT = "UNWIND $rows AS row MERGE (e:_Entry {field: row[0]})"


def store_names(connection: Connection) -> list[str]:
    graphs = (key for listed in connection.execute_everywhere("GRAPH.LIST") for key in listed)
    names = {found[1] for key in graphs if (found := re.fullmatch(r"qa-state:\{(.+)\}", key))}
    with suppress(ReadOnlyError):  # A user who may not run KEYS could not have made a hash either.
        hashes = connection.execute_everywhere("KEYS", f"{_HASH_PREFIX}*")
        names.update(key.removeprefix(_HASH_PREFIX) for keys in hashes for key in keys)
    return sorted(names)


class Store:
    """Text to text, in a graph of its own. A hash of format 1 is read as it is, and moves at the first write."""

    def __init__(self, connection: Connection, name: str) -> None:
        self._connection = connection
        self._hash = _HASH_PREFIX + name
        self._graph = Graph(connection, name, prefix="qa-state")

    def exists(self) -> bool:
        """Whether it was ever written to, even if it is empty now."""
        return self._graph.exists() or bool(self._from_hash())

    def get(self, field: str) -> str | None:
        return self._read("MATCH (e:_Entry {field: $field})", {"field": field}).get(field)

    def items(self) -> dict[str, str]:
        return self._read("MATCH (e:_Entry)", {})

    def put(self, field: str, value: str) -> None:
        self.put_all({field: value})

    def put_all(self, items: dict[str, str]) -> None:
        """Atomic."""
        if items:
            self._write(f"{_PUT} SET e.value = row[1]", {"rows": sorted(items.items())})

    def delete(self, *fields: str) -> None:
        """Atomic."""
        if self.exists():
            self._write("MATCH (e:_Entry) WHERE e.field IN $fields DELETE e", {"fields": fields})

    def increment(self, field: str, most: int) -> None:
        """Counts a field. Once there are `most` fields, a new one is not counted."""
        self._write(
            "OPTIONAL MATCH (e:_Entry) WITH count(e) AS held, count(CASE e.field WHEN $field THEN 1 END) AS own "
            "WHERE held < $most OR own > 0 MERGE (n:_Entry {field: $field}) "
            "SET n.value = toString(toInteger(coalesce(n.value, '0')) + 1)",
            {"field": field, "most": most},
        )

    def drop(self) -> bool:
        """False if there was nothing to drop."""
        existed = self.exists()
        self._connection.execute("DEL", self._hash, key=self._hash)
        self._graph.delete()
        return existed

    def erase_history(self) -> None:
        self._connection.tidy_log(self._graph.key)

    def _read(self, match: str, parameters: dict[str, Any]) -> dict[str, str]:
        try:
            return dict(self._graph.collect(f"{match} RETURN collect([e.field, e.value])", parameters))
        except UnknownTenantError:
            # The hash is emptied only once the graph exists, so look for that again.
            old = self._from_hash()
            return self._read(match, parameters) if old and self._graph.exists() else old

    def _write(self, statement: str, parameters: dict[str, Any]) -> None:
        if not self._graph.exists() and (old := self._from_hash()):
            # Only the first of those who race makes the mark, so none brings back what another has deleted since.
            self._graph.write_unlocked(
                "OPTIONAL MATCH (m:_Moved) WITH count(m) AS moved WHERE moved = 0 CREATE (:_Moved) "
                f"WITH 1 AS first {_PUT} SET e.value = row[1]",
                {"rows": sorted(old.items())},
            )
            if fields := old.keys() - {_LEFT_IN_HASH}:
                self._connection.execute("HDEL", self._hash, *fields, key=self._hash)
        self._graph.write_unlocked(statement, parameters)
        self._connection.keep_replay_short()

    def _from_hash(self) -> dict[str, str]:
        if not self._connection.execute("EXISTS", self._hash, key=self._hash):
            return {}
        found = self._connection.execute("HGETALL", self._hash, key=self._hash)
        return found if isinstance(found, dict) else dict(zip(found[::2], found[1::2], strict=True))
