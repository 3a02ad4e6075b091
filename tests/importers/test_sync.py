import json
import random

import pytest

from qa_engine.errors import InputError
from qa_engine.graph.files.export import export_graph
from qa_engine.graph.files.loading import load_file
from qa_engine.graph.records import Edge, Node
from qa_engine.importers.running import import_source, remove_source

STAFF = "name,email,github,team\nAda Obi,ada@example.com,aobi,Core\nBo Lind,bo@example.com,,Core\n"
JIRA = "Issue key,Summary,Status,Assignee,Assignee Id,Labels\nA-1,One,Open,Bo Lind,77,tax\nA-2,Two,Open,,,\n"


def test_people_join_by_address_or_handle_and_never_by_name(shop):
    shop.file("staff.csv", STAFF)
    shop.file("CODEOWNERS", "/a/ @AOBI\n/b/ BO@example.com @acme/core\n")
    report = shop.file("jira.csv", JIRA)
    assert shop.pairs("OWNS") == {("Ada Obi", "/a/"), ("Bo Lind", "/b/"), ("Core", "/b/")}
    assert shop.names("Person") == ["Ada Obi", "Bo Lind", "Bo Lind"]
    assert sorted(shop.node("Person", "Ada Obi")["aliases"]) == ["ada@example.com", "aobi"]
    assert report.duplicates == [["Bo Lind (bo@example.com)", "Bo Lind (jira.csv:2)"]]


def test_one_handle_does_not_join_people_whose_names_and_addresses_differ(shop):
    shop.file("a.csv", "name,email,handle\nAl Kim,kim@example.com,al\n")
    shop.file("b.csv", "name,email,handle\nAl Roy,roy@example.com,al\n")
    assert shop.names("Person") == ["Al Kim", "Al Roy"]


def test_an_alias_file_joins_people_until_it_stops_saying_so(shop):
    shop.file("staff.csv", STAFF)
    shop.file("jira.csv", JIRA)
    [assignee] = [end for _, type_, end in shop.graph.edges if type_ == "ASSIGNED_TO"]
    shop.tenant.apply([Node("doc", ("Document",), {"name": "Plan"})], [Edge(assignee, "AUTHORED", "doc")])
    shop.write({"aliases.txt": "# who is who\nBo Lind <bo@example.com>\n"})
    assert shop.run("jira.csv", aliases=shop.root / "aliases.txt").duplicates == []
    assert shop.names("Person") == ["Ada Obi", "Bo Lind"]
    assert shop.pairs("AUTHORED") == {("Bo Lind", "Plan")}
    assert not shop.run("jira.csv").changed
    shop.run("jira.csv", {"aliases.txt": "# nobody\n"}, aliases=shop.root / "aliases.txt")
    assert shop.names("Person") == ["Ada Obi", "Bo Lind", "Bo Lind"]


def test_a_sync_adds_updates_and_removes_for_that_source_alone(shop):
    shop.file("staff.csv", STAFF)
    shop.file("jira.csv", JIRA)
    report = shop.file("jira.csv", "Issue key,Summary,Status\nA-2,Two,Done\nA-3,Three,Open\n")
    assert report.added.nodes == {"Ticket": 1}
    assert report.updated.nodes == {"Ticket": 1}
    assert report.removed.nodes == {"Person": 1, "Ticket": 1, "Topic": 1}
    assert shop.pairs("MEMBER_OF") == {("Ada Obi", "Core"), ("Bo Lind", "Core")}


def test_a_dry_run_reports_the_same_and_writes_nothing(shop, database, tenant_name):
    dry = shop.file("jira.csv", JIRA, dry_run=True)
    assert shop.graph.nodes == {}
    assert dry.added == shop.run("jira.csv").added
    import_source(database, shop.root / "jira.csv", tenant=tenant_name + "x", dry_run=True)
    assert tenant_name + "x" not in database.tenant_names()


def test_what_was_loaded_is_joined_and_comes_back_as_it_was(shop):
    nodes = [
        Node("7", ("Person",), {"name": "Ada O.", "aliases": ["aobi"], "title": "CTO"}),
        Node("8", ("Team",), {"name": "core"}),
    ]
    shop.tenant.apply(nodes, [Edge("7", "MEMBER_OF", "8", {"since": 2020})])
    shop.refresh()
    before = shop.graph
    report = shop.file("staff.csv", STAFF)
    assert shop.pairs("MEMBER_OF") == {("Ada O.", "core"), ("Bo Lind", "core")}
    assert not shop.run("staff.csv").changed
    remove_source(shop.database, report.sources[0], tenant=shop.tenant.name)
    shop.refresh()
    assert shop.graph == before


def test_a_property_from_elsewhere_outlives_a_sync(shop):
    shop.file("staff.csv", STAFF)
    shop.tenant.apply([Node(shop.node("Person", "aobi")["id"], ("Person",), {"location": "Oslo"})])
    shop.file("staff.csv", STAFF.replace("Ada Obi", "Ada Berg"))
    assert shop.node("Person", "Ada Berg")["location"] == "Oslo"


def test_a_memory_keeps_what_it_is_about_but_not_its_stale_facts(shop):
    shop.file("jira.csv", JIRA)
    ticket = shop.node("Ticket", "A-1")
    shop.tenant.apply([Node("m", ("Memory",), {"name": "Flaky"})], [Edge("m", "ABOUT", ticket["id"])])
    report = shop.file("jira.csv", "Issue key,Summary\nA-2,Two\n")
    assert shop.pairs("ABOUT") == {("Flaky", "One")}
    assert "status" not in shop.node("Ticket", "A-1")
    assert "One left its source" in report.notes[0]
    assert not shop.run("jira.csv").changed
    shop.file("jira.csv", JIRA)
    assert shop.node("Ticket", "A-1") == ticket


def test_sync_goes_on_after_export_and_load(shop, tmp_path):
    shop.file("staff.csv", STAFF)
    shop.file("jira.csv", JIRA)
    with (tmp_path / "graph.jsonl").open("wb") as file:
        export_graph(shop.tenant, file)
    shop.database.delete_tenant(shop.tenant.name)
    load_file(shop.database, str(tmp_path / "graph.jsonl"), tenant=shop.tenant.name)
    shop.tenant = shop.database.tenant(shop.tenant.name)
    assert not shop.run("jira.csv").changed
    assert shop.file("jira.csv", "Issue key,Summary\nA-2,Two\n").removed.nodes["Ticket"] == 1


def test_a_moved_export_is_pointed_out_and_a_named_source_follows_it(shop):
    shop.file("a/jira.csv", JIRA)
    assert "qa import --remove 'jira:jira.csv#" in shop.file("b/jira.csv", JIRA).notes[0]
    shop.file("may.csv", "Issue key,Summary\nB-1,May\n", source="b")
    shop.file("june.csv", "Issue key,Summary\nB-2,June\n", source="b")
    assert shop.names("Ticket") == ["June", "One", "Two"]
    with pytest.raises(InputError, match=r"sources: jira:b, jira:jira\.csv#"):
        remove_source(shop.database, "jira:nope", tenant=shop.tenant.name)


def test_a_later_releases_bookkeeping_is_left_alone(shop):
    shop.tenant.apply([Node("p", ("Person",), {"name": "P", "_imports": json.dumps({"format": 2, "claims": []})})])
    with pytest.raises(InputError, match="later release"):
        shop.file("staff.csv", STAFF)


@pytest.mark.parametrize("seed", range(5))
def test_any_run_of_syncs_ends_as_a_first_import_would(shop, database, tenant_name, seed):
    chance = random.Random(seed)
    columns = {"title": ["SRE", "Chef"], "location": ["Oslo"], "team": ["Core", "Web"], "skills": ["tax", "go"]}

    def sheet():
        rows = [["name", "email", "github", *columns]]
        for name in chance.sample(["ada", "bo", "cy", "di"], 3):
            cells = [chance.choice(["", *values]) for values in ([name], *columns.values())]
            rows.append([name.title() + " Obi", f"{name}@example.com", *cells])
        return "\n".join(map(",".join, rows))

    def facts(tenant):
        records = list(tenant.records())
        nodes = {record.id: record.properties for record in records if isinstance(record, Node)}
        return nodes, {record.key: record.properties for record in records if isinstance(record, Edge)}

    for _ in range(4):
        shop.run(files={"a.csv": sheet(), "b.csv": sheet()})
    try:
        import_source(database, shop.root, tenant=tenant_name + "x")
        assert facts(shop.tenant) == facts(database.tenant(tenant_name + "x"))
    finally:
        database.handle(tenant_name + "x").graph.delete()


def test_a_renamed_record_keeps_its_node(shop):
    record = "# Use Postgres\n\n## Status\n\nAccepted\n"
    shop.run(files={"adr/0001-db.md": record})
    before = shop.node("Decision", "ADR 1")["id"]
    (shop.root / "adr/0001-db.md").unlink()
    shop.run(files={"adr/0001-postgres.md": record})
    assert (shop.node("Decision", "ADR 1")["id"], shop.names("Decision")) == (before, ["Use Postgres"])
