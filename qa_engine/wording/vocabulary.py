"""The schema's first word for each label, property and link."""

from collections.abc import Callable, Mapping
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

from qa_engine.answer import EvidenceNode
from qa_engine.english import english, plural, spaced
from qa_engine.forms import Labels, Link, Test
from qa_engine.forms.links import Links
from qa_engine.schema import Filter, Property
from qa_engine.wording.english import first_phrase, listed, plain_value

_MOST_NOUNS = 3


Method = TypeVar("Method", bound=Callable[..., object])


def _kept(method: Method) -> Method:
    """Remembers a method's results for each schema."""
    cached = lru_cache(maxsize=2048)(lambda links, *args, **named: method(Vocabulary(links), *args, **named))
    return cast(Method, wraps(method)(lambda self, *args, **named: cached(self.links, *args, **named)))


class Vocabulary:
    def __init__(self, links: Links) -> None:
        self.links, self.schema = links, links.schema

    def name(self, node: EvidenceNode) -> str:
        quoted = node.label in self.schema.labels and self.schema.labels[node.label].names in ("title", "none")
        quoted = quoted and (" " in node.name or self.schema.labels[node.label].names == "title")
        return f"“{node.name}”" if quoted else node.name

    @_kept
    def noun(self, labels: Labels, many: bool = True) -> str:
        kept = [label for label in self.schema.labels if label in (labels & self.links.domain or labels)]
        nouns = [first_phrase(self.schema.labels[label].nouns) or spaced(label) for label in kept]
        nouns = nouns if 0 < len(nouns) <= _MOST_NOUNS else ["thing"]
        return listed([plural(noun) if many else noun for noun in nouns], "and" if many else "or")

    @_kept
    def role(self, link: Link, many: bool = True) -> str | None:
        """What the subjects of a link are to its objects: "owners"."""
        noun = link.table and first_phrase(link.table.from_nouns if link.forward else link.table.to_nouns)
        return (plural(noun) if many else noun) if noun else None

    def preposition(self, link: Link) -> str | None:
        table = link.table
        return first_phrase(table.prepositions if link.forward else table.inverse_prepositions) if table else None

    @_kept
    def is_implied(self, link: Link, subjects: Labels, objects: Labels) -> bool:
        """Whether "has" or "of" between these labels is read as this link."""
        found = self.links.implied(subjects, objects)
        return ([x for x in found if not (x.table and x.table.loose)] or found) == [link]

    @_kept
    def verb(self, link: Link, plainest: bool = False) -> tuple[str, bool]:
        """A verb for a link, and whether it is one of the opposite direction, which `plainest` may prefer."""
        table = link.table
        if table is None:
            first, second = link.legs
            return f"be linked through {self.noun(first.objects & second.subjects)} to", False
        verbs = [(first_phrase(table.verbs), not link.forward), (first_phrase(table.inverse_verbs), link.forward)]
        for nouns, opposite in ((table.from_nouns, not link.forward), (table.to_nouns, link.forward)):
            noun = first_phrase(nouns)
            verbs.append((noun and f"be the {noun} of", opposite))
        verbs[:2] = verbs[:2] if plainest or link.forward else verbs[1::-1]
        word, weak = self.preposition(link), [x.removeprefix("~") for x in table.verbs]
        kind = spaced(link.steps[0].type)
        weak += [f"be {kind}"] if kind in english().prepositions else []
        verbs += [(word and f"be {word}", False), (first_phrase(weak), not link.forward)]
        verbs += [("have", False)] if self.is_implied(link, link.subjects, link.objects) else []
        found = ((verb, opposite) for verb, opposite in verbs if verb)
        return next(found, (f"be linked by {link.steps[0].type} to", not link.forward))

    def spec(self, labels: Labels, name: str) -> Property | None:
        return next(filter(None, (self.schema.labels[label].properties.get(name) for label in sorted(labels))), None)

    @_kept
    def property_noun(self, labels: Labels, name: str) -> str:
        spec = self.spec(labels, name)
        return first_phrase(spec.nouns if spec else ()) or spaced(name)

    @_kept
    def adjective(self, test: Test) -> str | None:
        """A test as a word before a noun: "open", "high priority"."""
        if test.operator == "current":
            return "current"
        if found := self._filter(test):
            return first_phrase(found.words) or ""
        spec = self.spec(test.labels, test.property)
        if test.operator != "in" or spec is None or spec.prepositions:
            return None
        if spec.names_nodes and (test.labels <= self.links.personal or test.value[1:]):
            return None
        values = listed([plain_value(value).replace("_", " ") for value in test.value], "or")
        return f"{values} {self.property_noun(test.labels, test.property)}" if spec.ordered else values

    def filter_noun(self, test: Test, many: bool) -> str | None:
        """A test that has a noun and no adjective: "packages"."""
        found = self._filter(test)
        noun = first_phrase(found.nouns) if found and not found.words else None
        return plural(noun) if noun and many else noun

    def _filter(self, test: Test) -> Filter | None:
        for found in (x for label in sorted(test.labels) for x in self.schema.labels[label].filters.values()):
            tests = {"in": found.equals, "differs": found.differs, ">": found.above, "<": found.below}
            # One whose words all give way to others says less than the value itself.
            has_words = first_phrase(found.words + found.nouns) or test.operator != "in"
            if has_words and found.property == test.property and tests.get(test.operator) == test.value:
                return found
        return None

    def not_in_force(self, label: str, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Those of a node's values that tell that it is only proposed, or was turned down or replaced."""
        found, kind = {}, self.schema.labels[label]
        for name, declined in kind.declined.items():
            required = (x.table.requires.get(name) for x in self.links.all if x.table and label in x.subjects)
            taken, value = [x for x in required if x not in (None, declined)], stored.get(name)
            if (
                isinstance(value, str | int)
                and value != ""
                and (value not in taken if taken else value in (declined, kind.hidden.get(name)))
            ):
                found[name] = value
        return found

    def place(self, test: Test) -> str | None:
        """A test as words after a noun: "in Berlin"."""
        spec = self.spec(test.labels, test.property)
        if test.operator == "in" and spec and spec.prepositions:
            return f"{spec.prepositions[0]} {listed([plain_value(value) for value in test.value], 'or')}"
        return None


def is_event(link: Link) -> bool:
    return link.table is not None and link.table.dated is not None
