import re
from collections import Counter

import pytest
from playwright.sync_api import expect

from benchmark.memory_map import synthetic_memory
from qa_engine.explore.memory_map import memory_map

NODES, EDGES = synthetic_memory(160)
PICTURE = "document.querySelector('.globe canvas').toDataURL()"
FRAMES = "async () => { for (let n = 0; n < 4; n++) await new Promise(requestAnimationFrame); }"


@pytest.fixture(scope="module")
def crowded(database):
    tenant = database.tenant("web-map", create=True)
    tenant.apply(NODES, EDGES)
    yield tenant
    database.delete_tenant(tenant.name)


def picture(page):
    page.evaluate(FRAMES)
    return page.evaluate(PICTURE)


@pytest.mark.parametrize("limit", [1, 100, 2000])
def test_the_newest_are_drawn_and_all_the_rest_is_counted(crowded, limit):
    found = memory_map(crowded, limit)
    ids = [node.id for node in found.nodes]
    assert len(set(ids)) == limit
    assert any("159" in node.name for node in found.nodes)
    accounted = Counter(node.label for node in found.nodes if node.label != "Topic") + Counter(found.older)
    assert accounted == Counter(node.labels[0] for node in NODES if node.labels != ("Topic",))
    drawn = {(ids[start], kind, ids[end]) for start, kind, end in found.edges}
    assert drawn == {edge.key for edge in EDGES if {edge.start, edge.end} <= set(ids)}


def test_the_map_stays_still_turns_by_hand_and_lights_a_lesson(visit, page, crowded):
    visit(crowded.name, view="memory", tab="map")
    expect(page.locator(".canvas-bar")).to_contain_text(re.compile(r"The newest 2,000 nodes. Left out as older: \d+"))
    expect(page.locator(".legend")).to_contain_text(re.compile("Memory, current.*Memory, superseded.*Supersedes"))
    first = picture(page)
    assert picture(page) == first
    page.locator(".globe canvas").press("ArrowLeft")
    turned = picture(page)
    assert turned != first

    page.get_by_role("button", name="Lesson 150").click()
    story = [node.properties["name"] for node in NODES if re.search(r"(?<!Note|sson) 150\b", node.properties["name"])]
    assert sorted(page.locator(".choices bdi").all_text_contents()) == sorted(story)
    assert picture(page) != turned
    page.reload()
    expect(page.get_by_role("heading", name="Lesson 150")).to_be_visible()


@pytest.mark.parametrize("page", [{"reduced_motion": "no-preference"}], indirect=True)
def test_the_map_turns_by_itself_until_it_is_stopped(visit, page, tenant):
    tenant.apply(*synthetic_memory(2))
    visit(tenant.name, view="memory", tab="map")
    assert picture(page) != picture(page)
    page.get_by_role("button", name="Stop turning").click()
    assert picture(page) == picture(page)
