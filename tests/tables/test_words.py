"""The words that an import finds for tables and keys, on an invented ferry company."""

import sqlite3
from contextlib import closing

import pytest

from qa_engine import Engine

FERRIES = """
CREATE TABLE Coastal_Port_Register (Port_ID INTEGER PRIMARY KEY, Port TEXT, quay_count INT, remarks TEXT);
CREATE TABLE ferry (fid INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE crossing (crossing_number INTEGER PRIMARY KEY, fid INT REFERENCES ferry, fare INT,
  source_port INT REFERENCES Coastal_Port_Register, dest_port INT REFERENCES Coastal_Port_Register);
CREATE TABLE cabin_comfort (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE has_comfort (fid INT REFERENCES ferry, comfort_id INT REFERENCES cabin_comfort);
CREATE TABLE purser (id INTEGER PRIMARY KEY, name TEXT, town TEXT, wt_kg INT, certified INT);
CREATE TABLE shipment (id INTEGER PRIMARY KEY, fid INT REFERENCES ferry, town TEXT, tons_sold INT);
INSERT INTO purser VALUES (1, 'Ida', 'Oban', 60, 1), (2, 'Ida', 'Uig', 80, 0);
INSERT INTO shipment VALUES (1, 7, 'Oban', 4), (2, 7, 'Mallaig', 9);
INSERT INTO Coastal_Port_Register VALUES (1, 'Skarvik', 4, NULL), (2, 'Ytterby', 1, NULL), (3, 'Holm', 2, NULL);
INSERT INTO ferry VALUES (7, 'Alke'), (8, 'Lomvi');
INSERT INTO crossing VALUES (11, 7, 30, 1, 2), (12, 7, 35, 2, 1), (13, 8, 90, 1, 3);
INSERT INTO cabin_comfort VALUES (1, 'Shower'), (2, 'Window');
INSERT INTO has_comfort VALUES (7, 1), (7, 2), (8, 1);
"""


@pytest.fixture(scope="module")
def ferries(database, tmp_path_factory):
    path = tmp_path_factory.mktemp("ferries") / "ferries.db"
    with closing(sqlite3.connect(path)) as source:
        source.executescript(FERRIES)
    engine = Engine("worded-ferries", home=database.home)
    engine.import_source(path, kind="tables")
    yield engine.ask
    database.delete_tenant("worded-ferries")


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How many ports are there?", [3]),
        ("Which ports have more than 2 quays?", ["Skarvik"]),
        ("What is the id of the ferry Lomvi?", [8]),
        ("What is the number of crossings?", [3]),
        ("How many crossings depart from Skarvik?", [2]),
        ("How many crossings arrive in Skarvik?", [1]),
        ("What is the total fare of crossings to Holm?", [90]),
        ("How many comforts are there?", [2]),
        ("What is the weight of the certified purser?", [60]),
        ("What is the town of the shipment that sold the most tons?", ["Mallaig"]),
        ("Which towns have a purser but no shipment?", ["Uig"]),
        ("Which towns have both a purser and a shipment?", ["Oban"]),
        ("Which ferries have a window?", ["Alke"]),
    ],
)
def test_the_drafted_words(ferries, question, expected):
    answer = ferries(question)
    assert [x.name or x.value for x in answer.answers] == expected, answer.reading or answer.text


def test_a_column_without_a_value_is_still_known(ferries):
    assert ferries("Show the name and remarks of ports with more than 2 quays").table.rows == [["Skarvik", None]]
