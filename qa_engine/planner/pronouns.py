"""Finds what "it", "my" and "that project" stand for: a name earlier in the question, or something from before it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from msgspec.structs import replace

from qa_engine.english import english
from qa_engine.forms import Every, Labels, Named, Not, Referent, Set, Unknown, conjuncts, either, narrow
from qa_engine.forms.links import Links
from qa_engine.forms.names import Candidate
from qa_engine.planner import costs
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.domain import supersedes
from qa_engine.planner.names import named_phrase
from qa_engine.planner.phrases import Coordination, Fit, Joiner, Name, Noun, Phrase, Verb
from qa_engine.planner.tokens import PAUSE, STOP, Token

# For "me", "it", "he" and "they": each group of nodes that the word could stand for.
Referents = Mapping[str, Sequence[Sequence[Candidate]]]

_POSSESSIVES = {"my": "me", "its": "it", "his": "he", "their": "they"}
_DEMONSTRATIVES = ("that", "this", "those", "these", "said")
_NOMINAL = ("NOUN", "ROLE", "TITLE_NOUN", "NAME")
_BE = ("is", "are", "was", "were", "'s", "be", "been")
_INTRODUCTIONS = (["i", "am"], ["this", "is"], ["name", "is"], ["name", "'s"])
_JOINERS: dict[str, Joiner] = {"both": "both", "either": "or", "pair": "and"}
_PLACES = {"former": 0, "latter": 1}
_AFTER_DEMONSTRATIVE = ("last", "latter", "same", "very", "particular", "original", "root", "final", "other")
_COMPARING = ("MORE", "COMPARATIVE", "ABLER", "GREATER")
_LOOSEST_ANTECEDENT = 4


class Pronouns:
    def __init__(self, tokens: Sequence[Token], links: Links, names: Sequence[Lexeme], referents: Referents) -> None:
        self.tokens, self.links, self.referents = tokens, links, referents
        self.names = [x for x in names if self._may_be_meant(x)]

    def lexemes(self, vocabulary: Sequence[Lexeme]) -> Iterator[Lexeme]:
        for word in vocabulary:
            if word.terminal == "WH" and any(x.end <= word.start for x in self.names):
                yield from self._of_those_named(word, vocabulary)
            match word.terminal:
                case "REFERRING" if word.value in _JOINERS:
                    yield from self._pair(word)
                case "REFERRING" if word.value in _PLACES:
                    yield from (
                        replace(word, terminal="NAME", value=x.parts[_PLACES[word.value]], cost=costs.MORE_SPECIFIC)
                        for x in self._several(word)
                        if len(x.parts) == 2
                    )
                case "REFERRING":
                    yield from self._pronoun(word, vocabulary)
                case "ROLE" if self._pointer(word) is not None:
                    yield from self._described(word, vocabulary)
                case "NOUN" | "TITLE_NOUN":
                    yield from self._noun(word, vocabulary)
                case "_HOW_MANY" | "WH" if self.tokens[word.start].word in ("how", "which") and word.value != "who":
                    yield from self._of_them(word, vocabulary)
                case "_OTHER" | "_DIFFERENT" | "_OTHERS":
                    yield from self._other_than(word)
                case "_WHY_ALONE" | "why_changed":
                    yield from self._why(word, vocabulary)
                case "_THERE":
                    yield from self._there(word, vocabulary)
                case "ROLE" | "PROP" | "_REASON" if self._before(word) == "the" and self._ends_question(word.end):
                    yield from self._unsaid_owner(word)

    def _before(self, word: Lexeme) -> str:
        return self.tokens[word.start - 1].word if word.start else ""

    def _noun(self, noun: Lexeme, vocabulary: Sequence[Lexeme]) -> Iterator[Lexeme]:
        if self.tokens[noun.start].word in ("one", "ones"):
            yield from self._one(noun, vocabulary)
        if self._pointer(noun) is not None:
            yield from self._described(noun, vocabulary)
        if noun.value.is_noun and self._before(noun) in _DEMONSTRATIVES:
            yield from self._demonstrative(noun)
        elif noun.value.is_noun and self._before(noun) == "the" and not noun.value.plural:
            yield from self._definite(noun)

    def _pointer(self, noun: Lexeme) -> int | None:
        """Where "that" stands in "that ticket" and "that last ticket", or "the" in "the team" at a phrase's end."""
        at = noun.start - 1 - (self._before(noun) in _AFTER_DEMONSTRATIVE)
        word = self.tokens[at].word if at > 0 else ""
        return at if word in _DEMONSTRATIVES or (word == "the" and self._ends_phrase(noun.end)) else None

    def _why(self, word: Lexeme, vocabulary: Sequence[Lexeme]) -> Iterator[Lexeme]:
        """ "We use walnut now. How come?" A sentence that tells of a change or a denial has to be read whole."""
        before = (x for x in vocabulary if x.end <= word.start and not x.cost)
        is_told = any(
            x.terminal in ("_NOT", "_STOP", "_DROPPED", "_NO_LONGER", "formerly") or _replaces(x) for x in before
        )
        for name in self._earlier(word, self.links.reasoned):
            if word.terminal == "why_changed" or not (is_told or name.value.against):
                meant = name.value.recast(Name, set=narrow(name.value.set, self.links.reasoned), fit=Fit.WHOLE)
                terminal = "WHY_NO_LONGER" if word.terminal == "why_changed" else "WHY_OF"
                yield replace(word, terminal=terminal, value=meant, cost=name.cost + costs.MORE_SPECIFIC)

    def _of_those_named(self, word: Lexeme, vocabulary: Sequence[Lexeme]) -> Iterator[Lexeme]:
        """After two names, "who knows more?" is one of them. After one, "what does she also own?" is another."""
        later = [x for x in vocabulary if x.start >= word.end and not self._sentence_between(word.end, x.start)]
        compares = any(x.terminal in _COMPARING for x in later) and not any(x.terminal == "_THAN" for x in later)
        if compares or (self.tokens[word.start].word == "which" and word.end - word.start > 2):  # "which of the three"
            for names in self._several(word):
                if (word.value == "who") == (names.labels <= self.links.personal) or word.value == "what":
                    yield replace(word, terminal="WH_BACK", value=Noun(names.set), cost=costs.MORE_SPECIFIC)
        if word.value == "what" and any(costs.ALSO in x.cost for x in later):
            for other in self._other_than(word):
                if not other.value.labels <= self.links.personal:
                    yield replace(other, terminal="WH_BACK", value=Noun(Not(other.value.labels, other.value.set)))

    def _unsaid_owner(self, word: Lexeme) -> Iterator[Lexeme]:
        """ "I just joined Loom. Who is the lead?" """
        unsaid = Lexeme(word.start - 1, word.start, "POSSESSIVE")
        for name in self._earlier(unsaid, self.links.labels):
            yield replace(unsaid, value=name.value, cost=name.cost + costs.UNSAID_OWNER)

    def _pronoun(self, word: Lexeme, vocabulary: Sequence[Lexeme]) -> Iterator[Lexeme]:
        tokens, kind = self.tokens, _POSSESSIVES.get(word.value, word.value)
        following = tokens[word.end].word if word.end < len(tokens) else STOP
        # "That" is far more often the start of a relative clause.
        is_subject = self._before(word) in (*_BE, "did", "does", "has") and (
            word.start < 2 or tokens[word.start - 2].word in (PAUSE, STOP)
        )
        rare = tokens[word.start].word == "that" and not (
            is_subject or following in (STOP, PAUSE, *english().prepositions)
        )
        terminal = "POSSESSIVE" if word.value in _POSSESSIVES else "NAME"
        word = replace(word, terminal=terminal, cost=costs.THAT_AS_PRONOUN.when(rare))
        nearest = self._nearest(replace(word, cost=word.cost + costs.POINTING.when(kind == "they")), kind, vocabulary)
        if tokens[word.start].word in ("those", "these"):
            nearest = [x for x in nearest if x.value.plural]
        yield from nearest or self._from_before(word, kind)
        if tokens[word.start].word == "they" and not any(self._may_be_they(x, word) for x in vocabulary):
            yield replace(word, terminal="PRONOUN", value="we", cost=costs.RARE_WORD)  # "why did they choose it"
        if kind != "me" and self._clause_between(1, word.start):
            yield from self._stand_ins(word, kind, vocabulary)

    def _nearest(self, word: Lexeme, kind: str, vocabulary: Sequence[Lexeme]) -> list[Lexeme]:
        """In "one of the Bellows tickets is odd, who has it?", Bellows only says which tickets."""
        if kind == "me":
            return self._introduced(word)
        things = (x for x in vocabulary if x.terminal == "NOUN" and not x.value.labels <= self.links.animate)
        nouns = {self.tokens[x.start - 1].end: x.value for x in things if x.start}
        return [x for x in self._in_the_message(word, kind, self._labels(kind)) if not _modifies(x.value, nouns)]

    def _stand_ins(self, word: Lexeme, kind: str, vocabulary: Sequence[Lexeme]) -> Iterator[Lexeme]:
        """One for each kind of thing that an earlier clause may describe."""
        nouns = (x for x in (*vocabulary, *self.names) if x.terminal in _NOMINAL and x.end <= word.start)
        possible = self.links.labels if kind == "they" else self._labels(kind)
        kinds = dict.fromkeys([*(x.value.labels & possible for x in nouns), self.links.animate & possible])
        for labels in filter(None, kinds):
            yield replace(word, value=_stand_in(labels, plural=kind == "they"), cost=word.cost + costs.PRONOUN)

    def _demonstrative(self, noun: Lexeme) -> list[Lexeme]:
        """ "That project"."""
        labels, word = noun.value.labels, Lexeme(noun.start - 1, noun.end, "NAME")
        kind = "they" if noun.value.plural else "he" if labels <= self.links.personal else "it"
        named = self._in_the_message(replace(word, cost=costs.MORE_SPECIFIC + costs.POINTING), kind, labels)
        return [x for x in named if x.value.plural or kind != "they"] or self._from_before(word, kind, labels)

    def _described(self, noun: Lexeme, vocabulary: Sequence[Lexeme]) -> Iterator[Lexeme]:
        """ "It blocks a ticket. Who has that ticket?" """
        start, kind = self._pointer(noun) or 0, noun.value
        earlier = (
            x for x in (*vocabulary, *self.names) if x.terminal in _NOMINAL and self._clause_between(x.end, start)
        )
        is_any_one = self.tokens[start].word != "the" and isinstance(kind.set, Every)
        # "That last ticket" is the last of all that were brought up, so none may have been passed over.
        cost = (costs.THIS_DESCRIPTION + costs.MORE_SPECIFIC.times(2)).when(noun.start - start > 1)
        kinds = (x.value.labels & kind.labels for x in earlier if is_any_one or x.value.set == kind.set)
        for labels in filter(None, dict.fromkeys(kinds)):
            yield Lexeme(start, noun.end, "NAME", _stand_in(labels, kind.plural, pointed=True), cost)

    def _may_be_they(self, earlier: Lexeme, word: Lexeme) -> bool:
        if earlier.end > word.start:
            return False
        return earlier.value == "who" or (earlier.terminal in _NOMINAL and earlier.value.labels <= self.links.animate)

    def _of_them(self, word: Lexeme, vocabulary: Sequence[Lexeme]) -> Iterator[Lexeme]:
        """ "How many are open?" leaves out "of them"."""
        for nodes in self._groups(word, vocabulary):
            phrase = Noun(nodes, plural=True, counted=word.terminal == "_HOW_MANY")
            yield replace(word, terminal="WH_BACK", value=phrase, cost=costs.MORE_SPECIFIC)

    def _one(self, word: Lexeme, vocabulary: Sequence[Lexeme]) -> Iterator[Lexeme]:
        """ "The oldest one" is of an earlier group, of some namesakes, or of the kind just named."""
        names = [(x.start, x.value.set) for x in self._earlier(word, self.links.labels) if type(x.value.set) is Named]
        # A project's name does not also stand for the tickets that have it in their titles.
        single = {start for start, x in names if not x.nodes[1:] and not x.labels & self.links.titled}
        several = (x for start, x in names if x.nodes[1:] and not (start in single and x.labels & self.links.titled))
        namesakes = [replace(x, together=True) for x in several]
        before = [x for x in vocabulary if x.terminal == "NOUN" and x.end <= word.start and not x.cost]
        kinds = [Every(x.value.labels) for x in before[-1:] if not self._sentence_between(x.end, word.start)]
        for nodes in (*self._groups(word, vocabulary), *namesakes, *kinds):
            yield replace(word, value=Noun(nodes, plural=word.value.plural), cost=FREE)

    def _groups(self, word: Lexeme, vocabulary: Sequence[Lexeme]) -> list[Set]:
        """What an earlier clause's plural describes, or the last answer if the question has no noun of its own."""
        nouns = [x for x in vocabulary if x.terminal in ("NOUN", "ROLE") and not x.cost]
        if self._sentence_between(0, word.start):
            earlier = (x.value for x in nouns if self._sentence_between(x.end, word.start))
            return [Referent(labels) for labels in dict.fromkeys(x.labels for x in earlier if x.plural)]
        if any(x.terminal == "NOUN" and x.start >= word.end for x in nouns):
            return []
        return [x.value.set for x in self._from_before(word, "they") if x.value.set.nodes[1:]]

    def _sentence_between(self, start: int, end: int) -> bool:
        return any(token.word in (PAUSE, STOP) for token in self.tokens[start:end])

    def _introduced(self, word: Lexeme) -> list[Lexeme]:
        """ "I am Ada. What do I own?" """
        found = []
        for name in self._earlier(word, self.links.personal):
            before = [token.word for token in self.tokens[: name.start]]
            after = self.tokens[name.end].word
            if after != "'s" and (after == "here" or before[-2:] in _INTRODUCTIONS):
                found.append(replace(word, value=name.value.recast(Name), cost=word.cost + name.cost))
        return found

    def _there(self, word: Lexeme, vocabulary: Sequence[Lexeme]) -> Iterator[Lexeme]:
        """A place, a group or a piece of work that an earlier clause names."""
        beside = {token.word for token in self.tokens[max(word.start - 1, 0) : word.end + 1]}
        if not beside.isdisjoint(_BE) and not self._ends_question(word.end):
            return
        places = (x for x in vocabulary if x.terminal == "QUALITY" and self._clause_between(x.end, word.start))
        for place in (x for x in places if all(map(self.links.is_place, x.value.options))):
            yield replace(word, terminal="QUALITY", value=place.value, cost=costs.MORE_SPECIFIC)
        for name in self._in_the_message(word, "it", self._labels("it")):
            yield replace(name, terminal="NAME" if self._before(word) in ("in", "on") else "THERE")

    def _pair(self, word: Lexeme) -> Iterator[Lexeme]:
        if word.value == "pair" and not self._several(word):
            yield from self._from_before(replace(word, terminal="NAME"), "they")
        for names in self._several(word):
            yield replace(word, terminal="NAME", value=replace(names, joiner=_JOINERS[word.value]))

    def _definite(self, noun: Lexeme) -> list[Lexeme]:
        """ "Loom is hiring. How big is the team?" """
        if noun.cost or conjuncts(noun.value.set) or not self._ends_phrase(noun.end):
            return []
        found = (x for x in self._demonstrative(noun) if not x.value.labels <= self.links.personal)
        return [replace(x, cost=x.cost + costs.MORE_SPECIFIC) for x in found]

    def _ends_phrase(self, position: int) -> bool:
        following = self.tokens[position].word if position < len(self.tokens) else STOP
        return following not in (*english().prepositions, "that", "which", "who", "whose", "where")

    def _other_than(self, word: Lexeme) -> Iterator[Lexeme]:
        """ "Ada is the obvious choice, but who else ...?" """
        earlier = [x for x in self._earlier(word, self.links.labels) if x.is_sure]
        for labels in dict.fromkeys(x.value.labels for x in earlier):
            parts = tuple(dict.fromkeys(x.value for x in earlier if x.value.labels == labels))
            named = _joined(parts) if parts[1:] else parts[0]
            if word.terminal == "_OTHERS":
                yield replace(word, terminal="NOUN", value=Noun(Not(labels, named.set), plural=True))
            else:
                yield replace(word, terminal="OTHER_THAN", value=named, cost=costs.MORE_SPECIFIC)

    def _in_the_message(self, word: Lexeme, kind: str, labels: Labels) -> list[Lexeme]:
        """A name in an earlier clause of the same message is nearer than anything in an earlier answer."""
        if kind == "they" and (groups := self._several(word)):
            return [replace(word, value=several) for several in groups]
        found = []
        for name in self._earlier(word, labels):
            phrase = name.value.recast(
                Name, set=narrow(name.value.set, labels), fit=Fit.WHOLE, looseness=FREE, anaphoric=True
            )
            # Two names said in full are equally likely to be meant.
            cost = word.cost + costs.PRONOUN + name.cost.when(name.value.fit is not Fit.WHOLE)
            found.append(replace(word, value=phrase, cost=cost))
        return found

    def _from_before(self, word: Lexeme, kind: str, labels: Labels | None = None) -> list[Lexeme]:
        span, found = (self.tokens[word.start].start, self.tokens[word.end - 1].end), []
        for group in self.referents.get(kind, ()):
            if labels is None or all(labels.intersection(x.labels) for x in group):
                phrase = replace(named_phrase(self.links, group, span, kind == "they"), plural=kind == "they")
                found.append(replace(word, value=phrase, cost=word.cost + costs.THE_ASKER.when(kind == "me")))
        return found

    def _labels(self, kind: str) -> Labels:
        links = self.links
        return {"it": links.labels - links.personal, "he": links.personal, "they": links.animate}.get(kind, frozenset())

    def _several(self, word: Lexeme) -> list[Coordination]:
        """ "We have Atlas and Beacon; which of the two launched first?" """
        by_kind: dict[Labels, dict[int, Phrase]] = defaultdict(dict)
        for name in self._earlier(word, self.links.labels):
            if name.is_sure:
                by_kind[name.value.labels][name.start] = name.value
        return [_joined(tuple(names[start] for start in sorted(names))) for names in by_kind.values() if len(names) > 1]

    def _earlier(self, word: Lexeme, labels: Labels) -> list[Lexeme]:
        # "His" and "him" may stand for a name in their own clause.
        near = self.tokens[word.start].word in ("his", "her", "him")
        fitting = (x for x in self.names if x.value.labels & labels and x.end <= word.start)
        if word.terminal in ("NAME", "POSSESSIVE"):
            fitting = (x for x in fitting if not self._is_ruled_out(x))
        names = [x for x in fitting if near or self._clause_between(x.end, word.start)]
        known = [x for x in names if not isinstance(x.value.set, Unknown)]
        return [
            x
            for x in names
            if not any(
                y.start <= x.start and x.end <= y.end and _longer(y, x) for y in (known if x in known else names)
            )
        ]

    def _is_ruled_out(self, name: Lexeme) -> bool:
        """ "NOT ELI ARDEN, the other Eli." """
        if self._before(name) in ("forget", "ignore"):
            return True
        return self._before(name) == "not" and (name.start < 2 or self.tokens[name.start - 2].word in (PAUSE, STOP))

    def _may_be_meant(self, name: Lexeme) -> bool:
        if isinstance(name.value.set, Unknown):
            # The first word of a question has its capital in any case.
            words = self.tokens[name.start + (name.start == 0 and name.end > 1) : name.end]
            return all(x.capital or x.quote or x.glued or not x.text.isalpha() for x in words)
        if is_cut_short(self.tokens, name):
            return False
        return name.cost.strain <= _LOOSEST_ANTECEDENT and (name.value.is_name or self.tokens[name.start].capital)

    def _clause_between(self, start: int, end: int) -> bool:
        return any(
            token.word in (PAUSE, STOP, "and", "but", "so", "who", "what", "which", "i", "without", "that")
            for token in self.tokens[start:end]
        )

    def _ends_question(self, position: int) -> bool:
        rest = takewhile(lambda token: token.word != STOP, self.tokens[position : position + 2])
        return all(token.word in (PAUSE, "is", "are", "was", "there") for token in rest)


def _modifies(name: Phrase, nouns: Mapping[int, Phrase]) -> bool:
    """`nouns` are by the character at which the word before them ends."""
    noun = nouns.get(name.set.span[1]) if isinstance(name.set, Named) else None
    return noun is not None and noun.plural and noun.labels.isdisjoint(name.labels)


def _replaces(word: Lexeme) -> bool:
    senses = word.value.senses if isinstance(word.value, Verb) else ()
    return any(supersedes(x) and not x.cost for x in senses)


def _stand_in(labels: Labels, plural: bool, pointed: bool = False) -> Name:
    return Name(Referent(labels, singular=not plural, pointed=pointed), plural=plural)


def _longer(first: Lexeme, second: Lexeme) -> bool:
    return first.end - first.start > second.end - second.start and first.cost.strain <= second.cost.strain + 1


def _joined(names: tuple[Phrase, ...]) -> Coordination:
    return Coordination(either(name.set for name in names), plural=True, parts=names, joiner="and")


def is_cut_short(tokens: Sequence[Token], name: Lexeme) -> bool:
    """ "Mei" in "Mei Nakamura" is not the Mei that the graph knows."""
    for position in (i for i in (name.start - 1, name.end) if 0 <= i < len(tokens)):
        token = tokens[position]
        glued = position == name.end and token.glued and token.text and token.word != "'s"
        if (token.capital and not _is_capitalised_anyway(token)) or glued or any(map(str.isdigit, token.text)):
            return True
    return False


def _is_capitalised_anyway(token: Token) -> bool:
    words = english()
    return any(token.word in each for each in (words.classes["honorific"], words.weekdays, words.function_words))
