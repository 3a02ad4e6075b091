"""The documents source, from files to quotes."""

import json

import pytest

from qa_engine.errors import InputError
from qa_engine.importers.running import import_source, remove_source
from qa_engine.importers.sources.documents import is_document
from qa_engine.search.paging import search_passages

PAGE = "# Café\n\nThe llama eats crème brûlée, déjà vu, à midi.\n"


def paths(tenant, words):
    return sorted(quote.path for quote in search_passages(tenant, words).quotes if quote.path)


@pytest.mark.parametrize(
    "path", ["a.md", "a.MDX", "a.html.md.erb", "a.rst", "a.adoc", "notes.txt", "sdk/README", ".github/ci/notes.md"]
)
def test_a_page_is_a_document(path):
    assert is_document(path)


@pytest.mark.parametrize(
    "path",
    [
        "a.erb",
        "requirements-dev.txt",
        "CMakeLists.txt",
        "node_modules/a/README.md",
        ".changeset/a.md",
        "a/LICENSE.md",
        ".github/ISSUE_TEMPLATE/bug.md",
    ],
)
def test_other_files_are_not(path):
    assert not is_document(path)


def test_the_index_follows_a_checkout(database, tenant, repository):
    repository.commit({"a.md": PAGE, "b.rst": "Llamas\n======\n\nThey hum.\n", "words.txt": "llama\nalpaca\nvicuna\n"})
    report = import_source(database, repository.root, tenant=tenant.name)
    assert paths(tenant, "llama") == ["a.md", "b.rst"]
    assert any("words.txt" in place for each in report.skipped for place in each.examples)
    repository.commit(
        {"a.md": None, "docs/a.md": "\n\nMoved.\n\n## Food\n\nThe llama eats hay.", "b.rst": "Alpacas hum."}
    )
    import_source(database, repository.root, tenant=tenant.name)
    assert (paths(tenant, "llama"), paths(tenant, "midi"), paths(tenant, "alpacas")) == (["docs/a.md"], [], ["b.rst"])
    remove_source(database, "documents:github.com/acme/shop", tenant=tenant.name)
    assert paths(tenant, "llama alpacas") == []


@pytest.mark.parametrize(
    "saved",
    [
        PAGE.encode(),
        PAGE.encode("utf-8-sig"),
        PAGE.encode("utf-16"),
        PAGE.replace("\n", "\r\n").encode(),
        PAGE.encode("cp1252"),
    ],
)
def test_a_folder_s_page_reads_the_same_however_it_was_saved(database, tenant, tmp_path, saved):
    (tmp_path / "menu.md").write_bytes(saved)
    import_source(database, tmp_path, tenant=tenant.name)
    [quote] = search_passages(tenant, "creme").quotes
    assert (quote.title, quote.text, quote.lines) == ("Café", PAGE.split("\n")[2], (3, 3))


def test_a_page_that_breaks_keeps_what_it_gave(database, tenant, tmp_path):
    (tmp_path / "a.md").write_text(PAGE)
    (tmp_path / "b.md").write_text("Alpacas hum.")
    import_source(database, tmp_path, tenant=tenant.name)
    (tmp_path / "a.md").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    report = import_source(database, tmp_path, tenant=tenant.name)
    assert any("a.md" in place for each in report.skipped for place in each.examples)
    assert paths(tenant, "llama") == ["a.md"]
    with pytest.raises(InputError, match=r"a\.md"):
        import_source(database, tmp_path / "a.md", kind="documents", tenant=tenant.name)


def test_tickets_are_searched_with_their_comments(database, tenant, tmp_path):
    (tmp_path / "jira.csv").write_text(
        "Issue key,Summary,Issue Type,Status,Description,Comment\n"
        "PAY-12,Refunds stall,Bug,Open,They wait for hours.,The llama chewed the cable.\n"
    )
    import_source(database, tmp_path / "jira.csv", tenant=tenant.name)
    [quote] = search_passages(tenant, "llama cable").quotes
    assert (quote.label, quote.title, quote.path) == ("Ticket", "Refunds stall", None)
    assert "The llama chewed the cable." in quote.text
    assert [quote.title for quote in search_passages(tenant, "PAY-12").quotes] == ["Refunds stall"]


def test_a_thread_is_searched_with_its_replies(database, tenant, tmp_path):
    (tmp_path / "users.json").write_text(json.dumps([{"id": "U1", "name": "ada", "real_name": "Ada Obi"}]))
    (tmp_path / "channels.json").write_text(json.dumps([{"id": "C1", "name": "ops"}]))
    (tmp_path / "ops").mkdir()
    messages = [
        {"type": "message", "user": "U1", "text": text, "ts": f"170000000{n}.0", "thread_ts": "1700000000.0"}
        for n, text in enumerate(["Why are refunds stalling?", "The llama chewed the cable."])
    ]
    (tmp_path / "ops" / "2023-11-14.json").write_text(json.dumps(messages))
    import_source(database, tmp_path, kind="slack", tenant=tenant.name)
    [quote] = search_passages(tenant, "llama cable").quotes
    assert (quote.label, quote.path, quote.date) == ("ChatThread", None, "2023-11-14")
    assert "The llama chewed the cable." in quote.text
