"""The text of an MCP reply, which a model reads: the same JSON without what would only fill its context."""

from typing import Any

import msgspec

MOST_EDGES = 6

Json = dict[str, Any]

# These say something only when they are true.
_FLAGS = ("masked", "new_tenant", "synthetic", "used_context", "pinned", "reviewed", "gap", "inconclusive", "offset")
_BOOKKEEPING = ("id", "created", "tenant", "via", "matched", "coverage", "score", "supporting", "contradicting")
# Their details say who wrote them and what they rest on.
_OWN_LABELS = ("Memory", "Lesson", "Failure")
_MISSED = " Nothing here mentions"


def compact_text(reply: Json) -> str:
    if "reading" in reply:
        reply = _answer(reply)
    return msgspec.json.encode(_without_blanks(reply)).decode()


def _answer(answer: Json) -> Json:
    short = {name: value for name, value in answer.items() if name != "question"}
    for name in ("answers", "memories"):
        short[name] = [_item(item) for item in answer.get(name) or ()]
    if short["answers"] and answer["text"].startswith("From memory"):  # It would quote the items over again.
        _, found, missed = answer["text"].rpartition(_MISSED)
        short["text"] = "From memory, not verified." + (found + missed if found else "")
    short["quotes"] = [{**quote, "marks": None} for quote in answer.get("quotes") or ()]
    short["table"] = answer.get("table") and {**answer["table"], "evidence": None}
    return short


def _item(item: Json) -> Json:
    if item.get("label") not in _OWN_LABELS:
        return {**item, "evidence": _edges(item["evidence"])}
    details = {name: value for name, value in item.get("details", {}).items() if name not in _BOOKKEEPING}
    if details.get("status") == "current":
        del details["status"]
    return {**item, "details": details, "evidence": None}


def _edges(evidence: Json) -> list[str]:
    names = {node["id"]: node["name"] for node in evidence["nodes"]}
    edges = []
    for edge in evidence["edges"][:MOST_EDGES]:
        notes = "; ".join(edge[name] for name in ("source", "inferred") if edge.get(name))
        start, end = (names.get(edge[side], edge[side]) for side in ("start", "end"))
        edges.append(f"{start} {edge['type']} {end}" + (f" ({notes})" if notes else ""))
    more = len(evidence["edges"]) - len(edges)
    return [*edges, f"and {more} more"] if more else edges


def _without_blanks(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_blanks(each) for each in value]
    if not isinstance(value, dict):
        return value
    # A context is passed back whole. That there is no `id` or no `answers` is what a caller looks for.
    return {
        name: each if name == "context" else _without_blanks(each)
        for name, each in value.items()
        if name in ("id", "answers") or (each if name in _FLAGS else each not in (None, "", [], {}))
    }
