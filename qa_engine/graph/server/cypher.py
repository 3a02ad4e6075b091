"""Values into a query's text, and back out of FalkorDB's compact replies.

FalkorDB takes parameters as literals in front of the query, so this module is what keeps a user's text from
becoming Cypher: only JSON's types are written, and every string is quoted.
"""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from qa_engine.errors import InputError

Parameters = Mapping[str, Any]

# FalkorDB silently clamps larger integers.
LARGEST_INTEGER = 2**63 - 1

# Ends every statement that deletes a node `n` which an index found. Once a graph has outgrown its capacity, FalkorDB
# 4.16 leaves a deleted node in each label that nothing has consulted since, and hands that label on with its id. The
# test consults them all, and does so again when the log is replayed, which a read beforehand would not.
DELETE_NODE = "WITH n WHERE hasLabels(n, labels(n)) DETACH DELETE n"

_ONLY_TEXT = frozenset([str])
# Before integers come null and text. All three come from the client as Python has them.
_INTEGER, _BOOLEAN, _DOUBLE, _ARRAY, _MAP = 3, 4, 5, 6, 10


class Encoded(str):
    """A literal that `literal` has already written, so that a row is encoded once."""

    __slots__ = ()


@lru_cache(maxsize=4096)
def identifier(name: str) -> str:
    """Quote a label, relationship type or property name."""
    if not name or "`" in name or "\0" in name:
        raise InputError(f"{name!r} cannot name a label, a relationship or a property: it is empty or has a backtick.")
    return f"`{name}`"


def literal(value: Any) -> str:
    kind = type(value)
    if kind is str:
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'  # type: ignore[no-any-return]
    if kind is list or kind is tuple:
        if _ONLY_TEXT.issuperset(map(type, value)) and '"' not in (joined := "".join(value)) and "\\" not in joined:
            return '["' + '","'.join(value) + '"]' if value else "[]"  # Most lists are words, with nothing to escape.
        return "[" + ",".join(map(literal, value)) + "]"
    if kind is dict:
        return "{" + ",".join([f"{identifier(key)}:{literal(item)}" for key, item in value.items()]) + "}"
    if kind is Encoded:
        return value  # type: ignore[no-any-return]
    if value is None:
        return "null"
    if kind is bool:
        return "true" if value else "false"
    if isinstance(value, int) and abs(value) <= LARGEST_INTEGER:
        return int.__repr__(value)
    if isinstance(value, float) and math.isfinite(value):
        return float.__repr__(value).replace("e+", "e")
    if isinstance(value, str):
        return literal(str.__str__(value))
    if isinstance(value, int | float):
        raise InputError("A number is too large for the database, or is not finite.")
    raise InputError(f"The database takes JSON values only, not {kind.__name__}.")


def with_parameters(cypher: str, parameters: Parameters | None) -> bytes:
    if parameters:
        values = " ".join([f"{identifier(name)}={literal(value)}" for name, value in parameters.items()])
        cypher = f"CYPHER {values} {cypher}"
    if "\0" in cypher:
        raise InputError("The text holds a NUL character, which the database cannot take.")
    try:
        return cypher.encode()
    except UnicodeEncodeError:
        raise InputError("The text is not valid Unicode: it holds half of a surrogate pair.") from None


def rows_of(reply: list[Any]) -> list[list[Any]]:
    """The rows of a `--compact` reply. A statement with no RETURN replies with its statistics alone."""
    return [_values(row) for row in reply[1]] if len(reply) > 1 else []


def _values(cells: list[Any]) -> list[Any]:
    return [
        value if kind <= _INTEGER else _values(value) if kind == _ARRAY else _value(kind, value)
        for kind, value in cells
    ]


def _value(kind: int, value: Any) -> Any:
    if kind == _MAP:
        return dict(zip(value[::2], _values(value[1::2]), strict=True))
    if kind == _DOUBLE:
        return float(value)
    if kind == _BOOLEAN:
        return value == "true"
    # Nodes, edges and paths come as numbers that mean something else once a graph has been replaced.
    raise TypeError("A query must return scalars, lists and maps; use properties(), labels() or type().")
