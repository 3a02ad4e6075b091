"""A left-corner chart parser over a word lattice, which gives each reduction its meaning and so prunes by type.

It follows Earley (1970), with prediction and one word of lookahead as filters. Both are bit masks, so a step
visits only the rules that can go on, however many the grammar has. Lark's own Earley parser is its test oracle.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import heapify, heappop, heappush
from typing import Any

import msgspec

from qa_engine.budget import checkpoint
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.rules import END, START, Meaning, State, Tables

WORK_BUDGET = 60_000  # steps of one parse; a long, ordinary question takes about 2,000
_MOST_MADE = 30_000


class Lexeme(msgspec.Struct, frozen=True, gc=False):
    start: int
    end: int
    terminal: str
    value: Any = None
    cost: Cost = FREE

    @property
    def is_sure(self) -> bool:
        """Whether nothing, or next to nothing, speaks against taking its words so."""
        return self.cost.strain <= costs.PLAIN


class Parse(msgspec.Struct):
    readings: dict[Any, Cost]  # each meaning of the whole, with its cost
    reached: int  # how many words some rule could account for


class BudgetExceeded(Exception):
    """Dropping parses to stay in budget could drop the right one, so the whole question is declined."""


_Results = tuple[tuple[Any, Cost], ...]
Made = dict[tuple[Meaning, tuple[Any, ...]], _Results]
_Partial = tuple[int, State, tuple[Any, ...], Cost]  # start, the state after the awaited symbol, values, cost
# Minus its start, its cost's rank in two parts, its turn, symbol, value and cost.
_Item = tuple[int, int, int, int, str, Any, Cost]


def parse(tables: Tables, lexemes: Iterable[Lexeme], length: int, domain: Any, ceiling: int, made: Made) -> Parse:
    """No part of a reading may be more strained than `ceiling`. `made` keeps what rules gave, for any later parse."""
    ending: list[list[Lexeme]] = [[] for _ in range(length + 1)]
    may_begin, may_end = [0] * (length + 1), [0] * length + [tables.follows[END]]
    for x in lexemes:
        if (begins := tables.begins.get(x.terminal)) and x.cost.strain <= ceiling:
            ending[x.end].append(x)
            may_begin[x.start] |= begins
            may_end[x.start] |= tables.follows[x.terminal]
    if len(made) > _MOST_MADE:
        made.clear()
    chart = _Chart(tables, length, domain, ceiling, made)
    for end in range(1, length + 1):
        if may_begin[end] or end == length:
            checkpoint()
            chart.fill(end, ending[end], may_begin[end], may_end[end])
    return Parse(chart.readings, chart.reached)


class _Chart:
    def __init__(self, tables: Tables, length: int, domain: Any, ceiling: int, made: Made) -> None:
        self.initial, self.domain, self.ceiling, self.made = tables.initial, domain, ceiling, made
        self.waiting: list[dict[str, list[_Partial]]] = [defaultdict(list) for _ in range(length + 1)]
        self.predicted = [tables.predicted_at_start] + [0] * length
        self.agenda: list[_Item] = []
        self.readings: dict[Any, Cost] = {}
        self.work = self.reached = 0

    def fill(self, end: int, lexemes: Sequence[Lexeme], may_begin: int, may_end: int) -> None:
        """Finds all that ends at one word: shorter spans first, and within a span the cheapest first.

        The next word's classes allow the symbols of `may_begin` to begin here, and the rules of `may_end` to end.
        """
        waiting, predicted, initial = self.waiting, self.predicted, self.initial
        self.agenda = agenda = [
            (-x.start, x.cost.strain + x.cost.skipped, x.cost.skipped, -turn, x.terminal, x.value, x.cost)
            for turn, x in enumerate(lexemes)
            if x.terminal in waiting[x.start]
            or (x.terminal in initial and initial[x.terminal].origins & predicted[x.start])
        ]
        heapify(agenda)
        seen: dict[tuple[int, str, Any], tuple[int, int]] = {}
        while agenda:
            negative_start, total, skipped, _, symbol, value, cost = heappop(agenda)
            key, rank = (negative_start, symbol, value), (total, skipped)
            if (best := seen.setdefault(key, rank)) is not rank:
                if best <= rank:
                    continue
                seen[key] = rank
            if symbol == START:
                self.readings[value] = cost
                continue
            start = -negative_start
            partials: Sequence[_Partial] = waiting[start].get(symbol, ())
            begun = initial.get(symbol)
            if begun is not None and begun.origins & predicted[start]:
                partials = (*partials, (start, begun, (), FREE))
            if partials:
                self.reached = end
                self._advance(partials, () if symbol[0] == "_" else (value,), cost, end, may_begin, may_end)

    def _advance(
        self, partials: Sequence[_Partial], value: tuple[Any, ...], cost: Cost, end: int, may_begin: int, may_end: int
    ) -> None:
        waiting, predicted = self.waiting[end], self.predicted
        for start, state, values, total in partials:
            expected = predicted[start]
            awaited, ending = state.awaits & may_begin, state.ends & may_end & expected
            if not (awaited or ending) or total.strain + cost.strain > self.ceiling:
                continue
            if cost is not FREE:
                total = cost if total is FREE else total + cost
            values += value
            while awaited:
                following = state.following[lowest := awaited & -awaited]
                awaited ^= lowest
                if following.origins & expected:
                    self.work += 1
                    predicted[end] |= following.predicts
                    waiting[following.symbol].append((start, following, values, total))
            if ending:
                self._reduce(start, state, ending, values, total)
        if self.work > WORK_BUDGET:
            raise BudgetExceeded

    def _reduce(self, start: int, state: State, rules: int, values: tuple[Any, ...], cost: Cost) -> None:
        for origin, bit, meaning, slots in state.endings:
            if not bit & rules:
                continue
            if meaning is None:
                results: _Results = ((values[0] if values else None, FREE),)
            else:
                arguments = values if slots is None else tuple([None if x is None else values[x] for x in slots])
                if (made := self.made.get((meaning, arguments))) is None:
                    made = self.made[meaning, arguments] = tuple(meaning(self.domain, *arguments))
                results = made
            self.work += 1
            for result, extra in results:
                self.work += 1
                if cost.strain + extra.strain <= self.ceiling:
                    whole = cost if extra is FREE else cost + extra
                    skipped = whole.skipped
                    heappush(self.agenda, (-start, whole.strain + skipped, skipped, self.work, origin, result, whole))
