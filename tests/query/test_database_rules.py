"""Ways in which FalkorDB would answer wrongly or slowly, which the statements are written to avoid."""

import itertools

from qa_engine import Engine
from qa_engine.graph.files.loading import load_records
from qa_engine.graph.records import Edge, Node
from qa_engine.graph.server.cypher import with_parameters


def engine_with(database, name, records):
    load_records(database, records, tenant=name)
    return Engine(name, home=database.home)


def project(key):
    return Node(key, ("Project",), {"name": key})


def test_a_filter_further_along_does_not_cost_the_anchor_its_index(workshop, ask):
    answer = ask("Which people in Lisbon work on projects that Kiln Works owns?")
    graph = workshop.database.tenant("workshop").graph
    for statement in answer.cypher.split(";\n"):
        plan = "\n".join(graph.command("GRAPH.EXPLAIN", graph.key, with_parameters(statement, answer.parameters)))
        assert "Index Scan" in plan
        assert "Label Scan" not in plan
        assert "All Node Scan" not in plan


def test_a_closure_does_not_walk_every_path(database, tenant_name):
    """Thirty stacked diamonds have a thousand million paths."""
    layers = [["Top"], *([f"Left{n}x", f"Right{n}x"] for n in range(30))]
    edges = [Edge(a, "DEPENDS_ON", b) for upper, lower in itertools.pairwise(layers) for a in upper for b in lower]
    engine = engine_with(database, tenant_name, [*map(project, itertools.chain(*layers)), *edges])
    answer = engine.ask("What does Top depend on?", limit=100)
    assert answer.total == 60
    assert len(answer.answers[-1].evidence.edges) == 30


def test_a_cycle_gives_evidence_in_order_and_no_node_depends_on_itself(database, tenant_name):
    ring = ["Xan", "Yew", "Zed"]
    edges = [Edge(a, "DEPENDS_ON", b) for a, b in itertools.pairwise([*ring, "Xan"])]
    answer = engine_with(database, tenant_name, [*map(project, ring), *edges]).ask("What does Xan depend on?")
    assert [item.id for item in answer.answers] == ["Yew", "Zed"]
    assert [(x.start, x.end) for x in answer.answers[1].evidence.edges] == [("Xan", "Yew"), ("Yew", "Zed")]


def test_a_missing_property_fails_a_test_and_its_opposite_and_sorts_nowhere(found):
    assert "bare" not in found("Which tickets are open?") + found("Which tickets are not open?")
    assert found("Which is the newest ticket?") == ["k12"]
    assert found("Who is not in Lisbon?") == ["bo", "dita"]


def test_a_name_is_found_by_several_common_words(database, tenant_name):
    """A list test that uses an outer node matches nothing if it stands in a WHERE of its own."""
    names = [" ".join(words) for words in itertools.product(["amber", "blue"], ["crane", "dove"], ["elm", "fir"])]
    tickets = [
        Node(f"{x} {n}", ("Ticket",), {"name": f"{x} q{n}x", "status": "open"}) for x in names[1:] for n in range(25)
    ]
    wanted = Node("wanted", ("Ticket",), {"name": f"{names[0]} only", "status": "resolved"})
    answer = engine_with(database, tenant_name, [*tickets, wanted]).ask(
        "What is the status of the amber crane elm ticket?"
    )
    assert [item.value for item in answer.answers] == ["resolved"]


def test_text_in_a_name_stays_text(database, tenant_name):
    name = 'Rob"}) DETACH DELETE n0 //\\'
    engine = engine_with(database, tenant_name, [Node(name, ("Project",), {"name": name, "status": "active"})])
    assert engine.ask(f"What is the status of {name}?").answers[0].of.id == name
