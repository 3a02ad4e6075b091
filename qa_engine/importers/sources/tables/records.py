"""Rows become nodes, foreign keys relationships, and link tables relationships with properties."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from qa_engine.drafting import words
from qa_engine.drafting.naming import name_keys
from qa_engine.drafting.survey import PropertySurvey
from qa_engine.graph.records import Edge, Node
from qa_engine.importers.claims import Findings
from qa_engine.importers.sources.tables.model import Key, KeyValue, Reference, Row, SourceTable, key_value
from qa_engine.naming import node_key
from qa_engine.schema.checks import RESERVED_LABELS

_IDENTIFYING = ("id", "code", "key", "number", "name")
_LONGEST_LABEL = 80
_WORDS_IN_A_NAME = 3  # on average
_LEAST_VARIETY = 0.5  # of names, below which a key of text tells rows apart better


@dataclass
class Mapped:
    """A source as a graph, with what drafting needs to know of its tables."""

    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    names: dict[str, Key] = field(default_factory=dict)
    keys: dict[str, dict[str, str]] = field(default_factory=dict)
    words: dict[str, dict[str, Any]] = field(default_factory=dict)
    nouns: dict[str, list[str]] = field(default_factory=dict)
    columns: dict[str, list[str]] = field(default_factory=dict)


def _unused(wanted: str, taken: Container[str]) -> str:
    """A label or a type starts with a letter."""
    name = wanted[:_LONGEST_LABEL] if re.match(r"[^\W\d_]", wanted) else f"Table{wanted[:_LONGEST_LABEL]}"
    return next(x for x in (name, *(f"{name}{number}" for number in range(2, 10_000))) if x not in taken)


class Mapper:
    """`kept` are the labels that the tenant has already, whose rows stay nodes."""

    def __init__(self, tables: Sequence[SourceTable], findings: Findings, kept: Container[str] = ()) -> None:
        self._tables, self._findings = {table.name: table for table in tables}, findings
        self._labels: dict[str, str] = {}
        for table in tables:
            wanted = "".join(word.capitalize() for word in words.singular(table.name).split())
            self._labels[table.name] = _unused(wanted, {*RESERVED_LABELS, *self._labels.values()})
        self._indexes: dict[tuple[str, Key], dict[KeyValue | None, list[int]]] = {}
        self._naming = {table.name: self._name_keys(table) for table in tables}
        self._ids = {table.name: list(self._row_ids(table)) for table in tables}
        self._links = [x for x in tables if self._labels[x.name] not in kept and self._is_link(x)]
        self._targets: dict[str, str] = {}  # of each type that a foreign key makes
        self._mapped = Mapped()

    def mapped(self) -> Mapped:
        for table in self._links:
            self._add_link(table)
        for table in self._tables.values():
            if not any(table is link for link in self._links):
                self._add_nodes(table)
                for reference in table.references:
                    self._add_reference(table, reference)
        self._add_nouns()
        return self._mapped

    def _add_nouns(self) -> None:
        """Delivery_Routes with the key route_id holds "routes", unless another table has a claim on that word."""
        claims = {name: self._nouns_in_columns(table) for name, table in self._tables.items()}
        counts = Counter(noun for name, nouns in claims.items() for noun in {self._noun(name), *nouns})
        for name, label in self._labels.items():
            own = [f"{self._noun(name)} link"] if words.is_a_clause(name) else words.label_nouns(label)
            self._mapped.nouns[label] = list(dict.fromkeys([*own, *(x for x in claims[name] if counts[x] == 1)]))

    def _nouns_in_columns(self, table: SourceTable) -> list[str]:
        foreign = {column for reference in table.references for column in reference.columns}
        telling = [key[0] for key in (table.key, self._naming[table.name]) if len(key) == 1 and key[0] not in foreign]
        nouns = [words.noun_in(column, self._noun(table.name)) for column in telling]
        # An official name makes no table one of officials.
        return [x for x in nouns if x and ((table.key and x == nouns[0]) or x in self._noun(table.name))]

    def _key_nouns(self, table: SourceTable) -> dict[str, str]:
        """The columns that identify a row, with the noun for that row where nothing else in their name would do."""
        keys = {x: "" for x in table.key if self._is_identifier(table, x)}
        if keys and len(table.key) == 1:
            keys[table.key[0]] = self._noun(table.name)
        for reference in table.references:
            noun = self._noun(reference.table)
            keys |= {x: keys.get(x, "") for x in reference.columns}
            keys |= {reference.columns[0]: noun} if self._role(reference) == noun and not reference.columns[1:] else {}
        return keys

    def _name_keys(self, table: SourceTable) -> Key:
        surveys: dict[str, PropertySurvey] = defaultdict(PropertySurvey)
        for row in table.rows:
            for column, value in row.items():
                surveys[column].add(value)
        foreign = {column for reference in table.references for column in reference.columns}
        found = name_keys(self._labels[table.name], surveys, len(table.rows), foreign)
        if not found and len(table.key) == 1 and table.key[0] not in foreign:
            # Where the key is Club_ID, the column Club has the names, whatever the table is called.
            noun = words.noun_in(table.key[0], self._noun(table.name))
            found = name_keys(noun, surveys, len(table.rows), foreign) if noun else ()
        telling = next((x for x in self._own_keys(table) if surveys[x[0]].kinds == {"text"}), ())
        is_vague = len(found) == 1 and surveys[found[0]].variety <= _LEAST_VARIETY
        return (telling or found) if is_vague else (found or telling or self._first_text(table, surveys))

    def _first_text(self, table: SourceTable, surveys: Mapping[str, PropertySurvey]) -> Key:
        """Rows that others point at are mostly named right after their key, whatever that column is called."""
        is_referred = any(x.table == table.name for other in self._tables.values() for x in other.references)
        if not (is_referred and table.columns[1:] and table.key == (table.columns[0],)):
            return ()
        column = table.columns[1]
        found, is_foreign = surveys[column], any(column in x.columns for x in table.references)
        is_short = found.kinds == {"text"} and found.words <= _WORDS_IN_A_NAME * found.count
        is_worded = all(str(x)[0].isupper() and not any(map(str.isdigit, str(x))) for x in found.values)
        return (column,) if is_short and is_worded and not is_foreign and table.is_unique((column,)) else ()

    def _own_keys(self, table: SourceTable) -> list[Key]:
        """The single columns by which its rows are known, here or in other tables."""
        foreign = {column for reference in table.references for column in reference.columns}
        referred = [x.key for other in self._tables.values() for x in other.references if x.table == table.name]
        return [key for key in (table.key, *referred) if len(key) == 1 and key[0] not in foreign]

    def _row_ids(self, table: SourceTable) -> Iterator[str]:
        """An id must outlast a change in the order of rows, as memories refer to it."""
        naming = self._naming[table.name]
        key = table.key or (naming if naming and table.is_unique(naming) else ())
        taken: dict[str, int] = defaultdict(int)
        for row in table.rows:
            own = ",".join(key_value(row, key) or ()) or node_key(repr(sorted(row.items())))[:10]
            taken[own] += 1
            mark = f"#{taken[own]}" if taken[own] > 1 else ""
            yield f"{self._labels[table.name].lower()}:{own}{mark}".replace("\0", "\ufffd")

    def _referred(self, row: Row, reference: Reference) -> list[int]:
        """The places of the rows that a row points at."""
        if (reference.table, reference.key) not in self._indexes:
            index = self._indexes[reference.table, reference.key] = defaultdict(list)
            for place, other in enumerate(self._tables[reference.table].rows):
                index[key_value(other, reference.key)].append(place)
            index.pop(None, None)
        return self._indexes[reference.table, reference.key].get(key_value(row, reference.columns), [])

    def _is_link(self, table: SourceTable) -> bool:
        """Each row joins two others, and no two rows the same pair: a graph holds one edge for a pair."""
        ends = tuple(column for reference in table.references for column in reference.columns)
        if len(table.references) != 2 or self._naming[table.name] or not table.is_unique(ends):
            return False
        if any(x.table == table.name for other in self._tables.values() for x in other.references):
            return False
        has_own_key = not set(table.key) & set(ends) and table.key
        if has_own_key and set(table.columns) - {*ends, *table.key}:
            return False
        return all(len(self._referred(row, x)) == 1 for row in table.rows for x in table.references)

    def _cited(self, table: SourceTable, place: int) -> dict[str, Any]:
        return {"source": f"{table.shown}:{table.numbers[place]}"}

    def _add_link(self, table: SourceTable) -> None:
        kind = _unused("_".join(words.split_identifier(table.name)).upper(), self._mapped.words)
        start, end = table.references
        for place, row in enumerate(table.rows):
            first, second = (self._ids[x.table][self._referred(row, x)[0]] for x in (start, end))
            self._mapped.edges.append(Edge(first, kind, second, self._cited(table, place) | row))
        self._mapped.keys[kind] = dict.fromkeys(table.key, "") | self._key_nouns(table)
        entries: dict[str, Any] = {"nouns": words.label_nouns(kind)}
        if words.names_an_action(kind) or start.table == end.table:
            entries |= words.relationship_words(kind, [self._noun(end.table)], acts=True)
        if start.table == end.table and words.is_mutual(kind):
            role = " ".join(word for word in entries["nouns"][0].split() if word not in self._noun(end.table).split())
            entries = {"to_nouns": [role or entries["nouns"][0]], "verbs": entries.get("verbs")}
        elif words.is_a_clause(kind):
            entries["nouns"] = [f"{entries['nouns'][0]} link"]
        self._mapped.words[kind] = {key: value for key, value in entries.items() if value}

    def _noun(self, table: str) -> str:
        return words.label_nouns(self._labels[table])[0]

    def _add_nodes(self, table: SourceTable) -> None:
        label, naming = self._labels[table.name], self._naming[table.name]
        self._mapped.names[label] = naming
        self._mapped.keys[label], self._mapped.columns[label] = self._key_nouns(table), table.columns
        lender = None if naming else self._lender(table)
        for place, row in enumerate(table.rows):
            name = {} if naming else {"name": self._made_name(table, place, lender)}
            self._mapped.nodes.append(
                Node(self._ids[table.name][place], (label,), self._cited(table, place) | name | row)
            )

    def _is_identifier(self, table: SourceTable, column: str) -> bool:
        """A year or a month may be part of a key, and is a fact all the same."""
        is_foreign = any(column in x.columns for x in table.references)
        is_short = column.lower().endswith("id") and table.key == (column,)  # "bid" in a table of boats
        last = words.spelt_out(column, self._noun(table.name))[-1:]
        return is_foreign or is_short or any(word in _IDENTIFYING for word in last)

    def _lender(self, table: SourceTable) -> Reference | None:
        """A table that only adds to the rows of another goes by their names."""
        found = [x for x in table.references if x.table != table.name and self._naming[x.table]]
        return found[0] if len(table.references) == 1 and found and table.is_unique(found[0].columns) else None

    def _made_name(self, table: SourceTable, place: int, lender: Reference | None) -> str:
        row = table.rows[place]
        for other in self._referred(row, lender) if lender else ():
            assert lender is not None
            if name := key_value(self._tables[lender.table].rows[other], self._naming[lender.table]):
                return " ".join(name)
        return f"{self._noun(table.name)} {', '.join(key_value(row, table.key) or [str(table.numbers[place])])}"

    def _role(self, reference: Reference) -> str:
        """What the row that is pointed at is to the other: its "skipper", or just its "sailor"."""
        noun = self._noun(reference.table)
        spelt = words.spelt_out(reference.columns[0], noun)
        role = " ".join(spelt[:-1] if spelt[-1:] and spelt[-1] in _IDENTIFYING else spelt)
        return noun if reference.columns == reference.key or reference.columns[1:] or not role else role

    def _add_type(self, table: SourceTable, reference: Reference) -> str:
        noun, role, column = self._noun(reference.table), self._role(reference), reference.columns[0]
        kind = f"HAS_{role.upper().replace(' ', '_')}"
        is_own = reference.table == table.name
        # One type may start at several labels, but it ends at one, and no label has it twice.
        twice = any(x is not reference and x.table == reference.table and role == noun for x in table.references)
        if self._targets.get(kind, reference.table) != reference.table or twice or is_own:
            kind = "_".join([*words.split_identifier(self._labels[table.name]), kind]).upper()
        if kind not in self._targets or twice:
            kind = _unused(kind, self._mapped.words)
        self._targets[kind] = reference.table
        has_role = words.singular(role) not in (noun, self._noun(table.name))
        entries: dict[str, Any] = words.key_words(column, role, noun) if has_role else {}
        if is_own and words.spelt_out(column)[-1:] == ["to"]:
            entries = words.relationship_words(column, [], acts=True)
        self._mapped.words[kind] = entries | {"exclusive": True}
        return kind

    def _add_reference(self, table: SourceTable, reference: Reference) -> None:
        kind = self._add_type(table, reference)
        how = {"inferred": reference.inferred} if reference.inferred else {}
        for place, row in enumerate(table.rows):
            others, cited = self._referred(row, reference), self._cited(table, place)
            start = self._ids[table.name][place]
            self._mapped.edges += [Edge(start, kind, self._ids[reference.table][x], cited | how) for x in others]
            if not others and key_value(row, reference.columns):
                self._findings.skip(f"links to a row that {reference.table} lacks", cited["source"])
