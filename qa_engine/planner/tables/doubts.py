"""What makes the cheapest reading of a table question too doubtful to answer by."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from qa_engine.english import spaced
from qa_engine.forms.table import Leg, Part, Related, Rows, Table, parts
from qa_engine.planner.costs import Cost
from qa_engine.planner.names import Stretch
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.phrases import Text
from qa_engine.planner.tables.vocabulary import Vocabulary
from qa_engine.planner.tables.words import root, roots, table_words
from qa_engine.planner.tokens import Token
from qa_engine.schema import Schema


def is_unsafe(table: Table, cost: Cost) -> bool:
    is_guessed = costs.OTHER_TABLE in cost or cost.strain > costs.MOST_STRAIN_OF_TOTAL
    return (table.of.whole and is_guessed) or any(x in cost for x in costs.UNSAFE) or _has_an_idle_noun(table.of.rows)


def _has_an_idle_noun(rows: Rows) -> bool:
    """In "boats with a repair in May and a repair", the second repair has lost its own words to the boats."""
    related = [x for x in rows.conditions if isinstance(x, Related)]
    return any(x.conditions and Related(x.leg) in related for x in related)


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


def rivals(table: Table, schema: Schema) -> Iterator[Table]:
    """A table of friends may hold each pair once. Which of the two is then a friend of the other is not plain."""
    steps = (x.step for x in parts(table) if isinstance(x, Leg) and x.step and not x.step.symmetric)
    for name in sorted({step.type for step in steps}):
        ends = schema.relationships[name]
        if set(ends.sources) == set(ends.targets) and roots(spaced(name)) & roots(table_words().mutual):
            yield Table(_turned(table.of, name))


def _turned(part: Any, name: str) -> Any:
    match part:
        case tuple():
            return tuple(_turned(x, name) for x in part)
        case Leg() if part.step and part.step.type == name:
            return replace(part, step=part.step.reversed())
        case Table():
            return Table(_turned(part.of, name))
        case Part():
            return replace(part, **{key: _turned(getattr(part, key), name) for key in part.__struct_fields__})
    return part
