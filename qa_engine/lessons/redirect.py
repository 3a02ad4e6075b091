"""Runs inside every Python that a check starts, as its `sitecustomize`. qa itself never imports it.

An editable install leads to the folder that it was made from, wherever the check runs. This leads it to the check's
copy of the work tree instead, and notes the versions that really ran. It must work on any Python 3, by itself.
"""

import atexit
import contextlib
import importlib.machinery
import importlib.util
import itertools
import json
import os
import sys
from pathlib import Path


class Redirect:
    """An import finder that asks the others, and gives the copy's file for an original's."""

    def __init__(self, originals: "list[str]", copy: str) -> None:
        self._originals, self._copy = originals, copy

    def moved(self, path: str) -> str:
        real = os.path.realpath(path)
        is_installed = (
            "site-packages" in real or "dist-packages" in real or (real + os.sep).startswith(_STANDARD_LIBRARY)
        )
        if not is_installed and not (real + os.sep).startswith(self._copy + os.sep):
            for original in self._originals:
                if (real + os.sep).startswith(original + os.sep):
                    return self._copy + real[len(original) :]
        return path

    def find_spec(
        self, name: str, path: "list[str] | None" = None, target: None = None
    ) -> "importlib.machinery.ModuleSpec | None":
        later = list(itertools.dropwhile(lambda each: id(each) != id(self), sys.meta_path))[1:]
        finders = [each for each in later if hasattr(each, "find_spec")]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        if spec is None or not spec.has_location or not spec.origin or self.moved(spec.origin) == spec.origin:
            return spec
        file = self.moved(spec.origin)
        if not Path(file).exists():
            raise ModuleNotFoundError("No module named " + repr(name), name=name)
        folders = spec.submodule_search_locations and [self.moved(each) for each in spec.submodule_search_locations]
        return importlib.util.spec_from_file_location(name, file, submodule_search_locations=folders)


def _installed_from(project: str) -> "list[str]":
    """The folder of the project's editable install, which may be another checkout of it."""
    from urllib.parse import unquote

    folders = []
    for packages in sys.path if project else ():
        for record in Path(packages).glob("*.dist-info/direct_url.json"):
            if record.parent.name.partition("-")[0].lower().replace(".", "_") == project:
                with contextlib.suppress(OSError, ValueError, KeyError):
                    origin = json.loads(record.read_text())
                    if origin["dir_info"]["editable"]:
                        folders.append(os.path.realpath(unquote(origin["url"][len("file://") :])))
    return folders


def _listed_folders() -> "list[str]":
    """Those in .pth files. Python leaves out the ones that a sandbox hides."""
    lines = []
    for file in (file for packages in sys.path for file in Path(packages).glob("*.pth")):
        with contextlib.suppress(OSError, ValueError):
            lines += file.read_text().splitlines()
    return [line.rstrip() for line in lines if line.startswith(os.sep)]


def _checkouts_among(folders: "list[str]", trees: "list[str]") -> "list[str]":
    """An install may be a bare .pth file, with no name. It leads to this project if that has all of its packages."""
    found = []
    for folder in map(Path, folders):
        packages = list(folder.glob("*/__init__.py"))
        for root in (folder, folder.parent) if packages else ():
            if any(all(Path(tree, file.relative_to(root)).exists() for file in packages) for tree in trees):
                found.append(os.path.realpath(str(root)))
    return found


def _note(notes: Path, tool: str, version: object) -> None:
    with contextlib.suppress(OSError), notes.open("a") as file:
        file.write(tool + "=" + str(version) + "\n")


def _note_pytest(notes: Path) -> None:
    if "pytest" in sys.modules:
        _note(notes, "pytest", getattr(sys.modules["pytest"], "__version__", "unknown"))


def _run_the_hidden_one(own_folder: str) -> None:
    """A system or a project may have a `sitecustomize` of its own."""
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", [x for x in sys.path if x != own_folder])
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


def _start(folder: Path) -> None:
    sys.pycache_prefix = None  # It is set to catch the Pythons that do not run this.
    trees = json.loads((folder / "trees.json").read_text())
    listed, original, copy = _listed_folders(), trees["original"], trees["copy"]
    checkouts = [*_installed_from(trees["project"]), original, *_checkouts_among(listed, [original, copy])]
    redirect = Redirect(checkouts, copy)
    hidden = [entry for entry in listed if entry not in sys.path and redirect.moved(entry) != entry]
    sys.path[:] = [redirect.moved(entry) for entry in sys.path + hidden]
    sys.meta_path.insert(0, redirect)  # type: ignore[arg-type]
    notes = folder / "versions"
    _note(notes, "python3", ".".join(map(str, sys.version_info[:3])))
    atexit.register(_note_pytest, notes)
    _run_the_hidden_one(str(folder))


# A project may keep a whole interpreter in its folder.
_STANDARD_LIBRARY = str(Path(os.__file__).resolve().parent) + os.sep

if __name__ == "sitecustomize":
    _start(Path(__file__).parent)
