"""A left-corner chart parser over a word lattice, which gives each reduction its meaning and so prunes by type.

It follows Earley (1970), with prediction and one word of lookahead as filters.
Lark's own Earley parser is its test oracle.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from qa_engine.budget import checkpoint
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.rules import END, START, Meaning, State, Tables

WORK_BUDGET = 60_000  # steps of one parse; a long, ordinary question takes about 2,000
_MOST_MADE = 30_000


class Lexeme(msgspec.Struct, frozen=True):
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


Made = dict[tuple[Meaning, tuple[Any, ...]], tuple[tuple[Any, Cost], ...]]
_Partial = tuple[int, State, tuple[Any, ...], Cost]  # start, the state after the awaited symbol, values, cost


_Item = tuple[int, tuple[int, int], int, str, Any, Cost]  # minus its start, its rank, its turn, symbol, value, cost


def parse(tables: Tables, lexemes: Iterable[Lexeme], length: int, domain: Any, ceiling: int, made: Made) -> Parse:
    """No part of a reading may be more strained than `ceiling`. `made` keeps what rules gave, for any later parse."""
    ending: list[list[Lexeme]] = [[] for _ in range(length + 1)]
    upcoming = [0] * length + [tables.bits[END]]
    for lexeme in lexemes:
        if (bit := tables.bits.get(lexeme.terminal)) and lexeme.cost.strain <= ceiling:
            ending[lexeme.end].append(lexeme)
            upcoming[lexeme.start] |= bit
    if len(made) > _MOST_MADE:
        made.clear()
    chart = _Chart(tables, length, domain, ceiling, made)
    for end in range(1, length + 1):
        if upcoming[end]:
            checkpoint()
            chart.fill(end, ending[end], upcoming[end])
    return Parse(chart.readings, chart.reached)


class _Chart:
    def __init__(self, tables: Tables, length: int, domain: Any, ceiling: int, made: Made) -> None:
        self.initial, self.domain, self.ceiling, self.made = tables.root.following, domain, ceiling, made
        self.waiting: list[dict[str, list[_Partial]]] = [defaultdict(list) for _ in range(length + 1)]
        self.predicted = [tables.predicted_at_start] + [0] * length
        self.agenda: list[_Item] = []
        self.readings: dict[Any, Cost] = {}
        self.work = self.reached = 0

    def fill(self, end: int, lexemes: Sequence[Lexeme], ahead: int) -> None:
        """Finds all that ends at one word: shorter spans first, and within a span the cheapest first."""
        self.agenda = agenda = [(-x.start, x.cost.rank, -n, x.terminal, x.value, x.cost) for n, x in enumerate(lexemes)]
        heapq.heapify(agenda)
        seen: dict[tuple[int, str, Any], tuple[int, int]] = {}
        while agenda:
            negative_start, rank, _, symbol, value, cost = heapq.heappop(agenda)
            key = (negative_start, symbol, value)
            if (best := seen.get(key)) is not None and best <= rank:
                continue
            seen[key] = rank
            if symbol == START:
                self.readings[value] = cost
                continue
            start = -negative_start
            partials: Sequence[_Partial] = self.waiting[start].get(symbol, ())
            begun = self.initial.get(symbol)
            if begun is not None and begun.origins & self.predicted[start]:
                partials = (*partials, (start, begun, (), FREE))
            if partials:
                self.reached = end
                self._advance(partials, () if symbol[0] == "_" else (value,), cost, end, ahead)

    def _advance(self, partials: Sequence[_Partial], value: tuple[Any, ...], cost: Cost, end: int, ahead: int) -> None:
        waiting, predicted = self.waiting[end], self.predicted
        for start, state, values, total in partials:
            if not state.lookahead & ahead or total.strain + cost.strain > self.ceiling:
                continue
            total = cost if total is FREE else total + cost
            values += value
            awaited, predicts, complete = state.moves(ahead, predicted[start])
            predicted[end] |= predicts
            self.work += len(awaited) + len(complete)
            for name, following in awaited:
                waiting[name].append((start, following, values, total))
            for origin, meaning, slots in complete:
                arguments = values if slots is None else tuple([None if x is None else values[x] for x in slots])
                results = self._meant(meaning, arguments) if meaning else ((values[0] if values else None, FREE),)
                for result, extra in results:
                    self.work += 1
                    whole = total if extra is FREE else total + extra
                    if whole.strain <= self.ceiling:
                        heapq.heappush(self.agenda, (-start, whole.rank, self.work, origin, result, whole))
        if self.work > WORK_BUDGET:
            raise BudgetExceeded

    def _meant(self, meaning: Meaning, arguments: tuple[Any, ...]) -> tuple[tuple[Any, Cost], ...]:
        results = self.made.get((meaning, arguments))
        if results is None:
            results = self.made[meaning, arguments] = tuple(meaning(self.domain, *arguments))
        return results
