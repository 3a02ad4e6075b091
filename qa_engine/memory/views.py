"""Memories as they are shown: with their authors, subjects and versions."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from qa_engine.answer import Evidence, EvidenceEdge, EvidenceNode, Item
from qa_engine.graph.database import GLOBAL_TENANT, Tenant
from qa_engine.memory.lineage import Link
from qa_engine.memory.results import Conflict, MemoryPage, MemoryView, Ref, Version
from qa_engine.workspace.base import keys_of
from qa_engine.workspace.trace import Trace

SOURCES_SHOWN = 3
MEMORIES_SAID = 5

_MEMORIES = """MATCH (m:Entity) WHERE m._k IN $keys WITH m
OPTIONAL MATCH (m)<-[c:CAPTURED]-(s)<-[:RAN]-(a)
WITH m, collect([c.at, a._id, a.name, s._id, s.name, s.session, c.source]) AS sources
OPTIONAL MATCH (m)-[:MAY_CONFLICT]-(x)
WITH m, sources, collect([x._id, x.name, x.author, x.status]) AS rivals
OPTIONAL MATCH (m)-[r:ABOUT]->(e)
RETURN m._id, m.name, m.status, m.key, m.author, m.created, m.date, m.superseded_at,
m.pinned, m.captured, m.reviewed, m.retired_by, m.retired_because, m.source, m.rule_file, sources, rivals,
collect([e._id, e._label, e.name, r.inferred])"""
_VERSIONS = """MATCH (m:Entity) WHERE m._k IN $keys WITH m MATCH (m)-[r:SUPERSEDES]-(other)
RETURN m._id, startNode(r) = m, other._id, other.name, r.reason, r.at, coalesce(r.gap, false)
ORDER BY r.at, other._id"""


@dataclass(frozen=True)
class View:
    """Which versions are seen: the current ones, those current at a time, or all that there were by then."""

    history: bool = False
    as_of: str | None = None

    @property
    def condition(self) -> str:
        """`shows` in Cypher, for the node `n`."""
        current = "coalesce(n.status, '') <> 'superseded'"
        if self.as_of is None:
            return "true" if self.history else current
        existed = "coalesce(n.created, '') <= $as_of"
        return existed if self.history else f"{existed} AND ({current} OR n.superseded_at > $as_of)"

    @property
    def parameters(self) -> dict[str, str]:
        return {} if self.as_of is None else {"as_of": self.as_of}

    def shows(self, created: str, superseded: bool, superseded_at: str | None) -> bool:
        if self.as_of is not None and created > self.as_of:
            return False
        if self.history or not superseded:
            return True
        return self.as_of is not None and str(superseded_at or "") > self.as_of


class Source(NamedTuple):
    at: str | None
    agent_id: str
    agent: str
    session_id: str
    session_name: str
    session: str | None
    source: str | None


class Path:
    """Evidence in the making, in the order that it is added and without repeats."""

    def __init__(self) -> None:
        self._nodes: dict[str, EvidenceNode] = {}
        self._edges: dict[tuple[str, str, str], EvidenceEdge] = {}

    def node(self, ref: Ref) -> None:
        self._nodes.setdefault(ref.id, EvidenceNode(ref.id, ref.label, ref.name))

    def edge(self, start: Ref, kind: str, end: Ref, **notes: str | None) -> None:
        self.node(start)
        self.node(end)
        self._edges.setdefault((start.id, kind, end.id), EvidenceEdge(start.id, kind, end.id, **notes))

    def link(self, link: Link) -> None:
        self.edge(link.new, "SUPERSEDES", link.old, reason=link.reason)

    def source(self, source: Source, action: str, made: Ref) -> None:
        session = Ref(source.session_id, "Session", source.session_name)
        self.edge(session, action, made, source=source.source)
        self.edge(Ref(source.agent_id, "Agent", source.agent), "RAN", session)

    def evidence(self) -> Evidence:
        return Evidence(list(self._nodes.values()), list(self._edges.values()))


@dataclass(slots=True)
class Memory:
    id: str
    text: str
    status: str
    key: str | None
    author: str | None
    created: str | None
    date: str | None
    superseded_at: str | None
    pinned: bool | None
    captured: Any
    reviewed: bool | None
    retired_by: str | None
    retired_because: str | None
    source: str | None  # the line of a file of rules
    rule_file: str | None
    sources: list[Source] = field(default_factory=list)  # oldest first
    conflicts: list[Conflict] = field(default_factory=list)
    # Each subject, and how it was inferred if nobody gave it.
    about: dict[Ref, str | None] = field(default_factory=dict)

    @property
    def ref(self) -> Ref:
        return Ref(self.id, "Memory", self.text)

    @property
    def searched(self) -> str:
        """All the words by which it is found."""
        return " ".join([self.text, self.key or "", *(entity.name for entity in self.about)])

    def path(self) -> Path:
        path = Path()
        path.node(self.ref)
        return path

    def add_subject(self, path: Path, entity: Ref) -> None:
        path.edge(self.ref, "ABOUT", entity, inferred=self.about.get(entity))

    def details(self, tenant: Tenant) -> dict[str, Any]:
        details = {
            "author": self.author,
            "date": self.date,
            "created": self.created,
            "status": self.status,
            "key": self.key,
            "superseded_at": self.superseded_at,
            "pinned": self.pinned or None,
            "retired_by": self.retired_by,
            "source": self.source,
            "conflicts": [{"id": other.id, "text": other.text} for other in self.conflicts] or None,
            "sources": len(self.sources) if len(self.sources) > 1 else None,
            "tenant": tenant.name,
            "global": tenant.name == GLOBAL_TENANT or None,
        }
        return {name: value for name, value in details.items() if value is not None}

    def item(self, tenant: Tenant, path: Path, **details: Any) -> Item:
        for source in self.sources[:SOURCES_SHOWN]:
            path.source(source, "CAPTURED", self.ref)
        details = self.details(tenant) | details
        return Item(id=self.id, label="Memory", name=self.text, details=details, evidence=path.evidence())


def read_memories(tenant: Tenant, ids: list[str], trace: Trace | None = None) -> dict[str, Memory]:
    """In the order given. One that has been forgotten meanwhile is left out."""
    found = {}
    rows = (trace or Trace()).read(tenant, _MEMORIES, {"keys": keys_of(ids)}) if ids else []
    for *columns, captures, rivals, subjects in rows:
        memory = found[columns[0]] = Memory(*columns)
        memory.status = memory.status or "current"
        memory.sources = sorted((Source(*row) for row in captures if row[1]), key=lambda s: (str(s.at), s.session_id))
        memory.author = memory.author or (memory.sources[0].agent if memory.sources else None)
        memory.about = {Ref(*row[:3]): row[3] for row in sorted(row for row in subjects if row[0])}
        if memory.status != "superseded":
            current = {row[0]: Conflict(*row[:3]) for row in rivals if row[0] and row[3] != "superseded"}
            memory.conflicts = [current[other] for other in sorted(current)]
    return {node_id: found[node_id] for node_id in ids if node_id in found}


def memory_views(tenant: Tenant, ids: list[str]) -> list[MemoryView]:
    views = {
        memory.id: MemoryView(
            id=memory.id,
            text=memory.text,
            status=memory.status,
            key=memory.key,
            author=memory.author,
            session=memory.sources[0].session if memory.sources else None,
            created=memory.created,
            superseded_at=memory.superseded_at,
            about=list(memory.about),
            supersedes=[],
            superseded_by=None,
            pinned=bool(memory.pinned),
            captured=memory.captured if memory.captured in ("rule", "decision") else None,
            reviewed=bool(memory.reviewed),
            retired_by=memory.retired_by,
            retired_because=memory.retired_because,
            source=memory.source or (memory.sources[0].source if memory.sources else None),
            conflicts=memory.conflicts,
            rule_file=memory.rule_file,
        )
        for memory in read_memories(tenant, ids).values()
    }
    for node_id, is_newer, *version in tenant.read(_VERSIONS, {"keys": keys_of(views)}) if views else []:
        if is_newer:
            views[node_id].supersedes.append(Version(*version))
        else:
            views[node_id].superseded_by = Version(*version)
    return list(views.values())


def newest_memories(tenant: Tenant, conditions: list[str], page: dict[str, int]) -> MemoryPage:
    """`conditions` are Cypher about the memory `n`."""
    match = f"MATCH (n:Memory) WHERE {' AND '.join(conditions)}"
    rows = tenant.read(f"{match} RETURN n._id ORDER BY n.created DESC, n._id SKIP $offset LIMIT $limit", page)
    return MemoryPage(memory_views(tenant, [row[0] for row in rows]), tenant.read(f"{match} RETURN count(n)")[0][0])


def present(items: list[Item], total: int | None = None) -> str:
    """Says whose word each memory is, so that none reads as a fact of the company's graph."""
    sentences = []
    for item in items[:MEMORIES_SAID]:
        details = item.details or {}
        marks = [mark for mark in ("global", "pinned") if details.get(mark)]
        if details.get("status") == "superseded":
            marks.append("retired" if details.get("retired_by") else "superseded")
        marks += [f"may conflict with “{shortened(other['text'], 80)}”" for other in details.get("conflicts", [])[:2]]
        when = f" on {details['date']}" if details.get("date") else ""
        text = shortened(item.name or "", 300)
        marked = f" ({', '.join(marks)})" if marks else ""
        reason = f", giving the reason “{details['reason']}”" if details.get("reason") else ""
        sentences.append(f"{details.get('author') or 'an unknown author'} noted{when}{marked}: “{text}”{reason}")
    more = (total or len(items)) - len(sentences)
    said = "; ".join(sentences) + (f"; and {more:,} more" if more else "")
    return f"From memory, not verified: {said}{'' if said.endswith(('.”', '!”', '?”')) else '.'}"


def shortened(text: str, length: int) -> str:
    """On one line."""
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"
