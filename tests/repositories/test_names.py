"""How words are taken for paths and packages."""

import pytest

from qa_engine import Engine
from qa_engine.importers.running import import_source
from tests.repositories.conftest import new_checkout, said


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("packages/shop-billing/src/tax.js", "packages/shop-billing/src/tax.js"),
        ("src/tax.js", "packages/shop-billing/src/tax.js"),
        ("`tax.js`", "packages/shop-billing/src/tax.js"),
        ("@acme/shop-billing", "packages/shop-billing"),
        ("the billing package", "packages/shop-billing"),
        ("shop-biling", "packages/shop-billing"),
        ("billing", "packages/shop-billing"),
        ("the stripe gateway", "gateway/stripe"),
        ("the gateway for stripe", "gateway/stripe"),
        ("the card processor (gateway/stripe)", "gateway/stripe"),
        ("client.js in gateway/adyen", "gateway/adyen/client.js"),
        ("utils in shop-mail", "packages/shop-mail/src/utils"),
        ("README.md", "README.md"),
    ],
)
def test_a_name_means(ask, name, path):
    assert said(ask(f"What is the path of {name}?")) == [path]


def test_two_folders_of_one_name_are_two_things(ask):
    answer = ask("Who created the utils folder?")
    assert answer.status == "ambiguous"
    assert sorted(said(ask(choice)) for choice in answer.suggestions) == [["Ada Obi"], ["Cy Park"]]


def test_namesakes_with_one_answer_need_no_choice(ask):
    assert said(ask("Who created client.js?")) == ["Dee Moss"]


@pytest.mark.parametrize(
    "name", ["the tax package", "the zones gateway", "gateway/strip", "shop-bill", "shop-billing2"]
)
def test_words_from_different_paths_are_no_name(ask, name):
    answer = ask(f"Who created {name}?")
    assert answer.status != "answered" or "taking" in answer.reading, answer.reading


def test_a_long_name_that_fits_nothing_is_refused(ask):
    """A pattern once took exponential time over such words."""
    assert ask(f"Who owns {'a' * 60} is in trouble?").status != "answered"


def test_a_module_is_the_folder_of_its_name_sooner_than_a_package_with_that_word(database, tenant_name, tmp_path):
    repository = new_checkout(tmp_path / "shop")
    manifest = '{"name": "routes-and-handlers", "version": "1.0.0"}'
    files = {"src/routing/table.js": "1", "apps/routes-and-handlers/package.json": manifest}
    repository.commit("Ada Obi <ada@example.com>", "Start", files)
    import_source(database, repository.root, tenant=tenant_name)
    assert "src/routing" in Engine(tenant_name).ask("Who knows about the routing module?").reading
