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
