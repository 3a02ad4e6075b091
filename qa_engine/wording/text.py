"""Says a result as a colleague would."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from qa_engine import forms
from qa_engine.answer import EvidenceEdge, EvidenceNode, Item
from qa_engine.english import plural
from qa_engine.forms import (
    Best,
    Far,
    Hop,
    Named,
    Narrowed,
    Not,
    Set,
    Stored,
    Strength,
    Tally,
    Test,
    conjuncts,
    property_of,
)
from qa_engine.query.results import Result, Row
from qa_engine.query.statements import RankedEdge
from qa_engine.wording import overview
from qa_engine.wording.english import LONGEST_ALONE, LONGEST_LISTED, MOST_LISTED, an, cut, finite, listed, sentence
from qa_engine.wording.pairs import paired, partners
from qa_engine.wording.reading import Particular, is_one
from qa_engine.wording.speech import Speaker, group_in
from qa_engine.wording.tidying import tidied

_MOST_TOLD = 3  # overviews or paths
_LONGEST_ASIDE = 40  # characters of a value in brackets


def _untold(rows: Sequence[Row]) -> list[str]:
    left = len(rows) - _MOST_TOLD
    return [f"There {finite('be', left > 1)} {left:,} more."] if left > 0 else []


def _named_one(nodes: Set) -> Named | None:
    """Without the words that said which of its name is meant."""
    parts = conjuncts(nodes.of if isinstance(nodes, Narrowed) else nodes)
    return next((x for x in parts if isinstance(x, Named) and is_one(x)), None)


class Writer:
    """Without `may_say_yes` it only states the fact, as a yes to "is it not open?" could mean either."""

    def __init__(self, speaker: Speaker, may_say_yes: bool = True) -> None:
        self.speaker, self.links, self.may_say_yes = speaker, speaker.links, may_say_yes

    def text(self, result: Result, items: Sequence[Item] = ()) -> str:
        """`items` hold the evidence that was added for those rows that are shown."""
        if result.parts:
            return self._several(result.parts)
        return self._said(result, items) if result.rows else self._nothing(result.head)

    def _several(self, parts: Sequence[Result]) -> str:
        described = [(x, x.rows[0].node) for x in parts if isinstance(x.head, forms.Summary) and len(x.rows) == 1]
        if len(parts) == len(described) == 2 and len({node and node.label for _, node in described}) == 1:
            groups = [x.neighbours[node.id] for x, node in described if node]
            return overview.side_by_side(self.speaker, [x.rows[0] for x in parts], groups)
        # The reason for a replacement says what replaced what.
        explained = [{row.node for row in x.rows} for x in parts if isinstance(x.head, forms.WhyReplaced) and x.rows]
        told = (x for x in parts if not (isinstance(x.head, forms.Nodes) and {y.node for y in x.rows} in explained))
        return " ".join(dict.fromkeys(map(self.text, told)))

    def _said(self, result: Result, items: Sequence[Item]) -> str:
        head, rows, speaker = result.head, result.rows, self.speaker
        match head:
            case forms.Nodes(of=Best() as best):
                return self._best(best, rows, result.total)
            case forms.Nodes():
                return self._nodes(tidied(head.of), rows, result.total)
            case forms.Count():
                return f"{self.counted(head.of, rows[0].value)}: {self._names(result.members, rows[0].value)}."
            case forms.Total():
                return sentence(f"{speaker.head(head)} is {cut(rows[0].value, LONGEST_ALONE)}")
            case forms.Whether():
                return self.affirmed(self._claim(head, result.members))
            case forms.Values() if len(rows) == 1:
                return self._value(head, rows[0], items) + self._valueless(head, rows)
            case forms.Summary():
                told = (overview.overview(speaker, x, result.neighbours[x.node.id]) for x in rows if x.node)
                return " ".join([*islice(told, _MOST_TOLD), *_untold(rows)])
            case forms.Connection():
                return " ".join([*map(self._path, rows[:_MOST_TOLD]), *_untold(rows)])
            case forms.WhyReplaced():
                return " ".join(self._replacement(row) for row in rows[:MOST_LISTED])
        return self._figures(head, rows, result.total)

    def affirmed(self, claim: str) -> str:
        if self.may_say_yes:
            return f"Yes, {claim}."
        return sentence(claim) if claim.startswith(("there ", "all ", "both ", "only ", "the ")) else f"{claim}."

    def _claim(self, head: forms.Whether, members: Sequence[EvidenceNode]) -> str:
        claim = self.speaker.claim(head)
        if is_one(head.subject) or head.every:
            return claim
        is_whole = len(members) <= MOST_LISTED
        names = self._names(members) if is_whole else f"{', '.join(map(self.speaker.name, members[:3]))} and others"
        if claim.startswith("there are "):
            is_named = any(isinstance(x, Particular) for x in conjuncts(head.of))
            one, some = ("one", "there are some") if is_named else (an(self.speaker.bare(head.of, many=False)), claim)
            return f"{some if members[1:] else f'there is {one}'}: {names}"
        return f"{names} {self.speaker.beyond(head.of, head.subject, len(members) > 1)}"

    def counted(self, nodes: Set, count: float) -> str:
        """ "Tongs has 2 open tickets"."""
        speaker, nodes, many = self.speaker, tidied(nodes), count != 1
        if group := group_in(nodes):
            claim = speaker.beyond(nodes, group, many)
            return f"{count:,} of them {claim}" if conjuncts(nodes)[1:] else f"There {finite('be', many)} {count:,}"
        match [x for x in conjuncts(nodes) if not forms.is_test(x)]:
            case [Hop() as hop] if holder := _named_one(hop.target):
                return self._held(holder, hop, forms.without(nodes, hop), count)
        return f"There {finite('be', many)} {count:,} {speaker.bare(nodes, many)}"

    def _held(self, holder: Named, hop: Hop, rest: Set, count: float) -> str:
        speaker = self.speaker
        if hop.link.rank or speaker.is_aboutness(hop.link):
            return f"{count:,} {speaker.bare(rest, count != 1)} {speaker.predicate(hop, count != 1)}"
        back = Hop(holder.labels, hop.link.inverse, rest, hop.depth)
        return f"{speaker.phrase(holder)} {speaker.amounted(back, f'{count:,}', many=False)}"

    def _nothing(self, head: forms.Head) -> str:
        speaker = self.speaker
        match head:
            case forms.Whether():
                return f"The graph holds no evidence that {speaker.claim(head)}."
            case forms.Count() | forms.Nodes():
                return self._none(tidied(head.of))
            case forms.Values(measure=Stored()):
                noun = speaker.measure(head.measure, head.of.labels)
                return f"The graph records no {noun} for {speaker.inner(head.of)}."
        return f"The graph holds no evidence of {speaker.head(head)}."

    def _none(self, nodes: Set) -> str:
        speaker = self.speaker
        # "None has no owner" would be hard to read.
        if (
            (group := group_in(nodes))
            and conjuncts(nodes)[1:]
            and not any(isinstance(x, Not) for x in conjuncts(nodes))
        ):
            both = " nor ".join(map(speaker.name, group.nodes))
            none = f"Neither {both}" if len(group.nodes) == 2 else f"None of {speaker.phrase(group)}"
            return f"{none} {speaker.beyond(nodes, group, many=False)}, as far as the graph records."
        if isinstance(nodes, Best):  # its set may have nodes, which lack the measure or are too few
            return f"The graph holds no evidence of {speaker.phrase(nodes)}."
        is_whole = isinstance(nodes, Hop) and nodes.link.subjects <= nodes.labels and not nodes.link.rank
        if is_whole and isinstance(nodes, Hop) and nodes.depth == "direct" and is_one(nodes.target):
            lack = speaker.lack(nodes.link)
            if lack and not nodes.link.forward:
                return f"The graph records {lack} for {speaker.phrase(nodes.target)}."
        return f"The graph records no {speaker.bare(nodes, True)}."

    def _names(self, nodes: Sequence[EvidenceNode], total: int = 0) -> str:
        return listed([self.speaker.name(node) for node in nodes[:MOST_LISTED]], total=total or len(nodes))

    def _owner_of(self, row: Row) -> str:
        return self.speaker.name(row.node) if row.node else cut(list((row.details or {}).values()), LONGEST_LISTED)

    def _nodes(self, nodes: Set, rows: Sequence[Row], total: int) -> str:
        def name(row: Row) -> str:
            return self._owner_of(row) + self._aside(row, nodes)

        speaker, many = self.speaker, total > 1
        names = listed([name(row) for row in rows[:MOST_LISTED]], total=total)
        if (group := group_in(nodes)) and conjuncts(nodes)[1:]:
            return f"Of those, {names} {speaker.beyond(nodes, group, many)}."
        if isinstance(nodes, Hop) and (one := _named_one(nodes.target)):
            clause = speaker.clause(names, many, nodes.link, speaker.phrase(one), False)
            if nodes.depth == "direct" or not any(row.distance > 1 for row in rows):
                return f"{clause}."
            return f"{clause}, {'indirectly' if nodes.depth == 'indirect' else 'directly or indirectly'}."
        if isinstance(nodes, Hop) and total <= MOST_LISTED and (pairs := paired(speaker, nodes, rows, name)):
            return pairs
        return sentence(f"{speaker.phrase(nodes, many)} {finite('be', many)} {names}")

    def _best(self, best: Best, rows: Sequence[Row], total: int) -> str:
        speaker, many, field = self.speaker, total > 1, self.speaker.field_of(best)
        is_choice = any(isinstance(x, Named | forms.Or) for x in conjuncts(field))
        if (
            best.count != 1
            or best.per
            or isinstance(best.measure, Far)
            or (speaker.superlative(best) and not is_choice)
        ):
            names = listed([self._owner_of(x) + self._placed(x, best) for x in rows[:MOST_LISTED]], total=total)
            return sentence(f"{speaker.phrase(best, many)} {finite('be', many)} {names}")
        names = listed([self._owner_of(row) + self._status(row, best.of) for row in rows[:MOST_LISTED]], total=total)
        figure = self._figure(rows[0], best)
        each = " each" * (many and isinstance(best.measure, Tally))
        claim = f"{names} {speaker.excelling(best, many)}" + f" ({figure}{each})" * bool(figure)
        return f"Of {speaker.among(field)}, {claim}." if conjuncts(field) else f"{claim}."

    def _figure(self, row: Row, best: Best) -> str:
        """The value by which a row is among the best."""
        value, measure = row.measured, best.measure
        if isinstance(measure, Strength) and row.ranks:
            return f"{row.ranks[0].strength:.2f}"
        if isinstance(measure, Stored) and measure.order and isinstance(value, int):
            value = measure.order[value]
        return "" if value is None or isinstance(measure, Far) else cut(value, _LONGEST_ASIDE)

    def _placed(self, row: Row, best: Best) -> str:
        """A row's group, or else its figure."""
        if best.per and row.node and (groups := partners(row.node, best.per, row.proof)):
            return f" ({listed([self.speaker.name(x) for x in groups], 'or')})"
        figure = self._figure(row, best)
        if figure and best.count == 1 and isinstance(best.measure, Stored):
            figure = f"{self.speaker.measure(best.measure, best.labels)} {figure}"
        return (self._status(row, best.of) + f" ({figure})" * bool(figure)).replace(") (", ", ")

    def _aside(self, row: Row, nodes: Set) -> str:
        return f" ({row.ranks[0].strength:.2f})" if row.ranks else self._status(row, nodes)

    def _status(self, row: Row, nodes: Set) -> str:
        """That a node is not in force, where the question did not ask for such."""
        asked = {x.property for x in conjuncts(nodes) if isinstance(x, Test) and x.operator == "in" and not x.value[1:]}
        found = self.speaker.not_in_force(row.node.label, row.columns or {}) if row.node else {}
        return "".join(f" ({cut(value, _LONGEST_ASIDE)})" for name, value in found.items() if name not in asked)

    def _figures(self, head: forms.Head, rows: Sequence[Row], total: int) -> str:
        speaker, what = self.speaker, self.speaker.head(head)
        if isinstance(head, forms.Values):
            noun = speaker.measure(head.measure, head.of.labels)
            what = f"the {plural(noun) if isinstance(head.measure, Stored) else noun} of {speaker.among(head.of)}"
        elif isinstance(head, forms.CountsByValue):
            what = f"{speaker.phrase(head.of)}, by {speaker.measure(head.measure, head.of.labels)}"
        values = [(self._owner_of(row), cut(row.value, LONGEST_LISTED)) for row in rows[:MOST_LISTED]]
        if all(len(value) <= _LONGEST_ASIDE for _, value in values):
            said = listed([f"{owner} ({value})" for owner, value in values], total=total)
        else:
            said = "; ".join(f"{owner}: {value.rstrip('.')}" for owner, value in values)
            said += f"; and {total - len(values):,} more" * (total > len(values))
        return sentence(f"{what}: {said}") + self._valueless(head, rows)

    def _valueless(self, head: forms.Head, rows: Sequence[Row]) -> str:
        if not isinstance(head, forms.Values) or not isinstance(head.of, Named) or len(head.of.nodes) > MOST_LISTED:
            return ""
        names = [
            self.speaker.name(x) for x in head.of.nodes if x.name not in {row.node and row.node.name for row in rows}
        ]
        return f" None is recorded for {listed(names, 'or')}." if names else ""

    def _value(self, head: forms.Values, row: Row, items: Sequence[Item]) -> str:
        speaker, measure = self.speaker, head.measure
        owner, value = self._owner_of(row), cut(row.value, LONGEST_ALONE)
        if isinstance(measure, Tally):
            return f"{owner} {speaker.amounted(measure.hop, value, many=False)}."
        if isinstance(measure, Strength):
            return f"{owner} {speaker.predicate(measure.hop, many=False)} ({measure.hop.link.amount} {row.value:.2f})."
        label = self.links.schema.labels[row.node.label] if row.node else None
        if label and property_of(measure) == label.why and label.why:
            return " ".join([sentence(value), f"That is the recorded reason for {owner}.", *self._behind(row, items)])
        if label and property_of(measure) == label.description and len(value.split()) > 3:
            return f"{owner}: {sentence(value)}"
        return sentence(f"the {speaker.measure(measure, head.of.labels)} of {owner} is {value}")

    def _behind(self, row: Row, items: Sequence[Item]) -> list[str]:
        """Who gave a reason, for what, and where."""
        centre, evidence = row.node, next((x.evidence for x in items if (x.of, x.value) == (row.node, row.value)), None)
        if centre is None or evidence is None:
            return []
        by_id, groups = {node.id: node for node in evidence.nodes}, defaultdict(list)
        for kind in self.links.schema.labels[centre.label].why_evidence:
            for edge in (x for x in evidence.edges if x.type == kind and centre.id in (x.start, x.end)):
                far = by_id[edge.end if edge.start == centre.id else edge.start]
                groups[overview.link_from(self.links, kind, edge.start == centre.id, centre, far)].append(far)
        return [overview.about(self.speaker, "it", link, self._names(x), len(x) > 1) for link, x in groups.items()]

    def _path(self, row: Row) -> str:
        nodes = {x.id: x for x in row.proof if isinstance(x, EvidenceNode)}
        edges = [x.edge if isinstance(x, RankedEdge) else x for x in row.proof if not isinstance(x, EvidenceNode)]
        return "; ".join(self._edge(edge, nodes[edge.start], nodes[edge.end]) for edge in edges) + "."

    def _edge(self, edge: EvidenceEdge, start: EvidenceNode, end: EvidenceNode) -> str:
        link = overview.link_between(self.links, edge.type, start, end)
        return self.speaker.clause(self.speaker.name(start), False, link, self.speaker.name(end), False)

    def _replacement(self, row: Row) -> str:
        nodes = {x.id: x for x in row.proof if isinstance(x, EvidenceNode)}
        edges = (
            x for x in row.proof if isinstance(x, EvidenceEdge) and self.links.schema.relationships[x.type].supersedes
        )
        edge = next(x for x in edges if row.node and x.start == row.node.id)
        reason = cut(row.value, LONGEST_ALONE)
        return f"{self._edge(edge, nodes[edge.start], nodes[edge.end])}. The reason: {sentence(reason)}"
