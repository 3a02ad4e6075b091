"""Keeps a tenant's index in step with its nodes, within the write that changes them.

    (:_Text {k, slot, tokens, texts})    one node's passages
    (:_Term {k, shelf, shard, postings}) where one token occurs in one shard of a shelf
    (:_Shelf {name, slots, passages})    how many slots a shelf has given out, and how many passages it holds

They are not `:Entity` and have no edges, so no count, name, export or backup meets them. A changed text gets a new
slot, which keeps postings in order by appending alone.
"""

from collections import defaultdict
from typing import Any

from qa_engine.graph.fulltext.postings import MOST_PASSAGES, SHARD_SIZE, entries_of, token_key, without_texts
from qa_engine.graph.fulltext.sections import passages_of, visible
from qa_engine.graph.fulltext.texts import Text, text_of
from qa_engine.graph.fulltext.words import tokens_of
from qa_engine.graph.records import Node
from qa_engine.graph.server.cypher import DELETE_NODE
from qa_engine.graph.server.graph import Graph, batches
from qa_engine.masking import mask_secrets
from qa_engine.naming import node_key
from qa_engine.schema import Schema

INDEXES = ("CREATE INDEX FOR (t:_Text) ON (t.k, t.slot)", "CREATE INDEX FOR (t:_Term) ON (t.k)")
HEADING_MARK = " > "
_STATEMENT_CHARACTERS = 4_000_000

_OLD_TEXTS = "MATCH (t:_Text) WHERE t.k IN $keys RETURN collect([t.shard, t.place, t.names, t.tokens])"
# A write's deletions run last, so they name only what it cannot have created: old slots, and terms left empty.
_DELETE_TEXTS = f"UNWIND $slots AS slot MATCH (n:_Text {{slot: slot}}) {DELETE_NODE}"
_DELETE_TERMS = f"UNWIND $keys AS key MATCH (n:_Term {{k: key}}) WITH n WHERE n.postings = '' {DELETE_NODE}"
_CREATE_TEXTS = "UNWIND $rows AS r CREATE (t:_Text) SET t = r"
_TERM = "UNWIND $rows AS r MATCH (t:_Term {k: r[0]}) WITH t, r WHERE t.shard = $shard"
_REMOVE_ENTRIES = f"{_TERM} SET t.postings = reduce(kept = t.postings, gone IN r[1] | replace(kept, gone, ''))"
_REWRITE_TERMS = f"{_TERM} SET t.postings = r[1]"
_READ_TERMS = "MATCH (t:_Term) WHERE t.k IN $keys WITH t WHERE t.shard = $shard RETURN collect([t.k, t.postings])"
_ADD_ENTRIES = (
    "UNWIND $rows AS r MERGE (t:_Term {k: r[0], shard: $shard}) "
    "SET t.shelf = $shelf, t.postings = coalesce(t.postings, '') + r[1]"
)
_CREATE_TERMS = "UNWIND $rows AS r CREATE (:_Term {k: r[0], shard: $shard, shelf: $shelf, postings: r[1]})"
_SHELVES = "MATCH (s:_Shelf) RETURN collect([s.name, s.slots, s.passages])"
_SET_SHELVES = "UNWIND $rows AS r MERGE (s:_Shelf {name: r[0]}) SET s.slots = r[1], s.passages = r[2]"
# Each `replace` reads all of a token's postings, so past this many it is quicker to write them anew.
_MOST_REPLACEMENTS = 8

Entries = defaultdict[str, defaultdict[str, list[str]]]  # by shard and token: the entries of each text


def slot_name(shard: str, place: int) -> str:
    return f"{token_key(shard)}{place}"


def shelf_of(shard: str) -> str:
    return shard.rpartition(" ")[0]


class IndexUpdate:
    """The index's part of one write. It reads the graph as it was before, and writes when it is finished.

    A `fresh` graph is empty, so nothing in it is looked up.
    """

    def __init__(self, graph: Graph, schema: Schema, fresh: bool = False) -> None:
        self._graph, self._schema, self._fresh = graph, schema, fresh
        self._outdated: set[str] = set()
        self._texts: dict[str, Text] = {}
        self._slots: dict[str, int] = defaultdict(int)
        self._passages: dict[str, int] = defaultdict(int)

    def node_changed(self, old: Node | None, new: Node | None) -> None:
        before, after = old and text_of(old, self._schema), new and text_of(new, self._schema)
        if before == after:
            return
        if old and before:
            self._outdated.add(old.id)
            self._texts.pop(old.id, None)
        if new and after:
            self._texts[new.id] = after

    def finish(self) -> None:
        if not self._outdated and not self._texts:
            return
        if not self._fresh:
            for name, slots, passages in self._graph.collect(_SHELVES):
                self._slots[name], self._passages[name] = slots, passages
            self._remove()
        self._add()
        rows = [[name, slots, self._passages[name]] for name, slots in sorted(self._slots.items())]
        self._graph.send(_SET_SHELVES, {"rows": rows})
        self._outdated, self._texts = set(), {}

    def _remove(self) -> None:
        gone: Entries = defaultdict(lambda: defaultdict(list))
        slots = []
        for keys in batches(sorted(map(node_key, self._outdated))):
            for shard, place, names, tokens in self._graph.collect(_OLD_TEXTS, {"keys": keys}):
                slots.append(slot_name(shard, place))
                self._passages[shelf_of(shard)] -= len(tokens)
                for token, entries in entries_of(place, names, tokens).items():
                    gone[shard][token_key(token)].append(entries)
        statements = [each for shard, by_key in sorted(gone.items()) for each in self._removals(shard, by_key)]
        statements += [(_DELETE_TEXTS, {"slots": batch}) for batch in batches(slots)]
        touched = sorted({key for by_key in gone.values() for key in by_key})
        statements += [(_DELETE_TERMS, {"keys": batch}) for batch in batches(touched)]
        for cypher, parameters in statements:
            self._graph.send(cypher, parameters)

    def _removals(self, shard: str, gone: dict[str, list[str]]) -> list[tuple[str, dict[str, Any]]]:
        few = [[key, runs] for key, runs in sorted(gone.items()) if len(runs) <= _MOST_REPLACEMENTS]
        statements = [(_REMOVE_ENTRIES, {"rows": rows, "shard": shard}) for rows in batches(few)]
        for keys in batches(sorted(key for key, runs in gone.items() if len(runs) > _MOST_REPLACEMENTS), 200):
            stored = self._graph.collect(_READ_TERMS, {"keys": keys, "shard": shard})
            rows = [[key, without_texts(postings, gone[key])] for key, postings in stored]
            statements.append((_REWRITE_TERMS, {"rows": rows, "shard": shard}))
        return statements

    def _add(self) -> None:
        added: Entries = defaultdict(lambda: defaultdict(list))
        begun = set()  # the shards that this write starts, whose terms need not be looked for
        rows: list[dict[str, Any]] = []
        size = 0
        for node_id, text in self._texts.items():
            if not (row := _row(node_id, text)):
                continue
            number, place = divmod(self._slots[text.shelf], SHARD_SIZE)
            shard = f"{text.shelf} {number}"
            if place == 0:
                begun.add(shard)
            self._slots[text.shelf] += 1
            self._passages[text.shelf] += len(row["tokens"])
            by_token = added[shard]
            for token, entries in entries_of(place, row["names"], row["tokens"]).items():
                by_token[token].append(entries)
            rows.append(row | {"slot": slot_name(shard, place), "shard": shard, "place": place})
            if (size := size + len(text.body) + 1000) > _STATEMENT_CHARACTERS:
                self._graph.send(_CREATE_TEXTS, {"rows": rows})
                rows, size = [], 0
        if rows:
            self._graph.send(_CREATE_TEXTS, {"rows": rows})
        for shard, by_token in added.items():
            for batch in batches([token_key(token), "".join(runs)] for token, runs in by_token.items()):
                parameters = {"rows": batch, "shard": shard, "shelf": shelf_of(shard)}
                self._graph.send(_CREATE_TERMS if shard in begun else _ADD_ENTRIES, parameters)


def _row(node_id: str, text: Text) -> dict[str, Any] | None:
    passages = passages_of(_storable(text.body), text.markup)[:MOST_PASSAGES]
    if not passages:
        return None
    is_markup = text.markup is not None or text.shelf in ("Commit", "Ticket", "PullRequest", "ChatThread")
    tokens = [
        f" {_spaced(' '.join(passage.headings))} | {_spaced(visible(passage.text) if is_markup else passage.text)} "
        for passage in passages
    ]
    row: dict[str, Any] = {
        "k": node_key(node_id),
        "names": f" {_spaced(_storable(text.names))} ",
        "tokens": tokens,
        "texts": [passage.text for passage in passages],
    }
    if text.markup:
        row["headings"] = [HEADING_MARK.join(passage.headings) for passage in passages]
        row["lines"] = [passage.line for passage in passages]
        row["title"] = _spaced(_storable(text.title))
    stated = {"path": text.path, "repository": text.repository, "status": text.status}
    return row | {key: _storable(value) for key, value in stated.items() if value}


def _spaced(text: str) -> str:
    return " ".join(tokens_of(text)) if text else ""


def _storable(text: str) -> str:
    return mask_secrets(text).replace("\0", "\ufffd") if text else ""
