"""What the capture model sees of a text: its words, their classes and meaning, and which of some English forms it has.

The weights are fitted to these. After a change here or in a form, run `python -m benchmark.fit_hook`.
"""

import re
from itertools import pairwise

from qa_engine.agents import decision_forms as decisions
from qa_engine.agents import standing_forms as standing
from qa_engine.graph.fulltext.words import tokens_of
from qa_engine.memory.likeness import read
from qa_engine.memory.vocabulary import is_tool

DECIDES, LAYS_DOWN, LASTING = "[decides]", "[lays down]", "[lasting]"
_WORD = re.compile(r"\w+(?:['./-]\w+)*|[,.:;]")
_MEANING = 3.0  # what the text's vector is scaled by, beside the 1 of a word
_STEM = 5  # letters
_LENGTHS = (4, 6, 8, 11, 15)  # words
# By its classes, "secrets go in the vault" is like a sentence about anything else.
_CLASSES = {
    word: name
    for name, words in {
        "THE": "the",
        "A": "a an",
        "THIS": "this that these those",
        "IT": "it it's that's",
        "I": "i i'm i've i'd i'll my me",
        "WE": "we we're we've we'll our us",
        "YOU": "you your you're",
        "IS": "is are",
        "WAS": "was were had did",
        "ALL": "every each all any everything anything everywhere anywhere whole",
        "EVER": "always never ever whenever",
        "NOT": "no not don't nothing nobody doesn't can't won't isn't aren't",
        "MUST": "must should shall need needs has have",
        "MAYBE": "maybe might could would perhaps probably",
        "IN": "in on at to for with from by of through via under into as over",
        "AND": "and but so or because since",
        "WHAT": "what why how which where who when if",
        "LET": "let's",
        "WILL": "will going",
        "GO": "get gets go goes stay stays live lives",
    }.items()
    for word in words.split()
}
_FORMS = {
    "lasting": standing.LASTING,
    "change of mind": standing.CHANGE_OF_MIND,
    "announced": f"^{standing.OPENING}(?:{standing.ANNOUNCED})",
    "task": f"^{standing.TASK}",
    "for now": standing.FOR_NOW,
    "in hand": standing.IN_HAND,
    "here": standing.HERE,
    "construct": standing.CONSTRUCTS,
    "complaint": standing.COMPLAINT,
    "conditional": decisions.CONDITIONAL,
    "unsettled": decisions.UNSETTLED,
    "undecided": decisions.UNDECIDED,
    "reported": decisions.REPORTED_SPEECH,
    "hedged": decisions.HEDGED,
    "passing": decisions.PASSING,
}


def plain(text: str) -> str:
    """In lower case, with its apostrophes."""
    lacking = r"\b(we|i)(ve)\b|\b(let|that)(s)\b|\b(don|doesn|won)(t)\b"
    text = " ".join(text.lower().replace("**", "").split())
    return re.sub(lacking, lambda found: "'".join(filter(None, found.groups())), text)


def has(form: str, text: str) -> bool:
    return re.search(form, text, re.VERBOSE) is not None


def features_of(sentences: list[str]) -> dict[str, float]:
    """Words are in lower case, classes in capitals, forms in brackets, and the dimensions of its meaning after a #.

    >>> {"go in", "^ -S GO", "IN NAME $"} <= features_of(["Secrets go in Vault."]).keys()
    True
    """
    text = " ".join(sentences).rstrip(".!")
    written = _WORD.findall(text)
    words = ["^", *(plain(word) for word in written), "$"]
    classes = ["^", *(_class_of(word, before in "^.") for word, before in zip(written, words, strict=False)), "$"]
    found = {*words, *classes, *(f"{word[:_STEM]}~" for word in words if len(word) >= _STEM)}
    for pair, kinds in zip(pairwise(words), pairwise(classes), strict=True):
        found |= {f"{first} {second}" for first in (pair[0], kinds[0]) for second in (pair[1], kinds[1])}
    found |= {" ".join(classes[at : at + 3]) for at in range(len(classes) - 2)}
    found |= {f"[over {length} words]" for length in _LENGTHS if len(written) > length}
    # "We chose X because Y might be dropped" is in no doubt.
    main = re.sub(r"\bbecause\b[^.]*", "", plain(text))
    found |= {f"[{name}]" for name, form in _FORMS.items() if has(form, main)}
    first = plain(sentences[0])
    found |= {name for name, holds in ((DECIDES, _decides), (LAYS_DOWN, _lays_down)) if holds(first)}
    meaning = {f"#{number}": _MEANING * value for number, value in enumerate(read(text).meaning)}
    return dict.fromkeys(found, 1.0) | meaning


def _class_of(word: str, is_first: bool) -> str:
    if known := _CLASSES.get(plain(word)):
        return known
    if not word[0].isalpha():
        return "NUMBER" if word[0].isdigit() else word
    if not (is_first or word.islower()) or names_a_tool(word):
        return "NAME"
    ending = re.search(r"(?:ing|ed|ly|(?<!s)s)$", word)
    return f"-{ending[0].upper()}" if ending else "WORD"


def names_a_tool(text: str) -> bool:
    return any(map(is_tool, tokens_of(text)))


def _lays_down(text: str) -> bool:
    """Whether a plain sentence has one of the set forms of a rule, and nothing that ties it to the moment."""
    if has(standing.FOR_NOW, text):
        return False
    if has(_FORMS["announced"] + r"\W*\w", text):
        return True
    forms = (re.match(standing.OPENING + form, text, re.VERBOSE) for form in (standing.CORRECTION, standing.REVERSAL))
    is_correction = any(form and names_a_tool(f"{form['new']} {form['old']}") for form in forms)
    is_set_form = is_correction or has(f"^{standing.OPENING}(?:{standing.COMMAND})", text)
    return is_set_form and not has(standing.IN_HAND, text)


def _decides(text: str) -> bool:
    """Whether a plain sentence has one of the set forms of a decision, and nothing that unsettles it."""
    if not any(cue in text for cue in decisions.CUES):
        return False
    commitment = re.match(rf"(?P<before>{decisions.LEAD_IN}){decisions.COMMITMENT}", text, re.VERBOSE)
    if commitment is None:
        return False
    choice = text[commitment.end() :]
    main = text[: commitment.end()] + re.split(decisions.REASON, choice, flags=re.VERBOSE)[0]
    return not (
        not re.search(r"\w", choice)
        or re.match(decisions.POINTS_ELSEWHERE, choice, re.VERBOSE)
        or has(decisions.CONDITIONAL, text)
        or has(decisions.TAKEN_BACK, choice)
        or has(decisions.REPORTED, commitment["before"])
        or any(has(form, main) for form in (decisions.PASSING, decisions.TROUBLE, decisions.OPINION))
        or has(decisions.HEDGED, re.sub(r", [^,]*\bwould(?:'ve| have)\b.*", "", main))
        or (has(decisions.OFFHAND, commitment[0]) and _is_a_detail(main))
    )


def _is_a_detail(text: str) -> bool:
    """People say "let's use" of a database and of a dict alike."""
    if has(standing.LASTING, text):
        return False
    is_construct = has(standing.CONSTRUCTS, text) or has(r"\b(?:use|with|to|keep)\ (?:an?\ |\d|\w+[_(])", text)
    is_in_hand = any(has(form, text) for form in (standing.HERE, standing.IN_HAND, standing.FOR_NOW))
    return is_in_hand or (is_construct and not names_a_tool(text))
