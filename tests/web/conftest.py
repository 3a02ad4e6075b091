"""A real `qa serve` and a real headless Chromium. Any script error or breach of the content policy fails a test."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from qa_engine import Engine
from qa_engine.graph.files.loading import load_records
from qa_engine.synthetic_company import generate

from .samples import make_checkout

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
PATIENCE_MS = 20_000


@pytest.fixture(scope="session")
def chromium():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("QA_REQUIRE_BROWSER") else pytest.skip
        give_up("the web page's tests need Chromium on PATH (on Debian: apt-get install chromium)")
    return path


# Not for the whole session: Playwright holds the thread's event loop, which other tests need.
@pytest.fixture(scope="package")
def browser(chromium):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        yield launched
        launched.close()


@pytest.fixture(scope="session")
def serving(qa_env, chromium):
    @contextmanager
    def serve(**env):
        command = [sys.executable, "-m", "qa_engine", "serve", "--port", "0", "--log-level", "error"]
        with subprocess.Popen(command, env=qa_env | env, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield process.stdout.readline().split()[-1]
            finally:
                process.terminate()

    return serve


@pytest.fixture(scope="package")
def site(serving):
    with serving() as address:
        yield address


@pytest.fixture(scope="package")
def meridian(database):
    """The name of a tenant that holds the synthetic company."""
    load_records(database, generate(), tenant="web-meridian", synthetic=True, replace=True)
    yield "web-meridian"
    database.delete_tenant("web-meridian")


@pytest.fixture(scope="package")
def kiln(database, tmp_path_factory):
    """The name of a tenant into which a small repository was imported."""
    Engine().import_source(make_checkout(tmp_path_factory.mktemp("checkouts") / "kiln"), tenant="web-kiln")
    yield "web-kiln"
    database.delete_tenant("web-kiln")


@pytest.fixture
def page(browser, request):
    """Parametrised indirectly, it takes options for the browser's context."""
    usual = {"viewport": {"width": 1360, "height": 900}, "reduced_motion": "reduce"}
    context = browser.new_context(**usual | getattr(request, "param", {}))
    context.set_default_timeout(PATIENCE_MS)
    opened = context.new_page()
    faults = []

    def note(message):
        # The browser logs every refusal by the API, which the page then explains.
        if message.type == "error" and "/api/" not in message.location["url"]:
            faults.append(message.text)

    opened.on("console", note)
    opened.on("pageerror", lambda error: faults.append(error.stack))
    yield opened
    context.close()
    assert faults == []


@pytest.fixture
def visit(page, site):
    def open_page(tenant, **query):
        page.goto(f"{site}/?{urlencode({'tenant': tenant, **query}, doseq=True)}")
        page.wait_for_selector("main:not([aria-busy]) h1", state="attached")

    return open_page
