"""`python -m benchmark.fuzz`: gives every reader damaged and swollen input, under caps on time and memory.

A reader passes if it takes the input or refuses it with one of qa-engine's own errors, within the caps.
"""

import json
import random
import re
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import traceback
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from benchmark import command, fuzz_samples
from benchmark.sandbox import load_company, private_engine
from qa_engine import Engine
from qa_engine.cli.common import say
from qa_engine.engine import MAX_QUESTION_LENGTH
from qa_engine.errors import QAError
from qa_engine.graph.files.backup import back_up, restore

MOST_SECONDS = 5  # of processor time
MOST_BYTES = 2**30
LARGEST_INPUT = 200_000
_PIECE = re.compile(rb"\w+|.", re.DOTALL)
_ODD = [
    *(bytes([x]) for x in b"\0\r\n\t \"'\\`$*#<>&.,:|[](){}\xff"),
    b"9" * 30,
    b"9999-12-31",
    b"1e999",
    "東京".encode(),
]


class OutOfTime(BaseException):
    """Not an `Exception`, which a reader might catch."""


class Reader(NamedTuple):
    name: str
    sample: bytes
    read: Callable[[Path], object]
    write: Callable[[Path, bytes], object] = Path.write_bytes


def damaged(sample: bytes, dice: random.Random) -> bytes:
    """Cuts, swaps or repeats pieces. Repeating is what finds quadratic time and endless nesting."""
    pieces = _PIECE.findall(sample)
    for _ in range(dice.randint(1, 3)):
        start = dice.randrange(len(pieces) + 1)
        end = start + dice.choice([1, 1, 2, 3, 8])
        run = b"".join(pieces[start:end]) or b" "
        swollen = run * (dice.choice([100, 20_000, LARGEST_INPUT]) // len(run))
        pieces[start:end] = [dice.choice([b"", dice.choice(_ODD), run + dice.choice(_ODD), swollen, swollen])]
    return b"".join(pieces)


def _readers(engine: Engine, folder: Path) -> Iterator[Reader]:
    def imported(path: Path, kind: str | None = None) -> None:
        engine.import_source(path, kind=kind, tenant="fuzzed", dry_run=True)

    def in_a_checkout(path: Path) -> None:
        author = ["-c", "user.name=Ada Obi", "-c", "user.email=ada@example.com"]
        for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "Begin"]):
            subprocess.run(["git", *author, *arguments], cwd=folder / "case", check=True, capture_output=True)
        imported(folder / "case")

    def with_schema(path: Path) -> None:
        (folder / "empty.jsonl").touch()
        engine.load(folder / "empty.jsonl", tenant="ships", schema=path, replace=True)
        engine.ask("Which ship is the longest?", tenant="ships")

    def text_of(path: Path) -> str:
        return path.read_text(errors="replace")[:MAX_QUESTION_LENGTH]

    def followed_up(path: Path) -> None:
        try:
            context = json.loads(path.read_bytes())
        except (ValueError, RecursionError):
            return  # A front refuses it.
        engine.ask("What about Beacon?", tenant=company, context=context)

    engine.database.tenant("small", create=True)
    back_up(engine.database, folder / "sound.zip")
    company = load_company(engine, 1)
    context = json.dumps(engine.ask("Who owns Atlas?", tenant=company).context)
    texts: list[tuple[str, str, Callable[[Path], object]]] = [
        *((name, text, in_a_checkout) for name, text in fuzz_samples.IN_A_CHECKOUT.items()),
        ("people.csv", fuzz_samples.PEOPLE, imported),
        ("orders.csv", fuzz_samples.ORDERS, partial(imported, kind="tables")),
        ("graph.jsonl", fuzz_samples.GRAPH, partial(engine.load, tenant="loaded")),
        ("schema.toml", fuzz_samples.SCHEMA, with_schema),
        ("CLAUDE.md", fuzz_samples.PAGE, lambda path: engine.memory("rules").import_rules([path])),
        ("question", fuzz_samples.QUESTION, lambda path: engine.ask(text_of(path), tenant=company)),
        ("search", fuzz_samples.QUESTION, lambda path: engine.search(text_of(path), tenant=company)),
        ("context", context, followed_up),
    ]
    yield from (Reader(name, text.encode(), read) for name, text, read in texts)
    for name, text in fuzz_samples.EXPORTS.items():
        yield Reader(name, text.encode(), partial(imported, kind=name.partition(".")[0]))
    for name, members in fuzz_samples.ARCHIVES.items():
        # Damage to the whole seldom gets past its checksums, so each member is damaged too.
        for member, text in members.items():
            yield Reader(f"{member}/{name}", text.encode(), imported, partial(_write_archive, members, member))
        _write_archive(members, "", folder / name, b"")
        yield Reader(name, (folder / name).read_bytes(), imported)
    yield Reader("shop.sqlite", _sqlite_file(), imported)
    yield Reader("backup.zip", (folder / "sound.zip").read_bytes(), partial(restore, engine.database, replace=True))


def _write_archive(members: dict[str, str], replaced: str, path: Path, data: bytes) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, data if name == replaced else text)


def _sqlite_file() -> bytes:
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(
            "PRAGMA page_size = 512; CREATE TABLE ship (id INTEGER PRIMARY KEY, name TEXT, tows INT REFERENCES ship);"
            "INSERT INTO ship VALUES (1, 'Argo', NULL), (2, 'Beagle', 1);"
        )
        return database.serialize()


def _outcome(reader: Reader, path: Path) -> str:
    signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS)
    try:
        reader.read(path)
    except QAError as error:
        return "ran out of memory" if isinstance(error.__context__, MemoryError) else "refused"
    except (Exception, OutOfTime) as error:
        place = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in place if "qa_engine" in frame.filename] or place
        return f"{type(error).__name__} at {ours[-1].filename.rpartition('qa_engine/')[2]}:{ours[-1].lineno}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return "taken"


def _out_of_time(*_: object) -> None:
    raise OutOfTime


@click.command(help=__doc__)
@click.option("--cases", type=click.IntRange(1, 100_000), default=50, show_default=True, help="For each reader.")
@click.option("--seed", type=int, default=1, show_default=True)
@click.option("--only", multiple=True, metavar="NAME", help="The readers whose names in the report end so.")
@click.option("--save", type=click.Path(file_okay=False, path_type=Path), help="Keep each input that fails here.")
def main(cases: int, seed: int, only: tuple[str, ...], save: Path | None) -> None:
    failures = 0
    with private_engine() as engine, tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        readers = [reader for reader in _readers(engine, folder) if not only or reader.name.endswith(only)]
        # The database has started by now, and so does not inherit the cap.
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
        signal.signal(signal.SIGPROF, _out_of_time)
        for reader in readers:
            dice, outcomes, path = random.Random(f"{seed} {reader.name}"), Counter[str](), folder / "case" / reader.name
            for number in range(cases):
                shutil.rmtree(folder / "case", ignore_errors=True)
                path.parent.mkdir(parents=True)
                reader.write(path, damaged(reader.sample, dice))
                outcomes[outcome := _outcome(reader, path)] += 1
                if outcome not in ("taken", "refused"):
                    failures += 1
                    if save:
                        save.mkdir(parents=True, exist_ok=True)
                        shutil.copy(path, save / f"{number}-{path.name}")
            say(f"{reader.name:40}" + ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
    say(f"{failures} of {cases * len(readers):,} inputs failed, with {MOST_SECONDS} s and {MOST_BYTES >> 20} MB each")
    sys.exit(bool(failures))


if __name__ == "__main__":
    command.run(main, "benchmark.fuzz")
