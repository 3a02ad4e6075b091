"""Finds the keys that a source does not declare, from the names of columns and from their values."""

from collections import Counter
from collections.abc import Iterator, Sequence

from qa_engine.drafting import words
from qa_engine.importers.sources.tables.model import Key, Reference, SourceTable, as_key

_IDENTIFYING = ("id", "code", "key", "number")
_COUNTING = ("number", "count", "total", "maximum", "minimum", "average")
_LEAST_SHARE = 0.8  # of a column's values that must be found, as real tables have rows that point nowhere
_LEAST_TELLING = 3  # values, for them alone to show what a column refers to


def settle_keys(tables: Sequence[SourceTable]) -> list[str]:
    """Returns notes on the columns that are named as foreign keys are, but cannot be any."""
    for table in tables:
        if not (table.key and table.is_unique(table.key)):
            table.key = _own_key(table, tables)
    for table in tables:
        for column in table.columns:
            declared = next((x for x in table.references if column in x.columns), None)
            # A key that is declared to point at itself is a slip, and says nothing.
            if declared and declared.table == table.name and column not in table.key and _named(table, column, tables):
                table.references.remove(declared)
            elif declared:
                continue
            found = _named(table, column, tables) or _by_values(table, column, tables)
            table.references += [found] if found else []
        table.references.sort(key=lambda x: table.columns.index(x.columns[0]))
    return [note for table in tables for other in tables if other is not table for note in _near_misses(table, other)]


def _near_misses(table: SourceTable, other: SourceTable) -> Iterator[str]:
    linked, noun = {column for x in table.references for column in x.columns}, _spelt(other.name)
    wanted = [x for x in table.columns if x not in linked and table.key != (x,) and _spelt(x, table) == [*noun, "id"]]
    keys = (x for x in other.columns if _spelt(x, other) in (["id"], [*noun, "id"]))
    for column, key in zip(wanted, keys, strict=False):
        counts = Counter(as_key(row[key]) for row in other.rows if key in row)
        if repeated := [value for value, count in counts.items() if count > 1]:
            why = f"has {repeated[0][:40]!r} more than once"
        else:
            why = "has empty cells" if counts.total() < len(other.rows) else "lacks too many of its values"
        if table.distinct[column]:
            yield f"{table.name}.{column} is no link to {other.name}, as {other.name}.{key} {why}."


def _spelt(name: str, table: SourceTable | None = None) -> list[str]:
    owner = words.label_nouns(table.name)[0] if table and words.split_identifier(table.name) else ""
    return [words.singular(word) for word in words.spelt_out(name, owner)]


def _own_key(table: SourceTable, tables: Sequence[SourceTable]) -> Key:
    own, others = _spelt(table.name), [_spelt(x.name) for x in tables if x is not table]
    for place, column in enumerate(table.columns):
        *owner, last = _spelt(column, table) or [""]
        is_own = set(owner) <= set(own) and owner not in others
        if last in _IDENTIFYING and (is_own or (not place and owner not in others)) and table.is_unique((column,)):
            return (column,)
    return ()


def _share(table: SourceTable, column: str, other: SourceTable, key: str) -> float:
    values = table.distinct[column]
    return len(values & other.distinct[key]) / len(values) if values else 0


def _targets(table: SourceTable, column: str, tables: Sequence[SourceTable]) -> Iterator[tuple[SourceTable, str]]:
    """The columns that tell another table's rows apart and hold this one's values."""
    for other in tables:
        for key in other.columns:
            is_candidate = other.key == (key,) or _spelt(key, other) in (["name"], [*_spelt(other.name), "name"])
            if not is_candidate or (other is table and key == column):
                continue
            if len(other.distinct[key]) == len(other.rows) and _share(table, column, other, key) >= _LEAST_SHARE:
                yield other, key


def _named(table: SourceTable, column: str, tables: Sequence[SourceTable]) -> Reference | None:
    """The table that a column is named after: "customer_id", "Customer", "billing_customer_id"."""
    ranks = [(_rank(table, column, other, key), other, key) for other, key in _targets(table, column, tables)]
    least = min((rank for rank, _, _ in ranks if rank is not None), default=None)
    best = [(other, key) for rank, other, key in ranks if rank is not None and rank == least]
    if len(best) != 1:
        return None
    return Reference((column,), best[0][0].name, (best[0][1],), f"the name and the values of the column {column}")


def _rank(table: SourceTable, column: str, other: SourceTable, key: str) -> int | None:
    """How surely a column's name points at another's, the surest first."""
    spelt, noun, theirs = _spelt(column, table), _spelt(other.name), _spelt(key, other)
    if other is table:
        return 2 if spelt[:1] and spelt[0] in map(words.singular, words.word_list().own_roles.split()) else None
    if not noun:
        return None
    if spelt in (noun, noun + theirs) or (spelt == theirs and theirs[:-1] and set(theirs[:-1]) <= set(noun)):
        return 0
    if table.key == (column,):
        # Of two tables with one key, the later adds to the one that has all the rows.
        is_main = (len(other.rows), other.name < table.name) > (len(table.rows), False)
        return 1 if spelt == theirs and theirs[1:] and is_main and not _is_own(table) else None
    return _rank_by_ending(spelt, noun, theirs, column.lower() == key.lower() and other.key == (key,))


def _rank_by_ending(spelt: list[str], noun: list[str], theirs: list[str], is_same: bool) -> int | None:
    """ "billing_customer_id", a key's very name, however shortened, and last "home_port" or "collected_by"."""
    if any(ending[1:] and spelt[-len(ending) :] == ending for ending in (theirs, noun + theirs[-1:])):
        return 1
    if is_same and not set(spelt) <= set(_IDENTIFYING):
        return 1
    deeds = words.relationship_words("_".join(spelt), [], acts=True) if spelt[-1:] == ["by"] else {}
    is_doer = any(noun[-1] in phrases for phrases in deeds.values())
    return 2 if is_doer or (spelt[-len(noun) :] == noun and spelt[0] not in _COUNTING) else None


def _is_own(table: SourceTable) -> bool:
    return set(_spelt(table.key[0], table)[:-1]) <= set(_spelt(table.name))


def _by_values(table: SourceTable, column: str, tables: Sequence[SourceTable]) -> Reference | None:
    """Ids, even under a name such as "advisor", that all belong to one table. Small numbers are found in any."""
    values = table.distinct[column]
    last = "".join(_spelt(column, table)[-1:])
    may_point = last in ("id", "code", *words.word_list().people.split())
    if not may_point or table.key == (column,) or len(values) < _LEAST_TELLING:
        return None
    found = [
        Reference((column,), other.name, (key,), f"the values of the column {column}")
        for other, key in _targets(table, column, tables)
        if other.key == (key,) and values <= other.distinct[key] and not _are_dense(other.distinct[key])
    ]
    return found[0] if len(found) == 1 else None


def _are_dense(keys: set[str]) -> bool:
    return all(key.isdecimal() and len(key) < 10 and int(key) <= 10 * len(keys) for key in keys)
