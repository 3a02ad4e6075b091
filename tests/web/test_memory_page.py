import pytest
from playwright.sync_api import expect

from qa_engine.lessons.service import Lessons
from qa_engine.memory import MemoryStore


@pytest.fixture
def agent(database, tenant):
    return lambda name: MemoryStore(database, tenant.name, agent=name, session=f"{name}-1")


def test_a_superseded_memory_stands_struck_out_under_its_successor_with_the_reason(visit, page, tenant, agent):
    agent("scout").remember("The relay runs on Express", key="framework")
    current = agent("scout").remember("The relay runs on Hono", key="framework", reason="It starts faster")
    visit(tenant.name, view="memory")
    expect(page.locator(".history")).to_have_count(1)
    expect(page.locator(".supersession")).to_have_text("supersedes It starts faster")
    expect(page.get_by_role("link", name="runs on Express")).to_have_css("text-decoration-line", "line-through")
    expect(page.get_by_role("link", name="runs on Hono")).to_have_css("text-decoration-line", "none")

    page.get_by_label("Recall by any words").fill("relay")
    page.keyboard.press("Enter")
    expect(page.locator(".item", has_text="Express")).to_contain_text("Superseded")

    visit(tenant.name, q="list the memories")
    expect(page.locator(".status")).to_have_text("From memory")

    visit(tenant.name, view="explore", node=current.id)
    expect(page.locator(".line.supersedes")).to_have_count(1)
    expect(page.get_by_role("complementary")).to_contain_text("Reason: It starts faster")


def test_an_empty_list_gives_a_command_that_writes_to_this_tenant(visit, page, meridian):
    visit(meridian, view="memory")
    expect(page.locator("pre")).to_contain_text(f'qa remember "We use Hono" --tenant {meridian} --key')


def test_each_session_has_a_timeline(visit, page, tenant, agent):
    agent("scout").record_episode("Read the logs")
    agent("scout").remember("The disk is full")
    agent("fixer").record_episode("Bought a disk")
    visit(tenant.name, view="memory", tab="sessions")
    expect(page.locator(".timeline a")).to_have_text(["Bought a disk"])
    page.get_by_role("link", name="scout").click()
    expect(page.locator(".timeline a")).to_have_text(["Read the logs", "The disk is full"])


def test_handoffs_stand_by_state_with_their_references_and_plans(visit, page, tenant, agent):
    planner, fixer = agent("planner"), agent("fixer")
    fact = planner.remember("The disk is full")
    plan = planner.plans.create("Free some room", ["Measure", "Delete old logs"])
    for goal, references in (("Order a disk", []), ("Clean up", [fact.id, plan.id]), ("Write it up", [])):
        planner.handoffs.create(to="fixer", goal=goal, references=references)
    fixer.handoffs.close(fixer.handoffs.claim().id, "It comes on Monday")
    fixer.handoffs.claim()
    fixer.plans.complete(plan.steps[0].id)
    visit(tenant.name, view="memory", tab="handoffs")
    expected = {
        "open": ["Write it up"],
        "claimed": ["Clean up", "Claimed by fixer", "The disk is full", "1 of 2 done"],
        "closed": ["Order a disk", "It comes on Monday"],
    }
    for status, texts in expected.items():
        for text in texts:
            expect(page.locator(f"[data-status={status}]")).to_contain_text(text)


def test_a_lesson_is_told_from_its_task_through_the_failure_to_the_proof(
    visit, page, tenant, database, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    lessons = Lessons(database, tenant.name, agent="fixer")
    about = {"task": "Rotate the logs", "problem": "The disk fills up", "lesson": "Compress before rotating"}
    lessons.attempt(**about, strategy="Rename them", check=["sh", "-c", "echo 'error: no space left'; exit 3"])
    lessons.attempt(**about, strategy="Compress them", check=["echo", "plenty of room"])
    visit(tenant.name, view="memory", tab="lessons")
    expect(page.locator(".moral")).to_contain_text("Compress before rotating")
    story = ["Rotate the logs", "The disk fills up", "no space left", "Compress them"]
    expect(page.locator(".timeline > li")).to_contain_text(story)
    page.get_by_text("The check: exit code 0").click()
    expect(page.locator("pre")).to_contain_text("plenty of room")
