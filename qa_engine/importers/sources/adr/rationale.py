"""The sentences of a decision record that say why, word for word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from qa_engine.importers.markdown import Block, plain
from qa_engine.importers.mentions import EVERYDAY_WORDS
from qa_engine.naming import name_key, stem, words_of

LONGEST_STATED = 3_000  # characters, of a section that is all about the reason
LONGEST_GATHERED = 1_200
MOST_SENTENCES = 400

# The parts of a record, by their headings without case or spacing. A heading that fits none goes with its parent.
_PARTS = {
    "aside": r"(?:considered|other|rejected)?(?:options?|alternatives?)(?:considered)?|prosandcons.*|whynot.*"
    r"|reasonsfor(?:not|dropping|rejecting).*|(?:negative|bad).*|disadvantages|drawbacks|cons|risks?",
    "": r"status|links?|references|confirmation|validation",
    "reason": r"(?:decision)?(?:rationale|justification|reasoning)|reasons?(?:for.*)?|why(?:this|we|did).*|why",
    "decision": r"decisionoutcome|(?:the)?decisions?|outcome|chosen(?:option|solution)|proposal|proposedsolution"
    r"|entscheidung|decisao",
    "context": r"[ck]ontext.*|background|problem(?:statement)?|motivation|decisiondrivers|issue|summary",
    "effect": r"(?:positive)?consequences|advantages|benefits",
}
_STRONG_CUE = re.compile(
    r"\b(?:because|reasons?|rationale|due to|so that|in order to|since (?:it|we|the|this))\b", re.I
)
_WEAK_CUE = re.compile(
    r"\b(?:allows?|enables?|means|therefore|avoids?|reduc\w+|sav(?:es?|ings?)|benefits?|advantages?|by comparison"
    r"|better|simpler|easier|cheaper|faster|needs?|requires?|problems?|risks?|cannot|to ensure|we want)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[a-zA-Z]\.[a-zA-Z]\.)(?<!\bvs\.)\s+(?=[^a-z])")
_WEIGHTS = {"decision": 2, "context": 1, "effect": 0}


@dataclass(frozen=True)
class _Sentence:
    position: int
    part: str
    text: str


def rationale_of(blocks: list[Block], title: str) -> str:
    """The reason as stated. Failing that, what was decided, and the sentences that best tell what led to it."""
    sentences = [_Sentence(at, *each) for at, each in zip(range(MOST_SENTENCES), _sentences(blocks), strict=False)]
    if stated := [each for each in sentences if each.part == "reason"]:
        return _joined(_leading(stated, LONGEST_STATED))
    decided = [each for each in sentences if each.part == "decision"]
    if any(re.search(r"\bbecause\b", each.text) for each in decided[:2]):
        return _joined(_leading(decided, LONGEST_GATHERED))
    story = [each for each in sentences if each.part != "effect"]
    if sum(len(each.text) + 1 for each in story) <= LONGEST_GATHERED:
        return _joined(story)
    subject = {stem(word) for word in words_of(title) if len(word) > 2 and word not in EVERYDAY_WORDS}
    ranked = sorted(sentences, key=lambda each: (each not in decided[:1], -_weight(each, subject), each.position))
    chosen: list[_Sentence] = []
    room = LONGEST_GATHERED
    for sentence in ranked:
        if not chosen or (len(sentence.text) < room and _weight(sentence, subject) > 1):
            chosen.append(sentence)
            room -= len(sentence.text) + 1
    return _joined(sorted(chosen, key=lambda each: each.position))


def _weight(sentence: _Sentence, subject: set[str]) -> int:
    text = sentence.text
    is_on_subject = not subject.isdisjoint(map(stem, words_of(text)))
    cues = 3 * bool(_STRONG_CUE.search(text)) + bool(_WEAK_CUE.search(text))
    # One that is very short, or leads into a list, says little by itself.
    is_fragment = len(text) < 40 or text.endswith(":")
    return _WEIGHTS[sentence.part] + cues + is_on_subject - 2 * is_fragment


def _sentences(blocks: list[Block]) -> Iterator[tuple[str, str]]:
    parents: list[tuple[int, str]] = []
    for block in blocks:
        if block.level:
            parents = [each for each in parents if each[0] < block.level]
            inherited = parents[-1][1] if parents else ""
            key = name_key(plain(block.text)).lstrip("0123456789_")
            own = next((part for part, pattern in _PARTS.items() if re.fullmatch(pattern, key)), inherited)
            # A title is no part, even if it reads "Why we moved".
            parents.append((block.level, "" if block is blocks[0] and block.level == 1 and len(key) > 12 else own))
            if inherited == "aside":
                parents[-1] = block.level, inherited
        elif parents and parents[-1][1] not in ("", "aside") and not block.cells and (text := plain(block.text)):
            ended = f"{text};" if block.is_item and text[-1] not in ".;:,!?" else text
            yield from ((parents[-1][1], each) for each in _SENTENCE_END.split(" ".join(ended.split())))


def _leading(sentences: list[_Sentence], room: int) -> list[_Sentence]:
    taken = sentences[:1]
    for sentence in sentences[1:]:
        if (room := room - len(taken[-1].text) - 1) < len(sentence.text):
            break
        taken.append(sentence)
    return taken


def _joined(sentences: list[_Sentence]) -> str:
    gaps = (at and sentence.position > sentences[at - 1].position + 1 for at, sentence in enumerate(sentences))
    return " ".join(f"{'… ' * gap}{each.text}" for gap, each in zip(gaps, sentences, strict=True)).rstrip(";")
