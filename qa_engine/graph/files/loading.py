"""Loading: validate all of a source, then merge it into a tenant or replace the tenant with it.

A new or replaced tenant is staged, so a load that is cut off is invisible. A merge is written in place, batch by
batch, and one that is cut off completes when it is run again.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from qa_engine.errors import InputError, QAError
from qa_engine.graph.database import Database
from qa_engine.graph.files.graph_file import open_graph_file
from qa_engine.graph.files.replacing import Confirm, Removed, ask_first, memories_of, removed_by
from qa_engine.graph.records import Changes, Node, Progress, Record, no_progress
from qa_engine.graph.server.graph import Graph
from qa_engine.graph.storage import reading
from qa_engine.graph.storage.kept import KeptNode, kept_nodes, write_kept_nodes
from qa_engine.graph.storage.meta import TenantInfo, read_info
from qa_engine.graph.tenant import Tenant
from qa_engine.graph.writing.filling import fill
from qa_engine.graph.writing.hearsay import ProofAudit, as_imported
from qa_engine.graph.writing.spool import Spool
from qa_engine.graph.writing.staging import delete_stages, staged
from qa_engine.graph.writing.updates import check_relabelling
from qa_engine.graph.writing.writer import Writer
from qa_engine.schema import Schema, parse_schema

# After this many changes, the next start is quicker from a snapshot than by replaying them.
CHANGES_WORTH_A_SNAPSHOT = 5000


@dataclass(slots=True)
class LoadReport:
    tenant: str
    nodes: int  # in the tenant afterwards
    edges: int
    changes: Changes
    notes: list[str] = field(default_factory=list)
    removed: Removed = field(default_factory=Removed)  # by a replacement


def load_file(
    database: Database,
    path: str | Path,
    *,
    tenant: str | None = None,
    schema: Schema | None = None,
    replace: bool = False,
    keep_memories: bool = False,
    confirm: Confirm | None = None,
    progress: Progress | None = None,
) -> LoadReport:
    """Load a graph file, or standard input for "-". Without `schema`, a merge keeps the tenant's."""
    target, progress = database.handle(tenant), progress or no_progress
    with open_graph_file(path, progress) as file, Spool(schema or _default_schema(target, replace)) as spool:
        # The lock is not held yet: the file may be a pipe from this tenant's export.
        spool.fill(_as_hearsay(file) if spool.schema.has_memory else file)
        if replace and not spool.node_count and target.graph.exists() and target.size()[0]:
            raise InputError(
                f"{path} holds no nodes, so tenant {target.name!r} was left as it is. "
                "To remove it, use `qa tenants delete`."
            )
        if replace:
            ask_first(confirm, target, spool, keep_memories, progress)
        return commit(
            target,
            spool,
            replace,
            file.synthetic,
            progress,
            schema_given=schema is not None,
            keep_memories=keep_memories,
        )


def load_records(
    database: Database,
    records: Iterable[Record],
    *,
    tenant: str | None = None,
    schema: Schema | None = None,
    replace: bool = False,
    synthetic: bool = False,
    confirm: Confirm | None = None,
    progress: Progress | None = None,
) -> LoadReport:
    target, progress = database.handle(tenant), progress or no_progress
    with Spool(schema or _default_schema(target, replace)) as spool:
        spool.fill((0, record) for record in records)
        if replace:
            ask_first(confirm, target, spool, False, progress)
        return commit(target, spool, replace, synthetic, progress, schema_given=schema is not None)


def commit(
    tenant: Tenant,
    spool: Spool,
    replace: bool,
    synthetic: bool,
    progress: Progress,
    *,
    schema_given: bool = True,
    keep_memories: bool = False,
    kept: Iterable[KeptNode] = (),
) -> LoadReport:
    notes, removed = _notes(spool), Removed()
    with tenant.locked():
        old = tenant.info() if tenant.graph.exists() else None
        same_schema = old is None or old.schema.source == spool.schema.source
        if old is None or replace:
            changes, removed = _replace(tenant, spool, synthetic, keep_memories, kept, progress)
            if not same_schema and not schema_given:
                notes.append("The tenant now has the built-in schema. To keep its own, load again with --schema.")
        elif same_schema:
            delete_stages(tenant.graph)
            changes = _merge(tenant.graph, old, spool, synthetic, progress)
        elif schema_given:
            changes = _merge_under_new_schema(tenant, spool, synthetic or old.synthetic, progress)
            notes.append("The tenant's schema was replaced.")
        else:
            raise QAError(f"The schema of tenant {tenant.name!r} changed while the file was read. Load it again.")
        if sum(changes.as_dict().values()) >= CHANGES_WORTH_A_SNAPSHOT or not same_schema:
            progress("Saving", 0, None)
            try:
                tenant.graph.connection.tidy_log(tenant.graph.key)
            except QAError as error:
                notes.append(f"The load is complete and durable, but: {error}")
        return LoadReport(tenant.name, *tenant.size(), changes, notes, removed)


def _default_schema(tenant: Tenant, replace: bool) -> Schema:
    return tenant.info().schema if not replace and tenant.graph.exists() else parse_schema("", "the built-in schema")


def _as_hearsay(records: Iterable[tuple[int, Record]]) -> Iterator[tuple[int, Record]]:
    """Only a check that ran here is proof: mark a file's outcomes, and refuse a lesson that has none."""
    audit = ProofAudit()
    for line, record in records:
        if isinstance(record, Node):
            audit.node(record, line)
            yield line, as_imported(record)
        else:
            audit.edge(record, line)
            yield line, record
    audit.finish()


def _replace(
    tenant: Tenant, spool: Spool, synthetic: bool, keep_memories: bool, kept: Iterable[KeptNode], progress: Progress
) -> tuple[Changes, Removed]:
    spool.check_ends({})
    with memories_of(tenant, spool, keep_memories) as memories:
        removed = removed_by(tenant, spool, memories)
        with staged(tenant.graph, spool.schema) as (stage, info):
            changes = fill(Writer(stage, info, spool.labels), spool, synthetic, progress)
            write_kept_nodes(stage, kept)
            if memories.node_count:
                _merge(stage.as_filled(), read_info(stage, info), memories, synthetic, progress)
    changes.nodes_removed, changes.edges_removed = sum(removed.nodes.values()), sum(removed.edges.values())
    return changes, removed


def _merge(graph: Graph, info: TenantInfo, spool: Spool, synthetic: bool, progress: Progress) -> Changes:
    stored = reading.stored_labels(graph, spool.outside_ends() | spool.labels.keys(), spool.schema)
    spool.check_ends(stored)
    check_relabelling(graph, spool.schema, stored, spool.labels)
    return fill(Writer(graph, info, stored | spool.labels), spool, synthetic, progress, graph)


def _merge_under_new_schema(tenant: Tenant, spool: Spool, synthetic: bool, progress: Progress) -> Changes:
    """Derived fields depend on the schema, so what is stored is checked and written again, then merged into."""
    with Spool(spool.schema) as stored:
        try:
            stored.fill((0, record) for record in tenant.records())
            stored.check_ends({})
        except InputError as error:
            raise InputError(
                f"Tenant {tenant.name!r} holds data that does not fit the new schema: {error} "
                "To discard what it holds, use --replace."
            ) from None
        with staged(tenant.graph, spool.schema) as (stage, info):
            fill(Writer(stage, info, stored.labels), stored, synthetic, progress)
            write_kept_nodes(stage, kept_nodes(tenant.graph))
            return _merge(stage.as_filled(), read_info(stage, info), spool, synthetic, progress)


def _notes(spool: Spool) -> list[str]:
    notes = []
    if spool.unknown_labels:
        names = ", ".join(name for name, _ in spool.unknown_labels.most_common(10))
        notes.append(
            f"Some nodes have further labels that the schema lacks. They are kept, but not asked about: {names}."
        )
    if spool.repeated_edges:
        notes.append(
            f"Relationships that are given more than once: {spool.repeated_edges:,}. "
            "Each is stored once, and its later properties win."
        )
    return notes
