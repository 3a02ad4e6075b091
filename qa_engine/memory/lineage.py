"""Chains of SUPERSEDES edges. A memory has one successor at most, so following every path costs no more than one."""

from collections.abc import Iterable
from typing import NamedTuple

from qa_engine.graph.database import Tenant
from qa_engine.memory.results import Ref
from qa_engine.workspace.base import keys_of
from qa_engine.workspace.trace import Trace

_START = "MATCH (m:Entity) WHERE m._k IN $keys WITH m"
_LINK = "RETURN DISTINCT new._id, new.name, old._id, old.name, r.reason, r.at"
_LATER = f"{_START} MATCH (m)<-[:SUPERSEDES*0..]-(old) WITH DISTINCT old MATCH (old)<-[r:SUPERSEDES]-(new) {_LINK}"
_EARLIER = f"{_START} MATCH (m)-[:SUPERSEDES*0..]->(new) WITH DISTINCT new MATCH (new)-[r:SUPERSEDES]->(old) {_LINK}"


class Link(NamedTuple):
    new: Ref
    old: Ref
    reason: str | None
    at: str | None


class Lineage:
    """The successors of some memories and, on request, everything else in their chains."""

    def __init__(self, tenant: Tenant, ids: Iterable[str], trace: Trace | None = None, *, whole: bool = False) -> None:
        self.links: dict[str, Link] = {}  # by the id of the older memory
        ids = list(ids)
        trace = trace or Trace()
        if ids:
            self._read(tenant, trace, _LATER, ids)
        if ids and whole:
            self._read(tenant, trace, _EARLIER, sorted({self.head(node_id) for node_id in ids}))

    def _read(self, tenant: Tenant, trace: Trace, cypher: str, ids: list[str]) -> None:
        rows = trace.read(tenant, cypher, {"keys": keys_of(ids)})
        for new_id, new_text, old_id, old_text, reason, at in sorted(rows, key=lambda row: (str(row[5]), row[0])):
            self.links[old_id] = Link(Ref(new_id, "Memory", new_text), Ref(old_id, "Memory", old_text), reason, at)

    def onward(self, node_id: str) -> list[Link]:
        """From this memory to the newest in its chain. A graph file may hold a cycle, which ends the walk."""
        chain: list[Link] = []
        seen = {node_id}
        while (link := self.links.get(node_id)) and link.new.id not in seen:
            chain.append(link)
            node_id = link.new.id
            seen.add(node_id)
        return chain

    def head(self, node_id: str) -> str:
        chain = self.onward(node_id)
        return chain[-1].new.id if chain else node_id

    def family(self, node_id: str) -> list[tuple[str, str, Link]]:
        """The other memories of its chain, nearest first: each with the one it is reached from, and the link."""
        neighbours: dict[str, list[tuple[str, Link]]] = {}
        for link in self.links.values():
            neighbours.setdefault(link.new.id, []).append((link.old.id, link))
            neighbours.setdefault(link.old.id, []).append((link.new.id, link))
        found: list[tuple[str, str, Link]] = []
        queue, seen = [node_id], {node_id}
        for current in queue:
            for other, link in neighbours.get(current, []):
                if other not in seen:
                    seen.add(other)
                    queue.append(other)
                    found.append((other, current, link))
        return found
