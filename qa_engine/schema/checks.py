"""Checks that a schema's parts refer to each other rightly, and that its names are safe to write into Cypher."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

import msgspec

from qa_engine.schema.model import Label, Property, Relationship, Schema, Table, Words
from qa_engine.schema.phrases import expand

RESERVED_LABELS = ("Entity",)
IDENTIFIER = re.compile(r"[^\W\d_][\w -]{0,99}")
# The lexicon holds every phrase. The built-in schema has about a hundredth of this.
MOST_CHARACTERS_OF_PHRASES = 3_000_000
_NOT_PHRASES = {"sources", "targets", "via", "equals", "differs", "why_evidence", "search", "stands_in", "name_parts"}


class SchemaFault(ValueError):
    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}")


def is_property_key(name: str) -> bool:
    """Columns keep their own names, such as "Price ($)", which Cypher takes between backticks."""
    return 0 < len(name) <= 128 and name[0] != "_" and "`" not in name and name.isprintable()


def check_schema(schema: Schema) -> None:
    for key, name, table in _tables(schema):
        _check_name(key, name, table)
    _require("prefer", schema.prefer, schema.labels, "label")
    _require("prefer_after_the", schema.prefer_after_the, schema.labels, "label")
    for name, label in schema.labels.items():
        _check_label(f"labels.{name}", name, label, schema)
    for section, tables in (("relationships", schema.relationships), ("paths", schema.paths)):
        for name, relationship in tables.items():
            key = f"{section}.{name}"
            if bool(relationship.via) != (section == "paths"):
                raise SchemaFault(f"{key}.via", "every path needs this key, and no relationship may have it")
            _check_relationship(key, relationship, schema)
    _check_phrases(schema)


def _check_label(key: str, name: str, label: Label, schema: Schema) -> None:
    if name in RESERVED_LABELS:
        raise SchemaFault(key, "the engine uses this label itself")
    for field in ("date", "since", "why", "description"):
        _require(f"{key}.{field}", [getattr(label, field)], label.properties, "property")
    _require(f"{key}.hidden", label.hidden, label.properties, "property")
    _require(f"{key}.declined", label.declined, label.properties, "property")
    _require(f"{key}.where", [label.where], {*label.properties, *schema.relationships}, "property or relationship")
    _require(f"{key}.why_evidence", label.why_evidence, schema.relationships, "relationship")
    _require(f"{key}.qualified_by", [label.qualified_by], schema.relationships, "relationship")
    for name, narrower in label.narrower.items():
        _require(f"{key}.narrower.{name}", [narrower.property, *narrower.narrows], label.properties, "property")
    for size_name, size in label.sizes.items():
        _require_steps(f"{key}.sizes.{size_name}.counts", [size.counts], schema)
    for filter_name, test in label.filters.items():
        place = f"{key}.filters.{filter_name}"
        _require(f"{place}.property", [test.property], label.properties, "property")
        _require_steps(f"{place}.has", [test.has], schema)
        _require_steps(f"{place}.lacks", [test.lacks], schema)
        compares = bool(test.equals or test.differs) or test.above is not None or test.below is not None
        if compares != bool(test.property) or not (compares or test.has or test.lacks):
            raise SchemaFault(
                place, "give `property` with `equals`, `differs`, `above` or `below`; or `has` or `lacks`"
            )


def _check_relationship(key: str, relationship: Relationship, schema: Schema) -> None:
    ends = {"from": relationship.sources, "to": relationship.targets}
    for end, labels in ends.items():
        if not labels:
            raise SchemaFault(f"{key}.{end}", "name at least one label")
        _require(f"{key}.{end}", labels, schema.labels, "label")
    _require_steps(f"{key}.via", relationship.via, schema)
    for field, measured in (("rank", relationship.rank), ("amount", relationship.amount)):
        if measured is not None and not IDENTIFIER.fullmatch(measured):
            raise SchemaFault(f"{key}.{field}", f"{measured!r} is not a property name")
    if len(relationship.via) > 1 and (relationship.rank or relationship.chain != "never"):
        raise SchemaFault(key, "a path of several steps can have neither `rank` nor `chain`")
    properties = {name for label in relationship.sources for name in schema.labels[label].properties}
    _require(f"{key}.requires", relationship.requires, properties, "property")
    if relationship.dated is not None:
        end, _, name = relationship.dated.partition(".")
        if end not in ends or not any(name in schema.labels[label].properties for label in ends[end]):
            raise SchemaFault(f"{key}.dated", 'expected "from.PROPERTY" or "to.PROPERTY", with a property of that end')


def _tables(schema: Schema) -> Iterator[tuple[str, str, Table]]:
    """Each with its whole key and its own name."""
    outer: dict[str, Mapping[str, Table]] = {
        "labels": schema.labels,
        "relationships": schema.relationships,
        "paths": schema.paths,
    }
    for section, tables in outer.items():
        for name, table in tables.items():
            yield f"{section}.{name}", name, table
            fields = msgspec.structs.asdict(table)
            for part in ("properties", "sizes", "filters"):
                for inner_name, inner in fields.get(part, {}).items():
                    yield f"{section}.{name}.{part}.{inner_name}", inner_name, inner


def _check_name(key: str, name: str, table: Table) -> None:
    if isinstance(table, Property):
        if not is_property_key(name):
            raise SchemaFault(key, "a property's name has at most 128 characters, no backtick, and no '_' first")
    elif not IDENTIFIER.fullmatch(name):
        raise SchemaFault(key, "a name starts with a letter, followed by letters, digits, spaces, '-' and '_'")


def _patterns(schema: Schema) -> Iterator[tuple[str, Words]]:
    yield "ignore", schema.ignore
    for key, _, table in _tables(schema):
        for field, value in msgspec.structs.asdict(table).items():
            if isinstance(value, tuple) and field not in _NOT_PHRASES:
                yield f"{key}.{field}", value
        if isinstance(table, Property):
            yield from ((f"{key}.values.{value}", words) for value, words in table.values.items())


def _check_phrases(schema: Schema) -> None:
    characters = 0
    for key, patterns in _patterns(schema):
        for pattern in patterns:
            try:
                characters += sum(map(len, expand([pattern])))
            except ValueError as error:
                raise SchemaFault(key, str(error)) from error
            if characters > MOST_CHARACTERS_OF_PHRASES:
                raise SchemaFault(key, "the schema's patterns, up to here, stand for too many phrases")


def _require_steps(key: str, steps: Iterable[str | None], schema: Schema) -> None:
    _require(key, [step.removeprefix("<") for step in steps if step is not None], schema.relationships, "relationship")


def _require(key: str, names: Iterable[str | None], known: Collection[str], kind: str) -> None:
    for name in names:
        if name is not None and name not in known:
            raise SchemaFault(key, f"{name!r} is not a {kind} here; there are: {', '.join(sorted(known)) or 'none'}")
