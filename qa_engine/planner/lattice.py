"""Lays out every way to take each stretch of a question: as vocabulary, a name, a date, or a courtesy to pass over."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import pairwise, takewhile

from msgspec.structs import replace

from qa_engine.english import english
from qa_engine.forms import Named, Unknown, narrow
from qa_engine.forms.links import Links
from qa_engine.forms.names import Candidate
from qa_engine.naming import words_of
from qa_engine.planner import costs, dates
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.lexicon import CLOSER, FILLER, ONLY_IN_REMARKS, OPENER, Lexicon
from qa_engine.planner.names import Found, Stretch, ends_cleanly, named_phrase
from qa_engine.planner.phrases import Fit, Keyword, Name, fit_of
from qa_engine.planner.pronouns import Pronouns, Referents
from qa_engine.planner.repairs import repairs
from qa_engine.planner.segments import Remark, Segment, allowance, marks, segments
from qa_engine.planner.skipping import with_skips
from qa_engine.planner.tokens import PAUSE, STOP, Token
from qa_engine.planner.unknown_names import UnknownNames, is_ordinary

_MULTIPLIERS = {"hundred": 100, "thousand": 1_000, "k": 1_000, "million": 1_000_000, "m": 1_000_000, "billion": 10**9}
_LONGEST_SIGNATURE = 3  # words
_NUMBER = re.compile(r"(\d{1,15}(?:\.\d{1,9})?)([km]?)")


class Lattice:
    def __init__(self, question: str, tokens: Sequence[Token], lexicon: Lexicon, links: Links, today: date) -> None:
        self.question, self.tokens, self.links = question, tokens, links
        words = tuple(token.word for token in tokens)
        self.vocabulary = [
            Lexeme(start, end, *entry) for start in range(len(words)) for end, entry in lexicon.matches(words, start)
        ]
        known = [word in lexicon.words for word in words]
        self.is_word = [
            listed or word in dates.WORDS or word == STOP for word, listed in zip(words, known, strict=True)
        ]
        # Before a noun, "which" and "what" go with it.
        for number, x in enumerate(self.vocabulary):
            if x.terminal == "WH" and x.value == "what" and x.end < len(words):
                nouns = (
                    cost for _, (terminal, _, cost) in lexicon.matches(words, x.end) if terminal in ("NOUN", "ROLE")
                )
                self.vocabulary[number] = replace(x, cost=x.cost + costs.WHAT_BEFORE_NOUN.when(FREE in nouns))
        if PAUSE in words or STOP in words[:-1]:
            self._mark_pauses(words)
        self._spare_stand_ins()
        self.vocabulary += [_single(x, words) for x in self.vocabulary if x.terminal == "single"]
        if "/" in question:
            self._spare_paths(known)
        self._spare_inner_words(words)
        self.vocabulary += self._signature()
        self.vocabulary += repairs(tokens, self.vocabulary)
        self.vocabulary += self._dates(today)
        self.vocabulary += self._numbers()

    def _mark_pauses(self, words: Sequence[str]) -> None:
        endings = self._clause_endings(words)
        # After a stop "who" and "which" begin a question, and after a comma they sooner do than narrow a noun.
        asking = {i + 1 for i, word in enumerate(words[:-1]) if word == STOP and words[i + 1] != "that"}
        asking |= {i + 2 for i in range(len(words)) if words[i : i + 2] == ("tell", "me") and i - 1 in endings}
        self.vocabulary = [
            replace(x, cost=x.cost + costs.RELATIVE_AFTER_PAUSE)
            if x.terminal == "_THAT" and x.start - 1 in endings
            else x
            for x in self.vocabulary
            if x.start not in asking or not (x.terminal == "_THAT" or (x.terminal == "WHOEVER" and x.cost))
        ]
        for number, x in enumerate(self.vocabulary):
            has_a_noun = words[x.end : x.end + 2] in (("of", "its"), ("of", "the"), ("of", "their"))
            is_which = x.terminal == "WH" and x.start in asking and words[x.start] == "which" and not has_a_noun
            if is_which or (x.terminal, words[x.start]) == ("PRONOUN", "any"):
                self.vocabulary[number] = replace(x, cost=x.cost + costs.WHICH_OF_THEM)
        self.vocabulary += self._punctuation()

    def _punctuation(self) -> Iterator[Lexeme]:
        for i, token in enumerate(self.tokens[:-1]):
            if self.question[token.start : token.end] in ("->", "=>", "→"):
                yield Lexeme(i, i + 1, "_POSS")
            elif token.word == STOP:
                yield Lexeme(i, i + 1, "_PAUSE", cost=costs.STOP_AS_COMMA)

    def _clause_endings(self, words: Sequence[str]) -> set[int]:
        """Each pause but one that closes a parenthesis, and an "and" that opens a sentence."""
        pauses = [i for i, word in enumerate(words) if word in (PAUSE, STOP)]
        parentheses = {x.start - 1 for x in self.vocabulary if x.terminal in ("_BUT_NOT", "_EXCEPT", "_INCLUDING")}
        closing = {after for before, after in pairwise(pauses) if before in parentheses and words[before + 1] != "and"}
        return set(pauses) - closing | {i + 1 for i in pauses if words[i : i + 2] == (STOP, "and")}

    def _spare_inner_words(self, words: Sequence[str]) -> None:
        """Drops the ways to take a word that its neighbours rule out."""
        depths = [(x.start, x.end) for x in self.vocabulary if x.terminal == "DEPTH" and not x.cost]

        def stands(word: Lexeme) -> bool:
            token, after = self.tokens[word.start], words[word.end] if word.end < len(words) else ""
            before = words[word.start - 1] if word.start else ""
            if token.tagged and word.terminal in (OPENER, FILLER, CLOSER):
                return False
            match word.terminal:
                case "DEPTH":  # "directly or not"
                    return not any(_holds(outer, (word.start, word.end)) for outer in depths)
                case "PRONOUN":  # "none of the threads", "which of those"
                    is_partitive = before == "of" and token.word == "those" and after not in ("who", "that", "with")
                    points_back = (is_partitive and STOP in words[: word.start]) or (token.word, after) == (
                        "those",
                        STOP,
                    )
                    return not points_back and (token.word, after) != ("none", "of")
                case "_MERELY" | "_EXCLUSIVELY" | "_ONLY":  # "not just the open ones"
                    return before != "not"
                case "filler":  # "exactly one of"
                    return token.word != "exactly" or after not in ("one", "as")
                case "MOST" | "MAGNITUDE" | "EXTREME" | "VERY":  # "at least one"
                    return (before, token.word) != ("at", "least")
                case "_WANTING":  # "they need not be"
                    return after != "not"
                case "SUPERLATIVE" | "COMPARATIVE":  # "took longest" is about a length of time, and no date
                    return before not in ("take", "takes", "took") and words[max(word.start - 2, 0)] != "took"
                case "closer":  # "written in Go", "in the Oslo office today"
                    return before in (PAUSE, STOP) or not (token.capital or (before, token.word) == ("office", "today"))
                case "opener":  # "anyone know about glazing?"
                    if word.end == word.start + 1 and token.word in ("first", "second", "third", "next", "context"):
                        return after in (PAUSE, STOP)
                    if token.word == "surely":  # after "surely it isn't?", a yes could mean either
                        return "not" not in words
                    return after != "about" or token.word not in ("does", "anyone", "anybody", "someone", "somebody")
            return True

        # "Ada's resolved tickets" are sooner those that she resolved than those of hers that are resolved.
        adjectives = {x.start for x in self.vocabulary if x.terminal == "QUALITY" and not x.cost}
        self.vocabulary = [
            replace(x, cost=x.cost + costs.MORE_SPECIFIC)
            if x.terminal == "ROLE" and x.start in adjectives and x.end > x.start + 1
            else x
            for x in filter(stands, self.vocabulary)
        ]

    def _spare_stand_ins(self) -> None:
        """In "I need a reviewer", the noun is what the answer will be asked to be, and no role that it has already."""
        stand_ins = [x for x in self.vocabulary if x.terminal == "_CANDIDATE"]
        if stand_ins:
            wanted = {x.end for x in self.vocabulary if x.terminal == "_WANTING"}
            obliged = {x.start for x in self.vocabulary if x.terminal in ("_OBLIGED", "_FORBIDDEN")}
            named = {x.start for x in self.vocabulary if x.terminal == "_OF"}
            ends = {x.end for x in stand_ins if x.start in wanted or x.end in obliged} - named
            self.vocabulary = [x for x in self.vocabulary if x.terminal != "ROLE" or x.end not in ends]

    def _spare_paths(self, known: Sequence[bool]) -> None:
        """A slash is "or" in "open/closed", but not in a path."""
        question, last = self.question, len(self.tokens) - 1
        slashes = ((i, x) for i, x in enumerate(self.tokens) if question[x.start] == "/")
        tight = (i for i, x in slashes if x.glued or not question[x.end : x.end + 1].isspace())
        in_paths = {i for i in tight if not (0 < i < last and known[i - 1] and known[i + 1])}
        self.vocabulary = [x for x in self.vocabulary if x.end - x.start > 1 or x.start not in in_paths]

    def _signature(self) -> list[Lexeme]:
        """ "Kind regards, J. Smith" closes a message."""
        found = []
        for farewell in (x for x in self.vocabulary if x.terminal == "farewells" and x.start):
            rest = [x for x in self.tokens[farewell.end :] if x.text]
            is_name = len(rest) <= _LONGEST_SIGNATURE and all(self.question[x.start].isupper() for x in rest)
            if is_name and self.tokens[farewell.start - 1].word in (PAUSE, STOP):
                found.append(Lexeme(farewell.start, len(self.tokens), CLOSER))
        return found

    def _dates(self, today: date) -> list[Lexeme]:
        """In "March 2026", neither word is a date by itself."""
        found = [Lexeme(*day) for day in dates.find_dates(self.tokens, today)]
        return [
            x
            for x in found
            if not any(y.terminal == x.terminal and _holds((y.start, y.end), (x.start, x.end)) for y in found)
        ]

    def uncovered(self, names: Iterable[Found]) -> list[int]:
        """The words that nothing accounts for."""
        covered = {i for x in self.vocabulary for i in range(x.start, x.end)}
        covered.update(i for found in names for i in range(*found.stretch))
        return [i for i, token in enumerate(self.tokens) if i not in covered and token.word not in (PAUSE, STOP)]

    def is_plainly_a_name(self, found: Found) -> bool:
        return found.is_close and self._cost_as_name(found) is FREE

    def text(self, stretch: Stretch) -> str:
        return self.question[slice(*self.span(stretch))]

    def span(self, stretch: Stretch) -> tuple[int, int]:
        start = self.tokens[stretch[0]].start
        return start - (start > 0 and self.question[start - 1] in "@#"), self.tokens[stretch[1] - 1].end

    def lexemes(
        self, names: Sequence[Found], referents: Referents, unknown: bool, ceiling: int
    ) -> tuple[list[Lexeme], list[Segment]]:
        """What the chart reads, and the segments of the message. A low ceiling has no room for remarks."""
        lexemes = self.unsegmented(names, referents, unknown)
        found = segments(self.tokens, lexemes) if ceiling > costs.PLAIN else []
        lexemes += dict.fromkeys(marks(self.tokens, lexemes, found))
        stretched = with_skips(self.tokens, lexemes, [x for x in found if isinstance(x, Remark)])
        most = ceiling + allowance(found)
        return [x for x in stretched if x.cost.strain <= most], found

    def unsegmented(self, names: Sequence[Found], referents: Referents, unknown: bool) -> list[Lexeme]:
        """The vocabulary, with the names and what stands for them."""
        named = list(self._names(names))
        if unknown:
            # A word that the vocabulary has only inside some other phrase is as free to be a name as any.
            used = {i for x in self.vocabulary for i in range(x.start, x.end) if x.terminal not in ONLY_IN_REMARKS}
            is_word = [
                listed and (i in used or self.tokens[i].word in english().function_words or self.tokens[i].word == STOP)
                for i, listed in enumerate(self.is_word)
            ]
            for stretch, cost in list(UnknownNames(self.tokens, is_word, self.vocabulary, named).stretches()):
                name = Unknown(self.links.labels, self.text(stretch), self.span(stretch))
                fit = Fit.ORDINARY if is_ordinary(self.tokens[slice(*stretch)]) else Fit.WHOLE
                named.append(Lexeme(*stretch, "NAME", Name(name, fit=fit), cost))
        named += list(self._with_initials(named))
        named += list(self._with_honorifics(named))
        named += list(Pronouns(self.tokens, self.links, named, referents).lexemes(self.vocabulary))
        return self._beside(named) + named

    def _with_initials(self, names: Sequence[Lexeme]) -> Iterator[Lexeme]:
        """ "Eli B." """
        for name in (x for x in names if x.end < len(self.tokens) and x.value.labels & self.links.personal):
            letter, people = self.tokens[name.end], name.value.set
            if len(letter.word) > 1 or not self.question[letter.start].isupper() or not isinstance(people, Named):
                continue
            if nodes := tuple(x for x in people.nodes if words_of(x.name)[-1].startswith(letter.word)):
                meant = replace(people, nodes=nodes, span=self.span((name.start, name.end + 1)))
                yield replace(name, end=name.end + 1, value=replace(name.value, set=meant))

    def _with_honorifics(self, names: Sequence[Lexeme]) -> Iterator[Lexeme]:
        """ "Dr. Quill", "Ada-san"."""
        for word in (x for x in self.vocabulary if x.terminal in ("honorific", "honorific_after")):
            after = word.end + (word.end < len(self.tokens) and self.tokens[word.end].word == STOP)
            before = word.start - (self.tokens[word.start].word == "esq" and self.tokens[word.start - 1].word == PAUSE)
            for name in (x for x in names if x.value.labels & self.links.personal):
                person = replace(name.value, set=narrow(name.value.set, self.links.personal))
                if word.terminal == "honorific" and name.start == after:
                    yield replace(name, start=word.start, value=person)
                elif word.terminal == "honorific_after" and name.end == before:
                    yield replace(name, end=word.end, value=person)

    def _beside(self, names: Sequence[Lexeme]) -> list[Lexeme]:
        """The vocabulary, dearer where the same words are more likely a name."""
        ordinary = [x for x in names if all(self.is_word[x.start : x.end]) or self.tokens[x.start].quote]
        if not ordinary:
            return self.vocabulary
        quoted = {self.tokens[x.start].quote for x in ordinary if self._is_whole_quotation((x.start, x.end))}
        capitals = {(x.start, x.end) for x in ordinary if self.tokens[x.start].capital and x.is_sure}
        wholes = {(x.start, x.end) for x in filter(_is_a_word_as_a_name, ordinary)}

        def surcharge(word: Lexeme) -> Cost:
            if self.tokens[word.start].quote in quoted and word.terminal not in ("QUALITY", "PROP"):
                return costs.QUOTED_WORD
            is_compared = word.terminal == "DATE" and self.tokens[word.start - 1].word in ("than", "as")  # "than June"
            if word.terminal == "NOUN" or is_compared:
                return costs.CAPITALISED_NOUN.when((word.start, word.end) in capitals)
            return costs.NAME_AS_COURTESY.when(
                word.terminal in (OPENER, FILLER, CLOSER) and (word.start, word.end) in wholes
            )

        return [replace(x, cost=x.cost + extra) if (extra := surcharge(x)) else x for x in self.vocabulary]

    def _numbers(self) -> Iterator[Lexeme]:
        tokens = self.tokens
        for start, token in enumerate(tokens):
            end, spelt = start + 1, token.word
            if end < len(tokens) and tokens[end].word in _MULTIPLIERS and spelt in (*english().numbers, "a"):
                halved = bool(start) and tokens[start - 1].word == "half"
                whole = english().numbers.get(spelt, 1) * _MULTIPLIERS[tokens[end].word]
                yield Lexeme(start - halved, end + 1, "NUMBER", whole // (1 + halved))
            if token.glued or not spelt[0].isdigit():
                continue
            if end < len(tokens) and tokens[end].glued and self.question[token.end : tokens[end].start] == ".":
                end, spelt = end + 1, f"{spelt}.{tokens[end].word}"
            if (found := _NUMBER.fullmatch(spelt.removesuffix("+"))) and ends_cleanly(tokens, end):
                factor = _MULTIPLIERS.get(found[2], 1)
                if end < len(tokens) and tokens[end].word in _MULTIPLIERS:
                    end, factor = end + 1, _MULTIPLIERS[tokens[end].word]
                value = float(found[1]) * factor
                number = int(value) if value.is_integer() and value < 2**53 else value
                yield Lexeme(start, end, "NUMBER_OR_MORE" if spelt.endswith("+") else "NUMBER", number)

    def _is_whole_quotation(self, stretch: Stretch) -> bool:
        quote = self.tokens[stretch[0]].quote
        inside = [i for i, token in enumerate(self.tokens) if token.quote == quote and token.text] if quote else []
        return (
            bool(inside)
            and stretch[0] <= inside[0]
            and inside[-1] < stretch[1]
            and self.tokens[stretch[1] - 1].quote == quote
        )

    def _names(self, names: Sequence[Found]) -> Iterator[Lexeme]:
        wholes = {found.stretch for found in names if found.whole}
        whole_labels = {(x.stretch, c.node.label) for x in names if x.whole for c in x.candidates}
        for found in names:
            cost = self._cost_as_name(found)
            if cost is None or (not found.whole and (found.stretch, found.candidates[0].node.label) in whole_labels):
                continue
            groups: dict[str, list[Candidate]] = defaultdict(list)
            for candidate in found.candidates:
                groups[candidate.node.label].append(candidate)
            preferred = next((label for label in self.links.schema.prefer if label in groups), None)
            for label, candidates in groups.items():
                fit, looseness = self._fit(found, label, preferred not in (None, label), found.stretch in wholes)
                name = named_phrase(self.links, candidates, self.span(found.stretch), found.together)
                name = replace(name, fit=fit, looseness=looseness, against=found.against)
                whole = max(cost, self._beside_wholes(found, label, wholes)) + looseness
                whole += costs.BUILT_IN.when(label in self.links.schema.builtin_labels)
                yield Lexeme(
                    *found.stretch, "NAME", name.recast(Keyword, fit=Fit.LOOSE) if fit is Fit.KEYWORD else name, whole
                )

    def _fit(self, found: Found, label: str, outranked: bool, is_a_whole_name: bool) -> tuple[Fit, Cost]:
        """How well the words fit a name of one label, given what else they fit."""
        fit, cost = found.fit, found.cost + costs.LESS_LIKELY_LABEL.when(outranked)
        if fit is Fit.WHOLE:
            return Fit.PART if outranked else fit, cost
        if self._is_whole_quotation(found.stretch):
            return Fit.PART, costs.PART_OF_NAME
        if is_a_whole_name:
            cost += costs.TITLE_BEHIND_WHOLE if label in self.links.titled else costs.PART_BEHIND_WHOLE
        return Fit.LOOSE if fit is Fit.PART and is_a_whole_name else fit, cost

    def _beside_wholes(self, found: Found, label: str, wholes: set[Stretch]) -> Cost:
        start, end = found.stretch
        if label in self.links.titled and not found.whole and (start, end - 1) in wholes and self.is_word[end - 1]:
            return costs.NAME_AND_VERB  # "Atlas built" says something of Atlas, and is no title
        return costs.INSIDE_A_NAME.when(any(_holds(x, found.stretch) for x in wholes))

    def _cost_as_name(self, found: Found) -> Cost | None:
        """Ordinary words are taken for a name less readily, unless they are capitalised or quoted."""
        tokens = self.tokens[slice(*found.stretch)]
        if not all(self.is_word[slice(*found.stretch)]) or any(x.capital or x.quote for x in tokens):
            return FREE
        label = found.candidates[0].node.label
        if all(token.word in english().function_words for token in tokens):
            return costs.UNLIKELY_NAME if found.whole or label in self.links.personal else None
        if found.whole:
            return costs.WORD_AS_NAME.when(len(tokens) == 1)
        if len(tokens) == 1 and self._is_an_adjective(*found.stretch):
            return None
        likely = label in self.links.personal or (label in self.links.titled and found.fit is not Fit.KEYWORD)
        return costs.WORDS_AS_PART if likely else costs.UNLIKELY_NAME

    def _is_an_adjective(self, start: int, end: int) -> bool:
        """ "OPEN tickets" are not those of Open Hearth."""
        plain = {(x.terminal, x.start) for x in self.vocabulary if not x.cost}
        return {("QUALITY", start), ("NOUN", end)} <= plain


def _is_a_word_as_a_name(name: Lexeme) -> bool:
    return name.terminal == "NAME" and bool(name.cost) and name.is_sure and fit_of(name.value) is Fit.WHOLE


def _single(word: Lexeme, words: Sequence[str]) -> Lexeme:
    """ "Has a single owner" counts, and "has not written a single page" does not."""
    sentence = takewhile(lambda x: x != STOP, reversed(words[: word.start]))
    if english().negations.union(["nobody"]).isdisjoint(sentence):
        return replace(word, terminal="NUMBER", value=1)
    return replace(word, terminal="DET", value="a", cost=costs.MORE_SPECIFIC)


def _holds(outer: Stretch, inner: Stretch) -> bool:
    return outer != inner and outer[0] <= inner[0] and inner[1] <= outer[1]
