import json
import zipfile

import pytest

from qa_engine.errors import InputError

ROOT = "1700000000.000100"
EXPORT = {
    "users.json": [
        {"id": "U1", "name": "ada", "real_name": "Ada Obi", "profile": {"email": "ada@example.com"}},
        {"id": "U2", "name": "bo", "real_name": "Bo Lind"},
        {"id": "U9", "name": "deploys", "is_bot": True},
    ],
    "channels.json": [{"id": "C1", "name": "dév"}, {"id": "C2", "name": "empty"}],
    "groups.json": [{"id": "G1", "name": "board"}],
    "integration_logs.json": [{"user_id": "U1"}],
    "dév/2023-11-14.json": [
        {"user": "U2", "ts": "1699999999.000001", "subtype": "channel_join", "text": "joined"},
        {"user": "U1", "ts": ROOT, "thread_ts": ROOT, "text": "<@U2> is Ledger &lt;ok&gt;? <https://x.example/kafka>"},
    ],
    "dév/2023-11-15.json": [
        {
            "user": "U3",
            "ts": "1700050000.000001",
            "thread_ts": ROOT,
            "text": "yes",
            "user_profile": {"real_name": "Cy N"},
        },
        {"user": "U9", "ts": "1700050001.000001", "thread_ts": ROOT, "attachments": [{"text": "Redis restarted"}]},
        {"user": "U2", "ts": "1700050002.000001", "text": "Lunch?"},
        {"user": "U1", "ts": "1700050003.000001", "text": "Soon"},
    ],
    "board/2023-11-14.json": [{"user": "U1", "ts": "1700000001.000001", "text": "The secret plan"}],
}
THREAD = "@Bo Lind is Ledger <ok>? https://x.example/kafka"


def pack(path, files, top=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(top + name, text)


@pytest.mark.parametrize("form", ["folder", "zip", "zip with a top folder"])
def test_threads_span_files_and_loose_talk_is_grouped_by_day(shop, skipped, form):
    files = {name: json.dumps(content) for name, content in EXPORT.items()}
    if form == "folder":
        shop.write({f"export/{name}": text for name, text in files.items()})
    else:
        pack(shop.root / "export.zip", files, "" if form == "zip" else "Acme export/")
    path = "export" if form == "folder" else "export.zip"
    report = shop.run(path)
    assert shop.pairs("PARTICIPATED_IN") == {
        ("Ada Obi", THREAD),
        ("Cy N", THREAD),
        ("Bo Lind", "Lunch?"),
        ("Ada Obi", "Lunch?"),
    }
    thread = shop.node("ChatThread", THREAD)
    assert (thread["channel"], thread["date"], thread["replies"], thread["ts"]) == ("dév", "2023-11-14", 2, ROOT)
    assert "secret" not in repr(shop.graph)
    assert skipped(report, "--private") == ["groups.json:1"]
    shop.run(path, private=True)
    assert "The secret plan" in shop.names("ChatThread")


def test_a_thread_is_linked_to_what_a_later_import_makes_known(shop):
    shop.run("export", {f"export/{name}": json.dumps(content) for name, content in EXPORT.items()})
    shop.file("projects.csv", "Name,Owner,Tags\nLedger,Core team,redis;kafka\n")
    assert shop.pairs("DISCUSSES") == {(THREAD, "Ledger")}
    assert shop.pairs("ABOUT") == {(THREAD, "redis")}
    assert not shop.run("export").changed


def test_an_archive_that_unpacks_too_far_is_refused(shop):
    pack(shop.root / "export.zip", {"channels.json": " " * 20_000_000})
    with pytest.raises(InputError, match="200 times its size"):
        shop.run("export.zip")


def test_a_damaged_archive_is_refused(shop):
    with pytest.raises(InputError, match="cannot be read as a ZIP"):
        shop.file("export.zip", b"PK\x03\x04 cut off")
