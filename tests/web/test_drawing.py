"""The layout's promises, on seeded random graphs, with the browser's own text measurements."""

import itertools
import random

LAY_OUT = """async (graphs) => {
  const { layOut } = await import("/static/js/graph/layout.js");
  const { evidenceColumns } = await import("/static/js/graph/columns.js");
  const styles = [{}, { vertical: true }, { cards: "narrow" }, { cards: "wide" }];
  return graphs.flatMap((graph) => styles.map((style) => layOut({ ...graph, columns: evidenceColumns(graph) }, style)));
}"""
NAMES = [
    "A",
    "",
    "Ledger Service",
    "東京タワーの計画" * 5,
    "x" * 400,
    "A rather long title of a design document, part two",
]


def random_graph(rng):
    ids = [str(number) for number in range(rng.randint(1, 14))]
    nodes = [{"id": id, "label": "Thing", "name": rng.choice(NAMES), "emphasis": rng.random() < 0.3} for id in ids]
    types = ["OWNS", "DECLARES_EXPERTISE"]
    keys = {(rng.choice(ids), rng.choice(types), rng.choice(ids)) for _ in range(rng.randint(0, 2 * len(ids)))}
    return {"nodes": nodes, "edges": [{"start": start, "type": type, "end": end} for start, type, end in sorted(keys)]}


def overlap(a, b):
    return all(abs(a[at] - b[at]) < (a[size] + b[size]) / 2 for at, size in (("x", "width"), ("y", "height")))


def touches(point, card):
    x, y = map(float, point.split(","))
    return overlap({"x": x, "y": y, "width": 6, "height": 6}, card)


def test_nothing_overlaps_and_every_edge_runs_from_its_start_to_its_end(visit, page, tenant):
    visit(tenant.name)
    rng = random.Random(7)
    graphs = [random_graph(rng) for _ in range(40)]
    for index, drawing in enumerate(page.evaluate(LAY_OUT, graphs)):
        graph = graphs[index // 4]
        cards = {card["node"]["id"]: card for card in drawing["cards"]}
        assert len(cards) == len(graph["nodes"])
        assert not any(overlap(a, b) for a, b in itertools.combinations([*cards.values(), *drawing["captions"]], 2))
        assert sum(len(caption["edges"]) for caption in drawing["captions"]) == len(graph["edges"])
        assert len(drawing["lines"]) == len(graph["edges"])
        for line in drawing["lines"]:
            assert "NaN" not in line["path"]
            assert touches(line["path"][1:].split("C")[0], cards[line["edge"]["start"]])
            assert touches(line["path"].split("L")[-1], cards[line["edge"]["end"]])
