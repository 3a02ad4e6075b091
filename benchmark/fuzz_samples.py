"""One small, sound, synthetic file for each reader that `benchmark.fuzz` damages."""

PAGE = """---
title: Refunds
---
# Refunds

A refund reaches [the card](cards.md) within *five* days. See `pay.refund` and PAY-12.

## Status

Accepted on 2024-03-01 by Ada Obi. Supersedes [1](0001-old.md).

## Decision

- We use <b>Postgres</b>.

| Kind | Days |
| --- | --- |
| card | 5 |

```sh
make refund
```
"""

# Each is read from a checkout, by its path there.
IN_A_CHECKOUT = {
    "package.json": '{"name": "@acme/shop", "version": "1.0.0", "workspaces": ["apps/*"], '
    '"dependencies": {"hono": "^4.1.0", "pay": "file:../pay"}}',
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["click>=8; python_version < \'3.13\'"]\n'
    '[tool.poetry.dependencies]\nredis = {version = "^5", extras = ["hiredis"]}\n',
    "requirements.txt": "click==8.1.7 \\\n  --hash=sha256:ab\n-r requirements.txt\n-e ./pay  # ours\nrq[a]>=5\n",
    "setup.py": 'from setuptools import setup\nA = ["click>=8"]\nsetup(name="shop", install_requires=A + ["six"])\n',
    "setup.cfg": "[metadata]\nname = shop\n[options]\ninstall_requires =\n    click>=8\n",
    "Cargo.toml": '[package]\nname = "shop"\n[workspace]\nmembers = ["crates/*"]\n'
    '[dependencies]\nserde = {version = "1", features = ["derive"]}\n',
    "go.mod": "module example.com/shop\n\ngo 1.22\n\nrequire (\n\texample.com/pay v1.2.3 // indirect\n)\n"
    "replace example.com/pay => ./pay\n",
    "pom.xml": "<project><groupId>acme</groupId><artifactId>shop</artifactId><properties><v>${w}.1</v><w>2</w>"
    "</properties><dependencies><dependency><groupId>acme</groupId><artifactId>pay</artifactId>"
    "<version>${v}</version></dependency></dependencies></project>",
    "build.gradle": "plugins { id 'java' }\next.v = '1'\ndependencies {\n  /* ours */ implementation project(':pay')\n"
    '  testImplementation("junit:junit:${v}")\n}\n',
    "Chart.yaml": "apiVersion: v2\nname: shop\nversion: &v 1.0.0\ndependencies:\n  - {name: redis, version: *v}\n",
    "main.tf": 'terraform {\n  required_providers { aws = { source = "hashicorp/aws", version = "~> 5" } }\n}\n'
    'module "pay" {\n  source = "./pay"\n  note = <<EOT\n${var.a}\nEOT\n}\n',
    "CODEOWNERS": "# Owners\n* @acme/shop\n[Docs][2] @ada\n/docs/**/*.md ada@example.com\n",
    "OWNERS": "approvers:\n  - ada\nfilters:\n  '.*\\.go$':\n    reviewers: [bo]\n",
    "catalog-info.yaml": "apiVersion: backstage.io/v1alpha1\nkind: Component\nmetadata: {name: shop}\n"
    "spec: {owner: 'group:pay', dependsOn: ['component:ledger']}\n",
    "docs/adr/0002-refunds.md": PAGE,
    "README.md": PAGE,
    "docs/guide.rst": "Guide\n=====\n\n.. note:: See `it <cards.rst>`_ and :ref:`pay`.\n\nPart\n----\n\nText.\n",
    "docs/guide.adoc": "= Guide\n:toc:\n\n== Part\n\nSee link:cards.adoc[the card].\n\n----\nmake\n----\n",
}

PEOPLE = 'name,team,manager,joined\nAda Obi,Payments,,2021-03-01\n"Lind, Bo",Payments,Ada Obi,01/02/2022\n'
ORDERS = 'order_id,customer,total,placed\n1,Ada Obi,"1,200.50",2024-03-01\n2,Bo Lind,7,2024-04-01\n'
GRAPH = """{"type":"node","id":"a","labels":["Person"],"properties":{"name":"Ada Obi","more":{"a":[1.5]}}}
{"type":"node","id":"d","labels":["Decision"],"properties":{"name":"Use Hono","date":"2024-03-01"}}
{"type":"relationship","label":"MADE_BY","start":{"id":"d"},"end":{"id":"a"},"properties":{}}
"""
SCHEMA = """[labels.Ship]
nouns = ["[cargo] (ship|vessel)"]
properties.length = {type = "number", high = ["long"]}
[relationships.TOWS]
from = ["Ship"]
to = ["Ship"]
verbs = ["tow", "(pull|drag) along"]
"""
QUESTION = (
    'Who on Ada\'s team, and not in Lagos, resolved the most tickets about "usage-based pricing" since March 2024?'
)

# Each is imported as the kind that its name starts with.
EXPORTS = {
    "jira.csv": "Summary,Issue key,Issue Type,Status,Priority,Assignee,Created,Resolved,Labels,Labels,Comment,"
    "Parent key,Outward issue link (Blocks)\n"
    'Refund fails,PAY-2,Bug,Done,High,Ada Obi,01/Mar/24 9:05 AM,02/Mar/24 4:00 PM,cards,eu,"01/Mar/24;bo;See *it*",'
    "PAY-1,PAY-1\nRefunds,PAY-1,Epic,In Progress,Low,,28/Feb/24 9:00 AM,,,,,,\n",
    "jira.json": '{"issues": [{"key": "PAY-2", "fields": {"summary": "Refund fails", "status": {"name": "Done", '
    '"statusCategory": {"key": "done"}}, "assignee": {"displayName": "Ada Obi"}, "labels": ["cards"], '
    '"created": "2024-03-01T09:05:00.000+0000", "parent": {"key": "PAY-1"}, "description": {"type": "doc", "content": '
    '[{"type": "text", "text": "See it"}]}, "issuelinks": [{"type": {"name": "Blocks", "outward": "blocks"}, '
    '"outwardIssue": {"key": "PAY-1"}}]}}]}',
    "github-issues.json": '[{"number": 2, "title": "Refund fails", "body": "Blocked by #1", "state": "CLOSED", '
    '"url": "https://github.com/acme/shop/issues/2", "author": {"login": "ada"}, "assignees": [{"login": "bo"}], '
    '"labels": [{"name": "bug"}], "comments": [{"author": {"login": "bo"}, "body": "Seen"}], '
    '"createdAt": "2024-03-01T09:05:00Z", "closedAt": "2024-03-02T09:05:00Z"}, '
    '{"number": 3, "title": "Mend it", "body": "Fixes #2", "state": "MERGED", "author": {"login": "bo"}, '
    '"url": "https://github.com/acme/shop/pull/3", "reviews": [{"author": {"login": "ada"}, "state": "APPROVED"}], '
    '"createdAt": "2024-03-01T10:00:00Z", "mergedAt": "2024-03-02T09:00:00Z"}]',
}

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_OPEN_DOCUMENT = "application/vnd.oasis.opendocument.spreadsheet"
# The members of each zip file.
ARCHIVES = {
    "people.xlsx": {
        "_rels/.rels": f'<Relationships><Relationship Id="r" Type="{_OFFICE}/officeDocument" Target="xl/workbook.xml"/>'
        "</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns:r="{_OFFICE}"><sheets><sheet name="People" sheetId="1" r:id="r"/></sheets>'
        "</workbook>",
        "xl/_rels/workbook.xml.rels": f'<Relationships><Relationship Id="r" Type="{_OFFICE}/worksheet" '
        'Target="people.xml"/></Relationships>',
        "xl/sharedStrings.xml": '<sst count="3" uniqueCount="3"><si><t>name</t></si><si><t>team</t></si>'
        "<si><t>Ada Obi</t></si></sst>",
        "xl/people.xml": '<worksheet><dimension ref="A1:B3"/><sheetData><row r="1"><c r="A1" t="s"><v>0</v></c>'
        '<c r="B1" t="s"><v>1</v></c></row><row r="2"><c r="A2" t="s"><v>2</v></c><c r="B2"><v>7</v></c></row>'
        '<row r="3"><c r="A3" t="str"><v>Bo Lind</v></c></row></sheetData>'
        '<mergeCells><mergeCell ref="B2:B3"/></mergeCells></worksheet>',
    },
    "people.ods": {
        "mimetype": _OPEN_DOCUMENT,
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": '<office:document-content><table:table table:name="People"><table:table-row>'
        '<table:table-cell office:value-type="string" office:string-value="name"></table:table-cell>'
        '<table:table-cell office:value-type="string" office:string-value="joined"></table:table-cell>'
        '</table:table-row><table:table-row table:number-rows-repeated="1"><table:table-cell '
        'office:value-type="string"><text:p>Ada<text:s text:c="1"/>Obi</text:p></table:table-cell>'
        '<table:table-cell table:number-columns-repeated="1" office:value-type="date" '
        'office:date-value="2021-03-01"></table:table-cell>'
        "</table:table-row></table:table></office:document-content>",
    },
    "slack.zip": {
        "channels.json": '[{"id": "C1", "name": "pay", "members": ["U1"], "purpose": {"value": "Refunds"}}]',
        "users.json": '[{"id": "U1", "name": "ada", "profile": {"real_name": "Ada Obi", "email": "ada@example.com"}}]',
        "pay/2024-03-01.json": '[{"type": "message", "user": "U1", "ts": "1709283900.000100", '
        '"thread_ts": "1709283900.000100", "text": "<@U1> see <https://example.com|it> in <#C1|pay> &amp; PAY-2"}, '
        '{"type": "message", "user": "U1", "ts": "1709284000.000200", "thread_ts": "1709283900.000100", '
        '"text": "Done"}]',
    },
}
