"""Python's requirement strings (PEP 508), and pip's files of them."""

import re
from collections.abc import Iterator

from qa_engine.importers.sources.packages.addresses import in_repository, repository_in
from qa_engine.importers.sources.packages.model import Kind, Place, Requirement
from qa_engine.importers.sources.packages.tree import Tree, folder_of, join

# Looser than PEP 508, as real files are, and it keeps the version in the order that it was written in.
_REQUIREMENT = re.compile(
    r"([A-Za-z0-9][\w.-]*+)\s*+(?:\[[^\]]*+\])?\s*+(?:@\s*+(\S++)|\(?\s*+([<>=!~][^;)]*+)?\)?)\s*+(?:;.*)?", re.DOTALL
)
_EGG = re.compile(r"(\S+?)#egg=([\w.-]+)")
_TESTING = re.compile(r"(?<![a-z])(?:(?:py|unit)?test(?:s|ing)?|e2e|coverage)(?![a-z])", re.IGNORECASE)
_DEVELOPING = re.compile(
    r"(?<![a-z])(?:dev(?:el|elop|elopment)?|docs?|lint(?:ing|ers?)?|typing|mypy|ci|bench(?:marks?)?)(?![a-z])",
    re.IGNORECASE,
)


def kind_of_group(name: str, otherwise: Kind) -> Kind:
    """Python has no kinds of dependency: only the name of an extra, a group or a file tells."""
    return Kind.TEST if _TESTING.search(name) else Kind.DEVELOPMENT if _DEVELOPING.search(name) else otherwise


def parse_requirement(written: str, kind: Kind, place: Place) -> Iterator[Requirement]:
    """Yields nothing for a comment, an option or whatever else names no distribution."""
    if found := _REQUIREMENT.fullmatch(re.split(r"(?:^|\s)(?:#|--\w|\\$)", written, maxsplit=1)[0].strip()):
        address = in_repository(repository_in(found[2] or ""), found[1])
        version = (found[3] or "").strip()
        yield Requirement(found[1], "" if "{" in version else version, kind, place, address=address)


def read_requirements(tree: Tree, file: str, kind: Kind) -> list[Requirement]:
    """A file's own requirements and those of the files that it includes."""
    requirements: list[Requirement] = []
    files = [file]
    for current in files:
        lines = tree.text(current).split("\n")
        indirect = _indirect_lines(lines)
        for number, line in enumerate(lines, 1):
            if included := re.match(r"(?:-r|--requirement)[\s=]*(\S+)", line):
                other = join(folder_of(current), included[1])
                if other in tree.files and other not in files:
                    files.append(other)
            else:
                requirements += _on_line(line, Kind.INDIRECT if number in indirect else kind, Place(current, number))
    return requirements


def _on_line(line: str, kind: Kind, place: Place) -> Iterator[Requirement]:
    written = re.sub(r"^(?:-e|--editable)[\s=]*", "", line.strip())
    if path := re.match(r"\.[^\s\[#]*|[\w-]+/[\w./-]*", written):
        yield Requirement("", "", kind, place, folder=join(folder_of(place.file), path[0]))
    elif egg := _EGG.match(written):
        yield Requirement(egg[2], "", kind, place, address=in_repository(repository_in(egg[1]), egg[2]))
    else:
        yield from parse_requirement(written, kind, place)


def _indirect_lines(lines: list[str]) -> set[int]:
    """In a compiled file, the pins that a "# via" note puts down to other libraries alone."""
    noted, direct, pin = set(), set(), 0
    for number, line in enumerate(lines, 1):
        if line[:1].isalnum():
            pin = number
        note = line.partition("#")[2]
        if note.startswith(" via"):
            noted.add(pin)
        if pin in noted and re.search(r"-r \S|\((?:\S*/)?(?:pyproject\.toml|setup\.\w+)", note):
            direct.add(pin)
    return noted - direct
