"""FALKORDB_URL: real servers on loopback, with passwords, TLS, limits, replicas and a cluster."""

import json
import select
import shutil
import socket
import socketserver
import ssl
import subprocess
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest
from starlette.testclient import TestClient

from benchmark.crashes import FAILING_WRITE
from qa_engine import Engine
from qa_engine.errors import DatabaseUnavailableError, InputError, QAError, QueryTimeoutError
from qa_engine.graph.database import Database
from qa_engine.graph.files.backup import back_up, restore
from qa_engine.graph.files.loading import load_file, load_records
from qa_engine.graph.records import Node
from qa_engine.graph.server.connection import ReadOnlyError, ServerError, TenantBusyError
from qa_engine.graph.state.tokens import Tokens
from qa_engine.http.app import create_app
from qa_engine.synthetic_company import generate

DURABLE = ("--appendonly", "yes", "--appendfsync", "always", "--hz", "100")
SECRET = "s3cret"


def person(name):
    return Node(name, ("Person",), {"name": name})


@contextmanager
def tls_in_front_of(port, context):
    """The bundled Redis is built without TLS, so this ends it, as stunnel or a cloud's proxy would."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with (
                suppress(OSError),
                context.wrap_socket(self.request, server_side=True) as client,
                socket.create_connection(("127.0.0.1", port)) as server,
            ):
                while ready := select.select([client, server], [], [], 30)[0]:
                    if not (data := ready[0].recv(65536)):
                        break
                    (server if ready[0] is client else client).sendall(data)

    with relaying(Relay) as relay_port:
        yield relay_port


@contextmanager
def losing_replies_to(word, port):
    """A network that drops the connection after a command with this word has run. Yields its port and the commands."""
    lost = []

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as server:
                while data := self.request.recv(65536):
                    server.sendall(data)
                    reply = server.recv(65536)
                    if word in data:
                        lost.append(data)
                        break
                    self.request.sendall(reply)

    with relaying(Relay) as relay_port:
        yield relay_port, lost


@contextmanager
def relaying(handler):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield relay.server_address[1]
        finally:
            relay.shutdown()


def test_a_password_is_used_and_never_shown(start_server, qa):
    server = start_server("--requirepass", f"{SECRET}/@", password=f"{SECRET}/@")
    place = f"127.0.0.1:{server.port}"
    result = qa("status", "--json", env={"FALKORDB_URL": f"falkor://:{SECRET}%2F%40@{place}"}, check=True)
    assert json.loads(result.stdout)["address"] == f"redis://{place}"
    assert SECRET not in result.stdout

    def failure(url):
        with pytest.raises(QAError) as error:
            Database(url).tenant_names()
        assert SECRET not in "".join(traceback.format_exception(error.value))
        return str(error.value)

    assert "password" in failure(f"redis://:{SECRET}@{place}")
    assert "password" in failure(f"redis://{place}")
    for url in (f"redis://:{SECRET}/@@{place}", f"http://:{SECRET}@{place}", f"redis://{place}?{SECRET}=1", SECRET):
        assert "not valid" in failure(url)
    server.kill()
    assert "not available" in failure(f"redis://:{SECRET}@{place}")
    with pytest.raises(InputError, match="only the embedded"):
        Database(server.url).stop()


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_tls_checks_the_certificate(start_server, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with tls_in_front_of(start_server().port, context) as port:
        url = f"rediss://127.0.0.1:{port}"
        with pytest.raises(DatabaseUnavailableError, match="certificate"):
            Database(url).ping()
        database = Database(f"{url}?ssl_ca_certs={certificate}")
        assert database.tenant("t", create=True).apply([person("ada")]).nodes_added == 1
        database.close()


def test_redis_without_the_module_is_explained(start_server):
    with pytest.raises(DatabaseUnavailableError, match="without the FalkorDB module"):
        Database(start_server(module=None).url).tenant_names()


def test_a_servers_limits_never_cut_anything_short_silently(start_server, database, tenant_name, exported):
    capped = Database(start_server(module=("RESULTSET_SIZE", 40, "TIMEOUT_MAX", 1000)).url)
    for target in (capped, database):
        load_records(target, generate(), tenant=tenant_name)
    tenant = capped.tenant(tenant_name)
    assert exported(tenant) == exported(database.tenant(tenant_name))
    assert not load_records(capped, generate(), tenant=tenant_name).changes
    assert len(tenant.read("MATCH (p:Person) RETURN p.name LIMIT 39")) == 39
    for query in (
        "MATCH (p:Person) RETURN p.name, [p.title, 'a, b'] AS more ORDER BY p.name DESC LIMIT 45",
        "MATCH (p:Entity)--(q) RETURN DISTINCT p._id AS id, count(q) ORDER BY id",
        "MATCH (p:Person) RETURN p.name AS name UNION MATCH (p:Team) WITH p.name AS name RETURN name",
    ):
        assert tenant.read(query) == database.tenant(tenant_name).read(query)
    with pytest.raises(QueryTimeoutError):
        tenant.read("UNWIND range(1, 99999) AS a UNWIND range(1, 99999) AS b RETURN max(a * b)")


def test_it_reconnects_and_a_default_servers_log_survives_a_failed_write(start_server, eventually):
    server = start_server(*DURABLE)
    tenant = Database(server.url).tenant("t", create=True)
    with pytest.raises(ServerError):
        tenant.write(FAILING_WRITE)
    tenant.apply([person("ada")])
    tenant.write("MATCH (p:Person) SET p.at = timestamp()")
    server.kill()
    with pytest.raises(DatabaseUnavailableError):
        tenant.size()
    server.start()
    eventually(server.answers)
    assert tenant.read("MATCH (p:Person) RETURN p.name, p.at > 0") == [["ada", True]]

    tenant.apply([person("zqxj")])
    server.client.save()
    tenant.apply(remove_nodes=["zqxj"])
    tenant.erase_history()
    assert not any(b"zqxj" in path.read_bytes() for path in server.folder.rglob("*") if path.is_file())


def test_a_write_whose_reply_is_lost_is_not_sent_again_but_a_read_is(start_server):
    server = start_server()
    direct = Database(server.url).tenant("t", create=True)
    with losing_replies_to(b"_Once", server.port) as (port, lost):
        tenant = Database(f"redis://127.0.0.1:{port}").tenant("t")
        with pytest.raises(DatabaseUnavailableError):
            tenant.write("CREATE (:_Once)")
        assert len(lost) == 1
        with pytest.raises(DatabaseUnavailableError):
            tenant.read("MATCH (n:_Once) RETURN count(n)")
        assert len(lost) == 3
    assert direct.read("MATCH (n:_Once) RETURN count(n)") == [[1]]


def test_a_sentinel_leads_to_the_primary_before_and_after_a_failover(start_server, small, graph_file, eventually, qa):
    login = ("--requirepass", SECRET, "--masterauth", SECRET, "--repl-diskless-sync-delay", "0")
    primary = start_server(*login, password=SECRET)
    replica = start_server(*login, "--replicaof", "127.0.0.1", primary.port, password=SECRET)
    eventually(lambda: replica.client.info("replication")["master_link_status"] == "up")
    sentinel = start_server("--sentinel", module=None)
    sentinel.client.sentinel_monitor("graphs", "127.0.0.1", primary.port, 1)
    sentinel.client.sentinel_set("graphs", "auth-pass", SECRET)
    eventually(lambda: sentinel.client.sentinel_slaves("graphs"))
    url = f"redis://:{SECRET}@127.0.0.1:{sentinel.port}?sentinel_password="
    with pytest.raises(InputError, match="watches graphs"):
        Database(f"{url}&service=other").ping()

    engine = Engine("t", url=url)
    engine.load(graph_file(small))
    engine.memory().remember("Ledger uses Postgres")
    secret = Tokens(engine.database).create("t")
    written = primary.client.info("replication")["master_repl_offset"]
    eventually(lambda: replica.client.info("replication")["master_repl_offset"] >= written)
    primary.kill()
    with pytest.raises(DatabaseUnavailableError):
        engine.memory().remember("Nobody hears this")
    sentinel.client.sentinel_set("graphs", "down-after-milliseconds", 1000)
    eventually(lambda: sentinel.client.sentinel_master("graphs")["port"] == replica.port)

    assert engine.ask("Who owns Ledger?").answers[0].id == "ada"
    assert engine.database.status().items() >= {"mode": "sentinel", "primary": f"127.0.0.1:{replica.port}"}.items()
    engine.memory().remember("Ledger runs on Hono")
    assert Tokens(engine.database).find(secret).tenant == "t"
    recalled = qa("recall", "ledger", env={"FALKORDB_URL": url}, check=True).stdout
    assert ("Postgres" in recalled, "Hono" in recalled, "Nobody" in recalled) == (True, True, False)


def test_the_lock_keeps_others_out_and_a_holder_that_lost_it_stops(start_server):
    server = start_server()
    tenant, other = (Database(server.url, wait=0.05).tenant("t", create=True) for _ in range(2))
    with tenant.locked(), ThreadPoolExecutor(1) as pool:
        with pytest.raises(TenantBusyError):
            pool.submit(other.apply, [person("bo")]).result()
        server.client.delete("qa:{t}:lease")  # As when the lease runs out.
        with pytest.raises(QAError, match="expired"):
            tenant.apply([person("ada")])
    assert other.apply([person("bo")]).nodes_added == tenant.size()[0] == 1


def test_a_replica_answers_and_exports_but_takes_no_writes(start_server, small, graph_file, exported, eventually, qa):
    primary = start_server("--repl-diskless-sync-delay", "0")
    replica = start_server("--replicaof", "127.0.0.1", primary.port)
    eventually(lambda: replica.client.info("replication")["master_link_status"] == "up")
    writing, reading = Database(primary.url), Database(replica.url)
    load_file(writing, graph_file(small), tenant="t")
    eventually(lambda: reading.tenant_names() == ["t"])
    assert reading.status()["mode"] == "replica"
    assert exported(reading.tenant()) == exported(writing.tenant())
    assert "Ada" in qa("ask", "Who owns Ledger?", env={"FALKORDB_URL": replica.url}, check=True).stdout
    with pytest.raises(ReadOnlyError, match="replica"):
        reading.tenant().apply([person("bo")])
    Engine("t", url=primary.url).memory().remember("Ledger uses Postgres")
    with TestClient(create_app(Engine(url=replica.url)), "http://localhost") as client:
        eventually(lambda: client.get("/api/recall?q=postgres").json()["status"] == "answered")
        assert client.post("/api/ask", json={"question": "Who owns Ledger?"}).json()["status"] == "answered"
        assert client.post("/api/remember", json={"tenant": "t", "text": "Ledger runs on Hono"}).status_code == 403


def test_a_cluster_spreads_tenants_and_survives_a_failover(
    start_server, small, graph_file, exported, eventually, qa, tmp_path
):
    options = ("--cluster-enabled", "yes", "--cluster-port", "{bus_port}", "--repl-diskless-sync-delay", "0")
    *primaries, spare = servers = [start_server(*options, *DURABLE) for _ in range(4)]
    for epoch, (server, slots) in enumerate(zip(primaries, [(0, 5460), (5461, 10922), (10923, 16383)], strict=True)):
        server.client.execute_command("CLUSTER SET-CONFIG-EPOCH", epoch + 1)
        server.client.execute_command("CLUSTER ADDSLOTSRANGE", *slots)
    for index, server in enumerate(servers):
        for other in servers[:index]:
            server.client.execute_command("CLUSTER MEET", "127.0.0.1", other.port, other.bus_port)
    for server in servers:
        eventually(lambda client=server.client: client.execute_command("CLUSTER INFO")["cluster_state"] == "ok")
    spare.client.execute_command("CLUSTER REPLICATE", primaries[0].client.execute_command("CLUSTER MYID"))

    database, names = Database(primaries[0].url), ["a", "b", "c"]
    for name in names:
        load_file(database, graph_file(small), tenant=name)
    assert sorted(sorted(server.client.execute_command("GRAPH.LIST")) for server in primaries) == [
        [f"qa:{{{n}}}", f"qa:{{{n}}}:lease"] for n in names
    ]
    assert (database.tenant_names(), database.status()["mode"]) == (names, "cluster")

    def run(*arguments):  # Tenant "a" is on the third node.
        return qa(*arguments, "--tenant", "a", env={"FALKORDB_URL": primaries[1].url}, check=True).stdout

    run("load", graph_file(small), "--replace")
    assert [item["id"] for item in json.loads(run("ask", "Who owns Ledger?", "--json"))["answers"]] == ["ada"]
    run("remember", "Ledger runs on Hono")
    assert "Ledger runs on Hono" in run("recall", "hono")
    assert "Ledger runs on Hono" in run("export")
    assert b"Hono" not in exported(database.tenant("b"))

    Tokens(database).create("a")
    before = [exported(database.tenant(name)) for name in names]
    back_up(database, tmp_path / "all.zip")
    database.delete_tenant("c")
    restore(database, tmp_path / "all.zip", replace=True)
    assert database.store_names() == ["tokens"]

    def offset(server):
        return server.client.info("replication")["master_repl_offset"]

    eventually(lambda: spare.client.info("replication")["master_link_status"] == "up")
    eventually(lambda: offset(spare) == offset(primaries[0]))
    primaries[0].kill()  # It is also the node that the URL names.
    spare.client.execute_command("CLUSTER FAILOVER", "TAKEOVER")
    for server in primaries[1:]:
        eventually(lambda client=server.client: client.execute_command("CLUSTER", "SLOTS")[0][2][1] == spare.port)
    assert [exported(database.tenant(name)) for name in names] == before
    assert database.tenant("b").apply([person("bo")])
