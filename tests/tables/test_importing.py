import sqlite3
from contextlib import closing

import pytest

from qa_engine import Engine
from qa_engine.errors import InputError
from qa_engine.graph.files.loading import load_records
from qa_engine.graph.records import Edge, Node
from qa_engine.importers.claims import Options
from qa_engine.importers.sources.tables.cells import stored_column, typed_column
from qa_engine.importers.sources.tables.syncing import import_tables, remove_tables
from qa_engine.schema import parse_schema
from tests.importers.test_sheets import write_xlsx


@pytest.fixture
def run(database, tenant_name):
    return lambda path, dry_run=False, **options: import_tables(
        database, path, tenant_name, dry_run, Options(**options)
    )


@pytest.fixture
def held(database, tenant_name):
    def read():
        tenant = database.tenant(tenant_name)
        records = {x.id if isinstance(x, Node) else x.key: x.properties for x in tenant.records()}
        return records, tenant.info().schema

    return read


def change(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def folder(tmp_path, **files):
    (tmp_path / "tables").mkdir(exist_ok=True)
    for name, text in files.items():
        (tmp_path / "tables" / f"{name}.csv").write_text(text)
    return tmp_path / "tables"


def test_rows_keys_and_link_tables_become_a_graph(run, held, club_file):
    report = run(club_file)
    records, schema = held()
    assert report.added.nodes == {"Boat": 5, "Harbour": 4, "Repair": 3, "Sailor": 6}
    assert report.added.edges == {"CREW": 6, "HAS_HARBOUR": 5, "HAS_BOAT": 3, "SAILOR_HAS_MENTOR": 3}
    assert (records["boat:2"]["Price ($)"], records["boat:2"]["source"]) == (85000, "club.db/boats:2")
    assert records["harbour:3"]["Num_of_Berths"] == 9
    assert records["sailor:102", "CREW", "boat:1"]["role"] == "deckhand"
    assert "inferred" in records["repair:3", "HAS_BOAT", "boat:3"]
    assert "inferred" not in records["boat:3", "HAS_HARBOUR", "harbour:2"]
    assert schema.labels["Sailor"].name_parts == ("Fname", "LName")
    assert schema.labels["Harbour"].name_property == "harbour_name"
    assert schema.labels["Harbour"].properties["Num_of_Berths"].nouns[0] == "number of berths"
    assert schema.labels["Boat"].properties["weight_kg"].high == ("heavy",)
    assert schema.labels["Sailor"].properties["Age"].high == ("old",)
    assert schema.relationships["CREW"].properties["fee"].type == "number"


@pytest.mark.parametrize("mode", ["delete", "wal"])
def test_the_source_is_left_as_it_was(run, club_file, mode):
    change(club_file, f"PRAGMA journal_mode = {mode}")
    before = club_file.read_bytes()
    run(club_file, dry_run=True)
    assert (club_file.read_bytes(), list(club_file.parent.iterdir())) == (before, [club_file])


def test_a_sync_keeps_the_users_schema_and_memories(run, held, club_file, database, tenant_name):
    run(club_file)
    assert not run(club_file).changed
    edited = held()[1].source.replace('nouns = ["boat"]', 'nouns = ["boat", "yacht"]  # ours')
    note = [Node("m", ("Memory",), {"name": "Petrel leaks"}), Edge("m", "ABOUT", "boat:1")]
    load_records(database, note, tenant=tenant_name, schema=parse_schema(edited))
    change(club_file, "DELETE FROM boats WHERE id = 4; ALTER TABLE boats ADD sails INT DEFAULT 2")
    report = run(club_file)
    records, schema = held()
    assert (report.removed.nodes, report.updated.nodes) == ({"Boat": 1}, {"Boat": 4})
    assert '"yacht"]  # ours' in schema.source and schema.labels["Boat"].properties["sails"].type == "number"
    assert "boat:4" not in records and ("m", "ABOUT", "boat:1") in records
    remove_tables(database, database.tenant(tenant_name), report.sources[0], False)
    assert list(held()[0]) == ["m"]


def test_keys_are_found_in_csv_files(run, held, tmp_path):
    path = folder(
        tmp_path,
        Authors="id,name\n1,Vell\n2,Orr\n",
        Books='Stock list\ncode;title;author_id;price;shelf\nB1;Salt;1;"1.200,50";1\nB2;Tarn;2;9,5;2\nTotal;;;1210;\n',
        Cites="book_code,cited_code\nB1,B2\nB1,B2\n",
    )
    report = run(path)
    records, _ = held()
    assert report.added.nodes == {"Author": 2, "Book": 2, "Cite": 2}
    assert report.added.edges == {"HAS_AUTHOR": 2, "HAS_BOOK": 2}
    assert (records["book:B1"]["price"], records["book:B1"]["source"]) == (1200.5, "Books.csv:3")
    assert [x.reason for x in report.skipped] == ["lines above a header", "rows of totals"]


def test_a_table_that_adds_to_another_takes_its_names(run, held, tmp_path):
    run(folder(tmp_path, person="person_id,name\n1,Vell\n2,Orr\n", golfer="golfer_id,person_id,wins\n1,2,7\n"))
    assert held()[0]["golfer:1"]["name"] == "Orr"


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,200.50", "$3", "n/a", ""], [1200.5, 3, None, None]),
        (["12,5", "1.000"], [12.5, 1000]),
        (["007", "12"], ["007", "12"]),
        (["4560596484842123", "1"], ["4560596484842123", "1"]),
        (["$3", "€4"], ["$3", "€4"]),
        (["31/01/2024", "01/02/2024"], ["2024-01-31", "2024-02-01"]),
        (["25 Jan 2024", "March 3, 2023"], ["2024-01-25", "2023-03-03"]),
        (["1.2345E+03", "１２"], [1234.5, 12]),
        (["TRUE", "false"], [True, False]),
        (["NA", "none"], ["NA", "none"]),
    ],
)
def test_a_column_gets_one_type(cells, values):
    assert typed_column(cells, "here", None) == values


def test_a_sheet_is_read_as_it_was_typed(run, held, tmp_path):
    run(folder(tmp_path, sales="name;units;price\n;(pcs);€\nnut;12.000;1.234,5\nbolt;3;12,5\n```\n"))
    nodes, _ = held()
    assert sorted((x["units"], x["price"]) for x in nodes.values()) == [(3, 12.5), (12000, 1234.5)]


def test_a_database_keeps_its_text():
    assert stored_column(["1,200", "3"]) == ["1,200", "3"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a": "day\n01/02/2024\n03/04/2024\n"}, "--date-order"),
        ({"a": "x,y\n1,2\n3,4\n5,6,7\n"}, "a.csv, line 4"),
        ({"a": ",".join(f"c{n}" for n in range(501)) + "\n1\n"}, "501 columns"),
        ({"a": "x,y\n"}, "no table with a row"),
    ],
)
def test_bad_tables_are_refused_and_nothing_is_written(run, database, tenant_name, tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        run(folder(tmp_path, **files))
    assert tenant_name not in database.tenant_names()


def test_a_damaged_database_is_named(run, club_file):
    club_file.write_bytes(club_file.read_bytes()[:5000])
    with pytest.raises(InputError, match=r"club\.db cannot be read"):
        run(club_file)


def test_a_companys_graph_is_not_replaced(run, held, database, tenant_name, club_file):
    load_records(database, [Node("p", ("Person",), {"name": "Ada"})], tenant=tenant_name)
    with pytest.raises(InputError, match="--tenant"):
        run(club_file)
    assert list(held()[0]) == ["p"]


@pytest.mark.parametrize("column", ["ath_no", "lead_author", "authored_by"])
def test_a_key_is_found_by_other_names(run, tmp_path, column):
    report = run(folder(tmp_path, Authors="ath_no,name\n1,Vell\n2,Orr\n", Books=f"title,{column}\nSalt,1\nTarn,1\n"))
    assert sum(report.added.edges.values()) == 2


def test_a_key_that_is_not_unique_is_reported(run, tmp_path):
    report = run(folder(tmp_path, authors="id,name\n1,Vell\n1,Orr\n", books="title,author_id\nSalt,1\n"))
    assert "books.author_id is no link to authors, as authors.id has '1' more than once." in report.notes


def test_a_word_among_numbers_is_reported_and_not_sorted_with_them(run, database, tenant_name, tmp_path):
    report = run(folder(tmp_path, orders="id,amount\n1,5\n2,100\n3,TBD\n4,9\n"))
    assert "'TBD' in orders.csv:4" in report.notes[0]
    answer = Engine(tenant_name, home=database.home).ask("Show the amount of each order, highest first")
    assert answer.status == "not_understood" and "TBD" in answer.text


def test_a_column_named_source_leaves_the_row_its_citation(run, held, tmp_path):
    run(folder(tmp_path, leads="id,source\n1,web\n"))
    assert held()[0]["lead:1"].items() >= {"source": "leads.csv:2", "Source": "web"}.items()


def test_a_sync_names_the_columns_that_only_the_users_schema_has(run, held, club_file, database, tenant_name):
    run(club_file)
    edited = held()[1].source.replace('nouns = ["boat"]', 'nouns = ["yacht"]')
    load_records(database, [], tenant=tenant_name, schema=parse_schema(edited))
    change(club_file, "ALTER TABLE boats RENAME COLUMN type TO rig")
    assert any(x.endswith("find empty: Boat.type.") for x in run(club_file).notes)


@pytest.mark.parametrize(("sheet", "label"), [("Sheet1", "Berth"), ("Moorings", "Mooring")])
def test_a_sheet_that_nobody_named_goes_by_its_file(run, tmp_path, sheet, label):
    write_xlsx(tmp_path / "berths.xlsx", {sheet: [["name", "quay"], ["North", "A"]]})
    assert run(tmp_path / "berths.xlsx").added.nodes == {label: 1}


def test_rows_that_others_point_at_go_by_the_text_after_their_key(run, held, tmp_path):
    run(folder(tmp_path, yards="id,firm\n1,Vell Marine\n2,Orr\n", hulls="id,yard_id\n1,1\n"))
    assert held()[1].labels["Yard"].name_property == "firm"
