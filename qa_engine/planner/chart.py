"""A left-corner chart parser over a word lattice, which gives each reduction its meaning and so prunes by type.

It follows Earley (1970), with prediction and one word of lookahead as filters.
Lark's own Earley parser is its test oracle.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from qa_engine.planner.costs import strain
from qa_engine.planner.rules import END, START, Meaning, State, Tables

WORK_BUDGET = 60_000  # steps of one parse; a long, ordinary question takes about 2,000
_MOST_MADE = 30_000


class Lexeme(msgspec.Struct, frozen=True):
    start: int
    end: int
    terminal: str
    value: Any = None
    cost: float = 0


class Parse(msgspec.Struct):
    readings: dict[Any, float]  # each meaning of the whole, with its cost
    reached: int  # how many words some rule could account for


class BudgetExceeded(Exception):
    """Dropping parses to stay in budget could drop the right one, so the whole question is declined."""


Made = dict[tuple[Meaning, tuple[Any, ...]], tuple[tuple[Any, int], ...]]
_Partial = tuple[int, State, tuple[Any, ...], float]  # start, the state after the awaited symbol, values, cost


def parse(tables: Tables, lexemes: Iterable[Lexeme], length: int, domain: Any, ceiling: int, made: Made) -> Parse:
    """No part of a reading may be more strained than `ceiling`. `made` keeps what rules gave, for any later parse."""
    ending: list[list[Lexeme]] = [[] for _ in range(length + 1)]
    upcoming = [0] * length + [tables.bits[END]]
    for lexeme in lexemes:
        if (bit := tables.bits.get(lexeme.terminal)) and (lexeme.cost <= ceiling or strain(lexeme.cost) <= ceiling):
            ending[lexeme.end].append(lexeme)
            upcoming[lexeme.start] |= bit
    if len(made) > _MOST_MADE:
        made.clear()
    waiting: list[dict[str, list[_Partial]]] = [defaultdict(list) for _ in range(length + 1)]
    predicted = [tables.predicted_at_start] + [0] * length
    initial = tables.root.following
    push, pop = heapq.heappush, heapq.heappop
    readings: dict[Any, float] = {}
    work = reached = 0

    for end in range(1, length + 1):
        ahead, waiting_here, predicted_here = upcoming[end], waiting[end], 0
        # Shorter spans first, and within a span the cheapest first; `work` keeps equal ones in order.
        agenda = [(-x.start, x.cost, -n, x.terminal, x.value) for n, x in enumerate(ending[end])] if ahead else []
        heapq.heapify(agenda)
        seen: dict[tuple[int, str, Any], float] = {}
        while agenda:
            negative_start, cost, _, symbol, value = pop(agenda)
            key = (negative_start, symbol, value)
            if seen.get(key, math.inf) <= cost:
                continue
            seen[key] = cost
            if symbol == START:
                readings[value] = cost
                continue
            middle = -negative_start
            partials: Sequence[_Partial] = waiting[middle].get(symbol, ())
            begun = initial.get(symbol)
            if begun is not None and begun.origins & predicted[middle]:
                partials = (*partials, (middle, begun, (), 0))
            if not partials:
                continue
            reached, valued = end, symbol[0] != "_"
            for start, state, values, total in partials:
                total += cost
                if not state.lookahead & ahead or (total > ceiling and strain(total) > ceiling):
                    continue
                if valued:
                    values += (value,)
                awaited, predicts, complete = state.moves(ahead, predicted[start])
                predicted_here |= predicts
                work += len(awaited)
                for name, following in awaited:
                    waiting_here[name].append((start, following, values, total))
                for origin, meaning, slots in complete:
                    work += 1
                    if meaning is None:
                        push(agenda, (-start, total, work, origin, values[0] if values else None))
                        continue
                    arguments = values if slots is None else tuple([None if x is None else values[x] for x in slots])
                    results = made.get((meaning, arguments))
                    if results is None:
                        results = made[meaning, arguments] = tuple(meaning(domain, *arguments))
                    for result, extra in results:
                        work += 1
                        if total + extra <= ceiling or strain(total + extra) <= ceiling:
                            push(agenda, (-start, total + extra, work, origin, result))
            if work > WORK_BUDGET:
                raise BudgetExceeded
        predicted[end] = predicted_here
    return Parse(readings, reached)
