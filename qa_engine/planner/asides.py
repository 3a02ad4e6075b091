"""Finds the clauses around a question that only explain why it is asked: "I just got paged, ..." """

from collections.abc import Iterator, Sequence

from qa_engine.planner.chart import Lexeme
from qa_engine.planner.english import english
from qa_engine.planner.lexicon import CHATTER, REFERRING, TAIL
from qa_engine.planner.phrases import Phrase
from qa_engine.planner.tokens import PAUSE, STOP, Token

ASIDE = 5
_JOINERS = ("but", "and", "so", "because")
_ASKING = ("who", "which", "what", "whom", "whose", "when", "where", "why")
_FIRST_PERSON = ("i", "me", "my")
_OPENS_QUESTION = ("if", "is", "are", "was", "were", "do", "does", "did", "has", "have", "list", "given", "assuming")
_SHORTEST_STATEMENT = 3  # words


def asides(tokens: Sequence[Token], lexemes: Sequence[Lexeme]) -> Iterator[tuple[int, int, int]]:
    """Each stretch that can be passed over without changing the answer, and its cost."""
    breaks = [i for i, x in enumerate(tokens) if not x.quote and (x.word in (PAUSE, STOP) or x.word in _JOINERS)]
    failing = {x.end for x in lexemes if x.terminal == "_FAILS"}
    run_on = [i for i, x in enumerate(tokens) if i in failing and x.word in (*_ASKING, "is", "any")]
    breaks = sorted([*breaks, *run_on])
    tails = {x.start for x in lexemes if x.terminal == TAIL}
    if not tails and not any(0 < position < len(tokens) - 1 for position in breaks):
        return
    chatter = {x.start for x in lexemes if x.terminal == CHATTER}
    naming = [x for x in lexemes if x.terminal in ("NAME", "POSSESSIVE") and tokens[x.start].word not in _FIRST_PERSON]
    pointing = {x.start for x in naming if _points_back(tokens, x)}
    names = [x for x in naming if x.cost <= 1 and x.start not in pointing]
    pronouns = [x for x in lexemes if x.terminal == REFERRING and x.value not in ("me", "my")]
    clause_starts = {0, *(position + 1 for position in breaks), *(i for i in breaks if tokens[i].word in _JOINERS[2:])}
    for start in sorted((clause_starts | tails) - {len(tokens)}):
        if tokens[start].word in (PAUSE, STOP):
            continue
        for end in (position for position in (*breaks, len(tokens)) if position > start):
            words = [token.word for token in tokens[start:end]]
            if STOP in words or _restricts(words):
                break
            inside = [x for x in names if start <= x.start and x.end <= end]
            unresolved = any(x.start > end and x.start not in pointing and x.value != "it" for x in pronouns)
            taken_up = bool(inside) and not unresolved and any(position > end for position in pointing)
            if not (start in chatter or start in tails or taken_up or _is_statement(tokens, start, end)):
                continue
            subject_matter = bool(inside) or any(start <= x.start and x.end <= end and _narrows(x) for x in lexemes)
            if subject_matter and (start not in clause_starts or _asks(tokens, start, end)):
                break
            # What it speaks of could be meant to narrow a question that names nothing itself.
            elsewhere = (x for x in naming if x.end <= start or x.start >= end)
            if not subject_matter or any(x.cost <= 4 or _is_capitalised(tokens, x) or x.start in pointing for x in elsewhere):
                yield start, end, ASIDE + words.count(PAUSE) + len(inside)


def _is_statement(tokens: Sequence[Token], start: int, end: int) -> bool:
    """A sentence of its own before the question, a clause that leads to it with "so", or a word about the asker."""
    words = [token.word for token in tokens[start:end]]
    after = [token.word for token in tokens[end : end + 2]]
    begins_sentence = start == 0 or tokens[start - 1].word == STOP
    if begins_sentence and after[:1] in ([], [STOP]) and not set(words).isdisjoint(_FIRST_PERSON):
        return True
    leads_in = len(after) == 2 and (after[0] in (STOP, "so") or after in ([PAUSE, "so"], [PAUSE, "but"]))
    if len(after) == 2 and after[0] in (PAUSE, *_ASKING) and not _asks(tokens, start, end) and words[0] not in _OPENS_QUESTION:
        leads_in = leads_in or not english().clause_words.isdisjoint(words[1:]) or "'s" in words
    return leads_in and len(words) >= _SHORTEST_STATEMENT and words[0] not in english().prepositions


def _restricts(words: Sequence[str]) -> bool:
    text = f" {' '.join(words)} "
    for phrase in english().asides["harmless"]:
        text = text.replace(f" {phrase} ", " ")
    return any(f" {phrase} " in text for phrase in english().asides["narrowing"])


def _asks(tokens: Sequence[Token], start: int, end: int) -> bool:
    words = [token.word for token in tokens[start:end]]
    return any(word in _ASKING for word in words) or "how many" in " ".join(words)


def _is_capitalised(tokens: Sequence[Token], name: Lexeme) -> bool:
    return all(token.capital or token.quote or token.glued for token in tokens[name.start : name.end])


def _points_back(tokens: Sequence[Token], name: Lexeme) -> bool:
    """Whether a pronoun, or "that decision", stands for a name somewhere else."""
    start, _ = name.value.set.span
    return start < tokens[name.start].start - 1 or tokens[name.start].word in english().pronouns


def _narrows(lexeme: Lexeme) -> bool:
    if lexeme.terminal in ("NOUN", "ROLE"):
        return isinstance(lexeme.value, Phrase) and lexeme.value.plural and lexeme.value.kind == "noun" and not lexeme.cost
    return lexeme.terminal == "QUALITY" and not lexeme.cost
