"""Finds the stretches of a question that spell a stored value or name a node."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from qa_engine.answer import EvidenceNode
from qa_engine.english import english
from qa_engine.forms.names import Candidate
from qa_engine.forms.table import Kind, Scalar
from qa_engine.naming import words_of
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.names import Stretch, ends_cleanly, key_stretches
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.joins import Joins, kind_of
from qa_engine.planner.tables.phrases import Column, Text
from qa_engine.planner.tables.vocabulary import Vocabulary
from qa_engine.planner.tables.words import other_names, root
from qa_engine.planner.tokens import Token

_LONGEST_VALUE = 10  # tokens, unless it is quoted
_QUOTE_MARKS = "\"“”„«»`'‘’"


class ValueIndex(Protocol):
    """All that the reader of tables knows of the graph."""

    def holding(self, columns: Sequence[Kind], spellings: Sequence[str]) -> list[tuple[Kind, str]]:
        """The values of these columns that are, in lower case, among the spellings."""

    def named(self, keys: Sequence[str]) -> Mapping[str, Sequence[Candidate]]:
        """The nodes with each name key."""

    def named_in_part(self, words: Sequence[str]) -> Mapping[str, Sequence[Candidate]]:
        """The nodes with each word in their names, unless there are too many."""


def quotations(tokens: Sequence[Token]) -> list[Stretch]:
    places: dict[int, list[int]] = defaultdict(list)
    for at, token in enumerate(tokens):
        places[token.quote].append(at)
    return [(inside[0], inside[-1] + 1) for quote, inside in places.items() if quote]


def written(question: str, tokens: Sequence[Token], stretch: Stretch) -> str:
    """As it was typed. A whole quotation keeps the signs at its ends."""
    start, end = tokens[stretch[0]].start, tokens[stretch[1] - 1].end
    if stretch in quotations(tokens):
        while start and question[start - 1] not in _QUOTE_MARKS:
            start -= 1
        while end < len(question) and question[end] not in _QUOTE_MARKS:
            end += 1
    return " ".join(question[start:end].split())


def stored_texts(
    question: str, tokens: Sequence[Token], vocabulary: Vocabulary, index: ValueIndex
) -> dict[Stretch, tuple[Text, Cost]]:
    joins = vocabulary.joins
    found: dict[Stretch, dict[Cost, dict[Column, list[Scalar]]]] = defaultdict(
        lambda: defaultdict(lambda: defaultdict(list))
    )
    spellings: dict[str, list[tuple[Stretch, Cost]]] = defaultdict(list)
    for stretch in _stretches(tokens):
        for spelling, cost in _spellings(written(question, tokens, stretch).lower()).items():
            spellings[spelling].append((stretch, cost))
        for column, value in vocabulary.aliases.get(tuple(root(x.text) for x in tokens[slice(*stretch)] if x.text), ()):
            found[stretch][FREE][column].append(value)
    texts = [x.values for columns in joins.columns.values() for x in columns.values() if _is_searched(x)]
    for values, value in index.holding(texts, list(spellings)):
        for stretch, cost in spellings.get(value.strip().lower(), ()):
            found[stretch][cost][joins.column(values)].append(value)
    nodes: dict[Stretch, list[EvidenceNode]] = defaultdict(list)
    named = list(_named(tokens, spellings, index))
    named += _named_in_part(tokens, [*found, *(x for x, _, _ in named)], joins, index) if joins.is_worded else []
    for stretch, cost, candidate in named:
        for label in set(candidate.labels) & joins.labels.keys():
            if names := joins.columns[kind_of(label)].get("name"):
                found[stretch][cost][names].append(candidate.node.name)
                nodes[stretch].append(candidate.node)
    best = {stretch: min(by_cost) for stretch, by_cost in found.items()}
    return {
        stretch: (_text(written(question, tokens, stretch), found[stretch], nodes[stretch]), cost)
        for stretch, cost in best.items()
    }


def _is_searched(column: Column) -> bool:
    return column.type in ("text", "category") and column.key != "name"


def _text(text: str, by_cost: Mapping[Cost, Mapping[Column, list[Scalar]]], nodes: list[EvidenceNode]) -> Text:
    """Where a column holds the very words, their other forms do not count: "Chinese" is then not China."""
    stored = by_cost[min(by_cost)]
    if any(column.key == "name" and text in values for column, values in stored.items()):
        # The film Man Hunt is neither the film Manhunt nor the tag "man hunt".
        stored = {
            x: [text] if x.key == "name" else values
            for x, values in stored.items()
            if x.key != "name" or text in values
        }
    spelt = tuple((column, tuple(dict.fromkeys(values))) for column, values in stored.items())
    nodes = [
        node
        for node in nodes
        if any(
            column.key == "name" and node.label in column.kind.labels and node.name in values
            for column, values in spelt
        )
    ]
    return Text(text, spelt, tuple(sorted(set(nodes), key=lambda node: node.id)))


def _stretches(tokens: Sequence[Token]) -> list[Stretch]:
    starts = [at for at, x in enumerate(tokens) if x.text and not (x.glued and tokens[at - 1].text)]
    ends = [at + 1 for at, x in enumerate(tokens) if x.text and ends_cleanly(tokens, at + 1)]
    short = [(start, end) for start in starts for end in ends if 0 < end - start <= _LONGEST_VALUE]
    return list(dict.fromkeys([*short, *quotations(tokens)]))


def _spellings(text: str) -> dict[str, Cost]:
    same = [text, f"{text}.", f"{text})", text.rstrip(".,"), *(re.sub("[-_ ]", mark, text) for mark in "-_ ")]
    forms = [text.removesuffix("s"), text.removesuffix("es"), re.sub("ies$", "y", text), f"{text}s"]
    forms = [x for x in forms if text[2:] and root(x.split(" ")[-1]) == root(text.split(" ")[-1])]
    return dict.fromkeys([*forms, *other_names().get(text, ())], costs.FORM_OF_VALUE) | dict.fromkeys(same, FREE)


def _named(
    tokens: Sequence[Token], spellings: Mapping[str, list[tuple[Stretch, Cost]]], index: ValueIndex
) -> Iterator[tuple[Stretch, Cost, Candidate]]:
    keys = {
        key: [(x, FREE) for x in found if ends_cleanly(tokens, x[1])] for key, found in key_stretches(tokens).items()
    }
    for spelling, places in spellings.items():
        if (key := spelling.replace(" ", "")).isalpha():
            keys.setdefault(key, []).extend(places)
    for key, candidates in index.named(list(keys)).items():
        for (start, end), cost in keys[key]:
            # A key has no spaces, but "by Ron" is not Byron.
            first = tokens[start].word
            is_apart = first in english().prepositions and end > start + 1
            yield from (((start, end), cost, x) for x in candidates if not is_apart or first in words_of(x.node.name))


def _named_in_part(
    tokens: Sequence[Token], taken: Sequence[Stretch], joins: Joins, index: ValueIndex
) -> Iterator[tuple[Stretch, Cost, Candidate]]:
    """A capitalised word that is no name by itself may be part of one, if of only one of its kind and of no title."""
    places = {x.text: at for at, x in enumerate(tokens) if x.capital and not any(a <= at < b for a, b in taken)}
    for word, candidates in index.named_in_part(list(places)).items() if places else ():
        counts = Counter(x.node.label for x in candidates)
        for x in candidates:
            label = joins.labels.get(x.node.label)
            if label and label.names != "title" and counts[x.node.label] == 1:
                yield (places[word], places[word] + 1), costs.FORM_OF_VALUE, x
