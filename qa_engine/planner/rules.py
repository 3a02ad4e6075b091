"""Compiles grammar/*.lark, with Lark, into the tables that the chart runs on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from qa_engine.caching import built_once
from qa_engine.grammar_files import grammar_file
from qa_engine.planner.costs import Cost
from qa_engine.precompiled import precompiled

START, END = "start", "$end"
_CORE = ("questions", "messages", "comparisons")
Meaning = Callable[..., Iterable[tuple[Any, Cost]]]
# A rule's name, its symbols, its alias, and for each of the alias's arguments the index of a value, or None.
Rule = tuple[str, list[str], str | None, list[int | None]]
# A rule that ends in a state: its name and bit, its meaning, and where that has an absent argument, the `Rule`'s slots.
Ending = tuple[str, int, Meaning | None, list[int | None] | None]


@dataclass(slots=True)
class State:
    """A prefix that several rules share. Sets of symbols are bit masks."""

    symbol: str = ""  # the one that leads here
    predicts: int = 0  # the rules that can begin with it
    origins: int = 0  # the rules that have this prefix
    following: dict[int, "State"] = field(default_factory=dict)  # by the bit of the next symbol
    awaits: int = 0  # all of those bits
    endings: list[Ending] = field(default_factory=list)
    ends: int = 0  # the bits of those rules


@dataclass(slots=True)
class Tables:
    initial: dict[str, State]  # after a rule's first symbol
    begins: dict[str, int]  # for each terminal, the symbols that can begin with it
    follows: dict[str, int]  # for each terminal, the rules that can end just before it
    predicted_at_start: int


def grammar_text(*extensions: str) -> str:
    """The core grammar, and then the named files, which `%extend` it."""
    return "\n".join(grammar_file(f"{name}.lark").read_text("utf-8") for name in (*_CORE, *extensions))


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


@built_once()
def question_tables() -> Tables:
    return extended_tables()


def extended_tables(*extensions: str) -> Tables:
    """The meanings of an extension's rules must have been imported."""
    from qa_engine.planner.meanings import meanings

    name = "-".join(("question", *extensions, "tables"))
    return precompiled(name, lambda: build_tables(compile_rules(grammar_text(*extensions)), meanings().__getitem__))


def build_tables(rules: list[Rule], meaning_of: Callable[[str], Meaning]) -> Tables:
    bits = _bits(rules)
    origins = sum(bits[name] for name in {origin for origin, *_ in rules})
    corners = _spread(dict(bits), {(origin, symbols[0]) for origin, symbols, _, _ in rules})
    follow = _follow_sets(rules, bits, {name: mask & ~origins for name, mask in corners.items()})
    root = State()
    for origin, symbols, alias, slots in rules:
        state = root
        for symbol in symbols:
            if not state.awaits & bits[symbol]:
                state.awaits |= bits[symbol]
                state.following[bits[symbol]] = State(symbol, corners[symbol] & origins)
            state = state.following[bits[symbol]]
            state.origins |= bits[origin]
        state.ends |= bits[origin]
        meaning = meaning_of(alias) if alias else None
        state.endings.append((origin, bits[origin], meaning, slots if None in slots else None))
    terminals = {name: bit for name, bit in bits.items() if not bit & origins}
    nonterminals = {name: bit for name, bit in bits.items() if bit & origins}
    return Tables(
        {state.symbol: state for state in root.following.values()},
        {name: bit | _holders(bit, corners, nonterminals) for name, bit in terminals.items()},
        {name: _holders(bit, follow, nonterminals) for name, bit in terminals.items()},
        corners[START] & origins,
    )


def _bits(rules: list[Rule]) -> dict[str, int]:
    """One for each symbol. Rules come first, so that sets of them are small numbers."""
    names = dict.fromkeys([*(rule[0] for rule in rules), END, *(name for rule in rules for name in rule[1])])
    return {name: 1 << index for index, name in enumerate(names)}


def _follow_sets(rules: list[Rule], bits: dict[str, int], firsts: dict[str, int]) -> dict[str, int]:
    """For each symbol, the terminals that can come just after it."""
    follow = dict.fromkeys(bits, 0) | {START: bits[END]}
    for _, symbols, _, _ in rules:
        for symbol, following in pairwise(symbols):
            follow[symbol] |= firsts[following]
    return _spread(follow, {(symbols[-1], origin) for origin, symbols, _, _ in rules})


def _holders(wanted: int, masks: dict[str, int], bits: dict[str, int]) -> int:
    return sum(bit for name, bit in bits.items() if masks[name] & wanted)


def _spread(masks: dict[str, int], includes: set[tuple[str, str]]) -> dict[str, int]:
    changed = True
    while changed:
        changed = False
        for whole, part in includes:
            if masks[part] & ~masks[whole]:
                masks[whole] |= masks[part]
                changed = True
    return masks
