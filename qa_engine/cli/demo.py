"""`qa demo`: the synthetic company, loaded into a tenant or written as a graph file."""

from __future__ import annotations

import shlex
import sys
from typing import TYPE_CHECKING

import click

from qa_engine.cli.common import say
from qa_engine.errors import InputError

if TYPE_CHECKING:
    from qa_engine.graph.database import Database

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
def demo(seed: int, scale: int, tenant: str, print_only: bool) -> None:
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
        report = load_records(database, records, tenant=tenant, replace=replace, synthetic=True, progress=progress)
    say(
        f"Loaded Meridian Labs, a synthetic company, into the tenant {report.tenant}: "
        f"{report.nodes:,} nodes and {report.edges:,} edges.\n\nTry:"
    )
    for question in QUESTIONS:
        say(f'  qa ask "{question}" --tenant {shlex.quote(report.tenant)}')
    say("  qa serve    # the web page")


def _may_replace(database: Database, name: str, seed: int) -> bool:
    """An earlier demo is replaced. What a user added to one is kept, and their own tenant is never touched."""
    from qa_engine.synthetic_company import SOURCE, generate

    if name not in database.tenant_names():
        return True
    tenant = database.tenant(name)
    own = "MATCH (n:Entity) WHERE coalesce(n.source, '') <> $source RETURN count(n)"
    [[own_nodes]] = tenant.read(own, {"source": SOURCE})
    synthetic = tenant.info().synthetic
    if not own_nodes and (synthetic or not tenant.size()[0]):
        return True

    from qa_engine.graph.records import Node

    core = {record.id for record in generate(seed) if isinstance(record, Node)}
    if synthetic and tenant.nodes(core).keys() == core:
        return False
    raise InputError(
        f"The tenant {name} holds data of your own, which this demo would replace. "
        f"Choose another with --tenant, or delete it first with `qa tenants delete {name}`."
    )
