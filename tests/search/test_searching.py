import json

import pytest
from starlette.testclient import TestClient

from qa_engine.errors import InputError
from qa_engine.graph.records import Node
from qa_engine.http.app import create_app
from qa_engine.search.paging import search_passages


def quotes(tenant, words, **options):
    return search_passages(tenant, words, **options).quotes


def test_a_named_package_s_pages_come_first(shop):
    assert quotes(shop.graph, "retries of failed calls in cart")[0].path == "packages/cart/README.md"
    assert quotes(shop.graph, "retries of failed calls in mail")[0].path == "packages/mail/README.md"


def test_what_no_longer_holds_ranks_low_and_is_labelled(shop):
    first, second = quotes(shop.graph, "pipeline agents")
    assert (first.title, first.status) == ("Use Buildkite for pipelines", None)
    assert (second.title, second.status) == ("Use Jenkins for pipelines", "superseded")
    assert quotes(shop.graph, "nightly batch files")[0].status == "background"
    assert quotes(shop.graph, "Pulsar")[0].status == "considered option"


def test_commits_and_descriptions_are_searched(shop):
    [commit] = quotes(shop.graph, "zeppelin")
    assert commit.text == "Remove the zeppelin exporter\n\nNobody has flown one for years."
    assert (commit.label, commit.path, commit.lines) == ("Commit", None, None)
    assert "packages/cart/package.json" in [quote.path for quote in quotes(shop.graph, "holds a basket")]


def test_aliases_and_the_schema_s_synonyms_count(tenant, page):
    project = Node("p", ("Project",), {"name": "Ledger", "aliases": ["moneybook"]})
    tenant.apply([project, page("a.md", "Ledger closes at noon."), page("b.md", "Follow the runbook.")])
    assert [quote.id for quote in quotes(tenant, "moneybook")] == ["a.md"]
    assert [quote.id for quote in quotes(tenant, "playbook")] == ["b.md"]


@pytest.mark.parametrize(
    ("words", "text"),
    [("how do I set it up", "Install with make."), ("turn off tracing", "Disable it."), ("v43", "Upgrading to v43.0")],
)
def test_a_phrasal_verb_and_a_major_version_find_their_other_forms(tenant, page, words, text):
    tenant.apply([page("a.md", text), page("b.md", "Upgrading to v42.0")])
    assert [quote.id for quote in quotes(tenant, words)] == ["a.md"]


def test_a_page_for_everyone_beats_one_deep_in_the_source(tenant, page):
    paths = ["apps/kiln/src/oven/notes.md", "docs/team/rules/notes.md"]
    tenant.apply([page(path, f"Report a flaw to desk {n}.", name=f"Page {n}") for n, path in enumerate(paths)])
    assert [quote.path for quote in quotes(tenant, "report a flaw")] == paths[::-1]


def test_pages_of_results_neither_repeat_nor_skip(tenant, page):
    tenant.apply([page(f"{n}.md", f"The llama has {'wool ' * (n % 9)}number {n}.") for n in range(75)])
    seen, offset = [], 0
    while offset is not None:
        found = search_passages(tenant, "llama wool", limit=20, offset=offset)
        seen, offset = seen + [quote.id for quote in found.quotes], found.next_offset
    assert seen == [quote.id for quote in quotes(tenant, "llama wool", limit=100)]
    assert len(set(seen)) == 75


@pytest.mark.parametrize("words", ['") MATCH (n) DELETE n //', "a|b \\ `", "\ud800 key\0", "key " * 500, "?", "the"])
def test_any_words_are_only_words(shop, words):
    assert search_passages(shop.graph, words).text


def test_an_empty_result_says_why(shop, tenant):
    assert search_passages(shop.graph, "llama").text == "No passage fits. No text has “llama”."
    assert "qa import" in search_passages(tenant, "llama").text
    with pytest.raises(InputError, match="limit of 1 to 100"):
        search_passages(tenant, "llama", limit=0)


def test_every_front_gives_the_same_passages(shop, qa):
    expected = [quote.source for quote in shop.search("rotate keys", limit=1).quotes]
    assert expected == ["shop/docs/keys.md:9"]
    printed = qa("search", "rotate", "keys", "--limit", "1", "--tenant", "search-shop", check=True).stdout
    assert "shop/docs/keys.md:9-12" in printed
    assert "│ To rotate a signing key" in printed
    listed = json.loads(qa("search", "rotate keys", "--json", "--tenant", "search-shop", check=True).stdout)
    with TestClient(create_app(shop), base_url="http://localhost") as client:
        served = client.get("/api/search", params={"q": "rotate keys", "tenant": "search-shop"}).json()
    assert served == listed
    assert listed["quotes"][0]["source"] == expected[0]
