"""Times the web page's reads on a large tenant: `python -m benchmark.explore TENANT`."""

import statistics
import time
from collections.abc import Callable
from functools import partial

import click
import msgspec

from qa_engine.explore.memory_map import memory_map
from qa_engine.explore.neighbourhood import neighbourhood
from qa_engine.explore.nodes import overview, search_nodes
from qa_engine.graph.database import Database
from qa_engine.naming import node_key
from qa_engine.operations import local_call
from qa_engine.operations.explore import MAX_MAP_NODES
from qa_engine.operations.explore_profiles import get_profile, list_activity

RUNS = 9
PAGE = 20


def median_seconds(read: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        read()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


@click.command(help=__doc__)
@click.argument("tenant_name", metavar="TENANT")
def main(tenant_name: str) -> None:
    tenant = Database().tenant(tenant_name)
    by_degree = "MATCH (n:Entity) WITH n, indegree(n) + outdegree(n) AS edges ORDER BY edges DESC, n._k"
    nodes, edges = tenant.size()
    [[hub, hub_edges]], [[usual, usual_edges]] = (
        tenant.read(f"{by_degree} SKIP $skip LIMIT 1 RETURN n._id, edges", {"skip": skip}, timeout=60)
        for skip in (0, nodes // 2)
    )
    name = neighbourhood(tenant, usual, limit=1).node.name
    reads: dict[str, Callable[[], object]] = {
        "one bare indexed hop": partial(
            tenant.read, "MATCH (a:Entity {_k: $key})-->(n) RETURN n._id", {"key": node_key(usual)}
        ),
        "labels and their counts": partial(overview, tenant),
        f"the median node ({usual_edges:,} edges)": partial(neighbourhood, tenant, usual, limit=PAGE),
        f"the largest hub ({hub_edges:,} edges)": partial(neighbourhood, tenant, hub, limit=PAGE),
        "the hub's profile": partial(get_profile, local_call(tenant_name), id=hub, limit=8),
        "the hub's activity": partial(list_activity, local_call(tenant_name), id=hub, limit=8),
        "the memory's map": partial(memory_map, tenant, MAX_MAP_NODES),
        "search for a whole name": partial(search_nodes, tenant, name, limit=PAGE),
        "search that finds nothing": partial(search_nodes, tenant, "zzqx", limit=PAGE),
    }
    click.echo(f"{nodes:,} nodes, {edges:,} edges; median of {RUNS} runs")
    times = {title: median_seconds(read) for title, read in reads.items()}
    unit = next(iter(times.values()))
    for title, seconds in times.items():
        size = len(msgspec.json.encode(reads[title]()))
        click.echo(f"{title:36}{seconds * 1000:8.1f} ms{seconds / unit:8.0f} hops{size / 1000:8.1f} kB")


if __name__ == "__main__":
    main()
