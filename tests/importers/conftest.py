import os
import subprocess
from textwrap import dedent
from types import SimpleNamespace

import pytest

from qa_engine.graph.paths import owning_rules
from qa_engine.graph.records import Edge, Node
from qa_engine.importers.running import import_source


class Imported:
    """Writes files, imports them into one tenant, and reads the result back by name."""

    def __init__(self, database, tenant, root):
        self.database, self.tenant, self.root = database, tenant, root
        self.root.mkdir()
        self.commits = 0

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())

    def git(self, *arguments, **env):
        isolated = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, **env}
        command = ["git", "-c", "user.name=Committer", "-c", "user.email=committer@example.com", *arguments]
        return subprocess.run(command, cwd=self.root, env=isolated, check=True, capture_output=True, text=True).stdout

    def commit(self, author, files, message="Change"):
        if not self.commits:
            self.git("init", "-q")
        self.commits += 1
        self.write(files)
        self.git("add", "-A")
        date = f"2024-01-{self.commits:02}T12:00:00Z"
        self.git(
            "commit", "-q", "--allow-empty", "-m", message, "--author", author, "--date", date, GIT_COMMITTER_DATE=date
        )

    def run(self, path="", files=None, **options):
        self.write(files or {})
        report = import_source(self.database, self.root / path, tenant=self.tenant.name, **options)
        self.refresh()
        return report

    def file(self, name, content, **options):
        return self.run(name, {name: content}, **options)

    def refresh(self):
        records = list(self.tenant.records())
        self.graph = SimpleNamespace(
            nodes={each.id: each for each in records if isinstance(each, Node)},
            edges={each.key: each for each in records if isinstance(each, Edge) and each.type != "KNOWS_ABOUT"},
        )

    def names(self, label):
        return sorted(node.properties["name"] for node in self.graph.nodes.values() if label in node.labels)

    def node(self, label, name):
        [found] = [
            {"id": node.id, **node.properties}
            for node in self.graph.nodes.values()
            if label in node.labels and name in (node.properties["name"], *node.properties.get("aliases", ()))
        ]
        return found

    def edges(self, type_):
        return {
            (self._name(edge.start), self._name(edge.end)): edge.properties
            for edge in self.graph.edges.values()
            if edge.type == type_
        }

    def pairs(self, type_):
        return set(self.edges(type_))

    def owners(self, path):
        rules = owning_rules(self.tenant, path)
        return {self._name(start) for start, type_, end in self.graph.edges if type_ == "OWNS" and end in rules}

    def expertise(self, topic):
        rows = self.tenant.read(
            "MATCH (p)-[k:KNOWS_ABOUT]->(t {name: $topic}) RETURN p.name, k.strength, k.evidence_count",
            {"topic": topic},
        )
        return {name: (round(strength, 4), count) for name, strength, count in rows}

    def _name(self, node_id):
        return self.graph.nodes[node_id].properties["name"]


@pytest.fixture
def shop(database, tenant, tmp_path):
    return Imported(database, tenant, tmp_path / "shop")


@pytest.fixture
def skipped():
    """The places that a report gives for the reason that holds some words."""
    return lambda report, words: [place for each in report.skipped if words in each.reason for place in each.examples]
