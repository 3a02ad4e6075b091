"""The kinds of work that `benchmark.crashes` cuts off, each with what must hold afterwards. The data is synthetic."""

import io
import os
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from unittest.mock import patch

from benchmark.truth import Truth
from qa_engine.errors import QAError
from qa_engine.graph.database import Database, Tenant
from qa_engine.graph.files.export import export_graph
from qa_engine.graph.files.graph_file import encode_record
from qa_engine.graph.files.loading import load_records
from qa_engine.graph.records import Edge, Node, Record
from qa_engine.graph.storage.meta import FORMAT_VERSION, read_format
from qa_engine.graph.writing import atomic
from qa_engine.importers.refreshing import sync_sources
from qa_engine.importers.running import import_source
from qa_engine.memory import MemoryStore
from qa_engine.search.paging import search_passages
from qa_engine.synthetic_company import generate

MOST_STEPS = 24


class LostDataError(QAError):
    pass


def require(condition: object, problem: str) -> None:
    if not condition:
        raise LostDataError(problem)


def marker(number: int) -> str:
    """A word that only this step's text has."""
    return f"zq{chr(ord('a') + number)}xj"


class Work:
    """Steps on one tenant, numbered from 1. A step that has returned is acknowledged, and the first always is."""

    def __init__(self, database: Database, name: str) -> None:
        self.database, self.name = database, name

    @property
    def tenant(self) -> Tenant:
        return self.database.tenant(self.name)

    def step(self, number: int) -> None:
        raise NotImplementedError

    def check(self, stored: set[bytes], acknowledged: int) -> None:
        raise NotImplementedError

    def stored(self) -> set[bytes]:
        exported = io.BytesIO()
        export_graph(self.tenant, exported)
        return {line for line in exported.getvalue().splitlines(keepends=True) if b'"KNOWS_ABOUT"' not in line}


class Writes(Work):
    """Small writes that change expertise, and memories that supersede each other."""

    def records(self, number: int) -> tuple[list[Node], list[Edge]]:
        ends = [
            Node(f"{label}{number % 2}", (label,), {"name": f"{label} {number % 2}"}) for label in ("Person", "Topic")
        ]
        properties = {"name": f"Note {number}", "kind": f"kind{number % 7}", "text": f"It says {marker(number)}."}
        note = Node(f"note{number}", ("Document",), properties)
        return [note, *ends], [Edge(ends[0].id, "AUTHORED", note.id), Edge(note.id, "ABOUT", ends[1].id)]

    def step(self, number: int) -> None:
        self.database.tenant(self.name, create=True).apply(*self.records(number))
        MemoryStore(self.database, self.name).remember(f"The build number is {number}", key="build")

    def check(self, stored: set[bytes], acknowledged: int) -> None:
        for number in range(1, acknowledged + 2):
            nodes, edges = self.records(number)
            records: list[Record] = [nodes[0], *edges]
            found = [encode_record(record) in stored for record in records]
            require(all(found) or (number > acknowledged and not any(found)), f"write {number} is missing or in part")
        memories = dict(map(tuple, self.tenant.read("MATCH (m:Memory) RETURN m.name, m.status")))
        require(all(f"The build number is {n + 1}" in memories for n in range(acknowledged)), "a memory is missing")
        require(list(memories.values()).count("current") == 1, "not exactly one memory is current")


class Replaces(Work):
    def step(self, number: int) -> None:
        load_records(self.database, _company(number), tenant=self.name, replace=True)

    def check(self, stored: set[bytes], acknowledged: int) -> None:
        require(stored in (_lines(acknowledged), _lines(acknowledged + 1)), "a replace is half done")


class Merges(Work):
    def step(self, number: int) -> None:
        load_records(self.database, _company(number), tenant=self.name)

    def check(self, stored: set[bytes], acknowledged: int) -> None:
        expected = set().union(*map(_lines, range(1, acknowledged + 1)))
        require(expected <= stored, "an acknowledged load is missing")
        self.step(acknowledged + 1)
        require(self.stored() == expected | _lines(acknowledged + 1), "a load did not complete when run again")


class Migrations(Work):
    """Each step marks the tenant as being of the first format, and opens it."""

    def step(self, number: int) -> None:
        if number == 1:
            load_records(self.database, _company(1), tenant=self.name)
        else:
            self.tenant.write("MATCH (m:_Meta) SET m.format = 1, m.token = $token", {"token": f"old{number}"})
            self.tenant.info()

    def check(self, stored: set[bytes], acknowledged: int) -> None:
        require(stored == _lines(1), "a migration changed the records")
        require(read_format(self.tenant.graph) == FORMAT_VERSION, "a migration did not complete when opened again")


class Imports(Work):
    """Each step adds, changes and removes people. It is written as a large import is: into a copy of the tenant."""

    def teams(self, number: int) -> list[list[str]]:
        return sorted([f"Ada Obi{n}", f"Team {(n + number) % 9}"] for n in range(30 * number, 30 * number + 120))

    def step(self, number: int) -> None:
        path = self.database.home / "people.csv"
        path.write_text("name,team\n" + "".join(f"{name},{team}\n" for name, team in self.teams(number)))
        with patch.multiple(atomic, SMALL_WRITE=0, MODEST_WRITE=0):
            import_source(self.database, path, kind="csv", tenant=self.name)

    def check(self, stored: set[bytes], acknowledged: int) -> None:
        rows = self.tenant.read("MATCH (p:Person) OPTIONAL MATCH (p)-[:MEMBER_OF]->(t) RETURN p.name, t.name")
        whole = (self.teams(acknowledged), self.teams(acknowledged + 1))
        require(sorted(rows, key=lambda row: row[0]) in whole, "an import is missing or half done")


class Syncs(Work):
    """Each step moves a checkout on by a commit, which rewrites a page and adds a file."""

    def step(self, number: int) -> None:
        checkout = self.database.home / "checkout"
        (checkout / "next").write_text(_commits(checkout)[number - 1])
        (checkout / "next").replace(checkout / ".git" / "HEAD")  # A git that outlived its writer would race the check.
        if number == 1:
            import_source(self.database, checkout, tenant=self.name)
        else:
            require(not sync_sources(self.database, tenant=self.name).failures, "a sync failed")

    def check(self, stored: set[bytes], acknowledged: int) -> None:
        [[commits]] = self.tenant.read("MATCH (c:Commit) RETURN count(c)")
        require(commits in (acknowledged, acknowledged + 1), "a sync is missing")
        [[files]] = self.tenant.read("MATCH (f:File) RETURN count(f)")
        require(files == commits + 1 and marker(commits).encode() in b"".join(stored), "a sync is half done")


KINDS: dict[str, type[Work]] = {
    kind.__name__.lower(): kind for kind in (Writes, Replaces, Merges, Migrations, Imports, Syncs)
}


def check_expertise(tenant: Tenant) -> None:
    tenant.info()  # As every question does.
    records = list(tenant.records())
    stored = {
        (edge.start, edge.end): (edge.properties["strength"], edge.properties["evidence_count"])
        for edge in records
        if isinstance(edge, Edge) and edge.type == "KNOWS_ABOUT"
    }
    expected = {pair: found for pair, found in Truth(records).expertise.items() if found[1]}
    require(stored.keys() == expected.keys(), "KNOWS_ABOUT joins the wrong people and topics")
    for pair, (strength, count) in stored.items():
        require(abs(strength - expected[pair][0]) < 1e-8 and count == expected[pair][1], f"KNOWS_ABOUT {pair} is wrong")


def check_search(tenant: Tenant, stored: set[bytes], acknowledged: int) -> None:
    """The index holds a step's word once if the graph does, and otherwise not at all."""
    text = b"".join(stored)
    for word in map(marker, range(max(1, acknowledged - 1), acknowledged + 2)):
        found = [quote for quote in search_passages(tenant, word).quotes if word in quote.text]
        require(len(found) == int(word.encode() in text), f"the search finds {word} {len(found)} times")


@lru_cache
def _company(number: int) -> list[Record]:
    """With ids of its own."""
    note = Node("note", ("Document",), {"name": "A note", "text": f"It says {marker(number)}."})
    return list(_renamed(iter([note, *generate(number)]), f"{number}/"))


@lru_cache
def _lines(number: int) -> set[bytes]:
    return set(map(encode_record, _company(number)))


def _renamed(records: Iterator[Record], prefix: str) -> Iterator[Record]:
    for record in records:
        if isinstance(record, Node):
            yield replace(record, id=prefix + record.id)
        else:
            yield replace(record, start=prefix + record.start, end=prefix + record.end)


def _commits(checkout: Path) -> list[str]:
    return (checkout / ".git" / "commits").read_text().splitlines(keepends=True)


def make_checkout(checkout: Path) -> None:
    def git(*arguments: str, given: str = "") -> str:
        environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
        return subprocess.check_output(["git", *arguments], cwd=checkout, env=environment, input=given, text=True)

    def data(text: str) -> str:
        return f"data {len(text)}\n{text}\n"

    history = "".join(
        f"commit refs/heads/work\ncommitter Ada Obi <ada@example.com> {1_700_000_000 + number} +0000\n"
        + data(f"Add part {number}")
        + "M 644 inline docs/guide.md\n"
        + data(f"# Guide\n\nThe guide now says {marker(number)}, and says no more than that.\n")
        + f"M 644 inline src/part{number}.py\n"
        + data("pass\n")
        for number in range(1, MOST_STEPS + 2)
    )
    checkout.mkdir()
    git("init", "--quiet", "--initial-branch=work")
    git("fast-import", "--quiet", given=history)
    (checkout / ".git" / "commits").write_text(git("rev-list", "--reverse", "work"))
