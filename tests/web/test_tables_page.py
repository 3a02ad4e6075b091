import csv

import pytest
from playwright.sync_api import expect

from qa_engine.graph.records import Edge, Node

DAYS = ["2025-01-30"] * 3 + ["2025-01-31"] * 7 + ["2025-02-09"] * 50


@pytest.fixture(scope="module")
def faults(database):
    """Sixty tickets, the earliest of which has the last name."""
    tickets = [
        Node(
            f"t{n}",
            ("Ticket",),
            {"name": f"Fault {59 - n:02}", "created": day, "status": "open"},
        )
        for n, day in enumerate(DAYS)
    ]
    tenant = database.tenant("web-tables", create=True)
    tenant.apply(
        [Node("p", ("Project",), {"name": "Quill"}), *tickets], [Edge(x.id, "FOR_PROJECT", "p") for x in tickets]
    )
    yield tenant.name
    database.delete_tenant(tenant.name)


def test_a_table_sorts_all_its_rows_pages_and_downloads(visit, page, faults):
    visit(faults, q="List the name, status and creation date of every ticket")
    expect(page.get_by_role("heading", name="1–50 of 60 rows")).to_be_visible()
    names, column = page.locator("tbody tr:not([hidden]) td:first-child"), page.get_by_role("columnheader").first
    for order, first in (("ascending", "Fault 00"), ("descending", "Fault 59")):
        column.get_by_role("button").click()
        expect(column).to_have_attribute("aria-sort", order)
        expect(names.first).to_have_text(first)
    page.get_by_role("button", name="Next page").click()
    expect(names).to_have_text([f"Fault {n:02}" for n in range(9, -1, -1)])

    with page.expect_download() as download:
        page.get_by_role("button", name="Download as CSV").click()
    saved = download.value.path().read_text("utf-8")
    assert saved.startswith("\ufeff")
    assert [row[0] for row in csv.reader(saved.splitlines())][1:] == [f"Fault {n:02}" for n in range(59, -1, -1)]

    page.get_by_role("button", name="Evidence for this row").first.click()
    expect(page.locator(".row-evidence").first).to_contain_text("Fault 09")


def test_counts_over_time_are_a_line_through_every_page_and_bars(visit, page, faults):
    visit(faults, q="How many tickets per creation date?", limit=2)
    expect(
        page.get_by_role("img", name="from 2025-01-30 to 2025-02-09. The highest is 50, in 2025-02-09")
    ).to_be_visible()
    expect(page.locator("figcaption")).to_contain_text("dashed")
    expect(page.locator(".results .bar")).to_have_count(2)
