import json
import zipfile

import pytest

from qa_engine.errors import InputError
from qa_engine.marks import whole_text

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


def say(text, ts="1700000000.000100", **more):
    return {"user": "U1", "ts": ts, "text": text, **more}


@pytest.mark.parametrize("packed", [False, True])
def test_an_organisations_export_has_a_folder_for_each_workspace(shop, skipped, packed):
    ada = {"name": "ada", "real_name": "Ada Obi"}
    grid = {
        "org_users.json": [{"id": "W1", **ada}],
        "teams/eng/users.json": [{"id": "U1", **ada, "enterprise_user": {"id": "W1"}}],
        "teams/eng/channels.json": [{"id": "C1", "name": "general"}],
        "teams/eng/groups.json": [{"id": "G1", "name": "board"}],
        "teams/eng/general/2023-11-14.json": [say("In eng")],
        "teams/eng/board/2023-11-14.json": [say("Secret")],
        "teams/ops/channels.json": [{"id": "C2", "name": "general"}],
        "teams/ops/general/2023-11-14.json": [say("In ops", user="W1")],
        "teams/ops/stray/2023-11-14.json": [say("Unlisted")],
        "teams/ops/canvases.json": [],
    }
    files = {name: json.dumps(content) for name, content in grid.items()}
    pack(shop.root / "grid.zip", files) if packed else shop.write({f"grid/{name}": files[name] for name in files})
    report = shop.run()
    assert shop.pairs("PARTICIPATED_IN") == {("Ada Obi", "In eng"), ("Ada Obi", "In ops")}
    assert shop.names("Person") == ["Ada Obi"]
    assert skipped(report, "--private") == ["teams/ops/stray/", "teams/eng/groups.json:1"]
    assert skipped(report, "no conversation") == ["teams/ops/canvases.json"]


@pytest.mark.parametrize("file", ["C1/2023-11-14.json", "dev.json", "channels/dev.json", "dev/messages.json"])
def test_other_exporters_layouts(shop, file):
    reply = say("Yes", "1700000001.000100", user="U2")
    channels = {"ok": True, "channels": [{"id": "C1", "name": "dev"}]}
    messages = {"ok": True, "messages": [say("Ready?", replies=[reply])]}
    shop.run(files={"channels.json": json.dumps(channels), file: json.dumps(messages)})
    assert shop.pairs("PARTICIPATED_IN") == {("U1", "Ready?"), ("U2", "Ready?")}
    assert whole_text(shop.node("ChatThread", "Ready?")) == "Ready?\n\nYes"


@pytest.mark.parametrize(("path", "users"), [("", True), ("export", True), ("export", False), ("export/dev", False)])
def test_an_export_without_its_list_of_channels(shop, path, users):
    files = {"export/dev/2023-11-14.json": [say("Ready?")], "export/D012345678/2023-11-14.json": [say("Secret")]}
    files |= {"export/users.json": [{"id": "U1", "real_name": "Ada Obi"}]} if users else {}
    shop.run(path, {name: json.dumps(content) for name, content in files.items()})
    assert shop.pairs("PARTICIPATED_IN") == {("Ada Obi" if users else "U1", "Ready?")}
    assert shop.node("ChatThread", "Ready?")["channel"] == "dev"


def test_another_programs_channels_json_makes_no_export(shop):
    shop.run(files={"channels.json": '{"stable": "1.2"}', "people.csv": "Name,Team\nAda Obi,Core\n"})
    assert shop.names("Person") == ["Ada Obi"]


def test_text_in_blocks_and_attachments_is_kept(shop):
    words = [{"type": "text", "text": "Disk "}, {"type": "text", "text": "full"}]
    messages = [
        say("", blocks=[{"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": words}]}]),
        say(
            "Look", "1700000001.1", attachments=[{"text": "Advert", "from_url": "x"}, {"title": "Alert", "text": "db1"}]
        ),
    ]
    shop.run(files={"channels.json": '[{"name": "dev"}]', "dev/2023-11-14.json": json.dumps(messages)})
    assert whole_text(shop.node("ChatThread", "Disk full")) == "Disk full\n\nLook\nAlert\ndb1"
