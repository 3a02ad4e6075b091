"""What an import did, or would do."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from qa_engine.graph.records import Node
from qa_engine.importers.claims import PART_MARK, Findings, covers
from qa_engine.importers.identity import likely_duplicates
from qa_engine.importers.ledger import LEDGER, Stored
from qa_engine.importers.sync import Plan

MOST_EXAMPLES = 20


@dataclass
class Counts:
    nodes: dict[str, int] = field(default_factory=dict)  # by label
    edges: dict[str, int] = field(default_factory=dict)  # by type
    examples: list[str] = field(default_factory=list)


@dataclass
class Skipped:
    reason: str
    count: int
    examples: list[str]


@dataclass
class ImportReport:
    tenant: str
    dry_run: bool
    sources: list[str]
    added: Counts
    updated: Counts
    removed: Counts
    skipped: list[Skipped]
    duplicates: list[list[str]]  # people who may be one person
    notes: list[str]
    questions: list[str] = field(default_factory=list)

    @property
    def changed(self) -> bool:
        return any(counts.nodes or counts.edges for counts in (self.added, self.updated, self.removed))


def report_on(
    plan: Plan, stored: Stored, sources: Sequence[Findings], fresh: set[str], *, tenant: str, dry_run: bool
) -> ImportReport:
    nodes = stored.nodes | plan.merged.nodes

    def counts(some_nodes: list[Node], keys: list[tuple[str, str, str]]) -> Counts:
        examples = [f"{node.labels[0]} {node.properties['name']}" for node in some_nodes[:MOST_EXAMPLES]]
        for start, type_, end in keys[: MOST_EXAMPLES - len(examples)]:
            examples.append(f"{nodes[start].properties['name']} -{type_}-> {nodes[end].properties['name']}")
        by_label, by_type = Counter(node.labels[0] for node in some_nodes), Counter(key[1] for key in keys)
        return Counts(dict(sorted(by_label.items())), dict(sorted(by_type.items())), examples)

    def differs(node: Node) -> bool:
        return {**node.properties, LEDGER: ""} != {**stored.nodes[node.id].properties, LEDGER: ""}

    gone = set(plan.remove_nodes)
    alike = likely_duplicates(node for node in nodes.values() if node.id not in gone)
    origins = {claim.origin for ledger in stored.ledgers.values() for claim in ledger.claims}
    named = [source.name for source in sources if source.claims or any(covers(source.name, each) for each in origins)]
    return ImportReport(
        tenant=tenant,
        dry_run=dry_run,
        sources=named,
        added=counts(
            [node for node in plan.nodes if node.id not in stored.nodes],
            [edge.key for edge in plan.edges if edge.key not in stored.edges],
        ),
        updated=counts(
            [node for node in plan.nodes if node.id in stored.nodes and differs(node)],
            [edge.key for edge in plan.edges if edge.key in stored.edges],
        ),
        removed=counts([stored.nodes[at] for at in sorted(gone)], sorted(plan.remove_edges)),
        skipped=_skipped(plan, sources),
        duplicates=[list(map(_described, people)) for people in alike if any(each.id in fresh for each in people)],
        notes=[*_namesakes(named, origins), *map(_why_kept, plan.kept[:MOST_EXAMPLES])],
    )


def _skipped(plan: Plan, sources: Sequence[Findings]) -> list[Skipped]:
    places: dict[str, dict[str, None]] = {}
    for source in sources:
        for reason, found in source.skipped.items():
            places.setdefault(reason, {}).update(dict.fromkeys(found))
    for origin, reason, place in plan.merged.unlinked:
        if any(covers(source.name, origin) for source in sources):
            places.setdefault(reason, {})[place] = None
    return [Skipped(reason, len(found), list(found)[:MOST_EXAMPLES]) for reason, found in sorted(places.items())]


def _described(person: Node) -> str:
    return (
        f"{person.properties['name']} ({person.properties.get('email') or person.properties.get('source', person.id)})"
    )


def _why_kept(node: Node) -> str:
    return f"{node.properties['name']} left its source. Its name is kept, as a memory or a loaded edge points at it."


def _namesakes(sources: list[str], origins: set[str]) -> list[str]:
    """A file or folder that was moved is a new source, and the old one's facts stay until they are removed."""
    earlier = sorted({origin.partition(PART_MARK)[0] for origin in origins})
    return [
        f"{old} came from another place. If this replaces it, run: qa import --remove {shlex.quote(old)}"
        for new in sources
        if "#" in new and new.partition(PART_MARK)[0] not in earlier
        for old in earlier
        if old.rpartition("#")[0] == new.rpartition("#")[0]
    ]
