"""Brings a tenant in an older format up to date, when it is first opened.

Its records are written again into a staged graph, so all that the write path derives (indexes, name keys, expertise) is
made afresh. The stage then takes the tenant's place: a migration that is cut off has changed nothing.
"""

from collections.abc import Callable, Iterable

from qa_engine.graph.records import Record, no_progress
from qa_engine.graph.server.graph import Graph
from qa_engine.graph.storage import reading
from qa_engine.graph.storage.kept import kept_nodes, write_kept_nodes
from qa_engine.graph.storage.meta import FORMAT_VERSION, TenantInfo
from qa_engine.graph.writing.filling import fill
from qa_engine.graph.writing.spool import Spool
from qa_engine.graph.writing.staging import staged
from qa_engine.graph.writing.writer import Writer
from qa_engine.schema import Schema

# Takes every node and then every edge, and gives them as the next format has them.
Step = Callable[[Iterable[Record], Schema], Iterable[Record]]

# The steps out of each format, for records that must themselves change. Format 2 differs only in what is derived.
MIGRATIONS: dict[int, tuple[Step, ...]] = {1: ()}


def migrated(records: Iterable[Record], schema: Schema, version: int) -> Iterable[Record]:
    for older in range(version, FORMAT_VERSION):
        for step in MIGRATIONS[older]:
            records = step(records, schema)
    return records


def migrate(graph: Graph, old: TenantInfo) -> None:
    """The caller holds the tenant's lock."""
    with Spool(old.schema, strict=False) as spool:
        spool.fill((0, record) for record in migrated(reading.all_records(graph), old.schema, old.format))
        with staged(graph, old.schema) as (stage, info):
            fill(Writer(stage, info, spool.labels), spool, old.synthetic, no_progress)
            write_kept_nodes(stage, kept_nodes(graph))
    graph.connection.tidy_log(graph.key)
