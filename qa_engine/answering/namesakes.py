"""Offers the readings of an ambiguous question, and tells nodes of one name apart."""

from collections.abc import Iterator, Sequence

from qa_engine.answer import Answer, EvidenceNode
from qa_engine.answering import suggestions
from qa_engine.answering.choosing import Outcome, Verdict, decide, execute
from qa_engine.answering.setting import Setting
from qa_engine.forms import Named, Several, Span, Summary
from qa_engine.wording.english import listed, plain_value
from qa_engine.wording.reading import Reader
from qa_engine.wording.speech import Speaker


def ambiguous(setting: Setting, question: str, verdict: Verdict) -> Answer:
    reader, outcomes = Reader(setting.links), verdict.outcomes
    answer = Answer(
        question=question,
        status="ambiguous",
        text=_choices(Speaker(setting.links), outcomes),
        reading="; or ".join(dict.fromkeys(reader.head(outcome.head) for outcome in outcomes)),
        suggestions=suggestions.choices(setting, question, outcomes),
    )
    meant = [outcome.meant for outcome in outcomes]
    disputed = [span for span in meant[0] if all(span in x for x in meant) and len({x[span] for x in meant}) > 1]
    if disputed:
        _tell_apart(setting, answer, verdict, disputed[0])
    return answer


def _choices(speaker: Speaker, outcomes: Sequence[Outcome]) -> str:
    said = list(dict.fromkeys(speaker.head(outcome.head) for outcome in outcomes))
    if (
        len(said) != len(outcomes)
        or any(isinstance(x.head, Several) for x in outcomes)
        or not 1 < len(said) <= suggestions.MOST_SUGGESTIONS
    ):
        return "That can be read in several ways, which have different answers."
    return f"Do you mean {', or '.join(said)}?"


def _tell_apart(setting: Setting, answer: Answer, verdict: Verdict, span: Span) -> None:
    reader, outcomes, question = Reader(setting.links), verdict.outcomes, answer.question
    typed, nodes = question[slice(*span)], list(dict.fromkeys(node for x in outcomes for node in x.meant[span]))
    if nodes[0].id in setting.index.whole_paths:
        answer.text = f"Several repositories could hold {typed}."
        return
    names = {node: _name(reader, node, nodes) for node in nodes}
    if len(set(names.values())) < len(nodes) and (marks := _marks(setting, nodes)):
        names = {node: f"{name} {marks[node]}" for node, name in names.items()}
        by_mark = [f"{question.rstrip(' ?.!')}? The one {marks[x.meant[span][0]]}." for x in outcomes]
        if all(_means(setting, text, x) for text, x in zip(by_mark, outcomes, strict=True)):
            answer.suggestions = by_mark
    if len(set(names.values())) == 1:
        answer.text = f"“{typed}” could be any of {len(nodes)} {reader.noun(frozenset([nodes[0].label]))} of that name."
    else:
        choices = dict.fromkeys(names[node] + _emptiness(node, span, outcomes) for node in nodes)
        answer.text = f"“{typed}” could be {listed([*choices, *['others'] * verdict.more_choices], 'or')}."


def _name(reader: Reader, node: EvidenceNode, rivals: Sequence[EvidenceNode]) -> str:
    if all(x.label == node.label for x in rivals):
        return reader.name(node)
    return reader.phrase(Named(frozenset([node.label]), (node,)))


def _emptiness(node: EvidenceNode, span: Span, outcomes: Sequence[Outcome]) -> str:
    has_answer = any(x.result.rows for x in outcomes if node in x.meant[span])
    return "" if has_answer else " (nothing found)"


def _marks(setting: Setting, nodes: Sequence[EvidenceNode]) -> dict[EvidenceNode, str] | None:
    """Words of one kind that differ for every node: "in Oslo" and "in Lisbon"."""
    traits = [dict(_traits(setting, node)) for node in nodes]
    for kind in traits[0]:
        said = [own[kind] for own in traits if kind in own]
        if len(set(said)) == len(nodes):
            return dict(zip(nodes, said, strict=True))
    return None


def _traits(setting: Setting, node: EvidenceNode) -> Iterator[tuple[str, str]]:
    """What it belongs to first, then where it is, and then its other categories and dates."""
    reader, links, labels = Reader(setting.links), setting.links, frozenset([node.label])
    result = execute(setting, Summary(Named(labels, (node,)))).result
    for group in result.neighbours.get(node.id, ()):
        link = links.of_type[group.type] if group.outgoing else links.of_type[group.type].inverse
        if group.count == 1 and (word := reader.preposition(link)) and group.first[0].label in links.domain:
            yield f"{link}", f"{word} {reader.name(group.first[0])}"
    details = result.rows[0].details or {} if result.rows else {}
    specs = links.schema.labels[node.label].properties
    for name, spec in sorted(specs.items(), key=lambda item: not item[1].prepositions):
        if name in details and spec.type in ("category", "date"):
            word = spec.prepositions[0] if spec.prepositions else f"with the {reader.property_noun(labels, name)}"
            yield name, f"{word} {plain_value(details[name])}"


def _means(setting: Setting, question: str, wanted: Outcome) -> bool:
    verdict = decide(setting, setting.plan(question, plainly=True))
    if len(verdict.outcomes) != 1 or verdict.more_choices:
        return False
    [got] = verdict.outcomes
    return got.result.signature() == wanted.result.signature() and {*got.meant.values()} >= {*wanted.meant.values()}
