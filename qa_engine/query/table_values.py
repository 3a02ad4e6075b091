"""Looks up which columns hold the words of a table question."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from qa_engine.forms.names import MOST_CANDIDATES, Candidate, NameIndex
from qa_engine.forms.table import Kind
from qa_engine.graph.server.cypher import identifier
from qa_engine.graph.tenant import Tenant
from qa_engine.query.value_filter import likely_places


class GraphValues:
    """The table reader's ValueIndex. `categories` has the values of the columns that need no scan."""

    def __init__(self, tenant: Tenant, names: NameIndex, categories: Mapping[tuple[str, str], Sequence[str]]) -> None:
        self._tenant, self._names, self._categories = tenant, names, categories

    def named(self, keys: Sequence[str]) -> Mapping[str, Sequence[Candidate]]:
        return self._names.by_key(keys, [])

    def named_in_part(self, words: Sequence[str]) -> Mapping[str, Sequence[Candidate]]:
        found = self._names.by_word(words, MOST_CANDIDATES + 1)
        return {word: candidates for word, candidates in found.items() if len(candidates) <= MOST_CANDIDATES}

    def holding(self, columns: Sequence[Kind], spellings: Sequence[str]) -> list[tuple[Kind, str]]:
        wanted, found = set(spellings), []
        scanned: dict[Kind, list[Kind]] = defaultdict(list)
        for column in columns:
            if known := self._categories.get((min(column.labels, default=""), column.key or "")):
                found += [(column, x) for x in known if isinstance(x, str) and x.strip().lower() in wanted]
            else:
                scanned[column.holder].append(column)
        places = [column for group in scanned.values() for column in group]
        cells = tuple((_pattern(column.holder), f"n.{identifier(column.key or '')}") for column in places)
        likely = {places[place] for place in likely_places(self._tenant, cells, spellings)} if spellings else set()
        groups = ((holder, [x for x in group if x in likely]) for holder, group in scanned.items())
        if not (text := " UNION ALL ".join(_scan(holder, group, places) for holder, group in groups if group)):
            return found
        rows = self._tenant.read(text, {"spellings": list(spellings), "longest": max(map(len, spellings))})
        return found + [(places[place], value) for place, value in sorted(rows)]


def _pattern(holder: Kind) -> str:
    return f"()-[n:{identifier(holder.edge)}]->()" if holder.edge else f"(n:{identifier(min(holder.labels))})"


def _scan(holder: Kind, columns: Sequence[Kind], places: Sequence[Kind]) -> str:
    pattern = _pattern(holder)
    cells = ", ".join(f"[{places.index(x)}, n.{identifier(x.key or '')}]" for x in columns)
    return (
        f"MATCH {pattern} UNWIND [{cells}] AS cell WITH DISTINCT cell[0] AS place, toStringOrNull(cell[1]) AS value "
        "WHERE size(trim(value)) <= $longest "  # Long texts, such as commits' messages, are slow to put in lower case.
        "WITH place, value, toLower(trim(value)) IN $spellings AS fits WHERE fits RETURN place, value"
    )
