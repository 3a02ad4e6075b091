"""`qa demo`: the synthetic company, loaded into a tenant or written as a graph file."""

from __future__ import annotations

import shlex
import sys
from typing import TYPE_CHECKING

import click

from qa_engine.cli.common import say
from qa_engine.cli.removing import asking_first, say_removed, yes_option
from qa_engine.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from qa_engine.graph.database import Database, Tenant
    from qa_engine.graph.records import Record

QUESTIONS = (
    "Why did we adopt usage-based pricing for Atlas?",
    "Who knows about Kafka?",
    "Who leads the team that owns Beacon?",
    "What depends on Conduit?",
    "How many open tickets does Atlas have?",
)


@click.command()
@click.option("--seed", type=int, default=1, show_default=True, help="Varies everything around the fixed core.")
@click.option("--scale", type=int, default=1, show_default=True, help="Multiplies the company, up to 1000 times.")
@click.option("--tenant", metavar="NAME", default="demo", show_default=True, help="The graph to load it into.")
@click.option("--print", "print_only", is_flag=True, help="Write it to standard output as a graph file; load nothing.")
@yes_option
def demo(seed: int, scale: int, tenant: str, print_only: bool, yes: bool) -> None:
    """Load Meridian Labs, a synthetic company to try questions on."""
    from qa_engine.synthetic_company import generate

    records = generate(seed, scale)
    if print_only:
        from qa_engine.graph.files.graph_file import encode_record

        sys.stdout.buffer.writelines(encode_record(record, synthetic=True) for record in records)
        return

    from qa_engine.cli.data import staged_progress
    from qa_engine.graph.files.loading import load_records
    from qa_engine.operations import local_call

    database = local_call().database
    replace = _may_replace(database, tenant, seed)
    with staged_progress() as progress:
        report = load_records(
            database,
            records if replace else _lacking(database.tenant(tenant), records),
            tenant=tenant,
            replace=replace,
            synthetic=True,
            confirm=asking_first(yes),
            progress=progress,
        )
    say_removed(report.tenant, report.removed)
    if not replace:
        say(f"The tenant {tenant} holds data of your own, so all that it held stays, even a demo of a larger scale.")
    say(
        f"Loaded Meridian Labs, a synthetic company, into the tenant {report.tenant}: "
        f"{report.nodes:,} nodes and {report.edges:,} edges.\n\nTry:"
    )
    for question in QUESTIONS:
        say(f'  qa ask "{question}" --tenant {shlex.quote(report.tenant)}')
    say("  qa serve    # the web page")


def _may_replace(database: Database, name: str, seed: int) -> bool:
    """An earlier demo is replaced. What a user added to one is kept, and their own tenant is never touched."""
    from qa_engine.synthetic_company import DEFAULT_SEED, SOURCE

    if name not in database.tenant_names():
        return True
    tenant = database.tenant(name)
    if not (nodes := tenant.size()[0]):
        return True
    if tenant.info().synthetic:
        [[generated]] = tenant.read("MATCH (n:Entity) WHERE n.source = $source RETURN count(n)", {"source": SOURCE})
        # No edge says who made it. Under a seed that is not known, the load asks first and says what it removes.
        earlier = next((known for known in (seed, DEFAULT_SEED) if _holds_company(tenant, known)), None)
        if generated == nodes and (earlier is None or not _has_own_edges(tenant, earlier)):
            return True
        if earlier == seed:
            return False
    raise InputError(
        f"The tenant {name} holds data of your own, which this demo would replace. "
        f"Choose another with --tenant, or delete it first with `qa tenants delete {name}`."
    )


def _lacking(tenant: Tenant, records: Iterable[Record]) -> Iterator[Record]:
    """The user may have edited those that the tenant has."""
    from qa_engine.graph.records import Edge, Node
    from qa_engine.graph.server.graph import batches

    for batch in batches(records):
        nodes = tenant.nodes(x.id for x in batch if isinstance(x, Node))
        edges = tenant.edges(x.key for x in batch if isinstance(x, Edge))
        yield from (x for x in batch if not (x.id in nodes if isinstance(x, Node) else x.key in edges))


def _first_nodes(seed: int) -> set[str]:
    """The ids of the company at scale 1, which each further division matches in number."""
    from qa_engine.graph.records import Node
    from qa_engine.synthetic_company import generate

    return {record.id for record in generate(seed) if isinstance(record, Node)}


def _holds_company(tenant: Tenant, seed: int) -> bool:
    ids = _first_nodes(seed)
    return tenant.nodes(ids).keys() == ids


def _has_own_edges(tenant: Tenant, seed: int) -> bool:
    from qa_engine.graph.records import Edge
    from qa_engine.graph.storage.reading import outlines
    from qa_engine.graph.writing.validation import is_computed
    from qa_engine.synthetic_company import generate

    scale, schema = tenant.size()[0] // len(_first_nodes(seed)), tenant.info().schema
    generated = {hash(record.key) for record in generate(seed, scale) if isinstance(record, Edge)}
    edges = (record for record in outlines(tenant.graph) if isinstance(record, Edge))
    return any(hash(edge.key) not in generated and not is_computed(edge, schema) for edge in edges)
