"""Finds the stretches of a question that name a table or a column, or speak of one as an adjective does."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any, get_args

from msgspec.structs import replace

from qa_engine.english import english, spaced
from qa_engine.forms.table import Period
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.joins import Joins
from qa_engine.planner.tables.phrases import Column, Filter, Property, Scale
from qa_engine.planner.tables.sentence import DETERMINERS, LONGEST_PHRASE, Sentence, packed
from qa_engine.planner.tables.vocabulary import SMALL_WORDS, Term
from qa_engine.planner.tables.words import (
    FILLER,
    closed_classes,
    is_past,
    root,
    roots,
    table_words,
    units,
)
from qa_engine.planner.tokens import PAUSE

# A name is not shortened to one of these, as they mean something else by themselves.
_GRAMMATICAL = {"COUNT", "FUNCTION", "EXTREME", "TOP", "ORDER", "WORDS", "EACH", "ALL", "OPERATOR", "_OTHER", FILLER}
_OF_ANY_TABLE = {root(x): x for x in ("name", "id", "number", "code", "type", "kind", "description", "detail", "date")}
_JOINTS = ("and", "or", PAUSE)


def terms(sentence: Sentence) -> Iterator[Lexeme]:
    matches: dict[tuple[int, int, str], dict[Any, Cost]] = defaultdict(dict)
    for start in range(len(sentence.tokens)):
        for end, term, cost in _terms_at(sentence, start):
            known = matches[start, end, term.terminal]
            known[term.meaning] = min(cost, known.get(term.meaning, cost))
    for (start, end, terminal), meanings in matches.items():
        if terminal in ("NOUN", "ROLE"):
            yield from _nouns(sentence, start, end, terminal, meanings)
            continue
        # "Boats" are not the column that holds a boat's id, and hardly one that has more words to its name.
        is_noun = not all(matches.get((start, end, "NOUN"), {}).values())
        period = next((x for x in get_args(Period) if x in sentence.roots[start:end]), None)
        options = {
            replace(x, period=period) if x.type == "date" else x: cost
            + costs.WORD_LEFT_OUT.when(is_noun and not cost and _is_longer(x, end - start))
            for x, cost in meanings.items()
            if not (is_noun and cost and x.use == "id")
        }
        if options:
            yield from _columns(sentence, packed(start, end, terminal, options))
    yield from _units(sentence)


def _is_longer(column: Column, words: int) -> bool:
    return column.key != "name" and len(spaced(column.key).split()) > words


def _nouns(sentence: Sentence, start: int, end: int, terminal: str, meanings: Mapping[Any, Cost]) -> Iterator[Lexeme]:
    last, least = sentence.words[end - 1], min(meanings.values())
    is_verb = (is_past(last) or last.endswith("ing")) and last not in sentence.vocabulary.spellings
    for things in (x for x, cost in meanings.items() if cost <= least):
        if is_verb:
            yield from [Lexeme(start, end, "PARTICIPLE", things, least + costs.VERB_AS_NOUN)] * is_past(last)
            continue
        yield Lexeme(start, end, terminal, things, meanings[things])
        if root(sentence.word(end)) in roots(table_words().row_nouns) and not sentence.joins.is_worded:
            yield Lexeme(start, end + 1, terminal, things, meanings[things] + costs.WORD_LEFT_OUT)


def _columns(sentence: Sentence, lexeme: Lexeme) -> Iterator[Lexeme]:
    word = sentence.roots[lexeme.start] if lexeme.end == lexeme.start + 1 else ""
    yield replace(lexeme, value=replace(lexeme.value, bare=_OF_ANY_TABLE.get(word, "")))
    if lexeme.terminal == "UNIT" and sentence.roots[lexeme.start] != "year":
        unit = replace(lexeme.value, is_unit=True)
        yield replace(lexeme, terminal="PROPERTY", value=unit, cost=lexeme.cost + costs.WORD_LEFT_OUT)


def _units(sentence: Sentence) -> Iterator[Lexeme]:
    words = sentence.vocabulary.column_words
    for at in (at for at, word in enumerate(sentence.roots) if word in units()):
        named = [x for x in words if x.type == "number" and not words[x].isdisjoint(sentence.senses[at])]
        yield Lexeme(at, at + 1, "UNIT", Property(tuple((x, FREE) for x in named)))


def _terms_at(sentence: Sentence, start: int) -> Iterator[tuple[int, Term, Cost]]:
    known = sentence.vocabulary.terms
    together = (
        root("".join(sentence.words[start : start + 2])) if sentence.word(start + 1) not in ("", *_JOINTS) else ""
    )
    yield from ((start + 2, x, x.cost) for x in known.get(together, ()) if len(x.words) == 1)
    for term in dict.fromkeys(term for word in sentence.senses[start] for term in known.get(word, ())):
        said: frozenset[str] = frozenset()
        cost = FREE
        for at, senses in enumerate(sentence.senses[start : start + LONGEST_PHRASE], start):
            word = min(sorted(senses.keys() & (term.words - said)), key=senses.__getitem__, default=None)
            if word is None and (term.terminal != "PROPERTY" or sentence.roots[at] not in ("of", "the", "'s")):
                break
            if word is not None:
                said, cost = said | {word}, cost + senses[word]
                if (fit := _fit(sentence, term, said, start, at + 1)) is not None:
                    yield at + 1, term, cost + fit


def _fit(sentence: Sentence, term: Term, said: frozenset[str], start: int, end: int) -> Cost | None:
    """What it costs to take these words of a name for all of it."""
    cost = term.cost_of(said)
    if cost is None or _is_a_count(sentence, term, start) or not _has_its_forms(term, sentence.words[start:end]):
        return None
    is_clean = SMALL_WORDS.isdisjoint((sentence.roots[start], sentence.roots[end - 1]))
    if cost == term.cost:
        return cost if said == term.words or is_clean else None
    if not is_clean:
        return None
    if term.terminal == "PROPERTY" and term.cost_of(said | _shared_words(sentence, start, end)) == term.cost:
        return term.cost + costs.ELLIPSIS
    if all(map(_is_grammatical, sentence.words[start:end])) or sentence.joins.is_worded:
        return None
    # "Sold the most tickets" has all of "tickets sold".
    is_split = not said <= sentence.verbs and term.cost_of(said | (sentence.verbs & term.words)) == term.cost
    return term.cost + costs.WORD_LEFT_OUT if term.terminal == "PROPERTY" and is_split else cost


def _has_its_forms(term: Term, words: Sequence[str]) -> bool:
    if term.terminal == "NOUN" and words[1:]:
        return all(x in term.forms for x in words if is_past(x))  # "boats repaired" are no boat repairs
    return term.terminal != "ROLE" or words[-1] in term.forms


def _is_a_count(sentence: Sentence, term: Term, start: int) -> bool:
    """The number of sails is no sail number, but the number of a sail is, and the numbers of sails may be."""
    if not isinstance(term.meaning, Column) or term.meaning.use == "amount" or "of" in term.words:
        return False
    is_singular = sentence.words[start] == "number" and sentence.word(start + 2) not in DETERMINERS
    return sentence.roots[start : start + 2] == ("number", "of") and (is_singular or bool(term.cost))


def _is_grammatical(word: str) -> bool:
    return word == "times" or any(
        terminal in _GRAMMATICAL and not cost for terminal, _, cost in closed_classes().get((word,), ())
    )


def _shared_words(sentence: Sentence, start: int, end: int) -> set[str]:
    """ "Name" in "first, middle and last name", and "date" in "dates of sale and repair"."""
    shared: set[str] = set()
    if sentence.word(end) in _JOINTS:
        between = ("of", "the", *_JOINTS) if sentence.word(end + 2) in _JOINTS else ("of", "the")
        later = sentence.roots[end + 2 : end + LONGEST_PHRASE]
        shared |= set(
            takewhile(lambda x: x in between or not (x in english().function_words or _is_grammatical(x)), later)
        )
    if sentence.word(start - 1) in _JOINTS:
        shared |= set(sentence.roots[max(start - 4, 0) : max(start - 2, 0)])
    return shared


def periods(sentence: Sentence, closed: Sequence[Lexeme], named: Sequence[Lexeme]) -> Iterator[Lexeme]:
    """ "Month" and "year" are columns of any table with a date, unless it has one that is called so."""
    joins = sentence.joins
    dates = [x for columns in joins.columns.values() for x in columns.values() if _is_usual_date(joins, x)]
    for word in (x for x in closed if x.terminal == "CALENDAR"):
        namesakes = (x for x in named if (x.start, x.end, x.terminal) == (word.start, word.end, "PROPERTY"))
        taken = {column.kind for x in namesakes for column, _ in x.value.options if not column.period}
        options = {replace(x, period=word.value): joins.cost_as_date(x) for x in dates if x.kind not in taken}
        if options:
            yield packed(word.start, word.end, "PROPERTY", options)


def _is_usual_date(joins: Joins, column: Column) -> bool:
    label = joins.label(column.kind)
    return column.type == "date" and (label is None or label.date in (None, column.key))


def phrases(sentence: Sentence, closed: Sequence[Lexeme]) -> Iterator[Lexeme]:
    """Those that the schema lists whole: filters, adjectives, and words to pass over."""
    known = sentence.vocabulary.phrases
    # "A price larger than 9 or smaller than 5" is about the price.
    continuing = {x.start for x in closed if x.terminal == "ORDER" and sentence.word(x.start - 1) in ("and", "or")}
    for start, end in sentence.stretches:
        words = sentence.words[start:end]
        if filters := [(value, cost) for terminal, value, cost in known.get(words, ()) if terminal == "FILTER"]:
            yield Lexeme(start, end, "FILTER", Filter(tuple(x for x, _ in filters)), min(x for _, x in filters))
        by_root = known.get(tuple(map(root, words)), ())
        yield from (Lexeme(start, end, *entry) for entry in by_root if entry[0] not in ("VERBAL", "FILTER"))
        if start not in continuing:
            yield from _adjectives(sentence, start, end)


def _adjectives(sentence: Sentence, start: int, end: int) -> Iterator[Lexeme]:
    scales: dict[str, list[tuple[Column, bool, Cost]]] = defaultdict(list)
    for terminal, column, is_high, cost in sentence.vocabulary.adjectives.get(sentence.words[start:end], ()):
        scales[terminal].append((column, is_high, cost))
    for terminal, found in scales.items():
        # Where there is an age, "old" is not about a date.
        measured = {column.kind for column, _, _ in found if column.use != "time"}
        ends = [
            (x, high, cost + costs.OTHER_DATE.when(x.use == "time" and x.kind in measured)) for x, high, cost in found
        ]
        yield Lexeme(start, end, terminal, Scale(tuple(ends)))
        if terminal != "COMPARATIVE":
            yield Lexeme(start, end, "END_OF_SCALE", Scale(tuple(ends)))
