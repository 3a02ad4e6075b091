"""Readings that are too doubtful to answer by, on an invented school."""

import sqlite3
from contextlib import closing

import pytest

from qa_engine import Engine
from qa_engine.graph.files.loading import load_records
from qa_engine.schema import parse_schema

SCHOOL = """
CREATE TABLE pupils (id INTEGER PRIMARY KEY, name TEXT, age INT, phone TEXT, tutor_id INT REFERENCES tutors);
CREATE TABLE tutors (id INTEGER PRIMARY KEY, name TEXT, phone TEXT, campus TEXT, county TEXT, salary INT);
CREATE TABLE pupil_friend (pupil INT REFERENCES pupils, friend INT REFERENCES pupils, since INT);
INSERT INTO tutors VALUES (1, 'Orla Finn', 'x11', 'Kerry County', 'Clare', 900),
  (2, 'Sam Roe', 'x12', 'Hill', 'Kerry', 500), (3, 'Una Daly', 'x13', 'Hill', 'Clare', 950);
INSERT INTO pupils VALUES (1, 'Ann Lee', 11, 'x21', 1), (2, 'Ben Orr', 12, 'x22', 1), (3, 'Cy Nash', 13, 'x23', 2);
CREATE TABLE clubs (id INTEGER PRIMARY KEY, name TEXT, fee INT, pupil_capacity INT);
CREATE TABLE visits (id INTEGER PRIMARY KEY, pupil_id INT REFERENCES pupils, club_id INT REFERENCES clubs, room TEXT);
INSERT INTO clubs VALUES (1, 'Chess', 10, 8), (2, 'Choir', 40, 30), (3, 'Judo', 70, 12);
INSERT INTO visits VALUES (1, 1, 1, 'A1'), (2, 1, 1, 'B2'), (3, 1, 2, 'A1'), (4, 2, 1, 'B2');
INSERT INTO pupil_friend VALUES (1, 2, 2020), (2, 3, 2021);
"""


@pytest.fixture(scope="module")
def school(database, tmp_path_factory):
    path = tmp_path_factory.mktemp("school") / "school.db"
    with closing(sqlite3.connect(path)) as source:
        source.executescript(SCHOOL)
    engine = Engine("doubtful-school", home=database.home)
    engine.import_source(path, kind="tables")
    yield engine.ask
    database.delete_tenant("doubtful-school")


@pytest.mark.parametrize(
    "question",
    [
        "Show the name and age of pupils who are friends with Ben Orr",
        "Show the name and salary of tutors in Kerry county",
        "Show the name of each tutor along with the name and age of its oldest pupil",
    ],
)
def test_a_doubtful_reading_is_declined(school, question):
    answer = school(question)
    assert answer.status in ("not_understood", "ambiguous"), answer.reading


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ('Show the name and salary of tutors in "Kerry County"', [["Orla Finn", 900]]),
        ("Show the name and salary of tutors whose county is Kerry", [["Sam Roe", 500]]),
    ],
)
def test_plainer_words_leave_no_doubt(school, question, rows):
    assert school(question).table.rows == rows


def test_a_friendship_stored_one_way_lists_both_readings(school):
    assert "; or " in school("Show the name and age of pupils who are friends with Ben Orr").reading


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("Which tutor has the fewest pupils?", [["Sam Roe"], ["Una Daly"]]),
        ("Which club has the most pupils?", [["Chess"], ["Choir"]]),
        ("What is the average fee of the clubs of each pupil with age 11?", [[20], [25]]),
    ],
)
def test_each_reading_has_a_question_that_gets_it(school, question, answers):
    answer = school(question)
    assert answer.status == "ambiguous"
    found = {tuple(x.name or x.value for x in school(each).answers) for each in answer.suggestions}
    assert sorted(map(list, found)) == answers


def test_and_after_or_may_bind_either_way(school):
    answer = school("Show the name and fee of clubs that have a fee of 10 or have the name Judo and have a fee over 20")
    assert sorted(len(school(each).table.rows) for each in answer.suggestions) == [1, 2]


def test_a_reading_is_picked_by_its_number(school):
    asked = school("Which tutor has the fewest pupils?")
    assert school("the second", context=asked.context).answers == school(asked.suggestions[1]).answers != []


def test_a_meaning_that_is_not_the_questions_gets_no_answer(school):
    assert school("Which tutor has the fewest pupils? Meaning 1: the tutors.").status != "answered"


def test_a_column_of_two_tables_is_given_for_both(school):
    phones = {item.value for item in school("Show the phone of all pupils and tutors.").answers}
    assert phones == {"x11", "x12", "x13", "x21", "x22", "x23"}


def test_the_most_popular_may_be_by_a_measure_or_by_number(database, tenant_name, tmp_path):
    (tmp_path / "dishes.csv").write_text("id,name,votes\n1,Soup,2\n2,Soup,3\n3,Pie,9\n")
    engine = Engine(tenant_name, home=database.home)
    engine.import_source(tmp_path / "dishes.csv", kind="tables")
    source = database.tenant(tenant_name).info().schema.source.replace('["votes"]', '["votes"]\nhigh = ["popular"]')
    load_records(database, [], tenant=tenant_name, schema=parse_schema(source))
    assert engine.ask("Which dish is the most popular?").status == "ambiguous"


def test_totals_of_namesakes_come_with_their_keys(database, tenant_name, tmp_path):
    (tmp_path / "cooks.csv").write_text("id,name\n1,Ida\n2,Ida\n")
    (tmp_path / "meals.csv").write_text("id,cook_id\n1,1\n2,2\n3,2\n")
    engine = Engine(tenant_name, home=database.home)
    engine.import_source(tmp_path, kind="tables")
    assert engine.ask("How many meals does each cook have?").table.rows == [["Ida", 2, 2], ["Ida", 1, 1]]


def test_a_word_that_fits_two_columns_shows_both(database, tenant_name, tmp_path):
    (tmp_path / "lamps.csv").write_text("name,buying_price,selling_price\nArc,3,5\n")
    engine = Engine(tenant_name, home=database.home)
    engine.import_source(tmp_path, kind="tables")
    table = engine.ask("Show the name and price of each lamp").table
    assert ([x.name for x in table.columns[1:]], table.rows) == (["buying price", "selling price"], [["Arc", 3, 5]])
