from textwrap import dedent

import pytest

from qa_engine.importers.claims import Findings
from qa_engine.importers.sources.packages import Repository, read_packages, state_packages


class Manifests:
    """What a repository with these files claims."""

    def __init__(self, files):
        contents = {
            path: text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode()
            for path, text in files.items()
        }
        self.inventory = read_packages(contents, contents.__getitem__, {})
        self.findings = Findings("git:shop")
        repository = Repository("shop", "shop", "github.com/acme/shop", lambda path: None)
        stated = state_packages(self.inventory, self.findings, repository)
        self.packages = {claim.properties["name"]: claim.properties for _, claim in stated}
        self.excluded = {file: reason.name for file, reason in self.inventory.excluded.items()}

    def needs(self, name):
        """By name, with a star before a package of the repository: "kind version file:line"."""
        claims = self.findings.claims.values()
        names = {claim.ref: "*" * (claim.label == "Project") + claim.properties["name"] for claim in claims}
        found = {}
        for link in (link for claim in claims if names[claim.ref] == f"*{name}" for link in claim.links):
            kind, version = link.properties.get("kind", link.type), link.properties.get("version", "-")
            found[names[link.other]] = f"{kind} {version} {link.properties['source'].removeprefix('shop/')}"
        return found


@pytest.fixture
def manifests():
    return Manifests
