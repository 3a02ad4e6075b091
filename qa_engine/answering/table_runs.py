"""Runs the readings of a table question, and compares their answers."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from qa_engine.answer import EvidenceNode
from qa_engine.answering.choosing import execute
from qa_engine.answering.setting import Setting
from qa_engine.forms import Hop, Named, Nodes
from qa_engine.forms.table import (
    Aggregate,
    Field,
    Kind,
    Leg,
    Table,
    Top,
    is_count,
    parts,
)
from qa_engine.graph.tenant import Tenant
from qa_engine.planner.tables.reader import Readings, with_its_key
from qa_engine.query.statements import RankedEdge, Statements
from qa_engine.query.table import Sheet, run_table
from qa_engine.query.table_rows import Doubt
from qa_engine.query.table_statements import Proof
from qa_engine.schema import Schema
from qa_engine.wording.table import TableReader

MOST_READINGS = 8
_MOST_NEAR = 4
_MOST_SPARE_COLUMNS = 2
_MOST_EDGES_FOR_NEAR = 50_000  # in a larger graph, a reading that is likely wrong may take seconds to run
_OF_REPOSITORIES = ("File", "Folder", "Commit", "Release", "Rule")


class Run(NamedTuple):
    table: Table
    statements: Statements
    sheet: Sheet

    @property
    def has_namesakes(self) -> bool:
        """Whether it has totals for several rows of one name."""
        subjects = {line.subject.id: line.subject.name for line in self.sheet.lines if line.subject}
        return len(set(subjects.values())) < len(subjects) and any(
            isinstance(x, Aggregate) for x in self.table.of.columns
        )

    @property
    def is_idle(self) -> bool:
        """Whether it ranks by a count that is one for every row."""
        ranked = [
            x.measure for x in self.table.of.rows.conditions if isinstance(x, Top) and x.highest and is_count(x.measure)
        ]
        return bool(self.sheet.lines) and any(
            all(line.grounds.get(x) == 1 for line in self.sheet.lines) for x in ranked
        )

    def covers(self, other: "Run") -> bool:
        return self.sheet.covers(other.sheet, bool(self.table.of.order))


def is_stored(table: Table, schema: Schema) -> bool:
    """A table's form reads what is stored, and not what is worked out from commits, or hidden beyond a relationship."""
    legs = [x for x in parts(table) if isinstance(x, Leg) and x.step]
    if any(schema.labels[label].hidden for leg in legs for label in leg.end.labels):
        return False
    if not schema.has_repositories:
        return True
    from qa_engine.repositories.evaluation import DERIVED

    labels = {label for leg in legs for label in leg.start.labels | leg.end.labels}
    keys = {x.key for x in parts(table) if isinstance(x, Field | Kind)}
    return keys.isdisjoint(DERIVED) and labels.isdisjoint(_OF_REPOSITORIES)


def compared(setting: Setting, readings: Readings, most: int) -> tuple[Run, list[Run]]:
    """The run to answer by, and those that disagree with it.

    Where the words can be put together in two ways and one finds nothing, the other is meant.
    """
    run = partial(_run, setting, most)
    tied = [run(x) for x in readings.tables[:MOST_READINGS]]
    tied = [x for x in tied if x.sheet.lines] or tied[:1]
    best = max(tied, key=lambda x: len(x.table.of.columns))
    others = [x for x in (*tied, *_near(setting, readings, best, most)) if x is not best and not best.covers(x)]
    rivals = [x for x in map(run, readings.rivals) if not (x.is_idle or best.covers(x))]
    if others and not rivals and (wide := _side_by_side(setting, best, others, most)):
        return wide, []
    if best.has_namesakes and not (others or rivals):
        return run(with_its_key(best.table, setting.info.schema)), []
    return best, others + rivals


def _run(setting: Setting, most: int, table: Table) -> Run:
    statements = Statements(setting.tenant, setting.info.schema)
    return Run(table, statements, run_table(table, statements, most, partial(_chain, setting)))


def _near(setting: Setting, readings: Readings, best: Run, most: int) -> Iterator[Run]:
    """Those a little dearer that find something, and do not only show more."""
    near = [x for x in readings.near if is_stored(x, setting.info.schema)][:_MOST_NEAR]
    for table in near if near and setting.tenant.kept(Tenant.size)[1] <= _MOST_EDGES_FOR_NEAR else ():
        with suppress(Doubt):
            run = _run(setting, most, table)
            if run.sheet.lines and not run.covers(best):
                yield run


def _side_by_side(setting: Setting, best: Run, others: Sequence[Run], most: int) -> Run | None:
    """Where a word fits two of a table's plain columns, both are shown, each under its own title."""
    selection = best.table.of
    if not selection.columns[1:] or any(replace(x.table.of, columns=selection.columns) != selection for x in others):
        return None
    sets = [set(x.table.of.columns) for x in (best, *others)]
    columns = tuple(dict.fromkeys(column for x in (best, *others) for column in x.table.of.columns))
    titles = {TableReader(setting.links).measure(x, selection.rows.kind) for x in columns}
    is_plain = all(isinstance(x, Field) for x in set(columns) - set.intersection(*sets))
    if not is_plain or len(titles) < len(columns) or len(columns) > len(selection.columns) + _MOST_SPARE_COLUMNS:
        return None
    wide = _run(setting, most, Table(replace(selection, columns=columns)))
    return wide if all(map(wide.covers, (best, *others))) else None


def _chain(setting: Setting, node: EvidenceNode, leg: Leg) -> dict[str, Proof]:
    """A cell of dependencies holds just what the question about its one row would give."""
    assert leg.step
    link = setting.links.of_type[leg.step.type]
    hop = Hop(leg.end.labels, link.inverse if leg.step.forward else link, Named(leg.start.labels, (node,)), "chain")
    result = execute(setting, Nodes(hop)).result
    if result.large:
        raise Doubt(
            f"“{node.name}” alone has {result.total:,} of those, which is too many for a cell. Ask about it by itself."
        )
    return {
        x.node.id: tuple(part.edge if isinstance(part, RankedEdge) else part for part in x.proof)
        for x in result.rows
        if x.node
    }
