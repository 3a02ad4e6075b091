"""Compiles grammar/*.lark, with Lark, into the tables that the chart runs on."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from qa_engine.caching import built_once
from qa_engine.grammar_files import grammar_file
from qa_engine.planner.costs import Cost
from qa_engine.precompiled import precompiled

START, END = "start", "$end"
Meaning = Callable[..., Iterable[tuple[Any, Cost]]]
# A rule's name, its symbols, its alias, and for each of the alias's arguments the index of a value, or None.
Rule = tuple[str, list[str], str | None, list[int | None]]
Moves = tuple[list[tuple[str, "State"]], int, list[tuple[str, Meaning | None, list[int | None] | None]]]
_MOST_MOVES = 500


@dataclass(slots=True)
class State:
    """A prefix that several rules share. Sets of symbols are bit masks."""

    following: dict[str, "State"] = field(default_factory=dict)
    complete: list[tuple[str, int, int, Meaning | None, list[int | None] | None]] = field(default_factory=list)
    origins: int = 0  # the rules that have this prefix
    first: int = 0  # the terminals with which the symbol that leads here can begin
    lookahead: int = 0  # the terminals that may come next
    predicts: int = 0  # the rules that can begin with the symbol that leads here
    _moves: dict[tuple[int, int], Moves] = field(default_factory=dict)

    def moves(self, ahead: int, expected: int) -> Moves:
        """What can come next, what that predicts, and the rules that end here, given the next word's classes."""
        key = (ahead & self.lookahead, expected & self.origins)
        found = self._moves.get(key)
        if found is None:
            awaited = [(name, x) for name, x in self.following.items() if x.first & ahead and x.origins & expected]
            predicts = reduce(operator.or_, (state.predicts for _, state in awaited), 0)
            ending = [
                (x, meaning, slots)
                for x, bit, follow, meaning, slots in self.complete
                if bit & expected and follow & ahead
            ]
            if len(self._moves) > _MOST_MOVES:
                self._moves.clear()
            found = self._moves[key] = awaited, predicts, ending
        return found


@dataclass(slots=True)
class Tables:
    root: State
    bits: dict[str, int]
    predicted_at_start: int


def grammar_text(*extensions: str) -> str:
    """The core grammar, and then the named files, which `%extend` it."""
    return "\n".join(grammar_file(f"{name}.lark").read_text("utf-8") for name in ("questions", *extensions))


def compile_rules(text: str) -> list[Rule]:
    import lark

    rules: list[Rule] = []
    for rule in lark.Lark(text, parser="earley", lexer="basic", maybe_placeholders=True).rules:
        symbols = [str(symbol.name) for symbol in rule.expansion]
        absent = rule.options.empty_indices or [False] * len(symbols)
        remaining, slots, values = iter(symbols), list[int | None](), 0
        for is_absent in absent:
            if is_absent:
                slots.append(None)
            elif not next(remaining).startswith("_"):
                slots.append(values)
                values += 1
        rules.append((str(rule.origin.name), symbols, rule.alias and str(rule.alias), slots))
    return rules


def cached_rules(text: str, name: str) -> list[Rule]:
    return precompiled(f"{name}-rules", lambda: compile_rules(text))


@built_once()
def question_tables() -> Tables:
    return extended_tables()


def extended_tables(*extensions: str) -> Tables:
    """The meanings of an extension's rules must have been imported."""
    from qa_engine.planner.meanings import meanings

    rules = cached_rules(grammar_text(*extensions), "-".join(("question", *extensions)))
    return build_tables(rules, meanings().__getitem__)


def build_tables(rules: list[Rule], meaning_of: Callable[[str], Meaning]) -> Tables:
    names = dict.fromkeys([END, *(name for origin, symbols, _, _ in rules for name in (origin, *symbols))])
    bits = {name: 1 << index for index, name in enumerate(names)}
    origins = sum(bits[name] for name in {origin for origin, *_ in rules})
    corners = _spread(dict(bits), {(origin, symbols[0]) for origin, symbols, _, _ in rules})
    follow = dict.fromkeys(bits, 0) | {START: bits[END]}
    for _, symbols, _, _ in rules:
        for index in range(len(symbols) - 1):
            follow[symbols[index]] |= corners[symbols[index + 1]] & ~origins
    follow = _spread(follow, {(symbols[-1], origin) for origin, symbols, _, _ in rules})
    root = State()
    for origin, symbols, alias, slots in rules:
        state = root
        for symbol in symbols:
            state.lookahead |= corners[symbol] & ~origins
            if symbol not in state.following:
                state.following[symbol] = State(first=corners[symbol] & ~origins, predicts=corners[symbol] & origins)
            state = state.following[symbol]
            state.origins |= bits[origin]
        state.lookahead |= follow[origin]
        meaning = meaning_of(alias) if alias else None
        state.complete.append((origin, bits[origin], follow[origin], meaning, slots if None in slots else None))
    return Tables(root, bits, corners[START] & origins)


def _spread(masks: dict[str, int], includes: set[tuple[str, str]]) -> dict[str, int]:
    changed = True
    while changed:
        changed = False
        for whole, part in includes:
            if masks[part] & ~masks[whole]:
                masks[whole] |= masks[part]
                changed = True
    return masks
