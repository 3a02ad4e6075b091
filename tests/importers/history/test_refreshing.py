"""`qa sync`, and imports over what is there."""

import json
import lzma
import random
from pathlib import Path

import pytest

from qa_engine import Engine
from qa_engine.errors import InputError
from qa_engine.importers.running import remove_source
from qa_engine.importers.sources.git import log
from tests.importers.history.conftest import ADA, BO, CY
from tests.release import shop as released

CODE = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def asked(monkeypatch):
    """The commits whose changes git is asked for."""
    commits, read = [], log._log
    monkeypatch.setattr(log, "_log", lambda *given: commits.extend(given[1]) or read(*given))
    return commits


@pytest.fixture
def engine(graph):
    return Engine(graph.name, home=graph.database.home)


def test_only_new_commits_are_read_also_after_export_and_load(repo, graph, engine, asked, tmp_path):
    repo.commit(ADA, "One", {"a.go": "1"})
    repo.commit(BO, "Two", {"b.go": "2"})
    graph.take(repo)
    with (tmp_path / "graph.jsonl").open("wb") as stream:
        engine.export(stream)
    graph.tenant.graph.delete()
    engine.load(tmp_path / "graph.jsonl")
    with pytest.raises(InputError, match="Run `qa import PATH` once"):
        graph.sync()
    asked.clear()
    assert not graph.take(repo).changed
    repo.commit(ADA, "Three", {"a.go": "3"})
    [report] = graph.sync().imports
    assert asked == [repo.git("rev-parse", "HEAD")]
    assert report.added.nodes == {"Commit": 1}


def random_step(repo, chance, number):
    files = [file for file in repo.git("ls-files").split("\n") if file.endswith(".go")]
    author, subject = chance.choice([ADA, BO, CY, "Ada Obi <obi@home.example>"]), f"Change {number}"
    new = f"{chance.choice(['tax', 'tax/deep', 'cart'])}/f{number}.go"
    action = chance.choice(["edit", "rename", "delete", "rewrite", "merge", "own", "package", "tag"])
    if action == "rename" and files:
        old = chance.choice(files)
        repo.commit(author, subject, {old: None, new: (repo.root / old).read_text()})
    elif action in ("edit", "delete") and files:
        repo.commit(author, subject, {chance.choice(files): None if action == "delete" else f"{number}\n" * 9})
    elif action == "rewrite" and int(repo.git("rev-list", "--first-parent", "--count", "HEAD")) > 2:
        repo.git("reset", "-q", "--hard", "HEAD~2")
    elif action == "merge":
        repo.git("switch", "-qC", "side")
        repo.commit(author, subject, {new: f"{number}\n" * 9})
        repo.git("switch", "-q", "main")
        repo.git("merge", "--no-ff", "-q", "side", "-m", f"Merge pull request #{number} from acme/side")
    elif action == "own":
        repo.commit(author, subject, {"CODEOWNERS": f"/{new.partition('/')[0]}/ {chance.choice(['@bo', '@acme/x'])}"})
    elif action == "package":
        repo.commit(author, subject, {"tax/package.json": json.dumps({"name": f"tax{number}"})})
    else:
        repo.git("tag", "-f", f"v{chance.randrange(3)}.0.0")


@pytest.mark.parametrize("seed", range(3))
def test_a_sync_gives_what_a_first_import_does_and_agrees_with_git(repo, graph, afresh, seed):
    chance = random.Random(seed)
    repo.commit(ADA, "Start", {"tax/a.go": "a\n" * 9, "cart/b.go": "b\n" * 9})
    graph.take(repo)
    for number in range(1, 25):
        random_step(repo, chance, number)
        if number % 4 == 0:
            graph.sync()
    assert graph.facts() == afresh(repo)
    for label, options in (("File", ["--follow"]), ("Folder", ["--full-history"])):
        for path in graph.names(label):
            subjects = repo.git("log", "--no-merges", "--format=%s", *options, "--", path).split("\n")
            assert set(graph.into("CHANGED", label, path)) == set(subjects)


def test_a_sync_copes_when_git_has_dropped_the_commit_that_was_imported(repo, graph, afresh):
    repo.commit(ADA, "One", {"a.go": "1"})
    repo.commit(BO, "Two", {"b.go": "2"})
    graph.take(repo)
    dropped = repo.git("rev-parse", "HEAD")
    repo.git("commit", "-q", "--amend", "-m", "Second")
    (repo.root / ".git/objects" / dropped[:2] / dropped[2:]).unlink()
    graph.sync()
    assert graph.names("Commit") == ["One", "Second"]
    assert graph.facts() == afresh(repo)


def test_every_kind_is_synced_and_a_source_that_is_gone_keeps_what_it_gave(repo, graph, qa, tmp_path):
    repo.commit(ADA, "One")
    staff, tickets = tmp_path / "staff.csv", tmp_path / "jira.csv"
    staff.write_text("Name,Email,Team\nBo Lind,bo@example.com,Tax\n")
    tickets.write_text("Issue key,Summary,Status\nPAY-1,Add VAT,Done\n")
    for source in (tickets, repo, staff):
        graph.take(source)
    repo.commit(ADA, "Two")
    staff.write_text("Name,Email,Team\nBo Lind,bo@example.com,Cart\n")
    tickets.unlink()
    assert graph.sync(dry_run=True).changed
    assert graph.names("Commit") == ["One"]
    result = qa("sync", "--tenant", graph.name)
    graph.refresh()
    assert (result.returncode, "Added 1 node: 1 Commit" in result.stdout) == (1, True)
    assert f"{tickets} does not exist" in result.stderr
    assert [graph.names(label) for label in ("Commit", "Team", "Ticket")] == [["One", "Two"], ["Cart"], ["Add VAT"]]


def test_removing_the_source_leaves_nothing(repo, graph):
    repo.commit(ADA, "One", {"tax/a.go": ""})
    repo.git("tag", "v1")
    graph.take(repo)
    remove_source(graph.database, "git:github.com/acme/shop", tenant=graph.name)
    assert graph.tenant.size() == (0, 0)


def test_a_memory_follows_a_renamed_file_and_keeps_a_deleted_ones_name(repo, graph, engine):
    repo.commit(ADA, "One", {"a.go": CODE, "b.go": "b"})
    graph.take(repo)
    for file in ("a.go", "b.go"):
        engine.memory().remember(f"Mind {file}", about=[graph.node("File", file)["id"]])
    repo.commit(ADA, "Two", {"a.go": None, "b.go": None, "c.go": CODE})
    graph.sync()
    assert set(graph.into("ABOUT", "File", "c.go")) == {"Mind a.go"}
    assert set(graph.into("ABOUT", "File", "b.go")) == {"Mind b.go"}
    assert graph.node("File", "b.go")["gone"]
    assert not graph.into("CHANGED", "File", "b.go")
    assert not graph.sync().changed
    repo.commit(ADA, "Three", {"b.go": "b"})
    graph.sync()
    assert "gone" not in graph.node("File", "b.go")
    assert set(graph.into("ABOUT", "File", "b.go")) == {"Mind b.go"}


def test_a_tenant_of_the_first_release_takes_the_new_shape_with_its_memories(graph, engine, afresh, tmp_path):
    stored = Path(released.__file__).with_name("format-1") / "shop.jsonl.xz"
    (tmp_path / "graph.jsonl").write_bytes(lzma.decompress(stored.read_bytes()))
    engine.load(tmp_path / "graph.jsonl")
    graph.refresh()
    heirs = {
        ("Topic", "search"): ("Folder", "src/search"),
        ("Topic", "shop"): ("Project", "shop"),
        ("Project", "src/billing"): ("Folder", "src/billing"),
        ("Project", "/src/billing/"): ("Rule", "/src/billing/"),
        ("Person", "Bo Lind"): ("Person", "Bo Lind"),
    }
    for old in heirs:
        engine.memory().remember(f"Mind the {' '.join(old)}", about=[graph.node(*old)["id"]])
    checkout = released.make_shop(tmp_path / "shop")
    graph.take(checkout)
    for old, heir in heirs.items():
        assert f"Mind the {' '.join(old)}" in graph.into("ABOUT", *heir)
    assert "Invoices are sent by e-mail" in graph.into("ABOUT", "Folder", "src/billing")
    assert (graph.names("Project"), graph.names("Topic")) == (["shop"], [])
    facts = graph.facts()
    assert {key: facts.get(key) for key in afresh(checkout)} == afresh(checkout)
