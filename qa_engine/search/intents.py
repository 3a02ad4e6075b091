"""What kind of text a question is after, and what kind a section is. English, and the customs of documentation."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from qa_engine.graph.fulltext.words import WEAK_TOKENS, Term, terms_of, tokens_of

Part = Literal["opening", "decision", "reason", "options", "consequences", "background"]
BACKGROUND, OPTION, REJECTED_OPTION = "background", "considered option", "rejected option"

_WHY = re.compile(r"\b(?:why|reasons?|rationale|justif\w+|motivation|how come)\b", re.IGNORECASE)
_ONLY_WHY = re.compile(r"^\W*why\b|\bwhy\W*$", re.IGNORECASE)
_WHY_NOT = re.compile(
    r"n['’]t\b|\b(?:(?:do|did|does|is|are|ca|wo)nt|not?|never|reject\w*|instead|rather|over|against|ruled? out)\b",
    re.IGNORECASE,
)
_HOW = re.compile(
    r"\bhow (?:do|does|to|can|should|would|is|are)\b|\b(?:steps|process|procedure)\b"
    r"|\b(?:can|should|must|may) (?:i|we)\b|\bdo (?:i|we) (?:need|have) to\b|\bdo i\b",
    re.IGNORECASE,
)
_CHANGE = re.compile(
    r"\b(?:removed|dropped|deprecated|added|introduced|renamed|fixed|changed|reverted|released|broke|disabled|turned"
    r"|changelog|commits?|when (?:did|was|were)|what happened|which (?:version|release)|new in)\b",
    re.IGNORECASE,
)
_PAST = re.compile(r"\b(?:used to|previous\w*|original\w*|supersed\w+|histor\w+|formerly|rejected)\b", re.IGNORECASE)
_PAGE = re.compile(
    r"\b(?:docs?|documents?|documentation|documented|guides?|guidelines?|runbooks?|playbooks?|readme|pages?|tutorials?"
    r"|polic(?:y|ies)|adrs?(?!\W*\d)|proposals?|rfcs?|checklists?|handbooks?|manuals?|instructions|faqs?)\b",
    re.IGNORECASE,
)
# These say what is wanted of a text, and the text that has it need not use them.
_ABOUT_THE_QUESTION = frozenset(
    tokens_of(
        """doc docs document documentation documented page written reason rationale explain describe mean happen
        choose chose chosen pick picked decided decision went steps supposed possible able allowed repo repository
        codebase here actually really exactly usually normally anywhere somewhere information info details kind sort
        long often instead rather versus vs difference behind regarding exist available guide mention
        rejected trying wondering someone anyone approach follow counts against called involved expected recommended
        anymore far itself brand whole cut hit workaround basically properly somehow guess sure quickly"""
    )
)
# A question that asks for a part of a page, and the words that it does so with.
_PARTS: dict[Part, re.Pattern[str]] = {
    "consequences": re.compile(r"\b(?:consequences?|implications?|trade-?offs?|drawbacks?|downsides?)\b", re.I),
    "options": re.compile(r"\b(?:alternatives?|other options|consider(?:ed)?|evaluated?)\b|^\W*\w+ options\W*$", re.I),
    "reason": _WHY,
    "background": re.compile(r"\b(?:context|background)\b", re.I),
    "opening": re.compile(
        r"^\W*(?:(?:so|and|ok)\W+)?(?:what(?:['’]?s| is| are| does| did| do| was)|tell|describe|explain|summari[sz]e"
        r"|show|read|(?:give me )?(?:an? )?(?:overview|summary)|purpose)\b",
        re.I,
    ),
}
_ABOUT_A_PART = frozenset(
    tokens_of(
        """consequences implications tradeoffs trade-offs drawbacks downsides alternatives options consider considered
        evaluate evaluated context background summarise summary overview read purpose point package module library
        project monorepo service state states record gist readme contain"""
    )
)
_ARCHIVED = re.compile(r"(?:^|/)_?(?:archived?|deprecated|obsolete|attic)/", re.IGNORECASE)
SECTIONS = {
    REJECTED_OPTION: re.compile(
        r"\b(?:rejected|discarded|dismissed|not (?:chosen|select\w+)|why not)\b", re.IGNORECASE
    ),
    OPTION: re.compile(
        r"\b(?:alternatives?|considered|evaluated?|candidates|pros and cons)\b|(?:^|> )\W*options?\b", re.IGNORECASE
    ),
    "consequences": re.compile(r"\b(?:consequences?|implications?|trade-?offs?|drawbacks?|impacts?)\b", re.IGNORECASE),
    "reason": re.compile(r"\b(?:rationale|justification|reason(?:s|ing)?|why|drivers|motivation)\b", re.IGNORECASE),
    "decision": re.compile(r"\b(?:decisions?|outcome|proposal|solution|conclusion)\b", re.IGNORECASE),
    BACKGROUND: re.compile(r"\b(?:context|background|problem|current (?:state|situation))\b", re.IGNORECASE),
    "status": re.compile(r"^\W*(?:status|date|deciders|metadata|references|links)\W*$", re.IGNORECASE),
}


class Intent(NamedTuple):
    why: bool = False
    why_not: bool = False
    how: bool = False
    change: bool = False  # what happened, which a changelog or a commit may tell
    past: bool = False
    page: bool = False  # a whole page is wanted: "the runbook for X"
    weighing: bool = False  # a choice's options or consequences


def intent_of(question: str) -> Intent:
    why, why_not, how, change, past, page = (
        pattern.search(question) is not None for pattern in (_WHY, _WHY_NOT, _HOW, _CHANGE, _PAST, _PAGE)
    )
    weighing = part_asked(question) in ("options", "consequences")
    # "How do I write a changelog entry?" is after instructions, whatever else it mentions.
    return Intent(why, why and why_not, how, change and not how, past, page, weighing)


def weaken_asking_words(terms: list[Term], question: str) -> None:
    """Unless they are all that there is to go by."""
    part = part_asked(question)
    asking = {*_ABOUT_THE_QUESTION}
    if part in ("consequences", "options"):
        asking.update(token for word in _PARTS[part].findall(question) for token in tokens_of(word))
    if any(not term.weak and term.token not in asking for term in terms):
        for term in terms:
            term.weak |= term.token in asking


def part_asked(question: str) -> Part | None:
    if _ONLY_WHY.search(question):
        return "reason"
    return next((part for part, pattern in _PARTS.items() if pattern.search(question)), None)


def subject_of(question: str) -> list[str]:
    """The tokens that say what a question is about, without those that only ask for a page or a part of it.

    >>> subject_of("What are the consequences of ADR 22?"), subject_of("What is this repo for?")
    (['adr', '22'], [])
    """
    terms = [term for term in terms_of(question) if term.token not in _ABOUT_A_PART]
    tokens = (each.token for term in terms for each in term.parts or [term] if each.token not in WEAK_TOKENS)
    return [token for token in tokens if token not in _ABOUT_THE_QUESTION and token not in _ABOUT_A_PART]


def is_archived(path: str) -> bool:
    return _ARCHIVED.search(path) is not None


def standing_of(status: str, path: str, section: str | None) -> str | None:
    """Why a passage's words may not hold today."""
    reasons = [status] if status not in ("", "accepted") else []
    if is_archived(path):
        reasons.append("archived")
    if section in (BACKGROUND, OPTION, REJECTED_OPTION):
        reasons.append(section)
    return ", ".join(reasons) or None


@lru_cache(maxsize=10_000)
def section_of(heading: str) -> str | None:
    """Which part of a decision record a path of headings leads to.

    >>> section_of("Decision Outcome > Consequences"), section_of("Considered Options > Kafka")
    ('consequences', 'considered option')
    """
    return next((name for name, pattern in SECTIONS.items() if pattern.search(heading)), None)
