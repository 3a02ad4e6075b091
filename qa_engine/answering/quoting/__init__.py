"""Passages to read beside an answer. They never change its items, and never make a question answered.

Most answers need none, so the search is imported only where one might.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from qa_engine.answer import Answer
from qa_engine.answering.blame import is_only_courtesy
from qa_engine.answering.choosing import Verdict
from qa_engine.answering.setting import Setting
from qa_engine.errors import OverBudgetError
from qa_engine.forms import Head, Named, Nodes, Several, Stored, Summary, Values, Whether, WhyReplaced
from qa_engine.search.shelves import PAGES

Occasion = Literal["reason", "overview", "place", "pages"]


def with_quotes(setting: Setting, answer: Answer, question: str, verdict: Verdict) -> Answer:
    """Adds the cause where there is no answer, and quotes there or beside a reason or an overview."""
    if answer.status != "answered":
        from qa_engine.answering.causes import cause_of
        from qa_engine.answering.quoting.instead import quote_in_place_of_facts

        answer.cause = "none_fits" if answer.status == "no_evidence" else answer.status
        if answer.status == "not_understood" and is_only_courtesy(setting.lattice(question)):
            return answer
        with _keeping(answer):
            answer.cause, why = cause_of(setting, answer, verdict)
            answer.text = f"{answer.text} {why}".strip()
            is_overview = len(verdict.outcomes) == 1 and _occasion(setting, verdict.outcomes[0].head) == "overview"
            quote_in_place_of_facts(setting, question, answer, _named(verdict) if is_overview else [])
    elif verdict.is_answered and _is_from_files(answer) and (occasion := _occasion(setting, verdict.outcomes[0].head)):
        from qa_engine.answering.quoting.beside import beside_facts

        with _keeping(answer):
            answer.quotes = beside_facts(setting, question, answer, occasion, _named(verdict))
    return answer


def _named(verdict: Verdict) -> list[str]:
    return [node.id for nodes in verdict.outcomes[0].meant.values() for node in nodes]


@contextmanager
def _keeping(answer: Answer) -> Iterator[None]:
    """The answer is in hand, and is not lost for the sake of its quotes."""
    from qa_engine.search.encoder import EncoderError

    try:
        yield
    except OverBudgetError:
        answer.text += " There was no time left to look for passages."
    except EncoderError as error:
        answer.text += f" No passages were looked for. {error}"


def _occasion(setting: Setting, head: Head) -> Occasion | None:
    match head:
        case Several(heads=[first, *_]):
            return _occasion(setting, first)
        case WhyReplaced():
            return "reason"
        case Summary():
            return "overview"
        case Values(of=nodes, measure=Stored(property=name)):
            labels = [setting.info.schema.labels[label] for label in nodes.labels]
            if any(name == label.why for label in labels):
                return "reason"
            if name in ("url", "path"):
                return "place"
            return "overview" if any(name == label.description for label in labels) else None
        case Nodes(of=Named(labels=kinds, nodes=[_])) if kinds.issubset(PAGES):
            return "overview"
        case Nodes(of=nodes) | Whether(of=nodes) if nodes.labels.issubset(PAGES):
            return "pages"
    return None


def _is_from_files(answer: Answer) -> bool:
    """An import names a node's file or repository as its source. A tenant without such has no page to quote."""
    return any("/" in (node.source or "") or node.url for item in answer.answers[:1] for node in item.evidence.nodes)
