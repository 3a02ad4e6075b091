"""Passages of the organisation's own text that speak to some words, as quotes."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from qa_engine.answer import Quote
from qa_engine.graph.fulltext.indexing import shelf_of
from qa_engine.graph.fulltext.sections import visible
from qa_engine.graph.fulltext.texts import CHANGELOG, quoted_shelves
from qa_engine.schema import Schema
from qa_engine.search.encoder import Encoder, encoder
from qa_engine.search.excerpts import QUOTED_WORDS, excerpt
from qa_engine.search.intents import intent_of, weaken_asking_words
from qa_engine.search.lookup import Fields, Lookup, Place, Reader, Weighted
from qa_engine.search.quotes import ORIGIN_COLUMNS, Origin, quote_of
from qa_engine.search.relevance import Candidate, Judge, shelf_share
from qa_engine.search.synonyms import expanded, named_in

# Passages are judged in rounds, each of so many more, so that a later page never reorders an earlier one.
_FIRST_ROUND, _GROWTH, _LAST_ROUND = 32, 4, 3000
_PASSAGES_OF_A_TEXT = 4
_CHANGELOG_WORDS = 60
_ENCODED = 16  # passages; each takes the encoder some tens of milliseconds

_CANDIDATES = (
    "UNWIND $rows AS r MATCH (t:_Text {slot: r[0]}) RETURN r[2], t.k, t.names, t.tokens[r[1]], t.title, "
    "t.headings[r[1]], t.path, t.repository, t.status, size(t.tokens)"
)
_QUOTED = (
    "UNWIND $rows AS r MATCH (t:_Text {slot: r[0]}) WITH t, r MATCH (n:Entity {_k: t.k}) RETURN r[2], t.texts[r[1]], "
    f"t.lines[r[1]], t.headings[r[1]], {ORIGIN_COLUMNS}"
)


class PassageSearch:
    """One search of a tenant's pages, decisions, commits, packages, tickets and threads."""

    def __init__(self, reader: Reader, schema: Schema, words: str) -> None:
        self._reader, self._words = reader, words
        self.intent, self.named = intent_of(words), named_in(reader, words)
        terms = expanded(words, schema, self.named)
        weaken_asking_words(terms, words)
        self.lookup = Lookup(
            reader, terms, {shelf: shelf_share(shelf, self.intent) for shelf in quoted_shelves(schema)}
        )
        self._judge = Judge(self.lookup, self.intent, self.named)

    def best(self, limit: int, offset: int = 0) -> list[Candidate]:
        """The best passage of each text, best first."""
        return list(islice(self._ranked(), offset, offset + limit))

    def quotes(self, candidates: Sequence[Candidate]) -> list[Quote]:
        rows = sorted(_read(self._reader, _QUOTED, list(map(self._shown, candidates))), key=lambda row: row[0])
        return [_quote(candidates[row[0]], row[1:], self.lookup.terms, self.intent.why) for row in rows if row[1]]

    def _shown(self, candidate: Candidate) -> Place:
        """Every section of a page has the words of its title. Unless one is headed by them, its start is the place."""
        is_whole = candidate.shelf == "Document" and candidate.titled and not candidate.headed and not self.intent.why
        return candidate.place._replace(number=0) if is_whole else candidate.place

    def _ranked(self) -> Iterator[Candidate]:
        shown: set[str] = set()
        most = _FIRST_ROUND
        while most <= _LAST_ROUND:
            places = [place for _, place in self.lookup.best(most)]
            candidates = [each for each in self._judged(places) if each.key not in shown]
            if most == _FIRST_ROUND and (model := encoder()):
                candidates = self._by_meaning(model, candidates)
            for candidate in candidates:
                if shown.isdisjoint(marks := _marks_of(candidate)):
                    shown.update(marks)
                    yield candidate
            if len(places) < most:
                return
            most *= _GROWTH

    def _judged(self, places: list[Place]) -> list[Candidate]:
        taken: dict[tuple[str, int], int] = {}
        kept = []
        for place in places:
            taken[place[:2]] = taken.get(place[:2], 0) + 1
            if taken[place[:2]] <= _PASSAGES_OF_A_TEXT:
                kept.append(place)
        candidates = _candidates_at(self._reader, kept)
        for candidate in candidates:
            self._judge.weigh(candidate)
        # Ties go by what a text is, not by its slot, which a restore changes.
        candidates.sort(key=lambda each: (-each.score, each.path, each.key, each.place.number))
        return [each for each in candidates if each.score]

    def _by_meaning(self, model: Encoder, candidates: list[Candidate]) -> list[Candidate]:
        candidates, rest = candidates[:_ENCODED], candidates[_ENCODED:]
        rows = _read(self._reader, _QUOTED, [each.place for each in candidates])
        texts = [f"{row[6]}. {row[3] or ''}. {visible(row[1] or '')}" for row in rows]
        for row, similarity in zip(rows, model.similarities(self._words, texts), strict=True):
            self._judge.add_meaning(candidates[row[0]], similarity)
        return sorted(candidates, key=lambda each: -each.score) + rest


def _marks_of(candidate: Candidate) -> list[str]:
    """What makes a later passage a repeat: a notice may stand in a hundred files, and a page in every version."""
    marks = [candidate.key, candidate.fields.body]
    if candidate.shelf == "Document" and candidate.title:
        marks.append("\n".join([candidate.repository, candidate.title, candidate.path.rpartition("/")[2]]))
    return marks


def _candidates_at(reader: Reader, places: Sequence[Place]) -> list[Candidate]:
    found = []
    for at, key, names, tokens, title, heading, path, repository, status, count in _read(reader, _CANDIDATES, places):
        if tokens is not None:  # or the tenant was replaced between two statements
            about = (title or "", heading or "", path or "", repository or "", status or "")
            found.append(
                Candidate(places[at], shelf_of(places[at].shard), key, Fields.of(names, tokens), *about, count)
            )
    return found


def _read(reader: Reader, cypher: str, places: Sequence[Place]) -> list[list[Any]]:
    rows = [[place.slot, place.number, at] for at, place in enumerate(places)]
    return reader.read(cypher, {"rows": rows}) if rows else []


def _quote(candidate: Candidate, row: list[Any], terms: Sequence[Weighted], why: bool) -> Quote:
    passage, line, heading, *columns = row
    telling = [term for term in terms if term.forms and not term.term.weak]
    marked = {token for term in telling for token in term.forms}
    # What the title or the heading says already does not help to choose among the lines under them.
    above = candidate.fields.names + candidate.fields.heading
    sought = [(term.forms.keys(), term.weight) for term in telling if not term.share_in(above)]
    words = _CHANGELOG_WORDS if candidate.shelf == CHANGELOG else QUOTED_WORDS
    lines = excerpt(passage, sought, reasons_for=marked if why else None, words=words)
    origin = Origin._make([*columns, candidate.path, candidate.repository])
    return quote_of(
        origin, heading or "", line, lines, close=candidate.close, standing=candidate.standing, marked=marked
    )
