"""Says a result as a colleague would."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from qa_engine import forms
from qa_engine.answer import EvidenceEdge, EvidenceNode, Item
from qa_engine.forms import Hop, Labels, Link, Named, Stored, Test, conjuncts, property_of
from qa_engine.forms.links import Links
from qa_engine.query.results import Result, Row
from qa_engine.query.statements import RankedEdge
from qa_engine.wording.english import MOST_LISTED, finite, listed, plain_value, sentence
from qa_engine.wording.reading import Reader, is_one

_MOST_TOLD = 3  # overviews or paths
_LONGEST_ALONE, _LONGEST_LISTED = 1200, 240  # characters of a value; the item holds all of it


def _cut(value: object, longest: int) -> str:
    text = plain_value(value)
    return text if len(text) <= longest else f"{text[:longest].rpartition(' ')[0] or text[:longest]} …"


def _untold(rows: Sequence[Row]) -> list[str]:
    left = len(rows) - _MOST_TOLD
    return [f"There {finite('be', left > 1)} {left:,} more."] if left > 0 else []


def _single(result: Result) -> Labels:
    """The labels of which the whole result has met one node, besides those that the question names."""
    if result.total != len(result.rows) or not isinstance(result.head, forms.Nodes | forms.Values):
        return frozenset()
    named = {node for x in forms.walk(result.head) if isinstance(x, Named) for node in x.nodes}
    met = {x for row in result.rows for x in row.proof if isinstance(x, EvidenceNode)} - named
    counts = Counter(node.label for node in met)
    # What is counted, ranked or denied is said of any number.
    general = (
        x for x in forms.walk(result.head) if isinstance(x, forms.Not | forms.Tally | forms.Compare | forms.Best)
    )
    return frozenset() if any(general) else frozenset(label for label, count in counts.items() if count == 1)


class Writer:
    def __init__(self, links: Links) -> None:
        self.links, self.reader = links, Reader(links, nouns=False)

    def text(self, result: Result, items: Sequence[Item] = ()) -> str:
        """`items` hold the evidence that was added for those rows that are shown."""
        if result.parts:
            return " ".join(self.text(part) for part in result.parts)
        self.reader = Reader(self.links, nouns=False, single=_single(result))
        return self._said(result, items) if result.rows else self._nothing(result.head)

    def _said(self, result: Result, items: Sequence[Item]) -> str:
        head, rows, reader = result.head, result.rows, self.reader
        match head:
            case forms.Nodes():
                return self._nodes(head.of, rows, result.total)
            case forms.Count():
                return f"{self._count(head.of, rows[0].value)}: {self._names(result.members, rows[0].value)}."
            case forms.Total():
                return sentence(f"{reader.head(head)} is {plain_value(rows[0].value)}")
            case forms.Whether():
                found = "" if is_one(head.subject) else f": {self._names(result.members)}"
                return f"Yes, {reader.claim(head).removeprefix('any of ')}{found}." if not found else f"Yes{found}."
            case forms.Values() if len(rows) == 1:
                return self._value(head, rows[0], items)
            case forms.Summary():
                return " ".join([*(self._summary(x, result) for x in rows[:_MOST_TOLD]), *_untold(rows)])
            case forms.Connection():
                return " ".join([*map(self._path, rows[:_MOST_TOLD]), *_untold(rows)])
            case forms.WhyReplaced():
                return " ".join(self._replacement(row) for row in rows[:MOST_LISTED])
        pairs = [f"{self._owner_of(row)}: {_cut(row.value, _LONGEST_LISTED).rstrip('.')}" for row in rows[:MOST_LISTED]]
        more = f"; and {result.total - len(pairs):,} more" * (result.total > len(pairs))
        return f"Here is {reader.head(head)}. {'; '.join(pairs)}{more}."

    def _count(self, nodes: forms.Set, count: int) -> str:
        reader = self.reader
        if group := next((x for x in conjuncts(nodes) if isinstance(x, Named) and not is_one(x)), None):
            claims = [reader.predicate(x, count > 1) for x in conjuncts(nodes) if x is not group]
            return (
                f"{count:,} of them {' and '.join(claims)}" if claims else f"There {finite('be', count > 1)} {count:,}"
            )
        match [x for x in conjuncts(nodes) if isinstance(x, Hop)]:
            case [Hop(link=link, target=Named(nodes=[_]) as holder) as hop] if not reader.role(link):
                if reader.is_implied(link, nodes.labels, holder.labels):
                    rest = reader.phrase(forms.without(nodes, hop), count > 1).removeprefix("the ")
                    return f"{reader.phrase(holder)} has {count:,} {rest}"
        return f"There {finite('be', count > 1)} {count:,} {self.reader.phrase(nodes, count > 1).removeprefix('the ')}"

    def _nothing(self, head: forms.Head) -> str:
        if isinstance(head, forms.Whether):
            return f"The graph holds no evidence that {self.reader.claim(head)}."
        if isinstance(head, forms.Count | forms.Nodes):
            return f"The graph holds no evidence of any {self.reader.phrase(head.of).removeprefix('the ')}."
        return f"The graph holds no evidence of {self.reader.head(head)}."

    def _names(self, nodes: Sequence[EvidenceNode], total: int = 0) -> str:
        return listed([self.reader.name(node) for node in nodes[:MOST_LISTED]], total=total or len(nodes))

    def _owner_of(self, row: Row) -> str:
        return self.reader.name(row.node) if row.node else plain_value(list((row.details or {}).values()))

    def _nodes(self, nodes: forms.Set, rows: Sequence[Row], total: int) -> str:
        names = listed([self._owner_of(row) + self._aside(row, nodes) for row in rows[:MOST_LISTED]], total=total)
        many = len(rows) > 1
        group = next((x for x in conjuncts(nodes) if isinstance(x, Named) and not is_one(x)), None)
        if group and (claims := self.reader.beyond(nodes, group, many)) and conjuncts(nodes)[1:]:
            return f"Of those, {names} {claims}."
        hop = nodes if isinstance(nodes, Hop) and nodes.link.table else None
        if hop and isinstance(hop.target, Named) and is_one(hop.target):
            clause = self.clause(names, many, hop.link, self.reader.phrase(hop.target), False)
            if hop.depth == "direct" or not any(row.distance > 1 for row in rows):
                return f"{clause}."
            return f"{clause}, {'indirectly' if hop.depth == 'indirect' else 'directly or indirectly'}."
        return sentence(f"{self.reader.phrase(nodes, many)} {finite('be', many)} {names}")

    def _aside(self, row: Row, nodes: forms.Set) -> str:
        """An expert's strength, or that a node was turned down or replaced where the question did not ask for such."""
        if row.ranks:
            return f" ({row.ranks[0].strength:.2f})"
        label = self.links.schema.labels[row.node.label] if row.node else None
        asked = {x.property for x in conjuncts(nodes) if isinstance(x, Test) and x.operator == "in" and not x.value[1:]}
        for name, value in (*label.declined.items(), *label.hidden.items()) if label and label.declined else ():
            if name not in asked and (row.columns or {}).get(name) == value:
                return f" ({value})"
        return ""

    def clause(self, subjects: str, many_subjects: bool, link: Link, objects: str, many_objects: bool) -> str:
        verb, opposite = self.reader.verb(link, plainest=True)
        past = link.table is not None and link.table.dated is not None
        if opposite:
            return f"{objects} {finite(verb, many_objects, past)} {subjects}"
        return f"{subjects} {finite(verb, many_subjects, past)} {objects}"

    def _value(self, head: forms.Values, row: Row, items: Sequence[Item]) -> str:
        owner, value = self._owner_of(row), _cut(row.value, _LONGEST_ALONE)
        label = self.links.schema.labels[row.node.label] if row.node else None
        if label and row.node and isinstance(head.measure, Stored) and head.measure.property == label.why:
            evidence = next((item.evidence for item in items if item.of == row.node and item.value == row.value), None)
            edges = [x for kind in label.why_evidence for x in evidence.edges if x.type == kind] if evidence else []
            background = self._edges(edges, evidence.nodes if evidence else [], row.node)
            return " ".join([sentence(value), f"That is the recorded reason for {owner}.", *background])
        measure = self.reader.measure(head.measure, head.of.labels)
        if label and property_of(head.measure) == label.description and len(value.split()) > 3:
            return f"{owner}: {sentence(value)}"
        return sentence(
            f"the {measure} of {owner} is {value.replace('_', ' ') if value.islower() and '/' not in value else value}"
        )

    def _link(self, kind: str, start: EvidenceNode, end: EvidenceNode) -> Link:
        """The link whose words fit these ends: a type that memory shares has words for each side."""
        ways = (x for x in self.links.all if x.steps == self.links.of_type[kind].steps and x.table)
        fitting = [x for x in ways if start.label in x.subjects and end.label in x.objects]
        return next(
            (x for x in fitting if x.table and (x.table.verbs or x.table.inverse_verbs)), self.links.of_type[kind]
        )

    def _edges(self, edges: Sequence[EvidenceEdge], nodes: Sequence[EvidenceNode], centre: EvidenceNode) -> list[str]:
        by_id = {node.id: node for node in nodes}
        groups: dict[tuple[str, bool], list[EvidenceNode]] = defaultdict(list)
        for edge in (x for x in edges if centre.id in (x.start, x.end)):
            outgoing = edge.start == centre.id
            groups[edge.type, outgoing].append(by_id[edge.end if outgoing else edge.start])
        return [self._about(centre, kind, outgoing, far, len(far), "it") for (kind, outgoing), far in groups.items()]

    def _about(
        self, centre: EvidenceNode, kind: str, outgoing: bool, far: list[EvidenceNode], total: int, name: str
    ) -> str:
        link = self._link(kind, centre, far[0]) if outgoing else self._link(kind, far[0], centre).inverse
        others = listed([self.reader.name(node) for node in far], total=total)
        clause = self.clause(name, False, link, others, total > 1)
        return sentence(clause) if clause.startswith("it ") else f"{clause}."

    def _summary(self, row: Row, result: Result) -> str:
        node, reader = row.node, self.reader
        assert node is not None
        labels, label = frozenset([node.label]), self.links.schema.labels[node.label]
        noun = reader.noun(labels, many=False)
        said = [f"{reader.name(node)} is {'an' if noun[0] in 'aeiou' else 'a'} {noun}."]
        details = row.details or {}
        said += [
            sentence(f"{reader.property_noun(labels, x)}: {_cut(details[x], _LONGEST_LISTED)}")
            for x in label.properties
            if x in details
        ]
        # What memory holds is no fact, and is added with its author.
        for group in (
            x
            for x in result.neighbours[node.id]
            if x.first[0].label in self.links.domain or node.label not in self.links.domain
        ):
            far = group.first[0]
            link = self._link(group.type, node, far).inverse if group.outgoing else self._link(group.type, far, node)
            implied = reader.is_implied(link, frozenset([far.label]), labels) and not link.rank
            title = reader.role(link, group.count > 1) or (
                implied and reader.noun(frozenset([far.label]), group.count > 1)
            )
            if title:
                said.append(
                    sentence(f"{title}: {listed([reader.name(x) for x in group.first[:3]], total=group.count)}")
                )
            else:
                again = node.name if node.label in self.links.personal else "it"
                said.append(self._about(node, group.type, group.outgoing, group.first[:3], group.count, again))
        return " ".join(said)

    def _path(self, row: Row) -> str:
        nodes = {x.id: x for x in row.proof if isinstance(x, EvidenceNode)}
        edges = [x.edge if isinstance(x, RankedEdge) else x for x in row.proof if not isinstance(x, EvidenceNode)]
        return "; ".join(self._edge(edge, nodes[edge.start], nodes[edge.end]) for edge in edges) + "."

    def _edge(self, edge: EvidenceEdge, start: EvidenceNode, end: EvidenceNode) -> str:
        return self.clause(
            self.reader.name(start), False, self._link(edge.type, start, end), self.reader.name(end), False
        )

    def _replacement(self, row: Row) -> str:
        nodes = {x.id: x for x in row.proof if isinstance(x, EvidenceNode)}
        edges = (
            x for x in row.proof if isinstance(x, EvidenceEdge) and self.links.schema.relationships[x.type].supersedes
        )
        edge = next(x for x in edges if row.node and x.start == row.node.id)
        reason = _cut(row.value, _LONGEST_ALONE)
        return f"{self._edge(edge, nodes[edge.start], nodes[edge.end])}. The reason: {sentence(reason)}"
