import json
import shutil
import stat
import subprocess
import zipfile

import pytest

from qa_engine import Engine
from qa_engine.errors import InputError
from qa_engine.graph.files.backup import back_up, holds_something_else, restore
from qa_engine.graph.files.export import export_graph
from qa_engine.graph.files.loading import load_file, load_records
from qa_engine.graph.files.replacing import Removed
from qa_engine.graph.records import Node
from qa_engine.graph.state.tokens import Tokens
from qa_engine.schema import parse_schema

SHIPS = '[labels.Ship]\nnouns = ["ship"]\n'


def test_load_export_and_their_exit_statuses(qa, tenant_name, small, graph_file):
    bad = qa("load", graph_file([*small, "\x1b[31m"]), "--tenant", tenant_name)
    assert (bad.returncode, "line 8" in bad.stderr, "\x1b" in bad.stderr) == (2, True, False)
    assert qa("export", "--tenant", tenant_name).returncode == 2
    first = qa("load", graph_file(small), env={"QA_TENANT": tenant_name}, check=True)
    assert first.stdout == f"Added 4 nodes and 3 edges. Tenant '{tenant_name}' has 4 nodes and 4 edges.\n"
    text = qa("export", "--tenant", tenant_name, check=True).stdout
    again = json.loads(qa("load", "-", "--tenant", tenant_name, "--json", input=text, check=True).stdout)
    assert (again["nodes"], any(again["changes"].values())) == (4, False)


def test_status_backup_delete_restore_and_stop(qa, own_database, tmp_path):
    def run(*arguments):
        return qa(*arguments, env={"QA_HOME": own_database.home})

    load_records(own_database, [Node("a", ("Person",), {"name": "Ada"})], tenant="acme", synthetic=True)
    secret = Tokens(own_database).create("acme")
    status = json.loads(run("status", "--json").stdout)
    assert status["pid"] == own_database.status()["pid"]
    assert status["tenants"] == [{"name": "acme", "nodes": 1, "edges": 0, "synthetic": True}]
    (tmp_path / "all.zip").write_text("My notes")
    assert "was no backup" in run("backup", tmp_path / "all.zip").stderr
    assert not holds_something_else(tmp_path / "all.zip")
    assert "--yes" in run("tenants", "delete", "acme").stderr
    assert "It had 1 node and 0 edges, and 1 token." in run("tenants", "delete", "acme", "--yes").stdout
    assert (own_database.tenant_names(), Tokens(own_database).find(secret)) == ([], None)
    assert "Left out 1 token" in run("restore", tmp_path / "all.zip").stdout
    assert Tokens(own_database).find(secret) is None  # Revoked stays revoked.
    assert run("stop").stdout == "Stopped the database.\n"
    assert run("tenants").stdout == "acme  1 node and 0 edges (synthetic)\n"


@pytest.fixture
def saved(own_database, tmp_path):
    outcome = Node("run", ("Outcome",), {"name": "make test", "exit_code": 0})
    load_records(own_database, [outcome], tenant="acme", synthetic=True)
    load_records(own_database, [Node("s", ("Ship",), {"name": "Argo"})], tenant="fleet", schema=parse_schema(SHIPS, ""))
    Tokens(own_database).create("acme")
    assert back_up(own_database, tmp_path / "all.zip") == ["acme", "fleet"]
    return tmp_path / "all.zip"


def test_a_backup_restores_everything_into_another_kind_of_server(own_database, saved, start_server):
    other = type(own_database)(start_server().url)
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    report = restore(other, saved)
    assert list(report.tenants) == ["acme", "fleet"]
    for name in ("acme", "fleet"):
        assert list(other.tenant(name).records()) == list(own_database.tenant(name).records())
        assert other.tenant(name).info().token == own_database.tenant(name).info().token
    assert report.tokens_restored == Tokens(other).all() == Tokens(own_database).all() != []


def test_a_restore_overwrites_only_when_told_and_only_from_a_sound_backup(own_database, saved, tmp_path):
    acme = own_database.tenant("acme")
    acme.apply([Node("new", ("Person",), {"name": "New"})])
    with pytest.raises(InputError, match="exist already: acme, fleet"):
        restore(own_database, saved)

    data, bad = saved.read_bytes(), tmp_path / "bad.zip"
    at = data.index(b"fleet.jsonl") + 40
    for damaged in (data[:-30], data[:at] + bytes(8) + data[at + 8 :], b"{}"):
        bad.write_bytes(damaged)
        with pytest.raises(InputError, match=r"bad\.zip"):
            restore(own_database, bad, replace=True)
    with zipfile.ZipFile(bad, "w") as archive:
        archive.writestr("manifest.json", '{"format": 2}')
    with pytest.raises(InputError, match="Upgrade"):
        restore(own_database, bad, replace=True)
    assert acme.size() == (2, 0)

    assert restore(own_database, saved, only="acme", replace=True).tenants == {"acme": Removed({"Person": 1})}
    assert acme.size() == (1, 0)


def test_a_read_that_falls_back_on_the_default_tenant_names_the_others(own_database, saved):
    engine = Engine(home=own_database.home)
    engine.memory().remember("Beacon launches in June")
    assert engine.ask("Who owns Atlas?").text.endswith("this is of “default”, and not of acme or fleet.")
    assert "acme" not in engine.ask("Who owns Atlas?", tenant="default").text


def test_a_restore_does_not_undo_clearing_the_tokens(own_database, saved):
    cleared = Tokens(own_database).clear()
    report = restore(own_database, saved, replace=True)
    assert (report.tokens_restored, report.tokens_left_out) == ([], cleared)
    assert not Tokens(own_database).required()


def test_a_node_that_merges_grew_past_the_longest_line_is_restored_and_its_export_loads(own_database, tmp_path):
    for key in ("notes", "more"):
        load_records(own_database, [Node("a", ("Person",), {"name": "Ada", key: "x" * 9_000_000})], tenant="t")
    before = own_database.tenant("t").nodes(["a"])
    back_up(own_database, tmp_path / "all.zip")
    own_database.handle("t").graph.delete()
    restore(own_database, tmp_path / "all.zip")
    assert own_database.tenant("t").nodes(["a"]) == before
    assert before["a"].properties.keys() == {"name", "notes", "more"}
    with (tmp_path / "t.jsonl").open("wb") as file:
        export_graph(own_database.tenant("t"), file)
    load_file(own_database, tmp_path / "t.jsonl", tenant="again")
    assert own_database.tenant("again").nodes(["a"]) == before


FILLING_THE_DISK = """
mount -t tmpfs -o size=2m small "$QA_HOME" || exit 77
trap "qa stop" EXIT
id=$(qa remember "zqxj is a secret" --json | python -c 'import json, sys; print(json.load(sys.stdin)["id"])')
cat /dev/zero > "$QA_HOME/filling" 2> /dev/null
qa forget "$id"; qa stop
rm "$QA_HOME/filling"
qa forget "$id"; grep -rl zqxj "$QA_HOME"
"""


def test_on_a_full_disk_forget_says_so_and_stop_works(qa_env, tmp_path):
    own_mounts = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*own_mounts, "true"], capture_output=True).returncode:
        pytest.skip("needs a file system of its own")
    done = subprocess.run(
        [*own_mounts, "sh", "-c", FILLING_THE_DISK],
        env=qa_env | {"QA_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    if done.returncode == 77:
        pytest.skip("needs a file system of its own")
    assert "is full" in done.stderr
    assert "AOF" not in done.stderr and "did not stop" not in done.stderr
    assert str(tmp_path) not in done.stdout  # No file holds the text.
    assert done.stdout.endswith("Stopped the database.\n")
