"""How closely some words fit the name of one path, package, library, release or commit."""

import re
from collections.abc import Collection
from enum import IntEnum
from functools import cached_property

import msgspec

from qa_engine.english import english
from qa_engine.graph.storage.place_keys import segments_of, stems_of, without_extension
from qa_engine.naming import stem, words_of
from qa_engine.places.lookup import Place, Stems, key_of, keys_in, stems_in

# A path with one of these is seldom meant unless it is said.
_SIDE_FOLDERS = frozenset(
    stems_of("test testdata fixture example sample doc documentation website vendor mock snapshot benchmark e2e")
)
_SHORTEST_SLIP = 10  # characters
_OTHER_NAME = re.compile(r"\d|s\b")
_JOINED_WORDS = re.compile(r"[^\W_]+(?:[-_][^\W_]+)*")


class Closeness(IntEnum):
    WHOLE = 0
    ENDING = 1
    ENDING_IN_WORDS = 2  # "the AWS provider" for provider/aws
    SHORTENED = 3  # a package without the words that many have: "billing" for acme-billing-service
    STEM = 4  # a file without its extension
    SCATTERED = 5  # the last part of the path, and whole parts from anywhere above it
    PART = 6  # some words of the last part


class Run(msgspec.Struct, frozen=True, dict=True, cache_hash=True):
    """Words that stand together in the text."""

    start: int
    end: int
    text: str
    spelt_out: bool  # written as code is: quoted, or with a slash, a dot, a hyphen or a capital inside

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    @cached_property
    def segments(self) -> list[str]:
        return segments_of(self.text.replace("\\", "/").removesuffix("/**").removesuffix("/*"))

    @cached_property
    def segment_keys(self) -> tuple[str, ...]:
        return tuple(map(key_of, self.segments))

    @cached_property
    def key(self) -> str:
        return key_of(self.text)

    @property
    def compound(self) -> str:
        """ "The starter for mail" is "the mail starter"."""
        head, _, purpose = self.text.partition(" for ")
        return f"{purpose.removeprefix('the ')} {head}".lstrip()

    @cached_property
    def is_in_words(self) -> bool:
        """A path is matched as it is typed: `api/v3` is not `v3/api`."""
        return (
            not self.spelt_out and "/" not in self.text and english().function_words.isdisjoint(words_of(self.compound))
        )

    @property
    def may_be_shortened(self) -> bool:
        return self.is_in_words or bool(_JOINED_WORDS.fullmatch(self.text))

    @cached_property
    def wordings(self) -> list[frozenset[str]]:
        """Its words. "GitHub" and "e-mail" are two of them in some names, and one in others."""
        text = self.compound
        whole = (stem(key_of(word)) for word in text.split())
        return list({frozenset(stems_of(text)), frozenset(map(stem, words_of(text))), frozenset(whole)})


def as_typed(run: Run, place: Place) -> Closeness | None:
    if place.label == "Commit":
        return Closeness.WHOLE if place.commit.startswith(run.text.lower()) else None
    typed, names = run.segment_keys, place.typed_names
    if not typed:
        return None
    if typed in names or (place.path and typed == (key_of(place.repository.rpartition("/")[2]), *keys_in(place.path))):
        return Closeness.WHOLE
    if run.text.startswith(("/", "./")) or place.node.name.startswith("@types/"):
        return None
    if any(typed == name[-len(typed) :] for name in names):
        return Closeness.ENDING
    *folders, file = place.segments or [""]
    if place.label == "File" and typed == tuple(map(key_of, [*folders, without_extension(file)][-len(typed) :])):
        # Capitals inside a word, as in a class's name, are the file's own spelling.
        is_class = run.segments[-1] == without_extension(file) and re.search("[a-z][A-Z]", run.segments[-1])
        return Closeness.WHOLE if is_class else Closeness.STEM
    return None


def in_words(run: Run, place: Place, common: Collection[str]) -> Closeness | None:
    """`common` holds the words that many packages have in their names, which people leave out."""
    if not run.is_in_words and is_a_slip(run, place):
        return Closeness.SHORTENED
    if not (wordings := [said for said in run.wordings if said <= place.words]):
        return None
    if place.label == "File" and set(stems_of(run.compound)[-1:]).difference(*map(stems_in, place.segments[-2:])):
        return None  # "the mail deployment" is not deployments/shop/mail.tf
    fits = (_words_fit(said, name, place, common) for said in wordings for name in place.worded_names)
    closeness = min(filter(None, fits), default=None)
    # `bridge-api` is no part of `bridge-status-api`, unless "status" is in many names.
    return closeness if run.is_in_words or closeness is Closeness.SHORTENED else None


def _words_fit(said: Stems, name: list[Stems], place: Place, common: Collection[str]) -> Closeness | None:
    *above, last = name or [frozenset()]
    repository = place.repository_words
    # A part of the path counts if it is said whole: "the mail service" is not name-service/providers/mail.
    whole_parts = (part for part in above if part.difference(common, repository) <= said)
    if said.isdisjoint(last) or not said <= last.union(repository, *whole_parts):
        return None
    # "The mail plugin" is plugins/acme-plugins-mail: what the folders above say need not be said again.
    own = last.difference(repository, *above) or last
    if own <= said:
        is_ending = said <= last.union(*above[-1:]) and place.label != "File"
        inside_a_namesake = said - last and any(said <= part for part in above)
        return Closeness.ENDING_IN_WORDS if is_ending and not inside_a_namesake else Closeness.SCATTERED
    if place.label == "File" or own.isdisjoint(said):
        return None
    is_shortened = place.label == "Project" and own.difference(common) <= said and not said.issubset(common)
    return Closeness.SHORTENED if is_shortened else Closeness.PART


def is_a_slip(run: Run, place: Place) -> bool:
    """One letter of a long hyphenated name is missing, extra or out of turn. A digit or a plural is no slip."""
    typed, meant = run.text.lower(), place.path.rpartition("/")[2].lower()
    if place.label != "Project" or len(typed) < _SHORTEST_SLIP or "-" not in typed or abs(len(typed) - len(meant)) > 1:
        return False
    from rapidfuzz.distance import DamerauLevenshtein, Indel

    is_swap = sorted(typed) == sorted(meant) and DamerauLevenshtein.distance(typed, meant) == 1
    is_other = _OTHER_NAME.sub("", typed) == _OTHER_NAME.sub("", meant)
    return (is_swap or Indel.distance(typed, meant) == 1) and not is_other


def unsaid_words(run: Run, place: Place) -> set[str]:
    said = frozenset().union(*run.wordings)
    return {word for name in place.worded_names for last in name[-1:] for word in last} - said


def rank_of(run: Run, place: Place, closeness: Closeness) -> tuple[bool, bool, Closeness, bool, bool]:
    """Lower is better."""
    aside = False
    if closeness != Closeness.WHOLE and not run.spelt_out:
        above = {word for segment in place.segments[:-1] for word in stems_in(segment)}
        aside = not _SIDE_FOLDERS.isdisjoint(above - stems_in(run.text))
    typed = run.text.strip("/")
    respelt = run.spelt_out and not any(typed in name for name in (place.node.name, place.path, *place.aliases))
    by_alias = place.label == "Library" and key_of(typed) != key_of(place.node.name)
    return closeness == Closeness.PART, aside, closeness, respelt, by_alias


def plainest(run: Run, places: tuple[Place, ...]) -> tuple[Place, ...]:
    """Of acme-mail and acme-mail-ffi, "mail" is the first."""
    unsaid = {place: unsaid_words(run, place) for place in places}
    return tuple(x for x in places if not any(other < unsaid[x] for other in unsaid.values()))
