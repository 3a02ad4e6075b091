import json
import shlex

ADA, BO = "Ada Obi <ada@example.com>", "Bo Lind <bo@example.com>"
RECORD = "# {}\n\nDate: 2024-01-0{}\n\n## Status\n\n{}\n\n## Decision Outcome\n\n{}\n"


def test_from_a_checkout_to_answers(shop, qa):
    shop.commit(ADA, {"src/billing/tax.go": "", "CODEOWNERS": "* @acme/core\n/src/billing/ ada@example.com\n"})
    shop.commit(BO, {"terraform/main.tf": ""})
    old = RECORD.format("4. Use MongoDB", 1, "Superseded by [5](0005-postgres.md)", "It is quick to start with.")
    new = RECORD.format("5. Use Postgres", 2, "Accepted", 'Chosen option: "Postgres", because we need transactions.')
    shop.commit(ADA, {"docs/adr/0004-mongodb.md": old, "docs/adr/0005-postgres.md": new})
    tenant = ("--tenant", shop.tenant.name)

    summary = qa("import", str(shop.root), *tenant, check=True).stdout
    assert "2 Decision" in summary
    suggested = [shlex.split(line)[-1] for line in summary.splitlines() if line.startswith("  qa ask")]
    assert len(suggested) == 3
    expected = {
        "who owns src/billing?": ["Ada Obi"],
        "Who owns src/billing/new/file.go?": ["Ada Obi"],
        "why did we choose Postgres?": ['Chosen option: "Postgres", because we need transactions.'],
        "what replaced ADR 4?": ["Use Postgres"],
        "who knows about terraform?": ["Bo Lind"],
    }
    replies = qa("ask", "--batch", "-", "--json", *tenant, input="\n".join([*expected, *suggested]), check=True).stdout
    answers = [json.loads(line) for line in replies.splitlines()]
    assert {answer["status"] for answer in answers} == {"answered"}
    items = [[item.get("name") or item["value"] for item in answer["answers"]] for answer in answers[: len(expected)]]
    assert items == list(expected.values())
    assert "CODEOWNERS:2" in json.dumps(answers[1])
    assert json.loads(qa("import", "git", str(shop.root), "--json", *tenant, check=True).stdout)["changed"] is False


def test_bad_input_exits_with_2_and_makes_no_tenant(shop, qa, database, tenant_name):
    shop.write({"notes.bin": "Hello"})
    for arguments, message in (
        ([str(shop.root)], "nothing to import"),
        (["https://git.example/acme/shop"], "fetches nothing"),
        (["trello", str(shop.root)], "not a kind of source"),
        ([str(shop.root / "gone")], "does not exist"),
    ):
        result = qa("import", *arguments, "--tenant", tenant_name + "x")
        assert (result.returncode, message in result.stderr) == (2, True)
    assert tenant_name + "x" not in database.tenant_names()
