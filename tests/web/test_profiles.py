import re

import pytest
from playwright.sync_api import expect

from qa_engine.graph.records import Edge, Node
from qa_engine.operations import local_call
from qa_engine.operations.explore import search_nodes
from qa_engine.operations.explore_profiles import get_profile, list_activity, list_section


def id_of(tenant, name, label):
    return next(node.id for node in search_nodes(local_call(tenant), q=name).nodes if node.label == label)


def lists_of(tenant, node_id):
    sections = get_profile(local_call(tenant), id=node_id, limit=2).sections
    return {name: (found.total, [entry.node.name for entry in found.entries]) for name, found in sections.items()}


def test_a_package_has_its_owners_changes_and_dependencies_both_ways(kiln):
    assert lists_of(kiln, "project:glaze") == {
        "owners": (1, ["pottery/finishers"]),
        "dependencies": (1, ["clay"]),
        "dependents": (1, ["teapot"]),
        "contents": (2, ["packages/glaze/mix.js", "packages/glaze/package.json"]),
        "commits": (12, ["Thin the glaze", "Mix batch 9"]),
        "documents": (1, ["Firing"]),
    }
    last = list_section(local_call(kiln), id="project:glaze", section="commits", offset=11)
    assert [(entry.node.name, entry.facts["date"]) for entry in last.entries] == [("Set up the studio", "2025-01-15")]


def test_a_folder_has_the_documents_under_it(kiln):
    assert lists_of(kiln, id_of(kiln, "docs", "Folder"))["documents"] == (1, ["Firing"])


def test_a_repository_does_not_depend_on_its_own_packages(kiln):
    found = lists_of(kiln, id_of(kiln, "kiln", "Project"))
    assert found["libraries"] == (1, ["left-pad"])
    assert found.keys().isdisjoint({"dependencies", "dependents"})


@pytest.mark.parametrize(
    ("name", "label", "months", "rows"),
    [
        ("glaze", "Project", {"2025-01": 1, "2025-02": 10, "2025-05": 1}, [("Ines Okoro", 11), ("Tomas Brandt", 1)]),
        ("finishers", "Team", {"2025-01": 1, "2025-02": 10, "2025-05": 1}, [("Ines Okoro", 11), ("Tomas Brandt", 1)]),
        ("Tomas Brandt", "Person", {"2025-05": 1, "2025-06": 1}, [("clay", 1), ("glaze", 1)]),
        ("left-pad", "Library", {}, []),
    ],
)
def test_activity_counts_each_commit_once(kiln, name, label, months, rows):
    found = list_activity(local_call(kiln), id=id_of(kiln, name, label))
    assert (found.months, [(row.node.name, row.commits) for row in found.rows]) == (months, rows)


def test_a_lesson_belongs_to_what_it_or_its_problem_names(tenant):
    texts = {"a": "Quill drops writes", "b": "Quill-legacy is slow", "c": "Tranquillity is lost"}
    nodes = [Node(f"problem:{key}", ("Problem",), {"name": text}) for key, text in texts.items()]
    nodes += [Node(f"lesson:{key}", ("Lesson",), {"name": f"Remedy {key}"}) for key in texts]
    edges = [Edge(f"problem:{key}", "HAS_LESSON", f"lesson:{key}") for key in texts]
    tenant.apply([Node("p", ("Project",), {"name": "Quill"}), *nodes], edges)
    assert lists_of(tenant.name, "p") == {"lessons": (1, ["Remedy a"])}


def test_an_answer_leads_to_a_profile_and_on_to_others(visit, page, kiln):
    visit(kiln, q="Who owns glaze?")
    page.get_by_role("button", name="Project: glaze").click()
    expect(page.locator("[data-section=owners]")).to_contain_text("CODEOWNERS:1")
    expect(page.locator(".active li").first).to_contain_text(re.compile("Ines Okoro.*11 commitsFeb 15, 2025"))
    expect(page.get_by_role("img", name="from Jan 2025 to Jun 2025. The highest is 10, in Feb 2025")).to_be_visible()
    left = [page.get_by_role("button", name=f"Project: {x}").bounding_box()["x"] for x in ("teapot", "glaze", "clay")]
    assert left == sorted(left)

    changes = page.locator("[data-section=commits]")
    changes.get_by_role("button", name="Show more").click()
    expect(changes.locator("li")).to_have_count(12)
    page.get_by_role("link", name="Tomas Brandt").click()
    expect(page.get_by_role("heading", name="Where they are active")).to_be_visible()
    page.go_back()
    expect(changes.locator("li")).to_have_count(12)


def test_a_company_has_profiles_without_commits(visit, page, meridian):
    visit(meridian, view="profile", node="project:atlas")
    expected = {"owners": "Dana Whitlock", "decisions": "usage-based pricing", "dependents": "Beacon"}
    for section, text in expected.items():
        expect(page.locator(f"[data-section={section}]")).to_contain_text(text)
