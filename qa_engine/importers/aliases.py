"""The user's alias file: one person a line, as their name and then all else that they go by."""

import re
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.importers.claims import CHOSEN_BY_USER, Findings, exact_name
from qa_engine.importers.files import LARGEST_PAGE, place_name, read_text
from qa_engine.importers.people import add_person, is_address
from qa_engine.importers.tables import plain_rows


def read_aliases(path: Path) -> Findings:
    findings = Findings(f"aliases:{place_name(path)}")
    text = re.sub(r"(?m)^[ \t]*#.*", "", read_text(path, path.name, LARGEST_PAGE))
    lines_by_key: dict[str, int] = {}
    for line, cells in plain_rows(text, path.name):
        place = f"{path.name}:{line}"
        marks = [mark.strip() for cell in cells for mark in re.split("[<>]", cell) if mark.strip()]
        if len(marks) < 2 or exact_name(marks[0]) in ("name", "fullname", "person"):
            findings.skip("lines of the alias file that join nothing", place)
            continue
        addresses = [mark for mark in marks if is_address(mark)]
        names = [mark for mark in marks if "@" not in mark]
        words = [mark for mark in names[1:] if " " not in mark]  # a handle, an account's id or a short name
        person = add_person(
            findings,
            place,
            name=next(iter(names), ""),
            addresses=addresses,
            handles=[*(mark for mark in marks if mark.startswith("@")), *words],
            account=f"alias:{findings.name} {line}",
            rank=CHOSEN_BY_USER,
        )
        person.keys += [key for word in words for key in (f"jira:{word.lower()}", f"slack:{word}")]
        person.also_called = [exact_name(name) for name in names]
        for key in person.keys:
            if lines_by_key.setdefault(key, line) != line:
                mark = key.partition(":")[2]
                raise InputError(f"{path.name}, line {line}: {mark} is already on line {lines_by_key[key]}.")
    return findings
