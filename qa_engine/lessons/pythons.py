"""Makes the Pythons of a check import its copy of the work tree, and say which versions they are."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.toml_text import parse_toml

FOLDER = "qa-python"  # in the check's temporary folder
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_IGNORES_VARIABLES = re.compile(
    r"\bpython[\d.]*(?: -[A-Za-z]+)*? -[BOSbdqsuvx]*[IE]|\benv (?:-i?|--ignore-environment) "
)
# A Python that runs our `sitecustomize` keeps its bytecode where it always does. One that has lost it writes the
# bytecode of all that it imports here, under the full path of each source.
_STRAYS = "strays"
_INSTALLED = re.compile(r"/(?:site|dist)-packages(?:/|$)|/lib(?:64)?/python\d")


def prepare(folder: Path, root: Path, copy: Path) -> None:
    """`copy` is where the check sees the copy of `root`."""
    folder.mkdir()
    shutil.copyfile(Path(__file__).with_name("redirect.py"), folder / "sitecustomize.py")
    trees = {"original": str(root), "copy": str(copy), "project": _project_name(root)}
    (folder / "trees.json").write_text(json.dumps(trees))


def variables(folder: Path, search_path: str | None) -> dict[str, str]:
    path = os.pathsep.join(filter(None, (str(folder), search_path)))
    return {"PYTHONPATH": path, "PYTHONPYCACHEPREFIX": str(folder / _STRAYS)}


def versions_noted(folder: Path) -> dict[str, str]:
    """Of the first Python that ran, which is the check's own. It could write there too, so only figures count."""
    with suppress(OSError), (folder / "versions").open(errors="replace") as file:
        return dict(reversed(re.findall(r"(?m)^(python3|pytest)=(\d[\w.]{0,30})$", file.read(2**16))))
    return {}


def refuse_if_out_of_reach(command: Sequence[str], root: Path) -> None:
    if _IGNORES_VARIABLES.search(" ".join(command)) and any((root / name).is_file() for name in _PROJECT_FILES):
        raise InputError(
            "With -I, -E or `env -i` and no bubblewrap, Python could import the original tree through an editable "
            "install, in place of the check's copy. Leave that option out, or install bubblewrap. Nothing was recorded."
        )


def refuse_if_strayed(folder: Path, root: Path, copy: Path) -> None:
    """Where a Python imported the project from outside the copy, the check's result says nothing of the copy."""
    name, strays = _project_name(root), folder / _STRAYS
    for imported in sorted({"/" / file.parent.relative_to(strays) for file in strays.rglob("*.pyc")}):
        if imported.is_relative_to(copy) or _INSTALLED.search(str(imported)):
            continue
        if imported.is_relative_to(root) or (name and name in map(_project_name, (imported, *imported.parents))):
            raise InputError(
                f"The check replaced PYTHONPATH, and Python then imported from {imported}, in place of the check's "
                'copy. Add to the variable instead: PYTHONPATH="src:$PYTHONPATH". Nothing was recorded.'
            )


def _project_name(root: Path) -> str:
    """As its .dist-info folder spells it."""
    name = ""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        tables = parse_toml((root / "pyproject.toml").read_text(encoding="utf-8-sig"))
        name = str(tables.get("project", {}).get("name") or tables["tool"]["poetry"]["name"])
    for file in ("setup.cfg", "setup.py"):
        with suppress(OSError):
            stated = re.search(r"\bname\s*=\s*[\"']?([\w.-]+)", (root / file).read_text(errors="replace"))
            name = name or (stated[1] if stated else "")
    return re.sub(r"[-_.]+", "_", name).lower()
