"""A schema's words for its rows, columns and relationships, in the loose forms in which people use them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import permutations
from typing import Any

import msgspec

from qa_engine.english import degrees, english, plural, spaced
from qa_engine.forms.table import Condition, Holds, Kind, Path, Unless, along, reversed_path
from qa_engine.naming import words_of
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.lexicon import weighted
from qa_engine.planner.spelling import is_real
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.joins import Joins, kind_of
from qa_engine.planner.tables.phrases import Column, Counted, Things
from qa_engine.planner.tables.words import abbreviations, deed, root, roots, synonyms, table_words, units
from qa_engine.schema import Filter, Label, Property, Relationship

Roots = tuple[str, ...]
SMALL_WORDS = frozenset(["of", "the", "a", "in", "for", "s", "'s", "is", "has", "and", "or", "to", "on", "from", "by"])
_UNSAID = roots(
    "name code description detail ref reference number count yn flag"
)  # words that a column's name can do without


class Term(msgspec.Struct, frozen=True):
    """A name for a table or a column, whose words may come in any order, or only in part."""

    terminal: str
    meaning: Column | Things
    words: frozenset[str]
    head: str
    optional: Roots  # its table's noun, which need not be repeated
    cost: Cost
    forms: frozenset[str] = frozenset()  # of a noun's words, as "dependent" has the stem of "dependency"

    def cost_of(self, said: frozenset[str]) -> Cost | None:
        """With only these of its words."""
        needed = self.words - SMALL_WORDS - set(self.optional) or self.words - SMALL_WORDS
        missing = needed - said
        if not needed & said:
            return None
        if not missing:
            # A "boat id" is hardly that of a boat type.
            is_cut = said.intersection(self.optional) and self.optional[-1] in self.words - said
            return self.cost + costs.PART_OF_TERM.when(is_cut and self.head == "id")
        is_id = isinstance(self.meaning, Column) and self.meaning.use == "id"
        if self.terminal in ("ROLE", "UNIT") or (is_id and self.head in missing):
            return None
        if not (telling := {x for x in missing - _UNSAID - units() if x[1:] or x.isdigit()}):
            return self.cost + costs.WORD_LEFT_OUT
        partial = costs.PART_OF_TERM + costs.HEADLESS_TERM.when(self.head in telling)
        return self.cost + partial + costs.WORD_LEFT_OUT.when(len(telling) > 1)


class Sense(msgspec.Struct, frozen=True):
    """What a verb can mean: a way from its subject to its object."""

    path: Path
    cost: Cost = FREE
    is_state: bool = False  # "be married to" has no passive


class Vocabulary:
    def __init__(self, joins: Joins) -> None:
        self.joins = joins
        self.terms: dict[str, list[Term]] = defaultdict(list)  # by each of their words
        self.verbs: dict[Roots, list[Sense]] = defaultdict(list)
        self.table_verbs: dict[str, list[Sense]] = defaultdict(list)  # the words of link tables' names
        self.phrases: dict[Roots, list[tuple[str, Any, Cost]]] = defaultdict(list)  # whole phrases, by their roots
        self.adjectives: dict[tuple[str, ...], list[tuple[str, Column, bool, Cost]]] = defaultdict(list)
        self.aliases: dict[Roots, list[tuple[Column, str]]] = defaultdict(list)  # other words for a stored value
        self.column_words: dict[Column, set[str]] = defaultdict(set)
        self.spellings: set[str] = set()
        for phrase, cost in weighted(joins.schema.ignore):
            self.phrases[_roots(phrase)].append(("filler", None, cost))
        for name, label in joins.labels.items():
            self._add_label(name, label)
        for name, table in (joins.schema.relationships | joins.schema.paths).items():
            self._add_relationship(name, table)
        if not joins.is_worded:
            self._add_table_verbs()
            self._add_ids_as_numbers()

    @cached_property
    def short_forms(self) -> list[str]:
        """Words of names that no dictionary has, such as "inst" or "bkg"."""
        return sorted(x for x in self.spellings if len(x) > 2 and x.isalpha() and x in self.terms and not is_real(x))

    @cached_property
    def doers(self) -> dict[str, str]:
        """The words of names that are made from a verb, by that verb: "insurer" for "insure"."""
        found = {deed(x): root(x) for x in sorted(self.spellings) if is_real(x)}
        words = {word for column, each in self.column_words.items() if column.use != "id" for word in each}
        words |= {root(x) for name in self.joins.labels for x in words_of(spaced(name)) if not x.endswith(("er", "or"))}
        return {verb: x for verb, x in found.items() if verb and x in words}

    @cached_property
    def narrowed(self) -> frozenset[str]:
        """A table's form has no room for what `narrower` adds to these words."""
        return frozenset(
            word for x in self.joins.labels.values() for each in x.narrower.values() for word in each.words
        )

    @cached_property
    def deeds(self) -> frozenset[str]:
        """What those in a table are named for doing."""
        return frozenset(filter(None, (deed(words_of(spaced(name))[-1]) for name in self.joins.labels)))

    def spans(self, verb: str | None = None) -> Iterator[tuple[Column, Column]]:
        """The pairs of dates at which a row starts and ends; with a verb, those that it ends."""
        for kind, columns in self.joins.columns.items():
            dates = [x for x in columns.values() if x.type == "date"]
            for since, until in permutations(dates, 2):
                pairs = ((root(a), root(b)) for a, b in table_words().durations)
                is_span = any(a in self.column_words[since] and b in self.column_words[until] for a, b in pairs)
                if is_span and (verb is None or verb in self.column_words[until]) and kind.labels:
                    yield since, until

    def _add_term(self, terminal: str, meaning: Column | Things, phrase: str, cost: Cost, own: Roots = ()) -> None:
        spelt = words_of(phrase)
        self.spellings.update(spelt)
        forms = frozenset([*spelt, *map(plural, spelt)] if terminal in ("ROLE", "NOUN") else ())
        if len(spelt) == 2 and terminal == "PROPERTY":
            self._add_term(terminal, meaning, "".join(spelt), cost)  # "firstname"
        words = [word if word in SMALL_WORDS else root(word) for word in spelt]
        if content := [word for word in words if word not in SMALL_WORDS]:
            head = words[words.index("of") - 1] if "of" in words[1:] else content[-1]
            term = Term(terminal, meaning, frozenset(words), head, own, cost, forms)
            for word in term.words:
                self.terms[word] += [term] * (term not in self.terms[word])

    def _add_label(self, name: str, label: Label) -> None:
        kind, nouns = kind_of(name), list(weighted(label.nouns or [spaced(name)]))
        own = _roots(nouns[0][0])
        for noun, cost in nouns:
            self._add_term("NOUN", Things(kind), noun, cost)
        columns = self.joins.columns[kind]
        for key, spec in label.properties.items():
            if key in columns:
                self._add_column(columns[key], spec, own)
        if named := columns.get("name"):
            self._add_name(named, label, own)
        for key, test in label.filters.items():
            self._add_filter(kind, key, test)
        for key, size in label.sizes.items():
            for path in self._paths(kind, size.counts):
                for noun, cost in weighted(size.nouns or [spaced(key)]):
                    counted = Counted(Things(path[-1].end, role=reversed_path(path)))
                    self.phrases[_roots(noun)].append(("ITEM", counted, cost))

    def _add_name(self, column: Column, label: Label, own: Roots) -> None:
        key = " ".join(abbreviations().get(x, x) for x in spaced(label.name_property).split())
        for noun in ("name", *["full name"] * label.animate, *["title"] * (label.names == "title")):
            self._add_term("PROPERTY", column, noun, FREE)
        if label.name_property not in label.properties:
            # Where rows have ids, "sailors" are those rows, even if their names are in a column Sailor.
            is_noun = set(_roots(key)) <= set(own)
            has_ids = any(x.use == "id" for x in self.joins.columns[column.kind].values())
            self._add_term(
                "PROPERTY", column, key, costs.NOUN_AS_NAME.when(is_noun and has_ids), () if is_noun else own
            )

    def _add_column(self, column: Column, spec: Property, own: Roots) -> None:
        nouns = list(weighted(spec.nouns)) or [(spaced(column.key), FREE)] * (not spec.verbs)
        for noun, cost in nouns:
            # The boat id of a boat repair is not its "id".
            is_others = column.use == "id" and own[-1] not in _roots(noun)
            self._add_term("PROPERTY", column, noun, cost, () if is_others else own)
            self.column_words[column].update(_roots(noun))
        for unit, cost in weighted(spec.units):
            self._add_term("UNIT", column, unit, cost)
        for verb, cost in weighted(spec.verbs):
            for words, more in _verb_phrases(verb):
                self.phrases[words].append(("VERBAL", column, cost + more))
                self.column_words[column].update(words[:1])
        for value, patterns in spec.values.items():
            for phrase, _ in weighted(patterns):
                self.aliases[_roots(phrase)].append((column, value))
        for is_high, patterns in ((True, spec.high), (False, spec.low)):
            general = table_words().times["high" if is_high else "low"] if column.use == "time" else []
            is_birth = "young" in spec.high and column.use == "time"
            guessed = [(x, costs.OTHER_DATE) for x in general if not (is_birth and x == "new")]
            for adjective, cost in [*weighted(patterns), *guessed]:
                self._add_adjective(adjective, column, is_high, cost)

    def _add_adjective(self, adjective: str, column: Column, is_high: bool, cost: Cost) -> None:
        comparatives, superlatives = degrees(adjective)
        forms = [
            ("GRADE", is_high, [adjective]),
            ("COMPARATIVE", is_high, [*comparatives, f"more {adjective}"]),
            ("COMPARATIVE", not is_high, [f"less {adjective}"]),
            ("SUPERLATIVE", is_high, [*superlatives, f"most {adjective}"]),
            ("SUPERLATIVE", not is_high, [f"least {adjective}"]),
        ]
        for terminal, end, phrases in forms:
            for phrase in phrases:
                self.adjectives[tuple(phrase.split())].append((terminal, column, end, cost))

    def _paths(self, start: Kind, spelt: str) -> list[Path]:
        paths = self.joins.paths[spelt.removeprefix("<")]
        turned = [reversed_path(path) for path in paths] if spelt.startswith("<") else paths
        return [path for path in turned if path[0].start == start]

    def _add_filter(self, kind: Kind, key: str, test: Filter) -> None:
        conditions: list[Condition] = []
        if test.property:
            declared = self.joins.columns[kind].get(test.property)
            if declared is None and self.joins.is_worded:
                return
            field = (declared or Column(kind, test.property, "text")).field
            conditions += [Holds(field, "=", test.equals)] * bool(test.equals)
            conditions += [Holds(field, "!=", test.differs)] * bool(test.differs)
            conditions += [] if test.above is None else [Holds(field, ">", (test.above,))]
            conditions += [] if test.below is None else [Holds(field, "<", (test.below,))]
        if spelt := test.has or test.lacks:
            if len(paths := self._paths(kind, spelt)) != 1:
                return
            conditions += along(paths[0], ()) if test.has else [Unless(along(paths[0], ()))]
        for noun, cost in weighted(test.nouns):
            self.phrases[_roots(noun)].append(("NOUN", Things(kind, tuple(conditions)), cost))
        for phrase, cost in weighted(test.words or (() if test.nouns else [spaced(key)])):
            for form in (phrase,) if self.joins.is_worded else (phrase, plural(phrase)):
                self.phrases[tuple(words_of(form))].append(("FILTER", (kind, tuple(conditions)), cost))

    def _add_relationship(self, name: str, table: Relationship) -> None:
        edge = Kind(edge=name)
        if edge in self.joins.columns:
            nouns = list(weighted(table.nouns)) or [(spaced(name), costs.TYPE_AS_NOUN)]
            for noun, cost in nouns if table.nouns or not table.to_nouns else ():
                self._add_term("NOUN", Things(edge), noun, cost)
            for key, spec in table.properties.items():
                self._add_column(self.joins.columns[edge][key], spec, _roots(nouns[0][0]))
        for forward in self.joins.paths[name]:
            sides = (
                (forward, table.verbs, table.from_nouns),
                (reversed_path(forward), table.inverse_verbs, table.to_nouns),
            )
            for path, verbs, role_nouns in sides:
                for noun, cost in weighted(role_nouns):
                    self._add_term("ROLE", Things(path[0].start, role=path), noun, cost)
                for verb, cost in weighted(verbs):
                    self.spellings.update(verb.split())
                    for words, more in _verb_phrases(verb):
                        self.verbs[words].append(Sense(path, cost + more, verb.startswith("be ")))

    def _add_ids_as_numbers(self) -> None:
        """A "boat number" is a boat's id, unless a column is called so."""
        taken = {term.words for term in self.terms.get(root("number"), ())}
        for term in [x for x in self.terms.get("id", ()) if x.head == "id" and len(x.words) > 1]:
            words = term.words - {"id"} | {root("number")}
            for word in words if words not in taken else ():
                self.terms[word].append(
                    Term(term.terminal, term.meaning, words, root("number"), (), term.cost + costs.SYNONYM)
                )

    def _add_table_verbs(self) -> None:
        """Whoever has a row in Course_Enrolment has "enrolled", and the HAS_WINNER of a race "won" it."""
        for name, paths in self.joins.paths.items():
            for path in paths:
                self._add_table_verb(spaced(name), path if "HAS" in name.split("_") else None, path)
        for name, label in self.joins.labels.items():
            outward = [leg for leg in self.joins.legs_from(kind_of(name)) if leg.step and leg.step.forward]
            for first, second in permutations(outward, 2):
                noun = next(weighted(label.nouns or [spaced(name)]))[0]
                self._add_table_verb(noun, None, (first.reversed(), second))

    def _add_table_verb(self, name: str, role: Path | None, path: Path) -> None:
        ends = {word for kind in (path[0].start, path[-1].end) for x in kind.labels for word in _roots(spaced(x))}
        done = filter(None, (deed(x) for x in words_of(name) if root(x) not in ends))
        for word in {*_roots(name), *done} - ends - {"have", "has"} - SMALL_WORDS:
            for spelt in synonyms().get(word, [word]):
                self.table_verbs[spelt].append(Sense(reversed_path(role) if role else path))


def _roots(phrase: str) -> Roots:
    return tuple(map(root, words_of(phrase)))


def _verb_phrases(verb: str) -> Iterator[tuple[Roots, Cost]]:
    """Its words without "be", and at a cost without its last preposition too."""
    words: Sequence[str] = verb.removeprefix("be ").split()
    yield tuple(map(root, words)), FREE
    if words[1:] and words[-1] in english().prepositions:
        yield tuple(map(root, words[:-1])), costs.WORD_LEFT_OUT
