import re

from playwright.sync_api import expect

from qa_engine.graph.records import Edge, Node


def card(page, name):
    return page.get_by_role("group", name="The graph around").get_by_role("button", name=name)


def test_search_opens_a_node_with_its_properties_sources_and_neighbours(visit, page, meridian):
    visit(meridian, view="explore")
    page.get_by_role("combobox", name="Find anything").fill("atlas")
    page.get_by_role("option", name="Atlas Project", exact=True).click()
    page.get_by_role("link", name="All properties and connections").click()
    details = page.get_by_role("complementary")
    expect(details.get_by_role("heading", level=1)).to_have_text("Atlas")
    for text in ("active", "synthetic", "Dana Whitlock"):
        expect(details).to_contain_text(text)
    expect(page).to_have_url(re.compile("node=project%3Aatlas"))


def test_a_node_expands_and_collapses_labels_filter_and_the_address_keeps_it_all(visit, page, meridian):
    visit(meridian, view="explore", node="project:atlas")
    expect(card(page, "Project: Foundry")).to_have_count(0)
    card(page, "Project: Conduit").press("Enter")
    expect(card(page, "Project: Foundry")).to_have_count(1)
    card(page, "Project: Conduit").click()
    expect(card(page, "Project: Foundry")).to_have_count(0)

    expect(card(page, "Ticket:")).not_to_have_count(0)
    page.get_by_role("button", name="Ticket", exact=True).click()
    expect(card(page, "Ticket:")).to_have_count(0)
    card(page, "Project: Conduit").click()
    expect(card(page, "Project: Foundry")).to_have_count(1)

    page.goto(page.url)
    expect(card(page, "Project: Foundry")).to_have_count(1)
    expect(card(page, "Ticket:")).to_have_count(0)
    expect(page.get_by_role("heading", level=1)).to_have_text("Conduit")


def test_the_graph_pans_zooms_and_follows_the_arrow_keys(visit, page, meridian):
    visit(meridian, view="explore", node="project:atlas")
    atlas = card(page, "Project: Atlas")
    before = atlas.bounding_box()
    page.mouse.move(before["x"] + 10, before["y"] + 10)
    page.mouse.down()
    page.mouse.move(before["x"] + 70, before["y"] + 40, steps=3)
    page.mouse.up()
    assert round(atlas.bounding_box()["x"] - before["x"]) == 60
    atlas.press("+")
    assert atlas.bounding_box()["width"] > before["width"] * 1.2
    atlas.press("ArrowRight")
    assert page.locator(".card:focus").bounding_box()["x"] > atlas.bounding_box()["x"]


def test_a_hub_loads_a_few_neighbours_and_says_how_many_are_left(visit, page, tenant):
    tickets = [Node(f"t{n}", ("Ticket",), {"name": f"Fault {n:03}"}) for n in range(500)]
    hub = Node("hub", ("Project",), {"name": "Hub"})
    tenant.apply([hub, *tickets], [Edge(ticket.id, "FOR_PROJECT", "hub") for ticket in tickets])
    visit(tenant.name, view="explore", node="hub")
    expect(page.locator(".canvas-bar")).to_contain_text("10 nodes · 491 more connections not drawn")
    card(page, "491 more").press("Enter")
    card(page, "483 more").press("Enter")
    expect(card(page, "Fault")).to_have_count(25)
    page.reload()
    expect(card(page, "Fault")).to_have_count(25)
    details = page.get_by_role("complementary")
    details.get_by_role("button", name="Show more").click()
    expect(details.get_by_role("link", name="Fault")).to_have_text([f"Fault {n:03}" for n in range(25)])


def test_properties_are_shown_as_they_are_stored_and_namesakes_differ(visit, page, tenant):
    stored = {"name": "Quill", "id": "Q-7", "postcode": 94107, "serial": 2**53 + 1}
    people = [Node(city, ("Person",), {"name": "Ben Ito", "location": city}) for city in ("Lima", "Oslo")]
    edges = [Edge("Lima", "OWNS", "p", {"since": 2019, "share": 0.25}), Edge("Oslo", "OWNS", "p")]
    tenant.apply([Node("p", ("Project",), stored), *people], edges)
    visit(tenant.name, view="explore", node="p")
    assert sorted(page.locator(".facts dd").all_text_contents()) == ["9007199254740993", "94107", "Q-7"]
    expect(page.locator(".statements li", has_text="Lima")).to_contain_text(["Since: 2019"])
    expect(card(page, "Person · Oslo: Ben Ito")).to_have_count(1)


def test_a_missing_node_is_explained(visit, page, meridian):
    visit(meridian, view="explore", node="project:nowhere")
    expect(page.get_by_role("main")).to_contain_text("has no node with the id 'project:nowhere'")
