"""The question file: one JSON object a line. docs/benchmarks.md describes the fields."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any

import msgspec

from qa_engine.answer import Status
from qa_engine.errors import InputError

TODAY = date(2026, 12, 1)
FROZEN = Path(__file__).parent / "questions" / "frozen.jsonl"


class Gold(msgspec.Struct, kw_only=True, omit_defaults=True):
    ids: list[str] | None = None
    values: list[Any] | None = None


class Question(msgspec.Struct, kw_only=True, omit_defaults=True):
    """Each of `paths` is a node's id, then the steps that every item's evidence must hold from there."""

    id: str
    question: str
    kind: str
    status: list[Status]
    ids: list[str] | None = None
    values: list[Any] | None = None
    ordered: bool = False
    also: list[Gold] = []
    anchors: list[str] = []
    paths: list[list[str]] = []
    asker: str | None = msgspec.field(default=None, name="as")

    def __post_init__(self) -> None:
        if not self.status:
            raise ValueError("`status` is empty")
        if "answered" in self.status and self.ids is None and self.values is None and not self.also:
            raise ValueError("a question that may be answered needs `ids` or `values`")
        if any(len(path) < 2 for path in self.paths):
            raise ValueError("a path is an id and at least one step")


def read_questions(path: Path) -> list[Question]:
    questions = []
    for number, line in enumerate(path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        if line.strip():
            try:
                questions.append(msgspec.json.decode(line, type=Question))
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                raise InputError(f"{path}, line {number}: {error}") from error
    if not questions:
        raise InputError(f"{path}: there are no questions in it")
    return questions


def encode_questions(questions: Iterable[Question]) -> bytes:
    return msgspec.json.Encoder().encode_lines(questions)
