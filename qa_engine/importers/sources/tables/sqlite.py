"""Reads the tables of a SQLite file, with their declared keys, and leaves the file as it was."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.importers.claims import Findings
from qa_engine.importers.sources.tables.cells import stored_column
from qa_engine.importers.sources.tables.model import Reference, SourceTable

MOST_ROWS = 1_000_000
MOST_COLUMNS = 500
_MAGIC = b"SQLite format 3\0"


def is_sqlite(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def too_many_rows(shown: str) -> InputError:
    return InputError(f"{shown} has more than {MOST_ROWS:,} rows, which is the most that one import takes.")


def check_width(shown: str, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(f"{shown} has {columns:,} columns, and a table may have {MOST_COLUMNS} at most.")


def read_sqlite(path: Path, findings: Findings) -> list[SourceTable]:
    # Even a read-only connection makes -wal and -shm files beside a database in WAL mode, unless it is immutable.
    # That is safe only while nothing else has it open, which those files would show.
    with path.open("rb") as file:
        is_idle_wal = file.read(20)[18:] == b"\2\2" and not Path(f"{path}-wal").exists()
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable={is_idle_wal:d}", uri=True)) as database:
            database.execute("PRAGMA trusted_schema = OFF")
            database.execute("BEGIN")  # all tables as of one moment
            names = _table_names(database, findings)
            if sum(database.execute(f"SELECT count(*) FROM {_quoted(x)}").fetchone()[0] for x in names) > MOST_ROWS:
                raise too_many_rows(path.name)
            tables = {name.lower(): _table(database, name, path.name, findings) for name in names}
            for table in tables.values():
                table.references = _references(database, table, tables)
    except sqlite3.Error as error:
        raise InputError(f"{path} cannot be read as a SQLite database: {error}") from None
    return list(tables.values())


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _table_names(database: sqlite3.Connection, findings: Findings) -> list[str]:
    listed = database.execute("SELECT name, type FROM pragma_table_list WHERE schema = 'main' ORDER BY name").fetchall()
    for name, kind in listed:
        if kind in ("view", "virtual"):
            findings.skip("views and virtual tables", name)
    return [name for name, kind in listed if kind == "table" and not name.startswith("sqlite_")]


def _table(database: sqlite3.Connection, name: str, file: str, findings: Findings) -> SourceTable:
    described = database.execute("SELECT name, pk FROM pragma_table_xinfo(?)", [name]).fetchall()
    columns = [column for column, _ in described]
    check_width(f"{file}/{name}", len(columns))
    key = tuple(column for column, place in sorted(described, key=lambda x: x[1]) if place)
    [has_no_rowid] = database.execute("SELECT wr FROM pragma_table_list(?)", [name]).fetchone()
    number = "row_number() OVER ()" if has_no_rowid else "_rowid_"
    fetched = database.execute(f"SELECT {number}, {', '.join(map(_quoted, columns))} FROM {_quoted(name)}").fetchall()
    table = SourceTable(name, f"{file}/{name}", columns, [{} for _ in fetched], [row[0] for row in fetched], key)
    for at, column in enumerate(columns, 1):
        cells = [None if isinstance(row[at], bytes) else row[at] for row in fetched]
        if any(isinstance(row[at], bytes) for row in fetched):
            findings.skip("columns of binary data", f"{name}.{column}")
        for row, value in zip(table.rows, stored_column(cells), strict=True):
            if value is not None:
                row[column] = value
    return table


def _references(database: sqlite3.Connection, table: SourceTable, tables: dict[str, SourceTable]) -> list[Reference]:
    """SQLite takes names in any case, and does not check that what a key refers to exists."""
    parts: dict[tuple[int, str], list[tuple[str, str | None]]] = defaultdict(list)
    query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id, seq'
    for number, other, own, theirs in database.execute(query, [table.name]):
        parts[number, other.lower()].append((own, theirs))
    found = []
    for (_, other), pairs in parts.items():
        if (target := tables.get(other)) is None:
            continue
        spelt = {column.lower(): column for column in target.columns}
        key = tuple(spelt.get(theirs.lower(), "") for _, theirs in pairs if theirs) or target.key
        if all(key) and len(key) == len(pairs):
            found.append(Reference(tuple(own for own, _ in pairs), target.name, key))
    return list(dict.fromkeys(found))
