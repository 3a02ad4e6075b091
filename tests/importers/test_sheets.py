import zipfile
from datetime import date
from xml.sax.saxutils import escape

import pytest

from benchmark.fuzz_samples import ARCHIVES
from qa_engine.errors import InputError
from qa_engine.importers.sheets import read_workbook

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


def write_xlsx(path, book, merged=""):
    def cell(value):
        if isinstance(value, date):
            return f'<c s="1"><v>{(value - date(1899, 12, 30)).days}</v></c>'
        if isinstance(value, int):
            return f"<c><v>{value}</v></c>"
        return f'<c t="e"><v>{value}</v></c>' if value[:1] == "#" else f'<c t="str"><v>{escape(value)}</v></c>'

    def relations(*targets):
        listed = "".join(
            f'<Relationship Id="r{n}" Type="{RELATIONS}/{kind}" Target="{to}"/>' for n, (kind, to) in enumerate(targets)
        )
        return f"<Relationships>{listed}</Relationships>"

    sheets = "".join(f'<sheet name="{name}" sheetId="{n + 1}" r:id="r{n}"/>' for n, name in enumerate(book))
    merges = merged and f'<mergeCells><mergeCell ref="{merged}"/></mergeCells>'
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
            archive.writestr(f"xl/{n}.xml", f"<worksheet><sheetData>{data}</sheetData>{merges}</worksheet>")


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


@pytest.mark.parametrize("path", ["all.xlsx", ""])
def test_each_sheet_goes_to_the_source_that_reads_it(shop, skipped, path):
    tickets = [["Key", "Summary", "Created", "Project", "Status"], ["A-1", "One", date(2024, 1, 2), "Cart", "Open"]]
    write_xlsx(shop.root / "all.xlsx", {"Jira": tickets, **BOOK})
    report = shop.run(path)
    assert shop.node("Ticket", "A-1")["created"] == "2024-01-02"
    assert shop.names("Person") == ["Ada Obi", "Bo Lind"]
    assert "status" not in shop.node("Project", "Cart")
    assert skipped(report, "sheets") == ["all.xlsx[Notes]"]


def test_a_cell_that_is_merged_down_holds_for_each_row(shop):
    rows = [["Team", "Name"], ["Core", "Ada Obi"], ["", "Bo Lind"], ["", "Cy Ng"]]
    write_xlsx(shop.root / "org.xlsx", {"People": rows}, merged="A2:A3")
    shop.run()
    assert shop.pairs("MEMBER_OF") == {("Ada Obi", "Core"), ("Bo Lind", "Core")}


@pytest.mark.parametrize(
    "text",
    [
        "<html><style>td {}</style><table><tr><td colspan=3>Staff</table><table><tr><th>Name<th>Title<th>Team"
        "<tr><td><a href=x>Ada\n Obi</a><td></td><td><table><tr><td>R&amp;D</table></table>",
        '<?xml version="1.0"?><Workbook><Worksheet ss:Name="People"><Table><Row><Cell><Data>Name</Data></Cell>'
        "<Cell><Data>Title</Data></Cell><Cell><Data>Team</Data></Cell></Row><Row><Cell><Data>Ada Obi</Data>"
        '<Comment>Ask</Comment></Cell><Cell ss:Index="3"><Data>R&amp;D</Data></Cell></Row></Table></Worksheet>',
    ],
    ids=["web page", "XML"],
)
def test_markup_that_was_saved_as_xls(shop, text):
    shop.run(files={"staff.xls": text})
    assert shop.pairs("MEMBER_OF") == {("Ada Obi", "R&D")}


def test_an_archive_is_not_taken_for_a_workbook(shop):
    with zipfile.ZipFile(shop.root / "all.zip", "w") as archive:
        archive.writestr("people.csv", "Name,Team")
    with pytest.raises(InputError, match="Unpack it"):
        shop.run("all.zip")


@pytest.mark.parametrize("data", [b"PK\x03\x04 cut off", b"\xd0\xcf\x11\xe0" + bytes(600)])
def test_a_damaged_workbook_stops_the_import(shop, data):
    with pytest.raises(InputError, match=r"org\.xlsx cannot be read as a workbook"):
        shop.run(files={"org.xlsx": data, "people.csv": "name,team\nAda Obi,Core\n"})
    assert shop.tenant.size() == (0, 0)


def test_placeholders_and_error_cells_make_no_nodes(shop, skipped):
    cells = ["Vacant", "#REF!", "(blank)", "#N/A", "NULL", "TBH", "Open role", "To be hired (Q3)", "#NAME?", "nan", "-"]
    cells += ["0", "#FIELD!", "#ДЕЛ/0!", "#N/B"]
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
        ("Platform, Europe", ["Platform, Europe"]),
        ("Core, Mobile", ["Core", "Mobile"]),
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


def test_an_open_post_is_nobody(shop):
    posts = ["Vacant,jobs@example.com", "TBH Engineer II,", "Designer (vacant),", "#REF!,bo@example.com"]
    shop.file("a.csv", "\n".join(["Name,Email,Manager", *(f"{post}," for post in posts), "Ada Obi,,Vacant Director"]))
    assert shop.names("Person") == ["Ada Obi", "bo@example.com"]


def test_a_plural_header_makes_a_list_of_teams(shop):
    shop.file("a.csv", 'Name,Teams,Skills\nAda Obi,"Web, Mobile","Cloud (AWS, GCP), Go"\n')
    assert (shop.names("Team"), shop.names("Topic")) == (["Mobile", "Web"], ["Cloud (AWS, GCP)", "Go"])


def test_tables_below_each_other_and_the_notes_around_them(shop, skipped):
    lines = ["Name,Team", "Core,", "Ada Obi,Core", "", "Services", "Project,Owner,Status", "Cart,Core,Live", ""]
    lines += ["Owner,Count", "Core,1", "Generated on 2024-05-06 by the portal"]
    report = shop.file("a.csv", "\n".join(lines))
    assert [shop.names(label) for label in ("Person", "Team", "Project")] == [["Ada Obi"], ["Core"], ["Cart"]]
    assert sorted(skipped(report, "")) == ["a.csv:10", "a.csv:11", "a.csv:2", "a.csv:5"]


def test_a_stray_cell_far_down_keeps_its_line_and_endless_repeats_are_refused(tmp_path):
    def changed(name, member, old, new):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for each, text in ARCHIVES[name].items():
                archive.writestr(each, text.replace(old, new) if each == member else text)
        return tmp_path / name

    [sheet] = read_workbook(changed("people.xlsx", "xl/people.xml", 'r="A3"', 'r="A200000"'))
    assert sheet.rows == [(1, ["name", "team"]), (2, ["Ada Obi", 7]), (200_000, ["Bo Lind", ""])]
    with pytest.raises(InputError, match="far more rows"):
        read_workbook(changed("people.ods", "content.xml", 'rows-repeated="1"', 'rows-repeated="50000"'))
