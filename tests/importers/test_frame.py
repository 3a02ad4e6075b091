"""What holds for every source: all input is accounted for, odd records cost nothing, and only what matters is read."""

import json
import random
import re

import pytest

from qa_engine.errors import InputError
from qa_engine.graph.records import Edge, Node
from qa_engine.graph.writing import atomic
from qa_engine.importers import detection
from qa_engine.importers import report as reporting
from qa_engine.importers.claims import Findings
from qa_engine.importers.registry import Source
from qa_engine.importers.remembered import imports_of
from qa_engine.importers.running import import_source, remove_source
from qa_engine.importers.stored import Stored
from qa_engine.importers.tables import Layout, read_tables

ENTITY = "apiVersion: backstage.io/v1alpha1\nkind: {}\nmetadata: {{name: {}}}\nspec: {{owner: {}}}\n"
# For each file: what comes before its records, what parts them, what ends it, and sound and odd records to draw from.
FILES = {
    "people.csv": (
        "Staff list\nname,email,team,shoe size\nAl Ng,,Core,9\n",
        ("\n", "\n"),
        [
            "P{n} Obi,p{n}@example.com,Core,4",
            ",,Core,{n}",
            "Vacant,,Core,{n}",
            "P{n},too,many,cells,here",
            "# note {n}",
        ],
    ),
    "sub/jira.csv": (
        "Issue key,Summary,Status\nA-99,Last,Done\n",
        ("\n", "\n"),
        ["A-{n},Job,Open", "A-{n},Job,Odd", "no key,Job {n},Open", "A-99,Again {n},Open", "Total {n},,"],
    ),
    "issues.jsonl": (
        '{"number": 98, "title": "A"}\n{"number": 99, "title": "B"}\n' * 4,
        ("\n", "\n"),
        ['{{"number": {n}, "title": "T", "labels": null}}', '{{"number": null, "n": {n}}}', '{{"number": {n}, "ti'],
    ),
    "chat/dev/2023-11-14.json": (
        "[\n",
        (",\n", "\n]"),
        ['{{"user": "U{n}", "ts": "17000000{n:02}.1"}}', '{{"n": {n}}}', "null", '{{"subtype": "channel_join"}}'],
    ),
}
OTHER_FILES = {
    "chat/channels.json": '[{"id": "C1", "name": "dev"}]',
    "chat/logs.json": "[]",
    "chat/dev/photo.png": "x",
    "CODEOWNERS": "* @ada\n",
    "adr/0001-a.md": "# A\n\nStatus: accepted\n",
    "adr/README.md": "# Index\n",
    "adr/0002-b.rst": "B\n===\n",
    "notes.md": "# Notes\n\n## Decision time\n\nSoon.\n",
    "empty.md": "",
    "catalog-info.yaml": ENTITY.format("Component", "cart", "web"),
    "old/catalog-info.yaml": "",
    "values.yaml": "a: 1\n",
    "prices.csv": "sku,price\n1,2\n",
    "settings.json": "{}",
    "logo.bin": "\0\1",
    ".cache/a.csv": "name,team\n",
    "node_modules/x/README.md": "# X\n",
}


@pytest.mark.parametrize("seed", range(6))
def test_every_file_and_record_is_used_or_reported(shop, monkeypatch, seed):
    monkeypatch.setattr(reporting, "MOST_EXAMPLES", 1000)
    dice = random.Random(seed)
    files = {name: text for name, text in OTHER_FILES.items() if dice.random() < 0.7 or name == "chat/channels.json"}
    expected = {name.removeprefix("chat/") for name in files} - {"channels.json"}
    for name, (start, (between, end), forms) in FILES.items():
        files[name] = start + between.join(dice.choice(forms).format(n=n) for n in range(1, 7)) + end
        shown = name.removeprefix("chat/").removeprefix("sub/")
        expected |= {f"{shown}:{start.count(chr(10)) + n}" for n in range(1, 7)}
    report = shop.run(files=files)
    records = [*shop.graph.nodes.values(), *shop.graph.edges.values()]
    places = [each.properties["source"] for each in records]
    places += [place.replace(", line ", ":") for each in report.skipped for place in each.examples]
    told = {word.removeprefix("shop/") for place in places for word in re.findall(r"[^\s():]+(?::\d+)?", place)}
    told |= {word.partition(":")[0] for word in told}
    folders = tuple(word for word in told if word.endswith("/"))
    assert [each for each in expected - told if not each.startswith(folders)] == []
    assert {"people.csv:1", "shoe size"} <= set(places)


def test_a_reader_cannot_pass_over_a_record_in_silence():
    findings = Findings("any")
    with findings.record("a:1"):
        pass
    with findings.record("a:2"):
        findings.topic("half", "a:2")
        json.loads("null")["labels"]
    assert findings.claims == {}
    assert [places[0][:3] for places in findings.skipped.values()] == ["a:1", "a:2"]


def issue(number, login):
    return json.dumps({"number": number, "title": f"T{number}", "state": "open", "assignees": [{"login": login}]})


def message(user, ts, **more):
    return json.dumps({"user": user, "ts": ts, "thread_ts": "1700000000.1", "text": "Hello", **more})


@pytest.mark.parametrize(
    ("file", "sound", "odd", "type_", "kept"),
    [
        (
            "people.csv",
            "name,team,manager\nGone Ng,Old,\nAda Obi,Web,\nBo Lind,Core,Ada Obi\n",
            "name,team,manager\nAda Obi,Web, Mobile,x\nBo Lind,Core,Ada Obi\n",
            "MEMBER_OF",
            {("Ada Obi", "Web"), ("Bo Lind", "Core")},
        ),
        (
            "jira.csv",
            "Issue key,Summary,Assignee\nA-1,Gone,cy\nA-2,Two,ada\nA-3,Three,bo\n",
            "Issue key,Summary,Assignee\nA-3,Three,bo\nA-2,Two, too,ada\n",
            "ASSIGNED_TO",
            {("Two", "ada"), ("Three", "bo")},
        ),
        (
            "issues.jsonl",
            "\n".join([issue(1, "ada"), issue(2, "bo"), issue(3, "bo")]),
            "\n".join([issue(1, "ada")[:30], issue(2, "cy"), issue(3, "bo")]),
            "ASSIGNED_TO",
            {("T1", "ada"), ("T2", "cy"), ("T3", "bo")},
        ),
        (
            "dev/2023-11-14.json",
            f"[{message('U1', '1700000000.1')},\n{message('U2', '1700000001.1')}]",
            f"[{message('U1', '1700000000.1')},\n{message('U2', None)}]",
            "PARTICIPATED_IN",
            {("U1", "Hello"), ("U2", "Hello")},
        ),
        (
            "catalog-info.yaml",
            "---\n".join(ENTITY.format("Component", name, "web") for name in ("gone", "cart", "till")),
            "---\n".join([ENTITY.format("", "cart", "web"), ENTITY.format("Component", "till", "web")]),
            "OWNS",
            {("web", "cart"), ("web", "till")},
        ),
    ],
    ids=["sheet", "jira", "github", "slack", "backstage"],
)
def test_an_odd_record_is_reported_and_keeps_what_it_gave(shop, skipped, file, sound, odd, type_, kept):
    shop.run(files={file: sound} | ({"channels.json": '[{"name": "dev"}]'} if "dev" in file else {}))
    [problem] = skipped(shop.run(files={file: odd}), "broken records")
    assert re.search(rf"{file}, line \d", problem)
    assert shop.pairs(type_) == kept
    assert not shop.run().changed


def test_the_report_names_an_encoding_that_is_not_unicode(shop):
    data = "name,team,email\nJānis Bērziņš,Core,\n".encode("cp1257")
    assert re.match(r"Read as \S+: people\.csv\..*--encoding", shop.file("people.csv", data).notes[0])
    shop.run("people.csv", encoding="cp1257")
    assert shop.names("Person") == ["Jānis Bērziņš"]
    assert [each.options for each in imports_of(shop.tenant)] == [{"encoding": "cp1257"}]
    assert shop.file("people.csv", "name,team,email\nJānis,Core,\n").notes == []
    with pytest.raises(InputError, match="not an encoding"):
        shop.run("people.csv", encoding="morse")


@pytest.mark.parametrize("tenant_is", ["missing", "there"])
def test_an_import_that_is_cut_off_leaves_nothing(shop, database, monkeypatch, tenant_is):
    monkeypatch.setattr(atomic, "SMALL_WRITE", 10)
    shop.write({"people.csv": "full name,team\n" + "".join(f"P{n} Obi,T{n % 5}\n" for n in range(1200))})
    name = shop.tenant.name + ("x" if tenant_is == "missing" else "")

    def cut_off(stage, done, total):
        if stage == "Writing" and done < total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_source(database, shop.root, tenant=name, progress=cut_off)
    assert (name in database.tenant_names(), shop.tenant.size(), imports_of(shop.tenant)) == (
        tenant_is == "there",
        (0, 0),
        [],
    )


def test_an_import_reads_only_what_it_bears_on(shop, monkeypatch):
    shop.file("all.csv", "full name,email,team\n" + "".join(f"P{n} Obi,p{n}@example.com,Core\n" for n in range(300)))
    shop.file("jira.csv", "Issue key,Summary\n" + "".join(f"A-{n},Job for tool{n}\n" for n in range(300)))
    loaded, load = [], Stored.load
    monkeypatch.setattr(Stored, "load", lambda self, ids: loaded.extend(found := load(self, ids)) or found)
    shop.file("new.csv", "full name,email,team,skills\nNew Ng,,Core,tool7\nP1 Obi,p1@example.com,Web,\n")
    assert sorted(loaded) == ["person:p1-obi", "team:core", "ticket:a-7"]
    assert shop.pairs("ABOUT") == {("Job for tool7", "tool7")}


@pytest.mark.parametrize("seed", range(4))
def test_imports_one_by_one_end_as_one_import_of_all_would(shop, database, tenant_name, seed):
    dice = random.Random(seed)
    people, things = ["ada", "bo", "cy"], ["ledger", "kafka", "card vault"]

    def some(values):
        return dice.choice(["", *values])

    def table(header, row, keys):
        return "\n".join([header, *(row(key) for key in dice.sample(keys, 2))]) + "\n"

    def ticket(key):
        return f"{key},{key} in {some(things)},{some(people)},{some(things[:2])},{some(['A-1', 'A-2', 'B-1', 'B-2'])}"

    jira = "Issue key,Summary,Assignee,Labels,Outward issue link (Blocks)"
    makers = {
        "a.csv": lambda: table(jira, ticket, ["A-1", "A-2", "A-3"]),
        "b.csv": lambda: table(jira, ticket, ["B-1", "B-2", "B-3"]),
        "staff.csv": lambda: table(
            "full name,github,team,skills",
            lambda x: f"{x.title()} Obi,{some([x])},{some(['Core'])},{some(things)}",
            people,
        ),
        "projects.csv": lambda: table(
            "project,owner,depends on", lambda x: f"{x},{some(['Core', '@ada', 'Bo Obi'])},{some(things)}", things
        ),
        "notes.md": lambda: f"# Notes\n\nOn {some(things)} and {some(things)}.\n",
    }
    loaded = [Node("1", ("Person",), {"name": "C. Obi", "aliases": ["cy"]}), Node("2", ("Topic",), {"name": "Kafka"})]
    shop.tenant.apply(loaded)
    sources = {}
    for name in dice.choices(list(makers), k=14):
        if name in sources and dice.random() < 0.3:
            remove_source(database, sources.pop(name), tenant=tenant_name)
            (shop.root / name).unlink()
        else:
            [sources[name]] = shop.file(name, makers[name]()).sources

    def facts(tenant):
        records = list(tenant.records())
        nodes = {each.id: (each.labels, each.properties) for each in records if isinstance(each, Node)}
        edges = [
            (nodes[each.start], each.type, nodes[each.end], each.properties)
            for each in records
            if isinstance(each, Edge)
        ]
        return sorted(json.dumps(each, sort_keys=True) for each in [*nodes.values(), *edges])

    try:
        (fresh := database.tenant(tenant_name + "x", create=True)).apply(loaded)
        import_source(database, shop.root, tenant=fresh.name)
        assert facts(shop.tenant) == facts(fresh)
    finally:
        database.handle(tenant_name + "x").graph.delete()


def test_a_new_source_cannot_pass_over_a_file_row_or_column_in_silence(shop, skipped, monkeypatch):
    layout = Layout({"thing": "thing", "size": "size"}, lambda columns: "thing" in columns)

    def read(path, options):
        findings = Findings("things")
        [(table, header)] = read_tables(path, options.inputs, layout)
        first, _ = table.rows(layout, header, findings)
        findings.topic(first["thing"], first.source)
        return findings

    source = Source("things", read, recognises=lambda *_: True, suffixes=(".things",))
    monkeypatch.setattr(detection, "SOURCES", (source,))
    report = shop.run(files={"a.things": "Thing,Size,Colour\nCup,1,red\nPot,2,\n", "b.other": "x"})
    assert sorted(skipped(report, "")) == ["Colour", "Size", "a.things:3", "b.other"]
