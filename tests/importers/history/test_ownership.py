import pytest

from qa_engine.graph.paths import owning_rules
from qa_engine.importers.running import remove_source
from tests.importers.history.conftest import ADA

ALIASES = "aliases:\n  sig-tax:\n    - tia\n    - tom\n"


def owners(graph, label, name, type_="OWNS"):
    return set(graph.into(type_, label, name))


def test_every_path_and_package_has_the_owners_of_the_last_rule(repo, graph):
    rules = "* @acme/core\n/libs/ @acme/libs\n/libs/tax/ @acme/tax\n*.md @acme/docs\n/libs/free/\n"
    files = dict.fromkeys(["libs/tax/a.ts", "libs/tax/a.md", "libs/free/a.ts", "libs/ui/a.ts"], "")
    repo.commit(
        ADA, "Start", {**files, "libs/tax/package.json": '{"name": "tax", "version": "1.0.0"}', "CODEOWNERS": rules}
    )
    graph.take(repo)
    assert graph.names("Project") == ["shop", "tax"]
    assert len(graph.names("Rule")) == 5
    assert owners(graph, "Project", "shop") == {"acme/core"}
    assert owners(graph, "Project", "tax") == owners(graph, "File", "libs/tax/a.ts") == {"acme/tax"}
    assert owners(graph, "Folder", "libs/free") == owners(graph, "File", "libs/free/a.ts") == set()
    edge = graph.into("OWNS", "File", "libs/tax/a.md")["acme/docs"]
    assert (edge["source"], edge["rule"], "inherited" in edge) == ("shop/CODEOWNERS:4", "*.md", False)
    for team, own in (("acme/libs", {"Folder libs", "Rule /libs/"}), ("acme/tax", {"Project tax", "Rule /libs/tax/"})):
        assert {name for name, edge in graph.out("OWNS", "Team", team).items() if "inherited" not in edge} == own


def test_the_nearest_owners_file_that_names_anyone_decides(repo, graph):
    files = {
        "OWNERS": "approvers:\n- root1\nreviewers:\n- rev\nemeritus_approvers:\n- gone\n",
        "OWNERS_ALIASES": ALIASES,
        "tax/OWNERS": "# Tax\napprovers:\n  - SIG-tax\n  - deploy-bot\n",
        "tax/deep/OWNERS": "reviewers: [deeprev]\nlabels: [area/tax]\n",
        "closed/OWNERS": "options:\n  no_parent_owners: true\nreviewers: [rev]\n",
        "web/OWNERS": "filters:\n  '\\.js$':\n    approvers: [jay]\n",
        "vendor/lib/OWNERS": "approvers: [stranger]\n",
        **dict.fromkeys(["tax/deep/a.go", "web/x/a.js", "web/a.go"], ""),
    }
    repo.commit(ADA, "Start", files)
    graph.take(repo)
    assert owners(graph, "File", "tax/deep/a.go") == owners(graph, "Folder", "tax") == {"tia", "tom"}
    assert graph.into("OWNS", "Folder", "tax")["tia"]["source"] == "shop/tax/OWNERS:2"
    assert owners(graph, "File", "tax/deep/a.go", "REVIEWS") == {"deeprev"}
    assert owners(graph, "Folder", "closed") == set()
    assert owners(graph, "File", "web/x/a.js") == {"jay"}
    assert owners(graph, "File", "web/a.go") == owners(graph, "Folder", "vendor/lib") == {"root1"}
    assert set(graph.into("MEMBER_OF", "Team", "sig-tax")) == {"tia", "tom"}
    assert not {"gone", "stranger", "deploy-bot"} & set(graph.names("Person"))
    assert owning_rules(graph.tenant, "tax/deep/new.go") == [graph.node("Rule", "/tax/")["id"]]


@pytest.mark.parametrize(
    "text", ["approvers: [a", "ada@example.com\nper-file x=*\n", "filters:\n  '(a+)+$': {approvers: [x]}", "team: x"]
)
def test_a_broken_owners_file_is_reported_and_gives_no_other_owner(repo, graph, skipped, text):
    repo.commit(ADA, "Start", {"OWNERS": "approvers: [root1]", "tax/OWNERS": text})
    assert "shop/tax/OWNERS" in skipped(graph.take(repo), "broken")[0]
    assert owners(graph, "Folder", "tax") == set()


@pytest.mark.parametrize(("file", "text"), [("CODEOWNERS", "* @tia"), ("OWNERS", "approvers: [tia]")])
def test_a_file_that_breaks_keeps_its_owners(repo, graph, file, text):
    repo.commit(ADA, "Start", {file: text, "a.go": ""})
    graph.take(repo)
    repo.commit(ADA, "Break", {file: "not: [owners at all", "b.go": ""})
    graph.sync()
    graph.sync()
    assert owners(graph, "File", "a.go") == owners(graph, "File", "b.go") == {"tia"}


def test_on_gitlab_a_mention_after_a_hash_is_an_owner(repo, graph):
    repo.commit(ADA, "Start", {".gitlab/CODEOWNERS": "# ask @nobody\n/api/ @tia # and ask @tom.\n", "api/a.rb": ""})
    graph.take(repo)
    assert owners(graph, "File", "api/a.rb") == {"tia", "tom"}


def test_files_follow_rules_that_are_imported_or_removed_alone(repo, graph):
    repo.commit(ADA, "Start", {"CODEOWNERS": "* @tia", "a.go": ""})
    graph.take(repo)
    (repo.root / "CODEOWNERS").write_text("* ada@example.com")
    graph.take(repo.root / "CODEOWNERS")
    assert owners(graph, "File", "a.go") == {"Ada Obi"}
    remove_source(graph.database, "codeowners:github.com/acme/shop", tenant=graph.name)
    graph.refresh()
    assert owners(graph, "File", "a.go") == set()
    graph.take(repo)
    assert owners(graph, "File", "a.go") == {"Ada Obi"}
