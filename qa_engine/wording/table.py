"""A table's form in English: its reading, the titles of its columns, and the sentence that goes with it."""

from collections.abc import Sequence
from typing import Any, assert_never

from qa_engine.english import plural, spaced
from qa_engine.forms import Named
from qa_engine.forms.links import Links
from qa_engine.forms.table import (
    Aggregate,
    Among,
    Condition,
    Either,
    Field,
    Formula,
    Holds,
    Kind,
    Leg,
    Measure,
    Path,
    Period,
    Related,
    Selection,
    Sharing,
    Table,
    Top,
    Unless,
    end_of,
    type_of,
)
from qa_engine.wording.english import finite, first_phrase, listed, plain_value, sentence
from qa_engine.wording.reading import Reader

_FUNCTIONS = {"sum": "total", "average": "average", "max": "highest", "min": "lowest"}
_FUNCTIONS_OF_TIME = {"max": "latest", "min": "earliest"}
_FORMULAS = {
    "days": "days from {} to {}", "plus": "{} plus {}", "minus": "{} minus {}", "times": "{} times {}",
    "over": "{} divided by {}", "difference": "difference between {} and {}",
}  # fmt: skip
_SIGNS = {
    "=": "is", "!=": "is not", "<": "is below", "<=": "is at most", ">": "is above", ">=": "is at least",
    "contains": "contains", "starts": "starts with", "ends": "ends with", "present": "is recorded",
}  # fmt: skip
_SIGNS_OF_TIME = {"<": "is before", "<=": "is no later than", ">": "is after", ">=": "is no earlier than"}


class TableReader:
    def __init__(self, links: Links) -> None:
        self._links, self._reader, self.schema = links, Reader(links), links.schema

    def reading(self, selection: Selection) -> str:
        kind, order = selection.rows.kind, selection.order
        cut = [x for x in selection.rows.conditions if isinstance(x, Top) and order and x.measure == order[0].measure]
        rows = self.rows(kind, [x for x in selection.rows.conditions if x not in cut])
        rows = f"first {cut[0].count} {rows}" if cut else rows
        columns = [self._own(x, kind) for x in selection.columns if not (x == Field() and kind.key)]
        if selection.whole and selection.columns == (Aggregate("count"),):
            text = f"the number of {rows}"
        elif selection.columns == (Field(),):
            text = f"the {rows}"
        elif selection.whole:
            keys = sum(isinstance(x, Field) for x in selection.columns)
            text = f"the {_all(columns[keys:])}{f' for each {_all(columns[:keys])}' if keys else ''}, over the {rows}"
        else:
            text = f"the {'different values of the ' * selection.distinct}{_all(columns)}, for the {rows}"
        sorts = [f"{self._own(x.measure, kind)} ({'de' if x.descending else 'a'}scending)" for x in order]
        return f"{text}, sorted by {', then '.join(sorts)}" if sorts else text

    def _own(self, measure: Measure, kind: Kind) -> str:
        return "name" if measure == Field() and not kind.key else self.measure(measure, kind)

    def text(self, selection: Selection, lines: Sequence[Sequence[Any]], total: int, left_out: int) -> str:
        kind, reading = selection.rows.kind, self.reading(selection)
        if not lines:
            return sentence(f"the graph has nothing on {reading}")
        if selection.whole and selection.columns[1:] and isinstance(selection.columns[0], Aggregate):
            cells = zip(selection.columns, lines[0], strict=True)
            values = [f"the {self.measure(x, kind)} is {plain_value(value)}" for x, value in cells if value is not None]
            return sentence(f"over the {self.rows(kind, selection.rows.conditions)}, {_all(values)}")
        match selection.rows.conditions, selection.columns, lines:
            case [Among(nodes=Named(nodes=[node]))], [Formula(operator="days") as days], [[value]] if total == 1:
                span = self.measure(days, kind).replace("days", "day" if value == 1 else "days", 1)
                return f"{self._reader.name(node)} took {plain_value(value)} {span}."
        if len(lines[0]) == 1:
            return sentence(f"{reading}: {listed([plain_value(line[0]) for line in lines], total=total)}")
        shown = [", ".join(plain_value(x) for x in line if x is not None) for line in lines]
        text = sentence(f"{reading}: {shown[0]}" if total == 1 else f"{total:,} rows: {reading}")
        if left_out:
            text += f" Left out, with none on record: {left_out:,} {self.noun(kind, left_out > 1)}."
        return text

    def noun(self, kind: Kind, many: bool = True) -> str:
        if kind.key is not None:
            noun = self._property(kind.holder, kind.key, kind.period)
            noun = f"{self.noun(kind.holder, many=False)} name" if kind.key == "name" else noun
            if kind.period and many:
                return noun.replace(kind.period, plural(kind.period), 1)
        elif kind.edge is not None:
            noun = first_phrase(self._links.schema.relationships[kind.edge].nouns) or f"{spaced(kind.edge)} link"
        else:
            return self._reader.noun(kind.labels, many)
        return plural(noun) if many and not noun.endswith("s") else noun

    def rows(self, kind: Kind, conditions: Sequence[Condition]) -> str:
        noun = self.noun(kind)
        for condition in conditions:
            if named := self._filter_noun(kind, condition):
                noun, conditions = plural(named), [x for x in conditions if x != condition]
                break
        return f"{noun} {self._conditions(kind, conditions)}".strip()

    def _filter_noun(self, kind: Kind, test: Condition) -> str | None:
        """The schema's own noun for the rows that pass a test: "package"."""
        if kind.key or len(kind.labels) != 1 or not (isinstance(test, Holds) and isinstance(test.measure, Field)):
            return None
        for each in self.schema.labels[min(kind.labels)].filters.values():
            is_plain = not (each.has or each.lacks or each.equals or test.measure.path)
            if is_plain and (each.property, "!=", each.differs) == (test.measure.key, test.operator, test.bound):
                return first_phrase(each.nouns)
        return None

    def measure(self, measure: Measure, kind: Kind) -> str:
        """Also the title of its column."""
        if isinstance(measure, Formula):
            return _FORMULAS[measure.operator].format(
                self.measure(measure.first, kind), self.measure(measure.second, kind)
            )
        end = end_of(measure.path, kind)
        if isinstance(measure, Field):
            far = self._far(measure.path, many=False) if measure.path else ""
            if measure.key is None:
                return far or self.noun(kind, many=False)
            own = self._property(end, measure.key, measure.period)
            return own if kind.key or own.startswith(far) else f"{far}'s {own}"
        counted = self._far(measure.path, many=True) if measure.path else self.noun(end)
        counted = f"{counted} {self._conditions(end, measure.conditions)}".strip()
        if measure.of is None:
            return f"number of {'different ' * (end.key is not None)}{counted}"
        functions = _FUNCTIONS | _FUNCTIONS_OF_TIME if type_of(measure) == "date" else _FUNCTIONS
        text = f"{functions[measure.function]} {self.measure(measure.of, end)}"
        return f"{text} of {counted}" if measure.conditions or (measure.path and not kind.key) else text

    def _property(self, kind: Kind, key: str, period: Period | None = None) -> str:
        if period:
            return f"{period} of {self._property(kind, key)}".removesuffix(" of date")
        if kind.edge is None:
            return self._reader.property_noun(kind.labels, key)
        spec = self._links.schema.relationships[kind.edge].properties.get(key)
        return first_phrase(spec.nouns if spec else ()) or spaced(key)

    def _far(self, path: Path, many: bool) -> str:
        """What a path leads to, by its role where it has one: "owner"."""
        leg = path[-1]
        role = self._reader.role(self._link(leg).inverse, many) if leg.step and not leg.end.edge else None
        return role or self.noun(leg.end, many)

    def _link(self, leg: Leg) -> Any:
        assert leg.step
        link = self._links.of_type[leg.step.type]
        return link if leg.step.forward else link.inverse

    def _conditions(self, kind: Kind, conditions: Sequence[Condition]) -> str:
        ordered = sorted(conditions, key=lambda x: (isinstance(x, Top), isinstance(x, Related | Unless)))
        texts = [self._condition(kind, x) for x in ordered]
        return (
            " and ".join(f"({x})" if " that " in x or " whose " in x else x for x in texts)
            if texts[1:]
            else "".join(texts)
        )

    def _condition(self, kind: Kind, condition: Condition) -> str:
        match condition:
            case Holds():
                return self._holds(kind, condition)
            case Related():
                return self._related(condition, negated=False)
            case Unless(conditions=(Related() as related,)):
                return self._related(related, negated=True)
            case Unless():
                return f"other than those {self._conditions(kind, condition.conditions)}"
            case Either():
                return " or ".join(self._conditions(kind, choice) for choice in condition.choices)
            case Sharing():
                return (
                    f"that share their {self._far(condition.path, False)} with the {self.rows(kind, condition.others)}"
                )
            case Top():
                ends = ("earliest", "latest") if type_of(condition.measure) == "date" else ("lowest", "highest")
                number = f"{condition.count} " * (condition.count > 1)
                per = f" for each {self.measure(condition.per, kind)}" if condition.per else ""
                return f"with the {number}{ends[condition.highest]} {self.measure(condition.measure, kind)}{per}"
            case Among(nodes=Named() as named):
                return f"named {listed(list(dict.fromkeys(node.name for node in named.nodes)), 'or')}"
            case Among():
                return f"among {self._reader.phrase(condition.nodes)}"
            case _:
                assert_never(condition)

    def _holds(self, kind: Kind, test: Holds) -> str:
        signs = _SIGNS | _SIGNS_OF_TIME if type_of(test.measure) == "date" else _SIGNS
        if isinstance(test.bound, Table) and test.measure == Field():
            return f"that are among {self.reading(test.bound.of)}"
        if isinstance(test.bound, Table):
            bound = self.reading(test.bound.of)
        elif isinstance(test.bound, tuple):
            bound = listed([f"“{x}”" if isinstance(x, str) else plain_value(x) for x in test.bound], "or")
        else:
            bound = f"their {self.measure(test.bound, kind)}"
        return f"whose {self.measure(test.measure, kind)} {signs[test.operator]} {bound}".strip()

    def _related(self, related: Related, negated: bool) -> str:
        leg, conditions = related.leg, related.conditions
        if leg.end.edge and len(conditions) == 1 and isinstance(inner := conditions[0], Related):
            leg, conditions = Leg(leg.start, inner.leg.end, leg.step), inner.conditions
        table = self._link(leg).table if leg.step and not (leg.start.edge or leg.end.edge) else None
        far = self.rows(leg.end, conditions)
        if table is None or not (table.verbs or table.inverse_verbs or table.from_nouns or table.to_nouns):
            return f"that {'have no' if negated else 'have'} {far}"
        verb, opposite = self._reader.verb(self._link(leg))
        if opposite:
            return f"that {'no ' * negated}{far}{',' * bool(conditions)} {finite(verb, many=True)}"
        return f"that {finite(verb, many=True, negated=negated)} {far}"


def _all(texts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(texts[:-1]), texts[-1]]))
