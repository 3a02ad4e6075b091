"""Random logical forms on random graphs: through Cypher, and through a plain evaluator."""

import operator
import random
import re

import pytest

from qa_engine import forms
from qa_engine.answer import EvidenceNode
from qa_engine.forms.links import Links
from qa_engine.graph.files.loading import load_records
from qa_engine.graph.records import Edge, Node
from qa_engine.query.evidence import items_of
from qa_engine.query.results import columns_for, run
from qa_engine.query.statements import Statements
from qa_engine.schema import parse_schema
from qa_engine.wording.speech import Speaker
from qa_engine.wording.text import Writer

SCHEMA = parse_schema("""
[labels.A.properties.size]
type = "number"
[labels.B.properties.size]
type = "number"
[relationships.R]
from = ["A"]
to = ["A"]
chain = "on_request"
[relationships.S]
from = ["A"]
to = ["B"]
rank = "weight"
[relationships.T]
from = ["A", "B"]
to = ["B"]
[relationships.U]
from = ["B"]
to = ["B"]
symmetric = true
""")
LINKS = Links(SCHEMA)
WAYS = [way for name in "RSTU" for way in (LINKS.of_type[name], LINKS.of_type[name].inverse)]
ORDERS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}
SIZE = forms.Stored("size", "number")


class World:
    def __init__(self, seed):
        self.random = chance = random.Random(seed)
        self.labels = {f"n{number}": "AB"[number % 2] for number in range(14)}
        self.sizes = {key: chance.randrange(4) for key in self.labels if chance.random() < 0.8}
        self.edges = {
            (start, name, end)
            for name in "RSTU"
            for start in self.labels
            for end in self.labels
            if SCHEMA.allows(self.labels[start], name, self.labels[end]) and start != end and chance.random() < 0.17
        }

    def records(self):
        for key, label in self.labels.items():
            yield Node(key, (label,), {"name": key} | ({"size": self.sizes[key]} if key in self.sizes else {}))
        yield from (Edge(*edge, {"weight": number % 4 / 3}) for number, edge in enumerate(sorted(self.edges)))

    def hop(self, label, depth):
        link = self.random.choice([way for way in WAYS if label in way.subjects])
        target = self.set(self.random.choice(sorted(link.objects)), depth - 1)
        reach = self.random.choice(["direct", "chain"]) if link.table.chain != "never" else "direct"
        return forms.Hop(frozenset(label), link, target, reach)

    def set(self, label, depth):
        chance, labels = self.random, frozenset(label)
        match chance.choice(
            ["named", "every", "test"] if depth <= 0 else ["hop"] * 3 + ["and", "or", "not", "compare", "best"]
        ):
            case "named":
                key = chance.choice([key for key, own in self.labels.items() if own == label])
                return forms.Named(labels, (EvidenceNode(key, label, key),))
            case "every":
                return forms.Every(labels)
            case "test":
                return forms.Test(labels, "size", chance.choice(list(ORDERS)), chance.randrange(4))
            case "hop":
                return self.hop(label, depth)
            case "and":
                return forms.both(self.set(label, depth - 1), self.set(label, depth - 1))
            case "or":
                return forms.either([self.set(label, depth - 1), self.set(label, depth - 1)])
            case "not":
                return forms.Not(labels, self.hop(label, depth) if chance.random() < 0.7 else self.set(label, 0))
            case "compare":
                return forms.Compare(
                    labels, forms.Tally(self.hop(label, depth)), chance.choice(list(ORDERS)), chance.randrange(3)
                )
        measure = chance.choice([SIZE, forms.Tally(self.hop(label, 1))])
        return forms.Best(labels, self.set(label, depth - 1), measure, chance.random() < 0.6)

    def reached(self, key, hop):
        [step] = hop.link.steps
        pairs = {(a, b) for a, name, b in self.edges if name == step.type}
        turned = {(b, a) for a, b in pairs}
        pairs = pairs | turned if step.symmetric else pairs if step.forward else turned
        found = {b for a, b in pairs if a == key}
        while hop.depth == "chain" and (more := {b for a, b in pairs if a in found} - found):
            found |= more
        return (found - {key}) & self.evaluate(hop.target)

    def evaluate(self, nodes):
        every = {key for key, label in self.labels.items() if label in nodes.labels}
        match nodes:
            case forms.Named():
                return {node.id for node in nodes.nodes}
            case forms.Test():
                return {
                    key for key in every & self.sizes.keys() if ORDERS[nodes.operator](self.sizes[key], nodes.value)
                }
            case forms.Hop():
                return {key for key in every if self.reached(key, nodes)}
            case forms.And():
                return set.intersection(*map(self.evaluate, nodes.parts))
            case forms.Or():
                return set.union(*map(self.evaluate, nodes.parts))
            case forms.Not():
                # A node that lacks the property takes no part in a test of it.
                return (every & self.sizes.keys() if isinstance(nodes.of, forms.Test) else every) - self.evaluate(
                    nodes.of
                )
            case forms.Compare():
                return {
                    x for x in every if ORDERS[nodes.operator](len(self.reached(x, nodes.measure.hop)), nodes.bound)
                }
            case forms.Best():
                return self.best(nodes)
        return every

    def best(self, nodes):
        among = self.evaluate(nodes.of)
        if nodes.measure == SIZE:
            values = {key: self.sizes[key] for key in among & self.sizes.keys()}
        else:
            counts = {key: len(self.reached(key, nodes.measure.hop)) for key in among}
            values = {key: count for key, count in counts.items() if count or not nodes.highest}
        extreme = (max if nodes.highest else min)(values.values(), default=None)
        return {key for key, value in values.items() if value == extreme}


def allow(monkeypatch, most_paths):
    monkeypatch.setattr("qa_engine.query.statements.MOST_SCANNED", most_paths)
    monkeypatch.setattr("qa_engine.query.statements.MOST_FOLLOWED", most_paths)


def anchors(nodes):
    """The named nodes that any path to an item must reach."""
    match nodes:
        case forms.Named():
            return {nodes.nodes[0].id}
        case forms.Hop():
            return anchors(nodes.target)
        case forms.And():
            return set().union(*map(anchors, nodes.parts))
    return anchors(nodes.of) if isinstance(nodes, forms.Best) else set()


def joined_to(key, edges):
    reached = {key}
    while more := {end for a, _, b in edges if {a, b} & reached for end in (a, b)} - reached:
        reached |= more
    return reached


@pytest.mark.parametrize(("seed", "most_paths"), [(0, 300), (1, 300), (2, 300), (3, 0), (4, 0), (5, 3)])
def test_cypher_agrees_with_the_plain_evaluator(database, tenant_name, monkeypatch, seed, most_paths):
    """With few paths allowed, the database does the counting and cutting, as it does for a large graph."""
    allow(monkeypatch, most_paths)
    world = World(seed)
    load_records(database, world.records(), tenant=tenant_name, schema=SCHEMA)
    tenant, answered = database.tenant(tenant_name), 0
    for _ in range(150):
        nodes = world.set(world.random.choice("AB"), world.random.randint(1, 4))
        expected = world.evaluate(nodes)
        statements = Statements(tenant, SCHEMA, columns_for(forms.Nodes(nodes), SCHEMA))
        items = items_of(run(forms.Nodes(nodes), statements), 100, statements)
        assert sorted(item.id for item in items) == sorted(expected), nodes
        for item in items:
            edges = {(x.start, x.type, x.end) for x in item.evidence.edges}
            assert edges <= world.edges, nodes
            assert {item.id, *(end for a, _, b in edges for end in (a, b))} <= {x.id for x in item.evidence.nodes}, (
                nodes
            )
            assert anchors(nodes) <= joined_to(item.id, edges), nodes
        assert [row.value for row in run(forms.Count(nodes), statements).rows] == [len(expected)] * bool(expected), (
            nodes
        )
        answered += bool(expected)
    assert answered > 50


def random_head(world):
    chance = world.random
    label = chance.choice("AB")
    labels, nodes = frozenset(label), world.set(label, chance.randint(0, 2))
    hop = world.hop(label, chance.randint(1, 2))
    far = forms.Far(hop, SIZE, chance.choice(["max", "min", "sum"]))
    measure = chance.choice([SIZE, forms.Tally(hop), forms.Tally(hop), far])
    rival = forms.Compare(labels, measure, chance.choice(list(ORDERS)), world.set(label, 0))
    return chance.choice(
        [
            forms.Nodes(nodes),
            forms.Nodes(forms.Best(labels, nodes, measure, chance.random() < 0.6, chance.choice([-2, 0, 1, 1, 3]))),
            forms.Nodes(forms.Best(labels, nodes, measure, True, chance.choice([1, 2]))),
            forms.Nodes(forms.Best(labels, nodes, measure, chance.random() < 0.6, per=world.hop(label, 1))),
            forms.Nodes(forms.both(nodes, rival)),
            forms.Nodes(forms.both(nodes, hop)),
            forms.Count(nodes),
            forms.Values(nodes, measure),
            forms.Grouped(nodes, measure),
            forms.Total(nodes, measure, chance.choice(["sum", "average"])),
            forms.CountsByValue(nodes, SIZE),
            forms.Whether(forms.both(nodes, hop), nodes, chance.random() < 0.5),
        ]
    )


@pytest.mark.parametrize("seed", range(3))
def test_pages_cut_in_the_database_make_up_the_whole_answer(database, tenant_name, monkeypatch, seed):
    world = World(seed)
    load_records(database, world.records(), tenant=tenant_name, schema=SCHEMA)
    tenant, cut = database.tenant(tenant_name), 0
    monkeypatch.setattr("qa_engine.query.large.FIRST", 2)
    monkeypatch.setattr("qa_engine.query.listings.FIRST", 2)
    monkeypatch.setattr("qa_engine.query.listings.MOST_SORTED_FOR_A_SAMPLE", 2)

    def shown(head, most_paths, limit):
        allow(monkeypatch, most_paths)
        statements = Statements(tenant, SCHEMA, columns_for(head, SCHEMA))
        result = run(head, statements)
        items = [x for offset in range(0, 9, limit) for x in items_of(result, limit, statements, offset)]
        assert len(items) == result.total, head
        assert not re.search(r"  | [,.]|\bNone\b(?! of| is)", Writer(Speaker(LINKS)).text(result)), head
        assert all(x.evidence.nodes for x in items), head
        return result, [(x.id, x.of, x.value and round(x.value, 9), x.details, x.strength) for x in items]

    for _ in range(120):
        head = random_head(world)
        result, items = shown(head, 0, 3)
        assert items == shown(head, 10**6, 9)[1], head
        cut += result.large is not None
    assert cut > 10
