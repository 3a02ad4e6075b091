import zipfile
from datetime import date
from xml.sax.saxutils import escape

import pytest

from qa_engine.errors import InputError

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
BOOK = {
    "Notes": [["Kept by the people team"]],
    "People": [
        [],
        ["Name", "Team", "Manager", "Joined", "Employee ID"],
        ["Ada Obi", "Core", "#REF!", date(2021, 2, 3), 7],
    ],
    "More people": [["Full name", "Team", "Manager"], ["Bo Lind", "Research, Design", 7]],
    "Teams": [["Name", "Lead", "Parent team"], ["Research, Design", "Bo Lind", "Core"]],
}


def write_xlsx(path, book):
    def cell(value):
        if isinstance(value, date):
            return f'<c s="1"><v>{(value - date(1899, 12, 30)).days}</v></c>'
        if isinstance(value, int):
            return f"<c><v>{value}</v></c>"
        return f'<c t="e"><v>{value}</v></c>' if value[0] == "#" else f'<c t="str"><v>{escape(value)}</v></c>'

    def relations(*targets):
        listed = "".join(
            f'<Relationship Id="r{n}" Type="{RELATIONS}/{kind}" Target="{to}"/>' for n, (kind, to) in enumerate(targets)
        )
        return f"<Relationships>{listed}</Relationships>"

    sheets = "".join(f'<sheet name="{name}" sheetId="{n + 1}" r:id="r{n}"/>' for n, name in enumerate(book))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("_rels/.rels", relations(("officeDocument", "xl/workbook.xml")))
        archive.writestr(
            "xl/workbook.xml", f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><sheets>{sheets}</sheets></workbook>'
        )
        archive.writestr(
            "xl/_rels/workbook.xml.rels", relations(*(("worksheet", f"{n}.xml") for n in range(len(book))))
        )
        archive.writestr(
            "xl/styles.xml", '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>'
        )
        for n, rows in enumerate(book.values()):
            data = "".join(f'<row r="{line}">{"".join(map(cell, row))}</row>' for line, row in enumerate(rows, 1))
            archive.writestr(f"xl/{n}.xml", f"<worksheet><sheetData>{data}</sheetData></worksheet>")


def write_ods(path, book):
    def cell(value):
        kind, attribute = {date: ("date", "date-value"), int: ("float", "value")}.get(
            type(value), ("string", "string-value")
        )
        return f'<table:table-cell office:value-type="{kind}" office:{attribute}="{value}"></table:table-cell>'

    def table(name, rows):
        content = "".join(f"<table:table-row>{''.join(map(cell, row or ['']))}</table:table-row>" for row in rows)
        return f'<table:table table:name="{name}">{content}</table:table>'

    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f"<office:spreadsheet>{''.join(map(table, book, book.values()))}</office:spreadsheet>"
        )


@pytest.mark.parametrize(("name", "write"), [("org.xlsx", write_xlsx), ("org.ods", write_ods), ("org.xls", write_xlsx)])
def test_every_sheet_of_a_workbook_in_a_folder(shop, skipped, name, write):
    write(shop.root / name, BOOK)
    report = shop.run(files={f"~${name}": b"\x03Ada\0\0"})
    ada = shop.node("Person", "Ada Obi")
    assert (ada["joined"], ada["source"]) == ("2021-02-03", f"{name}[People]:3")
    assert shop.pairs("MEMBER_OF") == {("Ada Obi", "Core"), ("Bo Lind", "Research, Design")}
    assert shop.pairs("REPORTS_TO") == {("Bo Lind", "Ada Obi")}
    assert shop.pairs("SUBTEAM_OF") == {("Research, Design", "Core")}
    assert skipped(report, "sheets whose header") == [f"{name}[Notes]"]
    assert skipped(report, "no source reads") == [f"~${name}"]


def test_jira_saved_as_a_workbook(shop):
    write_xlsx(shop.root / "jira.xlsx", {"Jira": [["Key", "Summary", "Created"], ["A-1", "One", date(2024, 1, 2)]]})
    shop.run("jira.xlsx")
    assert shop.node("Ticket", "A-1")["created"] == "2024-01-02"


@pytest.mark.parametrize("data", [b"PK\x03\x04 cut off", b"\xd0\xcf\x11\xe0" + bytes(600)])
def test_a_damaged_workbook_stops_the_import(shop, data):
    with pytest.raises(InputError, match=r"org\.xlsx cannot be read as a workbook"):
        shop.run(files={"org.xlsx": data, "people.csv": "name,team\nAda Obi,Core\n"})
    assert shop.tenant.size() == (0, 0)


def test_placeholders_and_error_cells_make_no_nodes(shop, skipped):
    cells = ["Vacant", "#REF!", "(blank)", "#N/A", "NULL", "TBH", "Open role", "To be hired (Q3)", "#NAME?", "nan", "-"]
    rows = "".join(f"P{n} Obi,{cell},{cell},{cell},{cell}\n{cell},Core,,,\n" for n, cell in enumerate(cells))
    report = shop.file("people.csv", f"Name,Team,Manager,Title,Skills\n{rows}Nan,,Vacant; P1 Obi,,\n")
    assert shop.names("Person") == sorted(["Nan", *(f"P{n} Obi" for n in range(len(cells)))])
    assert (shop.names("Team"), shop.names("Topic"), "title" in shop.node("Person", "P0 Obi")) == ([], [], False)
    assert len(skipped(report, "rows without a name")) == len(cells)


@pytest.mark.parametrize(
    ("cell", "teams"),
    [
        ("Research, Design and Ops", ["Research, Design and Ops"]),
        ("Legal, Risk & Compliance", ["Legal, Risk & Compliance"]),
        ("Sales (North, South)", ["Sales (North, South)"]),
        ("Research, Design and Ops; Web", ["Research, Design and Ops", "Web"]),
        ("Web, Mobile", ["Mobile", "Web"]),
        ("Core, Trust and Safety", ["Core", "Trust and Safety"]),
    ],
)
def test_a_comma_in_a_teams_name(shop, cell, teams):
    shop.file("people.csv", f'Full name,Team\nAda Obi,"{cell}"\nBo Lind,Core\nCy Ng,Trust and Safety\n')
    assert sorted(team for person, team in shop.pairs("MEMBER_OF") if person == "Ada Obi") == teams


def test_no_text_is_cut(shop):
    title, rationale = " ".join(["Keep"] * 200), " ".join(["Because"] * 3000)
    shop.file("decisions.csv", f"Decision,Rationale\n{title},{rationale}\n")
    assert shop.node("Decision", title)["rationale"] == rationale
