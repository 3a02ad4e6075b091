"""A sync leaves unchanged pages and Terraform files unread, and gives what a first import does all the same."""

import pytest

from qa_engine.importers.checkout import Checkout
from tests.importers.history.conftest import ADA, BO

RECORD = "# {}\n\n## Status\n\n{}\n\n## Decision\n\nWe do so.\n"
FILES = {
    "docs/tax.md": "# Tax\n\nHow tax works.\n",
    "docs/cart.md": "# Cart\n\nHow the cart works.\n",
    "docs/adr/0001-kafka.md": RECORD.format("1. Use Kafka", "Accepted"),
    "notes/queues.md": RECORD.format("2. Use SQS", "Accepted\n\nSupersedes [1](../docs/adr/0001-kafka.md)"),
    "net/main.tf": 'provider "aws" {\n  secret_key = "hunter2"\n}\n',
    "app/main.tf": 'module "net" {\n  source = "../net"\n}\n',
    "CODEOWNERS": "* @acme/core\n",
}


@pytest.fixture
def imported(repo, graph):
    repo.commit(ADA, "Start", FILES)
    graph.take(repo)
    return repo


def test_only_what_changed_is_read(imported, graph, afresh, monkeypatch):
    imported.commit(BO, "Edit", {"docs/tax.md": "# VAT\n\nHow VAT works.\n", "net/main.tf": 'provider "google" {\n}\n'})
    expected, read = afresh(imported), []
    for name, method in [(name, getattr(Checkout, name)) for name in ("content", "read")]:
        monkeypatch.setattr(Checkout, name, lambda *given, method=method: read.append(given[1]) or method(*given))
    graph.sync()
    assert set(read) == {"docs/tax.md", "net/main.tf", "CODEOWNERS"}
    assert graph.facts() == expected
    assert set(graph.out("DEPENDS_ON", "Project", "app")) == {"Project net"}
    assert graph.node("Library", "hashicorp/google")["kind"] == "provider"


def test_a_terraform_files_other_settings_are_not_kept(imported, graph):
    assert "hunter2" not in str(graph.nodes)


@pytest.mark.parametrize("text", [None, "# Queues\n\nNo longer a record.\n"])
def test_a_record_that_goes_no_longer_supersedes_an_unchanged_one(imported, graph, afresh, text):
    assert graph.node("Decision", "Use Kafka")["status"] == "superseded"
    imported.commit(BO, "Withdraw", {"notes/queues.md": text, "docs/cart.md": None})
    graph.sync()
    assert graph.node("Decision", "Use Kafka")["status"] == "accepted"
    assert graph.facts() == afresh(imported)


def test_a_record_that_is_edited_and_not_committed_is_read(imported, graph):
    (imported.root / "notes/queues.md").write_text(RECORD.format("2. Use SQS", "Rejected"))
    graph.sync()
    assert graph.node("Decision", "Use SQS")["status"] == "rejected"


def test_an_import_of_the_owners_alone_does_not_count_as_reading_the_pages(imported, graph):
    imported.commit(BO, "Edit", {"docs/tax.md": "# VAT\n\nHow VAT works.\n"})
    graph.take(imported, kind="codeowners")
    graph.sync()
    assert graph.node("Document", "VAT")["path"] == "docs/tax.md"
