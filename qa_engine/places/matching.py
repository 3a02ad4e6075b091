"""Matches the words of a text against paths, packages, libraries, releases and commits."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum

import msgspec

from qa_engine.english import english
from qa_engine.graph.storage.place_keys import (
    CITED,
    SHORT_HASH,
    STEM,
    WHOLE,
    WORD,
    ending_key,
    segments_of,
    spellings,
    stems_of,
    without_extension,
)
from qa_engine.graph.tenant import Tenant
from qa_engine.naming import name_key, words_of
from qa_engine.places.lookup import Entries, Place, look_up

_LONGEST_RUN = 5  # words
_MOST_INSIDE = 5_000  # files of one name among which "in PLACE" chooses
_WORD = re.compile(r"""["“`]([^"”`]+)["”`]|[(\['‘]*([^\s"“”`]+?)(?:['’]s?)?[?!,;:.)\]]*(?![^\s"“”`])""")
_SPELT_OUT = re.compile(r"[/\\@:]|\.\w|\w[-_]\w|[a-z][A-Z]")
_HASH = re.compile(r"(?=.*\d)[0-9a-f]{7,64}")
_NUMBERED = re.compile(r"(?:#|pr ?#?|pull request #?|mr !?|!)(\d+)")
_INSIDE = re.compile(r"\s+(?:file |folder |directory )?(?:in|of|under|inside|within|for|from)\s+(?:the\s+)?|['’]s?\s+")
_ROOT = re.compile(r"\b(?:root|top[- ]level)\s+$", re.IGNORECASE)
# A path with one of these is seldom meant unless it is said.
_SIDE_FOLDERS = frozenset(
    stems_of("test testdata fixture example sample doc documentation website vendor mock snapshot benchmark e2e")
)
_PRECEDENCE = {"Project": 0, "Folder": 1, "File": 2, "Library": 3, "Release": 4, "Commit": 5}


class Closeness(IntEnum):
    WHOLE = 0
    ENDING = 1
    ENDING_IN_WORDS = 2  # "the AWS provider" for provider/aws
    STEM = 3  # a file without its extension
    SCATTERED = 4  # the last part of the path, and words from anywhere above it
    PART = 5  # some words of the last part


class Run(msgspec.Struct, frozen=True):
    """Words that stand together in the text."""

    start: int
    end: int
    text: str
    spelt_out: bool  # written as code is: quoted, or with a slash, a dot, a hyphen or a capital inside

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end


class Match(msgspec.Struct, frozen=True):
    """The things of one label that a run fits best."""

    run: Run
    places: tuple[Place, ...]
    closeness: Closeness
    outranked: bool = False  # a thing of another label fits better, or takes precedence
    together: bool = False  # it means all of them


class Matches(msgspec.Struct):
    found: list[Match]
    repositories: list[Place]


def match_places(tenant: Tenant, text: str, is_ordinary: Callable[[Run], bool] = lambda run: False) -> Matches:
    """A run that `is_ordinary`, such as "owners", is matched only against the whole of a name or its end."""
    runs = list(_runs(text))
    words = {word for run in runs if _is_in_words(run) and not is_ordinary(run) for word in stems_of(run.text)}
    entries = look_up(tenant, {key for run in runs for key in _keys(run)}, {WORD + word for word in words})
    found = [match for run in runs for match in _ranked(run, _fits(run, entries, is_ordinary(run)))]
    found += [match for run in runs for match in _cited(run, entries)]
    return Matches([*found, *_inside(tenant, text, found, entries.repositories)], entries.repositories)


def named_places(tenant: Tenant, name: str) -> list[Place]:
    """What one name fits best. More than one means that it is ambiguous."""
    name = name.strip()
    run = Run(0, len(name), name, bool(_SPELT_OUT.search(name)))
    entries = look_up(tenant, _keys(run), [WORD + word for word in stems_of(name)])
    matches = (x for x in _ranked(run, _fits(run, entries, ordinary=False)) if not x.outranked)
    return next((list(x.places) for x in matches if x.closeness < Closeness.PART), [])


def _runs(text: str) -> Iterator[Run]:
    found = [(x.span(x.lastindex or 0), x.lastindex == 1) for x in _WORD.finditer(text)]
    function_words = english().function_words
    for first, ((start, _), quoted) in enumerate(found):
        previous = start
        for (word_start, end), in_quotes in found[first : first + _LONGEST_RUN]:
            if text[previous:word_start].strip() or (in_quotes and word_start > start):
                break
            previous, said = end, text[start:end]
            ends = (*words_of(said)[:1], *words_of(said)[-1:])
            spelt_out = quoted or (" " not in said and bool(_SPELT_OUT.search(said)))
            if ends and (spelt_out or "/" in said or function_words.isdisjoint(ends)):
                yield Run(start, end, said, spelt_out)
            if quoted:
                break


def _is_in_words(run: Run) -> bool:
    """A path is matched as it is typed: `api/v3` is not `v3/api`, nor `bridge-api` a part of `bridge-status-api`."""
    return not run.spelt_out and "/" not in run.text and english().function_words.isdisjoint(words_of(run.text))


def _segments(run: Run) -> list[str]:
    return segments_of(run.text.replace("\\", "/").removesuffix("/**").removesuffix("/*"))


def _keys(run: Run) -> Iterator[str]:
    segments, lowered = _segments(run), run.text.lower()
    yield from (WHOLE + name_key("/".join(segments)), ending_key(segments), STEM + name_key(run.text))
    if segments[1:]:
        yield from (WHOLE + name_key("/".join(segments[1:])), STEM + name_key(segments[-1]))
    if _HASH.fullmatch(lowered):
        yield WHOLE + lowered[:SHORT_HASH]
    if numbered := _NUMBERED.fullmatch(lowered):
        yield CITED + numbered[1]


def _cited(run: Run, entries: Entries) -> Iterator[Match]:
    """A pull request stands for the commits that it brought in."""
    if (numbered := _NUMBERED.fullmatch(run.text.lower())) and (commits := entries.keys[CITED + numbered[1]]):
        one_repository = len({commit.repository for commit in commits}) == 1
        yield Match(run, tuple(commits), Closeness.WHOLE, together=one_repository)


def _fits(run: Run, entries: Entries, ordinary: bool) -> dict[Place, Closeness]:
    fits: dict[Place, Closeness] = {}
    pool = [place for key in _keys(run) if not key.startswith(CITED) for place in entries.keys[key]]
    for place in dict.fromkeys(pool):
        closeness = _as_typed(run, place)
        if closeness is not None and not (ordinary and place.label == "File"):
            fits[place] = closeness
    if _is_in_words(run) and not ordinary:
        said = stems_of(run.text)
        pool = [place for word in said for place in entries.words[WORD + word]]
        pool += [place for part in _parts(run) for place in entries.keys[STEM + name_key(part)]]
        for place in dict.fromkeys(pool):
            if place not in fits and (closeness := _in_words(said, place)) is not None:
                fits[place] = closeness
    return fits


def _parts(run: Run) -> Iterator[str]:
    words = run.text.split()
    return (" ".join(words[i:j]) for i in range(len(words)) for j in range(i + 1, len(words) + 1))


def _as_typed(run: Run, place: Place) -> Closeness | None:
    if place.label == "Commit":
        return Closeness.WHOLE if place.commit.startswith(run.text.lower()) else None
    typed = _segments(run)
    names = [segments_of(x) for x in spellings(place.label, place.node.name, list(place.aliases), place.path)]
    in_repository = [place.repository.rpartition("/")[2], *segments_of(place.path)] if place.path else []
    if any(_same(typed, name) for name in (*names, in_repository)):
        return Closeness.WHOLE
    if run.text.startswith(("/", "./")) or place.node.name.startswith("@types/"):
        return None
    if any(_same(typed, name[-len(typed) :]) for name in names):
        return Closeness.ENDING
    *folders, file = segments_of(place.path) or [""]
    if place.label == "File" and _same(typed, [*folders, without_extension(file)][-len(typed) :]):
        # Capitals inside a word, as in a class's name, are the file's own spelling.
        is_class = typed[-1] == without_extension(file) and re.search("[a-z][A-Z]", typed[-1])
        return Closeness.WHOLE if is_class else Closeness.STEM
    return None


def _same(typed: list[str], segments: list[str]) -> bool:
    return bool(typed) and len(typed) == len(segments) and list(map(name_key, typed)) == list(map(name_key, segments))


def _in_words(said: list[str], place: Place) -> Closeness | None:
    path = without_extension(place.path) if place.label == "File" else place.path
    names = spellings(place.label, path if place.label == "File" else place.node.name, list(place.aliases), path)
    return min(filter(None, (_words_fit(set(said), name, place) for name in names)), default=None)


def _words_fit(said: set[str], name: str, place: Place) -> Closeness | None:
    *above, last = [set(stems_of(segment)) for segment in segments_of(name)] or [set()]
    context = set(stems_of(place.repository.rpartition("/")[2])).union(*above)
    if said.isdisjoint(last) or not said <= last | context:
        return None
    # "The mail plugin" is plugins/acme-plugins-mail: what the folders above say need not be said again.
    own = last - context or last
    if not own <= said:
        return Closeness.PART if place.label != "File" and not own.isdisjoint(said) else None
    is_ending = said <= last.union(*above[-1:]) and place.label != "File"
    return Closeness.ENDING_IN_WORDS if is_ending else Closeness.SCATTERED


def _ranked(run: Run, fits: dict[Place, Closeness]) -> Iterator[Match]:
    by_label: dict[str, list[Place]] = defaultdict(list)
    for place in fits:
        by_label[place.label].append(place)
    ranks = {label: min(_rank(run, x, fits[x]) for x in places) for label, places in by_label.items()}
    # A library does not outrank a folder: no question can be asked of both.
    paths = [(rank, _PRECEDENCE[label]) for label, rank in ranks.items() if label in ("Project", "Folder", "File")]
    for label in sorted(by_label, key=lambda label: (ranks[label], _PRECEDENCE[label])):
        best = tuple(x for x in by_label[label] if _rank(run, x, fits[x]) == ranks[label])
        rivals = paths if label in ("Folder", "File") else [x for x in paths if x[1] == 0]
        if label == "Project":
            rivals = [*paths, *([(ranks["Library"], 3)] if "Library" in ranks else [])]
        outranked = min(rivals, default=(ranks[label], 9)) < (ranks[label], _PRECEDENCE[label])
        yield Match(run, best, fits[best[0]], outranked)


def _rank(run: Run, place: Place, closeness: Closeness) -> tuple[bool, bool, Closeness, bool, bool]:
    """Lower is better."""
    aside = False
    if closeness != Closeness.WHOLE and not run.spelt_out:
        above = {word for segment in segments_of(place.path)[:-1] for word in stems_of(segment)}
        aside = not _SIDE_FOLDERS.isdisjoint(above - set(stems_of(run.text)))
    typed = run.text.strip("/")
    respelt = run.spelt_out and not any(typed in name for name in (place.node.name, place.path, *place.aliases))
    by_alias = place.label == "Library" and name_key(typed) != name_key(place.node.name)
    return closeness == Closeness.PART, aside, closeness, respelt, by_alias


def _inside(tenant: Tenant, text: str, found: Sequence[Match], repositories: list[Place]) -> Iterator[Match]:
    """ "The go.mod in shop" and "billing's README": the one directly there, or failing that those below."""
    holders = [(x.run, x.places) for x in found if not x.outranked and x.closeness < Closeness.PART]
    holders = [(run, places) for run, places in holders if places[0].label in ("Project", "Folder")]
    holders += [(run, named) for run in _runs(text) if (named := _repositories_named(run, repositories))]
    for inner in (x for x in found if x.closeness <= Closeness.STEM and x.places[0].label in ("File", "Folder")):
        if root := _ROOT.search(text, 0, inner.run.start):
            yield from _held(tenant, text, inner, (root.start(), inner.run.end), repositories)
        for run, places in holders:
            between = text[min(run.end, inner.run.end) : max(run.start, inner.run.start)]
            is_before = run.end < inner.run.start
            joined = _INSIDE.fullmatch(between) and between.startswith(("'", "’")) == is_before
            if joined or (is_before and between == " " and inner.places[0].label == "File"):
                span = (min(run.start, inner.run.start), max(run.end, inner.run.end))
                yield from _held(tenant, text, inner, span, places)


def _repositories_named(run: Run, repositories: list[Place]) -> tuple[Place, ...]:
    key = name_key(run.text)
    return tuple(x for x in repositories if key in map(name_key, (x.node.name, *x.aliases)))


def _held(tenant: Tenant, text: str, inner: Match, span: tuple[int, int], holders: Iterable[Place]) -> Iterator[Match]:
    label = inner.places[0].label
    named = look_up(tenant, set(_keys(inner.run)), most=_MOST_INSIDE)
    pool = [
        x for x in _fits(inner.run, named, ordinary=False) if x.label == label and _as_typed(inner.run, x) is not None
    ]
    depth = len(_segments(inner.run))
    direct, below = [], []
    for holder in holders:
        prefix = f"{holder.path}/".lstrip("/")
        inside = [x for x in pool if x.repository == holder.repository and x.path.startswith(prefix)]
        direct += [x for x in inside if len(segments_of(x.path[len(prefix) :])) == depth]
        below += inside
    if places := tuple(dict.fromkeys(direct or below)):
        yield Match(Run(*span, text[slice(*span)], inner.run.spelt_out), places, Closeness.WHOLE, inner.outranked)
