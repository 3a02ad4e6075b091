"""Graph files: JSON Lines as Neo4j's `apoc.export.json` writes them."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import msgspec

from qa_engine.errors import InputError
from qa_engine.graph.records import Edge, Node, Progress, Record, no_progress
from qa_engine.graph.writing.validation import shown
from qa_engine.text import unicode_encoding_of

LONGEST_LINE = 16 * 2**20
# Merges can grow a node past that, up to the 512 MB that the server takes at once, and its export must load again.
LONGEST_EXPORTED_LINE = 2**30
_AS_EXPORTED = ('{"type":"node","id":', '{"type":"relationship","label":')
_SAMPLE_BYTES = 4096
_LINES_PER_PROGRESS = 5000
_EXPECTED = 'A graph file has one JSON object a line, with "type": "node" or "relationship".'


class _End(msgspec.Struct, gc=False):
    id: str | int


class _NodeLine(msgspec.Struct, tag="node", gc=False):
    id: str | int
    labels: tuple[str, ...] = ()
    properties: dict[str, Any] | None = None
    synthetic: bool = False


class _EdgeLine(msgspec.Struct, tag="relationship", gc=False):
    label: str
    start: _End
    end: _End
    properties: dict[str, Any] | None = None


_decoder: msgspec.json.Decoder[_NodeLine | _EdgeLine] = msgspec.json.Decoder(_NodeLine | _EdgeLine)
_sorting_encoder = msgspec.json.Encoder(order="deterministic")


class GraphFile:
    """Iterates over a stream's records with their line numbers. It checks syntax, and knows no schema."""

    def __init__(self, stream: IO[bytes], size: int | None = None, progress: Progress = no_progress) -> None:
        self.synthetic = False  # whether a node read so far is marked so
        self._stream, self._size, self._progress = stream, size, progress

    def __iter__(self) -> Iterator[tuple[int, Record]]:
        number = 0
        with _as_text(self._stream) as text:
            try:
                while line := text.readline(LONGEST_LINE):
                    number += 1
                    if number % _LINES_PER_PROGRESS == 0:
                        self._progress("Checking", self._stream.tell() if self._size else number, self._size)
                    if len(line) == LONGEST_LINE and not line.endswith("\n"):
                        line = _whole_line(line, text, number)
                    # Files joined with `cat` have a byte order mark each, and DOS ends a file with Ctrl-Z.
                    if line := line.strip(" \t\n\ufeff\x1a\xa0"):
                        yield number, self._record(line, number)
            except UnicodeError:
                raise InputError(f"after line {number}: the file is not valid {text.encoding.upper()}.") from None

    def _record(self, line: str, number: int) -> Record:
        try:
            parsed = _decoder.decode(line)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise InputError(f"line {number}: {_problem(line, error)}") from None
        if isinstance(parsed, _EdgeLine):
            return Edge(str(parsed.start.id), parsed.label, str(parsed.end.id), parsed.properties or {})
        self.synthetic |= parsed.synthetic
        labels = parsed.labels if len(parsed.labels) < 2 else tuple(dict.fromkeys(parsed.labels))
        return Node(str(parsed.id), labels, parsed.properties or {})


def _whole_line(start: str, text: IO[str], number: int) -> str:
    """Anything but a line of an export is refused at once, as it may be a whole file of some other kind."""
    longest = LONGEST_EXPORTED_LINE if start.startswith(_AS_EXPORTED) else LONGEST_LINE
    line = start + text.readline(longest - len(start))
    if len(line) == longest:
        raise InputError(f"line {number}: it is longer than {longest // 2**20:,} million characters.")
    return line


@contextmanager
def open_graph_file(path: str | Path, progress: Progress = no_progress) -> Iterator[GraphFile]:
    """Open a file, or standard input for "-". An error that names a line gains the file's name."""
    from_input = str(path) == "-"
    try:
        stream = sys.stdin.buffer if from_input else Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        size = os.fstat(stream.fileno()).st_size if not from_input and stream.seekable() else None
        yield GraphFile(stream, size, progress)
    except InputError as error:
        if not re.match(r"(after )?line \d", str(error)):
            raise
        raise InputError(f"{'standard input' if from_input else path}, {error}") from None
    finally:
        if not from_input:
            stream.close()


def read_graph_file(path: str | Path) -> Iterator[tuple[int, Record]]:
    with open_graph_file(path) as records:
        yield from records


def encode_record(record: Record, synthetic: bool = False) -> bytes:
    """One line. The same record always gives the same bytes."""
    line: dict[str, Any]
    if isinstance(record, Node):
        line = {"type": "node", "id": record.id, "labels": record.labels}
    else:
        line = {"type": "relationship", "label": record.type, "start": {"id": record.start}, "end": {"id": record.end}}
    line["properties"] = msgspec.Raw(_sorting_encoder.encode(record.properties))
    if synthetic and isinstance(record, Node):
        line["synthetic"] = True
    return msgspec.json.encode(line) + b"\n"


@contextmanager
def _as_text(stream: IO[bytes]) -> Iterator[io.TextIOWrapper]:
    start = stream.peek(_SAMPLE_BYTES)[:_SAMPLE_BYTES]  # type: ignore[attr-defined]
    if start.startswith((b"\x1f\x8b", b"PK\x03\x04")):
        raise InputError("line 1: this is a compressed file. Unpack it first; for a backup, use `qa restore`.")
    # JSON is always Unicode. Undecodable UTF-8 gets through as surrogates, so that the error can name its line.
    encoding = unicode_encoding_of(start)
    text = io.TextIOWrapper(stream, encoding, "surrogateescape" if encoding == "utf-8" else "strict")
    try:
        yield text
    finally:
        if not stream.closed:
            text.detach()


def _problem(line: str, error: Exception) -> str:
    if isinstance(error, UnicodeError):
        return "it is not valid UTF-8. Save the file as UTF-8."
    if isinstance(error, RecursionError):
        return "it is nested too deeply."
    if re.search(r"\\ud[89ab]..(?!\\ud[c-f])", line, re.IGNORECASE):
        return "it has a \\u escape that is half of a surrogate pair."
    if line.startswith("["):
        return f"this is a JSON array. {_EXPECTED} `jq -c '.[]'` converts one."
    if isinstance(error, msgspec.ValidationError):
        detail = str(error)[:200].replace("`$.", "`")
        return f"{detail}. {_EXPECTED}" if "`type`" in detail or "Expected `object`" in detail else f"{detail}."
    return f"{str(error).replace('Input data was truncated', 'the JSON is cut short')}: {shown(line)}. {_EXPECTED}"
