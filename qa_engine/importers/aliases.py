"""The user's alias file: one person a line, as their name and then all else that they go by.

No join on weaker evidence crosses two lines, and an address or a handle that is alone on its line takes part in none.
"""

import re
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.importers.claims import CHOSEN_BY_USER, Claim, Findings, exact_name
from qa_engine.importers.files import LARGEST_PAGE, place_name
from qa_engine.importers.inputs import Inputs
from qa_engine.importers.people import ALIAS_LINE, APART, add_person, identity_keys, is_address
from qa_engine.importers.tables import plain_rows


def read_aliases(path: Path, inputs: Inputs | None = None) -> Findings:
    findings = Findings(f"aliases:{place_name(path)}")
    text = re.sub(r"(?m)^[ \t]*#.*", "", (inputs or Inputs()).read(path, path.name, LARGEST_PAGE))
    people: dict[int, Claim] = {}
    implied: dict[int, set[str]] = {}
    for line, cells in plain_rows(text, path.name):
        place = f"{path.name}:{line}"
        marks = [mark.strip() for cell in cells for mark in re.split("[<>]", cell) if mark.strip()]
        is_alone = len(marks) == 1 and "@" in marks[0]
        if (len(marks) < 2 and not is_alone) or exact_name(marks[0]) in ("name", "fullname", "person"):
            findings.skip("lines of the alias file that join nothing", place)
            continue
        people[line], implied[line] = _add_line(findings, marks, line, place)
    _check_keys(people, implied, path.name)
    return findings


def _add_line(findings: Findings, marks: list[str], line: int, place: str) -> tuple[Claim, set[str]]:
    """Returns its person, and the handles that it has only through a no-reply address."""
    addresses = [mark for mark in marks if is_address(mark)]
    names = [mark for mark in marks if "@" not in mark]
    words = [mark for mark in names[1:] if " " not in mark]  # a handle, an account's id or a short name
    handles = [*(mark for mark in marks if mark.startswith("@")), *words]
    person = add_person(
        findings,
        place,
        name=next(iter(names), ""),
        addresses=addresses,
        handles=handles,
        account=f"{ALIAS_LINE}{findings.name} {line}",
        rank=CHOSEN_BY_USER,
    )
    person.keys += [key for word in words for key in (f"jira:{word.lower()}", f"slack:{word}")]
    person.also_called = [exact_name(name) for name in names]
    implied = {key for key in identity_keys(addresses) if key.startswith("handle:")}
    implied -= set(identity_keys(handles=handles))
    if len(marks) == 1:
        person.keys = [*(key for key in person.keys if key not in implied), f"{APART}{findings.name} {line}"]
    return person, implied


def _check_keys(people: dict[int, Claim], implied: dict[int, set[str]], shown: str) -> None:
    """A handle that one line spells out is not also that of another line's no-reply address."""
    spelt = {key for line, person in people.items() for key in person.keys if key not in implied[line]}
    lines_by_key: dict[str, int] = {}
    for line, person in people.items():
        person.keys = [key for key in person.keys if key not in implied[line] or key not in spelt]
        for key in person.keys:
            if lines_by_key.setdefault(key, line) != line:
                mark = key.partition(":")[2]
                raise InputError(f"{shown}, line {line}: {mark} is already on line {lines_by_key[key]}.")
