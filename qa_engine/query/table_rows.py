"""Finds the rows that meet a table's conditions, and measures them."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from itertools import product
from typing import Any, assert_never

from qa_engine.answer import EvidenceEdge, EvidenceNode
from qa_engine.forms.table import (
    Aggregate,
    Among,
    Arithmetic,
    Condition,
    Either,
    Field,
    Formula,
    Holds,
    Kind,
    Leg,
    Measure,
    Path,
    Related,
    Rows,
    Selection,
    Sharing,
    Table,
    Top,
    Unless,
    end_of,
    is_count,
    parts,
    reversed_path,
)
from qa_engine.query.sets import Finder
from qa_engine.query.statements import RankedEdge
from qa_engine.query.table_statements import (
    MOST_IN_EVIDENCE,
    Fetcher,
    Id,
    Proof,
    Reached,
    Thing,
    is_inline,
    is_own,
    is_sortable,
    scalars,
)

Found = dict[Id, tuple[Thing, Proof]]  # each row with the evidence that it belongs
Measured = dict[Id, list[tuple[Any, Proof]]]  # a row's values, each with its evidence
Conditions = tuple[Condition, ...]

_PATHS_IN_EVIDENCE = 3  # of those that show the same thing
_ALL: Id = ()  # stands for all the rows together
_WRITTEN_DATE = re.compile(r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d|\d+/\d+/\d", re.IGNORECASE)
_NUMERAL = re.compile(r"-?\d[\d.,]*")
_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt, "<=": operator.le, ">=": operator.ge, ">": operator.gt,
}  # fmt: skip
_ARITHMETIC: dict[Arithmetic, Callable[[float, float], float]] = {
    "plus": operator.add, "minus": operator.sub, "times": operator.mul, "over": operator.truediv,
    "difference": lambda first, second: abs(first - second),
}  # fmt: skip
_WORD_TESTS: dict[str, Callable[[str, str], bool]] = {
    "contains": operator.contains, "starts": str.startswith, "ends": str.endswith,
}  # fmt: skip


class Doubt(Exception):
    """The data shows that the question has no safe answer. The message says why."""


def holds(value: Any, sign: str, bounds: Sequence[Any]) -> bool:
    if sign in ("=", "!="):
        return (value in bounds) == (sign == "=")
    if sign in _WORD_TESTS:
        return any(_WORD_TESTS[sign](str(value).lower(), str(bound).lower()) for bound in bounds)
    alike = all(isinstance(value, str) == isinstance(bound, str) for bound in bounds)
    return sign == "present" or (bool(bounds) and alike and all(_ORDERS[sign](value, bound) for bound in bounds))


def rank_key(value: Any) -> tuple[bool, Any]:
    """As in SQL, numbers come before text, and capitals before small letters."""
    return isinstance(value, str), value


def check_order(values: Iterable[Any]) -> None:
    texts = [value for value in values if isinstance(value, str)]
    if 2 * sum(bool(_WRITTEN_DATE.search(text)) for text in texts) > len(texts) > 1:
        raise Doubt(f"Dates such as “{texts[0]}” are stored as text, which cannot be put in order of time.")
    numerals = [text for text in texts if _NUMERAL.fullmatch(text)]
    if 2 * len(numerals) > len(texts) > len(numerals) and len(set(map(len, numerals))) > 1:
        stray = next(text for text in texts if not _NUMERAL.fullmatch(text))
        raise Doubt(f"Those numbers are stored as text, because of values such as “{stray}”, and so have no order.")


def joined(proofs: Iterable[Proof], most: int = _PATHS_IN_EVIDENCE) -> Proof:
    return tuple(dict.fromkeys(part for proof, _ in zip(proofs, range(most), strict=False) for part in proof))


def narrowing(conditions: Conditions, leg: Leg) -> list[Conditions]:
    """What conditions ask of the rows beyond a leg. A column along that leg speaks of those rows alone."""
    found = [x.conditions for x in conditions if isinstance(x, Related) and x.leg == leg]
    for either in (x for x in conditions if isinstance(x, Either)):
        choices = [narrowing(choice, leg) for choice in either.choices]
        found += [inner for choice in choices for inner in choice] if all(choices) else []
    return found


class RowFinder:
    def __init__(self, fetcher: Fetcher) -> None:
        self.fetcher = fetcher
        self._found: dict[Rows, Found] = {}

    def find(self, rows: Rows) -> Found:
        if rows not in self._found:
            found, rest = self._start(rows)
            self._found[rows] = self._keep_all(found, rows.kind, rest, rows.conditions)
        return self._found[rows]

    def _start(self, rows: Rows) -> tuple[Found, Conditions]:
        """The fewest rows to begin with, and the conditions that are still to test on them."""
        kind, conditions = rows.kind, rows.conditions
        leading = [x for x in conditions if isinstance(x, Among | Sharing) or (isinstance(x, Related) and x.conditions)]
        if leading:
            first = min(leading, key=lambda x: not any(isinstance(part, Among) for part in parts(x)))
            return self._led_by(first, kind), tuple(x for x in conditions if x is not first)
        tests = [x for x in conditions if is_inline(x)]
        rest = tuple(x for x in conditions if not is_inline(x))
        if len(rest) == 1 and isinstance(top := rest[0], Top) and top.per is None and is_sortable(top.measure):
            tests += [self.fetcher.threshold(kind, tests, top)] if not kind.edge else []
        return {thing.id: (thing, thing.proof) for thing in self.fetcher.scan(kind, tests)}, rest

    def _led_by(self, condition: Among | Sharing | Related, kind: Kind) -> Found:
        match condition:
            case Among():
                return self._among(condition, kind)
            case Sharing():
                return self._sharing(kind, condition)
        return self._related(condition)

    def _among(self, among: Among, kind: Kind) -> Found:
        matches = Finder(self.fetcher.statements).find(among.nodes)
        return {
            thing.id: (thing, tuple(x.edge if isinstance(x, RankedEdge) else x for x in matches[str(thing.id)].proof))
            for thing in self.fetcher.nodes(matches, kind)
        }

    def _related(self, related: Related) -> Found:
        leg = related.leg
        if leg.start.key and all(map(is_inline, related.conditions)):
            return {thing.id: (thing, thing.proof) for thing in self.fetcher.scan(leg.start, related.conditions)}
        targets = self.find(Rows(leg.end, related.conditions))
        ways: dict[Id, list[tuple[Thing, Proof]]] = defaultdict(list)
        for key, reached in self.fetcher.follow([thing for thing, _ in targets.values()], leg.reversed()).items():
            for thing, proof in reached:
                ways[thing.id].append((thing, thing.proof + proof + targets[key][1]))
        return {key: (found[0][0], joined(proof for _, proof in found)) for key, found in ways.items()}

    def _keep_all(self, found: Found, kind: Kind, conditions: Conditions, beside: Conditions = ()) -> Found:
        """`beside` holds these and the conditions already met, all of which narrow what is counted."""
        for condition in sorted(conditions, key=lambda x: (isinstance(x, Top), not is_inline(x))):
            found = self._keep(found, kind, condition, beside or conditions) if found else found
        return found

    def _keep(self, found: Found, kind: Kind, condition: Condition, beside: Conditions) -> Found:
        more: dict[Id, Proof]
        match condition:
            case Holds():
                more = self._holding(found, kind, condition, beside)
            case Related() if not condition.conditions:
                reached = self.reach(found, (condition.leg,))
                more = {key: joined(proof for _, proof in far) for key, far in reached.items() if far}
            case Related() | Among() | Sharing():
                more = {key: proof for key, (_, proof) in self._led_by(condition, kind).items()}
            case Unless():
                more = dict.fromkeys(found.keys() - self._keep_all(found, kind, condition.conditions).keys(), ())
            case Either():
                kept = [self._keep_all(found, kind, choice) for choice in reversed(condition.choices)]
                more = {key: proof for each in kept for key, (_, proof) in each.items()}
            case Top():
                more = self._top(found, kind, condition, beside)
            case _:
                assert_never(condition)
        return {key: (thing, proof + more[key]) for key, (thing, proof) in found.items() if key in more}

    def _sharing(self, kind: Kind, sharing: Sharing) -> Found:
        others = self.find(Rows(kind, sharing.others))
        shared = {
            x.id: (x, others[key][1] + proof)
            for key, far in self.reach(others, sharing.path).items()
            for x, proof in far
        }
        ways: dict[Id, list[tuple[Thing, Proof]]] = defaultdict(list)
        for key, back in self.reach(shared, reversed_path(sharing.path)).items():
            for thing, proof in back:
                ways[thing.id].append((thing, thing.proof + proof + shared[key][1]))
        return {key: (x[0][0], joined(proof for _, proof in x)) for key, x in ways.items() if key not in others}

    def _holding(self, found: Found, kind: Kind, test: Holds, beside: Conditions) -> dict[Id, Proof]:
        bound = test.bound
        limits: Measured = {}
        if isinstance(bound, Table):
            limits = dict.fromkeys(found, self._bounds(bound.of))
        elif not isinstance(bound, tuple):
            limits = self.measure(found, kind, bound, beside)
        measured, kept = self.measure(found, kind, test.measure, beside), {}
        if test.operator in _ORDERS:
            check_order(value for values in measured.values() for value, _ in values)
        for key, values in measured.items():
            against = [(x, ()) for x in bound] if isinstance(bound, tuple) else limits.get(key, [])
            bounds = [value for value, _ in against]
            fitting = [proof for value, proof in values if holds(value, test.operator, bounds)]
            if fitting and not (test.operator == "!=" and is_own(test.measure) and len(fitting) < len(values)):
                kept[key] = joined(fitting) + joined(proof for _, proof in against)
        return kept

    def _bounds(self, selection: Selection) -> list[tuple[Any, Proof]]:
        """The values that rows are compared with. An average rests on many rows, of which a few are shown."""
        [measure], rows = selection.columns, selection.rows
        if selection.whole:
            assert isinstance(measure, Aggregate)
            return [(value, _first_rows(proof)) for value, proof in self.total(rows, measure)]
        found = self.find(rows)
        measured = self.measure(found, rows.kind, measure, rows.conditions)
        return [(value, found[key][1] + proof) for key, values in measured.items() for value, proof in values]

    def _top(self, found: Found, kind: Kind, top: Top, beside: Conditions) -> dict[Id, Proof]:
        measured = self.measure(found, kind, top.measure, beside)
        check_order(value for values in measured.values() for value, _ in values)
        pick, needs_some = max if top.highest else min, is_count(top.measure) and top.highest
        best = {key: pick(values, key=lambda x: rank_key(x[0])) for key, values in measured.items() if values}
        groups: dict[Any, list[Id]] = defaultdict(list)
        places = self.reach(found, top.per.path) if top.per else {}
        for key, (value, _) in best.items():
            for group in [thing.id for thing, _ in places.get(key, ())] if top.per else [_ALL]:
                groups[group] += [key] if value or not needs_some else []
        kept: dict[Id, Proof] = {}
        for keys in groups.values():
            leading = set(sorted((rank_key(best[key][0]) for key in keys), reverse=top.highest)[: top.count])
            kept |= {key: best[key][1] for key in keys if rank_key(best[key][0]) in leading}
        return kept

    def reach(self, found: Found, path: Path, conditions: Conditions = ()) -> Reached:
        """The different rows that a path leads to from each. `conditions`, on those, may narrow the way."""
        reached: Reached = {key: [(thing, ())] for key, (thing, _) in found.items()}
        asked = [conditions]
        for leg in path:
            asked = [inner for each in asked for inner in narrowing(each, leg)]
            step = self.step({x.id: x for far in reached.values() for x, _ in far}.values(), leg, asked)
            for key, far in reached.items():
                ends = [(end, before + proof) for thing, before in far for end, proof in step.get(thing.id, ())]
                reached[key] = list({end.id: (end, proof) for end, proof in reversed(ends)}.values())[::-1]
        return reached

    def step(self, things: Iterable[Thing], leg: Leg, asked: Sequence[Conditions]) -> Reached:
        reached = self.fetcher.follow(list(things), leg)
        if not asked or not all(asked):
            return reached
        allowed = {key: x for each in asked for key, x in self.find(Rows(leg.end, each)).items()}
        return {
            key: [(thing, proof + allowed[thing.id][1]) for thing, proof in far if thing.id in allowed]
            for key, far in reached.items()
        }

    def measure(self, found: Found, kind: Kind, measure: Measure, beside: Conditions = ()) -> Measured:
        if isinstance(measure, Aggregate):
            return self._aggregate(found, kind, measure, beside)
        if isinstance(measure, Formula):
            reached = self.reach(found, measure.first.path, beside)
            return {
                key: [(x, proof) for thing, proof in far for x in _worked_out(thing, measure)]
                for key, far in reached.items()
            }
        return {
            key: [(value, proof) for thing, proof in far for value in values_of(thing, measure)]
            for key, far in self.reach(found, measure.path, beside).items()
        }

    def total(self, rows: Rows, total: Aggregate) -> list[tuple[Any, Proof]]:
        """An aggregate of all the rows together."""
        tests = (*rows.conditions, *total.conditions)
        if not total.path and not rows.kind.key and self._is_for_the_database(total, tests):
            return [(value, thing.proof) for thing, value in self.fetcher.grouped(rows.kind, tests, total)]
        return self.totals({_ALL: self.find(rows)}, rows, total)[_ALL]

    def totals(self, groups: Mapping[Any, Found], rows: Rows, total: Aggregate) -> Measured:
        """An aggregate of each group of the rows."""
        reached = self.reach(self.find(rows), total.path, rows.conditions)
        together = {
            group: list(
                {x.id: (x, found[key][1] + way) for key in sorted(found, key=repr) for x, way in reached[key]}.values()
            )
            for group, found in groups.items()
        }
        return self._combined(together, end_of(total.path, rows.kind), total, rows.conditions)

    def _is_for_the_database(self, total: Aggregate, tests: Conditions) -> bool:
        return all(map(is_inline, tests)) and (total.of is None or is_sortable(total.of))

    def _aggregate(self, found: Found, kind: Kind, total: Aggregate, beside: Conditions) -> Measured:
        asked = narrowing(beside, total.path[0]) if total.path else []
        tests = (*total.conditions, *([Either(tuple(asked))] if asked else []))
        if kind.key and len(total.path) == 1 and self._is_for_the_database(total, tests):
            sums = {x.id: [(value, x.proof)] for x, value in self.fetcher.grouped(kind, tests, total)}
            return {key: sums.get(key, [] if total.of else [(0, ())]) for key in found}
        return self._combined(self.reach(found, total.path, beside), end_of(total.path, kind), total, beside)

    def _combined(self, reached: Reached, kind: Kind, total: Aggregate, beside: Conditions) -> Measured:
        members: Found = {thing.id: (thing, ()) for far in reached.values() for thing, _ in far}
        if any(isinstance(x, Top) for x in total.conditions):
            members = {key: x for key, x in self.find(Rows(kind, total.conditions)).items() if key in members}
        else:
            members = self._keep_all(members, kind, total.conditions)
        for leg in total.path:
            beside = tuple(x for inner in narrowing(beside, leg) for x in inner)
        measured = self.measure(members, kind, total.of, (*beside, *total.conditions)) if total.of else {}
        result: Measured = {}
        for key, far in reached.items():
            inside = [(thing.id, proof + members[thing.id][1]) for thing, proof in far if thing.id in members]
            if total.of is None:
                result[key] = [(len(inside), joined((proof for _, proof in inside), MOST_IN_EVIDENCE))]
            else:
                values = [(value, proof + more) for at, proof in inside for value, more in measured[at]]
                result[key] = _summed_up(values, total) if values else []
        return result


def values_of(thing: Thing, field: Field) -> list[Any]:
    values = [thing.shown] if field.key is None else scalars(thing.value(field))
    return [x for x in values if type(x) in (int, float)] if field.type == "number" else values


def _summed_up(values: list[tuple[Any, Proof]], total: Aggregate) -> list[tuple[Any, Proof]]:
    if total.function in ("max", "min"):
        check_order(value for value, _ in values)
        return [(max if total.function == "max" else min)(values, key=lambda x: rank_key(x[0]))]
    whole = sum(value for value, _ in values)
    proof = joined((proof for _, proof in values), MOST_IN_EVIDENCE)
    return [(whole / len(values) if total.function == "average" else whole, proof)]


def _first_rows(proof: Proof) -> Proof:
    """The first few parts, with the nodes that their edges need."""
    first = proof[: 2 * _PATHS_IN_EVIDENCE]
    ends = {end for part in first if isinstance(part, EvidenceEdge) for end in (part.start, part.end)}
    return first + tuple(part for part in proof if isinstance(part, EvidenceNode) and part.id in ends)


def _worked_out(thing: Thing, formula: Formula) -> list[Any]:
    """There is no result where a value is missing, or would be divided by zero."""
    pairs = product(values_of(thing, formula.first), values_of(thing, formula.second))
    if formula.operator == "days":
        return [_days(since, until) for since, until in pairs]
    return [_ARITHMETIC[formula.operator](a, b) for a, b in pairs if b or formula.operator != "over"]


def _days(since: str, until: str) -> int:
    try:
        return (date.fromisoformat(until[:10]) - date.fromisoformat(since[:10])).days
    except (TypeError, ValueError):
        raise Doubt(f"The days from “{since}” to “{until}” cannot be counted, as these are not both days.") from None
