"""Synthetic data for the page: a small repository, and a memory of any size."""

import json
import random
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


def synthetic_memory(stories):
    """About 14 nodes a story: a task, its failures, a pass and a lesson, and a memory in several versions."""
    rng = random.Random(5)
    nodes, edges = [], []

    def add(label, name, story, **properties):
        at = f"2026-01-01T{story // 60:02}:{story % 60:02}:00Z"
        times = {"created": at} if label == "Memory" else {"at": at} if label in ("Attempt", "Lesson") else {}
        nodes.append(Node(f"{label.lower()}:{len(nodes)}", (label,), {"name": name, **times, **properties}))
        return nodes[-1].id

    def link(*path):
        edges.extend(Edge(*path[at : at + 3]) for at in range(0, len(path) - 1, 2))

    topics = [add("Topic", f"Subject {number}", 0) for number in range(1 + stories // 10)]
    for story in range(stories):
        task, problem = add("Task", f"Task {story}", story), add("Problem", f"Problem {story}", story)
        lesson = add("Lesson", f"Lesson {story}", story, status="verified")
        link(task, "INVOLVES", problem, "HAS_LESSON", lesson)
        link(task, "HAS_LESSON", lesson)
        for number, passed in enumerate([False] * rng.randint(1, 3) + [True]):
            attempt = add("Attempt", f"Try {story}.{number}", story, result="passed" if passed else "failed")
            outcome = add("Outcome", f"Check {story}.{number}", story, exit_code=0 if passed else 1)
            link(attempt, "RESULTED_IN", outcome)
            link(attempt, "ADDRESSES", problem)
            link(attempt, "FOR_TASK", task)
            if passed:
                link(lesson, "SUPPORTED_BY", outcome)
            else:
                failure = add("Failure", f"Error {story}.{number}", story)
                link(attempt, "FAILED_WITH", failure)
                link(problem, "HAS_FAILURE", failure)
                link(lesson, "AVOIDS", failure)
        newer = add("Memory", f"Note {story}", story, status="current")
        link(newer, "ABOUT", rng.choice(topics))
        for version in range(rng.randint(0, 3)):
            older = add("Memory", f"Note {story}, {version + 1} back", story, status="superseded")
            link(newer, "SUPERSEDES", older)
            newer = older
    return nodes, edges
