"""Shares, differences and counts of values, which are worked out from the results of plainer questions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from qa_engine.forms import Arithmetic, Count, Difference, OfValues, Share, Tally, Values
from qa_engine.query.results import Result, Row, run
from qa_engine.query.sets import ORDERS
from qa_engine.query.statements import Statements
from qa_engine.wording.english import listed, plain_value, sentence, value_words
from qa_engine.wording.text import Writer


@dataclass(slots=True)
class WorkedOut(Result):
    """It keeps both numbers, which the text gives even where there is no row."""

    numbers: tuple[float, float] | None = None
    groups: Sequence[Row] = ()  # the count for each value


def worked_out(head: Arithmetic, statements: Statements) -> WorkedOut:
    if isinstance(head, OfValues):
        return _of_values(head, statements)
    heads = (Count(head.part), Count(head.whole)) if isinstance(head, Share) else (head.greater, head.lesser)
    results = [run(part, statements) for part in heads]
    first, second = map(_number_in, results)
    if first is None or second is None or not (first or second):
        return WorkedOut(head)
    value, proof = _value(head, first, second), tuple(x for result in results for row in result.rows for x in row.proof)
    rows = [] if value is None else [Row(None, proof, value)]
    return WorkedOut(head, rows, results[0].members, numbers=(first, second))


def _of_values(head: OfValues, statements: Statements) -> WorkedOut:
    result = run(head.counts, statements)
    groups, name = result.page(0, result.total), head.counts.measure.property
    if head.asks == "number":
        proof = tuple(part for row in groups for part in row.proof)
        return WorkedOut(head, [Row(None, proof, len(groups))] if groups else [], groups=groups)
    wanted = (max if head.asks == "commonest" else min)((row.value for row in groups), default=0)
    rows = [Row(None, x.proof, x.details[name]) for x in groups if x.value == wanted and x.details]
    return WorkedOut(head, rows, groups=groups)


def _number_in(result: Result) -> float | None:
    match [row.value for row in result.rows]:
        case [int() | float() as number]:
            return number
        case [] if isinstance(result.head, Count):
            return 0
    return None


def _value(head: Share | Difference, first: float, second: float) -> float | bool | None:
    if isinstance(head, Share):
        return round(first / second * (100 if head.percent else 1), 6) if first else None
    if head.whether:
        return ORDERS[head.whether](first, second * head.times) or None
    return round(abs(first - second), 9) if first >= second or head.either_way else None


def said(result: WorkedOut, writer: Writer) -> str:
    head, speaker = result.head, writer.speaker
    if isinstance(head, OfValues) and result.rows:
        counts = listed([f"{value_words(list((x.details or {}).values()))} ({x.value:,})" for x in result.groups])
        return sentence(f"{speaker.head(head)} is {listed([value_words(x.value) for x in result.rows])}: {counts}")
    if result.numbers is None or not isinstance(head, Share | Difference):
        return writer.text(result)
    first, second = result.numbers
    if isinstance(head, Share):
        whole = speaker.among(head.whole).removeprefix("the ").removeprefix(f"those {second} ")
        percent = f": {first / second:.0%}" if first else ""
        claim = speaker.beyond(head.part, head.whole, first != 1)
        return f"{plain_value(first or 'None')} of the {second:,} {whole} {claim}{percent}."
    numbers = f"{_stated(head.greater, first, writer)}, and {_stated(head.lesser, second, writer)}"
    if not result.rows:
        return sentence(numbers)
    if head.whether:
        return writer.affirmed(numbers)
    return f"The difference is {plain_value(result.rows[0].value)}: {numbers}."


def _stated(head: Count | Values, number: float, writer: Writer) -> str:
    speaker = writer.speaker
    if isinstance(head, Count):
        return re.sub("^There ", "there ", writer.counted(head.of, number))
    if isinstance(head.measure, Tally):
        return f"{speaker.phrase(head.of)} {speaker.amounted(head.measure.hop, plain_value(number), many=False)}"
    return f"{speaker.head(head)} is {plain_value(number)}"
