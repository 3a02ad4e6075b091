"""A schema seen as tables: its kinds of row, their columns, and the ways from one kind to another."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from msgspec.structs import replace

from qa_engine.english import plural, spaced
from qa_engine.forms.base import Step
from qa_engine.forms.table import Kind, Leg, Path, reversed_path
from qa_engine.naming import words_of
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.phrases import Column, Options, Use
from qa_engine.planner.tables.words import is_worded, root, roots, units
from qa_engine.schema import Label, Property, Relationship, Schema
from qa_engine.schema.phrases import expand

Way = tuple[Path, Cost]
_MOST_JOINS = 4
_IDENTIFYING = ("id", "identifier")
_COUNTING = ("number", "amount", "count", "total", "quantity")


def kind_of(label: str) -> Kind:
    return Kind(frozenset([label]))


def joins_in(path: Path) -> int:
    """How many relationships it follows. Stopping on an edge and going on from it are one."""
    return sum(bool(leg.step) and not (leg.start.edge and at > 0 and path[at - 1].step) for at, leg in enumerate(path))


def cost_of_joins(path: Path, free: int) -> Cost:
    """Of all but the `free` ones. Passing a row that points both ways is no more a guess than a link table is."""
    is_link = (a.step and b.step and b.step.forward and not (a.step.forward or a.end.edge) for a, b in pairwise(path))
    links = sum(map(bool, is_link))
    return costs.FURTHER_JOIN.times(max(joins_in(path) - links - free, 0)) + costs.THROUGH_A_LINK.times(links)


def doubles_back(path: Path) -> bool:
    return any(second == first.reversed() and first.start != first.end for first, second in pairwise(path))


def revisits(path: Path) -> int:
    """How often it comes to a kind of row that it has been at."""
    kinds = [*(leg.start for leg in path[:1]), *(leg.end for leg in path)]
    return len(kinds) - len(set(kinds))


def shortened(path: Path) -> Path:
    """Without the legs that only undo each other."""
    kept: list[Leg] = []
    for leg in path:
        if kept and kept[-1].reversed() == leg and leg.start != leg.end:
            kept.pop()
        else:
            kept.append(leg)
    return tuple(kept)


class Joins:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.labels = {name: x for name, x in schema.labels.items() if name not in schema.builtin_labels}
        self.is_worded = is_worded(schema)
        self.columns: dict[Kind, dict[str, Column]] = {}
        self.paths: dict[str, list[Path]] = defaultdict(list)  # of each relationship, from its `from` to its `to`
        self._legs: dict[Kind, list[tuple[Leg, Cost]]] = defaultdict(list)
        self._ways: dict[tuple[Kind, Kind], list[Way]] = {}
        for name, label in self.labels.items():
            self.columns[kind_of(name)] = dict(_label_columns(kind_of(name), label))
        for name, table in schema.relationships.items():
            self._add_relationship(name, table)
        for name, table in schema.paths.items():
            self.paths[name] = self._followed(table) if _is_plain(table) else []

    @cached_property
    def has_keys(self) -> bool:
        """Whether it is made of tables, as far as a schema shows."""
        return not self.is_worded and any(x.use == "id" for each in self.columns.values() for x in each.values())

    def label(self, kind: Kind) -> Label | None:
        return None if kind.key or kind.edge else self.labels[min(kind.labels)]

    def column(self, values: Kind) -> Column:
        assert values.key is not None
        column = self.columns[values.holder][values.key]
        return replace(column, period=values.period) if values.period else column

    def declared(self, column: Column) -> Property | None:
        label = self.label(column.kind)
        owner = label or self.schema.relationships[column.kind.edge or ""]
        return owner.properties.get(column.key)

    def cost_as_date(self, column: Column) -> Cost:
        """Of taking it for the date that a question means but does not name."""
        label = self.label(column.kind)
        return costs.UNNAMED_DATE + costs.OTHER_DATE.when(label and label.date != column.key)

    def ways(self, start: Kind, end: Kind) -> list[Way]:
        """The shortest ways that need no word of their own."""
        if start == end:
            return [((), FREE)]
        if (start, end) not in self._ways:
            before = (Leg(start, start.holder),) if start.key else ()
            after = (Leg(end.holder, end),) if end.key else ()
            found = self._shortest(start.holder, end.holder)
            fanned = [(path, cost + costs.FAN.when(self._fans_out(path))) for path, cost in found]
            self._ways[start, end] = [(before + path + after, cost) for path, cost in fanned]
        return self._ways[start, end]

    def legs_from(self, kind: Kind) -> list[Leg]:
        return [leg for leg, _ in self._legs[kind]]

    def tallies(self, kind: Kind, path: Path) -> list[Column]:
        """The columns that hold a number of the rows that a path leads to: "Num_of_Boats", "boat_capacity"."""
        last = path[-1]
        if last.end.key:
            return []
        nouns = [self.schema.noun(label).split()[-1] for label in last.end.labels]
        for name, table in (self.schema.relationships | self.schema.paths).items():
            for way in self.paths[name]:
                nouns += expand(table.to_nouns if path[-len(way) :] == way else ())
                nouns += expand(table.from_nouns if path[-len(way) :] == reversed_path(way) else ())
        numbers = {x: roots(spaced(x.key)) for x in self.columns.get(kind, {}).values() if x.type == "number"}
        amounts = {x: words for x, words in numbers.items() if x.use == "amount" or root("capacity") in words}
        return [
            x for x, words in amounts.items() if any(word.startswith(root(noun)) for word in words for noun in nouns)
        ]

    def namesakes(self, kind: Kind) -> list[Column]:
        """The columns that are called as their table is."""
        nouns = [noun for label in kind.labels for noun in (spaced(label), plural(spaced(label)))]
        return [x for x in self.columns.get(kind, {}).values() if spaced(x.key) in nouns]

    def amounts_of(self, kind: Kind) -> list[Column]:
        """A table of berths may have a row for each, or a column that says how many there are."""
        return [x for x in self.namesakes(kind) if x.is_summable]

    def own_ids(self, kind: Kind) -> list[Column]:
        """The first of its ids, which is its key: any others point at other tables."""
        return [x for x in self.columns[kind].values() if x.use == "id"][:1]

    def tells_apart(self, column: Column) -> bool:
        """Whether it is a row's name or its own key."""
        return column.use == "name" or (not column.kind.edge and column in self.own_ids(column.kind))

    def is_copy(self, column: Column, options: Options) -> bool:
        """Whether it only points at another of the ids that a word fits."""
        keys = {x.kind for x, _ in options if x.use == "id"} - {column.kind}
        return column.use == "id" and any(x.end in keys and self._is_to_one(x) for x in self.legs_from(column.kind))

    def is_repeated(self, column: Column, kind: Kind) -> bool:
        """Whether another table has the column under its own table's name: "code" as "boat_code"."""
        whole = roots(" ".join(map(spaced, (*column.kind.labels, column.key))))
        return any(roots(spaced(key)) == whole for key in self.columns.get(kind, ()))

    def lends_adjectives(self, path: Path) -> bool:
        """An adjective stays with its noun, unless its row only adds to that of one person."""
        joined = [leg for leg in path if leg.step]
        if not joined:
            return True
        start, end = self.label(joined[0].start), self.label(joined[0].end)
        if joined[1:] or not (self._is_to_one(joined[0]) and end and end.animate):
            return False
        return start is None or start.names == "none" or "person" in expand(end.nouns)

    def leads_to_one(self, path: Path) -> bool:
        return all(map(self._is_to_one, path))

    def _fans_out(self, path: Path) -> bool:
        """Whether it pairs rows that have no more in common than a third that both point at."""
        return any(
            self._is_to_one(a) and self._is_to_one(b.reversed()) and not a.end.edge and not (a.start.edge or b.end.edge)
            for a, b in pairwise(path)
        )

    def _is_to_one(self, leg: Leg) -> bool:
        if leg.step is None:
            return leg.end.key is not None
        is_exclusive = self.schema.relationships[leg.step.type].exclusive and not self.is_worded
        return bool(leg.start.edge) or (is_exclusive and leg.step.forward and not leg.step.symmetric)

    def _shortest(self, start: Kind, end: Kind) -> list[Way]:
        if start == end:
            return [((), FREE)]
        found: list[Way] = []
        pending: list[Way] = [((), FREE)]
        most = 1 if self.is_worded else _MOST_JOINS
        while pending:
            path, cost = pending.pop(0)
            visited = {start, *(leg.end for leg in path)}
            for leg, more in self._legs[path[-1].end if path else start]:
                longer = (*path, leg)
                if leg.end in visited or joins_in(longer) > most:
                    continue
                if leg.end == end:
                    found.append((longer, cost + more))
                    most = joins_in(longer)
                else:
                    pending.append((longer, cost + more))
        return [(path, cost) for path, cost in found if joins_in(path) <= most]

    def _add_relationship(self, name: str, table: Relationship) -> None:
        if not _is_plain(table):
            return
        edge, step = Kind(edge=name), Step(name, True, table.symmetric)
        # The edges of a chain are not the pairs that it joins.
        has_rows = bool(table.properties or table.nouns) and not table.symmetric and table.chain != "always"
        if has_rows:
            self.columns[edge] = {key: _column(edge, key, spec) for key, spec in table.properties.items()}
        for start in (kind_of(x) for x in table.sources if x in self.labels):
            for end in (kind_of(x) for x in table.targets if x in self.labels):
                path = (Leg(start, edge, step), Leg(edge, end, step)) if has_rows else (Leg(start, end, step),)
                self.paths[name].append(path)
                implied = (*path, *reversed_path(path)) if table.implied and start != end else path[:has_rows]
                for leg in implied:
                    if all(leg != known for known, _ in self._legs[leg.start]):
                        self._legs[leg.start].append((leg, costs.LOOSE_JOIN.when(table.loose)))

    def _followed(self, table: Relationship) -> list[Path]:
        found: list[Path] = [()]
        for spelt in table.via:
            own = self.paths[spelt.removeprefix("<")]
            steps = [reversed_path(path) for path in own] if spelt.startswith("<") else own
            found = [path + step for path in found for step in steps if not path or path[-1].end == step[0].start]
        ends = {(kind_of(start), kind_of(end)) for start in table.sources for end in table.targets}
        return [path for path in found if (path[0].start, path[-1].end) in ends and not doubles_back(path)]


def _is_plain(table: Relationship) -> bool:
    """A table's form follows stored edges, and has no room for what these keys add."""
    return not (table.requires or table.computed or table.rank)


def _label_columns(kind: Kind, label: Label) -> Iterator[tuple[str, Column]]:
    for key, spec in label.properties.items():
        column = _column(kind, key, spec)
        is_name = key in label.name_parts or (key == label.name_property and column.use != "id")
        yield key, Column(kind, key, column.type, "name") if is_name else column
    if label.names != "none" and words_of(spaced(label.name_property))[-1] not in _IDENTIFYING:
        yield "name", Column(kind, "name", "text", "name")


def _column(kind: Kind, key: str, spec: Property) -> Column:
    nouns = [words_of(noun) for noun in expand(x.removeprefix("~") for x in spec.nouns)] or [words_of(spaced(key))]
    has_unit = spec.type == "number" and any(root(x) in units() for noun in nouns for x in noun)
    return Column(kind, key, spec.type, _use(spec, [noun for noun in nouns if noun]), has_unit=has_unit)


def _use(spec: Property, nouns: list[list[str]]) -> Use:
    if any(noun[-1] in _IDENTIFYING for noun in nouns):
        return "id"
    if spec.type != "number":
        return "time" if spec.type == "date" else "plain"
    if any("year" in noun or "date" in noun for noun in nouns) or "recent" in spec.high:
        return "time"
    counts = (
        (noun[0] in _COUNTING and (noun != ["number"] or not nouns[1:]))
        or noun[-1] in _COUNTING[1:]
        or (noun[-1] != "number" and any(x.endswith("s") and not x.endswith(("ss", "us", "is")) for x in noun))
        for noun in nouns
    )
    return "amount" if any(counts) else "plain"
