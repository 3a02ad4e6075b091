"""From a question's words to its best readings.

Every word is accounted for, or the question is declined (Popescu, Etzioni and Kautz, "PRECISE", 2003). Names are
taken ever more freely, and each step is tried only if the one before gave nothing plain: whole names, parts of names,
corrected spellings, and last, names that the graph does not have.
"""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from msgspec.structs import replace

from qa_engine.planner.asides import ASIDE, drops_subject_matter, strain
from qa_engine.planner.chart import BudgetExceeded, parse
from qa_engine.planner.finishing import finish, is_whole
from qa_engine.planner.forms import And, Head, Hop, Named, Span, Test, Unknown, Whether, walk
from qa_engine.planner.lattice import UNKNOWN_NAME, Lattice
from qa_engine.planner.lexicon import Lexicon
from qa_engine.planner.links import Links
from qa_engine.planner.meanings.domain import Domain
from qa_engine.planner.names import (
    ID_MARK,
    Candidate,
    Found,
    NameIndex,
    PartialNames,
    Stretch,
    ends_cleanly,
    key_stretches,
)
from qa_engine.planner.pronouns import Referents
from qa_engine.planner.rules import question_tables
from qa_engine.planner.spelling import corrections
from qa_engine.planner.tokens import Token, tokenize

MOST_TOKENS = 150
MOST_STRAIN = 6
_MOST_STRAIN_TO_DENY = 4
_OWNING = "OWNS"
_MOST_SLIPS = 3
_MOST_RESPELLINGS = 4
_PLAIN_ENOUGH = 1  # no looser reading is looked for at or below this cost
_CHUNK = re.compile(r"""["“`]([^"”`]+)["”`]|(\S+?)(?:['’]s)?[?!,;.]*(?!\S)""")
_PATH = re.compile(r"[^/]*/.*|.*\w\.[A-Za-z]\w{0,9}|\.\w.*")


class Words:
    """A question's tokens, and the names and ids that its stretches could be."""

    def __init__(self, question: str, tokens: Sequence[Token] | None = None) -> None:
        self.question = question
        self.tokens = (tokenize(question) if tokens is None else tokens)[: MOST_TOKENS + 1]
        self.keys = key_stretches(self.tokens)
        self.chunks: dict[str, list[Stretch]] = {}
        for chunk in _CHUNK.finditer(question):
            text, (first, last) = chunk[chunk.lastindex or 0], chunk.span(chunk.lastindex or 0)
            # A bare word or number is too easily something else to be an id, unless it is quoted.
            if chunk.lastindex == 1 or not (text.isalpha() or text.isdigit()):
                inside = [i for i, token in enumerate(self.tokens) if first <= token.start and token.end <= last]
                self.chunks.setdefault(text, []).extend([(inside[0], inside[-1] + 1)] if inside else [])


@dataclass(slots=True)
class Plan:
    lattice: Lattice
    readings: list[Head] = field(default_factory=list)  # the cheapest, which tie
    costs: dict[Head, int] = field(default_factory=dict)
    names: Sequence[Found] = ()
    corrected: tuple[tuple[str, str], ...] = ()
    stuck_at: Span | None = None
    stuck_on_unknown_word: bool = False
    too_hard: bool = False
    paths: set[Span] = field(default_factory=set)  # file paths, which stand for the rules that decide them

    @property
    def cost(self) -> int:
        return min(self.costs.values(), default=1000) + len(self.corrected)

    @property
    def may_deny(self) -> bool:
        """Whether its reading is sure enough for "no evidence". A strained one that finds nothing was likely misread."""
        return strain(min(self.costs.values(), default=0)) <= _MOST_STRAIN_TO_DENY

    def finished(self) -> dict[Head, int]:
        """Every reading, and not only the cheapest."""
        dearest_first = sorted(self.costs.items(), key=lambda reading: -reading[1])
        return {finish(head, self.lattice.links): cost for head, cost in dearest_first}


@dataclass(frozen=True, slots=True)
class Planner:
    index: NameIndex
    links: Links
    lexicons: Sequence[Lexicon]
    today: date
    referents: Referents

    def plan(self, words: Words, wholes: Mapping[str, Sequence[Candidate]]) -> Plan:
        """`wholes` holds the nodes for `words.keys` and `words.chunks`, as the caller fetched them with the schema's token."""
        lattice = self._lattice(words)
        if len(words.tokens) > MOST_TOKENS:
            return Plan(lattice, too_hard=True)
        try:
            plan = self._plan(words, lattice, list(self._whole_names(words, wholes)))
        except BudgetExceeded:
            return Plan(lattice, too_hard=True)
        least = min(plan.costs.values(), default=0)
        plan.readings = list(dict.fromkeys(finish(x, self.links) for x, cost in plan.costs.items() if cost == least))
        return plan

    def _plan(self, words: Words, lattice: Lattice, names: list[Found]) -> Plan:
        if (rules := list(self._paths(words))) and (plan := self._by_rules(lattice, names, rules)).costs:
            return plan
        if not lattice.uncovered(names) and (plan := self._parse(lattice, names)).cost <= 0:
            return plan
        partial = PartialNames(self.index, self.links, words.tokens, names)
        named = {i for found in names for i in range(*found.stretch)}
        names = [*names, *partial.find()]
        plan = self._parse(lattice, names)
        strange = [i for i in range(len(words.tokens)) if not (lattice.is_word[i] or i in named or partial.is_known(i))]
        if not plan.costs or (strange and plan.cost > _PLAIN_ENOUGH):
            plan = min([plan, *self._respelt(words, strange)], key=lambda x: x.cost)
        if plan.costs:
            return plan
        unknown = self._parse(lattice, names, unknown=True)
        known = {lattice.span(found.stretch) for found in names if found.cost <= 1}
        unknown.costs = {x: cost for x, cost in unknown.costs.items() if _stand_as_names(x, cost, known)}
        if unknown.costs:
            return unknown
        loose_ends = [i for i in lattice.uncovered(names) if not lattice.is_word[i]]
        if loose_ends:
            plan.stuck_at, plan.stuck_on_unknown_word = lattice.span((loose_ends[0], loose_ends[0] + 1)), True
        return plan

    def _lattice(self, words: Words) -> Lattice:
        return Lattice(words.question, words.tokens, self.lexicons, self.links, self.today)

    def _parse(self, lattice: Lattice, names: Sequence[Found], unknown: bool = False) -> Plan:
        length = len(lattice.tokens)
        lexemes = lattice.lexemes(names, self.referents, unknown)
        result = parse(question_tables(), lexemes, length, Domain(self.links, self.today))
        readings = {head: cost for head, cost in result.readings.items() if _is_credible(head, cost, self.links)}
        stuck = next((i for i in range(result.reached, length) if lattice.tokens[i].text), None)
        return Plan(lattice, [], readings, names, stuck_at=None if stuck is None else lattice.span((stuck, stuck + 1)))

    def _whole_names(self, words: Words, wholes: Mapping[str, Sequence[Candidate]]) -> Iterator[Found]:
        for key, candidates in wholes.items():
            is_id = key.startswith(ID_MARK)
            for stretch in words.chunks[key[1:]] if is_id else words.keys[key]:
                if ends_cleanly(words.tokens, stretch[1]):
                    yield Found(stretch, tuple(candidates), whole=True)

    def _paths(self, words: Words) -> Iterator[Found]:
        chunks = {text: stretches for text, stretches in words.chunks.items() if _PATH.fullmatch(text)}
        for position, token in enumerate(words.tokens):
            # A file such as Makefile looks like any word, but so does a service that nobody has heard of.
            if token.word.endswith("file") and token.capital and not token.glued:
                chunks.setdefault(words.question[token.start : token.end], [(position, position + 1)])
        for text, stretches in list(chunks.items())[:_MOST_SLIPS]:
            if _OWNING in self.links.of_type and (rules := self.index.by_path(text)):
                yield from (Found(stretch, tuple(rules), whole=True, together=True) for stretch in stretches)

    def _by_rules(self, lattice: Lattice, names: Sequence[Found], rules: Sequence[Found]) -> Plan:
        """Who owns a path is decided by the ownership rules, whatever else has its name. They decide nothing else."""
        taken = {i for found in rules for i in range(*found.stretch)}
        if any(
            x.whole and x.stretch == y.stretch and x.candidates[0].node.label in self.links.animate
            for x in names
            for y in rules
        ):
            return Plan(lattice)  # a team such as @acme/core
        plan = self._parse(lattice, [*(x for x in names if taken.isdisjoint(range(*x.stretch))), *rules])
        spans = {lattice.span(found.stretch) for found in rules}

        def asks_for_owners(head: Head) -> bool:
            hops = (x for x in walk(head) if isinstance(x, Hop) and x.link.steps[-1].type == _OWNING)
            owned = {getattr(x, "span", None) for hop in hops for x in walk(hop.target)}
            return spans <= owned

        plan.costs = {head: cost for head, cost in plan.costs.items() if asks_for_owners(head)}
        plan.paths = spans
        return plan

    def _respelt(self, words: Words, strange: Sequence[int]) -> Iterator[Plan]:
        vocabularies = [lexicon.words for lexicon in self.lexicons]
        options = {
            i: corrections(words.tokens[i], vocabularies, self.index, self.links) for i in strange[: 2 * _MOST_SLIPS]
        }
        slips = {i: found for i, found in options.items() if found}
        if not slips or len(slips) > _MOST_SLIPS:
            return
        plans = []
        for choice in itertools.islice(itertools.product(*slips.values()), _MOST_RESPELLINGS):
            spellings = dict(zip(slips, choice, strict=True))
            tokens = [new for i, old in enumerate(words.tokens) for new in _spelt_as(old, spellings.get(i))]
            respelt = Words(words.question, tokens)
            names = list(self._whole_names(respelt, self.index.by_key(list(respelt.keys), list(respelt.chunks))))
            names += PartialNames(self.index, self.links, tokens, names).find()
            plan = self._parse(self._lattice(respelt), names)
            typed = (words.question[words.tokens[i].start : words.tokens[i].end] for i in slips)
            plan.corrected = tuple(zip(typed, (word.replace(" ", "") for word in choice), strict=True))
            plans.append(plan)
        best = min(plans, key=lambda x: x.cost)
        for rival in plans:
            # Two spellings that fit equally well are two readings.
            best.costs = {**rival.costs, **best.costs} if rival.cost == best.cost else best.costs
        yield best


def _is_credible(head: Head, cost: float, links: Links) -> bool:
    """A reading that the words allow only when forced is more likely chance than what was meant."""
    forms = list(walk(head))
    unknown = len({x.span for x in forms if isinstance(x, Unknown)})
    if strain(cost) > MOST_STRAIN + UNKNOWN_NAME * unknown or (cost >= ASIDE and getattr(head, "bare", False)):
        return False
    # What a lead-in names could be meant to narrow a question that names nothing itself.
    if drops_subject_matter(cost) and not any(
        isinstance(x, Named | Unknown) or (isinstance(x, Test) and links.is_place(x)) for x in forms
    ):
        return False
    return is_whole(forms)


def _stand_as_names(head: Head, cost: int, known: set[Span]) -> bool:
    """Whether each unknown name of a reading stands where a name would, and not, like "salary", where a noun would."""
    forms = list(walk(head))
    if not any(isinstance(x, Unknown) for x in forms):
        return False
    # A known name of the wrong kind is believed only in a question that is otherwise plain.
    if strain(cost) > UNKNOWN_NAME + 1 and any(isinstance(x, Unknown) and x.span in known for x in forms):
        return False
    described = (x for x in forms if isinstance(x, And) and any(isinstance(part, Hop) for part in x.parts))
    nouns = (part for x in described for part in x.parts if isinstance(part, Unknown))
    return not any(noun.text.islower() and noun.text.replace(" ", "").isalpha() for noun in nouns) or isinstance(
        head, Whether
    )


def _spelt_as(token: Token, spelling: str | None) -> list[Token]:
    if spelling is None:
        return [token]
    word, *possessive = spelling.split()
    return [replace(token, word=word, text=word), *(Token(x, "s", token.end, token.end) for x in possessive)]
