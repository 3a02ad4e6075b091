"""Finds the stretches of a question that name nodes, wholly or in part."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import filterfalse, pairwise

import msgspec

from qa_engine.english import english
from qa_engine.forms import Named, Span
from qa_engine.forms.links import Links
from qa_engine.forms.names import ID_MARK as ID_MARK
from qa_engine.forms.names import MOST_CANDIDATES as MOST_CANDIDATES
from qa_engine.forms.names import Candidate as Candidate
from qa_engine.forms.names import NameIndex
from qa_engine.naming import LONGEST_KEY, STEM_MARK, stem, words_of
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.phrases import Fit, Name
from qa_engine.planner.tokens import PAUSE, STOP, Token

_LONGEST_PART = 14  # tokens
_NOUN_ENDINGS = (("ery", "er"), ("ation", "ate"), ("ation", "e"), ("tion", "t"), ("ment", ""), ("al", "e"))
_SHORTEST_VERB = 5  # letters
Stretch = tuple[int, int]  # tokens


class Found(msgspec.Struct, frozen=True):
    stretch: Stretch
    candidates: tuple[Candidate, ...]
    fit: Fit = Fit.WHOLE
    cost: Cost = FREE
    together: bool = False
    against: bool = False  # the words are what the title turns away from: "B" in "Use A instead of B"

    @property
    def whole(self) -> bool:
        return self.fit is Fit.WHOLE

    @property
    def is_close(self) -> bool:
        return self.fit in (Fit.WHOLE, Fit.PART)


def named_phrase(links: Links, candidates: Sequence[Candidate], span: Span, together: bool) -> Name:
    labels = frozenset(label for x in candidates for label in x.labels) & links.labels
    nodes = tuple(sorted((x.node for x in candidates), key=lambda node: (node.name.casefold(), node.id)))
    return Name(Named(labels, nodes, span, together))


def key_stretches(tokens: Sequence[Token]) -> dict[str, list[Stretch]]:
    """Every run of words, by its name key. None begins inside a compound, so "x-ray" is never taken for "ray"."""
    stretches: dict[str, list[Stretch]] = defaultdict(list)
    pieces: list[tuple[int, str]] = []  # where a key may end, and what that adds to the key before it
    last = ""
    for end, token in enumerate(tokens, 1):
        if token.text or token.glued:
            pieces.append((end, f"_{token.text}" if token.text[:1].isdigit() and last[-1:].isdigit() else token.text))
            last = token.text or last
    for number, (after, _) in enumerate(pieces):
        start, first = after - 1, tokens[after - 1]
        if not first.text or first.word == "'s" or (first.glued and tokens[start - 1].text):
            continue
        key = ""
        for end, piece in [(after, first.text), *pieces[number + 1 :]]:
            key += piece
            if len(key) > LONGEST_KEY:
                break
            stretches[key].append((start, end))
    return stretches


def ends_cleanly(tokens: Sequence[Token], end: int) -> bool:
    """A name may stop inside a compound only before a participle or the like, as in "Kafka-related"."""
    if end == len(tokens) or not tokens[end].glued or not tokens[end].text:
        return True
    suffix = tokens[end].word.endswith(("ed", "ten")) or tokens[end].word in english().classes["honorific_after"]
    return suffix and (end + 1 == len(tokens) or not tokens[end + 1].glued)


@cache
def _synonyms() -> dict[str, frozenset[str]]:
    return _by_stem(english().title_synonyms)


@cache
def _short_forms() -> dict[str, frozenset[str]]:
    return _by_stem(english().short_forms)


@cache
def _long_forms() -> dict[str, list[str]]:
    return {group[0]: group[1:] for group in english().short_forms if group[0].isalpha()}


def _stems_of(word: str) -> set[str]:
    """Its own, and those of its short forms and of the verb that it is made from: "drone delivery"."""
    verbs = (word.removesuffix(ending) + back for ending, back in _NOUN_ENDINGS if word.endswith(ending))
    return {stem(word), *_short_forms().get(stem(word), ()), *(stem(x) for x in verbs if len(x) >= _SHORTEST_VERB)}


def _stems_of_aliases(found: Found) -> set[str]:
    """ "Postgres" in a title's place may stand for the "PostgreSQL" whose alias it is."""
    names = (words_of(name) for x in found.candidates for name in (x.node.name, *x.aliases))
    return {stem(words[0]) for words in names if len(words) == 1}


def _by_stem(words: list[list[str]]) -> dict[str, frozenset[str]]:
    groups = [frozenset(map(stem, group)) for group in words]
    return {
        word: frozenset().union(*(group for group in groups if word in group)) for word in frozenset().union(*groups)
    }


class PartialNames:
    """Matches runs of words against the words of names: all of a plain name's exactly, a title's key words by stem."""

    def __init__(self, index: NameIndex, links: Links, tokens: Sequence[Token], wholes: Iterable[Found]) -> None:
        self.index, self.links, self.tokens = index, links, tokens
        function_words = english().function_words
        self.content = [
            i
            for i, x in enumerate(tokens)
            if x.text and (x.word not in function_words or _may_be_a_name(x) or (x.glued and x.word != "'s"))
        ]
        self.stems = {i: _stems_of(tokens[i].text) for i in self.content}
        for found in wholes:
            if found.stretch[1] - found.stretch[0] == 1 and found.stretch[0] in self.stems:
                self.stems[found.stretch[0]] |= _stems_of_aliases(found)
        self.spellings = {i: [tokens[i].text, *_long_forms().get(tokens[i].text, ())] for i in self.content}
        for i in (i for i in self.content if _is_a_plural_name(tokens, i)):
            self.spellings[i] += [tokens[i].text[:-1], tokens[i].text[:-2]]
        self.terms = {i: [*self.spellings[i], *(STEM_MARK + x for x in sorted(self.stems[i]))] for i in self.content}
        self.hits: dict[str, list[Candidate]] = {}
        self._names: dict[str, list[list[str]]] = {}
        self._found: dict[Stretch, list[Found]] = {}

    def is_known(self, position: int) -> bool:
        """Whether some name has this word. Of one that was not looked up, it may."""
        return any(self.hits.get(term, True) for term in self.terms.get(position, ()))

    def find(self, around: Collection[int] | None = None) -> list[Found]:
        """With `around`, only the stretches that have one of these words, which spares looking up the others."""
        wanted = [i for i in self.content if around is None or i in around]
        self._look_up(wanted)
        crowded: list[tuple[Stretch, list[int]]] = []
        for stretch, positions in self._stretches():
            needed = [i for i in positions if self._is_needed(i, positions)]
            if stretch in self._found or not (looked_up := [i for i in needed if i in wanted]):
                continue
            rare = list(filterfalse(self._is_common, looked_up))
            if rare or len(needed) == 1:
                pool = min(map(self._pool, rare or looked_up), key=len)
                self._found[stretch] = list(self._matching(stretch, positions, pool, complete=bool(rare)))
            else:
                crowded.append((stretch, positions))
        if crowded:
            self._find_by_all_words(crowded)
        return [name for _, group in sorted(self._found.items()) for name in group]

    def _look_up(self, positions: list[int]) -> None:
        terms = list(dict.fromkeys(term for i in positions for term in self.terms[i] if term not in self.hits))
        self.hits |= {term: [] for term in terms} | self.index.by_word(terms, MOST_CANDIDATES + 1)

    def _pool(self, position: int) -> list[Candidate]:
        return [x for term in self.terms[position] for x in self.hits[term]]

    def _find_by_all_words(self, crowded: list[tuple[Stretch, list[int]]]) -> None:
        """Where each word alone fits too many names, the database looks for those that have them all."""
        groups: list[list[str]] = []
        for _, positions in crowded:
            needed = [i for i in positions if self._is_needed(i, positions)]
            groups += [[self.terms[i][0] for i in needed], [STEM_MARK + stem(self.tokens[i].text) for i in needed]]
        found = self.index.by_all_words(groups, MOST_CANDIDATES + 1)
        for (stretch, positions), plain, titles in zip(crowded, found[::2], found[1::2], strict=True):
            complete = max(len(plain), len(titles)) <= MOST_CANDIDATES
            self._found[stretch] = list(self._matching(stretch, positions, plain + titles, complete))

    def _is_common(self, position: int) -> bool:
        return any(len(self.hits.get(term, ())) > MOST_CANDIDATES for term in self.terms[position])

    def _is_needed(self, position: int, positions: list[int]) -> bool:
        token = self.tokens[position]
        optional = token.word in english().function_words or stem(token.text) in _synonyms()
        return not (optional or token.word in english().title_asides) or len(positions) == 1

    def _stretches(self) -> Iterator[tuple[Stretch, list[int]]]:
        tokens = self.tokens
        for first, start in enumerate(self.content):
            if tokens[start].glued and tokens[start - 1].text:
                continue
            for last in range(first, len(self.content)):
                end = self.content[last] + 1
                positions = self.content[first : last + 1]
                if end - start > _LONGEST_PART or any(
                    x.word in (STOP, PAUSE) and not x.quote for x in tokens[start:end]
                ):
                    break
                if self._is_needed(end - 1, [start, end]) and not self.is_known(end - 1):
                    break
                if ends_cleanly(tokens, end) and not all(tokens[i].text.isdigit() for i in positions):
                    yield (start, end), positions

    def _matching(
        self, stretch: Stretch, positions: list[int], pool: list[Candidate], complete: bool
    ) -> Iterator[Found]:
        by_kind: dict[tuple[str, bool], dict[Cost, list[Candidate]]] = defaultdict(lambda: defaultdict(list))
        stems = {stem(self.tokens[i].text) for i in positions}
        for candidate in {x.node.id: x for x in pool}.values():
            node = candidate.node
            if node.id not in self._names:
                self._names[node.id] = [words_of(x) for x in (node.name, *candidate.aliases)]
            names = self._names[node.id]
            if (cost := self._least_cost(stretch, positions, names, node.label in self.links.titled)) is not None:
                against = node.label in self.links.reasoned and self._is_against(stretch, positions, names[0])
                if not against or stems.isdisjoint(_synonyms()):  # "use B" is no name for "Use A instead of B"
                    by_kind[node.label, against][cost].append(candidate)
        for (label, against), by_cost in by_kind.items():
            cost = min(by_cost)
            candidates = by_cost[cost]
            if not complete:
                # Others may fit that were not fetched, so this must not pass for the only one.
                candidates = (candidates * (MOST_CANDIDATES + 1))[: MOST_CANDIDATES + 1]
            if label in self.links.titled:
                fit = Fit.KEYWORD if len(stems) == 1 else Fit.LOOSE
            else:
                fit = Fit.LOOSE if costs.SHORT_FORM in cost else Fit.PART
            yield Found(stretch, tuple(candidates), fit, cost, against=against)
            if self._ends_with_a_pronoun(stretch[1], candidates[0]):
                yield Found((stretch[0], stretch[1] + 1), tuple(candidates), fit, cost, against=against)

    def _ends_with_a_pronoun(self, position: int, candidate: Candidate) -> bool:
        """ "Lease the kilns instead of buying THEM"."""
        word = self.tokens[position].word if position < len(self.tokens) else ""
        return word in english().pronouns and word == self._names[candidate.node.id][0][-1]

    def _least_cost(self, stretch: Stretch, positions: list[int], names: list[list[str]], titled: bool) -> Cost | None:
        if titled:
            # A key such as PAY-12 is named only in full.
            titles = (name for name in names if name is names[0] or not name or not name[-1].isdigit())
            found = [self._title_cost(stretch, positions, title) for title in titles]
        else:
            found = [self._plain_cost(stretch, name) for name in names]
        return min((cost for cost in found if cost is not None), default=None)

    def _plain_cost(self, stretch: Stretch, name: list[str]) -> Cost | None:
        places = [i for i in range(*stretch) if self.tokens[i].text]
        rest = iter(name)
        if not all(any(word in self.spellings.get(i, [self.tokens[i].text]) for word in rest) for i in places):
            return None
        shortened = any(self.tokens[i].text not in name and not _is_a_plural_name(self.tokens, i) for i in places)
        return costs.PART_OF_NAME + costs.SHORT_FORM.when(shortened) if self._compounds_hold(stretch, name) else None

    def _title_cost(self, stretch: Stretch, positions: list[int], title: list[str]) -> Cost | None:
        words = english()
        said = [token.text for token in self.tokens[slice(*stretch)]]
        if words.negations.isdisjoint(title) != words.negations.isdisjoint(said):
            return None
        stems, several = [stem(word) for word in title], len(positions) > 1
        places: dict[int, int] = {}
        cost = costs.TITLE_WORDS
        for position in positions:
            own = self.stems[position]
            if (place := next((i for i, word in enumerate(stems) if word in own), None)) is not None:
                places[position] = place
            elif several and self.tokens[position].word in words.function_words:
                continue
            elif several and stems and any(stems[0] in _synonyms().get(x, ()) for x in own):
                places[position], cost = 0, cost + costs.TITLE_SYNONYM
            elif positions[0] < position < positions[-1] and self.tokens[position].word in english().title_asides:
                cost += costs.TITLE_SYNONYM
            else:
                return None
        return (
            cost
            if places and self._sides_hold(stretch, places, title) and self._compounds_hold(stretch, title)
            else None
        )

    def _sides_hold(self, stretch: Stretch, places: dict[int, int], title: list[str]) -> bool:
        """ "Replace B with A" is no name for "Replace A with B"."""
        for position in range(*stretch):
            if (
                (word := self.tokens[position].word) in english().directions
                and word in title
                and not self.tokens[position].glued
            ):
                after = next((places[i] for i in sorted(places) if i > position), len(title))
                if after < title.index(word) and title[after] not in title[title.index(word) :]:
                    return False
        return True

    def _is_against(self, stretch: Stretch, positions: list[int], title: list[str]) -> bool:
        words, stems = english(), [stem(word) for word in title]
        said = {stem(token.text) for token in self.tokens[slice(*stretch)]}
        places = [i for i, word in enumerate(stems) if i and any(word in self.stems[x] for x in positions)]
        if not places:
            return False
        verbs = _synonyms().get(stems[0], frozenset())
        if stem("drop") in verbs or stems[0] == stem("replace"):
            turn = _first_of(("with", "for", "in", "by"), title)
            return said.isdisjoint({*verbs, stems[0]}) and places[-1] < turn
        turn = _first_of(words.rejections, title)
        back = _first_of(["to"], title, turn + 1)
        return (
            turn < places[0]
            and stems[turn] not in said
            and places[-1] < back
            and (title[turn] != "from" or back < len(title))
        )

    def _compounds_hold(self, stretch: Stretch, name: list[str]) -> bool:
        """A number keeps the word that it is tied to: PAY-12 is not any title with "pay" and "12"."""
        pairs = set(pairwise(name))
        tied = (i for i in range(stretch[0] + 1, stretch[1]) if self.tokens[i].glued and self.tokens[i].text.isdigit())
        return all((self.tokens[i - 1].text, self.tokens[i].text) in pairs for i in tied)


def _first_of(words: Collection[str], title: Sequence[str], start: int = 0) -> int:
    return next((i for i in range(start, len(title)) if title[i] in words), len(title))


def _is_a_plural_name(tokens: Sequence[Token], position: int) -> bool:
    """ "The two Elis"."""
    counted = any(x.word in ("two", "three", "both", "several") for x in tokens[max(position - 2, 0) : position])
    return counted and tokens[position].capital and tokens[position].word.endswith("s")


def _may_be_a_name(token: Token) -> bool:
    return token.word in ("will", "can") or (token.capital and len(token.word) > 3)
