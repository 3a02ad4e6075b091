import pytest

from qa_engine.errors import InputError

PEOPLE = """
    Name,E-mail,Team,Manager,Job Title,Start Date,Skills,Salary
    Ada Obi,ada@example.com,Data Science,,Head,31.01.2020,Kafka; SQL,1
    Bo Lind,bo@example.com,Data Science,Ada Obi,Analyst,01.02.2021,,2
"""


def test_people(shop, skipped):
    report = shop.file("staff.csv", PEOPLE)
    assert shop.pairs("REPORTS_TO") == {("Bo Lind", "Ada Obi")}
    assert shop.pairs("MEMBER_OF") == {("Ada Obi", "Data Science"), ("Bo Lind", "Data Science")}
    assert (shop.node("Person", "Bo Lind")["joined"], shop.node("Person", "Bo Lind")["title"]) == (
        "2021-02-01",
        "Analyst",
    )
    assert shop.expertise("Kafka") == {"Ada Obi": (0.5, 1)}
    assert skipped(report, "columns") == ["Salary"]


@pytest.mark.parametrize("order", [("staff.csv", "projects.csv"), ("projects.csv", "staff.csv")])
def test_an_owner_is_a_team_or_a_person_as_other_sheets_have_it(shop, order):
    projects = 'Project,Owner,Depends on,Status\nCart,Data Science,"Ledger, Vault",Live\nLedger,Bo Lind,,On hold\n'
    shop.write({"staff.csv": PEOPLE, "projects.csv": projects})
    for name in order:
        shop.run(name)
    assert (shop.names("Person"), shop.names("Team")) == (["Ada Obi", "Bo Lind"], ["Data Science"])
    assert shop.pairs("OWNS") == {("Data Science", "Cart"), ("Bo Lind", "Ledger")}
    assert shop.pairs("DEPENDS_ON") == {("Cart", "Ledger"), ("Cart", "Vault")}
    assert shop.node("Project", "Ledger")["status"] == "paused"


def test_teams_and_decisions(shop):
    files = {
        "teams.csv": "Team,Lead,Members\nCore,Ada Obi,Ada Obi; Bo Lind\n",
        "log.csv": "ID,Decision,Why,Decided by,Project,Replaces\n"
        "D-1,Use XML,Known,Bo Lind,Cart,\nD-2,Use JSON,Small,Ada Obi,Cart,D-1\n",
    }
    shop.run(files=files)
    assert shop.pairs("LEADS") == {("Ada Obi", "Core")}
    assert shop.names("Person") == ["Ada Obi", "Bo Lind"]
    assert shop.pairs("SUPERSEDES") == {("Use JSON", "Use XML")}
    assert (shop.node("Decision", "D-1")["status"], shop.node("Decision", "D-2")["rationale"]) == (
        "superseded",
        "Small",
    )


def test_a_manager_whose_name_fits_two_rows_is_not_guessed(shop, skipped):
    report = shop.file("a.csv", "name,email,manager\nAl Kim,a@example.com,\nAl Kim,b@example.com,\nBo Li,,Al Kim\n")
    assert shop.names("Person") == ["Al Kim", "Al Kim", "Bo Li"]
    assert shop.pairs("REPORTS_TO") == set()
    assert skipped(report, "several rows") == ["Al Kim (a.csv:4)"]


def test_unknown_headers_are_refused(shop):
    with pytest.raises(InputError, match="no header says what the rows are"):
        shop.file("a.csv", "colour,size\nred,1\n", kind="csv")
