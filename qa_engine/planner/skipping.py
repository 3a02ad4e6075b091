"""Lets lexemes reach over the words that may be passed over: courtesies, fillers, punctuation and remarks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from qa_engine.english import english
from qa_engine.planner import costs
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.lexicon import CLOSER, FILLER, OPENER
from qa_engine.planner.segments import Remark, passing_cost
from qa_engine.planner.tokens import PAUSE, STOP, Token, asks_likewise

Skips = Mapping[int, Sequence[tuple[int, Cost]]]  # from each word, where a skip ends and what it costs
_CARRYING_ON = ("and", "or", "but", "if", "so")


def with_skips(tokens: Sequence[Token], lexemes: Sequence[Lexeme], remarks: Sequence[Remark]) -> list[Lexeme]:
    """Stretches each lexeme over the words after it that may be passed over, and the first over those before it."""
    anywhere, opening, closing = _skips(tokens, lexemes, remarks)
    starts = _reachable(0, len(tokens), anywhere, opening)
    ends = {position: _ends(tokens, position, anywhere, closing) for position in {*anywhere, *closing}}
    stretched = []
    for lexeme in lexemes:
        start = lexeme.start
        if lexeme.terminal.islower():
            continue  # no terminal of the grammar
        if lexeme.end not in ends and not (start and start in starts):
            stretched.append(lexeme)
            continue
        for end, cost in ends.get(lexeme.end, {lexeme.end: FREE}).items():
            stretched.append(Lexeme(start, end, lexeme.terminal, lexeme.value, lexeme.cost + cost))
            if start and start in starts:
                stretched.append(Lexeme(0, end, lexeme.terminal, lexeme.value, lexeme.cost + cost + starts[start]))
    return stretched


def _skips(tokens: Sequence[Token], lexemes: Sequence[Lexeme], remarks: Sequence[Remark]) -> tuple[Skips, Skips, Skips]:
    """What may be passed over anywhere, only before the question, and only after it."""
    kinds: dict[str, dict[int, list[tuple[int, Cost]]]] = {x: defaultdict(list) for x in (FILLER, OPENER, CLOSER)}
    anywhere, opening, closing = kinds.values()
    for lexeme in [x for x in lexemes if x.terminal in kinds]:
        kinds[lexeme.terminal][lexeme.start].append((lexeme.end, lexeme.cost))
        if _closes_a_sentence(tokens, lexeme):
            anywhere[lexeme.start].append((lexeme.end, costs.LATE_OPENER))
    pauses = [i for i, token in enumerate(tokens) if token.word in (PAUSE, STOP)]
    for position in (i + 1 for i in pauses if i + 1 in opening):
        # A question may begin again after its topic: "For Atlas, please list ...".
        reached = _reachable(position, len(tokens), anywhere, opening)
        anywhere[position] += [(end, cost + costs.LATE_OPENER) for end, cost in reached.items() if end > position]
    for position in pauses:
        # A preposition seldom takes its object from beyond a pause.
        stranded = 0 < position < len(tokens) - 1 and tokens[position - 1].word in english().prepositions
        for side in (opening, closing) if _parts_sentences(tokens, position) else (anywhere,):
            side[position].append((position + 1, costs.PAUSE_AFTER_PREPOSITION.when(stranded and side is anywhere)))
    for remark in remarks:
        (start, end), cost = remark.stretch, passing_cost(remark)
        opening[start].append((end, cost))
        closing[start].append((end, cost))
        anywhere[start] += [(after, cost) for after in _after_remark(tokens, start, end)]
    return anywhere, opening, closing


def _closes_a_sentence(tokens: Sequence[Token], lexeme: Lexeme) -> bool:
    """A courtesy at the end of one that is not the last."""
    is_courtesy = lexeme.terminal == CLOSER and not lexeme.cost
    return is_courtesy and lexeme.end < len(tokens) - 1 and tokens[lexeme.end].word == STOP


def _parts_sentences(tokens: Sequence[Token], position: int) -> bool:
    """Whether words on either side of a stop are not to be read as one phrase, as they are in "St. Louis"."""
    stop = tokens[position]
    if asks_likewise(tokens, position + 1):
        return True
    if stop.word != STOP or stop.quote or position in (0, len(tokens) - 1) or tokens[position + 1].word in _CARRYING_ON:
        return False
    before = tokens[position - 1]
    return stop.asking or not (before.word in english().abbreviations or len(before.word) == 1)


def _after_remark(tokens: Sequence[Token], start: int, end: int) -> list[int]:
    """A remark in the middle of a message takes the punctuation and the "so" after it along."""
    if not start or tokens[start - 1].word not in (PAUSE, STOP):
        return [end] if start and end < len(tokens) and tokens[end].word in (PAUSE, STOP) else []
    ends = [end]
    for words in ((PAUSE, STOP), ("so", "but", "and")):
        if ends[-1] < len(tokens) and tokens[ends[-1]].word in words:
            ends.append(ends[-1] + 1)
    return ends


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
