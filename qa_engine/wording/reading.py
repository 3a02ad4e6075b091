"""Says a logical form in English, in words that the grammar reads back as the same form."""

from datetime import date, timedelta

from qa_engine.answer import EvidenceNode
from qa_engine.planner import forms
from qa_engine.planner.english import degrees, plural
from qa_engine.planner.forms import (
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
    Set,
    Stored,
    Strength,
    Tally,
    Test,
    Unknown,
    conjuncts,
)
from qa_engine.planner.lexicon import spaced
from qa_engine.planner.links import Links
from qa_engine.schema import Property
from qa_engine.wording.english import finite, first_phrase, listed, plain_value

_MOST_NOUNS = 3
_BOUNDS = {">": "more than", ">=": "at least", "<": "fewer than", "<=": "at most", "=": "exactly"}
_LIMITS = {">": "over", ">=": "at least", "<": "under", "<=": "at most", "=": "exactly"}
_DATE_LIMITS = {">": "after", ">=": "since", "<": "before", "<=": "until", "=": "on"}
_DEPTHS = {"direct": "directly", "chain": "directly or indirectly", "indirect": "indirectly"}


class Reader:
    """With `nouns`, a name comes with what it names: "the project Atlas"."""

    def __init__(self, links: Links, nouns: bool = True) -> None:
        self.links, self.schema, self.nouns = links, links.schema, nouns

    def question(self, head: Head) -> str:
        if isinstance(head, forms.Several):
            return f"{', and '.join(self.question(part)[:-1] for part in head.heads)}?"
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
                return f"the number of {self.phrase(head.of).removeprefix('the ')}"
            case forms.Values():
                return f"the {self.measure(head.measure, head.of.labels)} of {self.phrase(head.of)}"
            case forms.Total():
                how = "total" if head.combine == "sum" else "average"
                return f"the {how} {self.measure(head.measure, head.of.labels)} of {self.phrase(head.of)}"
            case forms.Grouped():
                return f"the {self.measure(head.measure, head.of.labels)} for each of {self.phrase(head.of)}"
            case forms.CountsByValue():
                counted = self.phrase(head.of).removeprefix("the ")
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
        return "a request for example questions"

    def claim(self, head: forms.Whether) -> str:
        known = conjuncts(head.subject)
        rest = [part for part in conjuncts(head.of) if not any(_same(part, other) for other in known)]
        if not known or not rest or len(rest) == len(conjuncts(head.of)):
            return f"there are {self.phrase(head.of).removeprefix('the ')}"
        many = not is_one(head.subject)
        subject = ("all of " if head.every else "any of ") * many + self.phrase(head.subject)
        return f"{subject} {' and '.join(self.predicate(part, many) for part in rest)}"

    def name(self, node: EvidenceNode) -> str:
        coded = node.label in self.schema.labels and self.schema.labels[node.label].names in ("title", "none")
        return f"“{node.name}”" if coded else node.name

    def noun(self, labels: Labels, many: bool = True) -> str:
        kept = [label for label in self.schema.labels if label in (labels & self.links.domain or labels)]
        nouns = [first_phrase(self.schema.labels[label].nouns) or spaced(label) for label in kept]
        nouns = nouns if 0 < len(nouns) <= _MOST_NOUNS else ["thing"]
        return listed([plural(noun) if many else noun for noun in nouns], "and" if many else "or")

    def phrase(self, nodes: Set) -> str:
        match nodes:
            case Named():
                return self._named(nodes)
            case Unknown():
                return f"“{nodes.text}”"
            case Narrowed():
                return self.phrase(nodes.of)
            case Best():
                return self._best(nodes)
            case Or() if all(isinstance(part, Named | Unknown | Narrowed | Best) for part in nodes.parts):
                return listed([self.phrase(part) for part in nodes.parts], "or")
        parts = [part for part in conjuncts(nodes) if getattr(part, "operator", None) != "current"]
        current = "current " * (len(parts) < len(conjuncts(nodes)))
        core = next((part for part in parts if isinstance(part, Named | Unknown | Narrowed | Best)), None)
        if core is not None:
            start, many = self.phrase(core), not is_one(core)
        elif core := next((part for part in parts if isinstance(part, Hop) and self._role(part, nodes.labels)), None):
            assert isinstance(core, Hop)
            start, many = f"the {current}{self._role(core, nodes.labels)} of {self.phrase(core.target)}", True
        else:
            start, many = f"the {current}{self.noun(nodes.labels)}", True
        clauses = [self.relative(part, many) for part in sorted(parts, key=_length) if part is not core]
        return f"{start} {' and '.join(clauses)}".strip()

    def _named(self, nodes: Named) -> str:
        names = list(dict.fromkeys(map(self.name, nodes.nodes)))
        if not self.nouns or nodes.labels <= self.links.personal:
            return listed(names, "and" if nodes.together else "or")
        labels = frozenset(node.label for node in nodes.nodes)
        return f"the {self.noun(labels, len(nodes.nodes) > 1)} {listed(names, 'and' if nodes.together else 'or')}"

    def _role(self, hop: Hop, labels: Labels) -> str | None:
        table = hop.link.table
        if (
            table is None
            or table.rank
            or self._depth(hop)
            or not conjuncts(hop.target)
            or not hop.link.subjects <= labels
        ):
            return None
        noun = first_phrase(table.from_nouns if hop.link.forward else table.to_nouns)
        return noun and plural(noun)

    def _best(self, best: Best) -> str:
        nodes, measure = self.phrase(best.of), best.measure
        group = f", for each of {self.phrase(best.per.target)}" if best.per else ""
        if best.count == 0:
            return f"{nodes}, sorted by {self.measure(measure, best.labels)}"
        if best.count > 1:
            nodes = f"the {'top' if best.highest else 'bottom'} {best.count} of {nodes}"
            return f"{nodes} by {self.measure(measure, best.labels)}{group}"
        spec = self._spec(best.labels, measure.property) if isinstance(measure, Stored) else None
        adjective = spec and first_phrase(spec.high if best.highest else spec.low)
        if spec and adjective and spec.type == "date":
            return f"the {degrees(adjective)[1][0]} of {nodes}{group}"
        extreme = ("earliest", "latest") if spec and spec.type == "date" else ("lowest", "highest")
        return f"{nodes} with the {extreme[best.highest]} {self.measure(measure, best.labels)}{group}"

    def measure(self, measure: Measure, labels: Labels) -> str:
        match measure:
            case Stored():
                spec = self._spec(labels, measure.property)
                return first_phrase(spec.nouns if spec else ()) or spaced(measure.property)
            case Strength():
                return str(measure.hop.link.rank)
            case Far():
                how = {"max": "highest", "min": "lowest", "sum": "total", "average": "average"}[measure.combine]
                return (
                    f"{how} {self.measure(measure.measure, measure.hop.target.labels)} of {self._counted(measure.hop)}"
                )
        return f"number of {self._counted(measure.hop)}"

    def _counted(self, hop: Hop) -> str:
        """The far ends of a hop, as seen from one node: "tickets that are assigned to them"."""
        far, back = self.phrase(hop.target).removeprefix("the "), hop.link.inverse
        verb, before = self.verb(back)
        depth = f" {self._depth(hop)}".rstrip()
        clause = (
            f"they {finite(verb, True, _is_event(back))}" if before else f"{finite(verb, True, _is_event(back))} them"
        )
        return f"{far}{' and' if ' that ' in far else ''} that {clause}{depth}"

    def verb(self, link: Link) -> tuple[str, bool]:
        """A verb for a link, and whether it is one of the opposite direction."""
        if link.table is None:
            first, second = link.legs
            middle = self.noun(first.objects & second.subjects)
            return f"be linked through {middle} to", False
        own, opposite = link.table.verbs, link.table.inverse_verbs
        own, opposite = (own, opposite) if link.forward else (opposite, own)
        if verb := first_phrase(own):
            return verb, False
        if verb := first_phrase(opposite):
            return verb, True
        for nouns, reverse in ((link.table.from_nouns, not link.forward), (link.table.to_nouns, link.forward)):
            if noun := first_phrase(nouns):
                return f"be the {noun} of", reverse
        return f"be linked by {link.steps[0].type} to", not link.forward

    def _depth(self, hop: Hop) -> str:
        chain = hop.link.table.chain if hop.link.table else "never"
        return "" if hop.depth == ("chain" if chain == "always" else "direct") else _DEPTHS[hop.depth]

    def relative(self, nodes: Set, many: bool) -> str:
        hop = nodes.of if isinstance(nodes, Not) else nodes
        if isinstance(hop, Hop) and (found := self.verb(hop.link))[1] and conjuncts(hop.target):
            verb = finite(found[0], not is_one(hop.target), _is_event(hop.link), hop is not nodes)
            return f"that {self.phrase(hop.target)} {verb} {self._depth(hop)}".strip()
        return f"that {self.predicate(nodes, many)}"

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
        return f"{be} {self.phrase(nodes)}"

    def _hop(self, hop: Hop, many: bool, negated: bool) -> str:
        verb, opposite = self.verb(hop.link)
        target = self.phrase(hop.target) if conjuncts(hop.target) else f"any {self.noun(hop.target.labels, False)}"
        if not opposite:
            return f"{finite(verb, many, _is_event(hop.link), negated)} {target}"
        subject = finite(verb, not is_one(hop.target) and bool(conjuncts(hop.target)), _is_event(hop.link))
        return f"{finite('be', many, negated=negated)} among the {self.noun(hop.labels)} that {target} {subject}"

    def _comparison(self, compare: Compare) -> str:
        bound, measure = compare.bound, self.measure(compare.measure, compare.labels)
        if isinstance(bound, Set | Head):
            rival = self.phrase(bound) if isinstance(bound, Set) else self.head(bound)
            timed = getattr(compare.measure, "type", None) == "date"
            words = ("an earlier", "a later") if timed else ("a lower", "a higher")
            if compare.operator == "=":
                return f"the same {measure} as {rival}"
            equal = "the same or " * compare.operator.endswith("=")
            return f"{equal}{words[compare.operator[0] == '>']} {measure} than {rival}"
        if isinstance(compare.measure, Tally):
            return f"{_BOUNDS[compare.operator]} {plain_value(bound)} {self._counted(compare.measure.hop)}"
        return f"{measure} {_LIMITS[compare.operator]} {plain_value(bound)}"

    def _test(self, test: Test, many: bool, negated: bool) -> str:
        noun = self.measure(Stored(test.property), test.labels)
        have = finite("have", many, negated=negated != (test.operator == "differs"))
        if test.operator == "current":
            return f"{finite('be', many, negated=negated)} current"
        if test.operator == "present":
            return f"{have} {'an' if noun[0] in 'aeiou' else 'a'} {noun}"
        if test.operator in ("in", "differs"):
            values = [plain_value(value) or "empty" for value in test.value]
            return f"{have} the {noun} {listed(values, 'or')}"
        if test.operator == "within":
            return f"{have} the {noun} {_period(*test.value)}"
        limits = _DATE_LIMITS if isinstance(test.value, str) else _LIMITS
        return f"{have} the {noun} {limits[test.operator]} {plain_value(test.value)}"

    def _spec(self, labels: Labels, name: str) -> Property | None:
        return next(filter(None, (self.schema.labels[label].properties.get(name) for label in sorted(labels))), None)


def is_one(nodes: Set) -> bool:
    if isinstance(nodes, Narrowed | And):
        return any(map(is_one, conjuncts(nodes.of if isinstance(nodes, Narrowed) else nodes)))
    return isinstance(nodes, Unknown) or (isinstance(nodes, Named) and len(nodes.nodes) == 1)


def _is_event(link: Link) -> bool:
    return link.table is not None and link.table.dated is not None


def _same(first: Set, second: Set) -> bool:
    labels = first.labels & second.labels
    return forms.narrow(first, labels) == forms.narrow(second, labels)


def _length(nodes: Set) -> int:
    """Short modifiers come first, so that none seems to belong to another's last noun."""
    return sum(1 for _ in forms.walk(nodes))


def _period(first: str | int | None, after_last: str | int | None) -> str:
    if after_last is None or first is None:
        return f"since {first}" if after_last is None else f"before {after_last}"
    last = after_last - 1 if isinstance(after_last, int) else str(date.fromisoformat(after_last) - timedelta(1))
    if first == last:
        return f"{'in' if isinstance(first, int) else 'on'} {first}"
    if str(first).endswith("-01-01") and last == f"{str(first)[:4]}-12-31":
        return f"in {str(first)[:4]}"
    return f"between {first} and {last}"
