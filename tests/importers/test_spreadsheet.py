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


@pytest.mark.parametrize(
    "sheet",
    [
        "name,team,manager,owner,depends on\nAda Obi,Core,Bo Lind,,\nBo Lind,,,,\nCart,,,Core,Vault\nVault,,,,\n",
        "Type,Name,Team,Manager,Owner,Depends on\nPerson,Ada Obi,Core,Bo Lind,,\nteam,Core,,,,\n"
        "Service,Cart,,,Core,Vault\n",
    ],
)
def test_one_sheet_of_people_and_projects(shop, sheet):
    shop.file("all.csv", sheet)
    assert (shop.names("Person"), shop.names("Project")) == (["Ada Obi", "Bo Lind"], ["Cart", "Vault"])
    assert shop.pairs("OWNS") == {("Core", "Cart")}
    assert shop.pairs("MEMBER_OF") == {("Ada Obi", "Core")}


@pytest.mark.parametrize(
    ("file", "sheet", "label"),
    [
        ("people.csv", "Name,Team,Status\nRow,Core,Active", "Person"),
        ("projects.csv", "Name,Team,Status\nRow,Core,Active", "Project"),
        ("a.csv", "Name,Team,Status\nRow,Core,Paused", "Project"),
        ("teams.csv", "Name,Manager\nRow,Ada Obi", "Team"),
        ("teams.csv", "Name,Team,Manager\nRow,Core,Ada Obi", "Person"),
        ("a.csv", "Name,Status,Date,Owner\nRow,Accepted,2024-01-02,Ada Obi", "Decision"),
        ("a.csv", "Title,Status,Date\nRow,Proposed,2024-01-02", "Decision"),
    ],
)
def test_the_files_name_and_the_statuses_settle_what_headers_leave_open(shop, file, sheet, label):
    shop.file(file, sheet)
    assert "Row" in shop.names(label)


def test_rows_that_could_be_people_or_projects_are_not_guessed(shop):
    with pytest.raises(InputError, match="renaming the column 'Name' to 'person' or 'project'"):
        shop.file("a.csv", "Name,Team,Status\nMorgan,Core,Active\n")


def test_a_shared_mailbox_or_channel_joins_nobody(shop, skipped):
    sheet = "Name,Email,Slack\nAda Obi,core@example.com,#core\nBo Lind,core@example.com,https://chat.example/bol\n"
    report = shop.file("a.csv", sheet)
    assert shop.names("Person") == ["Ada Obi", "Bo Lind"]
    assert shop.node("Person", "bol")["name"] == "Bo Lind"
    assert skipped(report, "several people share") == ["core@example.com"]


def test_who_has_left_is_in_no_team_and_a_role_is_no_manager(shop):
    rows = '"Obi, Ada",Core,CEO,Active\nBo Lind,Core,Ada Obi,Active\nCy Ng,Core,Ada Obi,Terminated\n'
    shop.file("a.csv", "Name,Team,Manager,Status\n" + rows)
    assert shop.names("Person") == ["Bo Lind", "Cy Ng", "Obi, Ada"]
    assert shop.pairs("REPORTS_TO") == {("Bo Lind", "Obi, Ada")}
    assert shop.pairs("MEMBER_OF") == {("Bo Lind", "Core"), ("Obi, Ada", "Core")}


def test_and_splits_a_cell_only_between_whole_names(shop):
    rows = "Cart,Ada Obi and Bo Lind,Auth and Vault (soft)\nAuth,Risk and Fraud team,Search and Rescue\nVault,,\n"
    shop.file("a.csv", "name,owner,depends on\n" + rows)
    assert shop.pairs("OWNS") == {("Ada Obi", "Cart"), ("Bo Lind", "Cart"), ("Risk and Fraud team", "Auth")}
    assert shop.pairs("DEPENDS_ON") == {("Cart", "Auth"), ("Cart", "Vault"), ("Auth", "Search and Rescue")}


def test_an_id_that_was_saved_as_a_decimal(shop):
    shop.file("a.csv", "ID,Decision,Replaces\n1,Use XML,\n2,Use JSON,1.0\n")
    assert shop.pairs("SUPERSEDES") == {("Use JSON", "Use XML")}


@pytest.mark.parametrize(
    "sheet",
    [
        'Name,Manager\nAda Obi,\nBo Lind,"Obi, Ada"\n',
        'Name,Manager\nBo Lind,"Obi, Ada"\n',
        "Name,Manager,Manager email\nBo Lind,Ada Obi,ada@example.com\n",
        "Worker,Employee #,Manager ID,Manager\nAda Obi,7,E-900,\nAda Obi,8,,\nBo Lind,9,7,Ada Obi\n",
        "First Name [Required],Last Name [Required],Reporting to\nBo,Lind,Ada Obi\nAda,Obi,1042\n",
    ],
)
def test_a_manager_as_personnel_systems_write_one(shop, sheet):
    shop.file("a.csv", sheet)
    assert shop.pairs("REPORTS_TO") == {("Bo Lind", "Ada Obi")}
    assert set(shop.names("Person")) == {"Ada Obi", "Bo Lind"}


def test_a_cell_or_a_status_that_is_not_used_is_reported(shop, skipped):
    files = {
        "people.csv": "Name,Office,City,Team,Department\nAda Obi,HQ,Lagos,Core,Engineering\n",
        "projects.csv": "Key,Name,Summary,Type,Owner,Status,Manager\nCRT,Cart,Sells,Website,Core,Amber,Ada Obi\n",
    }
    report = shop.run(files=files)
    assert skipped(report, "not used") == ["City", "Manager"]
    assert skipped(report, "unknown meaning") == ["Amber"]
    assert shop.node("Person", "Ada Obi")["department"] == "Engineering"


def test_numbered_names_are_no_header(shop):
    shop.file("a.csv", "name,team,manager,office\nPerson 30,Team 1,Manager 2,Office 3\n")
    assert shop.pairs("MEMBER_OF") == {("Person 30", "Team 1")}


def test_a_sheet_that_gives_nothing_says_why(shop):
    with pytest.raises(InputError, match=r"rows without a name \(1\): a\.csv:2"):
        shop.file("a.csv", "name,team\nVacant,Core\n")
