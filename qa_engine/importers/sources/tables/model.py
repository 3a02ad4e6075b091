"""Tables, as they are between their files and the graph."""

from dataclasses import dataclass, field
from functools import cached_property

Value = str | int | float | bool
Row = dict[str, Value]  # an empty cell is left out
Key = tuple[str, ...]  # columns
KeyValue = tuple[str, ...]


@dataclass(frozen=True)
class Reference:
    """A foreign key."""

    columns: Key
    table: str
    key: Key
    inferred: str | None = None  # why, if the source does not declare it


@dataclass
class SourceTable:
    name: str
    shown: str  # how its rows are cited, before their number
    columns: list[str]
    rows: list[Row]
    numbers: list[int]  # of each row
    key: Key = ()
    references: list[Reference] = field(default_factory=list)

    @cached_property
    def distinct(self) -> dict[str, set[str]]:
        return {column: {as_key(row[column]) for row in self.rows if column in row} for column in self.columns}

    def is_unique(self, columns: Key) -> bool:
        return len({key_value(row, columns) for row in self.rows} - {None}) == len(self.rows)


def as_key(value: Value) -> str:
    """The number 7 in one table is the text "7" in another."""
    return str(value).strip()


def key_value(row: Row, columns: Key) -> KeyValue | None:
    return tuple(as_key(row[column]) for column in columns) if all(column in row for column in columns) else None
