"""Small durable maps that belong to no tenant, such as the service's tokens. A backup holds them."""

from itertools import chain

from qa_engine.graph.connection import Connection

STORE_PREFIX = "qa-store:"


class Store:
    """A Redis hash of text to text."""

    def __init__(self, connection: Connection, name: str) -> None:
        self._connection = connection
        self._key = STORE_PREFIX + name

    def get(self, field: str) -> str | None:
        value = self._connection.execute("HGET", self._key, field, key=self._key)
        return None if value is None else str(value)

    def put(self, field: str, value: str) -> None:
        self.put_all({field: value})

    def put_all(self, items: dict[str, str]) -> None:
        """Atomic."""
        if items:
            self._connection.execute("HSET", self._key, *chain.from_iterable(items.items()), key=self._key)

    def delete(self, field: str) -> bool:
        return bool(self._connection.execute("HDEL", self._key, field, key=self._key))

    def increment(self, field: str) -> int:
        return int(self._connection.execute("HINCRBY", self._key, field, 1, key=self._key))

    def items(self) -> dict[str, str]:
        flat = self._connection.execute("HGETALL", self._key, key=self._key)
        return dict(zip(flat[::2], flat[1::2], strict=True))

    def __len__(self) -> int:
        return int(self._connection.execute("HLEN", self._key, key=self._key))
