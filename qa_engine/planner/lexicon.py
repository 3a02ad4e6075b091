"""Every phrase that a tenant's questions may use, with its word classes and meanings. Inflections are derived here."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from msgspec.structs import replace

from qa_engine import forms
from qa_engine.english import degrees, english, from_participle, plural, spaced, verb_forms
from qa_engine.forms import Depth, Every, Hop, Link, Not, Stored, Tally, Test
from qa_engine.forms.links import Links
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.phrases import (
    HAVE,
    Noun,
    Phrase,
    Preposition,
    Pronoun,
    Quality,
    Role,
    Scale,
    Sense,
    Superlative,
    Verb,
    VerbForm,
)
from qa_engine.planner.tokens import vocabulary_words
from qa_engine.precompiled import precompiled
from qa_engine.schema import Filter, Property, Relationship, Schema
from qa_engine.schema.phrases import expand

Words = tuple[str, ...]
Entry = tuple[str, Any, Cost]  # terminal, value, cost
FILLER, OPENER, CLOSER, REFERRING = "filler", "opener", "closer", "REFERRING"
TAIL, EMBEDDING = "tails", "embedding"
# Their words are no vocabulary, and so stay free to be names.
ONLY_IN_REMARKS = frozenset(
    [
        "demands",
        "backdating",
        "confining",
        "dating",
        "errands",
        "occasions",
        "reporting",
        "absent",
        "self",
        "focus",
        "harmless",
        "leads",
        "farewells",
        "tags",
        "editing",
        "retracting",
        "formerly",
        "narrowing",
        "describing",
        "deciding",
    ]
)
_MOST_WORDS = 60  # A phrase's prefixes take the square of its length, and a stored value may be a whole page.
_PREFIXES = ("co", "self", "re")
_MODALS = ("can", "could", "should", "would")
_UNIVERSAL_PROPERTIES = {"url": ["url", "link", "web address"], "source": ["source"]}
_TIME_ORDER = {"latest": ["last"], "earliest": ["first", "very first"]}


class Lexicon:
    def __init__(self) -> None:
        self.entries: dict[str, tuple[Entry, ...]] = {}  # with an empty one for what only begins a phrase
        self.words: set[str] = set()

    def add(self, phrase: str, terminal: str, value: Any = None, cost: Cost = FREE) -> None:
        words = vocabulary_words(phrase)
        if len(words) > _MOST_WORDS:
            return
        phrase, entry = " ".join(words), (terminal, value, cost)
        if phrase not in self.entries:
            for length in range(1, len(words)):
                self.entries.setdefault(" ".join(words[:length]), ())
        if terminal not in ONLY_IN_REMARKS and terminal != "CAUSED":
            self.words.update(words)
        if entry not in (known := self.entries.get(phrase, ())):
            self.entries[phrase] = (*known, entry)

    def compacted(self) -> "Lexicon":
        """Phrases that mean the same share their entries, so that a stored lexicon is quick to read."""
        shared: dict[tuple[Entry, ...], tuple[Entry, ...]] = {}
        self.entries = {phrase: shared.setdefault(entries, entries) for phrase, entries in self.entries.items()}
        return self

    @classmethod
    def merged(cls, *lexicons: "Lexicon") -> "Lexicon":
        whole = cls()
        for lexicon in lexicons:
            shared = {x: whole.entries[x] + lexicon.entries[x] for x in whole.entries.keys() & lexicon.entries.keys()}
            whole.entries |= lexicon.entries
            whole.entries |= shared
            whole.words |= lexicon.words
        return whole

    def matches(self, words: Words, start: int) -> Iterator[tuple[int, Entry]]:
        for end in range(start + 1, len(words) + 1):
            if (entries := self.entries.get(" ".join(words[start:end]))) is None:
                return
            for entry in entries:
                yield end, entry


def weighted(patterns: Iterable[str], rare: Cost = costs.RARE_SENSE) -> Iterator[tuple[str, Cost]]:
    for pattern in patterns:
        for phrase in expand([pattern.removeprefix("~")]):
            yield phrase, rare.when(pattern.startswith("~"))


@cache
def closed_class_lexicon() -> Lexicon:
    return precompiled("closed-classes", _closed_classes, _compared_by_identity())


def _closed_classes() -> Lexicon:
    lexicon, words = Lexicon(), english()
    lists = {FILLER: words.fillers, OPENER: words.openers, CLOSER: words.closers}
    for terminal, patterns in (lists | words.remarks | words.classes).items():
        for phrase, weight in weighted(patterns, costs.RARE_WORD):
            lexicon.add(phrase, terminal, cost=weight)
    marked = (
        (words.additives, costs.ALSO),
        (words.discontinuatives, costs.ANY_MORE),
        (words.retrospectives, costs.BACK_THEN),
    )
    for patterns, cost in marked:
        for phrase in expand(patterns):
            lexicon.add(phrase, FILLER, cost=cost)
    for terminal, by_value in words.valued.items():
        for value, patterns in by_value.items():
            for phrase, weight in weighted(patterns, costs.RARE_WORD):
                if terminal == "HAVING":
                    lexicon.add(phrase, "VERB", replace(HAVE, form=value), weight)
                else:
                    lexicon.add(phrase, terminal, value, weight)
    for form in ("share", "shares"):
        lexicon.add(form, "VERB", replace(HAVE, form="base", jointly=True))
    for word, number in words.numbers.items():
        lexicon.add(word, "NUMBER", number)
    return lexicon.compacted()


@lru_cache(maxsize=32)
def schema_lexicon(schema: Schema) -> tuple[Links, Lexicon]:
    links = Links(schema)

    def build() -> Lexicon:
        builder = _Builder(links)
        builder.add_schema()
        return builder.finish()

    if schema.source:
        return links, build()
    name = "words-with-repositories" if schema.has_repositories else "words"
    return links, precompiled(name, lambda: build().compacted(), _compared_by_identity(links.all))


def _compared_by_identity(links: Sequence[Link] = ()) -> list[object]:
    named = [cost for cost in vars(costs).values() if isinstance(cost, Cost)]
    return [*named, *(why for cost in named for why in cost.reasons), *links, *(link.inverse for link in links)]


def value_lexicon(links: Links, stored: Mapping[tuple[str, str], Sequence[str]]) -> Lexicon:
    """The words for category values: those that the schema lists, and those that the tenant holds."""
    builder = _Builder(links)
    for label_name, label in links.schema.labels.items():
        for name, spec in label.properties.items():
            if spec.type == "category":
                builder.add_values(label_name, name, spec, stored.get((label_name, name), ()))
    return builder.finish()


def stored_measure(name: str, spec: Property) -> Stored:
    return Stored(name, spec.type, tuple(spec.values) if spec.ordered else ())


def _value_words(spec: Property, stored: Sequence[str]) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """The values that each phrase spells, and those of which it is the end or the initials."""
    spellings: dict[str, list[str]] = defaultdict(list)
    parts: dict[str, list[str]] = defaultdict(list)
    for value in dict.fromkeys([*spec.values, *sorted(x for x in stored if isinstance(x, str))]):
        words = vocabulary_words(value)
        spellings[" ".join(words)].append(value)
        if spec.names_nodes and "of" in words[1:]:
            parts[" ".join(words[: words.index("of")])].append(value)  # a "director" of anything
        elif spec.names_nodes:
            # An "engineer" is anyone with a title that ends so; a "CTO" goes by its initials.
            for start in range(1, len(words)):
                parts[" ".join(words[start:])].append(value)
            if len(words) > 2:
                parts["".join(word[0] for word in words)].append(value)
    for value, patterns in spec.values.items():
        for phrase, _ in weighted(patterns):
            spellings[phrase] = list(dict.fromkeys([*spellings[phrase], *spellings[" ".join(vocabulary_words(value))]]))
    return spellings, parts


class _Builder:
    """Gathers all meanings of one phrase and word class into one entry, which keeps the chart small."""

    def __init__(self, links: Links) -> None:
        self.links, self.schema = links, links.schema
        self.lexicon = Lexicon()
        self.verbs: dict[tuple[str, str, VerbForm], list[Sense]] = defaultdict(list)
        self.prepositions: dict[str, list[Sense]] = defaultdict(list)
        self.scales: dict[tuple[str, str], list[Scale]] = defaultdict(list)
        self.qualities: dict[tuple[str, Cost], list[forms.Set]] = defaultdict(list)
        self.keys: dict[str, list[Scale]] = defaultdict(list)
        spellings = english().prepositions
        self.canonical = {word: word for word in spellings} | {"upon": "on", "into": "to", "regarding": "about"}

    def finish(self) -> Lexicon:
        add = self.lexicon.add
        for (terminal, phrase, form), senses in self.verbs.items():
            add(phrase, terminal, Verb(tuple(dict.fromkeys(senses)), form, jointly=phrase.startswith("co ")))
        for word, senses in self.prepositions.items():
            for phrase in expand([word, *english().prepositions.get(word, ())]):
                add(phrase, "PREP", Preposition(tuple(senses), "state", marked=True, word=word))
        for (terminal, phrase), found in self.scales.items():
            scales = tuple(dict.fromkeys(found))
            if terminal == "SUPERLATIVE":
                for spelling in (phrase, *_TIME_ORDER.get(phrase, ())):
                    add(spelling, terminal, Superlative(scales, follows_verb=phrase in _TIME_ORDER))
            else:
                add(phrase, terminal, scales)
        for key, found in self.keys.items():
            if ("PROP", key) not in self.scales:
                add(key, "PROP", tuple(found), costs.SCHEMA_KEY)
        for (phrase, cost), options in self.qualities.items():
            add(phrase, "QUALITY", Quality(tuple(dict.fromkeys(options))), cost)
            for verb in from_participle(phrase):
                add(verb, "CAUSED", Quality(tuple(dict.fromkeys(options))), cost)
        return self.lexicon

    def add_schema(self) -> None:
        for phrase, weight in weighted(self.schema.ignore, costs.RARE_WORD):
            self.lexicon.add(phrase, FILLER, cost=weight)
        self.prepositions.update({word: [] for word in english().prepositions})
        self.add_nouns(english().general_nouns, "NOUN", Pronoun(Every(self.links.domain)), costs.GENERAL_NOUN)
        if self.links.animate & self.links.domain:
            self.add_nouns(
                english().animate_nouns, "NOUN", Noun(Every(self.links.animate & self.links.domain)), costs.GENERAL_NOUN
            )
        for name, nouns in _UNIVERSAL_PROPERTIES.items():
            self.add_scale("PROP", nouns, Scale(self.links.labels, Stored(name)))
        for name in self.schema.labels:
            self.add_label(name)
        for link in self.links.all:
            if link.table:
                self.add_link(link, link.table)

    def add_label(self, name: str) -> None:
        label, labels = self.schema.labels[name], frozenset([name])
        cost = costs.BUILT_IN.when(name in self.schema.builtin_labels)
        self.add_nouns(label.nouns or [spaced(name)], "NOUN", Noun(Every(labels)), cost)
        if label.names == "title" or label.name_property != "name":
            self.add_scale(
                "PROP", sorted({"title", spaced(label.name_property)} - {"name"}), Scale(labels, Stored("name"))
            )
        for noun, _ in weighted(label.title_nouns):
            self.lexicon.add(noun, "TITLE_NOUN", Noun(Every(labels)), costs.TITLE_NOUN)
        for key, spec in label.properties.items():
            scale = Scale(labels, stored_measure(key, spec))
            self.add_scale("PROP", spec.nouns or [spaced(key)], scale)
            self.keys[spaced(key)].append(scale)
            self.add_scale("UNIT", spec.units, scale)
            self.add_grades(spec.high, spec.low, scale)
            for verb, weight in weighted(spec.verbs):
                self.add_verb(verb, Sense(scale=scale, cost=weight + cost))
        for key, size in label.sizes.items():
            link = self.links.step(size.counts)
            scale = Scale(labels, Tally(Hop(labels, link, Every(link.objects))))
            self.add_scale("PROP", size.nouns or [spaced(key)], scale)
            self.add_grades(size.high, size.low, scale)
        for key, test in label.filters.items():
            nodes = self.filtered(labels, test)
            self.add_nouns(test.nouns, "NOUN", Noun(nodes, collective=True), cost)
            for phrase, weight in weighted(test.words or (() if test.nouns else [spaced(key)])):
                self.qualities[phrase, weight + cost].append(nodes)

    def filtered(self, labels: forms.Labels, test: Filter) -> forms.Set:
        nodes: forms.Set = Every(labels)
        tests = {"in": test.equals or None, "differs": test.differs or None, ">": test.above, "<": test.below}
        for operator, value in tests.items():
            if test.property and value is not None:
                nodes = forms.both(nodes, Test(labels, test.property, operator, value))  # type: ignore[arg-type]
        for spelt, wanted in ((test.has, True), (test.lacks, False)):
            if spelt:
                link = self.links.step(spelt)
                hop = Hop(labels, link, Every(link.objects))
                nodes = forms.both(nodes, hop if wanted else Not(labels, hop))
        return nodes

    def add_values(self, label: str, name: str, spec: Property, stored: Sequence[str]) -> None:
        spellings, parts = _value_words(spec, stored)
        # A filter's word takes precedence: an "open" ticket is any that is not resolved.
        taken = {w for test in self.schema.labels[label].filters.values() for w, _ in weighted(test.words)}
        nouns = {w for test in self.schema.labels[label].filters.values() for w, _ in weighted(test.nouns)}
        roles = self._roles_of_others(label)
        for phrase in dict.fromkeys([*spellings, *parts]):
            if not phrase or phrase in english().function_words or phrase in nouns:
                continue
            values = spellings.get(phrase) or parts[phrase]
            cost = (
                costs.PART_OF_VALUE.when(not spellings.get(phrase))
                + costs.VALUE_BEHIND_FILTER.when(phrase in taken)
                + costs.BUILT_IN.when(label in self.schema.builtin_labels)
                + costs.ORDINARY_PLACE.when(spec.prepositions and all(value.islower() for value in values))
            )
            test = Test(frozenset([label]), name, "in", tuple(values))
            self.qualities[phrase, cost].append(test)
            if spec.ordered and phrase.isalpha():
                self.lexicon.add(plural(phrase), "NOUN", Noun(test, plural=True), cost)
            if spec.names_nodes and phrase.replace(" ", "").isalnum():
                # Ada's "reports" are sooner people than a kind of document.
                self.add_nouns([phrase], "NOUN", Noun(test), cost + costs.RARE_SENSE.when(phrase in roles))

    def _roles_of_others(self, label: str) -> set[str]:
        tables = [link.table for link in self.links.all if link.table and label not in link.subjects | link.objects]
        return {noun for table in tables for noun in (*table.from_nouns, *table.to_nouns)}

    def add_link(self, link: Link, table: Relationship) -> None:
        cost = costs.BUILT_IN.when(
            link.subjects <= self.schema.builtin_labels or link.objects <= self.schema.builtin_labels
        )
        sides = (
            (link, table.verbs, table.from_nouns, table.from_chain_nouns, table.prepositions, table.chain_prepositions),
            (link.inverse, table.inverse_verbs, table.to_nouns, table.to_chain_nouns, table.inverse_prepositions,
             table.inverse_chain_prepositions),
        )  # fmt: skip
        for way, verbs, nouns, chain_nouns, prepositions, chain_prepositions in sides:
            for verb, weight in weighted(verbs):
                self.add_verb(verb, Sense(way, cost=weight + cost))
            depths: tuple[Depth | None, ...] = (None, "chain")
            for depth, role_nouns, words in zip(
                depths, (nouns, chain_nouns), (prepositions, chain_prepositions), strict=True
            ):
                top = 1 if table.rank and way is link else None
                self.add_nouns(
                    role_nouns, "ROLE", Role(Every(way.subjects), link=way, depth=depth, top=top, collective=True), cost
                )
                for word, weight in weighted(words):
                    self.prepositions[word].append(Sense(way, depth=depth, cost=weight + cost))
        for verb, weight in weighted(table.chain_verbs):
            self.add_verb(verb, Sense(link, depth="chain", cost=weight))
        for adverb, _ in weighted(table.adverbs):
            self.lexicon.add(adverb, "ADVERB", link)
        for verb, _ in weighted(table.effects):
            self.add_verb(verb, Sense(link, preposition="if"))
        typed = [f"{spaced(link.steps[0].type)} (edge|relationship|relation|link)"] * (
            len(link.steps) == 1 and not table.requires
        )
        for noun, weight in weighted([*table.abilities, *typed]):
            for phrase in (noun, plural(noun)):
                self.lexicon.add(phrase, "ABILITY", link, weight)
        self.add_nouns(
            table.abilities, "ROLE", Role(Every(link.subjects), link=link, plural=True), costs.ABILITY_AS_ROLE
        )
        if not link.subjects & link.objects:
            self.add_nouns(
                table.abilities,
                "ROLE",
                Role(Every(link.objects), link=link.inverse, plural=True),
                costs.ABILITY_AS_ROLE,
            )
        for verb in expand(english().consulting if table.consulted else ()):
            senses = [Sense(link, preposition=word) for word in ("about", "on", "for", "with")]
            self.verbs["CONSULT", verb, "state"] += senses

    def add_nouns(self, patterns: Iterable[str], terminal: str, phrase: Phrase, cost: Cost) -> None:
        many = replace(phrase, plural=True, top=None)
        for noun, weight in weighted(patterns):
            self.lexicon.add(plural(noun), terminal, many, cost + weight)
            if plural(noun) != noun:
                self.lexicon.add(noun, terminal, phrase, cost + weight)

    def add_scale(self, terminal: str, patterns: Iterable[str], scale: Scale) -> None:
        for noun, _ in weighted(patterns):
            for phrase in (noun, plural(noun)):
                self.scales[terminal, phrase].append(scale)

    def add_grades(self, high: Iterable[str], low: Iterable[str], scale: Scale) -> None:
        for patterns, graded in ((high, scale), (low, replace(scale, high=False))):
            for adjective, _ in weighted(patterns):
                comparatives, superlatives = degrees(adjective)
                degree = {"GRADE": [adjective], "COMPARATIVE": comparatives, "SUPERLATIVE": superlatives}
                for terminal, phrases in degree.items():
                    for phrase in phrases:
                        self.scales[terminal, phrase].append(graded)

    def add_verb(self, phrase: str, sense: Sense) -> None:
        if " ... " in phrase:
            phrase, _, ending = phrase.partition(" ... ")
            self.prepositions.setdefault(ending, [])
            sense = replace(sense, preposition=ending)
        first, *rest = phrase.split()
        if first in _PREFIXES and rest:
            first, rest = f"{first} {rest[0]}", rest[1:]
        whole = rest
        particle = sense.link is None and rest[-1:] in (["up"], ["out"], ["off"])
        if (
            rest
            and rest[-1] in self.canonical
            and not particle
            and sense.preposition is None
            and (first != "be" or rest[1:])
        ):
            sense, rest = replace(sense, preposition=self.canonical[rest[-1]]), rest[:-1]
        if first == "be":
            self.verbs["VERB", " ".join(rest), "state"].append(sense)
            return
        if first in _MODALS:
            self.verbs["VERB", " ".join([first, *rest]), "present"].append(sense)
            return
        inflected: dict[Any, list[str]] = verb_forms(first)
        for form, words in inflected.items():
            for word in words:
                self.verbs["VERB", " ".join([word, *rest]), form].append(sense)
        if " " not in (sense.preposition or ""):
            self.add_passive(first, rest, whole, sense)

    def add_passive(self, first: str, rest: list[str], whole: list[str], sense: Sense) -> None:
        """`whole` is what follows the verb's first word, and `rest` the same without a last preposition."""
        passive = sense
        if sense.link is not None and sense.preposition != "if":
            passive, rest = Sense(sense.link.inverse, preposition="by", cost=sense.cost), whole
            # Learners of English write "is own by".
            self.verbs["VERB", " ".join([first, *rest]), "base"].append(
                replace(passive, cost=sense.cost + costs.LEARNERS_PASSIVE)
            )
        passives = [passive]
        if (
            sense.link is not None
            and passive is not sense
            and sense.link.subjects <= self.links.titled - self.links.reasoned
        ):
            passives.append(replace(passive, preposition="in"))  # "mentioned IN the runbook"
        for word in verb_forms(first)["past"]:
            self.verbs["VERB", " ".join([word, *rest]), "passive"] += passives
