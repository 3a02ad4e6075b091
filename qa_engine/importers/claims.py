"""What a reader yields: a source's own statements, before they are joined with those of other sources.

Claims are stored on the nodes that they make, so later releases must go on reading every field here.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from qa_engine.errors import InputError
from qa_engine.graph.records import Progress, no_progress
from qa_engine.importers.history.bulk import Bulk
from qa_engine.importers.inputs import Inputs
from qa_engine.marks import PART_MARK
from qa_engine.masking import mask_secrets
from qa_engine.naming import name_key

# How well a source knows a thing. The best claim names the node.
REFERRED_TO, SEEN, DEFINED, CHOSEN_BY_USER = range(4)

LONGEST_NAME = 10_000
LONGEST_ALIAS = 300
BROKEN_FILES = "broken files (what they gave before is kept)"
BROKEN_RECORDS = "broken records (what they gave before is kept)"

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class Link(msgspec.Struct, omit_defaults=True):
    type: str
    other: str  # the `ref` of a claim of the same source, or `reference(label, key)` for one of any source
    properties: dict[str, Any]
    inward: bool = False


class Claim(msgspec.Struct, omit_defaults=True):
    """All that one source says about one thing."""

    origin: str
    label: str
    ref: str
    properties: dict[str, Any]
    keys: list[str] = []  # "family:value"; claims that share one are about the same thing
    names: list[str] = []  # exact names; they join claims only where no two have different keys of one family
    also_called: list[str] = []  # from an alias file: takes in whoever has this name and no address
    links: list[Link] = []
    text: str = ""  # all that it says, word for word
    gist: str | None = None  # what is searched for mentions, if not the text; also for what a later import brings
    rank: int = SEEN
    version: str = ""  # a ticket's last update: of two exports, the later one is believed
    instead: tuple[str, str] | None = None  # the label is a guess: take this one if a source has this name for it

    def link(self, type_: str, other: "Claim | str", source: str, *, inward: bool = False, **properties: Any) -> None:
        ref = other if isinstance(other, str) else other.ref
        self.links.append(Link(type_, ref, _storable({"source": source, **properties}), inward))

    def say(self, *parts: str, gist: str | None = None) -> None:
        """Sets the text, from such parts as a description and its comments."""
        whole = "\n\n".join(part for part in parts if part.strip())
        self.text = mask_secrets(clean(whole))
        self.gist = None if gist is None or gist == whole else mask_secrets(clean(gist))
        # These are taken from the text, and only then can they hold a secret.
        for key in ("name", "rationale", "description") if self.text != whole else ():
            if key in self.properties:
                self.properties[key] = mask_secrets(self.properties[key])


class NeedsOptionError(InputError):
    """A record can be read in two ways, and an option says which. To skip the record would only hide that."""


@dataclass(frozen=True)
class OddRecord:
    origin: str
    place: str
    values: tuple[str, ...]  # as far as they could be read, to tell which earlier claims were its own


@dataclass(frozen=True)
class Options:
    source: str | None = None
    date_order: str | None = None
    private: bool = False
    # True when the kind was found rather than asked for: one broken file then does not stop the rest.
    tolerant: bool = False
    progress: Progress = no_progress
    inputs: Inputs = field(default_factory=Inputs)
    # The memos of a source's records in bulk, by which it reads only what is new.
    recall: Callable[[str], dict[str, str]] = lambda _source: {}
    origins: Callable[[str], set[str]] = lambda _source: set()  # those of a source's stored claims
    # In a sync, the git source adds the files that have not changed since they were read. Otherwise None.
    settled: set[Path] | None = None


@dataclass
class Findings:
    """The claims of one source. They replace all that it claimed before."""

    name: str
    claims: dict[tuple[str, str], Claim] = field(default_factory=dict)
    skipped: dict[str, list[str]] = field(default_factory=dict)  # reason -> places
    unread: set[str] = field(default_factory=set)  # the parts that are broken or unchanged: their claims stay
    odd: list[OddRecord] = field(default_factory=list)
    bulk: Bulk | None = None
    # Given an earlier claim of a kind that the source no longer makes, what stands for it now: a claim, or a bulk id.
    successors: "Callable[[Claim], str | Claim | None] | None" = None
    notes: list[str] = field(default_factory=list)
    audits: list[Callable[[], None]] = field(default_factory=list)  # run after the reader, to report what it left
    origin: str = ""
    _statements: int = 0

    def __post_init__(self) -> None:
        self.name = self.origin = clean(self.name)

    def enter(self, file: str) -> None:
        """Makes the claims that follow a file's own, so that the file and its folders can be imported alone too."""
        part = f"{self.name.partition(PART_MARK)[0]}{PART_MARK}{clean(file)}"
        self.origin = part if covers(self.name, part) else self.name

    def keep(self, file: str) -> None:
        """What the file gave before stays, without being read again."""
        self.enter(file)
        self.unread.add(self.origin)

    @contextmanager
    def reading(self, file: str, options: Options) -> Iterator[None]:
        """Enters a file. If it is broken, a tolerant import says so and keeps what the file gave before."""
        self.enter(file)
        try:
            yield
        except InputError as error:
            if not options.tolerant:
                raise
            self.unread.add(self.origin)
            self.skip(BROKEN_FILES, str(error))

    @contextmanager
    def record(self, place: str, values: Iterable[str] = ()) -> Iterator[None]:
        """Reads one row, line or item, which then shows in a claim or in the report.

        If it is broken, the import goes on, and keeps what it gave before: the claims that its `values` name.
        """
        known, statements = len(self.claims), self._statements
        try:
            yield
        except NeedsOptionError:
            raise
        except (InputError, TypeError, ValueError, LookupError, AttributeError) as error:
            while len(self.claims) > known:
                self.claims.popitem()
            is_ours = isinstance(error, InputError)
            self.broken(place, str(error) if is_ours else f"{place}: a value has the wrong form ({error}).", values)
        if statements == self._statements:
            self.skip("records that state nothing", place)

    def broken(self, place: str, message: str, values: Iterable[str] = ()) -> None:
        self.odd.append(OddRecord(self.origin, clean(place), tuple(filter(None, values))))
        self.skip(BROKEN_RECORDS, message)

    def skip(self, reason: str, place: str) -> None:
        self._statements += 1
        self.skipped.setdefault(reason, []).append(clean(place))

    def add(
        self,
        label: str,
        name: str,
        source: str,
        *,
        keys: Iterable[str] = (),
        names: Iterable[str] = (),
        rank: int = SEEN,
        **properties: Any,
    ) -> Claim:
        """States a thing, or adds to what was stated under the same first key (without keys, the same first name)."""
        self._statements += 1
        all_keys, all_names = [clean(key) for key in keys], [clean(each) for each in names]
        ref = reference(label, all_keys[0] if all_keys else f"name:{all_names[0]}")
        stated = _storable({"name": one_line(name, LONGEST_NAME) or "(untitled)", "source": source, **properties})
        claim = self.claims.setdefault((self.origin, ref), Claim(self.origin, label, ref, {}, rank=rank))
        claim.properties = {**claim.properties, **stated} if rank > claim.rank else {**stated, **claim.properties}
        claim.rank = max(rank, claim.rank)
        claim.keys = list(dict.fromkeys([*claim.keys, *all_keys]))
        claim.names = list(dict.fromkeys([*claim.names, *all_names]))
        return claim

    def topic(self, name: str, source: str) -> Claim:
        return self.add("Topic", name, source, keys=[f"topic:{exact_name(name)}"])


def reference(label: str, key: str) -> str:
    return f"{label}/{clean(key)}"


def covers(source: str, origin: str) -> bool:
    """Whether an import of `source` replaces what `origin` claimed."""
    return origin == source or origin.startswith(source + ("/" if PART_MARK in source else PART_MARK))


def exact_name(name: str) -> str:
    """A name without case, accents, spacing or punctuation, unless that is all there is to it."""
    return name_key(name) or name.strip()


def clean(text: str) -> str:
    return text if text.isascii() and "\0" not in text else _UNSTORABLE.sub("\ufffd", text)


def one_line(text: str, longest: int = LONGEST_ALIAS) -> str:
    line = " ".join(clean(text).split())
    if len(line) <= longest:
        return line
    head = line[: longest - 1]
    return (head.rpartition(" ")[0] or head) + "…"


def _storable(properties: dict[str, Any]) -> dict[str, Any]:
    stored: dict[str, Any] = {}
    for key, value in properties.items():
        if isinstance(value, str):
            value = " ".join(clean(value).split())
        elif isinstance(value, list):
            value = list(dict.fromkeys(filter(None, map(one_line, value))))
        if value not in (None, "", []):
            stored[key] = value
    return stored
