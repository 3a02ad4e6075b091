"""A left-corner chart parser over a word lattice, which gives each reduction its meaning and so prunes by type.

It follows Earley (1970), with prediction and one word of lookahead as filters. Lark's own Earley parser is its test oracle.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import msgspec

from qa_engine.planner.rules import END, START, State, Tables

WORK_BUDGET = 60_000  # steps of one parse; a long, ordinary question takes about 2,000
HIGHEST_COST = 20


class Lexeme(msgspec.Struct, frozen=True):
    start: int
    end: int
    terminal: str
    value: Any = None
    cost: int = 0


class Parse(msgspec.Struct):
    readings: dict[Any, int]  # each meaning of the whole, with its cost
    reached: int  # how many words some rule could account for


class BudgetExceeded(Exception):
    """Dropping parses to stay in budget could drop the right one, so the whole question is declined."""


_Partial = tuple[int, State, tuple[Any, ...], int]  # start, the state after the awaited symbol, values, cost


def parse(tables: Tables, lexemes: Iterable[Lexeme], length: int, domain: Any) -> Parse:
    ending: list[list[Lexeme]] = [[] for _ in range(length + 1)]
    upcoming = [0] * length + [tables.bits[END]]
    for lexeme in lexemes:
        if bit := tables.bits.get(lexeme.terminal):
            ending[lexeme.end].append(lexeme)
            upcoming[lexeme.start] |= bit
    waiting: list[dict[str, list[_Partial]]] = [defaultdict(list) for _ in range(length + 1)]
    predicted = [tables.predicted_at_start] + [0] * length
    initial = tables.root.following
    push, pop = heapq.heappush, heapq.heappop
    readings: dict[Any, int] = {}
    work = reached = 0

    for end in range(1, length + 1):
        ahead, waiting_here = upcoming[end], waiting[end]
        # Shorter spans first, and within a span the cheapest first; `work` keeps equal ones in order.
        agenda = [(-x.start, x.cost, -n, x.terminal, x.value) for n, x in enumerate(ending[end])] if ahead else []
        heapq.heapify(agenda)
        seen: dict[tuple[int, str, Any], int] = {}
        while agenda:
            negative_start, cost, _, symbol, value = pop(agenda)
            key = (negative_start, symbol, value)
            if seen.get(key, HIGHEST_COST + 1) <= cost:
                continue
            seen[key] = cost
            if symbol == START:
                readings[value] = cost
                continue
            middle = -negative_start
            partials = waiting[middle].get(symbol, [])
            begun = initial.get(symbol)
            if begun is not None and begun.origins & predicted[middle]:
                partials = [*partials, (middle, begun, (), 0)]
            if partials:
                reached = end
            for start, state, values, total in partials:
                if not state.lookahead & ahead:
                    continue
                total += cost
                if symbol[0] != "_":
                    values = (*values, value)
                expected = predicted[start]
                for name, following in state.following.items():
                    if following.first & ahead and following.origins & expected:
                        work += 1
                        waiting_here[name].append((start, following, values, total))
                        predicted[end] |= following.predicts
                for origin, bit, follow, meaning, slots in state.complete:
                    if not (bit & expected and follow & ahead):
                        continue
                    work += 1
                    if meaning is None:
                        push(agenda, (-start, total, work, origin, values[0] if values else None))
                        continue
                    arguments = values if slots is None else [None if slot is None else values[slot] for slot in slots]
                    for result, extra in meaning(domain, *arguments):
                        work += 1
                        push(agenda, (-start, total + extra, work, origin, result))
            if work > WORK_BUDGET:
                raise BudgetExceeded
    return Parse(readings, reached)
