"""New graphs. Each is built under another name and renamed into place, so a tenant is never seen half made."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from qa_engine.errors import QAError
from qa_engine.graph.fulltext import indexing
from qa_engine.graph.server.connection import POLL_SECONDS, REWRITE_SECONDS
from qa_engine.graph.server.graph import STAGE_SUFFIX, Graph, StagedGraph
from qa_engine.graph.storage.meta import TenantInfo, read_info, write_info
from qa_engine.schema import Schema

# There is no unique constraint, which some strings crash, and no index on dates, which gets upper bounds wrong.
INDEXES = ("CREATE INDEX FOR (n:Entity) ON (n._k, n._keys, n._words, n._marks)",)
MEMORY_INDEXES = ("CREATE INDEX FOR (n:Memory) ON (n.key, n.fingerprint)",)
# Is given the name of each tenant that a write makes.
on_new_tenant: ContextVar[Callable[[str], None] | None] = ContextVar("on_new_tenant", default=None)


@contextmanager
def staged(live: Graph, schema: Schema) -> Iterator[tuple[StagedGraph, TenantInfo]]:
    """An empty graph that becomes `live` if the block ends well. The caller holds the tenant's lock."""
    delete_stages(live)
    stage = StagedGraph(live)
    try:
        _create_indexes(stage, schema)
        write_info(stage, schema, {}, synthetic=False)
        yield stage, read_info(stage, TenantInfo(schema, "", {}, synthetic=False))
        is_new = not live.exists()
        stage.become(live)
    except BaseException:
        stage.discard()
        raise
    if is_new and (tell := on_new_tenant.get()):
        tell(live.tenant)


def delete_stages(live: Graph) -> None:
    """Delete what loads that were cut off left behind. The caller holds the tenant's lock."""
    for key in live.command("GRAPH.LIST"):
        if key.startswith(live.key + STAGE_SUFFIX):
            Graph(live.connection, live.tenant, key.removeprefix(live.key)).delete()


def _create_indexes(graph: Graph, schema: Schema) -> None:
    for statement in INDEXES + indexing.INDEXES + (MEMORY_INDEXES if schema.has_memory else ()):
        graph.write(statement)
    deadline = time.monotonic() + REWRITE_SECONDS
    while graph.collect("CALL db.indexes() YIELD status WHERE status <> 'OPERATIONAL' RETURN collect(status)"):
        if time.monotonic() > deadline:
            raise QAError("The database did not finish building its indexes.")
        time.sleep(POLL_SECONDS)
    # While CREATE INDEX is in the log, replaying the writes after it takes quadratic time.
    graph.connection.tidy_log(graph.key)
