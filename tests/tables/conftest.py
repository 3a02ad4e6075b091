import sqlite3
from contextlib import closing

import pytest

# An invented sailing club.
CLUB = """
CREATE TABLE harbours (harbour_id INTEGER PRIMARY KEY, harbour_name TEXT, Country TEXT, Num_of_Berths TEXT);
CREATE TABLE sailors (SailorID INTEGER PRIMARY KEY, Fname TEXT, LName TEXT, Age INT, Sex TEXT, City TEXT,
                      mentor_id INT);
CREATE TABLE boats (id INTEGER PRIMARY KEY, name TEXT, type TEXT, weight_kg REAL, "Price ($)" INT, built_year INT,
                    harbour_id INT REFERENCES Harbours);
CREATE TABLE crew (sailor INT REFERENCES sailors(SailorID), boat INT REFERENCES boats, role TEXT, fee INT,
                   PRIMARY KEY (sailor, boat));
CREATE TABLE repairs (repair_id INTEGER PRIMARY KEY, boat_id INT, started TEXT, finished TEXT, cost REAL);
INSERT INTO harbours VALUES (1, 'Skarvik', 'Norway', '120'), (2, 'Independence', 'Ireland', '45'),
                            (3, 'Ytterby', 'Norway', '9'), (4, 'Porto Alto', 'Portugal', '300');
INSERT INTO sailors VALUES
  (101, 'Maren', 'Lund', 52, 'F', 'Bergen', NULL), (102, 'Tiago', 'Reis', 19, 'M', 'Faro', 101),
  (103, 'Aoife', 'Kerr', 34, 'F', 'Cork', 101), (104, 'Jon', 'Aas', 27, 'M', 'Bergen', 103),
  (105, 'Ines', 'Vaz', 61, 'F', 'Faro', NULL), (106, 'Per', 'Moe', 45, 'M', 'Bergen', NULL);
INSERT INTO boats VALUES
  (1, 'Petrel', 'sloop', 2400, 30000, 1998, 1), (2, 'Blue Heron', 'ketch', 7100, 85000, 2011, 1),
  (3, 'Together', 'sloop', 1900, 12000, 2004, 2), (4, 'Little Heron', 'dinghy', 90, 1500, 2020, 3),
  (5, '=Skua', 'sloop', 3100, NULL, 2011, 1);
INSERT INTO crew VALUES (101, 1, 'skipper', 0), (102, 1, 'deckhand', 40), (103, 1, 'cook', 55), (101, 2, 'skipper', 10),
                        (104, 2, 'deckhand', 35), (103, 3, 'skipper', 20);
INSERT INTO repairs VALUES (1, 1, '2025-03-01', '2025-03-11', 900.5), (2, 1, '2026-01-10', '2026-01-12', 120),
                           (3, 3, '2026-02-01', NULL, 4000);
"""


def write_club(path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(CLUB)
    return path


@pytest.fixture
def club_file(tmp_path):
    return write_club(tmp_path / "club.db")


@pytest.fixture(scope="module")
def club(database, tmp_path_factory):
    """Asks the imported club a question."""
    from qa_engine import Engine

    engine = Engine("sailing-club", home=database.home)
    engine.import_source(write_club(tmp_path_factory.mktemp("club") / "club.db"), kind="tables")
    yield engine.ask
    database.delete_tenant("sailing-club")
