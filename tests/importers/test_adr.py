import pytest

from qa_engine.errors import InputError
from qa_engine.importers.sources.adr.status import status_of
from qa_engine.marks import whole_text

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
        "# Store carts\n\n```yaml\nstatus: accepted\ndate: 2023-04-25\ndeciders: [Ada Obi, bo]\n```",
        "# Store carts\n\n## Metadata\n\n```\nStatus:   Accepted\nDate:     2023-04-25\nDeciders: @bo, Ada Obi\n```",
        "<!--\nstatus: accepted\ndate: 2023-04-25\ndeciders: Ada Obi, @bo\n-->\n# Store carts",
        "# Store carts\n\n**Date:** 2023-04-25 · **Status:** Active · **Deciders:** Ada Obi, @bo",
        "# Store carts\n\nEach row of that table has its own\nstatus: rejected ones stay.\n\n"
        "Datum: 25.04.2023\nEntscheider: Ada Obi, @bo\n\n## Status\n\nAngenommen",
        '+++\ntitle = "Store carts"\nstatus = "accepted"\ndate = 2023-04-25\ndeciders = ["Ada Obi", "bo"]\n+++',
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
        ("⌛️ Superseded [0002](0002-new.md)", "Accepted", True),
        ("Superseded (see ADR-2)", "Accepted", True),
        ("Superseded on 2024-05-06 by ADR 2", "Accepted", True),
        ("Superseded by [2](0002-new.md) for the reasons given there", "Accepted", True),
        ("Superseded by [2. Use only queues](0002-new.md)", "Accepted", True),
        ("Accepted\n\nThis decision was\nsuperseded by\n[2](0002-new.md).", "Accepted", True),
        ("Accepted\n\nAmended by [2](0002-new.md), so the older wording is\nsuperseded.", "Accepted", False),
        ("Accepted\n\nThe tool that we used in those days got\nreplaced by ADR 2's.", "Accepted", False),
        ("Accepted", "Accepted\n\nNo part of this record, as it stands,\nsupersedes [1](0001-old.md).", False),
        ("Accepted\n\nPartially superseded by [2](0002-new.md)", "Accepted\n\nSupersedes ADR 1", False),
        ("Accepted\n\nSuperseded by [2](0002-new.md) for the free tier only", "Accepted", False),
        ("Accepted (superseded in part by ADR 2)", "Accepted", False),
        ("Accepted", "Accepted\n\nSupersedes [1](0001-old.md) (partially)", False),
        ("Accepted", "Accepted\n\nSupersedes [1](0001-old.md), but only for reads", False),
        ("Accepted", "Accepted\n\nSupersedes the caching section of ADR 1", False),
        ("Superseded by [the new one][two]\n\n[two]: 0002-new.md", "Accepted", True),
        ("Superseded ([[0002-new]])", "Accepted", True),
        ('Superseded by [New]({{< ref "0002-new.md" >}})', "Accepted", True),
        ("Superseded by `adr/0002-new.md` on 2024-01-02", "Accepted", True),
        ("Superseded by [ADR 2](0002-its-earlier-name.md)", "Accepted", True),
        ("Superseded\n\nSee [2](0002-new.md)", "Accepted", True),
        ("Superseded by ADR 2: use only queues for orders", "Accepted", True),
        ("Superseded by ADR-2 Queues for orders", "Accepted", True),
        ("Ersetzt durch [2](0002-new.md)", "Angenommen", True),
        ("Accepted", "Accepted, superseding ADR 1 (a cache for carts)", True),
        ("Accepted", "Accepted\n\nSupersedes: ADR-0001 §2", False),
        ("Accepted", "Accepted\n\nSupersedes: the retry rule in ADR 1", False),
        ("Accepted", "Accepted\n\nSupersedes ADR 1 for mobile clients", False),
        ("Accepted", "Accepted\n\nSupersedes ADR 1 (its limits remain in force)", False),
        ("Accepted", "Accepted\n\nSupersedes: N/A (complements ADR 1)", False),
        ("Accepted (point 3 superseded by ADR 2)", "Accepted", False),
        ("Accepted\n\n## Notes on caching\n\nSuperseded by ADR 2.", "Accepted", False),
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


def test_links_in_front_matter(shop):
    old = "---\nstatus: superseded\nlinks:\n  - target: 2\n    kind: supersededby\n---\n# Old"
    shop.run(files={"adr/0001-old.md": old + BODY, "adr/0002-new.md": "# New" + BODY})
    assert shop.pairs("SUPERSEDES") == {("New", "Old")}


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
        ("Accepted\nAmended by ADR 1: the older wording is\nsuperseded for this tier.", "accepted"),
        ("accepted\nsuperseded by ADR 4", "superseded"),
        ("Accepted. The rule on retries was superseded.", "accepted"),
        ("what the team thinks of it now", ""),
    ],
)
def test_statuses(text, status):
    assert status_of(text) == status


def test_templates_indexes_and_fenced_examples_are_not_decisions(shop, skipped):
    files = {
        "docs/decisions/README.md": "# Decisions" + BODY,
        "docs/decisions/adr-template.md": "# Title" + BODY,
        "docs/decisions/0003-template-engine.md": "# 9. Templates\n\n## Example\n\n```\nstatus: rejected\n```\n\n"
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


RST = """\
==============
{title}
==============

:Date: 2023-04-25
:Deciders: Ada Obi

Status
======

{status}

.. code-block:: yaml

   status: rejected

Decision
========

We keep carts in ``postgres`` because it is there.
"""
ASCIIDOC = """\
= {title}
:revdate: 2023-04-25

|===
|Deciders
|Ada Obi
|===

== Status

{status}

// Rejected

== Decision

[source]
----
Status: rejected
----

We keep carts in `postgres` because it is there.
"""


@pytest.mark.parametrize(
    ("suffix", "form", "link"),
    [
        ("rst", RST, "`2. New <0002-new.rst>`_"),
        ("rst", RST, "`the new\none <0002-new.rst>`_"),
        ("rst", RST, ":doc:`0002-new`"),
        ("adoc", ASCIIDOC, "link:0002-new.adoc[the new one]"),
        ("adoc", ASCIIDOC, "<<0002-new.adoc#,the new one>>"),
    ],
)
def test_records_in_other_markup(shop, suffix, form, link):
    old = form.format(title="1. Old", status=f"Superseded by {link}")
    shop.run(
        files={f"adr/0001-old.{suffix}": old, f"adr/0002-new.{suffix}": form.format(title="New", status="Accepted")}
    )
    new = shop.node("Decision", "ADR 2")
    assert (new["name"], new["status"], new["date"], new["number"]) == ("New", "accepted", "2023-04-25", 2)
    assert (new["path"], new["repository"]) == (f"adr/0002-new.{suffix}", "shop")
    assert new["rationale"] == "We keep carts in postgres because it is there."
    assert shop.pairs("SUPERSEDES") == {("New", "Old")}
    assert shop.pairs("MADE_BY") == {("New", "Ada Obi"), ("Old", "Ada Obi")}


def test_a_long_record_gives_the_sentences_with_the_reason(shop):
    filler = " ".join(f"Option number {number} was looked at by someone." for number in range(60))
    reason = "Helm is the only one that our vendors support, so that we need not write charts."
    text = f"# Use Helm\n\nStatus: accepted\n\n## Context\n\n{filler}\n\n### Findings\n\n{reason}\n\n"
    text += "### Why not Kustomize\n\nWe left it because of Helm.\n\n## Decision\n\nUse Helm 3.\n"
    shop.run(files={"adr/0001-helm.md": text})
    decision = shop.node("Decision", "ADR 1")
    assert decision["rationale"] == f"{reason} Use Helm 3."
    assert whole_text(decision) == text


def test_a_page_that_holds_several_records(shop):
    log = "# Decisions\n\n## ADR-1: Use files\n\n**Status:** Superseded by [ADR-2](#adr-2) · **Date:** 2024-01-02\n\n"
    log += "## ADR-2: Use Postgres\n\n### Decision\n\nWe move because files got lost.\n\n## Notes\n\nStatus: rejected\n"
    shop.run(files={"DECISIONS.md": log})
    new = shop.node("Decision", "ADR 2")
    assert (new["rationale"], new["source"], "status" in new) == (
        "We move because files got lost.",
        "shop/DECISIONS.md:7",
        False,
    )
    assert shop.pairs("SUPERSEDES") == {("Use Postgres", "Use files")}
    assert whole_text(shop.node("Document", "DECISIONS.md")) == log
    assert not shop.run().changed


def test_records_in_a_checkouts_hidden_folder(shop):
    shop.commit(
        "Ada Obi <ada@example.com>", {".github/adr/0001-a.md": "# A" + BODY, "vendor/adr/0002-b.md": "# B" + BODY}
    )
    shop.run(kind="adr")
    assert shop.names("Decision") == ["A"]


def test_a_record_in_a_folder_of_its_own_and_a_proposal_that_was_decided(shop):
    files = {
        "decision-records/README.md": "# Index\n\n## Decisions\n\nAll of them.",
        "decision-records/2024-03-01-files/README.md": "# Use files" + BODY,
        "decision-records/2024-05-02-db/README.md": "# Use Postgres\n\nSupersedes [it](../2024-03-01-files/)" + BODY,
        "rfcs/12-queues/README.md": "# Use queues" + BODY,
        "rfcs/caches.md": "# Use caches\n\nStatus: draft\n\n## Motivation\n\nSpeed.",
    }
    shop.run(files=files)
    assert shop.names("Decision") == ["Use Postgres", "Use files", "Use queues"]
    assert shop.node("Decision", "Use files")["date"] == "2024-03-01"
    assert shop.pairs("SUPERSEDES") == {("Use Postgres", "Use files")}
