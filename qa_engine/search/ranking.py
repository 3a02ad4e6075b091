"""Nodes ranked by their words: memories, lessons, commits."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from qa_engine.graph.server.cypher import Parameters
from qa_engine.graph.server.graph import batches
from qa_engine.schema import Schema
from qa_engine.search.lookup import Fields, Lookup, Place, Reader, Weighted
from qa_engine.search.synonyms import expanded, named_in

# Past this many passages that a condition has turned away, a search stops looking.
MOST_CANDIDATES = 20_000
_NEIGHBOURS_WEIGHT = 0.15

_CANDIDATES = (
    "UNWIND $rows AS r MATCH (t:_Text {{slot: r[0]}}) WITH t, r MATCH (n:Entity {{_k: t.k}}) WITH t, r, n "
    "WHERE {where} RETURN collect([n._id, n._label, t.names, t.tokens[r[1]], [{columns}]])"
)


class Hit(NamedTuple):
    id: str
    label: str
    score: float  # about 0 to 1: BM25F as a share of the most that the words could score
    coverage: float  # the share, by rarity, of the search's telling words that it holds
    matched: tuple[str, ...]  # as they were typed
    values: tuple[Any, ...] = ()  # of the `columns` that were asked for


def rank(
    reader: Reader,
    schema: Schema,
    words: str,
    labels: Sequence[str],
    *,
    limit: int = 20,
    require_all: bool = False,
    where: str = "true",
    parameters: Parameters | None = None,
    columns: Sequence[str] = (),
) -> list[Hit]:
    """The nodes with one of `labels` whose text best fits the words, best first, and by falling id among equals.

    `where` and `columns` are Cypher about the node `n`. With `require_all` a hit holds every telling word, in some
    inflection or short form; no synonym or alias stands in for one.
    """
    terms = expanded(words, None if require_all else schema, () if require_all else named_in(reader, words))
    lookup = Lookup(reader, terms, dict.fromkeys(labels, 1.0))
    return rank_by(
        reader, lookup, limit=limit, require_all=require_all, where=where, parameters=parameters, columns=columns
    )


def rank_by(
    reader: Reader,
    lookup: Lookup,
    *,
    limit: int = 20,
    require_all: bool = False,
    where: str = "true",
    parameters: Parameters | None = None,
    columns: Sequence[str] = (),
) -> list[Hit]:
    """`rank`, for a caller that brings its own terms."""
    cypher = _CANDIDATES.format(where=where, columns=", ".join(columns))
    hits: dict[str, Hit] = {}
    for places in batches(lookup.holding_all()) if require_all else _widening(lookup, limit):
        rows = [[place.slot, place.number] for place in places]
        [[found]] = reader.read(cypher, {**(parameters or {}), "rows": rows})
        for node_id, label, names, tokens, values in found:
            fields = Fields.of(names, tokens)
            score, held = lookup.score(fields)
            score = round(score * (1 + _NEIGHBOURS_WEIGHT * side_by_side(lookup.strong, fields.body)), 4)
            if (coverage := lookup.coverage(held)) and (node_id not in hits or score > hits[node_id].score):
                matched = tuple(each.term.word for each in held)
                hits[node_id] = Hit(node_id, label, score, round(coverage, 3), matched, tuple(values))
        if len(hits) >= limit and not require_all:
            break
    return sorted(hits.values(), key=lambda hit: (hit.score, hit.id), reverse=True)[:limit]


def side_by_side(terms: Sequence[Weighted], tokens: str) -> float:
    """The share of a search's neighbouring words that are neighbours in the text too, in either order."""
    pairs = [(first.term.token, second.term.token) for first, second in pairwise(terms)]
    return sum(f" {a} {b} " in tokens or f" {b} {a} " in tokens for a, b in pairs) / len(pairs) if pairs else 0.0


def _widening(lookup: Lookup, limit: int) -> Iterator[list[Place]]:
    """The best passages, then the next best, for as long as the caller wants more."""
    seen: set[Place] = set()
    most = limit + 10
    while len(seen) < MOST_CANDIDATES:
        found = lookup.best(most)
        yield from batches(place for _, place in found if place not in seen)
        if len(found) < most:
            return
        seen.update(place for _, place in found)
        most *= 4
