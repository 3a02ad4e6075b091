import os
import shutil
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from unittest.mock import Mock

import pytest

from benchmark.crashes import FAILING_WRITE, crash_once
from qa_engine.errors import DatabaseUnavailableError, InputError, UnknownTenantError
from qa_engine.graph.database import Database
from qa_engine.graph.records import Node
from qa_engine.graph.server.connection import ServerError


def person(name):
    return Node(name, ("Person",), {"name": name})


def files_of(database):
    while True:
        with suppress(FileNotFoundError):  # The server is replacing its log.
            return b"".join(path.read_bytes() for path in database.home.rglob("*") if path.is_file())


def test_processes_that_start_at_once_share_one_private_server(own_database):
    code = "import sys; from qa_engine.graph.database import *; print(Database(home=sys.argv[1]).status()['pid'])"
    starting = [
        subprocess.Popen([sys.executable, "-c", code, own_database.home], stdout=subprocess.PIPE) for _ in range(4)
    ]
    assert {int(process.communicate()[0]) for process in starting} == {own_database.status()["pid"]}
    assert stat.S_IMODE(os.stat(own_database.connection.address).st_mode) == 0o700  # noqa: PTH116
    assert stat.S_IMODE((own_database.home / "database").stat().st_mode) == 0o700
    assert own_database.connection.execute("CONFIG", "GET", "port") == ["port", "0"]
    assert (own_database.stop(), own_database.stop()) == (True, False)


def test_a_long_home_with_odd_characters_works(tmp_path):
    database = Database(home=tmp_path / ('it\'s a "long" #folder é' * 6))
    try:
        database.store("s").put("a", "b")
        assert database.stop()
        assert database.store("s").items() == {"a": "b"}
    finally:
        database.stop()


def test_a_home_that_cannot_be_used_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(DatabaseUnavailableError, match="QA_HOME"):
        Database(home=tmp_path / "file").ping()


def test_which_tenant_is_meant(own_database, monkeypatch):
    with pytest.raises(UnknownTenantError, match="qa demo"):
        own_database.tenant()
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda name: own_database.tenant(name, create=True), ["global", "acme", "acme"]))
    assert own_database.tenant().name == "acme"
    own_database.tenant("Acme", create=True).apply([person("ada")])
    assert own_database.tenant("acme").size() == (0, 0)
    with pytest.raises(UnknownTenantError, match="Acme, acme, global"):
        own_database.tenant()
    assert own_database.tenant(create=True).name == own_database.tenant().name == "default"
    monkeypatch.setenv("QA_TENANT", "missing")
    with pytest.raises(UnknownTenantError, match="'missing'"):
        own_database.tenant()
    for name in ("", "a}b", "a\n", "../a", "a:stage", "x" * 65, "é"):
        with pytest.raises(InputError, match="cannot name a tenant"):
            own_database.tenant(name, create=True)


def test_the_log_replays_after_a_failed_write_and_holds_no_index_statement(own_database, eventually):
    tenant = own_database.tenant("t", create=True)
    tenant.apply([person("ada")])
    with pytest.raises(ServerError):
        tenant.write(FAILING_WRITE)
    tenant.apply([person("bo")])
    # Slow for each change that it makes, so FalkorDB would by default log it as an effect.
    tenant.write("MATCH (p:Person {name: 'bo'}) UNWIND range(1, 200000) AS i WITH p, max(i) AS top SET p.top = top")
    assert b"CREATE INDEX" not in files_of(own_database)
    assert b"GRAPH.EFFECT" not in files_of(own_database)
    os.kill(own_database.status()["pid"], signal.SIGKILL)
    eventually(lambda: not own_database.connection.server.is_running())
    assert tenant.read("MATCH (p:Person) RETURN p.name, p.top ORDER BY p.name") == [["ada", None], ["bo", 200000]]
    plan = tenant.graph.command("GRAPH.EXPLAIN", tenant.graph.key, "MATCH (n:Entity {_k: 'x'}) RETURN 1")
    assert "Index Scan" in plan[-1]


def test_a_read_whose_connection_is_lost_is_sent_again_but_a_write_is_not(own_database):
    tenant = own_database.tenant("t", create=True)

    def lose_the_reply():
        own_database.ping()
        own_database.connection._idle[-1].receive = Mock(side_effect=ConnectionResetError)

    lose_the_reply()
    assert tenant.size() == (0, 0)
    lose_the_reply()
    with pytest.raises(DatabaseUnavailableError, match="stopped while in use"):
        tenant.graph.write("CREATE (:_Once)")
    assert tenant.read("MATCH (n:_Once) RETURN count(n)")[0][0] <= 1


def test_small_writes_do_not_pile_up_in_the_log(own_database, eventually):
    tenant = own_database.tenant("t", create=True)
    for number in range(3):
        tenant.apply([Node("ada", ("Person",), {"name": "Ada", "notes": str(number) * 400_000})])
    eventually(lambda: b"0" * 400_000 not in files_of(own_database))


@pytest.mark.parametrize(
    ("kind", "victim"),
    [
        ("writes", "database"),
        ("merges", "writer"),
        ("replaces", "database"),
        ("imports", "writer"),
        ("migrations", "database"),
        ("syncs", "writer"),
    ],
)
def test_kill_9_loses_nothing(own_database, kind, victim):
    crash_once(own_database, kind, victim, 0.4)


def test_erased_data_leaves_the_files(own_database):
    tenant = own_database.tenant("t", create=True)
    tenant.apply([person("zqxj")])
    tenant.apply(remove_nodes=["zqxj"])
    assert b"zqxj" in files_of(own_database)
    tenant.erase_history()
    assert b"zqxj" not in files_of(own_database)
    tenant.apply([person("wvkq")])
    own_database.delete_tenant("t")
    assert b"wvkq" not in files_of(own_database)
    assert own_database.connection.execute("KEYS", "*") == []


def test_deleting_again_erases_what_a_deletion_that_was_cut_off_left(own_database, qa):
    tenant = own_database.tenant("t", create=True)
    tenant.apply([person("zqxj")])
    tenant.graph.delete()
    assert b"zqxj" in files_of(own_database)
    again = qa("tenants", "delete", "t", env={"QA_HOME": own_database.home})
    assert (again.returncode, "now erased" in again.stderr) == (2, True)
    assert b"zqxj" not in files_of(own_database)


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_disk_that_takes_no_more_gives_an_error_and_no_damage(own_database):
    import resource

    tenant = own_database.tenant("t", create=True)
    # To the server, a limit on file size is a disk that fills up: a short write, then errors.
    resource.prlimit(own_database.status()["pid"], resource.RLIMIT_FSIZE, (20_000, 20_000))
    acknowledged = set()
    with pytest.raises(DatabaseUnavailableError):
        for number in range(1000):
            tenant.apply([person(f"p{number}")])
            acknowledged.add(f"p{number}")
    assert acknowledged
    assert {node.id for node in tenant.records()} == acknowledged
    tenant.apply([person("later")])


def test_a_damaged_log_is_reported_and_left_as_it_is(own_database):
    own_database.tenant("t", create=True).apply([person("ada")])
    own_database.stop()
    [log] = own_database.home.rglob("*.incr.aof")
    sound = shutil.copy(log, own_database.home / "sound")
    log.write_bytes(log.read_bytes() + bytes(100))
    with pytest.raises(DatabaseUnavailableError, match=r"did not start.*damaged.*Bad file format"):
        own_database.ping()
    assert log.read_bytes() == sound.read_bytes() + bytes(100)
    log.write_bytes(sound.read_bytes() + b"*3\r\n$11\r\nGRAPH.QU")  # A torn last write is dropped.
    assert own_database.tenant("t").size() == (1, 0)
