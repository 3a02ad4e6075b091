"""Lays out every way to take each stretch of a table question."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from qa_engine.english import english
from qa_engine.planner import dates
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.names import Stretch, ends_cleanly
from qa_engine.planner.spelling import is_real
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.joins import kind_of
from qa_engine.planner.tables.phrases import (
    Bound,
    Column,
    Dates,
    Elapsed,
    Filter,
    Link,
    Number,
    Property,
    Scale,
    Text,
    Things,
)
from qa_engine.planner.tables.values import quotations, written
from qa_engine.planner.tables.vocabulary import SMALL_WORDS, Sense, Term, Vocabulary
from qa_engine.planner.tables.words import (
    FILLER,
    closed_classes,
    is_past,
    linking_verbs,
    root,
    roots,
    synonyms,
    table_words,
)
from qa_engine.planner.tokens import PAUSE, STOP, Token

_LONGEST_PHRASE = 8  # tokens
_NUMBER = re.compile(r"(?:(?<![\w-])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,15})(?:\.\d{1,9})?")
_MULTIPLIERS = {"hundred": 100, "thousand": 1_000, "million": 1_000_000, "billion": 10**9}
# A name is not shortened to one of these, as they mean something else by themselves.
_GRAMMATICAL = {"COUNT", "FUNCTION", "EXTREME", "TOP", "ORDER", "WORDS", "EACH", "ALL", "OPERATOR", "_OTHER", FILLER}
_LIMITS = (("at", "least"), ("at", "most"))
_DETERMINERS = ("a", "an", "the", "any", "each", "every", "some", "all", "their", "its")
_ROWS = roots("entry record row")
_TIME_TAKEN = ("duration", "time taken")


class Lattice:
    def __init__(self, question: str, tokens: Sequence[Token], vocabulary: Vocabulary, today: date) -> None:
        self.question, self.tokens, self.vocabulary, self.joins = question, tokens, vocabulary, vocabulary.joins
        self.words = tuple(token.word for token in tokens)
        self.roots = tuple(word if word in SMALL_WORDS else root(word) for word in self.words)
        self.closed = list(self._closed())
        terms = list(self._terms())
        # A rare use of a word gives way to the schema's own: "entries" are no filler where a column is named so.
        named = {at for x in terms if x.cost.strain <= 1 for at in range(x.start, x.end)}
        named |= {at for at, word in enumerate(self.roots) if word in vocabulary.terms and word in _ROWS}
        self.closed = [
            x for x in self.closed if not (x.cost and x.terminal in (FILLER, "COUNT") and self._is_within(x, named))
        ]
        wholes = [x for x in terms if x.end - x.start > 1 and not x.cost]
        inside = [
            x.terminal != "WORDS"
            and any(y.start <= x.start and x.end <= y.end and (x.start, x.end) != (y.start, y.end) for y in wholes)
            for x in self.closed
        ]
        self.closed = [
            replace(x, cost=x.cost + costs.INSIDE_A_TERM.when(y)) for x, y in zip(self.closed, inside, strict=True)
        ]
        self.known = [*self.closed, *terms, *self._phrases(), *self._verbs(terms), *self._literals(today)]

    def _is_within(self, lexeme: Lexeme, named: set[int]) -> bool:
        return named.issuperset(at for at in range(lexeme.start, lexeme.end) if self.words[at] not in SMALL_WORDS)

    def unknown(self, texts: Iterable[Stretch] = ()) -> list[int]:
        """The words that are no vocabulary, and in none of these stretches."""
        covered = {at for start, end in (*texts, *((x.start, x.end) for x in self.known)) for at in range(start, end)}
        return [at for at, token in enumerate(self.tokens) if token.text and at not in covered]

    def lexemes(self, stored: Mapping[Stretch, tuple[Text, Cost]]) -> list[Lexeme]:
        texts = list(self._texts(stored))
        marked = [x for x in texts if x.value.stored and self.tokens[x.start].capital]
        quoted = quotations(self.tokens)
        found = []
        for x in (*self.known, *texts):
            if any(start < x.start < end or start < x.end < end for start, end in quoted):
                continue
            is_hidden = any(y.start <= x.start and x.end <= y.end and x is not y for y in marked)
            is_word = x.terminal not in ("TEXT", "NUMBER", "PERIOD")
            surcharge = costs.CAPITALISED_WORD.when(is_hidden or (is_word and (x.start, x.end) in quoted))
            found.append(replace(x, cost=x.cost + surcharge))
        return _over_fillers([*found, *self._marks()], len(self.tokens))

    def _marks(self) -> Iterator[Lexeme]:
        for at, word in enumerate(self.words):
            if word in (STOP, PAUSE) and all(x in (STOP, PAUSE) for x in self.words[at:]):
                yield Lexeme(at, at + 1, FILLER)
            elif word == PAUSE and self.question[self.tokens[at].start] in "()":
                yield Lexeme(at, at + 1, FILLER, cost=costs.WORD_LEFT_OUT)
            elif word in ("$", "€", "£", "%") or (word == "s" and self.words[at - 1] == PAUSE):
                yield Lexeme(at, at + 1, FILLER)

    def _stretches(self) -> Iterator[Stretch]:
        length = len(self.tokens)
        return ((a, b) for a in range(length) for b in range(a + 1, min(a + _LONGEST_PHRASE, length) + 1))

    def _closed(self) -> Iterator[Lexeme]:
        people = [kind_of(name) for name, label in self.joins.labels.items() if label.animate]
        for start, end in self._stretches():
            for terminal, value, cost in closed_classes().get(self.words[start:end], ()):
                if terminal in ("EXTREME", "MOST", "COMMON") and self.words[start - 1 : start + 1] in _LIMITS:
                    continue
                if terminal == "WORDS":
                    last = self.words[end - 1] if value in ("preposition", "have") else ""
                    yield Lexeme(start, end, terminal, Link((value,), preposition=last), cost)
                elif terminal in ("WHO", "SOMEONE"):
                    yield from (Lexeme(start, end, terminal, Things(x), cost + costs.SOMEONE) for x in people)
                elif terminal == "TIMES":
                    sign, number = value.split()
                    yield Lexeme(start, end, "TIMES", Bound(sign, Number(int(number))), cost)
                elif terminal == "TAKING":
                    yield Lexeme(start, end, terminal, Elapsed(tuple(self.vocabulary.spans())), cost)
                else:
                    yield Lexeme(start, end, terminal, value == "high" if value in ("high", "low") else value, cost)
            if " ".join(self.words[start:end]).removesuffix("s") in _TIME_TAKEN:
                yield Lexeme(start, end, "ITEM", Elapsed(tuple(self.vocabulary.spans())), costs.SYNONYM)

    def _terms(self) -> Iterator[Lexeme]:
        """The names of tables and columns."""
        matches: dict[tuple[int, int, str], dict[Any, Cost]] = defaultdict(dict)
        for start in range(len(self.tokens)):
            for end, term, cost in self._terms_at(start):
                known = matches[start, end, term.terminal]
                known[term.meaning] = min(cost, known.get(term.meaning, cost))
        for (start, end, terminal), meanings in matches.items():
            if terminal in ("NOUN", "ROLE"):
                least = min(meanings.values())
                yield from (Lexeme(start, end, terminal, x, cost) for x, cost in meanings.items() if cost <= least)
                continue
            # "Boats" are not the column that holds a boat's id.
            is_noun = any(not cost for cost in matches.get((start, end, "NOUN"), {}).values())
            options = {x: cost for x, cost in meanings.items() if not (is_noun and cost and x.use == "id")}
            if options:
                packed = _packed(start, end, terminal, options)
                yield replace(packed, value=replace(packed.value, is_any_name=self.roots[start:end] == ("name",)))
            if options and terminal == "UNIT" and self.roots[start] != "year":
                unit = _packed(start, end, "PROPERTY", options)
                yield replace(unit, value=replace(unit.value, is_unit=True), cost=unit.cost + costs.WORD_LEFT_OUT)
        units = roots(table_words().units)
        for at in (at for at, word in enumerate(self.roots) if word in units):
            words = self.vocabulary.column_words
            named = [x for x in words if x.type == "number" and not words[x].isdisjoint(self._senses_of(at))]
            yield Lexeme(at, at + 1, "UNIT", Property(tuple((x, FREE) for x in named)))

    def _senses_of(self, at: int) -> dict[str, Cost]:
        if self.joins.is_worded:
            return {self.roots[at]: FREE}
        short = [x for x in self.vocabulary.short_forms if self.words[at].startswith(x)]
        own = {self.roots[at], root(re.sub("(?<=s)es$", "", self.words[at]))}  # "lenses" has another stem than "lens"
        return dict.fromkeys((*synonyms().get(self.roots[at], ()), *short), costs.SYNONYM) | dict.fromkeys(own, FREE)

    def _terms_at(self, start: int) -> Iterator[tuple[int, Term, Cost]]:
        terms = {term: None for word in self._senses_of(start) for term in self.vocabulary.terms.get(word, ())}
        together = root("".join(self.words[start : start + 2])) if self.words[start + 1 :] else ""
        yield from ((start + 2, x, x.cost) for x in self.vocabulary.terms.get(together, ()) if len(x.words) == 1)
        for term in terms:
            said: frozenset[str] = frozenset()
            cost = FREE
            for at in range(start, min(start + _LONGEST_PHRASE, len(self.tokens))):
                senses = self._senses_of(at)
                word = min(sorted(senses.keys() & (term.words - said)), key=senses.__getitem__, default=None)
                if word is None and (term.terminal != "PROPERTY" or self.roots[at] not in ("of", "the", "'s")):
                    break
                if word is not None:
                    said, cost = said | {word}, cost + senses[word]
                    if (fit := self._fit(term, said, start, at + 1)) is not None:
                        yield at + 1, term, cost + fit

    def _fit(self, term: Term, said: frozenset[str], start: int, end: int) -> Cost | None:
        cost = term.cost_of(said)
        is_number = isinstance(term.meaning, Column) and term.meaning.use != "amount" and "of" not in term.words
        if is_number and self.roots[start : start + 2] == ("number", "of"):
            return None  # the number of sails is no sail number
        if term.terminal == "ROLE" and self.words[end - 1] not in self.vocabulary.role_words:
            return None
        edges = (self.roots[start], self.roots[end - 1])
        if cost == term.cost:
            return cost if said == term.words or SMALL_WORDS.isdisjoint(edges) else None
        if cost is None or not SMALL_WORDS.isdisjoint(edges):
            return None
        if term.terminal == "PROPERTY" and term.cost_of(said | self._shared_words(start, end)) == term.cost:
            return term.cost + costs.ELLIPSIS
        entries = (closed_classes().get((word,), ()) for word in self.words[start:end])
        is_grammatical = all(any(x in _GRAMMATICAL and not weight for x, _, weight in each) for each in entries)
        return None if is_grammatical or self.joins.is_worded else cost

    def _shared_words(self, start: int, end: int) -> set[str]:
        """ "Name" in "first and last name", and "date" in "dates of sale and repair"."""
        joints, shared = ("and", "or", PAUSE), set()
        if self.words[end : end + 1] and self.words[end] in joints:
            shared |= set(
                takewhile(
                    lambda x: x in ("of", "the") or x not in english().function_words, self.roots[end + 2 : end + 8]
                )
            )
        if start and self.words[start - 1] in joints:
            shared |= set(self.roots[max(start - 4, 0) : start - 2])
        return shared

    def _phrases(self) -> Iterator[Lexeme]:
        for start, end in self._stretches():
            by_root = self.vocabulary.phrases.get(tuple(map(root, self.words[start:end])), [])
            as_typed = self.vocabulary.phrases.get(self.words[start:end], [])
            filters = [(value, cost) for terminal, value, cost in as_typed if terminal == "FILTER"]
            if filters:
                yield Lexeme(start, end, "FILTER", Filter(tuple(x for x, _ in filters)), min(x for _, x in filters))
            yield from (Lexeme(start, end, *entry) for entry in by_root if entry[0] not in ("VERBAL", "FILTER"))
            scales: dict[str, list[tuple[Column, bool, Cost]]] = defaultdict(list)
            for terminal, column, is_high, cost in self.vocabulary.adjectives.get(self.words[start:end], ()):
                scales[terminal].append((column, is_high, cost))
            if self.words[start - 1] in ("and", "or") and any(
                x.terminal == "ORDER" and x.start == start for x in self.closed
            ):
                continue  # "a price larger than 9 or smaller than 5" is about the price
            for terminal, found in scales.items():
                # Where there is an age, "old" is not about a date.
                measured = {column.kind for column, _, _ in found if column.use != "time"}
                ends = [
                    (x, high, cost + costs.OTHER_DATE.when(x.use == "time" and x.kind in measured))
                    for x, high, cost in found
                ]
                yield Lexeme(start, end, terminal, Scale(tuple(ends)))
                yield from [Lexeme(start, end, "END_OF_SCALE", Scale(tuple(ends)))] * (terminal != "COMPARATIVE")

    def _verbs(self, terms: Sequence[Lexeme]) -> Iterator[Lexeme]:
        named = {(x.start, x.end): x for x in terms if x.terminal == "PROPERTY" and not x.value.is_unit}
        nouns = {(x.start, x.end) for x in terms if not x.cost}
        for start, end in self._stretches():
            words, first = tuple(map(root, self.words[start:end])), self.words[start]
            if self._is_narrowed(first):
                continue
            options = {x: cost for terminal, x, cost in self.vocabulary.phrases.get(words, ()) if terminal == "VERBAL"}
            is_verb = is_past(first) or first.endswith("ing") or words[0] in linking_verbs()
            if is_verb and end == start + 1 and (term := named.get((start, end))) and not self.joins.is_worded:
                options = {x: min(cost + term.cost, costs.WORD_LEFT_OUT) for x, cost in term.value.options} | options
            if options:
                yield _packed(start, end, "VERBAL", options)
                if self.words[start - 1] == "to" and (spans := tuple(self.vocabulary.spans(words[0]))):
                    yield from self._times_to(start, end, Elapsed(spans))
            senses = self.vocabulary.verbs.get(words, [])
            is_plain = not (is_past(first) or first.endswith("ing"))
            if first.endswith("ings") or (is_plain and start and self.words[start - 1] in _DETERMINERS):
                continue
            if (
                end == start + 1
                and not senses
                and (is_verb or (first not in self.vocabulary.spellings and not first.endswith("s")))
            ):
                senses = self.vocabulary.table_verbs.get(words[0], [])
            yield from self._links(
                start, end, senses, costs.NOUN_AS_VERB.times(2 * bool(options) + (is_plain and (start, end) in nouns))
            )

    def _times_to(self, start: int, end: int, elapsed: Elapsed) -> Iterator[Lexeme]:
        yield Lexeme(start - 1, end, "ENDING", elapsed)
        openings = (x for x in self.closed if x.terminal == "_TIME_TO" and x.end == start)
        yield from (Lexeme(x.start, end, "ITEM", elapsed) for x in openings)

    def _is_narrowed(self, word: str) -> bool:
        """A table's form has no room for what `narrower` adds to a word."""
        return any(word in x.words for label in self.joins.labels.values() for x in label.narrower.values())

    def _links(self, start: int, end: int, senses: Sequence[Sense], doubt: Cost) -> Iterator[Lexeme]:
        first, last = self.words[start], self.words[end - 1]
        preposition = last if end > start + 1 and last in english().prepositions else ""
        for is_state in {sense.is_state for sense in senses}:
            ways = tuple(dict.fromkeys((x.path, x.cost) for x in senses if x.is_state == is_state))
            yield Lexeme(start, end, "WORDS", Link(("verb",), ways, preposition, is_past(first) and not is_state))
        is_linking = root(first) in linking_verbs() or root(first) in self.vocabulary.deeds
        if end == start + 1 and is_linking and not self.joins.is_worded:
            cost = costs.LINKING_VERB + costs.SYNONYM.when(senses) + doubt
            yield Lexeme(start, end, "WORDS", Link(("verb",), is_past=is_past(first)), cost)

    def _literals(self, today: date) -> Iterator[Lexeme]:
        tokens = self.tokens
        ends = {token.end: at + 1 for at, token in enumerate(tokens)}
        numbers = {x.start(): x for x in _NUMBER.finditer(self.question)}
        for at, token in enumerate(tokens):
            spelt = numbers.get(token.start) or numbers.get(token.start - 1)
            if spelt and not (token.glued and tokens[at - 1].text) and ends_cleanly(tokens, ends.get(spelt.end(), at)):
                value, end = float(spelt[0].replace(",", "")), ends.get(spelt.end(), 0)
            else:
                value, end = english().numbers.get(token.word, 0), at + 1 if token.word in english().numbers else 0
            if end > at:
                factor = _MULTIPLIERS.get(self.words[end], 1) if self.words[end:] else 1
                whole = value * factor
                yield Lexeme(at, end + (factor > 1), "NUMBER", int(whole) if whole == int(whole) else whole)
        for start, end, terminal, period in dates.find_dates(tokens, today):
            is_year = self.words[end - 1].isdigit() and self.words[start:end][:-1] in ((), ("year",))
            if terminal == "DATE" and period.first and period.after_last and period.year_given and not is_year:
                yield Lexeme(start, end, "PERIOD", Dates(period.first, period.after_last))

    def _texts(self, stored: Mapping[Stretch, tuple[Text, Cost]]) -> Iterator[Lexeme]:
        quoted = quotations(self.tokens)
        ordinary = {at for x in self.known if x.terminal != "NUMBER" and not x.cost for at in range(x.start, x.end)}
        for (start, end), (text, cost) in stored.items():
            tokens = self.tokens[start:end]
            is_marked = (start, end) in quoted or any(x.capital for x in tokens)
            if is_marked or not all(x.word in english().function_words for x in tokens):
                is_ordinary = not is_marked and ordinary.issuperset(range(start, end))
                if not is_marked and end == start + 1 and is_real(tokens[0].word):
                    text = _without_names(text, tokens[0].text)
                yield Lexeme(
                    start,
                    end,
                    "TEXT",
                    replace(text, is_quoted=(start, end) in quoted),
                    cost + costs.WORD_AS_VALUE.when(is_ordinary),
                )
        for stretch in {*quoted, *self._searched_words()} - stored.keys():
            yield Lexeme(
                *stretch, "TEXT", Text(written(self.question, self.tokens, stretch), is_quoted=stretch in quoted)
            )

    def _searched_words(self) -> Iterator[Stretch]:
        """What "contains" or "the word" may be followed by, without quotes."""
        unknown = self.unknown()
        for x in self.closed:
            if x.terminal in ("_WORD", "WORD_TEST") and x.end < len(self.tokens) and not x.cost:
                end = x.end + 1
                while (
                    end < len(self.tokens)
                    and self.tokens[end].text
                    and (self.tokens[end].capital or self.tokens[end].glued)
                ):
                    end += 1
                if x.terminal == "_WORD" or self.tokens[x.end].capital or x.end in unknown:
                    yield x.end, end


def _without_names(text: Text, word: str) -> Text:
    """An ordinary word is not captured by a node of that name, unless the node is written just so."""
    kept = tuple(
        x
        for x in text.stored
        if x[0].key != "name" or word in x[1] or word.removesuffix("s") in x[1] or text.text.istitle()
    )
    return replace(text, stored=kept)


def _packed(start: int, end: int, terminal: str, options: Mapping[Column, Cost]) -> Lexeme:
    """The lexeme pays what every one of its columns would."""
    least = min(options.values())
    rest = tuple(
        (x, Cost(cost.strain - least.strain) if cost.strain > least.strain else FREE) for x, cost in options.items()
    )
    return Lexeme(start, end, terminal, Property(rest), least)


def _over_fillers(lexemes: Sequence[Lexeme], length: int) -> list[Lexeme]:
    """Each lexeme also takes in the fillers after it, and the first ones those before them."""
    skips: list[dict[int, Cost]] = [{at: FREE} for at in range(length + 1)]
    for filler in sorted((x for x in lexemes if x.terminal == FILLER), key=lambda x: -x.start):
        for end, cost in skips[filler.end].items():
            total = cost + filler.cost
            skips[filler.start][end] = min(total, skips[filler.start].get(end, total))
    found = [
        replace(x, end=end, cost=x.cost + cost)
        for x in lexemes
        if x.terminal != FILLER
        for end, cost in skips[x.end].items()
    ]
    return found + [
        replace(x, start=0, cost=x.cost + skips[0][x.start]) for x in found if x.start and x.start in skips[0]
    ]
