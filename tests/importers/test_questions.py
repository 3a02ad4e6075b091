"""What users ask of a real import, through the planner."""

import json

import pytest

from qa_engine import Engine
from tests.importers.conftest import Imported

ADA, BO = "Ada Obi <ada@example.com>", "Bo Lind <bo@example.com>"
CODEOWNERS = """
    * @acme/core
    /src/billing/ @acme/payments ada@example.com
    /docs/api/ ada@example.com
    /docs/ bo@example.com
    /src/auth/
    *.js @acme/web
"""
RECORDS = {
    "docs/adr/0004-mongodb.md": "# 4. Use MongoDB\n\nStatus: Superseded by ADR 5\n\n## Decision\n\nIt is quick.",
    "docs/adr/0005-db.md": "# 5. Use PostgreSQL\n\nStatus: Accepted\nDeciders: Ada Obi\n\n## Decision\n\nIt is safe.",
}
CATALOG = """
    apiVersion: backstage.io/v1alpha1
    kind: Component
    metadata: {name: checkout}
    spec: {owner: payments, dependsOn: ["resource:orders-db"]}
"""
ISSUE = {"number": 7, "title": "Rounding is off", "state": "OPEN", "assignees": [{"login": "bol"}], "labels": ["bug"]}
EXPORTS = {
    "out/staff.csv": "Name,Email,GitHub,Team,Manager\nAda Obi,ada@example.com,,Payments,\n"
    "Bo Lind,bo@example.com,bol,Payments,Ada Obi\n",
    "out/jira.csv": "Issue key,Summary,Status,Assignee,Labels,Outward issue link (Blocks)\n"
    "PAY-1,Add VAT,Done,ada@example.com,billing,PAY-2\nPAY-2,Print totals,To Do,,,\n",
    "out/issues.json": json.dumps([ISSUE]),
    "out/chat/channels.json": '[{"id": "C1", "name": "ops"}]',
    "out/chat/users.json": '[{"id": "U1", "name": "bo", "profile": {"email": "bo@example.com"}}]',
    "out/chat/ops/2024-01-05.json": '[{"user": "U1", "ts": "1704456000.1", "text": "Is terraform stuck?"}]',
}


@pytest.fixture(scope="module")
def company(database, tmp_path_factory):
    shop = Imported(database, database.tenant("imported", create=True), tmp_path_factory.mktemp("code") / "shop")
    shop.commit(ADA, {"src/billing/tax.go": "", "src/auth/login.go": "", "README.md": "# Welcome", **RECORDS})
    shop.commit(BO, {"infra/main.tf": "", "CODEOWNERS": CODEOWNERS, "catalog-info.yaml": CATALOG})
    shop.run()
    shop.run("out", EXPORTS)
    yield shop
    shop.tenant.graph.delete()


@pytest.fixture(scope="module")
def ask(company):
    return Engine(company.tenant.name, home=company.database.home).ask


@pytest.mark.parametrize(
    ("question", "expected", "source"),
    [
        ("who owns src/billing?", {"Ada Obi", "Payments"}, "shop/CODEOWNERS:2"),
        ("who owns src/billing/?", {"Ada Obi", "Payments"}, "shop/CODEOWNERS:2"),
        ("Which team owns ./src/billing/new/file.go?", {"Payments"}, "shop/CODEOWNERS:2"),
        ("Who owns the file src/billing/form.js?", {"acme/web"}, "shop/CODEOWNERS:6"),
        ("Who owns infra/b/c.go?", {"acme/core"}, "shop/CODEOWNERS:1"),
        ("who owns README.md", {"acme/core"}, "shop/CODEOWNERS:1"),
        ("who owns docs/api/v1.md", {"Bo Lind"}, "shop/CODEOWNERS:4"),
        ("who works on src/billing?", {"Ada Obi"}, "shop commit "),
        ("why did we choose Postgres?", {"It is safe."}, "shop/docs/adr/0005-db.md:1"),
        ("what replaced ADR 4?", {"Use PostgreSQL"}, "shop/docs/adr/0004-mongodb.md:3"),
        ("who decided ADR-0005?", {"Ada Obi"}, "shop/docs/adr/0005-db.md:4"),
        ("who knows about terraform?", {"Bo Lind"}, "shop commit "),
        ("who knows about src/billing?", {"Ada Obi"}, "shop commit "),
        ("who wrote README.md?", {"Ada Obi"}, "shop commit "),
        ("what does checkout depend on?", {"orders-db"}, "shop/catalog-info.yaml:4"),
        ("who is in the team that owns checkout?", {"Ada Obi", "Bo Lind"}, "staff.csv:"),
        ("which bugs are open?", {"Rounding is off"}, "issues.json:1"),
        ("what blocks PAY-2?", {"Add VAT"}, "jira.csv:2"),
        ("who does the assignee of #7 report to?", {"Ada Obi"}, "issues.json:1"),
        ("who participated in threads about terraform?", {"Bo Lind"}, "ops/2024-01-05.json:1"),
    ],
)
def test_an_answer_and_its_source(ask, question, expected, source):
    answer = ask(question).to_dict()
    assert {item.get("name") or item["value"] for item in answer["answers"]} == expected
    assert all(source in json.dumps(item["evidence"]) for item in answer["answers"])


@pytest.mark.parametrize(
    "question",
    [
        "who owns src/auth/login.go?",
        "does Ada own docs/api/v1.md?",
        "who owns Zephyr?",
        "who works on src/nothing?",
        "who resolved PAY-1?",
        "what replaced ADR 5?",
        "why did we choose MySQL?",
    ],
)
def test_what_no_source_says_gets_no_answer(ask, question):
    assert ask(question).status == "no_evidence"


def test_the_questions_that_a_dry_run_suggests_get_answers_too(company, ask, monkeypatch):
    monkeypatch.setattr("qa_engine.importers.questions.WANTED", 15)
    questions = company.run(dry_run=True).questions + company.run("out", dry_run=True).questions
    assert len(questions) == 30
    assert [question for question in questions if ask(question).status != "answered"] == []
