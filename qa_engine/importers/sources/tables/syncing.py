"""Brings a tenant into line with its tables, and its schema with them, keeping what the user wrote in it."""

import hashlib
import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

from qa_engine.drafting.draft import Hints, draft_schema
from qa_engine.drafting.revising import with_additions, without_source
from qa_engine.errors import InputError
from qa_engine.graph.database import Database
from qa_engine.graph.files.loading import load_records
from qa_engine.graph.records import Edge, EdgeKey, Node, Record
from qa_engine.graph.tenant import Tenant
from qa_engine.importers.claims import Findings, Options
from qa_engine.importers.report import MOST_EXAMPLES, Counts, ImportReport, Skipped
from qa_engine.importers.sources.tables.cells import stray_words
from qa_engine.importers.sources.tables.keys import settle_keys
from qa_engine.importers.sources.tables.model import SourceTable
from qa_engine.importers.sources.tables.records import Mapped, Mapper
from qa_engine.importers.sources.tables.sheets import read_tables
from qa_engine.importers.sources.tables.sqlite import is_sqlite, read_sqlite
from qa_engine.schema import Schema, parse_schema

OWNER = "_tables"  # on each node and edge, the source that gave it
_HEADER = """\
# A schema drafted from your tables. To give it the words that your people use:
#
#     qa schema show > schema.toml      then edit that file, and
#     qa schema set schema.toml
#
# Later imports keep your edits, and add only what is new in the tables. Write nouns in the singular and verbs in the
# base form. "(a|b)" is a choice and "[a]" is optional. docs/schemas.md describes every key.
"""
_SEAL = re.compile(r"(.*)\n# Drafted as ([0-9a-f]{12})\n", re.DOTALL)


@dataclass
class _Held:
    """What a tenant holds, as this source's and as the rest."""

    schema: Schema | None = None
    own: dict[str | EdgeKey, Record] = field(default_factory=dict)
    others: list[Record] = field(default_factory=list)


def import_tables(database: Database, path: Path, tenant: str, dry_run: bool, options: Options) -> ImportReport:
    findings = Findings(options.source or f"tables:{path}")
    tables = _read(path, options, findings)
    target = database.handle(tenant)
    with nullcontext() if dry_run else target.locked():
        held = _held(target, findings.name)
        kept = {record.labels[0] for record in held.own.values() if isinstance(record, Node)}
        mapped = Mapper(tables, findings, kept).mapped()
        records = _owned([*mapped.nodes, *mapped.edges], findings.name, held)
        schema = _schema(mapped, held, path.name, findings.notes)
        report = _report(tenant, dry_run, findings, held.own, records)
        if not dry_run:
            _write(database, target, held, records, schema, options)
    report.questions = _questions(mapped, schema)
    return report


def remove_tables(database: Database, tenant: Tenant, source: str, dry_run: bool) -> ImportReport | None:
    """Takes back what an import gave, or returns None if no tables were imported under that name."""
    with nullcontext() if dry_run else tenant.locked():
        held = _held(tenant, source)
        if held.schema is None or not held.own:
            return None
        if not dry_run:
            _write(database, tenant, held, {}, held.schema, Options())
    return _report(tenant.name, dry_run, Findings(source), held.own, {})


def _read(path: Path, options: Options, findings: Findings) -> list[SourceTable]:
    try:
        found = read_sqlite(path, findings) if is_sqlite(path) else read_tables(path, options, findings)
    except OSError as error:
        raise InputError(f"{error.filename or path} cannot be read: {error.strerror}.") from None
    for name, count in Counter(table.name for table in found).items():
        if count > 1:
            places = " and ".join(table.shown for table in found if table.name == name)
            raise InputError(f"{places} are both the table {name!r}. Rename one, or import them apart.")
    for table in found:
        if not table.rows:
            findings.skip("empty tables", table.shown)
    tables = [table for table in found if table.rows]
    if not tables:
        raise InputError(f"{path} holds no table with a row in it.")
    for table in tables:
        table.references = [x for x in table.references if any(x.table == other.name for other in tables)]
        _free_source(table, found)
        findings.notes += _stray_cells(table)
    findings.notes += settle_keys(tables)
    return tables


def _free_source(table: SourceTable, tables: Sequence[SourceTable]) -> None:
    """The property `source` cites a row, so a column of that name is held as `Source`."""
    if "source" not in table.columns or "Source" in table.columns:
        return

    def renamed(columns: Iterable[str]) -> tuple[str, ...]:
        return tuple("Source" if x == "source" else x for x in columns)

    table.columns, table.key = list(renamed(table.columns)), renamed(table.key)
    table.rows = [dict(zip(renamed(row), row.values(), strict=True)) for row in table.rows]
    table.references = [replace(x, columns=renamed(x.columns)) for x in table.references]
    for other in tables:
        other.references = [replace(x, key=renamed(x.key)) if x.table == table.name else x for x in other.references]


def _stray_cells(table: SourceTable) -> Iterator[str]:
    for column in table.columns:
        if words := stray_words([row[column] for row in table.rows if column in row]):
            place = next(at for at, row in zip(table.numbers, table.rows, strict=True) if row.get(column) == words[0])
            yield (
                f"The column {column} is text, and cannot be sorted or added up, because of {words[0][:40]!r} "
                f"in {table.shown}:{place}. Empty such cells to make it a number."
            )


def _key(record: Record) -> str | EdgeKey:
    return record.id if isinstance(record, Node) else record.key


def _held(tenant: Tenant, source: str) -> _Held:
    if not tenant.graph.exists():
        return _Held()
    held = _Held(tenant.info().schema)
    for record in tenant.records():
        if record.properties.get(OWNER) == source:
            held.own[_key(record)] = record
        else:
            held.others.append(record)
    return held


def _owned(records: Sequence[Record], source: str, held: _Held) -> dict[str | EdgeKey, Record]:
    found = {_key(record): record for record in records}
    for record in records:
        record.properties[OWNER] = source
    for other in held.others:
        if isinstance(other, Node) and other.id in found:
            origin = other.properties.get(OWNER)
            advice = f"If this replaces it, import with --source {origin!r}. Otherwise use" if origin else "Use"
            raise InputError(
                f"This tenant has {other.id!r} already, from {origin or 'elsewhere'}. {advice} another tenant."
            )
    return found


def _sealed(text: str) -> str:
    """The last line tells a later import whether anyone has edited the rest."""
    return f"{text}\n# Drafted as {_digest(text)}\n"


def _digest(text: str) -> str:
    return hashlib.sha256(repr(tomllib.loads(text)).encode()).hexdigest()[:12]


def _schema(mapped: Mapped, held: _Held, origin: str, notes: list[str]) -> Schema:
    hints = Hints(_HEADER, mapped.names, mapped.keys, mapped.words, mapped.nouns, mapped.columns)
    drafted = draft_schema([*mapped.nodes, *mapped.edges], origin, hints).text
    old = held.schema
    if old is None:
        return parse_schema(_sealed(drafted))
    is_alone = all(x.labels[0] in old.builtin_labels for x in held.others if isinstance(x, Node))
    seal = _SEAL.fullmatch(old.source)
    if is_alone and (not old.source or (seal and seal[2] == _digest(seal[1]))):
        return parse_schema(_sealed(drafted))
    if not old.source:
        raise InputError("This tenant holds a company's graph, and tables bring a schema of their own. Use --tenant.")
    text, added = with_additions(old.source, drafted)
    notes.append(f"Your schema was kept{', and these were added to it: ' + ', '.join(added) if added else ''}.")
    if gone := without_source(old.source, drafted):
        notes.append(f"Your schema has columns that the tables lack, which questions find empty: {', '.join(gone)}.")
    return parse_schema(text, "the tenant's schema, with what is new in the tables")


def _write(
    database: Database,
    tenant: Tenant,
    held: _Held,
    records: dict[str | EdgeKey, Record],
    schema: Schema,
    options: Options,
) -> None:
    gone = held.own.keys() - records.keys()
    if held.schema is not None and held.schema.source == schema.source:
        changed = [record for key, record in records.items() if held.own.get(key) != record]
        tenant.apply(
            [x for x in changed if isinstance(x, Node)],
            [x for x in changed if isinstance(x, Edge)],
            [key for key in gone if isinstance(key, str)],
            [key for key in gone if not isinstance(key, str)],
            overwrite=True,
            progress=options.progress,
        )
        return
    others = [x for x in held.others if isinstance(x, Node) or not {x.start, x.end} & gone]
    whole = [*others, *records.values()]
    load_records(database, whole, tenant=tenant.name, schema=schema, replace=True, progress=options.progress)


def _counts(records: Iterable[Record]) -> Counts:
    counts = Counts()
    for record in records:
        kinds, kind = (counts.nodes, record.labels[0]) if isinstance(record, Node) else (counts.edges, record.type)
        kinds[kind] = kinds.get(kind, 0) + 1
        if len(counts.examples) < MOST_EXAMPLES:
            counts.examples.append(f"{kind} {record.properties.get('source')}")
    return counts


def _report(
    tenant: str, dry_run: bool, findings: Findings, old: dict[str | EdgeKey, Record], new: dict[str | EdgeKey, Record]
) -> ImportReport:
    return ImportReport(
        tenant=tenant,
        dry_run=dry_run,
        sources=[findings.name],
        added=_counts(record for key, record in new.items() if key not in old),
        updated=_counts(record for key, record in new.items() if old.get(key, record) != record),
        removed=_counts(record for key, record in old.items() if key not in new),
        skipped=[Skipped(reason, len(x), x[:MOST_EXAMPLES]) for reason, x in sorted(findings.skipped.items())],
        duplicates=[],
        notes=[*findings.notes, *["`qa schema show` prints the schema, which you can improve."] * bool(new)],
    )


def _questions(mapped: Mapped, schema: Schema) -> list[str]:
    """Questions about the largest table that has names."""
    sizes = Counter(node.labels[0] for node in mapped.nodes)
    label = max(sizes, key=lambda name: (bool(mapped.names[name]), sizes[name]))
    noun, facts = schema.noun(label), schema.labels[label].properties
    nouns = [x.nouns[0] for key, x in facts.items() if x.nouns and key not in mapped.keys[label]]
    questions = [f"Show the {' and '.join(nouns[:2])} of every {noun}"] if nouns else []
    for key, spec in facts.items():
        if spec.type == "number" and spec.nouns and key not in mapped.keys[label]:
            return [*questions, f"Which {noun} has the highest {spec.nouns[0]}?"]
    return questions
