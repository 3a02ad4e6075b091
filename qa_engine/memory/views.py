"""Memories as they are shown: with their authors, subjects and versions."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from qa_engine.answer import Evidence, EvidenceEdge, EvidenceNode, Item
from qa_engine.graph.database import Tenant
from qa_engine.memory.lineage import Link
from qa_engine.memory.results import MemoryPage, MemoryView, Ref, Version
from qa_engine.memory.search import View
from qa_engine.memory.trace import Trace
from qa_engine.memory.workspace import GLOBAL_TENANT, keys_of

SOURCES_SHOWN = 3
MEMORIES_SAID = 5

_MEMORIES = """MATCH (m:Entity) WHERE m._k IN $keys WITH m
OPTIONAL MATCH (m)<-[c:CAPTURED]-(s)<-[:RAN]-(a)
WITH m, collect([c.at, a._id, a.name, s._id, s.name, s.session, c.source]) AS sources
OPTIONAL MATCH (m)-[r:ABOUT]->(e)
RETURN m._id, m.name, m.status, m.key, m.author, m.created, m.date, m.superseded_at, sources,
collect([e._id, e._label, e.name, r.inferred])"""
_VERSIONS = """MATCH (m:Entity) WHERE m._k IN $keys WITH m MATCH (m)-[r:SUPERSEDES]-(other)
RETURN m._id, startNode(r) = m, other._id, other.name, r.reason, r.at ORDER BY r.at, other._id"""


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
    sources: list[Source]  # oldest first
    about: dict[Ref, str | None]  # each subject, and how it was inferred if nobody gave it

    @property
    def ref(self) -> Ref:
        return Ref(self.id, "Memory", self.text)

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
    for node_id, text, status, key, author, created, date, superseded_at, captures, subjects in rows:
        sources = sorted((Source(*row) for row in captures if row[1]), key=lambda s: (str(s.at), s.session_id))
        about = {Ref(*row[:3]): row[3] for row in sorted(row for row in subjects if row[0])}
        author = author or (sources[0].agent if sources else None)
        found[node_id] = Memory(
            node_id, text, status or "current", key, author, created, date, superseded_at, sources, about
        )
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
        )
        for memory in read_memories(tenant, ids).values()
    }
    for node_id, is_newer, *version in tenant.read(_VERSIONS, {"keys": keys_of(views)}) if views else []:
        if is_newer:
            views[node_id].supersedes.append(Version(*version))
        else:
            views[node_id].superseded_by = Version(*version)
    return list(views.values())


def newest_memories(tenant: Tenant, view: View, page: dict[str, int]) -> MemoryPage:
    match = f"MATCH (m:Memory) WHERE {view.condition}"
    rows = tenant.read(f"{match} RETURN m._id ORDER BY m.created DESC, m._id SKIP $offset LIMIT $limit", page)
    return MemoryPage(memory_views(tenant, [row[0] for row in rows]), tenant.read(f"{match} RETURN count(m)")[0][0])


def present(items: list[Item], total: int | None = None) -> str:
    """Says whose word each memory is, so that none reads as a fact of the company's graph."""
    sentences = []
    for item in items[:MEMORIES_SAID]:
        details = item.details or {}
        marks = [mark for mark in ("global", "superseded") if details.get(mark) or details.get("status") == mark]
        when = f" on {details['date']}" if details.get("date") else ""
        text = " ".join((item.name or "").split())
        text = text if len(text) <= 300 else text[:299] + "…"
        marked = f" ({', '.join(marks)})" if marks else ""
        reason = f", giving the reason “{details['reason']}”" if details.get("reason") else ""
        sentences.append(f"{details.get('author') or 'an unknown author'} noted{when}{marked}: “{text}”{reason}")
    more = (total or len(items)) - len(sentences)
    said = "; ".join(sentences) + (f"; and {more:,} more" if more else "")
    return f"From memory, not verified: {said}{'' if said.endswith(('.”', '!”', '?”')) else '.'}"
