"""Finds the files of the top-level `grammar` folder, which the wheel installs inside this package."""

from importlib import import_module
from pathlib import Path


def grammar_file(name: str) -> Path:
    return Path(str(import_module("qa_engine.grammar").__file__)).with_name(name)


def grammar_files(pattern: str) -> list[Path]:
    return sorted(grammar_file("english.toml").parent.glob(pattern))
