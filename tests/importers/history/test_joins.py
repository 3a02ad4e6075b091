"""Who is a person, and which signatures are one."""

import pytest

from qa_engine.importers.people import is_bot
from qa_engine.importers.sources.git.machines import machines_among
from tests.importers.history.conftest import ADA, BO, CY

HOME = "Ada Obi <obi@home.example>"
HIDDEN = "aobi <7+aobi@users.noreply.github.com>"


@pytest.mark.parametrize(
    ("name", "address"),
    [
        ("Cursor", "cursoragent@cursor.com"),
        ("Codex", "noreply@openai.com"),
        ("aider (gpt-5)", "aider@aider.chat"),
        ("Amp", "amp@ampcode.com"),
        ("Claude", "noreply@anthropic.com"),
        ("Copilot Autofix powered by AI", "1+Copilot@users.noreply.github.com"),
        ("platform-ci", "platform+github@example.com"),
        ("Acme Prow Robot", "prow@example.com"),
        ("Release Automation", "releases@example.com"),
        ("Acme Automation", "hello@example.com"),
        ("Auto Shop Releaser", "shop@example.com"),
        ("acmebot", "1+acmebot@users.noreply.github.com"),
        ("Acme MergeBot", "team@example.com"),
        ("Duo Helper", "service_account_group_1_ab@noreply.gitlab.com"),
    ],
)
def test_machines(name, address):
    assert is_bot(name, address)


@pytest.mark.parametrize(
    ("name", "address"),
    [
        ("Claude Moreau", "claude@example.com"),
        ("Devin Talbot", "talbot@example.com"),
        ("Jo Jenkins", "jo@openai.com"),
        ("Mia Ricci", "ricci@example.com"),
        ("Ci Wei", "wei@example.ai"),
        ("dtalbot", "d@automation.example"),
        ("ada-chatbot", "ada@example.com"),
    ],
)
def test_people(name, address):
    assert not is_bot(name, address)


@pytest.mark.parametrize(
    ("authors", "owners", "people", "evidence"),
    [
        ([ADA, HOME], "", 1, "the same full name"),
        ([ADA, "adaobi <x@home.example>"], "", 1, "the same full name"),
        ([HIDDEN], "@aobi", 1, "no-reply address"),
        ([HIDDEN, "renamed <7+renamed@users.noreply.github.com>"], "", 1, "account number"),
        ([ADA], "@ada", 1, "starts their address"),
        ([HIDDEN, "Ada Obi <aobi@example.com>"], "", 1, "starts their address"),
        ([HOME.replace("Obi", "Obiora")], "@AdaObiora7", 1, "spells their full name"),
        (["Li Na <x@example.com>"], "@lina", 2, None),
        (["Ada Obiora <1+owl@users.noreply.github.com>"], "@AdaObiora", 2, None),
        (["Ada <a@one.example>", "Ada <b@two.example>"], "", 2, None),
        (["christopher <a@one.example>", "christopher <b@two.example>"], "", 2, None),
        (["Your Name <a@one.example>", "Your Name <b@two.example>"], "", 2, None),
        ([ADA, "Ada Lund <ada@other.example>"], "@ada", 3, None),
        ([ADA, "Ada Lund <1+ada@users.noreply.github.com>"], "", 2, None),
        (["Bo Lind <mail@lind.example>"], "@mail", 2, None),
    ],
)
def test_a_join_needs_evidence_and_is_recorded(repo, graph, authors, owners, people, evidence):
    for number, author in enumerate(authors):
        repo.commit(author, f"Change {number}", {"CODEOWNERS": f"* {owners}"})
    report = graph.take(repo)
    assert len(graph.names("Person")) == people
    recorded = [line for node in graph.nodes.values() for line in node.properties.get("joins", ())]
    assert recorded == report.joined
    assert [evidence in line for line in recorded] == ([True] if evidence else [])


def test_a_fork_that_only_one_person_works_in_gives_their_handle(repo, graph):
    repo.commit(BO, "Start", {"CODEOWNERS": "* @night-owl @acme"})
    for number, fork in enumerate(["night-owl"] * 3 + ["acme"] * 3):
        repo.git("switch", "-qC", "side")
        repo.commit(ADA if fork == "night-owl" else BO, f"Change {number}")
        repo.git("switch", "-q", "main")
        repo.git("merge", "--no-ff", "-q", "side", "-m", f"Merge pull request #{number + 1} from {fork}/side")
    graph.take(repo)
    assert set(graph.into("OWNS", "Project", "shop")) == {"Ada Obi", "acme"}


def test_one_pull_request_from_a_fork_is_enough_if_the_name_agrees(repo, graph):
    repo.commit(ADA, "Start", {"CODEOWNERS": "* @lindy @night-owl"})
    for number, (fork, author) in enumerate([("lindy", BO), ("night-owl", ADA)]):
        repo.git("switch", "-qC", "side")
        repo.commit(author, f"Change {number}")
        repo.git("switch", "-q", "main")
        repo.git("merge", "--no-ff", "-q", "side", "-m", f"Merge pull request #{number + 1} from {fork}/side")
    graph.take(repo)
    assert set(graph.into("OWNS", "Project", "shop")) == {"Bo Lind", "night-owl"}


def test_a_list_of_maintainers_says_who_holds_a_handle(repo, graph):
    files = {
        "CODEOWNERS": "* @Owl @fox @elk @yak\n/docs @yak di@example.com\n",
        "CONTRIBUTING.md": "- [Ada Obi](https://github.com/owl), Acme\n\nAsk @yak or di@example.com.\n",
        "MAINTAINERS": "B. Lind <bo@example.com> (@fox)\n",
        "web/OWNERS": "approvers:\n  - elk  # Cy Park\n",
    }
    for author in (ADA, BO, CY, "Di Ng <di@example.com>"):
        repo.commit(author, "Change", files)
    report = graph.take(repo)
    handles = {name: graph.node("Person", name).get("handle") for name in graph.names("Person")}
    assert handles == {"Ada Obi": "Owl", "Bo Lind": "fox", "Cy Park": "elk", "Di Ng": None, "yak": "yak"}
    assert "@Owl and Ada Obi <ada@example.com>: the repository lists them with that handle" in report.joined


def test_lists_that_disagree_join_nobody(repo, graph):
    for author in (ADA, BO):
        repo.commit(author, "Change", {"CODEOWNERS": "* @owl", "MAINTAINERS": "Ada Obi (@owl)\nBo Lind (@owl)\n"})
    graph.take(repo)
    assert graph.names("Person") == ["Ada Obi", "Bo Lind", "owl"]


def test_an_account_that_is_named_for_the_project_or_an_app_is_a_machine():
    machines = ["acme-shop", "Acme Builds", "shopmachine", "Shop Release Team", "tidy[bot]", "tidy", "claude[bot]"]
    people = ["acme", "ada-acme", "acme-ada", "Shop Keeper", "claude"]
    signatures = [(name, "someone@example.com") for name in machines + people]
    assert {name for name, _ in machines_among(signatures, "github.com/acme/shop")} == set(machines)


def test_a_shared_given_name_makes_no_likely_duplicate(repo, graph):
    for author in (ADA, "Ada Lund <ada@other.example>", BO, "blind <x@example.com>"):
        repo.commit(author, "Change")
    assert graph.take(repo).duplicates == [["blind (x@example.com)", "Bo Lind (bo@example.com)"]]


def test_a_full_name_does_not_join_across_repositories(repo, graph):
    repo.commit(ADA, "Here")
    graph.take(repo)
    repo.git("remote", "set-url", "origin", "https://github.com/acme/site.git")
    repo.git("commit", "-q", "--amend", "--allow-empty", "-m", "There", "--author", HOME)
    graph.take(repo)
    assert graph.names("Person") == ["Ada Obi", "Ada Obi"]


def test_the_mailmap_maps_co_authors_too(repo, graph):
    repo.commit(BO, "Pair\n\nCo-authored-by: A <old@example.com>", {".mailmap": f"{ADA} <old@example.com>\n"})
    graph.take(repo)
    assert set(graph.into("COMMITTED", "Commit", "Pair")) == {"Ada Obi", "Bo Lind"}


@pytest.mark.parametrize(
    ("authors", "owners", "lines"),
    [
        ([ADA, HOME], "", "Ada Obi, ada@example.com\nAda N Obi, obi@home.example\n"),
        ([ADA, HOME], "", "obi@home.example\n"),
        ([ADA], "@ada", "Ada Obi, ada@example.com\nAda Lund, @ada\n"),
        ([ADA], "@ada", "@ada\n"),
        ([HIDDEN], "@aobi", "Ada Obi, 7+aobi@users.noreply.github.com\nAl Obi, @aobi\n"),
        ([HIDDEN], "@aobi", "7+aobi@users.noreply.github.com\n"),
    ],
)
def test_the_alias_file_undoes_a_join(repo, graph, tmp_path, authors, owners, lines):
    for number, author in enumerate(authors):
        repo.commit(author, f"Change {number}", {"CODEOWNERS": f"* {owners}"})
    graph.take(repo)
    assert len(graph.names("Person")) == 1
    (tmp_path / "aliases.csv").write_text(lines)
    graph.take(repo, aliases=tmp_path / "aliases.csv")
    assert len(graph.names("Person")) == 2
    holders = [{edge.start for edge in graph.all_edges if edge.type == type_} for type_ in ("COMMITTED", "OWNS")]
    assert len(holders[0] | holders[1]) == 2
    assert not holders[0] & holders[1]


def test_commits_follow_a_join_and_a_split_that_another_source_makes(repo, graph, tmp_path):
    repo.commit(ADA, "Pair\n\nCo-authored-by: Owl <owl@home.example>", {"CODEOWNERS": "* owl@home.example"})
    repo.commit("Owl <owl@home.example>", "Alone")
    graph.take(repo)
    apart = graph.facts()
    staff, aliases = tmp_path / "staff.csv", tmp_path / "aliases.csv"
    staff.write_text("Name,Email,Team\nBo Lind,bo@example.com,Tax\n")
    aliases.write_text("Ada Obi, ada@example.com, owl@home.example\n")
    graph.take(staff, aliases=aliases)
    assert {name: edge["role"] for name, edge in graph.into("COMMITTED", "Commit", "Pair").items()} == {
        "Ada Obi": "author"
    }
    assert (
        set(graph.into("COMMITTED", "Commit", "Alone")) == set(graph.into("OWNS", "File", "CODEOWNERS")) == {"Ada Obi"}
    )
    aliases.write_text("# nobody\n")
    graph.take(staff, aliases=aliases)
    assert {
        key: value for key, value in graph.facts().items() if "Bo Lind" not in str(key) and "Tax" not in str(key)
    } == apart
