"""Writes a logical form into a context, and reads it back.

The caller may have changed it, or the graph may have. So nodes are looked up again by id, links are taken from the
schema, and every field is checked against its type. What fails a check is no form.
"""

import json
from datetime import date
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from msgspec.structs import astuple

from qa_engine.answer import EvidenceNode
from qa_engine.answering.conversation import LONGEST_FORM
from qa_engine.answering.setting import Setting
from qa_engine.forms import And, Form, Head, Link, Mark, Measure, Named, Referent, Set, Stored, Test, intersection, walk
from qa_engine.forms.links import Links

_KINDS = {x.__name__: x for x in get_args(Head | Set | Measure) if x not in (Mark, Referent)}
_MOST_PARTS = 120
_MOST_LEGS = 6
_ON_EVERY_NODE = ("name", "aliases", "source", "url")


def written(head: Head, links: Links) -> str:
    """Empty for a form that has grown too large to carry."""
    text = json.dumps(_plain(head, links), separators=(",", ":"), ensure_ascii=False)
    return text if len(text) <= LONGEST_FORM else ""


def _plain(value: Any, links: Links) -> Any:
    match value:
        case Form():
            return {type(value).__name__: [_plain(x, links) for x in astuple(value)]}
        case EvidenceNode():
            return {"node": value.id}
        case Link(legs=(first, second)):
            return {"legs": [_plain(first, links), _plain(second, links)]}
        case Link():
            return {"link": next(name for name, link in _by_name(links).items() if link is value)}
        case frozenset():
            return {"labels": sorted(value)}
        case tuple():
            return [_plain(x, links) for x in value]
    return value


def _by_name(links: Links) -> dict[str, Link]:
    named = dict(zip([*links.schema.relationships, *links.schema.paths], links.all, strict=True))
    return named | {f"<{name}": link.inverse for name, link in named.items()}


def read(text: str, setting: Setting) -> Head | None:
    try:
        head = _built(json.loads(text), setting)
    except (ValueError, TypeError, LookupError, RecursionError):
        return None
    return head if isinstance(head, Head) and len(walk(head)) <= _MOST_PARTS else None


def _built(value: Any, setting: Setting) -> Any:
    links = setting.links
    match value:
        case {"node": str(key)}:
            return setting.index.by_id([key])[0].node
        case {"link": str(name)}:
            return _by_name(links)[name]
        case {"legs": [first, second]}:
            return _joined(_built(first, setting), _built(second, setting), links)
        case {"labels": [*labels]} if links.labels.issuperset(labels):
            return frozenset(labels)
        case dict():
            [(kind, fields)] = value.items()
            return _checked(_KINDS[kind](*_built(fields, setting)), links)
        case list():
            return tuple(_built(x, setting) for x in value)
        case str() if b"\0" in value.encode():
            raise ValueError("the database takes no NUL")
    return value


def _joined(first: Any, second: Any, links: Links) -> Link:
    if not (isinstance(first, Link) and isinstance(second, Link)) or len(first.steps + second.steps) > _MOST_LEGS:
        raise ValueError("not a path")
    return links.joined(first, second)


def _checked(form: Form, links: Links) -> Form:
    is_typed = all(_is_a(getattr(form, name), kind) for name, kind in _fields(type(form)).items())
    if not is_typed or not _is_meaningful(form, links):
        raise ValueError("not a form")
    return form


@cache
def _fields(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


def _is_a(value: Any, kind: Any) -> bool:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return any(_is_a(value, x) for x in arguments)
    if origin is Literal:
        return value in arguments
    if origin in (tuple, frozenset):
        is_sized = origin is frozenset or ... in arguments or len(value) == len(arguments)
        return isinstance(value, origin) and is_sized and all(_is_a(x, arguments[0]) for x in value)
    return kind is Any or isinstance(value, int | float if kind is float else kind)


def _is_meaningful(form: Form, links: Links) -> bool:
    if any(getattr(form, name, True) in ((), frozenset()) for name in ("labels", "parts", "heads")):
        return False
    if isinstance(form, And):
        return bool(intersection(form.labels, form.parts).labels)
    if isinstance(form, Stored | Test):
        declared = any(form.property in label.properties for label in links.schema.labels.values())
        return (declared or form.property in _ON_EVERY_NODE) and (isinstance(form, Stored) or _has_its_value(form))
    return not isinstance(form, Named) or bool(form.nodes)


def _has_its_value(test: Test) -> bool:
    match test.operator, test.value:
        case "in" | "differs", (_, *_):
            return all(isinstance(x, str | int | float) for x in test.value)
        case "within", (str() | None, str() | None):
            return bool([date.fromisoformat(day) for day in test.value if day is not None])
        case ("within", (int() | None, int() | None)) | ("current", (str(), str())) | ("present", _):
            return True
        case "<" | "<=" | "=" | ">=" | ">", str() | int() | float():
            return True
    return False
