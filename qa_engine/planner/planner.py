"""One question on its way to its readings: its words, its lattice, and a parse with some names."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache
from itertools import pairwise

from qa_engine.forms import Head, Named, Span, Whether, walk
from qa_engine.forms.links import Links
from qa_engine.forms.names import ID_MARK, Candidate, NameIndex
from qa_engine.planner import costs
from qa_engine.planner.bearing import is_unaffected
from qa_engine.planner.chart import Lexeme, Made, Parse, parse
from qa_engine.planner.costs import Cost
from qa_engine.planner.credibility import is_credible
from qa_engine.planner.finishing import finish
from qa_engine.planner.lattice import Lattice
from qa_engine.planner.lexicon import Lexicon
from qa_engine.planner.meanings.domain import Domain
from qa_engine.planner.names import Found, PartialNames, Stretch, ends_cleanly, key_stretches
from qa_engine.planner.pronouns import Referents
from qa_engine.planner.rules import Tables, question_tables
from qa_engine.planner.segments import Question, Remark, Segment, allowance
from qa_engine.planner.slots import Slots
from qa_engine.planner.tokens import Token, tokenize

MOST_TOKENS = 150
_NO_READING = Cost(1000)
_CHUNK = re.compile(r"""["“`]([^"”`]+)["”`]|(\S+?)(?:['’]s)?[?!,;.]*(?!\S)""")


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
    costs: dict[Head, Cost] = field(default_factory=dict)
    names: Sequence[Found] = ()
    corrected: tuple[tuple[str, str], ...] = ()
    reached: int = 0  # how many words some rule could account for
    stuck_on_unknown_word: bool = False
    too_hard: bool = False
    segments: Sequence[Segment] = ()
    paths: set[Span] = field(default_factory=set)  # file paths, which stand for the rules that decide them

    @property
    def least(self) -> Cost:
        return min(self.costs.values(), default=_NO_READING)

    @property
    def cost(self) -> int:
        return self.least.total + len(self.corrected)

    @property
    def strain(self) -> int:
        return self.least.strain

    @property
    def may_deny(self) -> bool:
        """Whether its reading is sure enough for "no evidence"."""
        joining = min(allowance(self.segments), costs.of_joining(self.least))
        return self.strain - joining <= costs.MOST_STRAIN_TO_DENY

    @property
    def stuck_at(self) -> Span | None:
        tokens = self.lattice.tokens
        stuck = next((i for i in range(self.reached, len(tokens)) if tokens[i].text), None)
        return None if stuck is None else self.lattice.span((stuck, stuck + 1))


# It may put a better plan in the trial, and says whether that settles the question.
Attempt = Callable[["Trial"], bool]


class Dialect:
    """What a domain adds to the reading of one question, where a schema's words are not enough. This adds nothing."""

    def __init__(self) -> None:
        self.grammar: Callable[[], Tables] = question_tables
        self.first_attempts: tuple[Attempt, ...] = ()
        self.late_attempts: tuple[Attempt, ...] = ()  # before any liberty is taken with spelling

    def names(self, wholes: Sequence[Found]) -> list[Found]:
        return list(wholes)

    def allows(self, head: Head, cost: Cost) -> bool:
        return True

    def preferred(self, readings: Sequence[Head]) -> list[Head]:
        """Of those that tie."""
        return list(readings)


@dataclass(frozen=True, slots=True)
class Planner:
    """All that is needed to read a tenant's questions."""

    index: NameIndex
    links: Links
    lexicon: Lexicon
    today: date
    referents: Referents
    dialect: Callable[[Lattice], Dialect]
    plainly: bool = False  # takes no liberty with spelling or unknown names, as when trying a suggestion


class Trial:
    """What the attempts at one question share. `plan` is the best so far."""

    def __init__(self, planner: Planner, words: Words, wholes: Mapping[str, Sequence[Candidate]]) -> None:
        """`wholes` holds the nodes for `words.keys` and `words.chunks`."""
        self.planner, self.words = planner, words
        self.lattice = Lattice(words.question, words.tokens, planner.lexicon, planner.links, planner.today)
        self.dialect = planner.dialect(self.lattice)
        self.wholes = self.dialect.names(list(_whole_names(words, wholes)))
        self.plan = Plan(self.lattice)
        self.named = {i for found in self.wholes for i in range(*found.stretch)}
        is_word = self.lattice.is_word
        self.unusual = {i for i, x in enumerate(words.tokens) if x.text and (x.capital or x.quote or not is_word[i])}

    @cached_property
    def partial(self) -> PartialNames:
        return PartialNames(self.planner.index, self.planner.links, self.words.tokens, self.wholes)

    @cached_property
    def strange(self) -> list[int]:
        """The words that are neither vocabulary nor in any name, once those of `unusual` have been looked up."""
        unnamed = sorted(self.unusual - self.named)
        return [i for i in unnamed if not (self.lattice.is_word[i] or self.partial.is_known(i))]

    def parse(
        self,
        names: Sequence[Found],
        ceiling: int = costs.MOST_STRAIN + costs.GIVING_WAY,
        unknown: bool = False,
        lattice: Lattice | None = None,
    ) -> Plan:
        """With `unknown`, words may be a name that no node has. `lattice` is one with other words than the usual."""
        planner, slots, lattice = self.planner, Slots(), lattice or self.lattice
        lexemes, parts = lattice.lexemes(names, planner.referents, unknown, ceiling)
        blanked = tuple(map(slots.blanked, lexemes))
        result = _parsed(
            self.dialect.grammar, planner.links, planner.today, blanked, len(lattice.tokens), ceiling, allowance(parts)
        )
        plan = Plan(lattice, names=names, reached=result.reached, segments=parts)
        remarks = [x for x in parts if isinstance(x, Remark)]
        for blank, cost in result.readings.items():
            head = slots.filled(blank)
            if _reads_words_twice(head, cost):
                continue
            if not self.dialect.allows(head, cost) or (isinstance(head, Whether) and _only_tells(parts, cost)):
                continue
            if costs.INNER_REQUIREMENT in cost and any(_is_misread(x, cost) for x in remarks):
                continue
            if all(is_unaffected(head, cost, x, planner.links) for x in remarks if x.stretch in cost.passed):
                plan.costs[head] = cost
        return plan


def _is_misread(remark: Remark, cost: Cost) -> bool:
    """What sounds like a remark, and names nothing, is a condition only if it plainly reads as one."""
    return remark.is_whole and not remark.subjects and remark.stretch not in cost.passed


def _reads_words_twice(head: Head, cost: Cost) -> bool:
    """A pronoun stands for "Anvil Service", and its first word is read as a name too."""
    spans = {x.span for x in walk(head) if isinstance(x, Named)} if costs.PRONOUN in cost else set()
    return any(second[0] < first[1] for first, second in pairwise(sorted(spans)))


def _only_tells(parts: Sequence[Segment], cost: Cost) -> bool:
    """In "Tongs has dependencies. Give me the direct ones.", the statement is no question for a yes."""
    read = [x for x in parts if not isinstance(x, Remark) or (x is parts[0] and x.stretch not in cost.passed)]
    is_asked = any(isinstance(x, Question) and x.is_asked for x in read)
    return len(read) > 1 and not isinstance(read[0], Question) and not is_asked


def _whole_names(words: Words, wholes: Mapping[str, Sequence[Candidate]]) -> Iterator[Found]:
    for key, candidates in wholes.items():
        for stretch in words.chunks[key[1:]] if key.startswith(ID_MARK) else words.keys[key]:
            if ends_cleanly(words.tokens, stretch[1]):
                yield Found(stretch, tuple(candidates))


@lru_cache(maxsize=512)
def _parsed(
    grammar: Callable[[], Tables],
    links: Links,
    today: date,
    lexemes: tuple[Lexeme, ...],
    length: int,
    ceiling: int,
    allowed: int,
) -> Parse:
    """Questions that differ only in their names have one parse."""
    domain, made = _domain(links, today)
    result = parse(grammar(), lexemes, length, domain, ceiling + allowed, made)
    credible = {head: cost for head, cost in result.readings.items() if is_credible(head, cost, links, allowed)}
    finished: dict[Head, Cost] = {}
    for head, cost in sorted(credible.items(), key=lambda reading: reading[1]):
        finished.setdefault(finish(head, links), cost)
    return Parse(finished, result.reached)


@lru_cache(maxsize=4)
def _domain(links: Links, today: date) -> tuple[Domain, Made]:
    """What rules made holds no name, and so nothing of a tenant's nodes."""
    return Domain(links, today), {}
