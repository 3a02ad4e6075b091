"""Finds the standing rules and the decisions that a user states in a prompt, by rule and with no model.

Precision comes first: a sentence must have a form that lasts, and hold nothing that takes it back or ties it to the
work in hand.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Literal, NamedTuple

from qa_engine.agents import cues
from qa_engine.agents import decision_forms as decisions
from qa_engine.agents import standing_forms as standing
from qa_engine.agents.prompts import own_lines
from qa_engine.graph.fulltext.words import tokens_of
from qa_engine.masking import holds_secret
from qa_engine.memory.vocabulary import is_tool

LONGEST_STATEMENT = 400
_SHORT_PROMPT = 5  # sentences

Kind = Literal["rule", "decision"]


class Statement(NamedTuple):
    """`replaces` is what the text itself says was given up, or ""."""

    text: str
    kind: Kind = "decision"
    replaces: str = ""


class _Sentence(NamedTuple):
    text: str
    plain: str  # in lower case, with its apostrophes
    is_first: bool = False  # it is in a short prompt, before any request for work
    is_alone: bool = False  # nor does one follow it

    @classmethod
    def of(cls, text: str) -> "_Sentence":
        text = re.sub(decisions.REQUEST, "", text).strip()
        plain = " ".join(text.lower().replace("**", "").split())
        lacking = r"\b(we|i)(ve)\b|\b(let|that)(s)\b|\b(don|doesn|won)(t)\b"
        return cls(text, re.sub(lacking, lambda found: "'".join(filter(None, found.groups())), plain))

    @property
    def is_request(self) -> bool:
        return "?" in self.plain or (_starts(standing.TASK, self.plain) and not _starts(standing.DIRECTIVE, self.plain))


def statements_in(prompt: str) -> list[Statement]:
    """
    >>> statements_in("Tests are green. We switched from Express to Hono. Should we use Bun?")
    [Statement(text='We switched from Express to Hono.', kind='decision', replaces='Express')]
    """
    lines = _placed([[_Sentence.of(text) for text in line] for line in own_lines(prompt)])
    found: list[Statement] = []
    is_listed = False
    for line, after in zip(lines, [*lines[1:], []], strict=False):
        framed = (at for at, each in enumerate(line) if _is_frame(each))
        end = next(framed, None)
        found += _in_line(line[:end], [*line, *after][len(line[:end]) :], is_listed)
        if end is not None:
            break
        is_listed = is_listed or (line[-1].plain.endswith(":") and _opens(standing.ANNOUNCED, line[-1].plain))
    return list(dict.fromkeys(found))


def _is_frame(sentence: _Sentence) -> bool:
    """What follows it is made up, or is a text to work on."""
    is_announcement = _opens(standing.ANNOUNCED, sentence.plain)
    is_frame = _has(decisions.FRAMES, sentence.plain) and not is_announcement and not _kind_of(sentence)
    return is_frame or _has(decisions.FOR_A_MODEL, sentence.plain)


def _placed(lines: list[list[_Sentence]]) -> list[list[_Sentence]]:
    """In a long prompt, or one that asks for work, how things are or must be is told for the sake of that work."""
    sentences = [sentence for line in lines for sentence in line]
    if len(sentences) > _SHORT_PROMPT:
        return lines
    before = list(takewhile(lambda each: not each.is_request or _kind_of(each), sentences))
    return [[x._replace(is_first=x in before, is_alone=before == sentences) for x in line] for line in lines]


def _in_line(line: list[_Sentence], after: list[_Sentence], is_listed: bool) -> Iterator[Statement]:
    """A statement keeps the sentences beside it that explain it. Those that stand by themselves are others."""
    for run in _runs(line, after):
        kinds = [_kind_of(each) or ("rule" if is_listed and _is_sound(each) else None) for each in run]
        first = next((at for at, kind in enumerate(kinds) if kind), None)
        if first is None:
            yield from _weighed(run)
            continue
        kind: Kind = "rule" if "rule" in kinds or _has(r"\b(?:always|never|ever)\b", run[first].plain) else "decision"
        # "No exceptions." and "Scrap Celery." lean on their neighbours.
        while first and (_leans_back(run[first]) or _replaced_in(run[first - 1].text)):
            first -= 1
        text = run[first].text
        for sentence in run[first + 1 :]:
            if len(text) + len(sentence.text) < LONGEST_STATEMENT:
                text += f" {sentence.text}"
        if set(tokens_of(re.sub(standing.LASTING, "", text.lower(), flags=re.VERBOSE))) - {"yes"}:
            yield Statement(text, kind, _given_up_in(run[first:]))


def _weighed(run: list[_Sentence]) -> Iterator[Statement]:
    text = " ".join(each.text for each in run)
    if not run or not run[0].is_alone or len(text) > LONGEST_STATEMENT or _is_passing(run[0].plain):
        return
    is_unsettled = _has(f"{decisions.UNDECIDED}|{decisions.TROUBLE}|{decisions.OPINION}", run[0].plain)
    if all(map(_is_sound, run)) and not is_unsettled and cues.weight_of(text) >= cues.ENOUGH:
        kind: Kind = "rule" if _has(cues.UNIVERSAL, run[0].plain) else "decision"
        yield Statement(text, kind, _given_up_in(run))


def _given_up_in(run: list[_Sentence]) -> str:
    return next(filter(None, (_replaced_in(each.text) for each in run)), "")


def _runs(line: list[_Sentence], after: list[_Sentence]) -> Iterator[list[_Sentence]]:
    """The sentences between requests, questions and whatever may not be stored."""
    run: list[_Sentence] = []
    for sentence, following in zip(line, [*line[1:], *after[:1], None], strict=False):
        is_taken_back = following is not None and _starts(decisions.SECOND_THOUGHTS, following.plain)
        is_confirmed = following is not None and not following.is_request and _is_bare_marker(following)
        is_task = sentence.is_request and not is_confirmed and not _kind_of(sentence)
        if is_taken_back or is_task or sentence.plain.endswith(":") or not _is_storable(sentence):
            yield run
            run = []
        else:
            run.append(sentence)
    yield run


def _is_bare_marker(sentence: _Sentence) -> bool:
    return _has(standing.LASTING, sentence.plain) and _leans_back(sentence)


def _leans_back(sentence: _Sentence) -> bool:
    return len(sentence.plain.split()) <= 3 or _starts(
        r"(?:that|this|it)(?:'s|\ is|\ goes|\ applies)\b", sentence.plain
    )


def _kind_of(sentence: _Sentence) -> Kind | None:
    text = sentence.plain
    if not _is_sound(sentence):
        return None
    if _decides(sentence):
        return "rule" if _opens(rf"(?:{standing.LASTING})(?!,?\ we)", text) else "decision"
    if _opens(standing.ANNOUNCED + r"\W*\w", text):
        return None if _has(standing.FOR_NOW, text) else "rule"
    if _is_passing(text):
        return None
    clauses = _clauses(text)
    if _corrects(sentence) or any(_lays_down(clause, sentence.is_first) for clause in clauses):
        return "rule"
    is_changed = _has(standing.CHANGE_OF_MIND, text) and _has(r"\b(?:is|are|we|it's|use|go|goes)\b", text)
    if is_changed or _has(standing.LASTING, text):
        return "rule" if sentence.is_request or not _has(r"\b(?:is|we|it's)\b(?!\ off)", text) else "decision"
    is_practice = sentence.is_alone and not sentence.is_request and any(map(_tells_practice, clauses))
    return "decision" if is_practice or _gives_up(sentence) else None


def _is_passing(text: str) -> bool:
    """It is about the work in hand, or is a doubt, a question or someone else's word."""
    main = re.split(decisions.REASON, text, flags=re.VERBOSE)[0]
    is_local = _has(standing.HERE, main) and not _has(
        rf"{standing.LASTING}|\b(?:we(?!'ll)|always|never|is\ \d+)\b", text
    )
    return (
        is_local
        or _has(f"{standing.IN_HAND}|{standing.FOR_NOW}|{decisions.PASSING}", main)
        or _has(decisions.UNSETTLED, _first_clause(main))
        or _has(f"{decisions.REPORTED_SPEECH}|{decisions.TAKEN_BACK}", text)
    )


def _first_clause(text: str) -> str:
    """A doubt after a comma is mostly about what was turned down: "it's Modbus, CAN would cost more"."""
    return re.sub(r"(\S+ \S+ \S+), (?!maybe|probably|i think|i guess).*", r"\1", text)


def _is_storable(sentence: _Sentence) -> bool:
    text = sentence.plain
    return not (
        len(text) > LONGEST_STATEMENT
        or "?" in text
        or _has(decisions.CODE, text)
        or _has(decisions.SECRET_TALK, text)
        or holds_secret(sentence.text)
    )


def _is_sound(sentence: _Sentence) -> bool:
    return _is_storable(sentence) and not _has(decisions.RETRACTED, sentence.plain)


def _clauses(text: str) -> list[str]:
    """The sentence, and each part of it that could stand alone, without the words that only lead in."""
    parts = [text, *re.split(r"(?::|;|\s[—–-]|, so|, and from now on) ", text)[1:]]
    return [re.sub(f"^{standing.OPENING}", "", part, count=1, flags=re.VERBOSE) for part in parts]


def _lays_down(clause: str, is_first: bool) -> bool:
    if _starts(standing.DIRECTIVE, clause):
        return is_first or _has(r"\b(?:always|never|ever|whenever)\b", clause)
    is_obligation = is_first and not _starts(standing.TASK, clause) and _starts(standing.OBLIGATION, clause)
    is_demand = _has(r"\b(?:must|ha(?:s|ve)\ to)\b", clause)
    return is_obligation and (is_demand or not _has(standing.COMPLAINT, clause.partition(",")[0]))


def _tells_practice(clause: str) -> bool:
    said = re.split(rf",|{decisions.REASON}", clause, flags=re.VERBOSE)[0]
    return (
        _starts(standing.PRACTICE, clause)
        and not _has(standing.COMPLAINT, said)
        and not _has(decisions.TROUBLE, clause)
    )


def _corrects(sentence: _Sentence) -> bool:
    """As in "No, use uv not pip"."""
    found = re.match(standing.OPENING + r"(?:no\ )?" + standing.CORRECTION, sentence.plain, re.VERBOSE)
    return found is not None and any(map(is_tool, tokens_of(f"{found['new']} {found['old']}")))


def _gives_up(sentence: _Sentence) -> bool:
    found = re.match(standing.OPENING + standing.GIVING_UP, sentence.text, re.VERBOSE | re.IGNORECASE)
    return found is not None and any(map(is_tool, tokens_of(found["old"])))


def _decides(sentence: _Sentence) -> bool:
    text = sentence.plain
    if not any(cue in text for cue in decisions.CUES):
        return False
    commitment = re.match(rf"(?P<before>{decisions.LEAD_IN}){decisions.COMMITMENT}", text, re.VERBOSE)
    if commitment is None:
        return False
    choice = text[commitment.end() :]
    main = text[: commitment.end()] + re.split(decisions.REASON, choice, flags=re.VERBOSE)[0]
    return not (
        not re.search(r"\w", choice)
        or _starts(decisions.POINTS_ELSEWHERE, choice)
        or _has(decisions.CONDITIONAL, text)
        or _has(decisions.TAKEN_BACK, choice)
        or _has(decisions.REPORTED, commitment["before"])
        or _has(f"{decisions.PASSING}|{decisions.TROUBLE}|{decisions.OPINION}", main)
        or _has(decisions.HEDGED, re.sub(r", [^,]*\bwould(?:'ve| have)\b.*", "", main))
        or (_has(decisions.OFFHAND, commitment[0]) and _is_a_detail(main))
    )


def _is_a_detail(text: str) -> bool:
    """People say "let's use" of a database and of a dict alike."""
    if _has(standing.LASTING, text):
        return False
    is_construct = _has(standing.CONSTRUCTS, text) or _has(r"\b(?:use|with|to|keep)\ (?:an?\ |\d|\w+[_(])", text)
    is_in_hand = _has(f"{standing.HERE}|{standing.IN_HAND}|{standing.FOR_NOW}", text)
    return is_in_hand or (is_construct and not any(map(is_tool, tokens_of(text))))


def _replaced_in(sentence: str) -> str:
    for pattern in (*decisions.REPLACED, f"^{standing.OPENING}{standing.GIVING_UP}"):
        match = re.search(pattern, sentence, re.VERBOSE | re.IGNORECASE)
        if match and match["old"].lower().strip(".") not in ("it", "that", "this", "them", "the", "what"):
            return re.sub(r"(?i)^(?:the|our|an?)\s+", "", match["old"]).strip("`'\"*. ")
    return ""


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.VERBOSE) is not None


def _starts(pattern: str, text: str) -> bool:
    return re.match(pattern, text, re.VERBOSE) is not None


def _opens(pattern: str, text: str) -> bool:
    return _starts(f"{standing.OPENING}(?:{pattern})", text)
