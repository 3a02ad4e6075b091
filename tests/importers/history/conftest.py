import os
import subprocess
from textwrap import dedent

import pytest

from qa_engine.graph.records import Node
from qa_engine.importers.refreshing import sync_sources
from qa_engine.importers.running import import_source

ADA, BO, CY = "Ada Obi <ada@example.com>", "Bo Lind <bo@example.com>", "Cy Park <cy@example.com>"
REMOTE = "https://github.com/acme/shop.git"


class Checkout:
    """A real repository, one commit a day from 1 January 2024."""

    def __init__(self, root):
        self.root, self.days = root, 0

    def git(self, *arguments):
        moment = f"@{1_704_110_400 + 86_400 * max(self.days - 1, 0)} +0000"
        env = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_COMMITTER_DATE": moment, "GIT_AUTHOR_DATE": moment}
        command = ["git", "-c", "user.name=Committer", "-c", "user.email=committer@example.com", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.root, env=env, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def commit(self, author, message, files=None):
        """A file whose content is None is deleted."""
        self.days += 1
        for name, content in (files or {}).items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if content is None else path.write_text(dedent(content).lstrip("\n"))
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "--allow-empty-message", "-m", message, "--author", author)

    def clone(self, name, *options):
        self.git("config", "uploadpack.allowFilter", "true")
        self.git("clone", "-q", *options, self.root.as_uri(), self.root.with_name(name))
        clone = Checkout(self.root.with_name(name))
        clone.git("remote", "set-url", "origin", REMOTE)
        return clone


class Graph:
    """A tenant, read by name."""

    def __init__(self, database, name):
        self.database, self.name = database, name

    @property
    def tenant(self):
        return self.database.tenant(self.name)

    def take(self, source, **options):
        report = import_source(self.database, _path(source), tenant=self.name, **options)
        self.refresh()
        return report

    def sync(self, **options):
        report = sync_sources(self.database, tenant=self.name, **options)
        self.refresh()
        return report

    def refresh(self):
        records = list(self.tenant.records())
        self.nodes = {record.id: record for record in records if isinstance(record, Node)}
        self.all_edges = [record for record in records if not isinstance(record, Node)]

    def names(self, label):
        return sorted(node.properties["name"] for node in self.nodes.values() if label in node.labels)

    def node(self, label, name):
        [found] = [node for node in self.nodes.values() if label in node.labels and node.properties["name"] == name]
        return {"id": found.id, **found.properties}

    def into(self, type_, label, name):
        """The properties of the edges that lead to a node, by the name of their start."""
        end = self.node(label, name)["id"]
        return {
            self._name(edge.start): edge.properties for edge in self.all_edges if (edge.type, edge.end) == (type_, end)
        }

    def out(self, type_, label, name):
        start = self.node(label, name)["id"]
        return {
            self._shown(edge.end): edge.properties
            for edge in self.all_edges
            if (edge.start, edge.type) == (start, type_)
        }

    def facts(self):
        """All that the tenant says, without the ids of claimed nodes, which depend on the order of imports."""
        nodes = {self._shown(at): _public(node.properties) for at, node in self.nodes.items()}
        edges = {(self._shown(e.start), e.type, self._shown(e.end)): _public(e.properties) for e in self.all_edges}
        return nodes | edges

    def _name(self, at):
        return self.nodes[at].properties["name"]

    def _shown(self, at):
        return f"{self.nodes[at].labels[0]} {self._name(at)}"


def _path(source):
    return source.root if isinstance(source, Checkout) else source


def _public(properties):
    return {key: value for key, value in properties.items() if not key.startswith("_")}


@pytest.fixture
def repo(tmp_path):
    checkout = Checkout(tmp_path / "shop")
    checkout.root.mkdir()
    checkout.git("init", "-q", "-b", "main")
    checkout.git("remote", "add", "origin", REMOTE)
    return checkout


@pytest.fixture
def graph(database, tenant_name):
    return Graph(database, tenant_name)


@pytest.fixture
def afresh(database, tenant_name):
    """The facts of a first import."""

    def facts(*sources, **options):
        other = Graph(database, f"{tenant_name}-afresh")
        try:
            for source in sources:
                other.take(source, **options)
            return other.facts()
        finally:
            database.handle(other.name).graph.delete()

    return facts
