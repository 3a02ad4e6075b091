"""Clones that hold less than the repository."""

import pytest

from tests.importers.history.conftest import ADA, BO, CY

CODE = "".join(f"line {number}\n" for number in range(20))
FILES = {
    "tax/a.go": CODE,
    "tax/package.json": '{"name": "tax", "version": "1.0.0"}',
    "docs/tax.md": "# Tax design\n\nHow tax works.\n",
    "docs/adr/0001-kafka.md": "# 1. Use Kafka\n\n## Status\n\nAccepted\n\n## Decision\n\nWe use Kafka.\n",
    ".github/CODEOWNERS": "/tax/ @acme/pay\n",
    "cart/OWNERS": "approvers: [bol]\n",
}


@pytest.fixture
def full(repo):
    repo.commit(ADA, "Start", FILES)
    repo.git("tag", "v1.0.0")
    repo.commit(BO, "Rename", {"tax/a.go": None, "tax/b.go": CODE + "more\n"})
    repo.commit(CY, "Add search", {"search/s.go": "s"})
    return repo


def test_the_commit_at_which_a_shallow_clone_ends_wrote_nothing(full, graph, afresh, skipped):
    shallow = full.clone("shallow", "--depth=1")
    report = graph.take(shallow)
    assert skipped(report, "shallow") == ["shop"]
    assert graph.node("Commit", "Add search")["boundary"]
    assert not graph.out("CHANGED", "Commit", "Add search")
    assert not graph.into("AUTHORED", "Document", "Tax design")
    assert graph.node("Project", "shop")["unseen"] == ["history up to 2024-01-03"]
    shallow.git("fetch", "-q", "--unshallow", "--tags", full.root.as_uri())
    graph.sync()
    assert graph.facts() == afresh(full)


def test_a_shallow_clone_keeps_the_history_that_was_imported(full, graph, afresh):
    graph.take(full)
    full.commit(BO, "Later", {"tax/b.go": CODE})
    graph.take(full.clone("shallow", "--depth=2"))
    assert graph.facts() == afresh(full)
    assert not graph.sync().changed


def test_a_shallow_clone_keeps_the_branches_that_were_imported(full, graph, afresh):
    for number in range(2):
        full.git("switch", "-qC", "side")
        full.commit(BO, f"Side {number}", {"CODEOWNERS": "* @lindy"})
        full.git("switch", "-q", "main")
        full.git("merge", "--no-ff", "-q", "side", "-m", f"Merge pull request #{number + 1} from lindy/side")
        full.git("tag", f"branch-{number}", "side~" if number else "side")
    full.commit(CY, "Amended")
    graph.take(full)
    full.git("commit", "-q", "--amend", "--allow-empty", "-m", "Last")
    graph.take(full.clone("shallow", "--depth=2"))
    assert graph.facts() == afresh(full)


def test_a_gap_between_the_imported_history_and_a_shallow_clone_is_marked(full, graph):
    graph.take(full)
    full.commit(BO, "Unseen", {"tax/b.go": CODE})
    full.commit(CY, "Last", {"search/s.go": "t"})
    graph.take(full.clone("shallow", "--depth=1"))
    assert graph.names("Commit") == ["Add search", "Last", "Rename", "Start"]
    assert graph.node("Project", "shop")["shallow"]
    assert set(graph.into("AUTHORED", "Document", "Tax design")) == {"Ada Obi"}
    assert not graph.sync().changed


def test_a_tag_in_a_gap_gives_its_commits_to_no_later_release(full, graph):
    graph.take(full)
    for number in (2, 3):
        full.commit(BO, f"Release {number}")
        full.git("tag", f"v{number}.0.0")
    graph.take(full.clone("shallow", "--depth=1"))
    assert set(graph.into("RELEASED_IN", "Release", "v3.0.0")) == {"Release 3"}
    assert set(graph.into("RELEASED_IN", "Release", "v1.0.0")) == {"Start"}


def test_a_sparse_clone_gives_the_whole_graph(full, graph, afresh):
    graph.take(full.clone("sparse", "--sparse"))
    assert graph.facts() == afresh(full)


@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_takes_nothing_away(full, graph, left_out, skipped):
    graph.take(full)
    before = graph.facts()
    report = graph.take(full.clone("partial", "--sparse", f"--filter={left_out}"))
    assert "shop/.github/CODEOWNERS" in skipped(report, "lacks")
    after = graph.facts()
    assert after["Project shop"].pop("unseen") == ["the content of 7 files"]
    assert after == before


def test_a_partial_clone_names_no_false_creator(full, graph):
    graph.take(full.clone("partial", "--filter=blob:none"))
    assert {name: "added" in edge for name, edge in graph.into("CHANGED", "File", "tax/b.go").items()} == {
        "Rename": False
    }
    assert "added" in graph.into("CHANGED", "File", "search/s.go")["Add search"]
    assert graph.node("Project", "shop")["unseen"] == ["renames that also edit the file, in 1 commit"]


def test_a_clone_without_old_trees_names_no_false_creator(full, graph):
    graph.take(full.clone("partial", "--filter=tree:0"))
    assert graph.names("Commit") == ["Add search", "Rename", "Start"]
    assert not graph.into("AUTHORED", "Document", "Tax design")
    assert graph.node("Project", "shop")["unseen"] == ["the changed files, in 3 commits"]


def test_a_lost_blob_costs_only_what_needs_it(full, graph):
    blob = full.git("rev-parse", "HEAD~2:tax/a.go")
    (full.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    graph.take(full)
    assert "added" not in graph.into("CHANGED", "File", "tax/b.go")["Rename"]
    assert set(graph.into("AUTHORED", "Document", "Tax design")) == {"Ada Obi"}
