"""What kind of text a question is after, and what kind a section is. English, and the customs of documentation."""

import re
from typing import NamedTuple

from qa_engine.search.words import Term, tokens_of

BACKGROUND, OPTION, REJECTED_OPTION = "background", "considered option", "rejected option"

_WHY = re.compile(r"\b(?:why|reasons?|rationale|justif\w+|motivation|how come)\b", re.IGNORECASE)
_WHY_NOT = re.compile(r"n['’]?t\b|\b(?:not|never|reject\w*|instead|rather|over|against|ruled? out)\b", re.IGNORECASE)
_HOW = re.compile(r"\bhow (?:do|does|to|can|should|would|is|are)\b|\b(?:steps|process|procedure)\b", re.IGNORECASE)
_CHANGE = re.compile(
    r"\b(?:removed|dropped|deprecated|added|introduced|renamed|fixed|changed|reverted|released|broke|disabled|turned"
    r"|changelog|commits?|when (?:did|was|were)|what happened|which (?:version|release)|new in)\b",
    re.IGNORECASE,
)
_PAST = re.compile(r"\b(?:used to|previous\w*|original\w*|supersed\w+|histor\w+|formerly|rejected)\b", re.IGNORECASE)
_PAGE = re.compile(
    r"\b(?:docs?|documents?|documentation|documented|guides?|guidelines?|runbooks?|playbooks?|readme|pages?|tutorials?"
    r"|polic(?:y|ies)|adrs?|proposals?|rfcs?)\b",
    re.IGNORECASE,
)
# These say what is wanted of a text, and the text that has it need not use them.
_ABOUT_THE_QUESTION = frozenset(
    tokens_of(
        """doc docs document documentation documented page written reason rationale explain describe mean happen
        choose chose chosen pick picked decided decision went steps supposed possible able allowed repo repository
        codebase here actually really exactly usually normally anywhere somewhere information info details kind sort
        long often instead rather versus vs difference behind regarding exist available guide mention
        trying wondering someone anyone approach follow counts against called involved expected recommended"""
    )
)
# A sentence with one of these gives a reason.
REASON = re.compile(
    r"\b(?:because|so that|in order to|due to|owing to|since (?:it|we|they|this|the|there)|as (?:it|they|we|this)"
    r"|reasons?|rationale|the (?:benefit|advantage)s?|(?:to|will|would) (?:avoid|reduce|prevent|allow|enable|let|save)"
    r"|(?:this|which|it) (?:will |would )?(?:means?|allows?|lets?|gives?|avoids?|reduces?|enables?|makes?|offers?"
    r"|provides?)|in favou?r of|therefore|no longer|cheaper|simpler|easier|faster|safer)\b",
    re.IGNORECASE,
)
SECTIONS = {
    REJECTED_OPTION: re.compile(r"\b(?:rejected|discarded|dismissed|not chosen)\b", re.IGNORECASE),
    OPTION: re.compile(r"\b(?:alternatives?|considered|pros and cons)\b|(?:^|> )\W*options?\b", re.IGNORECASE),
    "consequences": re.compile(r"\b(?:consequences?|implications?|trade-?offs?|drawbacks?|impacts?)\b", re.IGNORECASE),
    "reason": re.compile(r"\b(?:rationale|justification|reason(?:s|ing)?|why|drivers|motivation)\b", re.IGNORECASE),
    "decision": re.compile(r"\b(?:decisions?|outcome|proposal|solution|summary|conclusion)\b", re.IGNORECASE),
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


def intent_of(question: str) -> Intent:
    why = bool(_WHY.search(question))
    others = (bool(pattern.search(question)) for pattern in (_HOW, _CHANGE, _PAST, _PAGE))
    return Intent(why, why and bool(_WHY_NOT.search(question)), *others)


def weaken_asking_words(terms: list[Term]) -> None:
    """Unless they are all that there is to go by."""
    if any(not term.weak and term.token not in _ABOUT_THE_QUESTION for term in terms):
        for term in terms:
            term.weak |= term.token in _ABOUT_THE_QUESTION


def section_of(heading: str) -> str | None:
    """Which part of a decision record a path of headings leads to.

    >>> section_of("Decision Outcome > Consequences"), section_of("Considered Options > Kafka")
    ('consequences', 'considered option')
    """
    return next((name for name, pattern in SECTIONS.items() if pattern.search(heading)), None)
