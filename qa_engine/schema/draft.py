"""Drafts a starter schema from what a graph holds. It works as it is, and its comments say what to check."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import tomlkit

from qa_engine.errors import InputError
from qa_engine.graph.records import Edge, Node
from qa_engine.schema import draft_words
from qa_engine.schema.draft_survey import MOST_DISTINCT, PropertySurvey, RelationshipSurvey, Survey, survey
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
_NAMING_KEYS = ("name", "title", "full name", "display name", "label", "subject", "headline", "username", "login")
_RESERVED_KEYS = ("name", "aliases", "source", "url")
_PERSONAL_KEYS = {"born", "birthdate", "birth date", "date of birth", "first name", "last name", "surname"}
_LARGEST_CATEGORY = 50
_LONGEST_CATEGORY_VALUE = 40
_LONGEST_SAMPLE = 30
_WORDS_IN_A_TITLE = 4
_ENOUGH_EDGES = 10  # to conclude that no node ever has two


@dataclass(frozen=True)
class Draft:
    text: str
    warnings: list[str]


def draft_schema(records: Iterable[Node | Edge], origin: str) -> Draft:
    found = survey(records)
    if not found.labels:
        raise InputError(f"{origin}: there is no labelled node to draft a schema from")
    drafter = _Drafter(found)
    text = "\n".join(drafter.sections())
    parse_schema(text, f"the draft for {origin}")
    return Draft(text, drafter.warnings)


def _table(path: tuple[str, ...], comment: str, entries: dict[str, Any]) -> str:
    lines = [f"# {comment}", f"[{'.'.join(tomlkit.key(part).as_string() for part in path)}]"]
    wanted = {key: value for key, value in entries.items() if value or key == "implied"}
    return "\n".join(lines) + "\n" + tomlkit.dumps(wanted)


def _samples(values: Iterable[Any]) -> str:
    """`repr` keeps a value's line breaks and control characters from ending the comment."""
    shown = [value[:_LONGEST_SAMPLE] + "…" * (len(value) > _LONGEST_SAMPLE) if isinstance(value, str) else value
             for value, _ in zip(values, range(3), strict=False)]  # fmt: skip
    return f", such as {', '.join(map(repr, shown))}" if shown else ""


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _property_type(found: PropertySurvey) -> str:
    if found.kinds <= {"number", "year"}:
        return "number"
    if found.kinds == {"date"}:
        return "date"
    if found.kinds - {"blank"} == {"text"} and len(found.values) <= min(_LARGEST_CATEGORY, found.count / 2):
        return "category" if max(map(len, found.values)) <= _LONGEST_CATEGORY_VALUE else "text"
    return "text"


def _is_year(key: str, found: PropertySurvey) -> bool:
    return found.kinds == {"year"} and draft_words.names_a_time(key)


class _Drafter:
    def __init__(self, found: Survey) -> None:
        self._found = found
        self._built_in = parse_schema("")
        self.warnings: list[str] = []
        self._extends = self._is_company()
        known = set(self._built_in.labels) if self._extends else set()
        if self._fitting_edges("RAN"):  # an export of a tenant with memories, whose labels every schema is given
            known |= self._built_in.builtin_labels
        self._known = known & found.labels.keys()

    def sections(self) -> Iterator[str]:
        yield _HEADER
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
        return self._name_property(label) == "name" and all(properties[key].kinds == {"date"} for key in dates)

    def _name_property(self, label: str) -> str | None:
        """The best of those that the most nodes have: a usual word for a name, else the most varied text."""
        found = self._found.labels[label]

        def merit(key: str) -> tuple[object, ...]:
            values, words = found.properties[key], draft_words.split_identifier(key)
            phrase = " ".join(words)
            usual = _NAMING_KEYS.index(phrase) if phrase in _NAMING_KEYS else len(_NAMING_KEYS)
            distinct = len(values.values) / min(values.count, MOST_DISTINCT)
            is_name = usual < len(_NAMING_KEYS) or words[-1] in ("name", "title")
            named = is_name and distinct > 0.5 and values.count > found.count / 2
            own = phrase.startswith(" ".join(draft_words.split_identifier(label)))
            is_id = words[-1] in ("id", "number", "code", "key")
            if named:
                return (True, values.count, -usual, own, distinct)
            return (False, values.count, distinct > 0.9, own and is_id, "text" in values.kinds, distinct)

        scalars = [key for key, values in found.properties.items() if values.values and "flag" not in values.kinds]
        if "name" in scalars and found.properties["name"].count == found.count:
            return "name"
        return max(scalars, key=merit, default=None)

    def _is_person(self, label: str) -> bool:
        found = self._found.labels[label]
        # An Editor is a person if every one of them is also labelled Person.
        kinds = [label, *(other for other, count in found.companions.items() if count == found.count)]
        keys = {" ".join(draft_words.split_identifier(key)) for key in found.properties}
        return any(_head_noun(kind) in draft_words.PEOPLE for kind in kinds) or bool(keys & _PERSONAL_KEYS)

    def _is_animate(self, label: str) -> bool:
        return self._is_person(label) or _head_noun(label) in draft_words.ORGANISATIONS

    def _label(self, label: str) -> Iterator[str]:
        found, name_key = self._found.labels[label], self._name_property(label)
        taken = {name_key, *_RESERVED_KEYS}
        if label in self._known:
            if label in self._built_in.builtin_labels:
                return
            taken |= self._built_in.labels[label].properties.keys()
        properties = {key: values for key, values in found.properties.items() if key not in taken}
        times = [key for key, values in properties.items() if values.kinds == {"date"} or _is_year(key, values)]
        if label not in self._known:
            yield self._label_table(label, name_key, properties, times)
        for key, values in properties.items():
            yield from self._property(label, key, values, timed=key in times, ranks=key in times[:1])

    def _label_table(
        self, label: str, name_key: str | None, properties: dict[str, PropertySurvey], times: list[str]
    ) -> str:
        found = self._found.labels[label]
        names = found.properties[name_key] if name_key else PropertySurvey()
        if (nameless := found.count - names.count) and not found.companions:
            lack = f"no {name_key!r}" if name_key else "no property"
            nodes = _count(nameless, f"{label} node")
            self.warnings.append(f"`qa load` will refuse {nodes} with {lack} to be named by.")
        titled = name_key in ("title", "subject", "headline") or names.words > _WORDS_IN_A_TITLE * names.count
        own_nouns = {draft_words.label_nouns(other)[0] for other in self._found.labels}
        noun, *synonyms = draft_words.label_nouns(label)
        return _table(
            ("labels", label),
            _count(found.count, "node") + _samples(names.values),
            {
                "nouns": [noun, *(synonym for synonym in synonyms if synonym not in own_nouns)],
                "animate": self._is_animate(label),
                "names": "personal" if self._is_person(label) else "title" if titled else None,
                "name_property": name_key if name_key != "name" else None,
                # With several dates, "in 2025" alone could mean any of them.
                "date": times[0] if len(times) == 1 and not self._is_person(label) else None,
                "why": next((key for key in ("rationale", "reason") if key in properties), None),
                "where": next((key for key in ("location", "city", "address") if key in properties), None),
                "description": next((key for key in ("description", "summary", "plot") if key in properties), None),
            },
        )

    def _property(self, label: str, key: str, found: PropertySurvey, *, timed: bool, ranks: bool) -> Iterator[str]:
        kind, noun = _property_type(found), draft_words.label_nouns(label)[0]
        words = draft_words.property_words(key, noun, timed=timed, numeric=kind == "number")
        if timed and not ranks:
            words |= {"high": [], "low": []}
        comment = f"On {_count(found.count, 'node')}{_samples(found.values)}"
        path = ("labels", label, "properties", key)
        if found.kinds != {"flag"}:
            yield _table(path, comment, {"type": kind, **words})
            return
        yield _table(path, comment, {})
        adjective = words["nouns"][0].removeprefix("is ")
        test = {"words": [adjective], "property": key, "equals": [True]}
        yield _table(("labels", label, "filters", key), "Those for which it is true", test)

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
        nouns = {draft_words.label_nouns(label)[0] for label in targets}
        entries |= draft_words.relationship_words(name, nouns, acts=self._is_animate(sources[0]))
        if sources[0] in targets:
            mutual = draft_words.is_mutual(name) or all(pair[::-1] in found.pairs for pair in found.pairs)
            entries |= {"symmetric": mutual, "chain": None if mutual else "on_request"}
            if "to_nouns" not in entries or "verbs" in entries:
                entries["implied"] = False
        entries["exclusive"] = len({start for start, _ in found.pairs}) == len(found.pairs) >= _ENOUGH_EDGES
        yield _table(path, comment, entries)


def _allows(schema: Schema, starts: Iterable[str], relationship: str, ends: tuple[str, ...]) -> bool:
    return any(schema.allows(start, relationship, end) for start in starts for end in ends)


def _head_noun(label: str) -> str:
    return draft_words.label_nouns(label)[0].split()[-1]
