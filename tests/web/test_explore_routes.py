import pytest
from starlette.testclient import TestClient

from qa_engine import Engine
from qa_engine.graph.files.loading import load_records
from qa_engine.graph.records import Edge, Node
from qa_engine.http.app import create_app

TENANT = "web-routes"
ODD_ID = " odd/id?&#'\"` "
TICKETS = [Node(f"t{n}", ("Ticket",), {"name": f"Fault {n:03}"}) for n in reversed(range(130))]
RECORDS = [
    Node("ledger", ("Project",), {"name": "Ledger", "aliases": ["books"], "shape": {"a": [1]}, "source": "a.csv:2"}),
    Node("sync", ("Project",), {"name": "Ledger Sync"}),
    Node(ODD_ID, ("Person",), {"name": "Zoë Adeyemi"}),
    Node("abe", ("Person",), {"name": "Abe Lund"}),
    Node("ben", ("Person",), {"name": "Ben Ito", "location": "Oslo"}),
    Node("ben2", ("Person",), {"name": "Ben Ito", "location": "Lima"}),
    Node("benjamin", ("Person",), {"name": "Benjamin Cole"}),
    Node("tax", ("Topic",), {"name": "tax"}),
    Node("old", ("Decision",), {"name": "Use paper", "status": "superseded"}),
    Node("new", ("Decision",), {"name": "Use disks", "status": "accepted"}),
    *TICKETS,
    *(Edge(ticket.id, "FOR_PROJECT", "ledger") for ticket in TICKETS),
    Edge(ODD_ID, "OWNS", "ledger"),
    Edge(ODD_ID, "WORKS_ON", "ledger"),
    Edge("ledger", "DEPENDS_ON", "sync"),
    Edge("sync", "DEPENDS_ON", "ledger"),
    Edge("new", "SUPERSEDES", "old", {"reason": "It burns"}),
    Edge(ODD_ID, "DECLARES_EXPERTISE", "tax", {"level": 0.9}),
    Edge("abe", "DECLARES_EXPERTISE", "tax", {"level": 0.2}),
]


@pytest.fixture(scope="module")
def get(database):
    load_records(database, RECORDS, tenant=TENANT, replace=True)
    with TestClient(create_app(Engine()), base_url="http://localhost") as client:

        def request(path, status=200, **query):
            response = client.get(f"/api/explore/{path}", params={"tenant": TENANT, **query})
            assert response.status_code == status, response.text
            return response.json()

        yield request
    database.delete_tenant(TENANT)


def names(group):
    return [neighbour["node"]["name"] for neighbour in group["neighbours"]]


def test_labels_are_counted_with_a_few_examples(get):
    found = {entry["label"]: (entry["total"], len(entry["examples"])) for entry in get("labels")["labels"]}
    assert found == {"Person": (5, 4), "Project": (2, 2), "Decision": (2, 2), "Ticket": (130, 4), "Topic": (1, 1)}


def test_pages_of_a_label_hold_each_node_once(get):
    pages = [get("nodes", label="Ticket", offset=offset, limit=65) for offset in (0, 65)]
    assert [page["more"] for page in pages] == [True, False]
    assert sorted(node["id"] for page in pages for node in page["nodes"]) == sorted(node.id for node in TICKETS)


def test_a_neighbourhood_is_bounded_and_says_how_much_there_is(get):
    found = get("node", id="ledger", limit=3)
    assert found["properties"] == {"aliases": ["books"], "shape": {"a": [1]}, "source": "a.csv:2"}
    assert [(group["direction"], group["type"], group["total"], names(group)) for group in found["groups"]] == [
        ("out", "DEPENDS_ON", 1, ["Ledger Sync"]),
        ("in", "DEPENDS_ON", 1, ["Ledger Sync"]),
        ("in", "FOR_PROJECT", 130, ["Fault 000", "Fault 001", "Fault 002"]),
        ("in", "OWNS", 1, ["Zoë Adeyemi"]),
        ("in", "WORKS_ON", 1, ["Zoë Adeyemi"]),
    ]


def test_later_pages_of_neighbours_go_on_in_order(get):
    group = get("neighbours", id="ledger", type="FOR_PROJECT", direction="in", label="Ticket", offset=128)
    assert (group["total"], names(group)) == (130, ["Fault 128", "Fault 129"])


def test_experts_come_strongest_first(get):
    [experts] = [group for group in get("node", id="tax")["groups"] if group["type"] == "KNOWS_ABOUT"]
    assert names(experts) == ["Zoë Adeyemi", "Abe Lund"]


def test_a_superseded_neighbour_comes_with_the_reason(get):
    [group] = get("node", id="new")["groups"]
    old = {"id": "old", "label": "Decision", "name": "Use paper", "superseded": True}
    assert group["neighbours"] == [{"node": old, "edge": {"reason": "It burns"}}]


def test_an_id_is_opaque(get):
    assert get("node", id=ODD_ID)["node"] == {"id": ODD_ID, "label": "Person", "name": "Zoë Adeyemi"}


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("ledger", ["ledger", "sync"]),
        ("LEDG", ["ledger", "sync"]),
        ("sync led", ["sync"]),
        ("books", ["ledger"]),
        ("zoe", [ODD_ID]),
        ("Ben", ["ben", "ben2", "benjamin"]),
        ("t7", ["t7"]),
        ("nobody", []),
        ("?!", []),
    ],
)
def test_search(get, text, ids):
    assert [node["id"] for node in get("search", q=text)["nodes"]] == ids


def test_namesakes_get_a_hint_that_tells_them_apart(get):
    assert [node.get("hint") for node in get("search", q="Ben")["nodes"]] == ["Oslo", "Lima", None]


def test_search_is_bounded(get):
    found = get("search", q="fault", limit=5)
    assert (len(found["nodes"]), found["more"]) == (5, True)


@pytest.mark.parametrize(
    ("path", "query", "named"),
    [
        ("node", {"id": "missing"}, "missing"),
        ("node", {"id": "ledger", "limit": 101}, "limit"),
        ("profile", {"id": "missing"}, "missing"),
        ("section", {"id": "ledger", "section": "gossip"}, "owners"),
        ("memory", {"limit": 2001}, "limit"),
        ("nodes", {"label": "_Meta"}, "_Meta"),
        ("nodes", {"label": "Ticket`) RETURN 1 //"}, "no label"),
        ("neighbours", {"id": "ledger", "type": "X]-()", "direction": "in", "label": "Ticket"}, "no relationship"),
        ("neighbours", {"id": "ledger", "type": "OWNS", "direction": "up", "label": "Person"}, "direction"),
    ],
)
def test_bad_input_is_refused_with_its_cause(get, path, query, named):
    assert named in get(path, status=400, **query)["reason"]
