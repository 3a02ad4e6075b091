"""What a graph file holds, gathered in one pass for drafting its schema."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from qa_engine.graph.records import Edge, Node, Properties
from qa_engine.graph.writing.validation import is_date
from qa_engine.schema.checks import IDENTIFIER, RESERVED_LABELS, is_property_key

MOST_DISTINCT = 200  # past this, a property's values are not worth remembering
_YEARS = range(1000, 2200)

Labels = tuple[str, ...]


@dataclass
class PropertySurvey:
    count: int = 0
    kinds: set[str] = field(default_factory=set)
    values: dict[Any, None] = field(default_factory=dict)  # distinct, in the file's order
    sampled: int = 0  # how many values it took to find those
    words: int = 0

    def add(self, value: Any) -> None:
        self.count += 1
        self.kinds.add(_kind(value))
        if isinstance(value, str):
            self.words += len(value.split())
        if len(self.values) < MOST_DISTINCT and not isinstance(value, list | dict):
            self.values[value] = None
            self.sampled += 1

    @property
    def variety(self) -> float:
        """The share of its values that differ."""
        return len(self.values) / max(self.sampled, 1)


@dataclass
class LabelSurvey:
    count: int = 0
    properties: dict[str, PropertySurvey] = field(default_factory=lambda: defaultdict(PropertySurvey))
    companions: Counter[str] = field(default_factory=Counter)  # the other labels of its nodes


@dataclass
class RelationshipSurvey:
    pairs: set[tuple[str, str]] = field(default_factory=set)
    properties: dict[str, PropertySurvey] = field(default_factory=lambda: defaultdict(PropertySurvey))
    ends: Counter[tuple[Labels, Labels]] = field(default_factory=Counter)

    def labels(self, end: int) -> list[str]:
        """Those at the start (0) or the end (1), the most frequent first."""
        seen: Counter[str] = Counter()
        for pair, count in self.ends.items():
            seen.update(dict.fromkeys(pair[end], count))
        return sorted(seen, key=lambda label: (-seen[label], label))


@dataclass
class Survey:
    """Labels, types and keys that a schema cannot hold are left out. The types among them are `refused`."""

    labels: dict[str, LabelSurvey]
    relationships: dict[str, RelationshipSurvey]
    refused: list[str]
    unlabelled: int
    dangling: int


def survey(records: Iterable[Node | Edge]) -> Survey:
    labels: dict[str, LabelSurvey] = defaultdict(LabelSurvey)
    relationships: dict[str, RelationshipSurvey] = defaultdict(RelationshipSurvey)
    labels_of: dict[str, Labels] = {}
    for record in records:
        if isinstance(record, Edge):
            relationships[record.type].pairs.add((record.start, record.end))
            _add(relationships[record.type].properties, record.properties)
            continue
        own = labels_of[record.id] = _usable_labels(record.labels)
        for label in own:
            found = labels[label]
            found.count += 1
            found.companions.update(other for other in own if other != label)
            _add(found.properties, record.properties)
    refused = sorted(name for name in relationships if not _is_usable(name))
    for name in refused:
        del relationships[name]
    # Lines come in any order, so the ends' labels are known only now.
    dangling = 0
    for relationship in relationships.values():
        for start, end in relationship.pairs:
            if start in labels_of and end in labels_of:
                relationship.ends[labels_of[start], labels_of[end]] += 1
            else:
                dangling += 1
    return Survey(
        labels=dict(sorted(labels.items(), key=lambda item: (-item[1].count, item[0]))),
        relationships=dict(sorted(relationships.items(), key=lambda item: (-len(item[1].pairs), item[0]))),
        refused=refused,
        unlabelled=sum(not found for found in labels_of.values()),
        dangling=dangling,
    )


def _add(found: dict[str, PropertySurvey], properties: Properties) -> None:
    for key, value in properties.items():
        if value is not None and is_property_key(key):
            found[key].add(value)


@lru_cache(maxsize=4096)
def _is_usable(name: str) -> bool:
    return bool(IDENTIFIER.fullmatch(name))


@lru_cache(maxsize=4096)
def _usable_labels(labels: Labels) -> Labels:
    return tuple(label for label in dict.fromkeys(labels) if _is_usable(label) and label not in RESERVED_LABELS)


def _kind(value: Any) -> str:
    if isinstance(value, bool):
        return "flag"
    if isinstance(value, int | float):
        return "year" if isinstance(value, int) and value in _YEARS else "number"
    if not isinstance(value, str):
        return "nested"
    if not value.strip():
        return "blank"
    # A bare "2024" is a valid date too, but as often a code.
    return "date" if len(value) > 4 and is_date(value) else "text"
