"""Synthetic data for the page: a small repository, and an expert."""

import json
import subprocess

from qa_engine.graph.records import Edge, Node

FIRING = "# Firing\n\n## Cooling down\n\n🔥 Vent the chamber slowly overnight, or the glaze will craze and peel.\n"
FIRST_FILES = {
    ".github/CODEOWNERS": "/packages/glaze/ @pottery/finishers\n",
    "docs/firing.md": FIRING,
    "packages/clay/package.json": json.dumps({"name": "clay", "dependencies": {"left-pad": "^1.3.0"}}),
    "packages/glaze/package.json": json.dumps({"name": "glaze", "dependencies": {"clay": "^1.0.0"}}),
    "packages/teapot/package.json": json.dumps({"name": "teapot", "dependencies": {"glaze": "^2.0.0"}}),
}
# Who, when (2025-01-15 and so on), the subject, and the files.
COMMITS = [
    ("Ines Okoro", 1736942400, "Set up the studio", FIRST_FILES),
    *(("Ines Okoro", 1739620800 + n, f"Mix batch {n}", {"packages/glaze/mix.js": f"// {n}"}) for n in range(10)),
    ("Tomas Brandt", 1747310400, "Thin the glaze", {"packages/glaze/mix.js": "// thin"}),
    ("Tomas Brandt", 1749988800, "Wedge the clay", {"packages/clay/wedge.js": "// wedge"}),
]


def make_checkout(path):
    def data(text):
        return f"data {len(text.encode())}\n{text}\n"

    stream = ""
    for author, time, subject, files in COMMITS:
        address = f"{author.split()[0].lower()}@pottery.example"
        stream += f"commit refs/heads/main\ncommitter {author} <{address}> {time} +0000\n{data(subject)}"
        stream += "".join(f"M 644 inline {name}\n{data(text)}" for name, text in files.items())
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", path], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=path, input=stream.encode(), check=True)
    for command in (["reset", "--quiet", "--hard"], ["remote", "add", "origin", "https://github.com/pottery/kiln"]):
        subprocess.run(["git", *command], cwd=path, check=True)
    return path


def expert_in_kafka(decisions):
    """Someone with a declared level, more decisions than evidence holds, a document and some commits."""
    made = [Node(f"d{n}", ("Decision",), {"name": f"Choice {n:03}", "status": "accepted"}) for n in range(decisions)]
    nodes = [
        Node("ada", ("Person",), {"name": "Ada Obi"}),
        Node("kafka", ("Topic",), {"name": "Kafka"}),
        Node("notes", ("Document",), {"name": "Broker notes"}),
    ]
    edges = [
        Edge("ada", "DECLARES_EXPERTISE", "kafka", {"level": 0.4}),
        Edge("ada", "COMMITTED_TO", "kafka", {"commits": 30}),
        Edge("ada", "AUTHORED", "notes"),
        Edge("notes", "ABOUT", "kafka"),
        *(edge for node in made for edge in (Edge(node.id, "MADE_BY", "ada"), Edge(node.id, "ABOUT", "kafka"))),
    ]
    return nodes + made, edges
