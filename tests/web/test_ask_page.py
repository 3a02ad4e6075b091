import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from qa_engine.graph.records import Edge, Node

from .samples import expert_in_kafka

WHY = "Why did we adopt usage-based pricing for Atlas?"
FILLED = "(bars) => bars.map((bar) => [...bar.children].reduce((sum, x) => sum + parseFloat(x.style.width) / 100, 0))"
PHONE = {"viewport": {"width": 380, "height": 740}, "has_touch": True, "is_mobile": True}


def ask(page, question):
    page.locator("#question").fill(question)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(question)


def drawn(page, selector=".card"):
    return set(page.locator(selector).evaluate_all("(cards) => cards.map((card) => card.dataset.id)"))


def add_tickets(tenant, count):
    tickets = [
        Node(f"t{n}", ("Ticket",), {"name": f"Fault {n:04}", "url": f"https://example.org/{n}"}) for n in range(count)
    ]
    project = Node("p", ("Project",), {"name": "Quill"})
    tenant.apply([project, *tickets], [Edge(ticket.id, "FOR_PROJECT", "p") for ticket in tickets])


def test_an_example_is_answered_and_back_returns(visit, page, meridian):
    visit(meridian)
    page.locator(".questions button").first.click()
    expect(page.locator(".verdict")).to_have_attribute("data-status", "answered")
    page.go_back()
    expect(page.get_by_role("heading", name="Ask, and see the proof")).to_be_visible()


def test_the_page_does_not_wait_for_examples(visit, page, meridian):
    page.route("**/api/examples*", lambda held: None)
    visit(meridian)
    ask(page, "Who owns Zanzibar?")
    expect(page.locator(".verdict")).to_have_attribute("data-status", "no_evidence")


def test_evidence_is_laid_out_along_the_path_and_is_also_a_list(visit, page, meridian):
    visit(meridian, q=WHY)
    expect(page.locator(".reading")).to_contain_text("Adopt usage-based pricing for Atlas")

    def left(name):
        return page.get_by_role("button", name=name).bounding_box()["x"]

    assert left("Project: Atlas") < left("Decision: Adopt usage") < left("Person: Dana") == left("Document: Metered")
    assert {"has decision", "made by", "documented in"} <= set(page.locator(".caption text").all_text_contents())
    expect(page.locator(".line:not([marker-end])")).to_have_count(0)

    page.get_by_role("tab", name="Graph").press("ArrowRight")
    expect(page.get_by_role("tabpanel")).to_contain_text("Atlas has decision Adopt usage-based pricing for Atlas")
    page.get_by_role("tab", name="Cypher").click()
    expect(page.get_by_role("tabpanel")).to_contain_text(re.compile("MATCH.*Parameters", re.DOTALL))


def test_pointing_at_an_item_lights_its_path(visit, page, meridian):
    visit(meridian, q="What does Atlas depend on?")
    page.locator(".item", has_text="Foundry").hover()
    assert drawn(page, ".card.lit") == {"project:atlas", "project:conduit", "project:foundry"}
    expect(page.locator(".line.lit")).to_have_count(2)
    page.locator(".item", has_text="Keystone").locator("summary").focus()
    assert drawn(page, ".card.lit") == {"project:atlas", "project:keystone"}


def test_expertise_is_ranked_bars_that_open_into_artifacts(visit, page, site, meridian):
    question = "Who in Monetization knows about pricing?"
    items = page.request.post(f"{site}/api/ask", data={"question": question, "tenant": meridian}).json()["answers"]
    visit(meridian, q=question)
    expect(page.locator(".item bdi")).to_have_text([item["name"] for item in items])
    assert page.locator(".item .bar").evaluate_all(FILLED) == pytest.approx([x["strength"] for x in items], abs=1e-3)
    page.locator(".item summary").first.click()
    expect(page.locator(".item-body")).to_be_visible()
    artifacts = [node["name"] for node in items[0]["evidence"]["nodes"] if node["label"] in ("Decision", "Document")]
    assert sorted(page.locator(".item-body h3 + ul bdi").all_text_contents()) == sorted(artifacts)
    assert len(artifacts) == items[0]["evidence_count"]
    expect(page.locator(".item-body")).to_contain_text("member of Monetization")


def test_a_bar_adds_up_to_its_strength_and_says_what_its_evidence_leaves_out(visit, page, tenant):
    tenant.apply(*expert_in_kafka(59))
    visit(tenant.name, q="Who knows about Kafka?")
    page.locator(".item summary").click()
    parts = ["declared level 0.40.40", "59 decisions0.56", "1 document0.01", "30 commits0.01", "strength0.98"]
    expect(page.locator(".parts li")).to_have_text(parts)
    expect(page.locator(".bar.stacked span")).to_have_count(4)
    expect(page.locator(".item-body")).to_contain_text(re.compile(r"Decision · \d+ of 59.*Not shown: \d+ decisions"))


def test_a_summary_says_how_many_neighbours_it_leaves_out(visit, page, tenant):
    add_tickets(tenant, 16)
    visit(tenant.name, q="Tell me about Quill")
    page.locator(".item summary").click()
    expect(page.locator(".item-body")).to_contain_text("Not shown: 11 tickets")
    page.get_by_role("button", name="Ticket: 11 not shown").click()
    expect(page.get_by_role("complementary")).to_contain_text(re.compile("Ticket for project this16"))


def test_every_item_of_a_list_and_of_a_count_can_be_reached(visit, page, tenant):
    add_tickets(tenant, 1020)
    visit(tenant.name, q="tickets for Quill")
    expect(page.get_by_role("heading", name="1–50 of 1,020 items")).to_be_visible()
    assert 5 < len(drawn(page)) < 20
    page.get_by_role("spinbutton").fill("21")
    page.keyboard.press("Enter")
    page.locator(".item", has_text="Fault 1019").hover()
    assert drawn(page, ".card.lit") == {"p", "t1019"}

    ask(page, "How many tickets does Quill have?")
    expect(page.locator(".cut")).to_contain_text("cut short")
    page.get_by_role("link", name="List them all").click()
    page.get_by_role("button", name="Next page").click()
    expect(page.locator(".item bdi").first).to_have_text("Fault 0050")
    page.reload()
    expect(page.get_by_role("heading", name="51–100 of 1,020 items")).to_be_visible()
    expect(page.locator(".answer-text")).to_contain_text("1,020")


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_an_unfolded_drawing_says_that_it_runs_over_pans_by_touch_and_folds_again(visit, page, tenant):
    add_tickets(tenant, 60)
    visit(tenant.name, q="How many tickets does Quill have?")
    sign, folded = page.get_by_role("button", name="Part is out of view"), drawn(page)
    expect(sign).to_be_hidden()
    page.locator(".card.more").first.tap()
    expect(sign).to_be_visible()
    assert len(drawn(page)) >= 51

    page.locator(".canvas").scroll_into_view_if_needed()
    frame, before = page.locator(".canvas").bounding_box(), page.locator(".scene").bounding_box()["y"]
    scrolled, touch = page.evaluate("scrollY"), page.context.new_cdp_session(page)
    for kind, down in (("touchStart", 200), ("touchMove", 160), ("touchMove", 100), ("touchEnd", None)):
        points = [{"x": frame["x"] + 15, "y": frame["y"] + down}] if down else []
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert (page.locator(".scene").bounding_box()["y"], page.evaluate("scrollY")) == (
        pytest.approx(before - 100),
        scrolled,
    )

    page.get_by_role("button", name="Fold again").click()
    assert drawn(page) == folded


def test_back_finds_the_scroll_position_and_the_open_item_with_its_source(visit, page, tenant):
    add_tickets(tenant, 45)
    visit(tenant.name, q="tickets for Quill")
    item = page.locator(".item", has_text="Fault 0030")
    item.locator("summary").click()
    expect(item.locator(".item-source a")).to_have_attribute("href", "https://example.org/30")
    onward = item.get_by_role("link", name="Open in Explore")
    onward.scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    onward.click()
    expect(page.get_by_role("complementary")).to_contain_text("Fault 0030")
    page.go_back()
    expect(onward).to_be_in_viewport()
    assert page.evaluate("scrollY") == scrolled > 500


@pytest.mark.parametrize(
    "questions",
    [
        ("Which project has the most tickets?", "who owns that project?"),
        ("Who owns Atlas?", "what about Kafka?"),
        ("Who owns Atlas?", "what about Beacon?", "what depends on it?"),
    ],
)
def test_reload_and_back_show_the_same_card(visit, page, meridian, questions):
    visit(meridian, q=questions[0])
    for question in questions[1:]:
        ask(page, question)
    card = page.locator(".answer-text").text_content()
    assert "stands for" not in card
    page.reload()
    expect(page.locator(".answer-text")).to_have_text(card)
    ask(page, "Who leads Insights?")
    page.go_back()
    expect(page.locator(".answer-text")).to_have_text(card)


def test_commits_are_a_timeline(visit, page, kiln):
    visit(kiln, q="What changed in packages/clay?")
    rows = ["Jun 15, 2025Wedge the clayTomas Brandt", "Jan 15, 2025Set up the studioInes Okoro"]
    expect(page.locator(".commits summary")).to_contain_text(rows)


def test_a_quote_is_a_marked_passage_and_no_answer(visit, page, kiln):
    visit(kiln, q="How should the chamber be vented overnight?")
    expect(page.locator(".verdict")).not_to_have_attribute("data-status", "answered")
    expect(page.locator(".quotes")).to_contain_text(re.compile("Not an answer.*Firing.*Cooling down"))
    expect(page.locator("blockquote mark")).to_have_text(["Vent", "chamber", "overnight"])
    lines = page.get_by_role("link", name="docs/firing.md, line 5")
    expect(lines).to_have_attribute("href", re.compile(r"^https://github.com/pottery/kiln/.*#L5$"))


def test_refusals_say_what_kind_they_are_and_offer_buttons(visit, page, meridian):
    verdict = page.locator(".verdict")
    visit(meridian, q="Who owns Zanzibar?")
    expect(verdict).to_contain_text(re.compile("No evidence.*Not found Zanzibar"))
    for question, title in (
        ("Who grudgingly owns Atlas?", "Not understood"),
        ("Who does Sam report to?", "Ambiguous"),
    ):
        ask(page, question)
        expect(verdict).to_contain_text(title)
        verdict.locator(".questions button").first.click()
        expect(verdict).to_have_attribute("data-status", "answered")


def test_a_follow_up_keeps_its_context_and_can_be_shared(visit, page, meridian):
    visit(meridian, q="Who owns Atlas?")
    ask(page, "What about Beacon?")
    assert parse_qs(urlsplit(page.url).query)["after"] == ["Who owns Atlas?"]
    page.goto(page.url)
    expect(page.locator(".answer-text")).to_contain_text("Emeka Lindholm")
    ask(page, "Who leads Insights?")
    assert "after" not in page.url
    page.go_back()
    expect(page.locator(".answer-text")).to_contain_text("Emeka Lindholm")


def test_a_first_person_question_asks_who_is_asking(visit, page, meridian):
    visit(meridian, q="What do I own?")
    asker = page.get_by_label("Asking as")
    asker.fill("Nobody Atall")
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_contain_text("Nobody Atall")
    assert page.evaluate("localStorage.length") == 0
    asker.fill("Dana Whitlock")
    page.keyboard.press("Enter")
    expect(page.locator(".items")).to_contain_text("Atlas")

    ask(page, "Tell me about Beacon")
    expect(asker).to_have_count(0)
    assert "Dana" not in page.url
    ask(page, "Tell me which team I lead")
    expect(asker).to_have_value("Dana Whitlock")


def test_a_question_that_is_too_long_stays_in_the_box(visit, page, meridian):
    visit(meridian, q="who " * 300)
    expect(page.locator(".verdict")).to_contain_text(
        re.compile("Not answered.*may have 1,000 characters, and this one has 1,200")
    )
    expect(page.locator("#question")).to_have_value("who " * 300)


def test_counts_by_value_name_their_groups(visit, page, tenant):
    statuses = ["active", "active", "paused"]
    tenant.apply([Node(f"p{n}", ("Project",), {"name": f"Quill {n}", "status": x}) for n, x in enumerate(statuses)])
    visit(tenant.name, q="How many projects per status?")
    expect(page.locator(".item summary")).to_have_text(["active 2", "paused 1"])
    assert drawn(page) == {"p0", "p1"}
    expect(page.locator(".cut")).to_have_count(0)


def test_the_keyboard_alone_completes_asks_and_opens_a_node(visit, page, meridian):
    visit(meridian)
    page.keyboard.type("who owns Way")
    expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text("Wayfarer")
    for key in ("ArrowDown", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#announcer")).to_contain_text("Mobile")
    for _ in range(12):
        page.keyboard.press("Tab")
        if page.locator(".card:focus").count():
            break
    page.keyboard.press("Enter")
    expect(page.locator(".profile-header")).to_contain_text(re.compile("Wayfarer|Mobile"))
