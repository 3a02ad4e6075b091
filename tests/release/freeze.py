"""Freezes the installed release: `python -m tests.release.freeze tests/release/format-N SCRATCH`.

It writes what that release stored and the facts of its interface. The tests read every such folder, so none is ever
edited. All of the data is synthetic. SCRATCH is a new folder, whose path a lesson records.
"""

import json
import lzma
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from qa_engine import Engine
from tests.release import surface
from tests.release.shop import make_shop

BOOKS = """\
{"type":"node","id":"1","labels":["Writer"],"properties":{"name":"Mara Vell"},"synthetic":true}
{"type":"node","id":"2","labels":["Book"],"properties":{"title":"Salt Roads","pages":412}}
{"type":"relationship","label":"WROTE","start":{"id":"1"},"end":{"id":"2"}}
"""


def fill(qa, work, target):
    (work / "books.jsonl").write_text(BOOKS)
    (target / "books.toml").write_text(qa("schema", "draft", "books.jsonl"))
    qa("load", "books.jsonl", "--schema", target / "books.toml", "--tenant", "books")
    qa("demo")
    qa("import", make_shop(work / "shop"), "--tenant", "shop")
    by = ("--tenant", "shop", "--agent", "coder", "--session", "first", "--json")
    qa("remember", "Invoices are sent by post", "--key", "delivery", *by)
    memory = json.loads(qa("remember", "Invoices are sent by e-mail", "--key", "delivery", "--about", "billing", *by))
    qa("handoff", "create", "--to", "reviewer", "--goal", "Check the rounding", "--ref", memory["id"], *by)
    lesson = ("--problem", "Totals are a cent off", "--strategy", "Round once", "--lesson", "Round totals last")
    qa("attempt", "--task", "Mend totals", *lesson, *by, "--", "true", cwd=work / "shop")
    context = json.loads(qa("ask", "Who owns Atlas?", "--tenant", "demo", "--json"))["context"]
    token = qa("token", "create", "--tenant", "shop").strip()
    (target / "given.json").write_text(json.dumps({"memory": memory["id"], "context": context, "token": token}) + "\n")


def freeze(target, work):
    environment = {"PATH": os.environ["PATH"], "QA_HOME": str(work / "home")}

    def qa(*arguments, cwd=work):
        command = [sys.executable, "-m", "qa_engine", *map(str, arguments)]
        return subprocess.run(command, env=environment, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout

    try:
        fill(qa, work, target)
        qa("backup", work / "backup.zip")
        shutil.copy(work / "backup.zip", target)
        for tenant in ("books", "demo", "shop"):
            (target / f"{tenant}.jsonl.xz").write_bytes(lzma.compress(qa("export", "--tenant", tenant).encode()))
        facts = {
            "commands": surface.commands(),
            "routes": surface.routes(Engine(home=work / "home")),
            "tools": surface.tools(environment, "shop"),
            "python": surface.python(),
        }
        for name, lines in facts.items():
            (target / f"{name}.txt").write_text("".join(f"{line}\n" for line in sorted(set(lines))))
    finally:
        qa("stop")
    with tarfile.open(target / "database.tar.xz", "w:xz") as archive:
        archive.add(work / "home/database/appendonlydir", "database/appendonlydir")


if __name__ == "__main__":
    folder, scratch = (Path(name).resolve() for name in sys.argv[1:])
    folder.mkdir()
    scratch.mkdir()
    freeze(folder, scratch)
