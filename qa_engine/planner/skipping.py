"""Lets lexemes reach over the words that may be passed over: courtesies, fillers, punctuation and asides."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from qa_engine.english import english
from qa_engine.planner import costs
from qa_engine.planner.asides import asides
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.lexicon import CHATTER, CLOSER, EMBEDDING, FILLER, OPENER, REFERRING, TAIL
from qa_engine.planner.tokens import PAUSE, STOP, Token

Skips = Mapping[int, Sequence[tuple[int, Cost]]]  # from each word, where a skip ends and what it costs
_NOT_IN_THE_GRAMMAR = frozenset([FILLER, OPENER, CLOSER, CHATTER, TAIL, EMBEDDING, REFERRING])


def with_skips(tokens: Sequence[Token], lexemes: Sequence[Lexeme], ceiling: int) -> list[Lexeme]:
    """Stretches each lexeme over the words after it that may be passed over, and the first over those before it."""
    length = len(tokens)
    anywhere: dict[int, list[tuple[int, Cost]]] = defaultdict(list)
    opening: dict[int, list[tuple[int, Cost]]] = defaultdict(list)
    closing: dict[int, list[tuple[int, Cost]]] = defaultdict(list)
    kinds = {FILLER: anywhere, OPENER: opening, CLOSER: closing}
    for lexeme in lexemes:
        if lexeme.terminal in kinds:
            kinds[lexeme.terminal][lexeme.start].append((lexeme.end, lexeme.cost))
    for position in (i + 1 for i, token in enumerate(tokens[:-1]) if token.word in (PAUSE, STOP) and i + 1 in opening):
        # A question may begin again after its topic: "For Atlas, please list ...".
        reached = _reachable(position, length, anywhere, opening)
        anywhere[position] += [(end, cost + costs.LATE_OPENER) for end, cost in reached.items() if end > position]
    for position, token in enumerate(tokens):
        if token.word in (PAUSE, STOP):
            # A preposition seldom takes its object from beyond a pause.
            stranded = 0 < position < length - 1 and tokens[position - 1].word in english().prepositions
            anywhere[position].append((position + 1, costs.PAUSE_AFTER_PREPOSITION.when(stranded)))
    for start, end, cost in asides(tokens, lexemes) if ceiling >= costs.ASIDE.total else ():
        # One between commas may stand anywhere, if it names nothing.
        enclosed = (
            start
            and end < length
            and tokens[start - 1].word == PAUSE
            and tokens[end].word in (PAUSE, STOP)
            and end < length - 1
        )
        for side in (anywhere,) if enclosed and costs.NAMING_ASIDE not in cost else (opening, closing):
            side[start].append((end, cost))
    starts = _reachable(0, length, anywhere, opening)
    ends = {position: _ends(tokens, position, anywhere, closing) for position in {*anywhere, *closing}}
    stretched = []
    for lexeme in lexemes:
        if lexeme.cost.strain > ceiling or lexeme.terminal in _NOT_IN_THE_GRAMMAR:
            continue
        start = lexeme.start
        if lexeme.end not in ends and not (start and start in starts):
            stretched.append(lexeme)
            continue
        for end, cost in ends.get(lexeme.end, {lexeme.end: FREE}).items():
            stretched.append(Lexeme(start, end, lexeme.terminal, lexeme.value, lexeme.cost + cost))
            if start and start in starts:
                stretched.append(Lexeme(0, end, lexeme.terminal, lexeme.value, lexeme.cost + cost + starts[start]))
    return stretched


def _ends(tokens: Sequence[Token], start: int, anywhere: Skips, closing: Skips) -> dict[int, Cost]:
    length = len(tokens)
    ends = _reachable(start, length, anywhere)
    if (cost := _reachable(start, length, anywhere, closing).get(length)) is not None:
        ends[length] = cost
    if tokens[-1].word == STOP:
        ends.pop(length - 1, None)
    return ends


def _reachable(start: int, length: int, *skips: Skips) -> dict[int, Cost]:
    reached = {start: FREE}
    for position in range(start, length):
        if position in reached:
            for end, cost in (skip for kind in skips for skip in kind.get(position, ())):
                total = reached[position] + cost
                reached[end] = min(reached.get(end, total), total)
        elif position > max(reached):
            break
    return reached
