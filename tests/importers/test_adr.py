import pytest

from qa_engine.errors import InputError
from qa_engine.importers.sources.adr.status import status_of

BODY = "\n\n## Context\n\nCarts get lost.\n\n## Decision\n\nKeep them in Postgres.\n"


@pytest.mark.parametrize(
    "head",
    [
        "# 7. Store carts\n\nDate: 2023-04-25\n\nDeciders: Ada Obi and @bo\n\n## Status\n\nAccepted",
        "#\xa0Store carts\n\n* Status: accepted\n* Deciders: Ada Obi, @bo\n* Date: 25 April 2023",
        "---\nstatus: accepted\ndate: 2023-04-25\ndecision-makers: [Ada Obi, bo]\n---\n# Store carts",
        "---\ntitle: 'ADR-7: Store carts'\nstatus: Accepted\ndate: 25/04/2023\ndeciders: @bo; Ada Obi\n---",
        "# ADR 0007 - Store carts\n\n| | |\n|-|-|\n| **Status** | ✅ Approved |\n| Date | Apr 25, 2023 |\n"
        "| Deciders | Ada Obi<br>@bo |",
        "# Store carts\n\n| Status | Date | Deciders |\n|-|-|-|\n| Accepted (2023) | 2023/04/25 | Ada Obi, @bo |",
        "Store carts\n===\n\n**Status:** Accepted\n**Date**: 2023-04-25\n\nDeciders:\n\n- Ada Obi (chair)\n- @bo",
        "# Store carts\n\n## Status: accepted\n\n## Date\n\n2023-04-25\n\n## Deciders\n\n- Ada Obi\n- [@bo](https://x.example)",
        "# Store carts\n\n| Status | Date | Deciders |\n|-|-|-|\n| Proposed | 2023-01-09 | Cy Ng |\n"
        "| Accepted | 2023-04-25 | Ada Obi, CTO, @bo |",
        "# Store carts\n\n> Status: Accepted (2023-04-25)\n\n## Deciders\n\n| Name | Role |\n|-|-|\n| Ada Obi | CTO |\n"
        "| @bo | SRE |",
        "# Store carts\n\nStatus: accepted\nDate: 2023-04-25\n\n## Deciders\n\n- Ada Obi - tech lead\n- Reviewer: @bo\n"
        "- {list everyone involved in the decision}",
    ],
)
def test_every_form_gives_the_same_decision(shop, head):
    shop.run(files={"docs/adr/storage/0007-store-carts.md": head + BODY})
    decision = shop.node("Decision", "ADR 7")
    assert (decision["name"], decision["status"], decision["date"]) == ("Store carts", "accepted", "2023-04-25")
    assert decision["rationale"] == "Carts get lost. Keep them in Postgres."
    assert shop.pairs("MADE_BY") == {("Store carts", "Ada Obi"), ("Store carts", "bo")}
    assert shop.pairs("DOCUMENTED_IN") == {("Store carts", "docs/adr/storage/0007-store-carts.md")}
    assert shop.pairs("HAS_DECISION") == {("shop", "Store carts")}


@pytest.mark.parametrize(
    ("old", "new", "supersedes"),
    [
        ("Superceded by [wrong text 9](0002-new.md)", "Accepted", True),
        ("Accepted", "Accepted\n\nSupercedes [1. Old](./0001-old.md#status)", True),
        ("superseded by ADR-0002", "accepted", True),
        ("~~Accepted~~ **Superseded** by [ADR 2](0002-new.md)", "Accepted", True),
        ("Accepted", "Accepted. This decision replaces ADR 1.", True),
        ("Accepted\n\nAmended by [2](0002-new.md)", "Accepted\n\nAmends [1](0001-old.md)", False),
        ("Accepted", "Accepted\n\nThis ADR in part supersedes [1](0001-old.md).", False),
        ("Accepted", "Accepted\n\nSupersedes parts of [1](0001-old.md).", False),
        ("Accepted", "Accepted\n\nNothing here supersedes [1](0001-old.md).", False),
        ("Accepted", "Accepted\n\n```\nSupersedes ADR 1\n```\n\n<!-- Supersedes ADR 1 -->", False),
        ("Accepted\n\n~~Superseded by [2](0002-new.md)~~", "Accepted", False),
        ("Accepted", "Proposed → Accepted\n\nSupersedes [1](0001-old.md)", True),
        ("Accepted", "Proposed\n\nSupersedes [1](0001-old.md)", False),
        ("Accepted", "Accepted\n\nSupersedes: none. See [1](0001-old.md)", False),
    ],
)
def test_supersession(shop, old, new, supersedes):
    files = {
        "adr/0001-old.md": f"# Old\n\n## Status\n\n{old}{BODY}",
        "adr/0002-new.md": f"# New\n\n## Status\n\n{new}{BODY}",
    }
    shop.run(files=files)
    assert shop.pairs("SUPERSEDES") == ({("New", "Old")} if supersedes else set())
    assert shop.node("Decision", "Old")["status"] == ("superseded" if supersedes else "accepted")


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Pending", "proposed"),
        ("Not accepted", "rejected"),
        ("On hold", "on hold"),
        ("Partly superseded", "partly superseded"),
        ("Accepted, replaced the old way", "accepted"),
        (":white_check_mark: ACCEPTED", "accepted"),
        ("~~Proposed~~ **Accepted**", "accepted"),
        ("Proposed → Accepted", "accepted"),
        ("2024-02-01 Accepted\n2024-01-01 Proposed", "accepted"),
        ("Proposed on 3 May 2024; rejected on 9 May 2024", "rejected"),
        ("Accepted\nDeprecated on 2024-09-09", "deprecated"),
        ("[ ] Proposed\n[x] Accepted\n[ ] Superseded", "accepted"),
        ("![status](https://badges.example/badge/status-accepted-green)", "accepted"),
        ("Proposed, approved by legal", "proposed"),
        ("Accepted, pending a rollout", "accepted"),
        ("To be approved", "proposed"),
        ("Accepted\nSuperseded by: N/A", "accepted"),
        ("Accepted; may be superseded by ADR 9", "accepted"),
        ("Accepted\nAmends [3. Superseded files](0003.md)", "accepted"),
        ("Accepted\nThis ADR was superseded by\n[9](0009.md)", "superseded"),
        ("Accepted / Superseded by [9](./0009.md)", "superseded"),
        ("{proposed | rejected | accepted | superseded by ADR-0123}", ""),
        ("what the team thinks of it now", ""),
    ],
)
def test_statuses(text, status):
    assert status_of(text) == status


def test_templates_indexes_and_fenced_examples_are_not_decisions(shop, skipped):
    files = {
        "docs/decisions/README.md": "# Decisions" + BODY,
        "docs/decisions/adr-template.md": "# Title" + BODY,
        "docs/decisions/0003-template-engine.md": "# 9. Templates\n\n```\nstatus: rejected\n```\n\n"
        "## Decision Outcome\n\n"
        'Chosen option: "Jinja", because we know it.',
        "docs/guide.md": "# Guide" + BODY,
    }
    report = shop.run(files=files)
    assert shop.names("Decision") == ["Templates"]
    decision = shop.node("Decision", "ADR 3")
    assert "status" not in decision
    assert "ADR 9" not in decision["aliases"]
    assert decision["rationale"] == 'Chosen option: "Jinja", because we know it.'
    assert len(skipped(report, "templates")) == 2


def test_an_ambiguous_date_is_never_guessed(shop, skipped):
    shop.write({"adr/0001-a.md": "# A\n\nDate: 03/04/2023" + BODY})
    with pytest.raises(InputError, match=r"line 3: '03/04/2023' could be .* --date-order"):
        shop.run(kind="adr")
    assert skipped(shop.run(), "--date-order") == ["shop/adr/0001-a.md:3"]
    assert "date" not in shop.node("Decision", "A")
    shop.run(date_order="dmy")
    assert shop.node("Decision", "A")["date"] == "2023-04-03"


def test_a_folder_and_its_checkout_are_one_source(shop):
    shop.run(files={"docs/adr/0001-a.md": "# A" + BODY, "docs/adr/0002-b.md": "# B" + BODY})
    assert not shop.run("docs/adr", kind="adr").changed
    assert not shop.run("docs/adr/0001-a.md").changed
    (shop.root / "docs/adr/0002-b.md").unlink()
    shop.run("docs/adr", kind="adr")
    assert shop.names("Decision") == ["A"]


def test_records_in_other_markup_are_reported(shop, skipped):
    report = shop.run(files={"adr/0001-a.md": "# A" + BODY, "adr/0002-b.rst": "B\n=\n"})
    assert skipped(report, "not Markdown") == ["shop/adr/0002-b.rst"]
