"""What replacing a tenant removes, and the memories that can be carried over instead."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import msgspec

from qa_engine.errors import InputError
from qa_engine.graph.records import MADE_BY_MEMORY, Edge, Node, Progress, Record
from qa_engine.graph.tenant import Tenant
from qa_engine.graph.writing.spool import Spool
from qa_engine.graph.writing.validation import is_computed


@dataclass(slots=True)
class Removed:
    """What a tenant held and its replacement lacks. Computed edges are not counted."""

    nodes: dict[str, int] = field(default_factory=dict)  # by label
    edges: dict[str, int] = field(default_factory=dict)  # by type
    of_memory: int = 0  # those of the nodes that agents recorded: memories, handoffs, plans, lessons and their authors
    overwritten: dict[str, int] = field(default_factory=dict)  # what stays with other properties, by label or type

    def __bool__(self) -> bool:
        return bool(self.nodes or self.edges or self.overwritten)


# Is given the tenant's name and what it would lose, and raises to leave it as it is.
Confirm = Callable[[str, Removed], None]


def ask_first(confirm: Confirm | None, tenant: Tenant, spool: Spool, keep_memories: bool, progress: Progress) -> None:
    """Without the tenant's lock, which must not wait for a person."""
    if confirm is not None:
        spool.check_ends({})
        progress("Comparing", 0, None)
        with memories_of(tenant, spool, keep_memories) as memories:
            if removed := removed_by(tenant, spool, memories):
                confirm(tenant.name, removed)


def removed_by(tenant: Tenant, *spools: Spool) -> Removed:
    if not tenant.graph.exists():
        return Removed()
    schema, nodes, edges, overwritten = tenant.info().schema, Counter[str](), Counter[str](), Counter[str]()
    staying = dict(_digests(node) for spool in spools for batch in spool.node_batches() for node in batch)
    staying.update(_digests(edge) for spool in spools for batch in spool.edge_batches() for edge in batch)
    for record in tenant.records():
        if isinstance(record, Edge) and is_computed(record, schema):
            continue
        key, properties = _digests(record)
        gone, kind = (nodes, record.labels[0]) if isinstance(record, Node) else (edges, record.type)
        if key not in staying:
            gone[kind] += 1
        elif record.properties and staying[key] != properties:
            overwritten[kind] += 1
    of_memory = sum(nodes[label] for label in schema.builtin_labels)
    return Removed(dict(nodes.most_common()), dict(edges.most_common()), of_memory, dict(overwritten.most_common()))


def _digests(record: Record) -> tuple[int, int]:
    """Of what identifies it, and of its properties."""
    properties = {name: value for name, value in record.properties.items() if value is not None}
    key = record.id if isinstance(record, Node) else record.key
    return hash(key), hash(msgspec.json.encode(properties, order="deterministic")) if properties else 0


@contextmanager
def memories_of(tenant: Tenant, replacement: Spool, wanted: bool) -> Iterator[Spool]:
    """What agents recorded in the tenant, with its edges to the nodes that stay. Empty if it is not `wanted`."""
    with Spool(replacement.schema, strict=False) as memories:
        if wanted and tenant.graph.exists():
            memories.fill((0, record) for record in _recorded(tenant, replacement))
        yield memories


def _recorded(tenant: Tenant, replacement: Spool) -> Iterator[Record]:
    own_labels, schema = tenant.info().schema.builtin_labels, replacement.schema
    kept: set[str] = set()
    for record in tenant.records():
        if isinstance(record, Edge):
            others = {record.start, record.end} - kept
            is_recorded = record.start in kept or record.end in kept or _is_association(record)
            if is_recorded and record.type in schema.relationships and others <= replacement.labels.keys():
                yield record
            continue
        is_own_topic = record.properties.get("source") == MADE_BY_MEMORY and record.id not in replacement.labels
        if is_own_topic or not own_labels.isdisjoint(record.labels):
            if not schema.has_memory:
                raise InputError("The memories cannot be kept: the new schema uses one of their labels itself.")
            kept.add(record.id)
            yield record if record.labels[0] in schema.labels else Node(record.id, ("MemoryTopic",), record.properties)


def _is_association(edge: Edge) -> bool:
    """Memory joins the subjects that it has seen together."""
    return edge.type == "RELATED_TO" and "weight" in edge.properties
