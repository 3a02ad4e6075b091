"""A small synthetic monorepo with a known history, one commit a day from 1 January 2024."""

import json
from datetime import date

import pytest

from qa_engine import Engine
from qa_engine.importers.running import import_source
from tests.importers.history.conftest import ADA, BO, CY, REMOTE, Checkout

TODAY = date(2025, 3, 10)
DEE, BOT = "Dee Moss <dee@example.com>", "dependabot[bot] <49699333+dependabot[bot]@users.noreply.github.com>"
CODEOWNERS = """
/packages/shop-core/ @acme/platform
/packages/shop-billing/ @acme/payments
/packages/shop-billing/src/tax.js @bo
/packages/shop-mail/ @acme/growth
/infra/ @acme/platform
/infra/gone.tf @acme/payments
"""


def _package(name, description, needs=(), develops=()):
    manifest = {"name": f"@acme/{name}", "version": "1.2.0", "description": description, "license": "MIT"}
    manifest |= {"dependencies": dict(needs), "devDependencies": dict(develops)}
    return {f"packages/{name}/package.json": json.dumps(manifest, indent=2)}


def _record(number, title, status):
    text = f"# {number}. {title}\n\nDate: 2024-02-0{number}\n\n## Status\n\n{status}\n\n## Decision\n\nWe will do so.\n"
    return {f"docs/adr/000{number}-record.md": text}


def new_checkout(root):
    checkout = Checkout(root)
    root.mkdir()
    checkout.git("init", "-q", "-b", "main")
    checkout.git("remote", "add", "origin", REMOTE)
    return checkout


def _write_history(shop):
    core, billing, mail = (f"packages/shop-{name}" for name in ("core", "billing", "mail"))
    on_core = [("@acme/shop-core", "^1.0.0")]
    root = {"package.json": json.dumps({"private": True, "workspaces": ["packages/*"], "engines": {"node": ">=20"}})}
    first = _package("shop-core", "Money and identifiers", [("left-pad", "^1.3.0")]) | {f"{core}/src/money.js": "1"}
    shop.commit(ADA, "Start the shop", {**root, **first, ".github/CODEOWNERS": CODEOWNERS, "README.md": "# Shop\n"})
    invoices = _package("shop-billing", "Writes invoices", on_core, [("jest", "^29.0.0")])
    shop.commit(BO, "Add billing (#7)", invoices | {f"{billing}/src/bill.js": "const total = 1;\n" * 9})
    shop.commit(BO, "Fix rounding of totals", {f"{billing}/src/tax.js": "1", f"{billing}/src/rates.js": "1"})
    shop.git("mv", f"{billing}/src/bill.js", f"{billing}/src/invoice.js")
    shop.commit(CY, "Rename the invoice module")
    shop.commit(BO, "Charge reduced rates", {f"{billing}/src/tax.js": "2", f"{billing}/src/rates.js": "2"})
    shop.git("tag", "v1.0.0")
    sender = _package("shop-mail", "Sends newsletters over SMTP", [("@acme/shop-billing", "^1.0.0")])
    shop.commit(CY, "Add mail", sender | {f"{mail}/src/utils/wrap.js": "1", f"{mail}/src/fax.js": "1"})
    shop.commit(
        ADA, "Add a cart and search", _package("shop-cart", "Baskets", on_core) | _package("shop-search", "Finds")
    )
    shop.commit(ADA, "Add utilities", {f"{core}/src/utils/pad.js": "1", "infra/dns/zones.tf": "1"})
    shop.commit(DEE, "Add gateways", {f"gateway/{name}/client.js": "1" for name in ("stripe", "adyen", "mollie")})
    shop.commit(
        ADA, "Record decisions", _record(1, "Store mail in S3", "Accepted") | _record(2, "Use Redis", "Rejected")
    )
    shop.git("tag", "v1.1.0")
    shop.days = 397  # the next commit is of 1 February 2025
    shop.commit(CY, "chore: remove the fax sender", {f"{mail}/src/fax.js": None})
    shop.commit(CY, "Log when the fax sender deletes a job", {f"{mail}/src/utils/wrap.js": "2"})
    shop.commit(ADA, "Describe billing", {f"{billing}/README.md": "# Invoicing handbook\n\nRead the code.\n"})
    shop.commit(BOT, "Bump rates", {f"{billing}/src/tax.js": "3"})
    shop.commit(CY, "Retry declined cards", {"gateway/adyen/client.js": "2"})


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    checkout = new_checkout(tmp_path_factory.mktemp("asked") / "shop")
    _write_history(checkout)
    return checkout


@pytest.fixture(scope="session")
def ask(database, shop):
    import_source(database, shop.root, tenant="asked-shop")
    engine = Engine("asked-shop")
    yield lambda question, **options: engine.ask(question, today=TODAY, **options)
    database.handle("asked-shop").graph.delete()


def said(answer):
    """Its items' names or values, in order."""
    assert answer.status == "answered", answer.text
    return [item.name if item.value is None else item.value for item in answer.answers]
