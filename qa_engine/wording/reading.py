"""Says a logical form in English, in words that the grammar reads back as the same form."""

import re
from typing import assert_never

from msgspec.structs import replace

from qa_engine import forms
from qa_engine.english import english, plural
from qa_engine.forms import (
    And,
    Best,
    Compare,
    Every,
    Far,
    Head,
    Hop,
    Labels,
    Link,
    Measure,
    Named,
    Narrowed,
    Not,
    Or,
    Own,
    Set,
    Stored,
    Strength,
    Tally,
    Test,
    Unknown,
    conjuncts,
    type_of,
)
from qa_engine.wording import periods
from qa_engine.wording.english import an, finite, first_phrase, listed, passive, plain_value
from qa_engine.wording.vocabulary import Vocabulary, is_event

MOST_NAMED = 3
BOUNDS = {">": "more than", ">=": "at least", "<": "fewer than", "<=": "at most", "=": "exactly"}
_LIMITS = {">": "over", ">=": "at least", "<": "under", "<=": "at most", "=": "exactly"}
_DATE_LIMITS = {">": "after", ">=": "since", "<": "before", "<=": "until", "=": "on"}
_GREATER = {">": "greater than", ">=": "at least", "=": "the same as"}
_DEPTHS = {"direct": "directly", "chain": "directly or indirectly", "indirect": "indirectly"}
_DEPTH_ADJECTIVES = {"direct": "direct ", "chain": "transitive ", "indirect": "indirect "}
Particular = Named | Unknown | Narrowed | Best


class Reader(Vocabulary):
    """A name comes with what it names: "the project Atlas"."""

    def question(self, head: Head) -> str:
        if isinstance(head, forms.Several):
            first, *others = (self.question(part).removesuffix("?") for part in head.heads)
            return f"{', and '.join([first, *(x[0].lower() + x[1:] for x in others)])}?"
        asking = {forms.Whether: "Check", forms.Summary: "Give me", forms.Connection: "Show"}
        if type(head) in asking:
            return f"{asking[type(head)]} {self.head(head)}"
        if isinstance(head, forms.Nodes):
            return f"{'Who' if head.of.labels <= self.links.personal else 'What'} are {self.head(head)}?"
        return f"What is {self.head(head)}?"

    def head(self, head: Head) -> str:
        match head:
            case forms.Nodes():
                return self.phrase(head.of)
            case forms.Count():
                return f"the number of {self.bare(head.of)}"
            case forms.Values():
                return f"the {self.measure(head.measure, head.of.labels)} of {self.phrase(head.of)}"
            case forms.Total():
                how = "total" if head.combine == "sum" else "average"
                return f"the {how} {self.measure(head.measure, head.of.labels)} of {self.phrase(head.of)}"
            case forms.Grouped():
                group = self.bare(head.of, many=False)
                return f"the {self.measure(head.measure, head.of.labels)} per {group}"
            case forms.CountsByValue():
                counted = self.bare(head.of)
                return f"the number of {counted} per {self.measure(head.measure, head.of.labels)}"
            case forms.Whether():
                return f"whether {self.claim(head)}"
            case forms.WhyReplaced():
                return f"the reason given by {self.phrase(head.of)}"
            case forms.Summary():
                return f"an overview of {self.phrase(head.of)}"
            case forms.Connection():
                return f"the shortest path between {self.phrase(head.of)} and {self.phrase(head.other)}"
            case forms.Several():
                return "; and ".join(map(self.head, head.heads))
            case forms.Share():
                return f"the share of {self.phrase(head.whole)} that {self.beyond(head.part, head.whole, True)}"
            case forms.Difference() if head.whether:
                stands = f"{_GREATER[head.whether]}{f' {head.times} times' * (head.times > 1)}"
                return f"whether {self.head(head.greater)} is {stands} {self.head(head.lesser)}"
            case forms.OfValues(counts=counts, asks=asks):
                noun = self.measure(counts.measure, counts.of.labels)
                asked = f"number of different {plural(noun)}" if asks == "number" else f"{asks} {noun}"
                return f"the {asked} of {self.phrase(counts.of)}"
            case forms.Difference():
                return f"the difference between {self.head(head.greater)} and {self.head(head.lesser)}"
            case forms.Help():
                return "a request for example questions"
        assert_never(head)

    def claim(self, head: forms.Whether) -> str:
        known, rest = conjuncts(head.subject), added_to(head.subject, head.of)
        if not (known or head.every) or not rest or (known and len(rest) == len(conjuncts(head.of))):
            return f"there are {self.bare(head.of)}"
        many = not is_one(head.subject)
        subject = ("all of " if head.every else "any of ") * many + self.phrase(head.subject)
        return f"{subject} {self.beyond(head.of, head.subject, many)}"

    def beyond(self, part: Set, whole: Set, many: bool) -> str:
        """What is true of a part of a set, and not of the whole."""
        rest = added_to(whole, part)
        return self.predicate(And(part.labels, rest) if rest else Every(part.labels), many)

    def bare(self, nodes: Set, many: bool | None = None) -> str:
        return self.phrase(nodes, many).removeprefix("the ")

    def inner(self, nodes: Set) -> str:
        """The target of a hop."""
        if conjuncts(nodes):
            return self.phrase(nodes)
        return f"any {self.noun(nodes.labels, False)}".replace("any thing", "anything")

    def phrase(self, nodes: Set, many: bool | None = None) -> str:
        many = not self.is_one(nodes) if many is None else many
        match nodes:
            case Named():
                return self._named(nodes)
            case Unknown():
                return f"“{nodes.text}”"
            case Own():
                role, verb = self.role(nodes.link.inverse, False), self.verb(nodes.link)[0]
                if nodes.presupposed and role:
                    return f"their own {role}"
                return f"the {self.noun(nodes.labels)} that they {finite(verb, True)}"
            case Narrowed():
                return self.phrase(nodes.of)
            case Best():
                return self._best(nodes, many)
            case Or() if all(isinstance(part, Particular) for part in nodes.parts):
                return listed([self.phrase(part) for part in nodes.parts], "or")
        parts = sorted(conjuncts(nodes), key=_length)
        cores = (x for x in parts if isinstance(x, Particular) or (isinstance(x, Own) and not x.link.legs))
        if core := next(cores, None):
            rest = [self.relative(part, not is_one(core)) for part in parts if part is not core]
            return f"{self.phrase(core, many)} {' and '.join(rest)}".strip()
        return self._described(nodes.labels, parts, many)

    def is_one(self, nodes: Set) -> bool:
        return is_one(nodes)

    def is_past(self, link: Link) -> bool:
        return is_event(link)

    def pronoun(self, labels: Labels) -> str:
        return "that"

    def period(self, test: Test) -> str:
        return periods.exactly(*test.value)

    def _described(self, labels: Labels, parts: list[Set], many: bool) -> str:
        tests = [x for x in parts if isinstance(x, Test)]
        adjectives = {x: word for x in tests if (word := self.adjective(x)) is not None}
        places = {x: word for x in tests if (word := self.place(x) or self._dated(x))}
        parts = [part for part in parts if part not in adjectives and part not in places]
        nouns = (self.filter_noun(x, many) for x in tests if x.labels == labels)
        noun, ending = next(filter(None, nouns), self.noun(labels, many)), ""
        if found := self._ending(labels, parts, many):
            hop, role, word = found
            noun, ending = role or noun, f"{word} {self.phrase(hop.target)}"
            parts.remove(hop)
        clauses = " and ".join(self.relative(part, many) for part in parts)
        return " ".join(filter(None, ["the", *adjectives.values(), noun, *places.values(), ending, clauses]))

    def _ending(
        self, labels: Labels, parts: list[Set], many: bool, by_role: bool = True
    ) -> tuple[Hop, str, str] | None:
        """One hop may be said with a role or a preposition, where no other modifier can be taken for part of it."""
        for hop in (x for x in parts if isinstance(x, Hop) and conjuncts(x.target)):
            if len(parts) > 1 and not is_one(hop.target):
                continue
            if role := self._role_of(hop, many) if by_role and hop.link.subjects <= labels else None:
                return hop, self._depth_adjective(hop) + role, "of"
            if word := self._preposition_of(hop):
                return hop, "", word
        return None

    def _role_of(self, hop: Hop, many: bool) -> str | None:
        return None if hop.link.rank else self.role(hop.link, many)

    def _preposition_of(self, hop: Hop) -> str | None:
        return None if self._depth(hop) else self.preposition(hop.link)

    def _dated(self, test: Test) -> str | None:
        """A thing's only date needs no name: "from 2025"."""
        specs = [x for label in test.labels for x in self.schema.labels[label].properties.values() if x.type == "date"]
        is_its_date = all(self.schema.labels[label].date == test.property for label in test.labels)
        if test.operator != "within" or not is_its_date or len(specs) > len(test.labels):
            return None
        return re.sub(r"^(in|on) |^(?=before)", "from ", self.period(test)).replace("between", "dated between")

    def _named(self, nodes: Named) -> str:
        names = list(dict.fromkeys(map(self.name, nodes.nodes)))
        if nodes.together and len(names) > MOST_NAMED:
            return f"those {len(nodes.nodes)} {self.noun(nodes.labels)}"
        if nodes.labels <= self.links.personal:
            return listed(names, "and" if nodes.together else "or")
        labels = frozenset(node.label for node in nodes.nodes)
        return f"the {self.noun(labels, len(nodes.nodes) > 1)} {listed(names, 'and' if nodes.together else 'or')}"

    def _best(self, best: Best, many: bool) -> str:
        nodes, measure = self.phrase(best.of, many), best.measure
        group = f", for each of {self.phrase(best.per.target)}" if best.per else ""
        if best.count == 0:
            return f"{nodes}, sorted by {self.measure(measure, best.labels)}"
        if best.count < 0:
            place = english().valued["ORDINAL"][str(-best.count)][0]
            place += " highest" if best.highest else " lowest"
            return f"{nodes} with the {place} {self.measure(measure, best.labels)}{group}"
        if best.count > 1:
            nodes = f"the {'top' if best.highest else 'bottom'} {best.count} {nodes.removeprefix('the ')}"
            return f"{nodes} by {self.measure(measure, best.labels)}{group}"
        return self._the_best(best, nodes, many, group)

    def _the_best(self, best: Best, nodes: str, many: bool, group: str) -> str:
        measure = best.measure
        if isinstance(measure, Tally):
            return f"{nodes} with the {'most' if best.highest else 'fewest'} {self.counted(measure.hop)}{group}"
        if isinstance(measure, Strength) and best.of == measure.hop:
            return f"{nodes} the {'most' if best.highest else 'least'}"
        if isinstance(measure, Far) and measure.hop in conjuncts(best.of) and type_of(measure.measure) == "date":
            if nodes.startswith(f"the {self.role(measure.hop.link, many)} of"):
                return f"the {'latest' if best.highest else 'first'} {nodes.removeprefix('the ')}"
            return f"{nodes} {'most recently' if best.highest else 'first'}"
        if isinstance(measure, Far) and measure.combine == ("max" if best.highest else "min"):
            far = replace(best, labels=measure.hop.target.labels, of=measure.hop.target, measure=measure.measure)
            return f"{nodes} {self.relative(replace(measure.hop, target=far), many)}"
        return f"{nodes} with {self.extreme(best)}{group}"

    def extreme(self, best: Best) -> str:
        spec = self.spec(best.labels, best.measure.property) if isinstance(best.measure, Stored) else None
        timed = spec is not None and spec.type == "date"
        extreme = ("earliest", "latest") if timed else ("lowest", "highest")
        return f"the {extreme[best.highest]} {self.measure(best.measure, best.labels)}"

    def measure(self, measure: Measure, labels: Labels) -> str:
        match measure:
            case Stored():
                return self.property_noun(labels, measure.property)
            case Strength():
                return str(measure.hop.link.amount)
            case Far():
                how = {"max": "highest", "min": "lowest", "sum": "total", "average": "average"}[measure.combine]
                return (
                    f"{how} {self.measure(measure.measure, measure.hop.target.labels)} of {self.counted(measure.hop)}"
                )
            case Tally():
                return f"number of {self.counted(measure.hop)}"
        assert_never(measure)

    def counted(self, hop: Hop, many: bool = True) -> str:
        """The far ends of a hop, as seen from one node: "members", or "tickets that they resolved"."""
        far, back = self.bare(hop.target, many), hop.link.inverse
        if not self._depth(hop) and self.is_implied(hop.link, hop.labels, hop.target.labels) and not self.role(back):
            return far
        if (
            not self._depth(hop)
            and not conjuncts(hop.target)
            and not is_event(back)
            and (role := self.role(back, many))
        ):
            return role
        verb, before = self.verb(back, plainest=True)
        said = finite(verb, many or before, is_event(back))
        clause = f"they {said}" if before else f"{said} them"
        return f"{far}{' and' if ' that ' in far else ''} that {clause} {self._depth(hop)}".strip()

    def _depth(self, hop: Hop) -> str:
        chain = hop.link.table.chain if hop.link.table else "never"
        return "" if hop.depth == ("chain" if chain == "always" else "direct") else _DEPTHS[hop.depth]

    def _depth_adjective(self, hop: Hop) -> str:
        return _DEPTH_ADJECTIVES[hop.depth] * bool(self._depth(hop))

    def relative(self, nodes: Set, many: bool) -> str:
        hop = nodes.of if isinstance(nodes, Not) else nodes
        if (
            isinstance(hop, Hop)
            and (found := self.verb(hop.link, plainest=is_one(hop.target)))[1]
            and conjuncts(hop.target)
        ):
            verb = finite(found[0], not self.is_one(hop.target), self.is_past(hop.link), hop is not nodes)
            return f"that {self.inner(hop.target)} {verb} {self._depth(hop)}".strip()
        return f"{self.pronoun(nodes.labels)} {self.predicate(nodes, many)}"

    def predicate(self, nodes: Set, many: bool, negated: bool = False) -> str:
        be, have = finite("be", many, negated=negated), finite("have", many, negated=negated)
        match nodes:
            case Not():
                return self.predicate(nodes.of, many, not negated)
            case And() | Or():
                joiner = " and " if isinstance(nodes, And) != negated else " or "
                return joiner.join(self.predicate(part, many, negated) for part in nodes.parts)
            case Hop():
                return f"{self._hop(nodes, many, negated)} {self._depth(nodes)}".strip()
            case Test():
                return self._test(nodes, many, negated)
            case Compare():
                return f"{have} {self._comparison(nodes)}"
            case Every():
                return f"{be} {self.noun(nodes.labels)}"
            case Own(link=Link(legs=(first, second))) if first is not second.inverse:
                theirs = f"their own {self.role(first.inverse, False) or self.noun(nodes.through, False)}"
                verb, opposite = self.verb(second.inverse)
                said = f"{be} among those that {theirs} {finite(verb, False)}"
                return said if opposite else f"{finite(verb, many, negated=negated)} {theirs}"
            case Own(link=Link(legs=(leg, _))):
                return f"{finite('share', many, negated=negated)} {self.noun(nodes.through or leg.objects)} with them"
        return f"{be} {self.phrase(nodes)}"

    def _hop(self, hop: Hop, many: bool, negated: bool) -> str:
        (verb, opposite), target = self.verb(hop.link), self.inner(hop.target)
        if opposite and is_event(hop.link) and (done := passive(verb)):
            return f"{finite(done, many, True, negated)} {target}"
        if not opposite:
            return f"{finite(verb, many, is_event(hop.link), negated)} {target}"
        subject = finite(verb, not self.is_one(hop.target) and bool(conjuncts(hop.target)), is_event(hop.link))
        return f"{finite('be', many, negated=negated)} among the {self.noun(hop.labels)} that {target} {subject}"

    def _comparison(self, compare: Compare) -> str:
        bound, measure = compare.bound, self.measure(compare.measure, compare.labels)
        if isinstance(bound, Tally) and isinstance(compare.measure, Tally):
            more = "more" if compare.operator == ">" else "fewer"
            return f"{more} {self.counted(compare.measure.hop)} than {self.counted(bound.hop)}"
        if isinstance(bound, Set | Head):
            rival = self.phrase(bound) if isinstance(bound, Set) else self.head(bound)
            timed = type_of(compare.measure) == "date"
            words = ("an earlier", "a later") if timed else ("a lower", "a higher")
            if compare.operator == "=":
                return f"the same {measure} as {rival}"
            equal = "the same or " * compare.operator.endswith("=")
            return f"{equal}{words[compare.operator[0] == '>']} {measure} than {rival}"
        if isinstance(compare.measure, Tally):
            return f"{BOUNDS[compare.operator]} {plain_value(bound)} {self.counted(compare.measure.hop, bound != 1)}"
        return f"{measure} {_LIMITS[compare.operator]} {plain_value(bound)}"

    def happened(self, test: Test, many: bool, negated: bool) -> str | None:
        """A person "joined", and what people write "was created"."""
        spec = self.spec(test.labels, test.property)
        verb = first_phrase(spec.verbs) if spec and spec.type == "date" else None
        if verb is None or verb.startswith("be "):
            return verb and finite(verb, many, negated=negated)
        if test.labels <= self.links.titled:
            is_passive = verb.isalpha() and verb not in ("happen", "occur")
            return f"{finite('be', many, True, negated)} {finite(verb, many, True)}" if is_passive else None
        return finite(verb, many, True, negated) if test.labels <= self.links.personal else None

    def _test(self, test: Test, many: bool, negated: bool) -> str:
        noun = self.measure(Stored(test.property), test.labels)
        have = finite("have", many, negated=negated != (test.operator == "differs"))
        if words := self.adjective(test) or self.place(test):
            return f"{finite('be', many, negated=negated)} {words}"
        if test.operator == "present":
            return f"{have} {an(noun)}"
        if test.operator in ("in", "differs"):
            values = [plain_value(value) or "empty" for value in test.value]
            return f"{have} the {noun} {listed(values, 'or')}"
        if test.operator == "within":
            return f"{self.happened(test, many, negated) or f'{have} the {noun}'} {self.period(test)}"
        limits = _DATE_LIMITS if isinstance(test.value, str) else _LIMITS
        return f"{have} the {noun} {limits[test.operator]} {plain_value(test.value)}"


def is_one(nodes: Set) -> bool:
    if isinstance(nodes, Narrowed | And):
        return any(map(is_one, conjuncts(nodes.of if isinstance(nodes, Narrowed) else nodes)))
    return isinstance(nodes, Unknown) or (isinstance(nodes, Named) and len(nodes.nodes) == 1)


def added_to(whole: Set, part: Set) -> tuple[Set, ...]:
    """The conditions that a part of a set has and the whole has not."""
    return tuple(x for x in conjuncts(part) if not any(_same(x, other) for other in conjuncts(whole)))


def _same(first: Set, second: Set) -> bool:
    labels = first.labels & second.labels
    return forms.narrow(first, labels) == forms.narrow(second, labels)


def _length(nodes: Set) -> int:
    """Short modifiers come first, so that none seems to belong to another's last noun."""
    return sum(1 for _ in forms.walk(nodes))
