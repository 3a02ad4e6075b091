"""A server that needs tokens, reached directly and through a proxy that does TLS."""

import http.client
import re
import shutil
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from qa_engine.graph.database import Database
from qa_engine.graph.records import Node
from qa_engine.graph.state.tokens import Tokens
from qa_engine.memory import MemoryStore


@pytest.fixture(scope="module")
def guarded(serving, tmp_path_factory):
    """Tokens apply to a whole database, so these tests have their own."""
    database = Database(home=tmp_path_factory.mktemp("guarded"))
    for name in ("north", "south"):
        database.tenant(name, create=True).apply([Node("p", ("Project",), {"name": f"Project {name}"})])
        MemoryStore(database, name).remember("The relay runs on Hono")
    tokens = Tokens(database)

    def token(tenant, read_only=True):
        return tokens.create(tenant, read_only=read_only, name="")

    with serving(QA_HOME=str(database.home)) as site:
        yield SimpleNamespace(site=site, token=token, revoke=tokens.revoke)
    database.stop()


@pytest.fixture
def proxy(guarded, tmp_path):
    """Serves the site over TLS on loopback, under /qa/, with the browser's own Host and Origin."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl to make a certificate")
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key -out cert"
    )
    subprocess.run(request.split(), cwd=tmp_path, check=True, capture_output=True)

    class Forwarder(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            upstream = http.client.HTTPConnection(guarded.site.removeprefix("http://"))
            upstream.request(self.command, self.path.removeprefix("/qa"), body, dict(self.headers))
            reply = upstream.getresponse()
            self.send_response_only(reply.status if self.path.startswith("/qa/") else 404)
            for header in reply.getheaders():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply.read())
            upstream.close()

        do_GET = do_POST = forward

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Forwarder) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"https://127.0.0.1:{server.server_port}/qa"
        server.shutdown()


def enter(page, token):
    page.get_by_label("Token", exact=True).fill(token)
    page.keyboard.press("Enter")


def test_each_tenant_asks_for_its_own_token(page, guarded):
    north, south = guarded.token("north"), guarded.token("south")
    heading = page.get_by_role("heading", level=1)
    page.goto(f"{guarded.site}/?tenant=north&view=explore&node=p")
    enter(page, "wrong")
    expect(page.get_by_role("alert")).to_contain_text("not valid")
    enter(page, south)
    expect(page.get_by_role("alert")).to_contain_text("another tenant")
    enter(page, north)
    expect(heading).to_have_text("Project north")
    page.reload()
    expect(heading).to_have_text("Project north")
    assert north not in page.url
    assert page.evaluate("localStorage.length") == 0

    page.get_by_role("link", name="Memory").click()
    expect(page.locator(".version")).to_be_visible()
    expect(page.locator(".version button")).to_have_count(0)

    page.get_by_label("Tenant").select_option(label="Enter another token…")
    enter(page, south)
    expect(page).to_have_url(re.compile("tenant=south"))
    page.get_by_role("button", name="Forget this token").click()
    expect(page).to_have_url(re.compile("tenant=north"))
    guarded.revoke(north)
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("revoked")


def test_an_empty_tenant_explains_importing_and_a_revoked_token_blocks_no_other(page, guarded):
    north, west = guarded.token("north"), guarded.token("west")
    page.goto(guarded.site)
    enter(page, north)
    page.get_by_label("Tenant").select_option(label="Enter another token…")
    enter(page, west)
    expect(page.get_by_role("main")).to_contain_text("qa import PATH --tenant west")
    guarded.revoke(west)
    page.goto(guarded.site)
    expect(page.get_by_role("heading", name="Ask, and see the proof")).to_be_visible()
    expect(page.get_by_label("Tenant")).to_have_value("north")


@pytest.mark.parametrize("page", [{"ignore_https_errors": True}], indirect=True)
def test_the_page_reads_and_writes_behind_a_tls_proxy(page, guarded, proxy):
    token = guarded.token("south", read_only=False)
    page.goto(f"{proxy}/?tenant=south&q=list+the+projects")
    enter(page, token)
    expect(page.locator(".items")).to_contain_text("Project south")
    page.get_by_role("link", name="Memory").click()
    page.get_by_role("button", name="Pin").click()
    expect(page.locator(".version")).to_contain_text("Pinned")
    assert page.url.startswith(f"{proxy}/?")
