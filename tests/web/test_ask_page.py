import re
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from qa_engine.graph.records import Edge, Node

WHY = "Why did we adopt usage-based pricing for Atlas?"


def ask(page, question):
    page.locator("#question").fill(question)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(question)


def drawn(page, selector=".card"):
    return set(page.locator(selector).evaluate_all("(cards) => cards.map((card) => card.dataset.id)"))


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
    widths = page.locator(".item .bar span").evaluate_all("(bars) => bars.map((bar) => parseFloat(bar.style.width))")
    assert [round(width) for width in widths] == [round(item["strength"] * 100) for item in items]
    page.locator(".item summary").first.click()
    expect(page.locator(".item-body")).to_be_visible()
    artifacts = [node["name"] for node in items[0]["evidence"]["nodes"] if node["label"] in ("Decision", "Document")]
    assert sorted(page.locator(".item-body h3 + ul bdi").all_text_contents()) == sorted(artifacts)
    assert len(artifacts) == items[0]["evidence_count"]
    expect(page.locator(".item-body")).to_contain_text("member of Monetization")


def test_a_long_answer_is_drawn_a_sheet_at_a_time_and_a_count_is_folded(visit, page, tenant):
    tickets = [Node(f"t{n}", ("Ticket",), {"name": f"Fault {n:02}"}) for n in range(60)]
    project = Node("p", ("Project",), {"name": "Quill"})
    tenant.apply([project, *tickets], [Edge(ticket.id, "FOR_PROJECT", "p") for ticket in tickets])
    visit(tenant.name, q="tickets for Quill")
    expect(page.get_by_role("heading", name="First 50 of 60 items")).to_be_visible()
    assert 5 < len(drawn(page)) < 20
    page.get_by_role("button", name="Show all").click()
    page.locator(".item", has_text="Fault 59").hover()
    assert drawn(page, ".card.lit") == {"p", "t59"}

    ask(page, "How many tickets does Quill have?")
    expect(page.locator(".cut")).to_contain_text("cut short")
    page.locator(".card.more").click()
    assert len(drawn(page)) == 51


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
    expect(page.locator(".verdict")).to_contain_text(re.compile("Not answered.*1,?000"))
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
    expect(page.get_by_role("complementary")).to_contain_text("Neighbours")
