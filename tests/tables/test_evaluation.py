"""Tables' forms, run on FalkorDB, against SQLite's answers to the same questions."""

import random
import sqlite3
from contextlib import closing

import pytest

from qa_engine.answer import EvidenceEdge, EvidenceNode
from qa_engine.forms import Step
from qa_engine.forms.table import (
    Aggregate,
    Either,
    Field,
    Holds,
    Kind,
    Leg,
    Related,
    Rows,
    Selection,
    Sort,
    Table,
    Top,
    Unless,
)
from qa_engine.importers.claims import Options
from qa_engine.importers.sources.tables.syncing import import_tables
from qa_engine.query.statements import Statements
from qa_engine.query.table import run_table

OWNER, ITEM = Kind(frozenset(["Owner"])), Kind(frozenset(["Item"]))
COLOUR = Kind(ITEM.labels, key="colour")
OWNED_BY = Leg(ITEM, OWNER, Step("HAS_OWNER", True))
SIZE, NAME = Field((), "size", "number"), Field((), "name", "text")


@pytest.fixture(scope="module")
def both(database, tmp_path_factory):
    chance, path = random.Random(7), tmp_path_factory.mktemp("random") / "random.db"
    with closing(sqlite3.connect(path)) as sql:
        sql.execute("CREATE TABLE owner (id INTEGER PRIMARY KEY, name, size)")
        sql.execute("CREATE TABLE item (id INTEGER PRIMARY KEY, name, size, colour, owner_id REFERENCES owner)")
        sizes, colours = [None, *range(9)], [None, "red", "dark red", "blue"]
        sql.executemany("INSERT INTO owner VALUES (?, ?, ?)", [(n, f"o{n}", chance.choice(sizes)) for n in range(12)])
        items = [(n, f"i{n}", chance.choice(sizes), chance.choice(colours), chance.randrange(10)) for n in range(70)]
        sql.executemany("INSERT INTO item VALUES (?, ?, ?, ?, ?)", items)
        sql.commit()
        import_tables(database, path, "random-tables", False, Options())
        tenant = database.tenant("random-tables")

        def run(selection, most=1000):
            return run_table(Table(selection), Statements(tenant, tenant.info().schema), most, chains=None)

        yield run, lambda query: [list(row) for row in sql.execute(query)]
    database.delete_tenant("random-tables")


def condition(chance, depth=0):
    """A condition on items, and the same in SQL."""
    number, sign = chance.randrange(9), chance.choice(["<", "<=", "=", "!=", ">=", ">"])
    choice = chance.randrange(7 if depth < 2 else 4)
    if choice == 0:
        return Holds(SIZE, sign, (number,)), f"coalesce(size {sign} {number}, 0)"
    if choice == 1:
        sign = chance.choice(["=", "!="])
        return Holds(Field((), "colour", "text"), sign, ("red",)), f"coalesce(colour {sign} 'red', 0)"
    if choice == 2:
        return Holds(Field((), "colour", "text"), "contains", ("RED",)), "coalesce(colour LIKE '%red%', 0)"
    if choice == 3:
        far = f"owner_id IN (SELECT id FROM owner WHERE size {sign} {number})"
        return Related(OWNED_BY, (Holds(SIZE, sign, (number,)),)), far
    (first, one), (second, other) = condition(chance, depth + 1), condition(chance, depth + 1)
    if choice == 4:
        return Either(((first,), (second,))), f"({one} OR {other})"
    return Unless((first, second)), f"NOT ({one} AND {other})"


def cases(test):
    counted = Aggregate("count", (OWNED_BY.reversed(),), (test,))
    by_colour = (Leg(COLOUR, ITEM),)
    items, sizes = (
        Rows(ITEM, (test,)),
        "SELECT size FROM item WHERE {0} AND size IS NOT NULL ORDER BY size DESC LIMIT 3",
    )
    yield Selection(items, (NAME, SIZE)), "SELECT name, size FROM item WHERE {0}"
    yield Selection(items, (SIZE,), distinct=True), "SELECT DISTINCT size FROM item WHERE {0}"
    yield (
        Selection(items, (NAME, Field((OWNED_BY,), "name", "text"))),
        "SELECT i.name, o.name FROM (SELECT * FROM item WHERE {0}) i JOIN owner o ON o.id = owner_id",
    )
    yield (
        Selection(items, (Aggregate("count"), Aggregate("sum", of=SIZE), Aggregate("min", of=SIZE)), whole=True),
        "SELECT count(*), sum(size), min(size) FROM item WHERE {0} HAVING count(*)",
    )
    yield (
        Selection(Rows(OWNER), (NAME, counted)),
        "SELECT o.name, count(*) FROM (SELECT * FROM item WHERE {0}) JOIN owner o ON o.id = owner_id GROUP BY o.id",
    )
    yield (
        Selection(
            Rows(COLOUR, (Related(by_colour[0], (test,)),)),
            (Field(), Aggregate("count", by_colour), Aggregate("max", by_colour, of=SIZE)),
        ),
        "SELECT colour, count(*), max(size) FROM item WHERE {0} AND colour IS NOT NULL GROUP BY colour",
    )
    yield (
        Selection(Rows(ITEM, (test, Top(SIZE, True, 3))), (NAME,)),
        f"SELECT name FROM item WHERE {{0}} AND size IN ({sizes})",
    )


@pytest.mark.parametrize("seed", range(40))
def test_random_forms_agree_with_sql(both, seed):
    run, sql = both
    test, where = condition(random.Random(seed))
    for selection, query in cases(test):
        lines = run(selection).lines
        found = [[cell.value for cell in line.cells] for line in lines]
        assert sorted(found, key=repr) == sorted(sql(query.format(where)), key=repr), query.format(where)
        for line in lines:
            nodes = {x.id for x in line.proof if isinstance(x, EvidenceNode)}
            assert nodes and all({x.start, x.end} <= nodes for x in line.proof if isinstance(x, EvidenceEdge))


@pytest.mark.parametrize("descending", [False, True])
def test_the_database_sorts_and_cuts_as_python_does(both, descending):
    run, _ = both
    order = (Sort(SIZE, descending),)
    cut = run(Selection(Rows(ITEM), (NAME, SIZE), order), most=65)
    whole = run(Selection(Rows(ITEM, (Related(OWNED_BY),)), (NAME, SIZE), order))
    assert (cut.total, len(cut.lines)) == (70, 65)
    assert [line.cells for line in cut.lines] == [line.cells for line in whole.lines[:65]]
    assert whole.lines[-1].cells[1].value is None
