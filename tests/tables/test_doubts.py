"""Readings that are too doubtful to answer by, on an invented school."""

import sqlite3
from contextlib import closing

import pytest

from qa_engine import Engine

SCHOOL = """
CREATE TABLE pupils (id INTEGER PRIMARY KEY, name TEXT, age INT, phone TEXT, tutor_id INT REFERENCES tutors);
CREATE TABLE tutors (id INTEGER PRIMARY KEY, name TEXT, phone TEXT, campus TEXT, county TEXT, salary INT);
CREATE TABLE pupil_friend (pupil INT REFERENCES pupils, friend INT REFERENCES pupils, since INT);
INSERT INTO tutors VALUES (1, 'Orla Finn', 'x11', 'Kerry County', 'Clare', 900),
  (2, 'Sam Roe', 'x12', 'Hill', 'Kerry', 500), (3, 'Una Daly', 'x13', 'Hill', 'Clare', 950);
INSERT INTO pupils VALUES (1, 'Ann Lee', 11, 'x21', 1), (2, 'Ben Orr', 12, 'x22', 1), (3, 'Cy Nash', 13, 'x23', 2);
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


def test_a_column_of_two_tables_is_given_for_both(school):
    phones = {item.value for item in school("Show the phone of all pupils and tutors.").answers}
    assert phones == {"x11", "x12", "x13", "x21", "x22", "x23"}
