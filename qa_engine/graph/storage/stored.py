"""How a record is kept in FalkorDB, and how it is got back exactly.

A property is stored under its own name, in the nearest form that FalkorDB can hold and return. Where that is not the
value given (a nested value, a 17-digit float, a key that starts with "_"), the JSON object in `_exact` has the value
too. A null there means that the property was not given: it is a `name` that was taken from another property.
"""

import json
import operator
from functools import lru_cache
from typing import Any

from qa_engine.graph.records import Node, Properties
from qa_engine.graph.server.cypher import LARGEST_INTEGER, identifier
from qa_engine.graph.storage.place_keys import index_entries, is_place
from qa_engine.naming import index_fields
from qa_engine.schema import Schema

EXACT = "_exact"
# FalkorDB 4.22 allows 512 bytes.
LONGEST_PROPERTY_NAME = 128
_LARGEST_FLOAT = 1e308
_NAMING_PROPERTIES = ("name", "aliases")


def known_labels(labels: tuple[str, ...], schema: Schema) -> tuple[str, ...]:
    """The labels that the schema has; the first is the one that answers show."""
    if len(labels) == 1 and labels[0] in schema.labels:
        return labels
    return tuple([label for label in labels if label in schema.labels])


def graph_labels(node: Node, schema: Schema) -> tuple[str, ...]:
    return ("Entity", *known_labels(node.labels, schema))


@lru_cache(maxsize=4096)
def label_pattern(labels: tuple[str, ...]) -> str:
    return "".join(f":{identifier(label)}" for label in labels)


def name_of(node: Node, schema: Schema) -> str | None:
    """In a schema of one's own, a node with no name goes by its id. The built-in labels must have one."""
    known = [label for label in node.labels if label in schema.labels]
    tables = [schema.labels[label] for label in known]
    for keys in (*(x.name_parts for x in tables), *([x.name_property] for x in tables), ["name"]):
        values = [node.properties.get(key) for key in keys]
        if parts := [str(x) for x in values if type(x) in (str, int, float) and str(x).strip()]:
            return " ".join(parts)
    return node.id if schema.source and known and schema.builtin_labels.isdisjoint(known) else None


def node_to_stored(node: Node, schema: Schema) -> Properties:
    """The properties of a valid node as FalkorDB holds them, derived ones included."""
    stored, exact = _split(node.properties)
    name = _nearest(name_of(node, schema))
    if name != stored.get("name"):
        stored["name"], exact["name"] = name, node.properties.get("name")
    aliases = node.properties.get("aliases")
    if aliases is not None:
        texts = [_nearest(str(alias)) for alias in (aliases if isinstance(aliases, list | tuple) else [aliases])]
        if texts != stored["aliases"]:
            stored["aliases"], exact["aliases"] = texts, aliases
    known = known_labels(node.labels, schema)
    stored.update(index_fields(node.id, known[0], name, stored.get("aliases", ()), schema))
    if schema.has_repositories and is_place(known[0], stored):
        keys, stored["_words"] = index_entries(known[0], stored)
        stored["_keys"] = stored["_keys"] + keys
    if len(node.labels) > 1:
        stored["_labels"] = list(node.labels)
    if exact:
        stored[EXACT] = _json(exact)
    return stored


def properties_to_stored(properties: Properties) -> Properties:
    stored, exact = _split(properties)
    if exact:
        stored[EXACT] = _json(exact)
    return stored


def node_from_stored(stored: Properties) -> Node:
    """The node whose `properties(n)` these are."""
    return Node(stored["_id"], tuple(stored.get("_labels") or (stored["_label"],)), properties_from_stored(stored))


def properties_from_stored(stored: Properties) -> Properties:
    properties = {key: value for key, value in stored.items() if not key.startswith("_")}
    if EXACT in stored:
        for key, value in json.loads(stored[EXACT]).items():
            if value is None:
                properties.pop(key, None)
            # A statement that set the property directly has left its exact form out of date.
            elif key in _NAMING_PROPERTIES or not _is_plain_key(key) or _nearest(value) == stored.get(key):
                properties[key] = value
    return properties


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _split(properties: Properties) -> tuple[Properties, Properties]:
    stored, exact = {}, {}
    for key, value in properties.items():
        if value is None:
            continue
        if not _is_plain_key(key):
            exact[key] = value
        elif type(value) is str and "\0" not in value:
            stored[key] = value
        else:
            stored[key] = nearest = _nearest(value)
            if nearest is not value and _json(nearest) != _json(value):
                exact[key] = value
    return stored, exact


@lru_cache(maxsize=4096)
def _is_plain_key(key: str) -> bool:
    return 0 < len(key) <= LONGEST_PROPERTY_NAME and key[0] != "_" and "`" not in key and key.isprintable()


def _nearest(value: Any) -> Any:
    if isinstance(value, str):
        return value.replace("\0", "\ufffd")
    if isinstance(value, int) and abs(value) <= LARGEST_INTEGER:
        return value
    if isinstance(value, int | float):
        # Replies carry 15 digits.
        nearest = float(f"{float(max(-_LARGEST_FLOAT, min(value, _LARGEST_FLOAT))):.15g}")
        return value if nearest == value and type(value) is float else nearest
    if isinstance(value, list | tuple) and all(isinstance(item, str | int | float) for item in value):
        nearest_items = [_nearest(item) for item in value]
        return value if type(value) is list and all(map(operator.is_, nearest_items, value)) else nearest_items
    return _json(value)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
