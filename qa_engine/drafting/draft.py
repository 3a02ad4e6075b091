"""Drafts a starter schema from what a graph holds. It works as it is, and its comments say what to check."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import tomlkit

from qa_engine.drafting import words
from qa_engine.drafting.naming import name_keys
from qa_engine.drafting.properties import affirmatives, is_time, property_entries
from qa_engine.drafting.survey import PropertySurvey, RelationshipSurvey, Survey, survey
from qa_engine.errors import InputError
from qa_engine.graph.records import Edge, Node
from qa_engine.schema.checks import IDENTIFIER, is_property_key
from qa_engine.schema.loader import BUILT_IN, parse_schema
from qa_engine.schema.model import Label, Schema

_HEADER = """\
# A starter schema, drafted from the graph's own labels, relationships and properties. It works as it is:
#
#     qa load GRAPH_FILE --schema THIS_FILE
#
# Then add the words that your people use, and load it again. Write nouns in the singular and verbs in the base
# form. "(a|b)" is a choice and "[a]" is optional. A relationship's words read from `from` to `to`: in "a person
# owns a car", the verb is "own" and "owner" is a `from_noun`. docs/schemas.md describes every key.
"""
_RESERVED_KEYS = ("name", "aliases", "source", "url")
_ON_ANY_EDGE = ("source", "inferred")
_PERSONAL_KEYS = {"born", "birthdate", "birth date", "date of birth", "first name", "last name", "surname"}
_OF_PEOPLE = ("age", "sex", "gender", "nationality", "salary", "wage")
_LONGEST_SAMPLE = 30
_WORDS_IN_A_TITLE = 4
_ENOUGH_EDGES = 10  # to conclude that no node ever has two


@dataclass(frozen=True)
class Draft:
    text: str
    warnings: list[str]


@dataclass(frozen=True)
class Hints:
    """What tables say that their graph does not."""

    header: str = _HEADER
    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by label; none for rows that have no name
    # By label or type, the columns that identify a row, each with the noun for that row if it alone does.
    keys: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    words: Mapping[str, dict[str, Any]] = field(default_factory=dict)  # by type
    nouns: Mapping[str, list[str]] = field(default_factory=dict)  # by label
    columns: Mapping[str, list[str]] = field(default_factory=dict)  # by label, even those that no row has a value in


def draft_schema(records: Iterable[Node | Edge], origin: str, hints: Hints | None = None) -> Draft:
    found = survey(records)
    if not found.labels:
        raise InputError(f"{origin}: there is no labelled node to draft a schema from")
    hints = hints or Hints()
    for label in hints.columns.keys() & found.labels.keys():
        for column in filter(is_property_key, hints.columns[label]):
            found.labels[label].properties.setdefault(column, PropertySurvey())
    drafter = _Drafter(found, hints)
    text = "\n".join(drafter.sections())
    parse_schema(text, f"the draft for {origin}")
    return Draft(text, drafter.warnings)


def _table(path: tuple[str, ...], comment: str, entries: dict[str, Any]) -> str:
    lines = [f"# {comment}", f"[{'.'.join(tomlkit.key(part).as_string() for part in path)}]"]
    wanted = {key: value for key, value in entries.items() if value or key == "implied"}
    for key, value in wanted.items():
        if isinstance(value, dict):
            wanted[key] = tomlkit.inline_table()
            wanted[key].update(value)
    return "\n".join(lines) + "\n" + tomlkit.dumps(wanted)


def _samples(values: Iterable[Any]) -> str:
    """`repr` keeps a value's line breaks and control characters from ending the comment."""
    shown = [value[:_LONGEST_SAMPLE] + "…" * (len(value) > _LONGEST_SAMPLE) if isinstance(value, str) else value
             for value, _ in zip(values, range(3), strict=False)]  # fmt: skip
    return f", such as {', '.join(map(repr, shown))}" if shown else ""


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


class _Drafter:
    def __init__(self, found: Survey, hints: Hints) -> None:
        self._found, self._hints = found, hints
        self._built_in = parse_schema("")
        self.warnings: list[str] = []
        self._extends = not hints.names and self._is_company()
        known = set(self._built_in.labels) if self._extends else set()
        if self._fitting_edges("RAN"):  # an export of a tenant with memories, whose labels every schema is given
            known |= self._built_in.builtin_labels
        self._known = known & found.labels.keys()

    def sections(self) -> Iterator[str]:
        yield self._hints.header
        if self._extends:
            yield f'# The graph fits the built-in schema. Below is only what that lacks.\nextends = "{BUILT_IN}"\n'
        if self._found.unlabelled:
            nodes = _count(self._found.unlabelled, "node")
            self.warnings.append(f"`qa load` will refuse {nodes} with no label that a schema can hold.")
        for name in self._found.refused:
            self.warnings.append(f"`qa load` will refuse the relationship {name!r}: give it a plain name.")
        if self._found.dangling:
            edges = _count(self._found.dangling, "edge")
            self.warnings.append(f"`qa load` will refuse {edges} with an end that is not in this file or the tenant.")
        for label in self._found.labels:
            yield from self._label(label)
        for name, relationship in self._found.relationships.items():
            if relationship.labels(0) and relationship.labels(1):
                yield from self._relationship(name, relationship)

    def _fitting_edges(self, name: str) -> int:
        ends = self._found.relationships[name].ends if name in self._found.relationships else {}
        return sum(count for (starts, targets), count in ends.items() if _allows(self._built_in, starts, name, targets))

    def _is_company(self) -> bool:
        """Most of the edges are the built-in schema's, and no node would break its rules."""
        company = self._built_in.labels.keys() - self._built_in.builtin_labels
        shared = company & self._found.labels.keys()
        edges = sum(relationship.ends.total() for relationship in self._found.relationships.values())
        if len(shared) < 2 or 2 * sum(map(self._fitting_edges, self._found.relationships)) <= edges:
            return False
        return all(self._keeps_to(label, self._built_in.labels[label]) for label in shared)

    def _keeps_to(self, label: str, spec: Label) -> bool:
        properties = self._found.labels[label].properties
        dates = [key for key in properties if key in spec.properties and spec.properties[key].type == "date"]
        return self._name_keys(label) == ("name",) and all(properties[key].kinds == {"date"} for key in dates)

    def _name_keys(self, label: str) -> tuple[str, ...]:
        if label in self._hints.names:
            return self._hints.names[label]
        found = self._found.labels[label]
        return name_keys(label, found.properties, found.count) or _identifier(label, found.properties, found.count)

    def _is_person(self, label: str) -> bool:
        found = self._found.labels[label]
        # An Editor is a person if every one of them is also labelled Person.
        kinds = [label, *(other for other, count in found.companions.items() if count == found.count)]
        keys = {" ".join(words.spelt_out(key)[-2:]) for key in found.properties}
        return any(_head_noun(kind) in words.word_list().people.split() for kind in kinds) or bool(
            keys & _PERSONAL_KEYS
        )

    def _is_animate(self, label: str) -> bool:
        noun, named = (
            _head_noun(label),
            {x for key in self._found.labels[label].properties for x in words.spelt_out(key)},
        )
        is_doer = noun.endswith(("er", "or", "ist", "ian", "man")) and not named.isdisjoint(_OF_PEOPLE)
        return is_doer or self._is_person(label) or noun in words.word_list().organisations.split()

    def _label(self, label: str) -> Iterator[str]:
        naming = self._name_keys(label)
        taken = {*_RESERVED_KEYS, *(naming if len(naming) == 1 else ())}
        if label in self._known:
            if label in self._built_in.builtin_labels:
                return
            taken |= self._built_in.labels[label].properties.keys()
        properties = {key: values for key, values in self._found.labels[label].properties.items() if key not in taken}
        if label not in self._known:
            yield self._label_table(label, naming, properties)
        yield from self._properties(("labels", label), properties)

    def _label_table(self, label: str, naming: tuple[str, ...], properties: dict[str, PropertySurvey]) -> str:
        found = self._found.labels[label]
        key = naming[0] if len(naming) == 1 else None
        names = found.properties.get(key or "", PropertySurvey())
        titled = key in ("title", "subject", "headline") or names.words > _WORDS_IN_A_TITLE * names.count
        style = "personal" if self._is_person(label) else "title" if titled else None
        own_nouns = {words.label_nouns(other)[0] for other in self._found.labels}
        noun, *synonyms = self._hints.nouns.get(label) or words.label_nouns(label)
        times = [key for key, values in properties.items() if is_time(key, values)]
        return _table(
            ("labels", label),
            _count(found.count, "node") + _samples(names.values),
            {
                "nouns": [noun, *(synonym for synonym in synonyms if synonym not in own_nouns)],
                "animate": self._is_animate(label),
                "names": style if naming else "none",
                "name_property": key if key != "name" else None,
                "name_parts": list(naming) if naming[1:] else None,
                # With several dates, "in 2025" alone could mean any of them.
                "date": times[0] if len(times) == 1 and not self._is_person(label) else None,
                "why": _first(properties, "rationale", "reason"),
                "where": _first(properties, "location", "city", "address"),
                "description": _first(properties, "description", "summary", "plot"),
            },
        )

    def _properties(self, owner: tuple[str, str], properties: dict[str, PropertySurvey]) -> Iterator[str]:
        noun = words.label_nouns(owner[1])[0]
        for key, entries in property_entries(noun, properties, self._hints.keys.get(owner[1], {})).items():
            found = properties[key]
            comment = f"On {_count(found.count, 'node' if owner[0] == 'labels' else 'edge')}{_samples(found.values)}"
            yield _table((*owner, "properties", key), comment, {} if found.kinds == {"flag"} else entries)
            if (
                (yes := affirmatives(key, found))
                and owner[0] == "labels"
                and entries["nouns"]
                and IDENTIFIER.fullmatch(key)
            ):
                test = {
                    "words": [re.sub("^(is|if|has) | (yn|flag)$", "", entries["nouns"][0])],
                    "property": key,
                    "equals": yes,
                }
                yield _table((*owner, "filters", key), "Those for which it is true", test)

    def _relationship(self, name: str, found: RelationshipSurvey) -> Iterator[str]:
        sources, targets = found.labels(0), found.labels(1)
        path, comment = ("relationships", name), _count(found.ends.total(), "edge")
        spec = self._built_in.relationships.get(name)
        fits = self._fitting_edges(name) == found.ends.total()
        in_memory = not self._built_in.builtin_labels.isdisjoint(self._known & {*sources, *targets})
        if spec and ((self._extends and fits) or (in_memory and not self._extends and name != "ABOUT")):
            return
        entries: dict[str, Any] = {"from": sources, "to": targets}
        if spec and self._extends:
            yield _table(path, f"{comment}, some between labels that the built-in schema does not join so", entries)
            return
        yield _table(path, comment, entries | self._relationship_entries(name, found))
        yield from self._properties(path, {key: x for key, x in found.properties.items() if key not in _ON_ANY_EDGE})

    def _relationship_entries(self, name: str, found: RelationshipSurvey) -> dict[str, Any]:
        source, targets, given = found.labels(0)[0], found.labels(1), self._hints.words.get(name)
        nouns = {words.label_nouns(label)[0] for label in targets}
        entries: dict[str, Any] = {}
        entries |= words.relationship_words(name, nouns, acts=self._is_animate(source)) if given is None else given
        if source in targets:
            mutual = all(pair[::-1] in found.pairs for pair in found.pairs) or (given is None and words.is_mutual(name))
            entries |= {"symmetric": mutual, "chain": None if mutual else "on_request"}
            if "to_nouns" not in entries or "verbs" in entries:
                entries["implied"] = False
        has_one_end = len({start for start, _ in found.pairs}) == len(found.pairs)
        entries["exclusive"] = has_one_end and (entries.get("exclusive") or len(found.pairs) >= _ENOUGH_EDGES)
        return entries


def _first(properties: Iterable[str], *wanted: str) -> str | None:
    return next((key for word in wanted for key in properties if key.lower() == word), None)


def _identifier(label: str, properties: Mapping[str, PropertySurvey], count: int) -> tuple[str, ...]:
    """For nodes with no name, the text that tells them apart, as it is what a question would call them by."""
    keys = [key for key, x in properties.items() if x.count == count and x.variety > 0.9 and x.kinds == {"text"}]
    own = [key for key in keys if words.spelt_out(key)[:1] == words.spelt_out(label)[:1]]
    return tuple((own or keys)[:1])


def _allows(schema: Schema, starts: Iterable[str], relationship: str, ends: tuple[str, ...]) -> bool:
    return any(schema.allows(start, relationship, end) for start in starts for end in ends)


def _head_noun(label: str) -> str:
    return words.label_nouns(label)[0].split()[-1]
