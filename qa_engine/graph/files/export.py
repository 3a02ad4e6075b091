"""A tenant as a graph file: nodes by id, then edges by start, type and end, so the same graph gives the same bytes."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import IO

from qa_engine.errors import QAError
from qa_engine.graph.files.graph_file import encode_record
from qa_engine.graph.records import Node, Progress, Record, no_progress
from qa_engine.graph.server.connection import ReadOnlyError
from qa_engine.graph.server.graph import batches
from qa_engine.graph.storage.kept import KeptNode, kept_nodes
from qa_engine.graph.storage.meta import TenantInfo
from qa_engine.graph.tenant import Tenant
from qa_engine.graph.writing.hearsay import as_imported


def export_graph(tenant: Tenant, stream: IO[bytes], progress: Progress | None = None) -> None:
    with snapshot(tenant, progress or no_progress, mark_imported=True) as (_, _, lines):
        stream.writelines(lines)


@contextmanager
def snapshot(
    tenant: Tenant, progress: Progress, *, mark_imported: bool
) -> Iterator[tuple[TenantInfo, list[KeptNode], Iterator[bytes]]]:
    """The tenant's lines as of one moment. Writers wait while they are read, but not for whoever takes them."""
    try:
        # A database with no name is a temporary file, which sorts more lines than fit in memory.
        with closing(sqlite3.connect("")) as sorter:
            sorter.execute("CREATE TABLE lines (position BLOB, line BLOB)")
            with ExitStack() as stack:
                locked = False
                with suppress(ReadOnlyError):  # A replica has no lock to take.
                    stack.enter_context(tenant.locked())
                    locked = True
                info, size, kept, done = tenant.info(), tenant.size(), kept_nodes(tenant.graph), 0
                for records in batches(tenant.records()):
                    if mark_imported and info.schema.has_memory:
                        records = [as_imported(record) if isinstance(record, Node) else record for record in records]
                    rows = [(_position(record), encode_record(record, info.synthetic)) for record in records]
                    sorter.executemany("INSERT INTO lines VALUES (?, ?)", rows)
                    done += len(rows)
                    progress("Reading", done, sum(size))
                if not locked and (done != sum(size) or tenant.size() != size):
                    raise QAError(f"Tenant {tenant.name!r} changed while it was read. Try again, or use the primary.")
            yield info, kept, (line for (line,) in sorter.execute("SELECT line FROM lines ORDER BY position"))
    except sqlite3.Error as error:
        raise QAError(f"Cannot sort the export in the temporary folder (TMPDIR): {error}.") from None


def _position(record: Record) -> bytes:
    return ("\0".join(("0", record.id) if isinstance(record, Node) else ("1", *record.key))).encode()
