"""Makes one reading of those that differ only in the label at the end of a relationship.

An owner may be a person or a team. Each gives a reading of "the owner of every project", and both together are meant.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from qa_engine.forms.table import Aggregate, Field, Kind, Leg, Part, Related, Sharing, Table, parts
from qa_engine.schema import Schema


def united(tables: Sequence[Table], schema: Schema) -> list[Table]:
    alike: dict[Table, list[Table]] = defaultdict(list)
    for table in tables:
        alike[Table(_widened(table.of, schema))].append(table)
    return [
        x
        for wide, narrow in alike.items()
        for x in ([wide] if narrow[1:] and _labels(wide) == _labels(*narrow) else narrow)
    ]


def _labels(*tables: Table) -> set[str]:
    return {label for x in parts(tables) if isinstance(x, Kind) for label in x.labels}


def _widened(part: Any, schema: Schema) -> Any:
    match part:
        case tuple():
            return tuple(_widened(x, schema) for x in part)
        case Field(key=None) | Aggregate(of=None, conditions=()) | Sharing() if part.path:
            return replace(part, path=(*part.path[:-1], _to_any(part.path[-1], schema)))
        case Related(conditions=()):
            return Related(_to_any(part.leg, schema))
        case Part():
            return replace(part, **{name: _widened(getattr(part, name), schema) for name in part.__struct_fields__})
    return part


def _to_any(leg: Leg, schema: Schema) -> Leg:
    if leg.step is None or leg.end.edge:
        return leg
    table = schema.relationships[leg.step.type]
    return replace(
        leg, end=Kind(frozenset(table.targets if leg.step.forward else table.sources) - schema.builtin_labels)
    )
