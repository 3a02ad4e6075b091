from qa_engine.forms.table import Kind
from qa_engine.graph.records import Node
from qa_engine.query.lookup import GraphNames
from qa_engine.query.table_values import GraphValues


def test_a_value_as_long_as_the_longest_spelling_is_found(tenant):
    """The database must count letters, as Python does, and not bytes."""
    texts = ["  ÉTÉ Ü ", "été ü, and more", "Été"]
    tenant.apply([Node(f"p{n}", ("Project",), {"name": f"P{n}", "description": x}) for n, x in enumerate(texts)])
    column = Kind(frozenset({"Project"}), key="description")
    found = GraphValues(tenant, GraphNames(tenant), {}).holding([column], ["été", "été ü"])
    assert found == [(column, "  ÉTÉ Ü "), (column, "Été")]
