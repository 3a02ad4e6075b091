"""The JSON Schemas of operations' inputs and results."""

from typing import Any

import msgspec

Json = dict[str, Any]


def schema_of(kind: Any) -> Json:
    """The object itself stands at the top, as MCP wants, with what it refers to under `$defs`."""
    schema = msgspec.json.schema(kind)
    if "$ref" in schema:
        schema |= schema["$defs"].pop(schema.pop("$ref").rpartition("/")[2])
    return {key: value for key, value in plain(schema).items() if (key, value) != ("$defs", {})}


def plain(schema: Any) -> Any:
    """Without titles, which repeat the names, and with the type of each choice of words, which some clients need."""
    if isinstance(schema, list):
        return [plain(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {key: plain(part) for key, part in schema.items() if not (key == "title" and isinstance(part, str))}
    is_words = isinstance(kept.get("enum"), list) and all(isinstance(word, str) for word in kept["enum"])
    return kept | {"type": "string"} if is_words else kept
