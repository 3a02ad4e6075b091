"""Lays out every way to take each stretch of a table question."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from msgspec.structs import replace

from qa_engine.english import english
from qa_engine.planner import dates
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.names import Stretch, ends_cleanly
from qa_engine.planner.pronouns import Referents
from qa_engine.planner.spelling import is_real
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.joins import kind_of
from qa_engine.planner.tables.phrases import Bound, Calculation, Dates, Link, Number, Text, Things
from qa_engine.planner.tables.pointing import resolved
from qa_engine.planner.tables.sentence import Sentence, covered
from qa_engine.planner.tables.terms import periods, phrases, terms
from qa_engine.planner.tables.totals import totals
from qa_engine.planner.tables.values import quotations, written
from qa_engine.planner.tables.verbs import verbs
from qa_engine.planner.tables.vocabulary import SMALL_WORDS
from qa_engine.planner.tables.words import FILLER, closed_classes, roots
from qa_engine.planner.tokens import PAUSE, STOP

_NUMBER = re.compile(r"(?:(?<![\w-])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,15})(?:\.\d{1,9})?")
_MULTIPLIERS = {"hundred": 100, "thousand": 1_000, "million": 1_000_000, "billion": 10**9}
_LIMITS = (("at", "least"), ("at", "most"))
_ROWS = roots("entry record row")
_TIME_TAKEN = ("duration", "time taken")


class Lattice:
    def __init__(self, sentence: Sentence, today: date) -> None:
        self.sentence = sentence
        self._named = named = list(terms(sentence))
        self.closed = closed = list(self._giving_way(self._closed(), named))
        self.known = [*closed, *named, *periods(sentence, closed, named), *phrases(sentence, closed)]
        self.known += [*verbs(sentence, closed, named), *self._literals(today)]
        self.known += list(totals(sentence, self.known))

    def unknown(self, texts: Iterable[Stretch] = ()) -> list[int]:
        """The words that are no vocabulary, and in none of these stretches."""
        known = covered(self.known) | {at for start, end in texts for at in range(start, end)}
        return [at for at, token in enumerate(self.sentence.tokens) if token.text and at not in known]

    def lexemes(self, stored: Mapping[Stretch, tuple[Text, Cost]], referents: Referents) -> list[Lexeme]:
        texts, tokens = list(self._texts(stored)), self.sentence.tokens
        marked = [x for x in texts if x.value.stored and tokens[x.start].capital]
        quoted = quotations(tokens)
        found = []
        for x in (*self.known, *texts):
            if any(start < x.start < end or start < x.end < end for start, end in quoted):
                continue
            is_hidden = any(y.start <= x.start and x.end <= y.end and x is not y for y in marked)
            is_word = x.terminal not in ("TEXT", "NUMBER", "PERIOD")
            surcharge = costs.CAPITALISED_WORD.when(is_hidden or (is_word and (x.start, x.end) in quoted))
            found.append(replace(x, cost=x.cost + surcharge))
        return _over_fillers(resolved(self.sentence, [*found, *self._marks()], referents), len(tokens))

    def _marks(self) -> Iterator[Lexeme]:
        sentence = self.sentence
        for at, word in enumerate(sentence.words):
            if word in (STOP, PAUSE) and all(x in (STOP, PAUSE) for x in sentence.words[at:]):
                yield Lexeme(at, at + 1, FILLER)
            elif word == PAUSE and sentence.question[sentence.tokens[at].start] in "()":
                yield Lexeme(at, at + 1, FILLER, cost=costs.WORD_LEFT_OUT)
            elif word in ("$", "€", "£", "%") or (word == "s" and sentence.word(at - 1) == PAUSE):
                yield Lexeme(at, at + 1, FILLER)

    def _closed(self) -> Iterator[Lexeme]:
        sentence = self.sentence
        for start, end in sentence.stretches:
            for terminal, value, cost in closed_classes().get(sentence.words[start:end], ()):
                if self._can_be(terminal, start, end):
                    yield from self._valued(Lexeme(start, end, terminal, value, cost))
            if " ".join(sentence.words[start:end]).removesuffix("s") in _TIME_TAKEN:
                yield Lexeme(start, end, "ITEM", Calculation(tuple(sentence.vocabulary.spans())), costs.SYNONYM)

    def _can_be(self, terminal: str, start: int, end: int) -> bool:
        """Whether the words beside it allow a closed class."""
        sentence = self.sentence
        is_noun, is_noun_next = (any(x.start == at and x.cost.strain <= 2 for x in self._named) for at in (start, end))
        match terminal:
            case "EXTREME" | "MOST" | "COMMON":
                return sentence.words[start - 1 : start + 1] not in _LIMITS
            case "COUNT_ALONE":
                return sentence.word(end) != "of"
            case "WORDS":
                is_unpaired = sentence.words[start:end] == ("not", "only") and "but" not in sentence.words
                return not (is_unpaired or (sentence.words[start:end] == ("each",) and is_noun_next))
            case "_ASK":  # "Is there a ketch?" asks for a yes, unless another sentence asks for its columns
                return "there" not in sentence.words[start:end] or STOP in sentence.words[end:-1]
            case "TAKING":
                return sentence.word(start - 1) != "the"
            case "_VALUE":
                return not is_noun
            case "ADVERB":
                return not (is_noun_next and sentence.word(end - 1) != PAUSE) and sentence.word(end) != "with"
        return True

    def _valued(self, lexeme: Lexeme) -> list[Lexeme]:
        """With the value that the rules take in place of the word list's."""
        value: Any = lexeme.value
        match lexeme.terminal:
            case "WHO" | "SOMEONE":
                people = (kind_of(name) for name, label in self.sentence.joins.labels.items() if label.animate)
                is_unit = any(x.terminal == "UNIT" and x.start == lexeme.start for x in self._named)
                return [
                    replace(lexeme, value=Things(x), cost=lexeme.cost + costs.SOMEONE.times(1 + is_unit))
                    for x in people
                ]
            case "WORDS":
                last = self.sentence.words[lexeme.end - 1] if value in ("preposition", "have") else ""
                value = Link((value,), preposition=last)
            case "TIMES":
                sign, number = value.split()
                value = Bound(sign, Number(int(number)))
            case "TAKING":
                value = Calculation(tuple(self.sentence.vocabulary.spans()))
            case _ if value in ("high", "low"):
                value = value == "high"
        return [replace(lexeme, value=value)]

    def _giving_way(self, closed: Iterable[Lexeme], named: Sequence[Lexeme]) -> Iterator[Lexeme]:
        """A rare use of a word gives way to the schema's own: "entries" are no filler where a column is named so."""
        sentence = self.sentence
        taken = covered(x for x in named if x.cost.strain <= 1)
        taken |= {
            at
            for at, x in enumerate(sentence.roots)
            if x in SMALL_WORDS or (x in _ROWS and x in sentence.vocabulary.terms)
        }
        wholes = [range(x.start, x.end) for x in named if x.end - x.start > 1 and not x.cost]
        for x in closed:
            first = x.end - 2 if x.terminal == "COUNT" else x.start  # "amount of", with any word before it
            if not (x.cost and x.terminal in (FILLER, "COUNT") and taken.issuperset(range(first, x.end))):
                is_inside = any(x.start in y and x.end - 1 in y and x.end - x.start < len(y) for y in wholes)
                yield replace(x, cost=x.cost + costs.INSIDE_A_TERM.when(is_inside and x.terminal != "WORDS"))

    def _literals(self, today: date) -> Iterator[Lexeme]:
        tokens = self.sentence.tokens
        ends = {token.end: at + 1 for at, token in enumerate(tokens)}
        numbers = {x.start(): x for x in _NUMBER.finditer(self.sentence.question)}
        for at, token in enumerate(tokens):
            spelt = numbers.get(token.start) or numbers.get(token.start - 1)
            if spelt and not (token.glued and tokens[at - 1].text) and ends_cleanly(tokens, ends.get(spelt.end(), at)):
                value, end = float(spelt[0].replace(",", "")), ends.get(spelt.end(), 0)
            else:
                value, end = english().numbers.get(token.word, 0), at + 1 if token.word in english().numbers else 0
            if end > at:
                # A column of "sales in billions" holds 2 for "2 billion".
                after = self.sentence.word(end)
                factor = 1 if after in self.sentence.vocabulary.terms else _MULTIPLIERS.get(after, 1)
                whole = value * factor
                yield Lexeme(at, end + (factor > 1), "NUMBER", int(whole) if whole == int(whole) else whole)
        for start, end, terminal, period in dates.find_dates(tokens, today):
            is_year = self.sentence.words[end - 1].isdigit() and self.sentence.words[start:end][:-1] in ((), ("year",))
            if terminal == "DATE" and period.first and period.after_last and period.year_given and not is_year:
                yield Lexeme(start, end, "PERIOD", Dates(period.first, period.after_last))

    def _texts(self, stored: Mapping[Stretch, tuple[Text, Cost]]) -> Iterator[Lexeme]:
        question, tokens = self.sentence.question, self.sentence.tokens
        quoted = quotations(tokens)
        ordinary = covered(x for x in self.known if x.terminal not in ("NUMBER", "FILTER") and not x.cost)
        for (start, end), (text, cost) in stored.items():
            if (start, end) in quoted or any(x.capital for x in tokens[start:end]):
                yield Lexeme(start, end, "TEXT", replace(text, is_quoted=(start, end) in quoted), cost)
            elif not all(x.word in english().function_words for x in tokens[start:end]):
                cost += costs.WORD_AS_VALUE.when(ordinary.issuperset(range(start, end)))
                yield Lexeme(start, end, "TEXT", self._as_a_word(text, start) if end == start + 1 else text, cost)
        for stretch in {*quoted, *self._searched_words()} - stored.keys():
            yield Lexeme(*stretch, "TEXT", Text(written(question, tokens, stretch), is_quoted=stretch in quoted))

    def _as_a_word(self, text: Text, at: int) -> Text:
        """An ordinary word is not captured by a node of that name, unless it is written just so or has the node's noun.

        Tables do name rows in such words ("a filling"), so there it is enough that the word has no other use.
        """
        token = self.sentence.tokens[at]
        if text.text.istitle() or not is_real(token.word) or (self.sentence.joins.has_keys and at in self.unknown()):
            return text
        beside = [x.value.kind for x in self.known if x.terminal == "NOUN" and (x.start == at + 1 or x.end == at)]
        spellings = {token.text, token.text.removesuffix("s")}
        kept = (x for x in text.stored if x[0].key != "name" or x[0].kind in beside or spellings.intersection(x[1]))
        return replace(text, stored=tuple(kept))

    def _searched_words(self) -> Iterator[Stretch]:
        """What "contains" or "the word" may be followed by, without quotes."""
        unknown = self.unknown()
        for x in self.closed:
            if x.terminal in ("_WORD", "WORD_TEST") and x.end < len(self.sentence.tokens) and not x.cost:
                end = x.end + 1
                while (
                    end < len(self.sentence.tokens)
                    and self.sentence.tokens[end].text
                    and (self.sentence.tokens[end].capital or self.sentence.tokens[end].glued)
                ):
                    end += 1
                word = self.sentence.words[x.end]
                is_named = x.terminal == "_WORD" and not (word[1:] and word in english().prepositions)
                if is_named or self.sentence.tokens[x.end].capital or x.end in unknown:
                    yield x.end, end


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
