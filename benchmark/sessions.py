"""`python -m benchmark.sessions`: what the prompt hook keeps, retires and tells, over whole sessions.

The sessions in benchmark/sentences/ are model-written and model-labelled, by a model that had not seen the engine.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import msgspec

from benchmark import command
from benchmark.capture import numbered
from benchmark.rewording import SETS, read_set
from benchmark.sandbox import private_engine
from qa_engine.agents.capture import store_statements
from qa_engine.agents.relevance import memories_for
from qa_engine.agents.statements import statements_in
from qa_engine.cli.common import say
from qa_engine.graph.database import Database
from qa_engine.graph.records import Node
from qa_engine.memory import MemoryStore
from qa_engine.memory.results import Remembered

SESSION_FILES = numbered("sessions-*.jsonl")
TAUGHT_SESSIONS = SESSION_FILES[:12]  # The word vectors are fitted to these.


class Turn(msgspec.Struct):
    """`replaces` and `relevant` are earlier turns. A turn with none that is relevant is routine."""

    text: str
    keep: str | None
    replaces: int | None
    relevant: list[int]


class Session(msgspec.Struct):
    turns: list[Turn]


def read_sessions(path: Path) -> list[list[Turn]]:
    return [session.turns for session in msgspec.json.Decoder(Session).decode_lines(path.read_bytes())]


def play(memory: MemoryStore, turns: list[Turn]) -> Iterator[tuple[str, str]]:
    """What came of each turn. Where the hook misses one, it is stored by hand, so that later turns are a fair test."""
    origins: dict[str, int] = {}
    for number, turn in enumerate(turns):
        captured = store_statements(memory, statements_in(turn.text))
        yield from _kept(turn, captured)
        retired = {origins.get(old.id, -1) for each in captured for old in each.superseded}
        if retired - {turn.replaces}:
            yield "wrongly retired", turn.text
        if turn.replaces is not None:
            yield "retired" if turn.replaces in retired else "not retired", turn.text
            marked = {origins.get(other.id, -1) for each in captured for other in each.conflicts}
            yield "retired or marked" if turn.replaces in retired | marked else "left current", turn.text
            for memory_id in (key for key, origin in origins.items() if origin == turn.replaces):
                memory.retire(memory_id)
        hits = memories_for(memory, turn.text, leave_out={each.id for each in captured})
        told = {origins.get(str(hit.id), -1) for hit in hits}
        yield from _told(turn, told, f"{turn.text} -> {[hit.name for hit in hits]}")
        stored = captured or ([memory.remember(turn.text)] if turn.keep else [])
        origins |= {each.id: number for each in stored}


def _kept(turn: Turn, captured: list[Remembered]) -> Iterator[tuple[str, str]]:
    if captured or turn.keep:
        yield ("kept" if turn.keep else "false") if captured else "missed", turn.text
    if captured and turn.keep == "rule":
        yield "pinned" if captured[0].pinned else "not pinned", turn.text


def _told(turn: Turn, told: set[int], shown: str) -> Iterator[tuple[str, str]]:
    if not turn.relevant:
        yield "disturbed" if told else "left alone", shown
    elif turn.replaces is None:
        yield "told" if told.intersection(turn.relevant) else "not told", shown
        yield "told another" if told.difference(turn.relevant) else "told no other", shown


def outcomes_of(database: Database, path: Path, crowd: Sequence[str] = ()) -> list[tuple[str, str]]:
    """`crowd` is what each session's tenant holds already."""
    outcomes: list[tuple[str, str]] = []
    for number, turns in enumerate(read_sessions(path)):
        name = f"{path.stem}-{number}"
        nodes = [Node(f"crowd:{at}", ("Memory",), {"name": text}) for at, text in enumerate(crowd)]
        database.tenant(name, create=True).apply(nodes=nodes)
        outcomes += play(MemoryStore(database, name), turns)
        database.handle(name).graph.delete()
    return outcomes


@click.command()
@click.argument("files", nargs=-1, type=command.FILE)
@click.option("--misses", is_flag=True, help="List the turns that were got wrong.")
@click.option("--crowded", is_flag=True, help="Start each session with 60 memories of another project.")
def main(files: tuple[Path, ...], misses: bool, crowded: bool) -> None:
    """Score the hook on FILES, or on the model-labelled sessions."""
    crowd = [each.text for each in read_set(SETS[4]).memories] if crowded else []
    with private_engine() as engine:
        for path in files or SESSION_FILES:
            outcomes = outcomes_of(engine.database, path, crowd)
            counts = Counter(outcome for outcome, _ in outcomes)
            shares = {
                "precision": ("kept", "false"),
                "recall": ("kept", "missed"),
                "rules pinned": ("pinned", "not pinned"),
                "replacements": ("retired", "not retired"),
                "with those marked": ("retired or marked", "left current"),
                "routine prompts told something": ("disturbed", "left alone"),
                "others told what bears on them": ("told", "not told"),
                "told something else": ("told another", "told no other"),
            }
            said = [f"{name} {counts[part]}/{counts[part] + counts[rest]}" for name, (part, rest) in shares.items()]
            say(f"{path.name}: {'; '.join(said)}; wrongly retired {counts['wrongly retired']}")
            for outcome, text in sorted(outcomes) if misses else ():
                if outcome not in (
                    "kept",
                    "pinned",
                    "retired",
                    "retired or marked",
                    "left alone",
                    "told",
                    "told no other",
                ):
                    say(f"  {outcome}: {text!r}")


if __name__ == "__main__":
    command.run(main, "benchmark.sessions")
