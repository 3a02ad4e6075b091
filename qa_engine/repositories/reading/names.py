"""Takes words for the things of a repository: its paths, packages, libraries, releases and commits."""

import copy
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from qa_engine.forms import Named
from qa_engine.forms.names import Candidate
from qa_engine.graph.tenant import Tenant
from qa_engine.places import terms
from qa_engine.places.fitting import Closeness, Run
from qa_engine.places.lookup import Place
from qa_engine.places.matching import Match, match_places
from qa_engine.places.subjects import with_decisions
from qa_engine.planner import costs
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.costs import FREE, Cost, reason
from qa_engine.planner.lattice import Lattice
from qa_engine.planner.lexicon import FILLER, REFERRING
from qa_engine.planner.names import Found, Stretch, named_phrase
from qa_engine.planner.phrases import Fit, Phrase
from qa_engine.repositories.reading.gists import gist_words, words_of_possible_gists

PLACE_IN_WORDS = reason(1, "a path in words", "Who owns the mail exporter?")
PART_OF_PLACE = reason(4, "some words of a folder's or a package's name", "Who owns invoices?")
OUTRANKED_PLACE = reason(2, "a name that fits another kind of thing better", "Who owns the billing folder?")
WE_AS_CODE = reason(1, "“we” for the repositories", "Do we use left-pad?")
_COSTS = {Closeness.WHOLE: FREE, Closeness.ENDING: FREE, Closeness.PART: PART_OF_PLACE}
_BEING = frozenset({"is", "are", "was", "were", "'s", "be", "been", "has", "have", "out"})
_PATHS = (terms.FOLDER, terms.FILE)
_DESCRIBING = frozenset({"SUPERLATIVE", "QUALITY", "DET", "_WHICH", "VERB", "DEPTH", "_OTHER", "NUMBER"})


class Places:
    """The names that one question has of a tenant's repositories."""

    def __init__(self, tenant: Tenant, lattice: Lattice) -> None:
        self.tenant, self.lattice = tenant, lattice
        # The classes of the words as they come, by stretch and the other way round.
        self._classes: dict[Stretch, set[str]] = defaultdict(set)
        self._stretches: dict[str, list[Stretch]] = defaultdict(list)
        for word in lattice.vocabulary:
            self._classes[word.start, word.end].add(word.terminal)
            self._stretches[word.terminal].append((word.start, word.end))
        matches = match_places(tenant, lattice.question, self._is_ordinary)
        self._repositories = matches.repositories
        placed = ((x, stretch) for x in matches.found if (stretch := self._stretch(x.run)))
        # "The platform team" is no folder, though one be named team.
        self._matches = [
            (x, at) for x, at in placed if x.closeness <= Closeness.ENDING or lattice.tokens[at[1] - 1].word != "team"
        ]
        self._matches = [(x, at) for x, at in self._matches if not self._swallows_a_name(x)]
        self._fitting = {x.node.id for match in matches.found for x in match.places}
        self.with_history = matches.weighed | self._fitting
        self.with_history.update(x.node.id for x in self._repositories)
        self.taken = {stretch for _, stretch in self._matches}
        degrees = {end for _, end in self.stretches("_DEGREE")}  # "most recently" is no period
        kept = (x for x in lattice.vocabulary if x.terminal not in ("_RECENTLY", "_RECENT") or x.start not in degrees)
        lattice.vocabulary = [*map(self._with_there, kept), *self._versions()]

    def stretches(self, terminal: str) -> list[Stretch]:
        return self._stretches.get(terminal, [])

    @cached_property
    def nouns(self) -> list[Phrase]:
        return [x.value for x in self.lattice.vocabulary if x.terminal in ("NOUN", "ROLE")]

    @cached_property
    def gist_words(self) -> list[Lexeme]:
        return list(gist_words(self.lattice.tokens))

    @cached_property
    def with_gists(self) -> Lattice:
        return self.with_words(words_of_possible_gists(self.gist_words))

    def with_words(self, words: Sequence[Lexeme]) -> Lattice:
        lattice = copy.copy(self.lattice)
        lattice.vocabulary = [*lattice.vocabulary, *words]
        return lattice

    def beside(self, wholes: Sequence[Found]) -> list[Found]:
        """The graph's other whole names, and these. A package, folder or file beats a document of its name."""
        repositories = {x.node.id for x in self._repositories}
        matches = self._as_nouns_say(wholes, repositories)
        taken = {
            stretch
            for match, stretch in matches
            if match.places[0].label in terms.PLACES and match.closeness <= Closeness.SHORTENED
        }
        found = [self._found(match, stretch) for match, stretch in matches]
        for whole in wholes:
            beaten = self.with_history if whole.stretch in taken else self.with_history - repositories
            kept = tuple(
                x for x in whole.candidates if x.node.id not in beaten or self.lattice.text(whole.stretch) == x.node.id
            )
            start, end = whole.stretch
            if whole.stretch in taken or ((start + 1, end) in taken and self.lattice.tokens[start].word == "the"):
                kept = tuple(x for x in kept if x.node.label != "Document")
            found += [Found(whole.stretch, kept)] if kept else []
        return [*found, *self._ours()]

    def _as_nouns_say(self, wholes: Sequence[Found], repositories: set[str]) -> list[tuple[Match, Stretch]]:
        """A repository and its package of the same name are the repository, unless the package is asked for."""
        before = {end for _, end in self.stretches("_PACKAGE")}
        shared = {x.stretch for x in wholes if any(y.node.id in repositories for y in x.candidates)}
        shared = {x for x in shared if x[0] not in before and not self._is_called_a_package(x)}
        matches = [(x, at) for x, at in self._matches if at not in shared or x.places[0].label not in terms.PLACES]
        # "The mail crate" is a package, though a folder deep down may fit "mail" better.
        close = (at for x, at in matches if x.places[0].label == terms.PROJECT and x.closeness <= Closeness.SHORTENED)
        packages = set(filter(self._is_called_a_package, close))
        return [
            (replace(x, outranked=False) if at in packages and x.places[0].label == terms.PROJECT else x, at)
            for x, at in matches
            if at not in packages or x.places[0].label not in _PATHS or x.closeness is Closeness.WHOLE
        ]

    def lacks_decisions(self, name: Named) -> bool:
        """Whether a name is of places to which no decision is tied."""
        ids = {node.id for node in name.nodes}
        return ids <= self._fitting and ids.isdisjoint(self.tenant.kept(with_decisions))

    def is_outranked(self, name: Named) -> bool:
        return any(x.outranked and x.places[0].node in name.nodes for x, _ in self._matches)

    def follows(self, name: Named, terminal: str) -> bool:
        return any(self._only_space(self.lattice.span(x)[1], name.span[0]) for x in self.stretches(terminal))

    def precedes(self, name: Named, terminal: str) -> bool:
        return any(self._only_space(name.span[1], self.lattice.span(x)[0]) for x in self.stretches(terminal))

    def _only_space(self, start: int, end: int) -> bool:
        return self.lattice.question[start:end].isspace()

    def is_loose(self, name: Named, least: Closeness = Closeness.STEM) -> bool:
        loose = (x for x, at in self._matches if x.closeness >= least and self.lattice.span(at) == name.span)
        return any(place.node in name.nodes for match in loose for place in match.places)

    @cached_property
    def speaks_of_commits(self) -> bool:
        for word in self.lattice.vocabulary:
            if word.terminal in ("NOUN", "TITLE_NOUN") and word.value.labels == {terms.COMMIT}:
                return True
            senses = word.value.senses if word.terminal == "VERB" else ()
            if any(x.link and terms.COMMIT in x.link.subjects | x.link.objects for x in senses):
                return True
        return any(x.terminal in ("PROP", "GRADE", "SUPERLATIVE", "_COMMITS") for x in self.lattice.vocabulary)

    def _with_there(self, word: Lexeme) -> Lexeme:
        """In "what changed there?" the word stands for a place, and may not be passed over as in "are there"."""
        tokens = self.lattice.tokens
        if word.terminal != FILLER or [x.word for x in tokens[word.start : word.end]] != ["there"]:
            return word
        beside = (x.word for x in tokens[max(word.start - 1, 0) : word.end + 1])
        return replace(word, terminal=REFERRING, value="it") if _BEING.isdisjoint(beside) else word

    def _versions(self) -> Iterator[Lexeme]:
        """ "MSRV" names a language, and asks for its version."""
        for match, stretch in self._matches:
            if stretch in self.stretches("_VERSION_OF_ITSELF"):
                name = named_phrase(self.lattice.links, _candidates(match.places), self.lattice.span(stretch), False)
                yield Lexeme(*stretch, "VERSION_OF", name, costs.MORE_SPECIFIC)

    def _ours(self) -> Iterator[Found]:
        if everything := _candidates(self._repositories):
            idle = {end for _, end in self.stretches(FILLER)}  # "in this repository" most often adds nothing
            for stretch in self.stretches("_THIS_REPOSITORY"):
                yield Found(stretch, everything, cost=costs.IDLE_WORD.when(stretch[1] in idle), together=True)
            yield from (Found(x, everything, cost=WE_AS_CODE, together=True) for x in self.stretches("_WE"))

    def _found(self, match: Match, stretch: Stretch) -> Found:
        cost: Cost = _COSTS.get(match.closeness, PLACE_IN_WORDS) + OUTRANKED_PLACE.when(match.outranked)
        has_rivals = match.places[1:] or any(at == stretch and x.closeness is Closeness.PART for x, at in self._matches)
        if match.closeness is Closeness.STEM and has_rivals and not match.run.spelt_out:
            cost = PART_OF_PLACE + OUTRANKED_PLACE.when(match.outranked)
        fit = Fit.PART if match.closeness is Closeness.PART else Fit.WHOLE
        cost += costs.WORD_AS_NAME.when(self._is_noun(stretch) and not match.run.spelt_out)
        return Found(stretch, _candidates(match.places), fit, cost, match.together)

    def _is_noun(self, stretch: Stretch) -> bool:
        return not self._classes[stretch].isdisjoint(("NOUN", "ROLE", "PROP"))

    def _is_ordinary(self, run: Run) -> bool:
        stretch = self._stretch(run)
        if stretch is None or run.spelt_out or run.text.isupper():
            return stretch is None
        # "The common crate" is a name, and "the biggest crate" is none.
        classes = self._classes[stretch]
        return bool(classes) and not (self._is_called_a_package(stretch) and classes.isdisjoint(_DESCRIBING))

    def _swallows_a_name(self, match: Match) -> bool:
        """ "The package acme-mail" is not acme-mail/package.py."""
        exact = (x.run for x, _ in self._matches if x.run.spelt_out and x.closeness is Closeness.WHOLE)
        inside = (x for x in exact if x != match.run and match.run.start <= x.start and x.end == match.run.end)
        return match.closeness is Closeness.SCATTERED and any(inside)

    def _is_called_a_package(self, stretch: Stretch) -> bool:
        return any(start == stretch[1] for start, _ in self.stretches("_PACKAGE"))

    def _stretch(self, run: Run) -> Stretch | None:
        inside = [i for i, x in enumerate(self.lattice.tokens) if run.start <= x.start and x.end <= run.end]
        return (inside[0], inside[-1] + 1) if inside and run.key else None


def _candidates(places: Sequence[Place]) -> tuple[Candidate, ...]:
    return tuple(Candidate(x.node, (x.label,), x.aliases) for x in places)
