"""Deleting nodes from a graph that has outgrown its first capacity of 16,384 nodes."""

import pytest

from qa_engine.graph.records import Node

_GROW = "UNWIND range(1, $count) AS number CREATE (:_Filler)"


@pytest.mark.parametrize("before", [17_000, 16_300], ids=["earlier", "in the same write"])
def test_a_deleted_node_leaves_its_labels(tenant, before):
    tenant.apply(nodes=[Node(f"team:{name}", ("Team",), {"name": name}) for name in ("tax", "cart")])
    tenant.graph.write(_GROW, {"count": before})
    more = [Node(f"topic:{number}", ("Topic",), {"name": f"t{number}"}) for number in range(200)]
    tenant.apply(nodes=more, remove_nodes=["team:tax"])
    assert tenant.graph.collect("MATCH (n:Team) RETURN collect(n.name)") == ["cart"]
    assert len(tenant.graph.collect("MATCH (n:Entity) RETURN collect(n.name)")) == 201
