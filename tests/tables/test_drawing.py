import csv
import io

import click

from qa_engine.answer import Answer, Column, Evidence, EvidenceNode, Item, Table
from qa_engine.cli.tables import table_lines
from qa_engine.wording.csv_file import as_csv

EVIDENCE = Evidence([EvidenceNode("a", "Boat", "a", "club.db/boats:1")], [])


def table(*rows):
    return Table([Column("boat", "node"), Column("price", "number")], list(rows), [EVIDENCE] * len(rows))


def read(**fields):
    data = as_csv(Answer(question="", status="answered", text="", **fields))
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_columns_line_up_and_rows_are_cited():
    assert list(map(click.unstyle, table_lines(table(["海燕", 5], [["a", "b\x1b[2J"], None])))) == [
        "boat         price",
        "───────────  ─────",
        "海燕             5  [club.db/boats:1]",
        "a, b\\x1b[2J         [club.db/boats:1]",
    ]


def test_text_that_looks_like_a_formula_stays_text():
    texts = ["=1+1", "+1", "-1+2", "@SUM(A1)", " =1", "\t=1", "\uff1d1"]
    rows = read(table=table(*([text, -3] for text in texts), [["=a", "b"], None], ['say "a,\nb"', 0.5]))
    assert rows[1:] == [*([f"'{text}", "-3"] for text in texts), ["'=a; b", ""], ['say "a,\nb"', "0.5"]]


def test_an_answer_without_a_table_gives_its_items():
    items = [Item(value=3, of=EVIDENCE.nodes[0], evidence=EVIDENCE)]
    assert read(answers=items) == [["name", "value"], ["a", "3"]]
    assert read() == []
