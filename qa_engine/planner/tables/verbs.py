"""Finds a question's verbs: those that speak of a column, and those that link two nouns."""

from collections.abc import Container, Iterable, Iterator, Sequence

from qa_engine.english import english
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.costs import Cost
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.phrases import Calculation, Column, Link
from qa_engine.planner.tables.sentence import DETERMINERS, Sentence, packed
from qa_engine.planner.tables.vocabulary import Sense
from qa_engine.planner.tables.words import is_past, linking_verbs, root, synonyms

_BEFORE_NOUNS = (*DETERMINERS, "of", "for", "from", "in")
_AUXILIARIES = ("do", "does", "did")


def verbs(sentence: Sentence, closed: Sequence[Lexeme], terms: Sequence[Lexeme]) -> Iterator[Lexeme]:
    named = {(x.start, x.end): x for x in terms if x.terminal == "PROPERTY" and not x.value.is_unit}
    nouns = {(x.start, x.end) for x in terms if not x.cost}
    for start, end in sentence.stretches:
        first = sentence.words[start]
        if first in sentence.vocabulary.narrowed:
            continue
        columns = _columns(sentence, start, end, named.get((start, end)))
        if columns:
            yield packed(start, end, "VERBAL", columns)
            yield from _times_to(sentence, start, end, closed)
        if _may_link(sentence, start, closed):
            is_echo = bool(columns) and _is_echo(start, end, columns, named.values())
            is_noun = not _is_inflected(first) and (start, end) in nouns
            doubt = costs.NOUN_AS_VERB.times(2 * (bool(columns) and not is_echo) + is_noun)
            yield from _links(sentence, start, end, doubt, is_echo and _is_verb(first))
    yield from _events(sentence)


def _may_link(sentence: Sentence, at: int, closed: Sequence[Lexeme]) -> bool:
    """It is no noun, no auxiliary, and not the "starts" of "starts with the letter A"."""
    word = sentence.words[at]
    is_noun = word.endswith("ings") or (not _is_inflected(word) and sentence.word(at - 1) in _BEFORE_NOUNS)
    tests = (x for x in closed if x.start == at and x.terminal == "WORD_TEST" and x.value != "contains")
    return not (is_noun or word in _AUXILIARIES or any(_are_letters(sentence, x.end) for x in tests))


def _is_echo(start: int, end: int, columns: Container[Column], named: Iterable[Lexeme]) -> bool:
    """In "sold the most tickets", the verb only repeats a word of a column that other words name."""
    return any(
        x in columns for other in named if other.start >= end or other.end <= start for x, _ in other.value.options
    )


def _are_letters(sentence: Sentence, at: int) -> bool:
    return any(x.quote or x.word in ("letter", "letters") for x in sentence.tokens[at : at + 2])


def _is_inflected(word: str) -> bool:
    return is_past(word) or word.endswith("ing")


def _is_verb(word: str) -> bool:
    return _is_inflected(word) or root(word) in linking_verbs()


def _columns(sentence: Sentence, start: int, end: int, term: Lexeme | None) -> dict[Column, Cost]:
    """Those that list the verb, or have it in their name: "built" for Built_Year."""
    listed = sentence.vocabulary.phrases.get(tuple(map(root, sentence.words[start:end])), ())
    columns = {x: cost for terminal, x, cost in listed if terminal == "VERBAL"}
    is_verb = _is_verb(sentence.words[start]) or sentence.word(start - 1) == "who"
    if term and end == start + 1 and is_verb and not sentence.joins.is_worded:
        return {
            x: min(cost + term.cost, costs.WORD_LEFT_OUT) for x, cost in term.value.options if x.use != "id"
        } | columns
    return columns


def _times_to(sentence: Sentence, start: int, end: int, closed: Sequence[Lexeme]) -> Iterator[Lexeme]:
    """ "The time to resolve", "took a week to resolve"."""
    if sentence.word(start - 1) == "to" and (spans := tuple(sentence.vocabulary.spans(sentence.roots[start]))):
        yield Lexeme(start - 1, end, "ENDING", Calculation(spans))
        openings = (x for x in closed if x.terminal == "_TIME_TO" and x.end == start)
        yield from (Lexeme(x.start, end, "ITEM", Calculation(spans)) for x in openings)


def _events(sentence: Sentence) -> Iterator[Lexeme]:
    """The words for what happened on a date: "creation", "opened"."""
    dates = {x: words - {"date"} for x, words in sentence.vocabulary.column_words.items() if x.type == "date"}
    for at, word in enumerate(sentence.roots):
        if word not in english().function_words and sentence.words[at] not in sentence.vocabulary.narrowed:
            said = synonyms().get(word, {word})
            if columns := {x: costs.SYNONYM.when(word not in words) for x, words in dates.items() if words & said}:
                yield packed(at, at + 1, "EVENT", columns)


def _senses(sentence: Sentence, start: int, end: int) -> list[Sense]:
    """What the schema lists for the verb, and the link tables that are named with it."""
    vocabulary, first = sentence.vocabulary, sentence.words[start]
    senses = vocabulary.verbs.get(tuple(map(root, sentence.words[start:end])), [])
    if end > start + 1 or not (_is_verb(first) or (first not in vocabulary.spellings and not first.endswith("s"))):
        return senses
    listed = {leg.step.type for x in senses for leg in x.path if leg.step}
    others = vocabulary.table_verbs.get(root(first), ())
    return [*senses, *(x for x in others if listed.isdisjoint(leg.step.type for leg in x.path if leg.step))]


def _links(sentence: Sentence, start: int, end: int, doubt: Cost, is_echo: bool) -> Iterator[Lexeme]:
    first, last, senses = sentence.words[start], sentence.words[end - 1], _senses(sentence, start, end)
    preposition = last if end > start + 1 and last in english().prepositions else ""
    for is_state in {sense.is_state for sense in senses}:
        ways = tuple(dict.fromkeys((x.path, x.cost) for x in senses if x.is_state == is_state))
        yield Lexeme(start, end, "WORDS", Link(("verb",), ways, preposition, is_past(first) and not is_state))
    is_linking = is_echo or root(first) in linking_verbs() or root(first) in sentence.vocabulary.deeds
    if end == start + 1 and is_linking and not sentence.joins.is_worded:
        cost = costs.LINKING_VERB + costs.SYNONYM.when(senses) + doubt
        yield Lexeme(start, end, "WORDS", Link(("verb",), is_past=is_past(first)), cost)
