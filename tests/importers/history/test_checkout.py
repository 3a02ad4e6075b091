import json

import pytest

from qa_engine.errors import InputError
from tests.importers.history.conftest import ADA, BO, CY

CODE = "".join(f"line {number}\n" for number in range(20))


def test_every_path_is_a_node_within_its_folder_and_package(repo, graph):
    manifest = json.dumps({"name": "@acme/tax", "version": "1.0.0"})
    readme = "# Shop\n\n[![build](b.svg)](x)\n\nSells **hats** to [anyone](x).\n\nMore.\n"
    repo.commit(ADA, "Start", {"libs/tax/package.json": manifest, "libs/tax/src/a.ts": "", "README.md": readme})
    graph.take(repo)
    assert graph.names("Folder") == ["libs", "libs/tax", "libs/tax/src"]
    assert set(graph.out("CONTAINS", "Project", "shop")) == {"Folder libs", "File README.md"}
    assert set(graph.out("CONTAINS", "Folder", "libs")) == {"Folder libs/tax", "Project @acme/tax"}
    assert set(graph.into("CONTAINS", "Folder", "libs/tax/src")) == {"libs/tax", "@acme/tax"}
    file = graph.node("File", "libs/tax/src/a.ts")
    assert (file["language"], file["url"]) == ("TypeScript", "https://github.com/acme/shop/blob/HEAD/libs/tax/src/a.ts")
    shop = graph.node("Project", "shop")
    assert (shop["head"], shop["head_date"]) == (repo.git("rev-parse", "HEAD"), "2024-01-01")
    assert shop["description"] == "Sells hats to anyone."
    assert not graph.take(repo).changed


def test_a_commit_says_who_changed_what(repo, graph):
    repo.commit(ADA, "Start", {"tax/a.go": "1", "tax/old.go": "x", "go.mod": "module acme.test/shop\n"})
    message = f"PAY-12 Round up (#7)\n\npassword=hunter2secret\n\nCo-authored-by: {CY}\nco-authored-by: {BO}"
    repo.commit(BO, message, {"tax/README.md": "# Tax", "cart/b.go": "2"})
    repo.commit(
        "dependabot[bot] <1+dependabot[bot]@users.noreply.github.com>", "Drop\n\nFixes #9", {"tax/old.go": None}
    )
    graph.take(repo)
    name = "PAY-12 Round up (#7)"
    commit = graph.node("Commit", name)
    assert (commit["time"], commit["files"], commit["automated"]) == ("2024-01-02T12:00:00Z", 2, False)
    assert commit["references"] == ["#7", "PAY-12"]
    assert "hunter2" not in repr(graph.nodes)
    roles = {person: edge["role"] for person, edge in graph.into("COMMITTED", "Commit", name).items()}
    assert roles == {"Bo Lind": "author", "Cy Park": "coauthor"}
    changed = graph.out("CHANGED", "Commit", name)
    assert {target for target, edge in changed.items() if "prose" in edge} == {"Folder tax", "File tax/README.md"}
    assert {target for target, edge in changed.items() if "added" in edge} == {"File cart/b.go", "File tax/README.md"}
    assert set(graph.out("CHANGED", "Commit", "Drop")) == {"Folder tax", "Project shop", "Project acme.test/shop"}
    assert graph.node("Commit", "Drop")["automated"]
    assert "references" not in graph.node("Commit", "Drop")
    assert graph.into("WORKS_ON", "Project", "shop")["Bo Lind"]["commits"] == 1


def test_a_files_history_follows_renames_also_from_a_branch(repo, graph):
    repo.commit(ADA, "Write", {'old/näme "1".md': "# Notes\n" + CODE})
    repo.git("branch", "side")
    repo.git("mv", "old", "tax")
    repo.commit(BO, "Move")
    repo.git("switch", "-q", "side")
    repo.commit(CY, "Edit on a branch", {'old/näme "1".md': "# Notes\n" + CODE + "more\n"})
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "side", "-m", "Merge pull request #4 from cy/side")
    repo.commit(BO, "Reuse the path", {'old/näme "1".md': "# Other\n"})
    graph.take(repo)
    commits = graph.into("CHANGED", "File", 'tax/näme "1".md')
    assert {name: "added" in edge for name, edge in commits.items()} == {
        "Write": True,
        "Move": False,
        "Edit on a branch": False,
    }
    assert set(graph.into("CHANGED", "File", 'old/näme "1".md')) == {"Reuse the path"}
    assert set(graph.into("AUTHORED", "Document", "Notes")) == {"Ada Obi", "Cy Park"}
    assert graph.node("Document", "Notes")["date"] == "2024-01-03"
    assert graph.node("Commit", "Edit on a branch")["references"] == ["#4"]
    assert len(graph.names("Commit")) == 4


def test_a_commit_is_released_in_the_first_tag_that_holds_it(repo, graph):
    repo.commit(ADA, "One")
    repo.git("tag", "v1.0.0-rc.1")
    repo.commit(ADA, "Two")
    repo.commit(ADA, "Three")
    repo.git("tag", "sdk/v0.3.0")
    repo.git("tag", "v1")
    repo.commit(ADA, "Four")
    repo.git("tag", "-a", "-m", "Late", "v1.0.0", "HEAD~")
    repo.git("tag", "elsewhere", repo.git("commit-tree", "-m", "Apart", "HEAD^{tree}"))
    graph.take(repo)
    assert set(graph.out("HAS_RELEASE", "Project", "shop")) == {
        f"Release {tag}" for tag in ("sdk/v0.3.0", "v1", "v1.0.0", "v1.0.0-rc.1")
    }
    assert set(graph.into("RELEASED_IN", "Release", "v1.0.0")) == {"Two", "Three"}
    assert not graph.out("RELEASED_IN", "Commit", "Four")
    assert graph.node("Release", "v1.0.0")["date"] == "2024-01-04"
    assert graph.node("Release", "v1.0.0-rc.1")["prerelease"]
    assert not graph.node("Release", "v1")["principal"]


@pytest.mark.parametrize("tickets_first", [True, False])
def test_a_commit_cites_a_ticket_whichever_came_first(repo, graph, tmp_path, tickets_first):
    repo.commit(ADA, "PAY-1: Add VAT")
    export = tmp_path / "jira.csv"
    export.write_text("Issue key,Summary,Status\nPAY-1,VAT is missing,Done\nPAY-2,Other,Done\n")
    for source in (export, repo) if tickets_first else (repo, export):
        graph.take(source)
    assert set(graph.out("CITES", "Commit", "PAY-1: Add VAT")) == {"Ticket VAT is missing"}
    assert not graph.sync().changed


def test_files_of_a_kind_show_who_knows_its_language(repo, graph):
    repo.commit(ADA, "Plan", {"infra/main.tf": "", "infra/b.tf": "#"})
    repo.commit(BO, "Code", {"infra/a.go": ""})
    graph.take(repo)
    assert graph.names("Topic") == ["terraform"]
    assert {name: edge["commits"] for name, edge in graph.into("COMMITTED_TO", "Topic", "terraform").items()} == {
        "Ada Obi": 1
    }


def test_odd_paths_messages_and_a_submodule(repo, graph):
    long_name = "a" * 60
    repo.commit(ADA, "", {" ": "1", "two\nlines": "2", "caf\udce9": "3", long_name: "4"})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},libs/other")
    repo.git("commit", "-q", "-m", "Add a submodule")
    graph.take(repo)
    assert graph.names("File") == ["' '", long_name, "caf\ufffd", "two\nlines"]
    assert len(graph.out("CHANGED", "Commit", "(no message)")) == 5
    assert set(graph.into("CHANGED", "Folder", "libs/other")) == {"Add a submodule"}
    assert not graph.take(repo).changed


def test_a_remote_names_the_source_without_its_password(repo, graph):
    repo.commit(ADA, "Start", {"a.go": ""})
    repo.git("remote", "set-url", "origin", "https://ada:hunter2@github.com/acme/Store.git")
    assert graph.take(repo).sources == ["git:github.com/acme/store"]
    assert "hunter2" not in repr(graph.nodes)
    repo.root = repo.root.rename(repo.root.with_name("moved"))
    assert not graph.take(repo).changed
    assert not graph.sync().failures


def test_nothing_of_the_repository_is_run_and_no_link_is_followed_out(repo, graph, tmp_path):
    secret, marker, script = tmp_path / "secret.md", tmp_path / "ran", tmp_path / "script"
    secret.write_text("# Secret\n\n## Decision Outcome\n\nThe Secret is hidden here.\n")
    script.write_text(f"#!/bin/sh\ntouch '{marker}'\n")
    script.chmod(0o755)
    (repo.root / "adr").mkdir()
    for link in ("adr/0001-a.md", "CODEOWNERS", "OWNERS", "README.md", "catalog-info.yaml"):
        (repo.root / link).symlink_to(secret)
    repo.commit(ADA, "Start", {".gitattributes": "* diff=x filter=x\n"})
    for setting in (
        "core.fsmonitor",
        "core.pager",
        "diff.external",
        "diff.x.textconv",
        "filter.x.clean",
        "gpg.program",
    ):
        repo.git("config", setting, script)
    repo.git("config", "log.showSignature", "true")
    graph.take(repo)
    assert not marker.exists()
    assert "Secret" not in repr(graph.nodes)


def test_an_empty_repository_is_one_node(repo, graph):
    graph.take(repo)
    assert [node.properties["name"] for node in graph.nodes.values()] == ["shop"]


def test_what_is_not_the_top_of_a_checkout_gets_advice(repo, graph):
    repo.commit(ADA, "Start", {"src/a.go": ""})
    with pytest.raises(InputError, match="not the top folder of a git checkout"):
        graph.take(repo.root / "src", kind="git")
    with pytest.raises(InputError, match=r"To import the checkout that it lies in, give .*shop\."):
        graph.take(repo.root / "src")
    with pytest.raises(InputError, match="bare repository"):
        graph.take(repo.root / ".git")
