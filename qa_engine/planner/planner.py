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
from functools import lru_cache

from msgspec.structs import replace

from qa_engine.forms import Head, Span
from qa_engine.forms.links import Links
from qa_engine.forms.names import ID_MARK, Candidate, NameIndex
from qa_engine.planner.chart import BudgetExceeded, Lexeme, Made, Parse, parse
from qa_engine.planner.costs import GIVING_WAY, MOST_REFUNDED, MOST_STRAIN, MOST_STRAIN_TO_DENY, UNKNOWN_NAME, strain
from qa_engine.planner.credibility import asks_for_owners, has_unknown_names, is_credible
from qa_engine.planner.finishing import finish
from qa_engine.planner.lattice import Lattice
from qa_engine.planner.lexicon import Lexicon
from qa_engine.planner.meanings.domain import Domain
from qa_engine.planner.names import Found, PartialNames, Stretch, ends_cleanly, key_stretches
from qa_engine.planner.pronouns import Referents
from qa_engine.planner.rules import question_tables
from qa_engine.planner.slots import Slots
from qa_engine.planner.spelling import corrections
from qa_engine.planner.tokens import Token, tokenize

MOST_TOKENS = 150
_OWNING = "OWNS"
_MOST_SLIPS = 3
_MOST_RESPELLINGS = 4
# At or below these costs, no reading is looked for with parts of names, or with ordinary words as names.
_PLAIN, _NEARLY_PLAIN = 1, 2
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
    costs: dict[Head, float] = field(default_factory=dict)
    names: Sequence[Found] = ()
    corrected: tuple[tuple[str, str], ...] = ()
    reached: int = 0  # how many words some rule could account for
    stuck_on_unknown_word: bool = False
    too_hard: bool = False
    paths: set[Span] = field(default_factory=set)  # file paths, which stand for the rules that decide them

    @property
    def cost(self) -> float:
        return min(self.costs.values(), default=1000) + len(self.corrected)

    @property
    def strain(self) -> int:
        return strain(min(self.costs.values(), default=1000))

    @property
    def may_deny(self) -> bool:
        """Whether its reading is sure enough for "no evidence"."""
        return self.strain <= MOST_STRAIN_TO_DENY

    @property
    def stuck_at(self) -> Span | None:
        tokens = self.lattice.tokens
        stuck = next((i for i in range(self.reached, len(tokens)) if tokens[i].text), None)
        return None if stuck is None else self.lattice.span((stuck, stuck + 1))


@dataclass(frozen=True, slots=True)
class Planner:
    index: NameIndex
    links: Links
    lexicon: Lexicon
    today: date
    referents: Referents
    plainly: bool = False  # takes no liberty with spelling or unknown names, as when trying a suggestion

    def plan(self, words: Words, wholes: Mapping[str, Sequence[Candidate]]) -> Plan:
        """`wholes` holds the nodes for `words.keys` and `words.chunks`, which the caller fetched."""
        lattice = self._lattice(words)
        if len(words.tokens) > MOST_TOKENS:
            return Plan(lattice, too_hard=True)
        try:
            plan = self._plan(words, lattice, list(self._whole_names(words, wholes)))
        except BudgetExceeded:
            return Plan(lattice, too_hard=True)
        least = min(plan.costs.values(), default=0)
        plan.readings = [head for head, cost in plan.costs.items() if cost == least]
        return plan

    def _plan(self, words: Words, lattice: Lattice, wholes: list[Found]) -> Plan:
        if (rules := list(self._paths(words))) and (plan := self._by_rules(lattice, wholes, rules)).costs:
            return plan
        named = {i for found in wholes for i in range(*found.stretch)}
        unusual = {i for i, x in enumerate(words.tokens) if x.text and (x.capital or x.quote or not lattice.is_word[i])}
        if unusual <= named and (plan := self._parse(lattice, wholes, _PLAIN)).cost <= _PLAIN:
            return plan
        partial = PartialNames(self.index, self.links, words.tokens, wholes)
        names = [*wholes, *partial.find(unusual | named)]
        strange = [i for i in sorted(unusual - named) if not (lattice.is_word[i] or partial.is_known(i))]
        plan = self._parse(lattice, names, _NEARLY_PLAIN + MOST_REFUNDED)
        if self.plainly and strange:
            return plan
        if plan.strain > _NEARLY_PLAIN and (plan.reached > min(strange, default=-1) or not strange):
            names = [*wholes, *partial.find()]
            plan = self._parse(lattice, names)
        if strange and plan.cost > _PLAIN:
            plan = min([plan, *self._respelt(words, strange)], key=lambda x: x.cost)
        return plan if plan.costs or self.plainly else self._with_unknown_names(lattice, plan, names)

    def _with_unknown_names(self, lattice: Lattice, failed: Plan, names: Sequence[Found]) -> Plan:
        known = {lattice.span(found.stretch) for found in names if found.cost <= 1}
        held = {(lattice.span(found.stretch), x.node.label) for found in names for x in found.candidates}
        loose_ends = [i for i in lattice.uncovered(names) if not lattice.is_word[i]]
        apart = any(second - first > 1 for first, second in itertools.pairwise(loose_ends))
        for ceiling in (UNKNOWN_NAME + 1, UNKNOWN_NAME * (1 + apart) + MOST_STRAIN_TO_DENY):
            plan = self._parse(lattice, names, ceiling, unknown=True)
            plan.costs = {x: cost for x, cost in plan.costs.items() if has_unknown_names(x, cost, known, held)}
            if plan.costs:
                return plan
        if loose_ends:
            failed.reached = next((i for i in loose_ends if i >= failed.reached), loose_ends[0])
            failed.stuck_on_unknown_word = True
        return failed

    def _lattice(self, words: Words) -> Lattice:
        return Lattice(words.question, words.tokens, self.lexicon, self.links, self.today)

    def _parse(
        self,
        lattice: Lattice,
        names: Sequence[Found],
        ceiling: int = MOST_STRAIN + GIVING_WAY,
        unknown: bool = False,
    ) -> Plan:
        slots = Slots()
        lexemes = tuple(map(slots.blanked, lattice.lexemes(names, self.referents, unknown, ceiling)))
        result = _parsed(self.links, self.today, lexemes, len(lattice.tokens), ceiling)
        return Plan(
            lattice, [], {slots.filled(x): cost for x, cost in result.readings.items()}, names, reached=result.reached
        )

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
            for rules in self.index.by_path(text) if _OWNING in self.links.of_type else ():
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
        plan.costs = {head: cost for head, cost in plan.costs.items() if asks_for_owners(head, _OWNING, spans)}
        plan.paths = spans
        return plan

    def _respelt(self, words: Words, strange: Sequence[int]) -> Iterator[Plan]:
        options = {
            i: corrections(words.tokens[i], self.lexicon.words, self.index, self.links)
            for i in strange[: 2 * _MOST_SLIPS]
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
            lattice = self._lattice(respelt)
            if lattice.uncovered(names) or (plan := self._parse(lattice, names, _PLAIN)).cost > _PLAIN:
                plan = self._parse(lattice, [*names, *PartialNames(self.index, self.links, tokens, names).find()])
            typed = (words.question[words.tokens[i].start : words.tokens[i].end] for i in slips)
            plan.corrected = tuple(zip(typed, (word.replace(" ", "") for word in choice), strict=True))
            plans.append(plan)
        best = min(plans, key=lambda x: x.cost)
        for rival in plans:
            # Two spellings that fit equally well are two readings.
            best.costs = {**rival.costs, **best.costs} if rival.cost == best.cost else best.costs
        yield best


@lru_cache(maxsize=512)
def _parsed(links: Links, today: date, lexemes: tuple[Lexeme, ...], length: int, ceiling: int) -> Parse:
    """Questions that differ only in their names have one parse."""
    domain, made = _domain(links, today)
    result = parse(question_tables(), lexemes, length, domain, ceiling, made)
    credible = {head: cost for head, cost in result.readings.items() if is_credible(head, cost, links)}
    finished: dict[Head, float] = {}
    for head, cost in sorted(credible.items(), key=lambda reading: reading[1]):
        finished.setdefault(finish(head, links), cost)
    return Parse(finished, result.reached)


@lru_cache(maxsize=4)
def _domain(links: Links, today: date) -> tuple[Domain, Made]:
    """What rules made holds no name, and so nothing of a tenant's nodes."""
    return Domain(links, today), {}


def _spelt_as(token: Token, spelling: str | None) -> list[Token]:
    if spelling is None:
        return [token]
    word, *possessive = spelling.split()
    return [replace(token, word=word, text=word), *(Token(x, "s", token.end, token.end) for x in possessive)]
