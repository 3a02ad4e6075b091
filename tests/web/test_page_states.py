"""What is always visible, and the states in which there is no graph to show."""

import re
from datetime import datetime, timedelta

from playwright.sync_api import expect

from qa_engine.graph.database import Database
from qa_engine.graph.records import Edge, Node
from qa_engine.memory import MemoryStore

MARKUP = '<img src="x" onerror="document.title=1"><b>Ada</b>'


def add_project(tenant, name):
    tenant.apply([Node("p", ("Project",), {"name": name})])


def test_the_masthead_describes_the_tenant_and_switches_it(visit, page, meridian, tenant, database):
    add_project(tenant, "Quill")
    visit(meridian, view="explore")
    masthead = page.get_by_role("banner")
    nodes, edges = database.tenant(meridian).size()
    expect(masthead).to_contain_text(re.compile(rf"FalkorDB \d.*{nodes} nodes · {edges:,} edges.*Synthetic data"))
    page.get_by_label("Tenant").select_option(tenant.name)
    expect(page.get_by_role("link", name="Quill")).to_be_visible()
    expect(masthead).to_contain_text("1 node · 0 edges")
    expect(masthead).not_to_contain_text("Synthetic")


def test_an_unknown_tenant_offers_the_known_ones(visit, page, meridian):
    visit("nowhere")
    page.get_by_role("link", name=meridian).click()
    expect(page.get_by_role("heading", name="Ask, and see the proof")).to_be_visible()


def test_while_a_tenant_loads_the_last_ones_data_is_gone(visit, page, meridian, kiln):
    visit(meridian, view="explore")
    page.route("**/api/tenants*", lambda held: None)
    page.get_by_label("Tenant").select_option(kiln)
    expect(page.get_by_role("main")).to_be_empty()
    expect(page.get_by_role("banner")).not_to_contain_text("nodes")
    expect(page.get_by_label("Tenant")).to_have_value(kiln)


def test_the_masthead_says_how_fresh_each_source_is(visit, page, kiln):
    page.clock.set_fixed_time(datetime.now() + timedelta(days=9, hours=1))
    visit(kiln, view="explore")
    page.get_by_role("button", name="Imported 9 days ago").click()
    expect(page.locator("#sources")).to_contain_text(re.compile("git github.com/pottery/kiln9 days ago.*Jun 15, 2025"))


def test_a_database_that_is_down_and_a_server_that_is_gone_are_told_apart(page, serving, tmp_path):
    with serving(FALKORDB_URL=f"unix://{tmp_path}/absent.sock") as site:
        page.goto(f"{site}/?tenant=north")
        expect(page.get_by_role("alert")).to_contain_text("The database is not available")
        expect(page.get_by_label("Tenant")).to_have_value("north")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached")


def test_markup_stays_text_and_only_web_addresses_are_links(visit, page, tenant, database):
    person = Node("a", ("Person",), {"name": MARKUP, "title": MARKUP, "url": "javascript:alert(1)", "source": MARKUP})
    project = Node("p", ("Project",), {"name": "Quill", "url": "https://example.org/quill"})
    tenant.apply([person, project], [Edge("a", "OWNS", "p", {"source": "data:text/html,x", "inferred": MARKUP})])
    MemoryStore(database, tenant.name).remember(MARKUP)

    def check():
        expect(page.get_by_role("main")).to_contain_text(MARKUP)
        expect(page.locator("main img")).to_have_count(0)
        links = page.locator("main a").evaluate_all("(links) => links.map((link) => link.getAttribute('href'))")
        assert {link for link in links if not link.startswith("?")} <= {"https://example.org/quill"}

    for query in (
        {"view": "memory"},
        {"view": "profile", "node": "p"},
        {"view": "explore", "node": "a"},
        {"q": "Who owns Quill?"},
    ):
        visit(tenant.name, **query)
        check()
    for tab in ("List", "Sources"):
        page.get_by_role("tab", name=tab).click()
        check()
    expect(page.get_by_role("link", name="example.org")).to_have_attribute("rel", "noopener noreferrer")


def test_the_page_loads_nothing_from_elsewhere_under_a_strict_policy(page, site, meridian):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    policy = page.goto(f"{site}/?tenant={meridian}&q=Who+owns+Atlas").headers["content-security-policy"]
    expect(page.locator(".card")).to_have_count(3)
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert all(address.startswith(site) for address in requested)


def test_the_theme_follows_the_system_until_it_is_switched(visit, page, meridian):
    body = page.locator("body")
    page.emulate_media(color_scheme="dark")
    visit(meridian, view="explore")
    expect(body).to_have_css("background-color", "rgb(17, 18, 23)")
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    expect(body).to_have_css("background-color", "rgb(246, 246, 248)")


def test_every_view_fits_a_phone(visit, page, meridian, kiln):
    page.set_viewport_size({"width": 340, "height": 700})
    views = [{}, {"q": "Who knows about Kafka?"}, {"view": "explore", "node": "project:atlas"}, {"view": "memory"}]
    for query in views:
        visit(meridian, **query)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, query
        expect(page.get_by_text("Synthetic data", exact=True)).to_be_in_viewport()
    visit(kiln, view="profile", node="project:glaze")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_an_empty_install_explains_importing(page, serving, tmp_path):
    with serving(QA_HOME=str(tmp_path)) as site:
        try:
            page.goto(site)
            expect(page.get_by_role("main")).to_contain_text("qa import PATH")
        finally:
            Database(home=tmp_path).stop()
