"""The schema seen as a graph of labels: which links join two kinds of node."""

from collections.abc import Iterator

from qa_engine.forms.base import Labels, Link, Step
from qa_engine.forms.logic import Set, Test
from qa_engine.schema import Relationship, Schema

# With more ways than this between two labels, a question that names none of them says too little.
MOST_UNNAMED_PATHS = 2


class Links:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.labels: Labels = frozenset(schema.labels)
        self.animate: Labels = frozenset(name for name, label in schema.labels.items() if label.animate)
        self.personal: Labels = frozenset(name for name, label in schema.labels.items() if label.names == "personal")
        self.titled: Labels = frozenset(name for name, label in schema.labels.items() if label.names == "title")
        self.reasoned: Labels = frozenset(name for name, label in schema.labels.items() if label.why)
        self.domain: Labels = self.labels - schema.builtin_labels
        self.containers: Labels = frozenset(name for name, label in schema.labels.items() if label.holds_everything)
        self.of_type = {name: self._link(table, (name,)) for name, table in schema.relationships.items()}
        self.all = [*self.of_type.values(), *(self._link(table, table.via) for table in schema.paths.values())]
        both_ways = dict.fromkeys(way for link in self.all for way in (link, link.inverse))
        self._tables = [(link, link.table) for link in both_ways if link.table]
        self._implied = [link for link, table in self._tables if table.implied]
        self._between: dict[tuple[Labels, Labels], list[Link]] = {}
        self._joined: dict[tuple[Link, Link], Link] = {}
        self._bridges: dict[tuple[Labels, Labels], Link | None] = {}

    def step(self, spelt: str) -> Link:
        """The link for "TYPE", or for "<TYPE" its inverse."""
        link = self.of_type[spelt.removeprefix("<")]
        return link.inverse if spelt.startswith("<") else link

    def replacing(self, labels: Labels) -> Link | None:
        """The link from a successor to the node of `labels` that it replaced."""
        return next((x for x in reversed(self.all) if x.table and x.table.supersedes and x.objects & labels), None)

    def is_place(self, test: Set) -> bool:
        """Whether a test is of a category whose values follow a preposition."""
        specs = (
            (self.schema.labels[x].properties.get(test.property) for x in test.labels) if isinstance(test, Test) else ()
        )
        return any(spec and spec.prepositions for spec in specs)

    def implied(self, subjects: Labels, objects: Labels) -> list[Link]:
        """The links that "of", "has" or a compound can mean: direct ones, or failing those, two of them in a row."""
        if (subjects, objects) not in self._between:
            found = [link for link in self._implied if link.subjects & subjects and link.objects & objects]
            if not found and len(objects) == 1 and len(subjects) == 1 and subjects != objects:
                paths = list(self._two_steps(subjects, objects))
                found = paths if len(paths) <= MOST_UNNAMED_PATHS else []
            self._between[subjects, objects] = found
        return self._between[subjects, objects]

    def bridge(self, wanted: Labels, given: Labels) -> Link | None:
        """The one link from the nodes that a word calls for to those that the question gave in their place."""
        if (wanted, given) not in self._bridges:
            found = [
                link
                for link, table in self._tables
                if link.subjects & wanted and given <= link.objects and not table.via[1:]
                if ("to" if link.forward else "from") in table.stands_in
            ]
            # A person stands for nothing else, and only a group stands for people.
            if given <= self.personal or (wanted <= self.personal and not given <= self.animate):
                found = []
            self._bridges[wanted, given] = found[0] if len(found) == 1 else None
        return self._bridges[wanted, given]

    def joined(self, first: Link, second: Link) -> Link:
        if (first, second) not in self._joined:
            link = Link(first.steps + second.steps, first.subjects, second.objects, legs=(first, second))
            self._joined[first, second] = _with_inverse(link)
        return self._joined[first, second]

    def _two_steps(self, subjects: Labels, objects: Labels) -> Iterator[Link]:
        plain = [x for x in self._implied if x.table and not x.table.loose and not x.steps[1:]]
        seconds = [x for x in plain if x.objects & objects]
        for first in (x for x in plain if x.subjects & subjects):
            for second in seconds:
                middle = (first.objects & second.subjects) - self.schema.builtin_labels - subjects - objects
                if middle and first is not second.inverse:
                    yield self.joined(first, second)

    def _link(self, table: Relationship, via: tuple[str, ...]) -> Link:
        steps = []
        for spelt in via:
            name = spelt.removeprefix("<")
            symmetric = self.schema.relationships[name].symmetric
            steps.append(Step(name, symmetric or name == spelt, symmetric))
        return _with_inverse(Link(tuple(steps), frozenset(table.sources), frozenset(table.targets), table))


def _with_inverse(link: Link) -> Link:
    steps = tuple(step.reversed() for step in reversed(link.steps))
    if steps == link.steps and link.subjects == link.objects and not link.legs:
        link.inverse = link
    else:
        legs = tuple(leg.inverse for leg in reversed(link.legs))
        link.inverse = Link(steps, link.objects, link.subjects, link.table, False, legs, link)
    return link
