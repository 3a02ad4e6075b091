"""Finds the clauses around a question that only explain why it is asked: "I just got paged, ..." """

from collections.abc import Iterator, Sequence

from qa_engine.planner.chart import Lexeme
from qa_engine.planner.english import english
from qa_engine.planner.lexicon import CHATTER, REFERRING
from qa_engine.planner.phrases import Phrase
from qa_engine.planner.tokens import PAUSE, STOP, Token

ASIDE = 5
_JOINERS = ("but", "and", "so", "because")
_ASKING = ("who", "which", "what", "whom", "whose", "when", "where", "why")
_FIRST_PERSON = ("i", "me", "my")


def asides(tokens: Sequence[Token], lexemes: Sequence[Lexeme]) -> Iterator[tuple[int, int, int]]:
    """Each stretch that can be passed over without changing the answer, and its cost."""
    breaks = [i for i, x in enumerate(tokens) if not x.quote and (x.word in (PAUSE, STOP) or x.word in _JOINERS)]
    if not any(0 < position < len(tokens) - 1 for position in breaks):
        return
    chatter = {x.start for x in lexemes if x.terminal == CHATTER}
    names = [x for x in lexemes if x.terminal == "NAME" and x.cost <= 1 and not _is_pronoun(tokens, x)]
    sure_names = [
        x
        for x in lexemes
        if x.terminal in ("NAME", "POSSESSIVE") and x.cost <= 3 and tokens[x.start].word not in _FIRST_PERSON
    ]
    pronouns = [
        x for x in lexemes if x.terminal == REFERRING and x.value not in ("me", "my") and tokens[x.start].word != "that"
    ]
    for start in sorted({0, *breaks, *(position + 1 for position in breaks)} - {len(tokens)}):
        after_pause = start == 0 or tokens[start - 1].word in (PAUSE, STOP, *_JOINERS)
        if tokens[start].word in (PAUSE, STOP) or not (after_pause or tokens[start].word in ("so", "because")):
            continue
        for end in (position for position in (*breaks, len(tokens)) if position > start):
            words = [token.word for token in tokens[start:end]]
            if STOP in words or not set(words).isdisjoint(english().asides["narrowing"]):
                break
            inside = [x for x in names if start <= x.start and x.end <= end]
            sentence = (start == 0 or tokens[start - 1].word == STOP) and (
                end == len(tokens) or tokens[end].word == STOP
            )
            taken_up = bool(inside) and any(x.start > end for x in pronouns)
            if not (start in chatter or taken_up or (sentence and not set(words).isdisjoint(_FIRST_PERSON))):
                continue
            subject_matter = bool(inside) or any(start <= x.start and x.end <= end and _narrows(x) for x in lexemes)
            if subject_matter and _asks(words):
                break
            # What it speaks of could be meant to narrow a question that names nothing itself.
            if not subject_matter or any(x.end <= start or x.start >= end for x in sure_names):
                yield start, end, ASIDE + words.count(PAUSE) + len(inside)


def _asks(words: Sequence[str]) -> bool:
    return any(word in _ASKING for word in words) or "how many" in " ".join(words)


def _is_pronoun(tokens: Sequence[Token], name: Lexeme) -> bool:
    return name.end - name.start == 1 and tokens[name.start].word in english().function_words | {
        "he",
        "she",
        "him",
        "her",
    }


def _narrows(lexeme: Lexeme) -> bool:
    if lexeme.terminal in ("NOUN", "ROLE"):
        return isinstance(lexeme.value, Phrase) and lexeme.value.plural and lexeme.value.kind == "noun"
    return lexeme.terminal == "QUALITY" and not lexeme.cost
