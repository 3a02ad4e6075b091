"""Measures the page's map of a synthetic memory in Chromium, with no GPU: `python -m benchmark.memory_map`."""

import random
import shutil

import click
from playwright.sync_api import Page, sync_playwright

from benchmark.sandbox import http_server, private_engine
from qa_engine.graph.records import Edge, Node

STORIES = 160
FRAMES = 120
_TURN = "async (frames) => { for (let n = 0; n < frames; n++) await new Promise(requestAnimationFrame); }"
_LAY_OUT = """async () => {
  const { placeInSpace } = await import("/static/js/memory/map/layout.js");
  const { nodes, edges } = await (await fetch("/api/explore/memory")).json();
  placeInSpace(nodes.length, edges);
}"""


def synthetic_memory(stories: int) -> tuple[list[Node], list[Edge]]:
    """About 14 nodes a story: a task, its failures, a pass and a lesson, and a memory in several versions."""
    rng = random.Random(5)
    nodes: list[Node] = []
    edges: list[Edge] = []

    def add(label: str, name: str, story: int, **properties: str | int) -> str:
        at = f"2026-01-01T{story // 60:02}:{story % 60:02}:00Z"
        times = {"created": at} if label == "Memory" else {"at": at} if label in ("Attempt", "Lesson") else {}
        nodes.append(Node(f"{label.lower()}:{len(nodes)}", (label,), {"name": name, **times, **properties}))
        return nodes[-1].id

    def link(*path: str) -> None:
        edges.extend(Edge(path[at], path[at + 1], path[at + 2]) for at in range(0, len(path) - 1, 2))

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


def _cpu_milliseconds(page: Page, script: str) -> float:
    """Of the page's whole process, which paints the canvas as well as running the script."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")

    def spent() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(float(metric["value"]) for metric in metrics if metric["name"] == "ProcessTime")

    before = spent()
    page.evaluate(script, FRAMES)
    return 1000 * (spent() - before)


@click.command(help=__doc__)
def main() -> None:
    with private_engine() as engine, sync_playwright() as playwright:
        engine.database.tenant("default", create=True).apply(*synthetic_memory(STORIES))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": 1360, "height": 900})
        with http_server(engine.database.home) as (_, port):
            page.goto(f"http://localhost:{port}/?view=memory&tab=map")
            click.echo(page.locator(".canvas-bar .hint").text_content(timeout=120_000))
            page.evaluate(_TURN, 10)
            click.echo(f"one frame while it turns: {_cpu_milliseconds(page, _TURN) / FRAMES:.1f} ms of CPU")
            page.get_by_role("button", name="Stop turning").click()
            click.echo(f"laying it out: {_cpu_milliseconds(page, _LAY_OUT):.0f} ms of CPU")


if __name__ == "__main__":
    main()
