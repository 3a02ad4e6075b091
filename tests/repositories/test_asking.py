"""What each kind of question means, on a repository whose history is known."""

import re
from datetime import date
from pathlib import Path

import pytest

from qa_engine import Engine
from qa_engine.importers.running import import_source
from tests.repositories.conftest import TODAY, new_checkout, said

CORE, BILLING, MAIL, CART, SEARCH = (f"@acme/shop-{x}" for x in ("core", "billing", "mail", "cart", "search"))
ADA, BO, CY, DEE = "Ada Obi", "Bo Lind", "Cy Park", "Dee Moss"

IN_ORDER = {
    # Owners.
    "Who owns packages/shop-billing?": ["acme/payments"],
    "Who must approve a change to tax.js?": [BO],
    "Who owns the file infra/dns/new.tf?": ["acme/platform"],
    "Who owns gone.tf?": ["acme/payments"],
    "Which packages does the growth team own?": [MAIL],
    "Which packages have no owner?": [CART, SEARCH],
    # History. A file's follows its renames, and a bot is nobody.
    "Who created invoice.js?": [BO],
    "Who originally wrote shop-billing?": [BO],
    "When did we introduce shop-billing?": ["2024-01-02"],
    "When was invoice.js added?": ["2024-01-02"],
    "Who last changed tax.js?": [BO],
    "Who made the most recent change to tax.js?": [BO],
    "When was tax.js last changed?": ["2025-02-04"],
    "What changed in shop-mail last month?": ["Log when the fax sender deletes a job", "chore: remove the fax sender"],
    "What did Cy Park change under gateway in 2025?": ["Retry declined cards"],
    "What has Dee Moss been working on?": ["Add gateways"],
    "Did Cy Park commit anything to gateway in 2025? Show me.": ["Retry declined cards"],
    "How many commits touched shop-billing?": [6],
    "Which commits mention rounding?": ["Fix rounding of totals"],
    "search the commit messages for declined card": ["Retry declined cards"],
    "commits with rates in the message": ["Bump rates", "Charge reduced rates"],
    "Who wrote #7?": [BO],
    "Who removed the fax sender?": [CY],
    "When was the fax sender removed?": ["2025-02-01"],
    "What usually changes with tax.js?": ["packages/shop-billing/src/rates.js"],
    # People. The latest edit of a README counts for less than any change to the code.
    "Who knows about shop-billing?": [BO, CY, ADA],
    "Who knows about rounding?": [BO],
    "Who are the top contributors in 2025?": [CY, ADA],
    "What is the bus factor of shop-billing?": [1],
    "Which packages of the growth team have a bus factor of 1?": [MAIL],
    "Is Cy Park still active?": [True],
    "Who is still working on shop-mail?": [CY],
    "Which code owners haven't committed in the last year?": [BO],
    # Releases.
    "What is the latest release?": ["v1.1.0"],
    "How many commits since the last release?": [5],
    "What changed between v1.0.0 and v1.1.0?": [
        "Record decisions",
        "Add gateways",
        "Add utilities",
        "Add a cart and search",
        "Add mail",
    ],
    "How many commits between v1.1.0 and v1.0.0?": [5],
    "Which release added shop-mail?": ["v1.1.0"],
    "Who contributed to v1.0.0?": [ADA, BO, CY],
    # Packages.
    "Which packages depend directly on shop-core?": [BILLING, CART],
    "Which packages declare a direct dependency on shop-core?": [BILLING, CART],
    "Which packages list left-pad as a dependency?": [CORE],
    "Which package has the mail package?": [MAIL],
    "What are the dev dependencies of shop-billing?": ["jest"],
    "What are the direct dependencies of packages/shop-cart/package.json?": [CORE],
    "Which version of left-pad do we use?": ["^1.3.0"],
    "Which Node are we on?": [">=20"],
    "Which version of pad do we use?": ["^1.3.0"],
    "Which Node version is required?": [">=20"],
    "What test framework do we use?": ["jest"],
    "Do we use left-pad?": [True],
    "What is shop-mail for?": ["Sends newsletters over SMTP"],
    "Which package handles newsletters?": [MAIL],
    "Where is the cart package?": ["packages/shop-cart"],
    "Which package contains rates.js?": [BILLING],
    "How many npm packages are there?": [5],
    "Which package changes the most?": [BILLING],
    "Which package was added most recently?": ["infra/dns"],
    # The repository's own nouns, and its decisions.
    "How many gateways are there?": [3],
    "Which gateway changes the most?": ["gateway/adyen"],
    "What decisions apply to S3?": ["Store mail in S3"],
    # They compose.
    "Whose packages depend on shop-billing?": ["acme/growth"],
    "Who owns the packages that depend on shop-core and were changed last month?": ["acme/growth", "acme/payments"],
}


@pytest.mark.parametrize("question", IN_ORDER)
def test_answers(ask, question):
    assert said(ask(question)) == IN_ORDER[question]


@pytest.mark.parametrize(
    "question",
    [
        "Who owns shop-loyalty?",
        "Who owns the loyalty package?",
        "Who knows about gateway/paypal?",
        "Who last changed refund.js?",
        "Who owns refund.js?",
        "Does shop-core depend on shop-mail?",
        "Is Dee Moss still active?",
        "Is gateway/stripe still maintained?",
        "Did we decide to use Redis?",
        "Who is on call today?",
        "Who is on call for shop-billing right now?",
        "What is on the roadmap for shop-billing?",
        "What do we have to migrate?",
        "Who last touched it?",
        "Who is still working on gateway/stripe?",
    ],
)
def test_what_the_repository_does_not_say_is_not_answered(ask, question):
    answer = ask(question)
    assert answer.status != "answered" or said(answer) == [False], answer.text


def test_what_breaks_is_the_whole_chain_with_the_manifests_lines(ask):
    answer = ask("What breaks if shop-core goes down?")
    assert said(answer) == [BILLING, CART, MAIL]
    edges = answer.answers[2].evidence.edges
    assert [(edge.kind, edge.version) for edge in edges] == [("runtime", "^1.0.0")] * 2
    assert all("/package.json:" in edge.source for edge in edges)


def test_an_answer_names_the_commit_that_it_was_imported_at(ask, shop):
    answer, head = ask("Who owns shop-core?"), shop.git("rev-parse", "HEAD")
    assert [revision.commit for revision in answer.imported_at] == [head]
    assert head[:7] in answer.text


def test_items_carry_their_path_hash_and_counts(ask, shop):
    assert ask("Which package contains rates.js?").answers[0].path == "packages/shop-billing"
    assert ask("What was the last commit?").answers[0].commit == shop.git("rev-parse", "HEAD")
    details = ask("Who knows about shop-billing?").answers[0].details
    assert (details["commits"], details["latest"]) == (3, "2024-01-05")


def test_with_no_owner_the_text_names_who_is_active(ask):
    answer = ask("Who owns gateway/stripe?")
    assert answer.status == "no_evidence"
    assert DEE in answer.text


def test_a_shallow_clone_names_no_false_creator(database, tenant_name, shop):
    import_source(database, shop.clone("shallow", "--depth", "2").root, tenant=tenant_name)
    engine = Engine(tenant_name)
    for question in ("Who created invoice.js?", "When was invoice.js added?", "Who last changed money.js?"):
        answer = engine.ask(question, today=TODAY)
        assert answer.status == "no_evidence", answer.text
        assert "shallow" in answer.text


@pytest.mark.parametrize("question", ["Who is still working on gateway?", "Who is active in gateway?"])
def test_with_nobody_active_lately_those_of_the_last_year_are_named(ask, question):
    answer = Engine("asked-shop").ask(question, today=date(2025, 9, 1))
    assert said(answer) == [CY]
    assert "2024-09-01" in answer.reading


def test_a_yes_about_one_record_gives_its_path(ask):
    [item] = ask("Is there an ADR about S3?").answers
    assert (item.value, item.path) == (True, "docs/adr/0001-record.md")


def test_each_example_in_the_guide_is_answered(ask):
    guide = (Path(__file__).parents[2] / "docs/repository-questions.md").read_text("utf-8")
    questions = re.findall(r"`([^`]+)`", "".join(re.findall(r"^\|.*", guide.partition("## Names")[0], re.MULTILINE)))
    assert len(questions) > 20
    assert [question for question in questions if ask(question).status != "answered"] == []


def test_there_is_the_place_that_was_spoken_of(ask):
    question, before = "What changed there last month?", ask("Who owns shop-mail?")
    assert said(ask(question, context=before.context)) == IN_ORDER["What changed in shop-mail last month?"]
    assert ask(question).status == "not_understood"


def test_a_packages_releases_are_the_tags_that_start_with_its_name(database, tenant_name, tmp_path):
    tags = ("acme-mail-v1.0.0", "js-acme-mail-v1.1.0", "acme-cart-v2.0.0")
    repository = new_checkout(tmp_path / "shop")
    for tag in tags:
        manifests = {
            f"js/{name}/package.json": f'{{"name": "{name}", "version": "1.0.0"}}'
            for name in ("acme-mail", "acme-cart")
        }
        repository.commit("Ada Obi <ada@example.com>", tag, manifests | {"js/acme-mail/src/package.js": tag})
        repository.git("tag", tag)
    import_source(database, repository.root, tenant=tenant_name)
    engine = Engine(tenant_name)
    assert said(engine.ask("What is the latest release of acme-mail?")) == ["js-acme-mail-v1.1.0"]
    assert said(engine.ask("where is the package acme-mail")) == ["js/acme-mail"]


def test_a_releases_neighbour_is_of_its_own_series_and_line(database, tenant_name, tmp_path):
    repository = new_checkout(tmp_path / "shop")
    for tag in ("v1.9.0", "v1.10.0", "chart-3.0.0", "v1.9.1", "v2.0.0-rc.1", "v2.0.0-rc.2", "v2.0.0"):
        repository.commit("Ada Obi <ada@example.com>", tag, {"index.js": tag})
        repository.git("tag", tag)
    import_source(database, repository.root, tenant=tenant_name)
    ask = Engine(tenant_name).ask
    assert said(ask("Which release came before v2.0.0?")) == ["v1.10.0"]
    assert said(ask("What was the release before v1.10.0?")) == ["v1.9.0"]
    assert said(ask("Which release came after v1.10.0?")) == ["v2.0.0"]
    assert said(ask("Which tag preceded v2.0.0-rc.2?")) == ["v2.0.0-rc.1"]
    assert ask("Which release came before chart-3.0.0?").status == "no_evidence"
    # These speak of all that are older.
    assert said(ask("Which releases came before chart-3.0.0?")) == ["v1.10.0", "v1.9.0"]
    assert said(ask("Did v1.9.0 come before v2.0.0?")) == [True]
    assert said(ask("What is the oldest release before v2.0.0?")) == ["v1.9.0"]
    assert said(ask("What changed after v2.0.0-rc.2?")) == ["v2.0.0"]
    assert ask("What is supported?").status == "not_understood"
