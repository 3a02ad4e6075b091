"""Matches the words of a text against paths, packages, libraries, releases and commits."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import msgspec
from msgspec.structs import replace

from qa_engine.english import english
from qa_engine.graph.storage.place_keys import (
    CITED,
    SHORT_HASH,
    STEM,
    WHOLE,
    WORD,
    ending_key,
    segments_of,
)
from qa_engine.graph.tenant import Tenant
from qa_engine.naming import name_key, words_of
from qa_engine.places.fitting import Closeness, Run, as_typed, in_words, plainest, rank_of, unsaid_words
from qa_engine.places.lookup import Place, key_of, look_up, repositories_of, stems_in

_LONGEST_RUN = 5  # words
_COMMON = 5  # packages with one word in their names, which then tells none apart
_MANY = 12  # packages that some words fit, of which they then shorten none
_MOST_INSIDE = 5_000  # files of one name among which "in PLACE" chooses
_WORD = re.compile(r"""["“`]([^"”`]+)["”`]|[(\['‘]*([^\s"“”`]+?)(?:['’]s?)?[?!,;:.)\]]*(?![^\s"“”`])""")
_RANGE = re.compile(r"(?<=\d)\.\.(?=\w)")  # v1.0..v1.1
_SPELT_OUT = re.compile(r"[/\\@:]|\.\w|\w[-_]\w|[a-z][A-Z]")
_HASH = re.compile(r"(?=.*\d)[0-9a-f]{7,64}")
_NUMBERED = re.compile(r"(?:#|pr ?#?|pull request #?|mr !?|!)(\d+)")
_INSIDE = re.compile(
    r"\s+(?:(?:file|folder|directory|module|submodule|package) )?(?:in|of|under|inside|within|for|from)\s+(?:the\s+)?"
    r"|['’]s?\s+"
)
_ROOT = re.compile(r"\b(?:root|top[- ]level)\s+$", re.IGNORECASE)
_GLOSS = re.compile(r"\bthe ((?:(?!the )[\w-]+ ){1,5})\(`?$", re.IGNORECASE)
_MANIFESTS = (
    "package.json",
    "go.mod",
    "pyproject.toml",
    "Cargo.toml",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "Chart.yaml",
)
_PRECEDENCE = {"Project": 0, "Folder": 1, "File": 2, "Library": 3, "Release": 4, "Commit": 5}

Holders = dict[str, list[Place]]  # of each index entry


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
    weighed: set[str]  # the ids of all that some words fit, also where others fit better


def match_places(tenant: Tenant, text: str, is_ordinary: Callable[[Run], bool] = lambda run: False) -> Matches:
    """A run that `is_ordinary`, such as "owners", is matched only against the whole of a name or its end."""
    runs = list(_runs(text))
    keyed, fits = _fitting(tenant, runs, {run for run in runs if is_ordinary(run)})
    repositories = repositories_of(tenant)
    found = [match for run, fitting in fits.items() if fitting for match in _ranked(run, fitting)]
    found += [match for run in runs for match in _cited(run, keyed)]
    found += list(_inside(tenant, text, runs, found, repositories))
    found += [*_glossed(text, found), *_of_manifests(tenant, found, repositories)]
    return Matches(found, repositories, {x.node.id for fitting in fits.values() for x in fitting})


def named_places(tenant: Tenant, name: str) -> list[Place]:
    """What one name fits best. More than one means that it is ambiguous."""
    name = name.strip()
    run = Run(0, len(name), name, bool(_SPELT_OUT.search(name)))
    matches = (x for x in _ranked(run, _fitting(tenant, [run], set())[1][run]) if not x.outranked)
    return next((list(x.places) for x in matches if x.closeness < Closeness.PART), [])


def _runs(text: str) -> Iterator[Run]:
    found = [(x.span(x.lastindex or 0), x.lastindex == 1) for x in _WORD.finditer(_RANGE.sub("  ", text))]
    function_words = english().function_words
    for first, ((start, _), quoted) in enumerate(found):
        previous = start
        for (word_start, end), in_quotes in found[first : first + _LONGEST_RUN]:
            if text[previous:word_start].strip() or (in_quotes and word_start > start):
                break
            previous, said = end, text[start:end]
            words = words_of(said)
            ends = (*words[:1], *words[-1:])
            spelt_out = quoted or (" " not in said and bool(_SPELT_OUT.search(said)))
            if ends and (spelt_out or "/" in said or function_words.isdisjoint(ends)):
                yield Run(start, end, said, spelt_out)
            if quoted:
                break


def _keys(run: Run) -> Iterator[str]:
    segments, lowered = run.segments, run.text.lower()
    yield from (WHOLE + key_of("/".join(segments)), ending_key(segments), STEM + run.key)
    if segments[1:]:
        yield from (WHOLE + name_key("/".join(segments[1:])), STEM + name_key(segments[-1]))
    if _HASH.fullmatch(lowered):
        yield WHOLE + lowered[:SHORT_HASH]
    if numbered := _NUMBERED.fullmatch(lowered):
        yield CITED + numbered[1]


def _cited(run: Run, keyed: Holders) -> Iterator[Match]:
    """A pull request stands for the commits that it brought in."""
    if (numbered := _NUMBERED.fullmatch(run.text.lower())) and (commits := keyed[CITED + numbered[1]]):
        one_repository = len({commit.repository for commit in commits}) == 1
        yield Match(run, tuple(commits), Closeness.WHOLE, together=one_repository)


def _fitting(tenant: Tenant, runs: list[Run], ordinary: set[Run]) -> tuple[Holders, dict[Run, dict[Place, Closeness]]]:
    worded = [run for run in runs if run.may_be_shortened and run not in ordinary]
    keys = {run: list(_keys(run)) for run in runs}
    keyed = look_up(tenant, "_keys", set().union(*keys.values()))
    fits = {run: _fits_as_typed(run, keys[run], keyed, run in ordinary) for run in runs}
    by_word = look_up(tenant, "_words", {WORD + word for run in worded for said in run.wordings for word in said})
    # What is spelt out and exists is nothing else.
    pools = {run: _pool(run, keyed, by_word) for run in worded if run.is_in_words or not fits[run]}
    common = _common_words(tenant, pools, by_word)
    for run, pool in pools.items():
        found = ((place, in_words(run, place, common)) for place in pool if place not in fits[run])
        fits[run] |= {place: closeness for place, closeness in found if closeness is not None}
    return keyed, fits


def _fits_as_typed(run: Run, keys: list[str], keyed: Holders, ordinary: bool = False) -> dict[Place, Closeness]:
    pool = dict.fromkeys(place for key in keys if not key.startswith(CITED) for place in keyed[key])
    found = ((place, as_typed(run, place)) for place in pool if not (ordinary and place.label == "File"))
    return {place: closeness for place, closeness in found if closeness is not None}


def _pool(run: Run, keyed: Holders, by_word: Holders) -> list[Place]:
    pool = [place for said in run.wordings for word in sorted(said) for place in by_word[WORD + word]]
    return list(dict.fromkeys([*pool, *(x for part in _parts(run) for x in keyed[STEM + key_of(part)])]))


def _common_words(tenant: Tenant, pools: dict[Run, list[Place]], by_word: Holders) -> set[str]:
    """Those of the words said, and of the words that a package has besides, which many packages have."""
    unsaid: set[str] = set()
    for run, pool in pools.items():
        packages = [x for x in pool if x.label == "Project" and _has_words(x, run)]
        unsaid.update(word for x in packages if len(packages) < _MANY for word in unsaid_words(run, x))
    holders = by_word | look_up(tenant, "_words", {WORD + word for word in unsaid} - by_word.keys())
    counts = {word: sum(x.label == "Project" for x in places) for word, places in holders.items()}
    return {word.removeprefix(WORD) for word, count in counts.items() if count >= _COMMON}


def _has_words(place: Place, run: Run) -> bool:
    words = stems_in(f"{place.node.name} {place.path}")
    return any(said <= words for said in run.wordings)


def _parts(run: Run) -> Iterator[str]:
    words = run.text.split()
    return (" ".join(words[i:j]) for i in range(len(words)) for j in range(i + 1, len(words) + 1))


def _best(run: Run, places: list[Place], fits: dict[Place, Closeness]) -> tuple[Place, ...]:
    """Of one label. A package that lies at the very path that was typed beats one that only has that name."""
    ranks = {x: rank_of(run, x, fits[x]) for x in places}
    least = min(ranks.values())
    best = tuple(x for x in places if ranks[x] == least)
    if fits[best[0]] is Closeness.SHORTENED:
        return plainest(run, best)
    return tuple(x for x in best if x.path == run.text.strip("/")) or best


def _ranked(run: Run, fits: dict[Place, Closeness]) -> Iterator[Match]:
    by_label: dict[str, list[Place]] = defaultdict(list)
    for place in fits:
        by_label[place.label].append(place)
    bests = {label: _best(run, places, fits) for label, places in by_label.items()}
    ranks = {label: rank_of(run, best[0], fits[best[0]]) for label, best in bests.items()}
    # A library does not outrank a folder: no question can be asked of both.
    paths = [(rank, _PRECEDENCE[label]) for label, rank in ranks.items() if label in ("Project", "Folder", "File")]
    for label in sorted(by_label, key=lambda label: (ranks[label], _PRECEDENCE[label])):
        best = bests[label]
        rivals = paths if label in ("Folder", "File") else [x for x in paths if x[1] == 0]
        if label == "Project":
            rivals = [*paths, *([(ranks["Library"], 3)] if "Library" in ranks else [])]
        outranked = min(rivals, default=(ranks[label], 9)) < (ranks[label], _PRECEDENCE[label])
        yield Match(run, best, fits[best[0]], outranked)


def _glossed(text: str, found: Sequence[Match]) -> Iterator[Match]:
    """In "the mail sender (src/mail)", the path says what the words mean."""
    for match in (x for x in found if x.run.spelt_out and text.startswith(")", x.run.end)):
        gloss = _GLOSS.search(text, 0, match.run.start)
        if gloss and english().function_words.union(english().negations).isdisjoint(gloss[1].lower().split()):
            yield replace(match, run=replace(match.run, start=gloss.start(1)))


def _of_manifests(tenant: Tenant, found: Sequence[Match], repositories: list[Place]) -> Iterator[Match]:
    """In a question that takes no file, a manifest stands for its package."""
    for match in (x for x in found if len(x.places) == 1 and x.places[0].label == "File"):
        [file] = match.places
        folder, _, name = file.path.rpartition("/")
        if name in _MANIFESTS:
            key = WHOLE + name_key(folder)
            near = look_up(tenant, "_keys", [key])[key] if folder else repositories
            own = (x for x in near if (x.label, x.path, x.repository) == ("Project", folder, file.repository))
            if packages := tuple(own):
                yield replace(match, places=packages, closeness=Closeness.STEM)


def _inside(
    tenant: Tenant, text: str, runs: Sequence[Run], found: Sequence[Match], repositories: list[Place]
) -> Iterator[Match]:
    """ "The go.mod in shop" and "billing's README": the one directly there, or failing that those below."""
    inners = [x for x in found if x.closeness <= Closeness.STEM and x.places[0].label in ("File", "Folder")]
    if not inners:
        return
    named = {x.run.span for x in found if x.closeness <= Closeness.SHORTENED}
    holders = [(x.run, x.places) for x in found if _may_hold(x)]
    holders += [(run, own) for run in runs if (own := _repositories_named(run, repositories))]
    for inner in inners:
        if root := _ROOT.search(text, 0, inner.run.start):
            yield from _held(tenant, text, inner, (root.start(), inner.run.end), repositories)
        for run, places in holders:
            span = (min(run.start, inner.run.start), max(run.end, inner.run.end))
            # "The mail server" is the package of that name, and not its server.py.
            if span not in named and _is_said_to_hold(text, run, inner):
                yield from _held(tenant, text, inner, span, places)


def _may_hold(match: Match) -> bool:
    return not match.outranked and match.closeness < Closeness.PART and match.places[0].label in ("Project", "Folder")


def _is_said_to_hold(text: str, run: Run, inner: Match) -> bool:
    between = text[min(run.end, inner.run.end) : max(run.start, inner.run.start)]
    is_before = run.end < inner.run.start
    if _INSIDE.fullmatch(between) and between.startswith(("'", "’")) == is_before:
        return True
    return is_before and between == " " and inner.places[0].label == "File"


def _repositories_named(run: Run, repositories: list[Place]) -> tuple[Place, ...]:
    return tuple(x for x in repositories if run.key in map(key_of, (x.node.name, *x.aliases)))


def _held(tenant: Tenant, text: str, inner: Match, span: tuple[int, int], holders: Iterable[Place]) -> Iterator[Match]:
    label = inner.places[0].label
    keys = list(_keys(inner.run))
    named = look_up(tenant, "_keys", keys, _MOST_INSIDE)
    pool = [x for x in _fits_as_typed(inner.run, keys, named) if x.label == label]
    depth = len(inner.run.segments)
    direct, below = [], []
    for holder in holders:
        prefix = f"{holder.path}/".lstrip("/")
        inside = [x for x in pool if x.repository == holder.repository and x.path.startswith(prefix)]
        direct += [x for x in inside if len(segments_of(x.path[len(prefix) :])) == depth]
        below += inside
    if places := tuple(dict.fromkeys(direct or below)):
        yield Match(Run(*span, text[slice(*span)], inner.run.spelt_out), places, Closeness.WHOLE, inner.outranked)
