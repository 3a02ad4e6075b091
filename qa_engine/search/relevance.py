"""How well a passage fits a question, by its words and by what the graph knows of its text."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from qa_engine.graph.fulltext.texts import CHANGELOG, bare_path
from qa_engine.graph.fulltext.words import tokens_of
from qa_engine.search.intents import BACKGROUND, OPTION, REJECTED_OPTION, Intent, is_archived, section_of, standing_of
from qa_engine.search.lookup import Fields, Lookup, Place
from qa_engine.search.ranking import side_by_side
from qa_engine.search.synonyms import Named

# What each kind of evidence adds to a passage's own BM25F, which is between 0 and 1.
NEIGHBOURS, WHOLE_TEXT, TITLE, HEADING, MEANING = 0.15, 0.45, 0.28, 0.15, 1.5
# What its score is then multiplied by.
IN_NAMED_PACKAGE, OUT_OF_FORCE, SIDE_SECTION, DECISION_FOR_WHY, TOP_PAGE = 1.25, 0.7, 0.8, 1.2, 1.05
DEEPER_PAGE, _DEEPEST = 0.93, 4  # for each folder, up to so many
OLDEST_ENTRY = 0.3  # what a changelog's last entry loses
# A passage is close if it holds this share of the question, by rarity, and scores this much.
CLOSE_COVERAGE, CLOSE_SCORE = 0.9, 0.83

_MANUAL = re.compile(r"(?:[^/]*(?:docs?|documentation|site|book|wiki|guides?|manual)|content|source)/", re.IGNORECASE)
_SAME_THING = 0.8
_NOT_IN_FORCE = ("superseded", "rejected", "deprecated", "withdrawn")
_TEMPLATE = re.compile(r"(?:^|[/_.-])templates?(?:/|\.\w+$)", re.IGNORECASE)
# An earlier version's pages, a translation, or a page that only serves a test.
_COPY = re.compile(
    r"(?:^|/)(?:versioned[-_]docs|i18n|translations?|fixtures?|tests?/.*|__tests__|testdata|v?\d+\.[\dx]+(?:\.\d+)?)/",
    re.I,
)
_PROPOSAL = re.compile(r"(?:^|/)(?:proposals?|rfcs?|keps?|enhancements|adrs?|decisions?)[/-]", re.IGNORECASE)


@dataclass(slots=True)
class Candidate:
    place: Place
    shelf: str
    key: str
    fields: Fields
    title: str  # tokens
    heading: str
    path: str
    repository: str
    status: str
    passages: int  # in its text
    score: float = 0.0
    coverage: float = 0.0
    close: bool = False
    titled: bool = False  # its text's title has all of the question's telling words
    headed: bool = False  # its own heading has them, and little else

    @property
    def section(self) -> str | None:
        """Only in a decision record or a proposal is "Context" the state of things before."""
        return section_of(self.heading) if self.shelf == "Decision" or _PROPOSAL.search(self.path) else None

    @property
    def standing(self) -> str | None:
        return standing_of(self.status, self.path, self.section)


def shelf_share(shelf: str, intent: Intent) -> float:
    """Pages explain; changelogs and commits tell what happened."""
    if shelf == CHANGELOG:
        return 1.0 if intent.change else 0.7
    if shelf == "Commit":
        return 0.85 if intent.change else 0.6
    if shelf in ("Ticket", "PullRequest", "ChatThread"):
        return 0.7 if intent.page else 0.9
    return 1.0


@dataclass(slots=True)
class Judge:
    lookup: Lookup
    intent: Intent
    named: list[Named]
    _texts: dict[str, float] = field(default_factory=dict)

    def weigh(self, candidate: Candidate) -> None:
        lookup, fields = self.lookup, candidate.fields
        score, held = lookup.score(fields)
        if not (coverage := lookup.coverage(held)):
            return
        score += NEIGHBOURS * side_by_side(lookup.strong, f"{fields.names}|{fields.heading}|{fields.body}")
        if candidate.key not in self._texts:
            self._texts[candidate.key] = self._whole_text(candidate)
        score += self._texts[candidate.key] + HEADING * self._overlap(fields.heading)
        candidate.score = round(score * shelf_share(candidate.shelf, self.intent) * self._standing(candidate), 5)
        candidate.coverage = coverage
        title = f" {candidate.title} {_file_tokens(candidate.path)} "
        candidate.titled = all(term.share_in(title) >= _SAME_THING for term in lookup.strong)
        candidate.headed = self._overlap(fields.heading) >= _SAME_THING
        candidate.close = coverage >= CLOSE_COVERAGE and candidate.score >= CLOSE_SCORE

    def add_meaning(self, candidate: Candidate, similarity: float) -> None:
        """The encoder only orders. Whether a passage is close is for its words to say."""
        share = shelf_share(candidate.shelf, self.intent) * self._standing(candidate)
        candidate.score = round(candidate.score + MEANING * similarity * share, 5)

    def _whole_text(self, candidate: Candidate) -> float:
        """A page that is about the question throughout, or by its title, beats one that mentions it."""
        score = self.lookup.text_score(candidate.place, candidate.passages)
        name = max(self._overlap(f" {candidate.title} "), self._overlap(_file_tokens(candidate.path)))
        return WHOLE_TEXT * score + TITLE * name

    def _overlap(self, tokens: str) -> float:
        """1 where a title or heading has all of the question's words, and no others."""
        words = set(tokens.split())
        if not words:
            return 0.0
        held = [term for term in self.lookup.terms if not words.isdisjoint(term.forms)]
        return self.lookup.coverage(held) * (1 + min(len(held) / len(words), 1)) / 2 if held else 0.0

    def _standing(self, candidate: Candidate) -> float:
        intent, factor = self.intent, 1.0
        is_dead = candidate.status in _NOT_IN_FORCE or is_archived(candidate.path)
        if (is_dead and not (intent.past or intent.why_not)) or _TEMPLATE.search(candidate.path):
            factor *= OUT_OF_FORCE
        if _is_aside(candidate.section, intent):
            factor *= SIDE_SECTION
        if (intent.why or intent.weighing) and (candidate.shelf == "Decision" or _PROPOSAL.search(candidate.path)):
            factor *= DECISION_FOR_WHY
        if _COPY.search(candidate.path):
            factor *= SIDE_SECTION
        if candidate.shelf == CHANGELOG:  # Its latest entries come first, and tell how things ended.
            factor *= 1 - OLDEST_ENTRY * candidate.place.number / candidate.passages
        if any(_holds(node, candidate) for node in self.named):
            factor *= IN_NAMED_PACKAGE
        return factor * _prominence(candidate.path) if candidate.shelf == "Document" else factor


def _is_aside(section: str | None, intent: Intent) -> bool:
    """A section of a decision record that the question does not ask for."""
    if section in (OPTION, REJECTED_OPTION):
        return not (intent.why_not or intent.weighing)
    return section == "status" or (section == BACKGROUND and not intent.why)


def _prominence(path: str) -> float:
    """Pages at the root or in a folder of documentation are for everyone. One deep in the source is for a few."""
    if "/" not in path or path.startswith(".git"):
        return TOP_PAGE
    return 1.0 if _MANUAL.match(path) else DEEPER_PAGE ** min(path.count("/") - 1, _DEEPEST)


def _holds(node: Named, candidate: Candidate) -> bool:
    """Whether a text is a named package's own. Where a tenant has one repository, naming that changes nothing."""
    if node.label != "Project" or node.repository not in ("", candidate.repository):
        return False
    if node.kind == "repository":
        return node.names[0] == candidate.repository
    return bool(node.path) and candidate.path.startswith(node.path + "/")


@lru_cache(maxsize=10_000)
def _file_tokens(path: str) -> str:
    """A README is named by its folder."""
    return " ".join(token for token in tokens_of(bare_path(path).rpartition("/")[2]) if not token.isdigit())
