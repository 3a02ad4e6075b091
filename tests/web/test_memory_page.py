import re

import pytest
from playwright.sync_api import expect

from qa_engine.graph.records import Node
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
    page.get_by_role("link", name="Sessions").click()
    expect(page.locator(".timeline > li")).to_contain_text([re.compile("Ran a check.*Failed"), re.compile("Passed")])


def test_a_captured_memory_is_kept_pinned_retired_restored_and_forgotten(visit, page, tenant, agent):
    memory = agent("scout").remember("The relay runs on Hono")
    tenant.apply([Node(memory.id, ("Memory",), {"captured": "decision"})])
    visit(tenant.name, view="memory", only="captured")
    page.get_by_role("button", name="Keep").click()
    expect(page.get_by_role("main")).to_contain_text("No captured memory is waiting")
    page.get_by_role("link", name="All", exact=True).click()
    row, dialog = page.locator(".version"), page.get_by_role("dialog")

    def press(name, within=row):
        within.get_by_role("button", name=name, exact=True).click()

    press("Pin")
    expect(row).to_contain_text("Pinned")
    press("Retire")
    dialog.get_by_role("textbox").fill("The relay is gone")
    press("Retire", dialog)
    expect(row).to_contain_text("Retired by web page: The relay is gone")
    assert not agent("scout").recall("relay").answers
    press("Restore")
    expect(row).to_contain_text("Current")
    press("Forget")
    press("Cancel", dialog)
    assert tenant.nodes([memory.id])
    press("Forget")
    press("Forget", dialog)
    expect(row).to_have_count(0)
    assert not tenant.nodes([memory.id])


def test_what_was_forgotten_does_not_make_the_rest_mislead(visit, page, tenant, agent):
    scout = agent("scout")
    _, middle, _ = (scout.remember(f"The relay has {n} workers", key="workers") for n in (2, 4, 8))
    old = scout.remember("The disk is full", key="disk")
    scout.handoffs.create(to="fixer", goal="Clean up", references=[old.id])
    scout.forget(scout.remember("The disk has room", key="disk").id)
    scout.forget(middle.id)
    visit(tenant.name, view="memory")
    expect(page.locator(".supersession")).to_have_text("supersedes A version between these two was forgotten.")
    page.get_by_role("link", name="Handoffs").click()
    expect(page.locator(".handoff .statements")).to_have_text("The disk is full No longer current")


def test_old_plans_can_be_reached(visit, page, tenant):
    when = (f"2026-01-01T00:{n:02}:00Z" for n in range(55))
    tenant.apply([Node(f"plan:{n}", ("Plan",), {"name": f"Aim {n}", "created": at}) for n, at in enumerate(when)])
    visit(tenant.name, view="memory", tab="handoffs")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".plan")).to_have_count(55)
    page.reload()
    expect(page.locator(".plan")).to_have_count(55)


def test_a_global_memory_says_so_and_opens_in_its_own_tenant(visit, page, tenant, agent, database):
    agent("scout").remember("The disk is full")
    MemoryStore(database, "global").remember("Zebrawood desks are fragile")
    try:
        visit(tenant.name, view="memory", q="zebrawood")
        page.locator(".item summary", has_text="Global").click()
        page.get_by_role("link", name="Open in Explore").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Zebrawood desks are fragile")
        expect(page.get_by_label("Tenant")).to_have_value("global")
    finally:
        database.delete_tenant("global")
