"""How far the cheapest reading of a table question can be trusted, and what else it may mean.

Strain only ranks readings. Doubt starts from it and follows the odds of a wrong answer: each point makes those about
1.6 times as high. The weights are rounded from a logistic regression on public questions (docs/benchmarks.md).
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from typing import Any

from msgspec.structs import replace

from qa_engine.english import spaced
from qa_engine.forms.table import (
    Aggregate,
    Either,
    Field,
    Holds,
    Kind,
    Leg,
    Part,
    Related,
    Rows,
    Selection,
    Table,
    Top,
    Unless,
    along,
    parts,
    type_of,
)
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.costs import RARE_SENSE, Cost
from qa_engine.planner.names import Stretch
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.joins import Joins, joins_in
from qa_engine.planner.tables.nouns import implies
from qa_engine.planner.tables.phrases import Both, Text
from qa_engine.planner.tables.vocabulary import Vocabulary
from qa_engine.planner.tables.words import root, roots, table_words
from qa_engine.planner.tokens import Token
from qa_engine.schema import Schema

MOST_DOUBT = 3
DECISIVE = 2 * MOST_DOUBT  # too much for any reading
_OF_FINDING_NOTHING = 2
_OF_AN_UNUSED_NAME = 2
# Where a liberty misleads less or more often than its strain says. Some only serve to rank a better reading first.
_DOUBTS = {
    why: doubt
    for doubt, liberties in enumerate([
        (
            costs.FORM_OF_VALUE, costs.LINKING_VERB, costs.JOINED_MODIFIERS, costs.HEADLESS_TERM, costs.INSIDE_A_TERM,
            costs.COLUMN_AS_NOUN, costs.SPOKEN_OF, costs.UNNAMED_DATE, costs.DATE_OF_VERB, costs.UNNAMED_NUMBER,
            costs.VALUES_AS_ROWS, costs.SLIP, costs.THROUGH_A_LINK, costs.INVERSION, costs.DISTINCT_ROWS,
            costs.AMOUNT_AS_NOUN,
        ),
        (
            costs.PART_OF_TERM, costs.NOUN_AS_VERB, costs.COMPOUND, costs.SAME_VALUE, costs.OWNER_IN_FRONT,
            costs.OTHER_TABLE, costs.SYNONYM, costs.UNNAMED_TABLE,
        ),
        (costs.UNNAMED_ROWS, costs.FURTHER_JOIN, costs.OTHER_DATE),
        (costs.BEYOND_VERB, costs.NAMES_AS_GROUPS, costs.IDLE_WORDS),
    ])
    for liberty in liberties
    for why in liberty.reasons
}  # fmt: skip
# A reading that is dearer than another by one of these is hardly ever the right one.
_FAR_FETCHED = (
    costs.FURTHER_JOIN, costs.THROUGH_A_LINK, costs.SPOKEN_OF, costs.FAR_COLUMN, costs.KEY_ELSEWHERE, costs.SOMEONE,
    costs.OPEN_ROLE, costs.OTHER_DATE, costs.SAME_VALUE, RARE_SENSE,
)  # fmt: skip
_NEVER_EITHER = frozenset(["both", "shared", "share"])


def doubt_of(table: Table, cost: Cost, joins: Joins) -> int:
    """A liberty that is taken again, mostly for the same word, adds little."""
    if _may_be_for_each(table) or costs.UNSAID_EACH in cost:
        return DECISIVE
    weights = [_DOUBTS.get(x, x.weight) for x in cost.reasons]
    once = sum(_DOUBTS.get(x, x.weight) for x in set(cost.reasons))
    return once + max(sum(weights) - once, 0) // 2 + _doubt_of_shape(table.of, joins)


def _doubt_of_shape(selection: Selection, joins: Joins) -> int:
    """Forms that people seldom ask for, and that a misreading often has."""
    related = [x for x in parts(selection) if isinstance(x, Related)]
    totals = [x for x in parts(selection) if isinstance(x, Aggregate)]
    signs = [
        (1, any(isinstance(x, Field) and not joins.leads_to_one(x.path) for x in selection.columns)),
        (1, any(joins_in(x.path) > 1 for x in totals)),
        # Boats "that have a harbour", as every boat does.
        (
            1,
            any(
                x.leg.step and not (x.conditions or x.leg.start.edge) and joins.leads_to_one((x.leg,)) for x in related
            ),
        ),
        (3, any(_goes_round(x, joins) for x in related)),
        (2, any(x.leg.end.key for x in related)),  # boats "with a type that has boats"
        (3, not selection.whole and any(x in selection.columns and not x.path for x in totals)),  # a total of one row
    ]
    return sum(doubt for doubt, is_shown in signs if is_shown)


def _goes_round(related: Related, joins: Joins) -> bool:
    """Repairs "of a boat that has repairs"."""
    back = (x for x in related.conditions if isinstance(x, Related) and x.leg == related.leg.reversed())
    return any(back) and not related.leg.start.edge and joins.leads_to_one((related.leg,))


def doubt_of_unused(table: Table, lexemes: Sequence[Lexeme]) -> int:
    """The question has a table's noun, or all of a column's long name, and the reading took it for something else."""
    used = {*(x.key for x in parts(table) if isinstance(x, Field | Kind)), "name"}
    kinds = {x.holder for x in parts(table) if isinstance(x, Kind)}

    def is_used(x: Lexeme) -> bool:
        if x.terminal == "PROPERTY":
            return any(column.key in used or column.use == "id" for column, _ in x.value.options)
        return x.terminal == "TEXT" or x.value.kind in kinds

    names = [x for x in lexemes if x.terminal in ("NOUN", "ROLE", "PROPERTY", "TEXT") and not x.cost]
    wanted = (x for x in names if x.terminal == "NOUN" or (x.terminal == "PROPERTY" and x.end - x.start > 1))
    is_whole = all(any(y.start <= x.start and x.end <= y.end and is_used(y) for y in names) for x in wanted)
    return 0 if is_whole else _OF_AN_UNUSED_NAME


def _may_be_for_each(table: Table) -> bool:
    """ "The average age of male and female sailors" is more often two numbers than one."""
    totals = [x for x in table.of.columns if isinstance(x, Aggregate)]
    is_mixed = any(isinstance(x, Both) for x in parts(table))
    return is_mixed and any(x.function == "average" or (x.function == "count" and not table.of.whole) for x in totals)


def doubt_of_nothing(table: Table) -> int:
    """What it adds that there is no answer. Whoever asks for a superlative takes its rows to exist."""
    is_ranked = not table.of.whole and any(isinstance(x, Top) for x in parts(table))
    return DECISIVE if is_ranked else _OF_FINDING_NOTHING


def is_near(cost: Cost, least: Cost) -> bool:
    further = {x for x in cost.reasons if cost.reasons.count(x) > least.reasons.count(x)}
    is_as_specific = costs.MORE_SPECIFIC in cost or costs.MORE_SPECIFIC not in least
    # "The colour code and description" may well be the colour's description, though that is another table's.
    margin = 1 if further.isdisjoint(costs.ELLIPSIS.reasons) else 2
    is_close = 0 < cost.strain - least.strain <= margin
    return is_close and is_as_specific and all(further.isdisjoint(x.reasons) for x in _FAR_FETCHED)


def is_coherent(table: Table, words: Sequence[str]) -> bool:
    return _keeps_its_joints(table, words) and not (_has_an_idle_noun(table.of.rows) or _has_an_idle_choice(table))


def _keeps_its_joints(table: Table, words: Sequence[str]) -> bool:
    """ "A and B" is "A or B" only of two values, and not after "both". What is "shared by A or B" is anyone's guess."""
    boths = tuple(x for x in parts(table) if isinstance(x, Both))
    if _NEVER_EITHER.isdisjoint(words):
        return all(x.operator == "=" for x in parts(boths) if isinstance(x, Holds) and type_of(x.measure) == "number")
    return not boths and not {"shared", "or"}.issubset(words)


def _has_an_idle_noun(rows: Rows) -> bool:
    """In "boats with a repair in May and a repair", the second repair has lost its own words to the boats."""
    related = [x for x in rows.conditions if isinstance(x, Related)]
    return any(x.conditions and Related(x.leg) in related for x in related)


def _has_an_idle_choice(table: Table) -> bool:
    """In "boats sailed or repaired by Jon", the first choice has lost its words to the second."""
    pairs = (pair for x in parts(table) if isinstance(x, Either) for pair in permutations(x.choices, 2))
    return any(implies(one, other) for one, other in pairs)


def splits_two_ways(
    tokens: Sequence[Token], stored: Mapping[Stretch, tuple[Text, Cost]], vocabulary: Vocabulary
) -> bool:
    """Whether a value is also a shorter one with its column's name: the harbour Cork City, or the city Cork."""
    for (start, end), (whole, _) in stored.items():
        if (start, end - 1) in stored and not tokens[start].quote:
            others = dict(stored[start, end - 1][0].stored).keys() - dict(whole.stored).keys()
            if any(vocabulary.column_words.get(x) == {root(tokens[end - 1].word)} for x in others):
                return True
    return False


def rivals(table: Table, joins: Joins) -> Iterator[Table]:
    """Forms that no choice of words leads to, but that may as well be meant."""
    yield from _the_other_way(table, joins.schema)
    yield from _of_those_recorded(table, joins)
    for total in dict.fromkeys(x for x in parts(table) if isinstance(x, Aggregate)):
        if weighted := _weighted(total, table, joins):
            yield _rewritten(table, {total: weighted})


def by_frequency(table: Table) -> Iterator[Table]:
    """Where rows share names, the "most popular" may be the best by a measure, or the name that most of them have."""
    rows = table.of.rows
    ranked = [x for x in rows.conditions if isinstance(x, Top) and isinstance(x.measure, Field) and not x.per]
    if ranked and table.of.columns == (Field(),) and rows.kind.labels and not rows.kind.key:
        leg = Leg(replace(rows.kind, key="name"), rows.kind)
        others = Related(leg, tuple(x for x in rows.conditions if x not in ranked))
        top = replace(ranked[0], measure=Aggregate("count", (leg,)))
        yield Table(Selection(Rows(leg.start, (others, top)), (Field(),)))


def _the_other_way(table: Table, schema: Schema) -> Iterator[Table]:
    """A table of friends may hold each pair once. Which of the two is then a friend of the other is not plain."""
    legs = [(x, x.step) for x in parts(table) if isinstance(x, Leg) and x.step and not x.step.symmetric]
    for name in sorted({step.type for _, step in legs}):
        ends = schema.relationships[name]
        if set(ends.sources) == set(ends.targets) and roots(spaced(name)) & roots(table_words().mutual):
            yield _rewritten(table, {x: replace(x, step=step.reversed()) for x, step in legs if step.type == name})


def _of_those_recorded(table: Table, joins: Joins) -> Iterator[Table]:
    """A table of repairs has a "boat id" too. Those without a repair in May may be drawn from that column."""
    rows = table.of.rows
    keys = {x.key if isinstance(x, Field) and not x.path else None for x in table.of.columns}
    shown = [x for key, x in joins.columns.get(rows.kind, {}).items() if keys == {key}]
    for denial in (x.conditions[0] for x in rows.conditions if isinstance(x, Unless)):
        if shown and isinstance(denial, Related) and denial.conditions and joins.is_repeated(shown[0], denial.leg.end):
            yield Table(replace(table.of, rows=Rows(rows.kind, (*rows.conditions, Related(denial.leg)))))


def _weighted(total: Aggregate, table: Table, joins: Joins) -> Aggregate | None:
    """In "the average price of the boats that were repaired", a boat may count once, or once for each repair."""
    if total.function not in ("sum", "average") or not isinstance(total.of, Field):
        return None
    cut = min(at for at in range(len(total.path) + 1) if joins.leads_to_one(total.path[at:]))
    near, far = total.path[:cut], total.path[cut:]
    if not far or far[0].start.edge or not (near or table.of.whole):
        return None
    conditions = along(far, total.conditions) if total.conditions else ()
    return Aggregate(total.function, near, conditions, replace(total.of, path=far + total.of.path))


def _rewritten(part: Any, changes: Mapping[Any, Part]) -> Any:
    match part:
        case tuple():
            return tuple(_rewritten(x, changes) for x in part)
        case Table():
            return Table(_rewritten(part.of, changes))
        case Part() if part not in changes:
            return replace(part, **{key: _rewritten(getattr(part, key), changes) for key in part.__struct_fields__})
        case Part():
            return changes[part]
    return part
