"""All that is known of one person, team, package or path. Its lists are run as questions are, so the two agree."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from qa_engine.answer import EvidenceEdge, EvidenceNode, Item
from qa_engine.answering.choosing import execute
from qa_engine.answering.setting import Setting
from qa_engine.errors import InputError
from qa_engine.explore.nodes import summaries
from qa_engine.explore.results import NodeSummary
from qa_engine.forms import Hop, Named, Nodes, Not, Set, Test, both, either
from qa_engine.graph.records import Node
from qa_engine.naming import node_key
from qa_engine.places import terms
from qa_engine.query.evidence import items_of
from qa_engine.query.lookup import NODE_COLUMNS, as_text, evidence_node

_SHOWN = ("date", "author", "commit", "status", "url")


class Listing(NamedTuple):
    """The nodes from which a relationship leads to the subject; with "<", to which one leads from it."""

    ways: tuple[str, ...]
    labels: tuple[str, ...] = ()


LISTINGS = {
    "owners": Listing(("OWNS",)),
    "reviewers": Listing(("REVIEWS",)),
    "leads": Listing(("LEADS",)),
    "members": Listing(("MEMBER_OF",)),
    "teams": Listing(("<MEMBER_OF", "<LEADS")),
    "manager": Listing(("<REPORTS_TO",)),
    "reports": Listing(("REPORTS_TO",)),
    "owned": Listing(("<OWNS",)),
    "workers": Listing(("WORKS_ON",)),
    "projects": Listing(("<WORKS_ON",), ("Project",)),
    "expertise": Listing(("<KNOWS_ABOUT",), ("Topic",)),
    "dependencies": Listing(("<DEPENDS_ON",), ("Project",)),
    "libraries": Listing(("<DEPENDS_ON",), ("Library",)),
    "dependents": Listing(("DEPENDS_ON",)),
    "contents": Listing(("<CONTAINS",)),
    "commits": Listing(("CHANGED", "<COMMITTED")),
    "decisions": Listing(("<HAS_DECISION", "MADE_BY"), ("Decision",)),
    "documents": Listing(("REFERENCES", "<AUTHORED"), ("Document",)),
    "tickets": Listing(("FOR_PROJECT", "ASSIGNED_TO"), ("Ticket",)),
    "memories": Listing(("ABOUT",), ("Memory",)),
    "lessons": Listing((), ("Lesson",)),
}


class Entry(msgspec.Struct, omit_defaults=True):
    """`edge` joins the node to the subject, where one does."""

    node: NodeSummary
    facts: dict[str, Any]
    edge: EvidenceEdge | None = None
    strength: float | None = None


class Section(msgspec.Struct):
    total: int
    entries: list[Entry]


class Profile(msgspec.Struct):
    """`sections` holds the first page of each list that is not empty. `within` is what holds a path."""

    node: NodeSummary
    properties: dict[str, Any]
    within: list[NodeSummary]
    sections: dict[str, Section]


class Subject:
    def __init__(self, setting: Setting, node_id: str) -> None:
        stored = setting.tenant.nodes([node_id]).get(node_id)
        if stored is None:
            raise InputError(f"Tenant {setting.tenant.name!r} has no node with the id {node_id!r}.")
        self.setting, self.stored = setting, stored
        [self.summary] = summaries(setting.tenant, [node_id])
        node = EvidenceNode(node_id, self.summary.label, self.summary.name)
        self.named = Named(frozenset([node.label]), (node,))

    def reached(self, way: str, labels: tuple[str, ...] = (), target: Set | None = None) -> Set | None:
        """None where the schema has no such relationship for this kind of node."""
        links, target = self.setting.links, target or self.named
        if way.removeprefix("<") not in links.of_type:
            return None
        link = links.step(way)
        fitting = link.subjects.intersection(labels or link.subjects)
        return Hop(fitting, link, target) if fitting and link.objects & target.labels else None

    def places(self) -> list[EvidenceNode]:
        """Where its commits are looked for: a team stands for what it owns."""
        if self.summary.label in terms.PLACES:
            return list(self.named.nodes)
        owned = self.reached("<OWNS") if self.summary.label == "Team" else None
        result = execute(self.setting, Nodes(owned)).result if owned else None
        rows = result.page(0, result.total) if result else []
        return [row.node for row in rows if row.node and row.node.label in terms.PLACES]


def profile(subject: Subject, limit: int) -> Profile:
    sections = {name: section(subject, name, offset=0, limit=limit) for name in LISTINGS}
    properties = {name: value for name, value in subject.stored.properties.items() if name != "name"}
    return Profile(subject.summary, properties, _within(subject), {x: y for x, y in sections.items() if y.total})


def section(subject: Subject, name: str, *, offset: int, limit: int) -> Section:
    if name not in LISTINGS:
        raise InputError(f"section: It is one of {', '.join(LISTINGS)}.")
    ways = list(filter(None, _ways(subject, name)))
    if not ways:
        return Section(0, [])
    outcome = execute(subject.setting, Nodes(either(ways)))
    items = {item.id: item for item in items_of(outcome.result, limit, outcome.statements, offset) if item.id}
    tenant = subject.setting.tenant
    stored = tenant.nodes(items)
    entries = [_entry(subject, node, items[node.id], stored[node.id]) for node in summaries(tenant, list(items))]
    return Section(outcome.result.total, entries)


def _ways(subject: Subject, name: str) -> Iterator[Set | None]:
    listing, label = LISTINGS[name], subject.summary.label
    has_commits = subject.setting.info.schema.has_repositories
    if name in ("workers", "projects") and has_commits:
        return  # Its activity says who works where.
    if name == "reviewers" and not _has_reviewers(subject):
        return
    for nodes in filter(None, (subject.reached(way, listing.labels) for way in listing.ways)):
        yield _outside(subject, nodes) if name in ("dependencies", "dependents") else nodes
    if name == "commits" and label == "Team" and has_commits and (places := _together(subject.places())):
        yield subject.reached("CHANGED", target=places)
    elif name in ("decisions", "documents") and label in terms.PLACES and "path" in subject.stored.properties:
        yield _together(_written_under(subject, listing.labels[0]))
    elif name == "lessons":
        yield _together(_lessons_naming(subject))


def _outside(subject: Subject, projects: Set) -> Set:
    """A repository stands for its packages, and what they need of each other is no dependency of the whole."""
    if "head" not in subject.stored.properties:
        return projects
    own = Test(projects.labels, "repository", "in", (subject.stored.properties.get("repository"),))
    return both(projects, Not(projects.labels, own))


def _together(nodes: list[EvidenceNode]) -> Set | None:
    return Named(frozenset(node.label for node in nodes), tuple(nodes), together=True) if nodes else None


def _has_reviewers(subject: Subject) -> bool:
    """A question falls back on the owners, who have a list of their own here."""
    cypher = "MATCH (n:Entity {_k: $key}) WITH n MATCH (n)<-[:REVIEWS]-(reviewer) RETURN 1 LIMIT 1"
    return bool(subject.setting.tenant.read(cypher, {"key": node_key(subject.summary.id)}))


def _written_under(subject: Subject, label: str) -> list[EvidenceNode]:
    place = {key: subject.stored.properties.get(key) for key in ("repository", "path")}
    rows = subject.setting.tenant.graph.collect(
        f"MATCH (n:{label}) WHERE n.repository = $repository AND (toString(n.path) + '/') STARTS WITH ($path + '/') "
        f"RETURN collect([{NODE_COLUMNS}])",
        place,
    )
    return [evidence_node(*row) for row in rows]


def _lessons_naming(subject: Subject) -> list[EvidenceNode]:
    """No edge leads from a lesson to what it is about, so the name is looked for in it, its problem and its tasks."""
    names = [subject.summary.name, *subject.stored.properties.get("aliases", ())]
    mention = re.compile(rf"(?<![\w-])(?:{'|'.join(re.escape(str(name)) for name in names)})(?![\w-])", re.IGNORECASE)
    rows = subject.setting.tenant.graph.collect(
        "MATCH (about)-[:HAS_LESSON]->(n:Lesson) WITH n, collect(about.name) AS texts "
        f"RETURN collect([texts + [n.name], {NODE_COLUMNS}])"
    )
    return [evidence_node(*node) for texts, *node in rows if any(mention.search(str(text)) for text in texts)]


def _within(subject: Subject) -> list[NodeSummary]:
    """From the repository down to the folder that holds it."""
    repository, path = (as_text(subject.stored.properties.get(key)) for key in ("repository", "path"))
    if not (repository and path):
        return []
    parts = path.split("/")
    found = {"repository": repository, "paths": ["/".join(parts[:depth]) for depth in range(1, len(parts))]}
    rows = subject.setting.tenant.read(
        "MATCH (n:Project) WHERE n.repository = $repository AND n.head IS NOT NULL RETURN '' AS path, n._id AS id "
        "UNION MATCH (n:Folder) WHERE n.repository = $repository AND n.path IN $paths "
        "RETURN n.path AS path, n._id AS id",
        found,
    )
    return summaries(subject.setting.tenant, [node_id for _, node_id in sorted(rows)])


def _entry(subject: Subject, node: NodeSummary, item: Item, stored: Node) -> Entry:
    facts = {key: stored.properties[key] for key in _SHOWN if key in stored.properties}
    edges = (edge for edge in item.evidence.edges if {edge.start, edge.end} == {node.id, subject.summary.id})
    return Entry(node, facts, next(edges, None), item.strength)
