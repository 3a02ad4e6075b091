"""Table questions, from English to rows, on the imported club and on a small company."""

import json
import re

import pytest

from qa_engine import Engine
from qa_engine.grammar_files import grammar_file

# Each question with its rows. A set of them is in no order.
CLUB = {
    "Show the name and weight of each boat, heaviest first": [
        ("Blue Heron", 7100), ("=Skua", 3100), ("Petrel", 2400), ("Together", 1900), ("Little Heron", 90),
    ],
    "Which boat is the heaviest? Give me its name and price.": {("Blue Heron", 85000)},
    "List the first and last names of sailors from Cork": {("Aoife Kerr", "Aoife", "Kerr")},
    "Show the names of dinghies and the countries of their harbours": {("Little Heron", "Norway")},
    "What are the average, minimum and maximum age of female sailors?": {(49, 34, 61)},
    "What is the maximum price?": {(85000,)},
    "How many sailors are there in each city?": {("Bergen", 3), ("Faro", 2), ("Cork", 1)},
    "For each type, what is the total weight of boats?": {("sloop", 7400), ("ketch", 7100), ("dinghy", 90)},
    "Which cities have more than two sailors?": {("Bergen",)},
    "Which types have an average weight over 2000?": {("sloop",), ("ketch",)},
    "What is the most common type of boat?": {("sloop",)},
    "Count the number of different cities": {(3,)},
    "List the first 2 boats in descending order of weight": [("Blue Heron",), ("=Skua",)],
    "List the harbours in reverse alphabetical order": [("Ytterby",), ("Skarvik",), ("Porto Alto",), ("Independence",)],
    "List the cities in ascending order of the number of sailors": [("Cork",), ("Faro",), ("Bergen",)],
    "List the sailors of Bergen sorted by sex descending and age ascending": [
        ("Jon Aas",), ("Per Moe",), ("Maren Lund",),
    ],
    "Show the name and type of the top 2 boats by weight": [("Blue Heron", "ketch"), ("=Skua", "sloop")],
    "Show the name and age of sailors whose city has the letter k": {("Aoife Kerr", "Aoife", "Kerr", 34)},
    "What are the 2 oldest sailors?": {("Ines Vaz",), ("Maren Lund",)},
    'Which boats have a name that contains "heron"?': {("Blue Heron",), ("Little Heron",)},
    "Which sailors have a last name that starts with the letter K?": {("Aoife Kerr",)},
    "Which boats were built between 2000 and 2011 and cost less than 50000?": {("Together",)},
    "Which boats are heavier than the average?": {("Blue Heron",), ("=Skua",)},
    "Which boats have a price higher than that of any sloop?": {("Blue Heron",)},
    "Which boats have a price higher than some sloop?": {("Blue Heron",), ("Petrel",)},
    "Which harbours have both a sloop and a ketch?": {("Skarvik",)},
    "Which cities have both sailors over 60 and sailors under 20?": {("Faro",)},
    "Which cities do not have any sailors older than 50?": {("Cork",)},
    "What are the names of harbours without boats?": {("Porto Alto",)},
    "Which sailors have the same city as Jon Aas?": {("Maren Lund",), ("Per Moe",)},
    "What is the total fee of the crew of Petrel?": {(95,)},
    "Which sailors have the role skipper on more than one boat?": {("Maren Lund",)},
    "What is the average time to finish a repair?": {(6,)},
    "How many berths are there in Norway?": {(129,)},
    "What is the price of Together?": {(12000,)},
    "What is the weight of all sloops together?": {(7400,)},
    "List the name and id of Norwegian harbours": {("Skarvik", 1), ("Ytterby", 3)},
    "Show the name and price minus weight of sloops": {("Petrel", 27600), ("Together", 10100)},
    "Which boat has the highest ratio of price to weight?": {("Little Heron",)},
    "What is the total price times weight of ketches?": {(603_500_000,)},
    "How many repairs were started per year?": [("2025", 1), ("2026", 2)],
    "Show the total cost of repairs for each start month": [("2025-03", 900.5), ("2026-01", 120), ("2026-02", 4000)],
    "Which boats have a null price?": {("=Skua",)},
    "Which sailors are aged 45 or older?": {("Ines Vaz",), ("Maren Lund",), ("Per Moe",)},
    "Which boat costs the most?": {("Blue Heron",)},
    "In which country is Petrel?": {("Norway",)},
    "Which sailors do not live in the city Bergen?": {("Aoife Kerr",), ("Ines Vaz",), ("Tiago Reis",)},
    "Which boats have at least a price of 30000?": {("Petrel",), ("Blue Heron",)},
    'Which boats have a name that contains "blue" or "pet"?': {("Petrel",), ("Blue Heron",)},
    "Which city has both sailors over 50 and ones under 30?": {("Bergen",), ("Faro",)},
    "What are the average age and number of female sailors?": {(49, 3)},
    "List the age and mentor of every sailor from Cork": {("Aoife Kerr", 34, "Maren Lund")},
    "What are the 2 highest prices?": [(85000,), (30000,)],
    "List the names of boats starting with the heaviest": [
        ("Blue Heron",), ("=Skua",), ("Petrel",), ("Together",), ("Little Heron",),
    ],
    "Show all cities where female sailors live": {("Bergen",), ("Cork",), ("Faro",)},
    "Which harbours have a sloop but not a ketch?": {("Independence",)},
    "What is the average weight for different types?": {("sloop", 2466.66666667), ("ketch", 7100), ("dinghy", 90)},
    "How many boats and sailors are in each harbour?": {("Skarvik", 3, 4), ("Independence", 1, 1), ("Ytterby", 1, 0)},
    "List the nmaes of harbours in Ireland": {("Independence",)},
    "What is the heaviest boat in each type?": {
        ("=Skua", "sloop", 3100), ("Blue Heron", "ketch", 7100), ("Little Heron", "dinghy", 90),
    },
    "How many sailors are there for each city and sex?": {
        ("Bergen", "F", 1), ("Bergen", "M", 2), ("Cork", "F", 1), ("Faro", "F", 1), ("Faro", "M", 1),
    },
    "For each country and type, what is the total weight of boats?": {
        ("Ireland", "sloop", 1900), ("Norway", "dinghy", 90), ("Norway", "ketch", 7100), ("Norway", "sloop", 5500),
    },
    "Which boats are heavier than the average sloop?": {("Blue Heron",), ("=Skua",)},
    "How old are the sailors of Faro on average?": {(40,)},
    "Which countries have more than 125 berths in total?": {("Norway",), ("Portugal",)},
    "How many berths of Skarvik are there?": {(120,)},
    "Which cities have no female sailors over 50?": {("Cork",)},
    "What is the city where the most sailors live?": {("Bergen",)},
    "How many sailors live in each city?": {("Bergen", 3), ("Faro", 2), ("Cork", 1)},
    "Which boats do not have a price?": {("=Skua",)},
    "List the sloops sorted by the year they were built": [("Petrel",), ("Together",), ("=Skua",)],
    "What is the most recently built boat?": {("Little Heron",)},
    "Show the cost and the boat's name of repair 3": {("repair 3", 4000, "Together")},
    "Show the age and the mentor's age of Jon Aas": {("Jon Aas", 27, 34)},
    "Show the names and prices, ordered by price for all boats built before 2005": [
        ("Together", 12000), ("Petrel", 30000),
    ],
    "Which sailors not only live in Bergen but also are older than 50?": {("Maren Lund",)},
    "Which type has the most repairs?": {("sloop",)},
    "Show the total weight for each type, largest total first": [("sloop", 7400), ("ketch", 7100), ("dinghy", 90)],
    "Show the name and age of sailors who are mentored by Aoife Kerr": {("Jon Aas", "Jon", "Aas", 27)},
    "Which boat has the highest price per weight?": {("Little Heron",)},
    "What is the role of crew with no fee?": {("skipper",)},
    "Give me 2 harbours": [("Independence",), ("Porto Alto",)],
    "List the first 2 harbours": [("Skarvik",), ("Independence",)],
}  # fmt: skip

COMPANY = {
    "List the owner and status of every project": {("Bellows", "Loom", "active"), ("Tongs", "Ada Quill", "paused")},
    "List each team with its number of members": {("Loom", 2)},
    "How long did KLN-1 take?": {(10,)},
    "What is the average time to resolve a ticket?": {(6,)},
    "Which ticket took the longest to resolve?": {("Valve leaks",)},
    "Which tickets took less than 5 days to resolve?": {("Gauge sticks",)},
    "What is the earliest creation date of tickets?": {("2026-01-01",)},
    "List the name and owner of every project": {("Bellows", "Loom"), ("Tongs", "Ada Quill")},
    "List the status and owner of active projects": {("Bellows", "active", "Loom")},
    "For each project, list its owner and status": {("Bellows", "Loom", "active"), ("Tongs", "Ada Quill", "paused")},
    "How many tickets per month?": [("2026-01", 1), ("2026-03", 1)],
    "List the owner and dependencies of every project": {("Bellows", "Loom", "Tongs"), ("Tongs", "Ada Quill", None)},
    "List the name and status of the projects of Quill": {("Tongs", "paused")},
    "tickets per year": [("2026", 2)],
    "How many days did KLN-1 take from creation to resolution?": {(10,)},
    "How long was KLN-1 open before it got resolved?": {(10,)},
    "days between KLN-1 being opened and closed": {(10,)},
    "List the status and date of decisions": {("Use coils", "accepted", "2026-02-01")},
}


def rows_of(answer):
    assert answer.status == "answered", answer.text
    if answer.table:
        return [tuple(row) for row in answer.table.rows]
    return [(item.name or item.value,) for item in answer.answers]


def check(answer, expected):
    rows = rows_of(answer)
    assert (rows if isinstance(expected, list) else set(rows)) == expected, answer.reading
    assert all(item.evidence.nodes for item in answer.answers)


@pytest.fixture(scope="module")
def company(database, tmp_path_factory):
    nodes = {
        "ada": ("Person", {"name": "Ada Quill"}),
        "bo": ("Person", {"name": "Bo Reed"}),
        "unset": ("Person", {"name": "Your Name"}),
        "loom": ("Team", {"name": "Loom"}),
        "bellows": ("Project", {"name": "Bellows", "status": "active"}),
        "tongs": ("Project", {"name": "Tongs", "status": "paused"}),
        "1": (
            "Ticket",
            {"name": "Valve leaks", "aliases": ["KLN-1"], "created": "2026-03-01", "resolved": "2026-03-11"},
        ),
        "2": ("Ticket", {"name": "Gauge sticks", "priority": "low", "created": "2026-01-01", "resolved": "2026-01-03"}),
        "old": ("Decision", {"name": "Use coal", "status": "superseded", "date": "2025-02-01"}),
        "new": ("Decision", {"name": "Use coils", "status": "accepted", "date": "2026-02-01"}),
    }
    edges = [
        ("ada", "MEMBER_OF", "loom"),
        ("bo", "MEMBER_OF", "loom"),
        ("loom", "OWNS", "bellows"),
        ("ada", "OWNS", "tongs"),
        ("bellows", "DEPENDS_ON", "tongs"),
    ]
    lines = [{"type": "node", "id": key, "labels": [x[0]], "properties": x[1]} for key, x in nodes.items()]
    lines += [{"type": "relationship", "label": kind, "start": {"id": a}, "end": {"id": b}} for a, kind, b in edges]
    path = tmp_path_factory.mktemp("company") / "graph.jsonl"
    path.write_text("\n".join(map(json.dumps, lines)))
    engine = Engine("tabled-company", home=database.home)
    engine.load(path)
    yield engine.ask
    database.delete_tenant("tabled-company")


@pytest.mark.parametrize("question", CLUB)
def test_the_club(club, question):
    check(club(question), CLUB[question])


@pytest.mark.parametrize("question", COMPANY)
def test_the_built_in_schema(company, question):
    check(company(question), COMPANY[question])


@pytest.mark.parametrize(
    "question",
    [
        "List the name and colour of each boat",
        "List the name and price of boats that sank",
        "List the name and price of the first 3 boats",
        "Show the name and price of boats with a weight over 2 tons",
        "Show the name and country of harbours whose heaviest boat is older than Petrel",
        "Show the names of harbours and sailors",
        "Show the name and country of harbours that are heavier than 2000",
        "Show the name and country of the heaviest harbour",
        "Sort the name and price of boats by beauty",
        "Show the names of boats and the wibble of harbours they wobble.",
        "What are their name and price?",
        "Show the types of both Petrel and Blue Heron that are seaworthy",
        "Show the name and country of harbours with fewer than 2 boats",
        "How many sailors do they have?",
        "How many mentors are there in each city?",
        "What is the average age of male and female sailors?",
        "Show the age of sailors who train with Jon",
        "How many sailors are logged in?",
    ],
)
def test_what_cannot_be_accounted_for_is_declined(club, question):
    answer = club(question)
    assert answer.status in ("not_understood", "ambiguous") or answer.unresolved


def test_a_number_of_years_is_no_count_of_calendar_years(company):
    assert company("How many years has Bellows?").status == "not_understood"


def test_a_ranked_category_is_not_sorted_by_its_letters(company):
    assert company("List the title and creation date of tickets sorted by priority").table is None


@pytest.mark.parametrize(
    ("follow_up", "expected"),
    [
        ("Show their name and price", {("Petrel", 30000), ("Together", 12000), ("=Skua", None)}),
        ("and their weight and price?", {("Petrel", 2400, 30000), ("Together", 1900, 12000), ("=Skua", 3100, None)}),
        ("sort them by weight", [("Together",), ("Petrel",), ("=Skua",)]),
        ("What is their maximum weight?", {(3100,)}),
    ],
)
def test_a_follow_up_is_about_the_rows_before_it(club, follow_up, expected):
    answer = club(follow_up, context=club("Which boats are sloops?").context)
    check(answer, expected)
    assert answer.used_context


def test_a_follow_up_changes_a_tables_question(club):
    context = club("List the name and berths of harbours").context
    for turn in ("only in Norway", "and Portugal?"):
        answer = club(turn, context=context)
        context = answer.context
    check(answer, {("Porto Alto", 300)})
    assert club("Which boats was she on?", context=context).status == "not_understood"


def test_a_table_that_points_at_nothing_stands_alone_in_a_conversation(company):
    answer = company("List the owner and status of every project", context=company("Who owns Tongs?").context)
    assert len(answer.table.rows) == 2 and not answer.used_context


def test_a_page_of_rows_is_not_what_they_stands_for(club):
    context = club("List the name and type of boats", limit=2).context
    assert club("Show their weight and price", context=context).status == "not_understood"


def test_an_item_says_what_it_was_ranked_by(club):
    [item] = club("What is the most common type of boat?").answers
    assert item.details == {"number of boats": 3}


def test_an_explanation_has_the_reading_of_the_table(club):
    [reading] = club("List the name and type of boats", explain=True).explanation["readings"]
    assert reading == "as a table: the name and type, for the boats (cost 0)"


def test_a_second_column_needs_a_word_that_asks_for_it(company):
    assert company("Bellows - which team's is that?").table is None


def test_any_boat_is_no_column(club):
    assert club("List the sailors, any boat").table is None


def test_a_limit_counts_rows_and_each_has_its_evidence(club):
    answer = club("List the name, type and weight of boats by weight", limit=2, offset=1)
    assert (answer.total, [row[0] for row in answer.table.rows]) == (5, ["Together", "Petrel"])
    assert [proof.nodes[0].source for proof in answer.table.evidence] == ["club.db/boats:3", "club.db/boats:1"]


def test_a_group_has_the_type_of_its_column(club):
    assert [column.type for column in club("How many boats are there for each built year?").table.columns] == [
        "number"
    ] * 2


def test_every_terminal_has_words():
    grammar, words = (grammar_file(name).read_text("utf-8") for name in ("table.lark", "table.toml"))
    rules = "\n".join(line.partition("//")[0] for line in grammar.splitlines() if not line.startswith("%"))
    assert [x for x in set(re.findall(r"\b_[A-Z_]+\b", rules)) if f"\n{x} = " not in words] == []
