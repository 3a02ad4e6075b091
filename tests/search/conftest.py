import os
import subprocess
from textwrap import dedent

import pytest

from qa_engine import Engine
from qa_engine.graph.records import Node
from qa_engine.importers.running import import_source

RECORD = """
# 2. Use Kafka for order events

Date: 2025-03-01

## Status

Accepted

## Context

Orders are passed on by nightly batch files today, and the warehouse learns of them a day late.

## Considered options

We weighed RabbitMQ, which cannot replay a week of messages, and Pulsar, which nobody here has run.

## Decision

We will send order events through Kafka.

## Rationale

We chose Kafka because consumers can replay its log after an outage.

## Consequences

Somebody must look after three brokers and their disks.

### Risks

An event may arrive twice.
"""
FILES = {
    "README.md": """
        # Shop

        [![CI](https://ci.example/badge.svg)](https://ci.example)

        The storefront and its billing, for people who sell pottery.

        ## Licence

        MIT.
    """,
    "docs/adr/0001-use-jenkins.md": """
        # 1. Use Jenkins for pipelines

        ## Status

        Superseded by [ADR 3](0003-use-buildkite.md)

        ## Decision

        Every pipeline runs on Jenkins agents.
    """,
    "docs/adr/0002-use-kafka.md": RECORD,
    "docs/adr/0003-use-buildkite.md": """
        # 3. Use Buildkite for pipelines

        ## Status

        Accepted

        ## Decision

        Every pipeline runs on Buildkite agents.
    """,
    "docs/keys.md": """
        # Keys

        What we sign with.

        ## Signing keys

        ### Rotation

        To rotate a signing key, run `make rotate`
        and restart the gateway.

        The old one had api_key=sk-abcdefghijklmnopqrstuvwxyz in its header.
    """,
    "runbooks/flood.html.md.erb": """
        ---
        title: Flood of requests
        ---

        # <%= current_page.data.title %>

        Turn on the shield, then page the network lead.
    """,
    "CHANGELOG.md": """
        # Changelog

        ## 2.0.0

        - Removed the telegram notifier, because the post office closed.

        ## 1.0.0

        - Removed an option of the telegram notifier.
    """,
    "docs/glazing.md": "# Notes\n\n## The kiln\n\nThe kiln fires what was ordered, overnight.\n",
    "kiln/fire.py": "HEAT = 1200\n",
    "packages/cart/package.json": '{"name": "@shop/cart", "version": "1.0.0", "description": "Holds a basket"}',
    "packages/cart/README.md": "# Basket\n\nKeeps what was picked.\n\n## Retries\n\nA failed call is tried twice.\n",
    "packages/mail/package.json": '{"name": "@shop/mail", "version": "1.0.0"}',
    "packages/mail/README.md": "# Post\n\nSends receipts.\n\n## Retries\n\nA failed call from cart is tried once.\n",
}


class Repository:
    def __init__(self, root):
        self.root = root
        root.mkdir()
        self.git("init", "-q")
        self.git("remote", "add", "origin", "https://github.com/acme/shop")

    def git(self, *arguments):
        command = ["git", "-c", "user.name=Ada Obi", "-c", "user.email=ada@example.com", *arguments]
        subprocess.run(command, cwd=self.root, env={**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}, check=True)

    def commit(self, files, message="Change"):
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                path.unlink()
            else:
                path.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "shop")


@pytest.fixture(scope="session")
def shop(database, tmp_path_factory):
    """An imported repository, which no test changes."""
    repository = Repository(tmp_path_factory.mktemp("search") / "shop")
    repository.commit(FILES, "Open the shop")
    repository.commit({}, "Remove the zeppelin exporter\n\nNobody has flown one for years.")
    import_source(database, repository.root, tenant="search-shop")
    engine = Engine("search-shop", home=database.home)
    engine.root, engine.graph = repository.root, database.tenant("search-shop")
    yield engine
    engine.graph.graph.delete()


@pytest.fixture
def page():
    def page(path, text, name=None):
        return Node(path, ("Document",), {"name": name or path, "path": path, "repository": "shop", "text": text})

    return page
