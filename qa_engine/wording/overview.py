"""Tells what is recorded about a node, or about two side by side."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from qa_engine.answer import EvidenceNode
from qa_engine.english import plural
from qa_engine.forms import Link
from qa_engine.forms.links import Links
from qa_engine.query.rows import Neighbours, Row
from qa_engine.wording.english import LONGEST_LISTED, an, cut, finite, listed, sentence
from qa_engine.wording.speech import Speaker

_MOST_NAMED = 3  # of one relationship


@dataclass
class _Related:
    """A node's neighbours along one link, under the singular noun for them, if they have one."""

    link: Link
    title: str | None
    first: list[EvidenceNode] = field(default_factory=list)
    count: int = 0


def link_between(links: Links, kind: str, start: EvidenceNode, end: EvidenceNode) -> Link:
    """The link whose words fit these ends: a type that memory shares has words for each side."""
    ways = (x for x in links.all if x.steps == links.of_type[kind].steps and x.table)
    fitting = [x for x in ways if start.label in x.subjects and end.label in x.objects]
    return next((x for x in fitting if x.table and (x.table.verbs or x.table.inverse_verbs)), links.of_type[kind])


def link_from(links: Links, kind: str, outgoing: bool, centre: EvidenceNode, far: EvidenceNode) -> Link:
    return link_between(links, kind, centre, far) if outgoing else link_between(links, kind, far, centre).inverse


def about(speaker: Speaker, centre: str, link: Link, others: str, many: bool) -> str:
    clause = speaker.clause(centre, False, link, others, many)
    return sentence(clause) if clause.startswith("it ") else f"{clause}."


def overview(speaker: Speaker, row: Row, groups: Sequence[Neighbours]) -> str:
    node = row.node
    assert node is not None
    said = [f"{speaker.name(node)} is {an(speaker.noun(frozenset([node.label]), many=False))}."]
    said += [sentence(f"{noun}: {value}") for noun, value in _properties(speaker, node, row).items()]
    again = node.name if node.label in speaker.links.personal else "it"
    for each in _related(speaker, node, groups).values():
        names = _names(speaker, each)
        if each.title:
            said.append(sentence(f"{plural(each.title) if each.count > 1 else each.title}: {names}"))
        else:
            said.append(about(speaker, again, each.link, names, each.count > 1))
    return " ".join(said)


def side_by_side(speaker: Speaker, rows: Sequence[Row], groups: Sequence[Sequence[Neighbours]]) -> str:
    """For two nodes of one label: what differs, and then what is the same."""
    nodes = [row.node for row in rows if row.node]
    related = [_related(speaker, node, own) for node, own in zip(nodes, groups, strict=True)]
    first, second = (_properties(speaker, node, row) for node, row in zip(nodes, rows, strict=True))
    facts = {noun: (first.get(noun, "not recorded"), second.get(noun, "not recorded")) for noun in first | second}
    for key, each in (related[0] | related[1]).items():
        sides = [x.get(key, _Related(each.link, None)) for x in related]
        is_brief = all(x.count <= 2 for x in sides) and each.first[0].label not in speaker.links.titled
        one, other = ((_names(speaker, x) if is_brief else f"{x.count:,}") if x.count else "none" for x in sides)
        facts[_heading(speaker, each)] = one, other
    said = [f"{' versus '.join(map(speaker.name, nodes))}."]
    said += [sentence(f"{noun}: {_set_off(x)} versus {_set_off(y)}") for noun, (x, y) in facts.items() if x != y]
    if same := [f"{noun} ({x})" for noun, (x, y) in facts.items() if x == y]:
        said.append(f"They are alike in {listed(same)}.")
    return " ".join(said)


def _set_off(value: str) -> str:
    return f"“{value[:-1]}”" if value.endswith(".") else value


def _heading(speaker: Speaker, related: _Related) -> str:
    if related.title:
        return plural(related.title)
    verb, opposite = speaker.verb(related.link, plainest=True)
    said = finite(verb, True, speaker.is_past(related.link))
    return f"{speaker.noun(frozenset([related.first[0].label]))} that {f'{said} them' if opposite else f'they {said}'}"


def _properties(speaker: Speaker, node: EvidenceNode, row: Row) -> dict[str, str]:
    details, labels = row.details or {}, frozenset([node.label])
    names = (x for x in speaker.schema.labels[node.label].properties if x in details)
    return {speaker.property_noun(labels, x): cut(details[x], LONGEST_LISTED) for x in names}


def _related(speaker: Speaker, node: EvidenceNode, groups: Sequence[Neighbours]) -> dict[object, _Related]:
    links, found = speaker.links, dict[object, _Related]()
    # What memory holds is no fact, and is added with its author.
    for group in (x for x in groups if x.first[0].label in links.domain or node.label not in links.domain):
        far = frozenset([group.first[0].label])
        link = link_from(links, group.type, group.outgoing, node, group.first[0])
        is_implied = speaker.is_implied(link.inverse, far, frozenset([node.label])) and not link.rank
        title = speaker.role(link.inverse, many=False) or (speaker.noun(far, many=False) if is_implied else None)
        related = found.setdefault((link, title), _Related(link, title))
        related.first += group.first
        related.count += group.count
    return found


def _names(speaker: Speaker, related: _Related) -> str:
    shown = related.first if related.count <= _MOST_NAMED + 1 else related.first[:_MOST_NAMED]
    return listed([speaker.name(node) for node in shown], total=related.count)
