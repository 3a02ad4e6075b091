import pytest

from qa_engine import Engine
from qa_engine.graph.records import Edge, Node


@pytest.mark.parametrize("removal", [{"remove_nodes": ["bo"]}, {"remove_edges": [("bo", "MEMBER_OF", "loom")]}])
def test_a_relationship_is_lacking_once_its_last_edge_is_removed(database, tenant, removal):
    """The cause rests on FalkorDB's counter of each type's edges."""
    people = [Node(name.lower(), ("Person",), {"name": name}) for name in ("Ada", "Bo")]
    tenant.apply([*people, Node("loom", ("Team",), {"name": "Loom"})], [Edge("bo", "MEMBER_OF", "loom", {})])
    engine = Engine(tenant.name, home=database.home)
    assert engine.ask("Which team is Ada in?").cause == "none_fits"
    tenant.apply(**removal)
    assert engine.ask("Which team is Ada in?").cause == "not_imported"
