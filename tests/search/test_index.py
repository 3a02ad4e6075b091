"""The index follows every write, and its ranking is that of scoring every passage."""

import io
import random
import tarfile
from pathlib import Path

import pytest

from qa_engine import Engine
from qa_engine.graph.files.backup import back_up, restore
from qa_engine.graph.files.export import export_graph
from qa_engine.graph.files.loading import load_file, load_records
from qa_engine.graph.fulltext import indexing
from qa_engine.graph.fulltext.postings import Postings, best, entries_of
from qa_engine.graph.records import Node
from qa_engine.search.paging import search_passages
from qa_engine.search.ranking import rank

WORDS = [f"{first}{second}k" for first in ("ba", "do", "fu", "gi", "lo") for second in ("ma", "ni", "po", "ru")]


def found(tenant, words):
    return [quote.id for quote in search_passages(tenant, words, limit=100).quotes]


def leftovers(tenant):
    return tenant.read("MATCH (t) WHERE t:_Text OR t:_Term RETURN count(t)")[0][0]


@pytest.mark.parametrize("seed", range(20))
def test_pruning_finds_the_same_best_as_adding_everything(seed):
    chance, packed = random.Random(seed), dict.fromkeys(WORDS, "")
    for place in range(150):
        passages = [" | " + " ".join(chance.choices(WORDS, range(20, 0, -1), k=6)) for _ in range(chance.randint(1, 3))]
        for token, entries in entries_of(place, "", passages).items():
            packed[token] += entries
    lists = [(chance.uniform(0.1, 5), Postings(packed[word])) for word in chance.sample(WORDS, 4)]
    assert [score for score, _ in best(lists, 5)] == pytest.approx([score for score, _ in best(lists, 10**6)[:5]])


def test_after_random_writes_a_search_is_that_of_a_fresh_load(database, tenant, page, monkeypatch):
    monkeypatch.setattr(indexing, "SHARD_SIZE", 16)
    chance, held = random.Random(1), {}
    for _ in range(12):
        gone = chance.sample(sorted(held), len(held) // 3)
        paths = {f"{chance.randrange(40)}.md" for _ in range(14)} - set(gone)
        written = [
            page(path, "\n\n## Part\n\n".join(" ".join(chance.sample(WORDS, 5)) for _ in "ab")) for path in paths
        ]
        tenant.apply(written, remove_nodes=gone)
        held = {path: node for path, node in held.items() if path not in gone} | {node.id: node for node in written}
    fresh = database.tenant(load_records(database, held.values(), tenant=f"{tenant.name}-fresh").tenant)
    try:
        for word in WORDS:
            assert sorted(found(tenant, word)) == sorted(x for x in held if word in held[x].properties["text"])
            scores = [
                rank(each, tenant.info().schema, f"{word} bamak", ["Document"], limit=99) for each in (tenant, fresh)
            ]
            assert scores[0] == scores[1]
    finally:
        fresh.graph.delete()
    tenant.apply(remove_nodes=held)
    assert leftovers(tenant) == 0


def test_the_index_is_no_part_of_the_graph_and_comes_back_from_its_copies(database, tenant, page, tmp_path):
    tenant.apply([page("a.md", "# A\n\nFeed the llama at noon.")])
    assert tenant.size() == (1, 0)
    export_graph(tenant, exported := io.BytesIO())
    assert exported.getvalue().count(b"\n") == 1
    expected = search_passages(tenant, "llama")
    (tmp_path / "graph.jsonl").write_bytes(exported.getvalue())
    back_up(database, tmp_path / "backup.zip")
    tenant.graph.delete()
    load_file(database, tmp_path / "graph.jsonl", tenant=tenant.name)
    assert search_passages(tenant, "llama") == expected
    tenant.graph.delete()
    restore(database, tmp_path / "backup.zip", only=tenant.name)
    assert search_passages(tenant, "llama") == expected
    assert expected.quotes[0].lines == (3, 3)


def test_no_text_crosses_tenants(shop, tenant, page):
    tenant.apply([page("a.md", "Feed the llama.")])
    assert (found(tenant, "llama gateway"), found(shop.graph, "llama")) == (["a.md"], [])


def test_a_loaded_secret_is_neither_found_nor_shown_and_moves_no_line(tenant, page):
    key = "-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEA\n-----END RSA PRIVATE KEY-----"
    tenant.apply([page("a.md", f"# A\n\npassword: opensesame\n\n{key}\n\n## Llamas\n\nFeed them.")])
    assert found(tenant, "opensesame MIIEowIBAAKCAQEA") == []
    assert search_passages(tenant, "password").quotes[0].text == "password: [masked]\n\n[masked]"
    assert search_passages(tenant, "llamas").quotes[0].lines == (11, 11)


def test_a_forgotten_memory_leaves_nothing_and_was_never_a_quote(qa, tenant):
    memory = Node("memory:1", ("Memory",), {"name": "The llama bites", "status": "current"})
    tenant.apply([memory])
    assert [hit.id for hit in rank(tenant, tenant.info().schema, "llamas", ["Memory"])] == ["memory:1"]
    assert found(tenant, "llama") == []
    qa("forget", "memory:1", "--tenant", tenant.name, check=True)
    assert leftovers(tenant) == 0


def test_a_condition_widens_the_search_and_all_words_narrow_it(tenant):
    tenant.apply(
        [Node(f"c{n}", ("Commit",), {"name": "Fix the cache" + " size" * (n == 7), "files": n}) for n in range(90)]
    )
    schema = tenant.info().schema
    hits = rank(
        tenant,
        schema,
        "cache",
        ["Commit"],
        limit=2,
        where="n.files < $most",
        parameters={"most": 2},
        columns=["n.files"],
    )
    assert [(hit.id, hit.values) for hit in hits] == [("c1", (1,)), ("c0", (0,))]
    assert [hit.id for hit in rank(tenant, schema, "cache sizes", ["Commit"], require_all=True)] == ["c7"]
    assert rank(tenant, schema, "cache llama", ["Commit"], require_all=True) == []
    assert rank(tenant, schema, "the", ["Commit"], require_all=True) == []


def test_a_tenant_of_the_first_release_gets_its_index(tmp_path_factory):
    home = tmp_path_factory.mktemp("released")
    with tarfile.open(Path(__file__).parents[1] / "release" / "format-1" / "database.tar.xz") as archive:
        archive.extractall(home, filter="data")
    database = Engine(home=home).database
    try:
        [quote] = search_passages(database.tenant("shop"), "transactions").quotes
        assert quote.text == "We will use PostgreSQL, because invoices need transactions."
    finally:
        database.stop()
