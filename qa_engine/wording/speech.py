"""Says a logical form as a colleague would. Unlike a reading, it need not be read back by the grammar."""

from datetime import date, timedelta

from msgspec.structs import replace

from qa_engine import forms
from qa_engine.english import plural
from qa_engine.forms import (
    Best,
    Compare,
    Far,
    Hop,
    Labels,
    Link,
    Named,
    Not,
    Or,
    Set,
    Stored,
    Strength,
    Tally,
    Test,
    conjuncts,
    disjuncts,
    is_test,
    property_of,
)
from qa_engine.forms.links import Links
from qa_engine.wording import periods
from qa_engine.wording.english import an, finite, first_phrase, listed, passive, plain_value, superlative, value_words
from qa_engine.wording.reading import BOUNDS, MOST_NAMED, Particular, Reader, added_to, is_one
from qa_engine.wording.tidying import Each, Only, sole_link, tidied
from qa_engine.wording.vocabulary import is_event

_DEGREES = {
    ">": ("more", "than"), "<": ("less", "than"), "=": ("as much", "as"),
    ">=": ("at least as much", "as"), "<=": ("at most as much", "as"),
}  # fmt: skip
_SHARED_ROOT = 4  # letters, as in "decide" and "decision"


class Speaker(Reader):
    """With `undecided`, it speaks of what is only proposed, and so has no verb of deciding."""

    def __init__(self, links: Links, undecided: bool = False, today: date | None = None) -> None:
        super().__init__(links)
        self._so_far = None, today and str(today + timedelta(1))
        self._deciding = {x.steps for x in links.all if x.table and x.table.requires} if undecided else set()

    def verb(self, link: Link, plainest: bool = False) -> tuple[str, bool]:
        if word := self._undecided(link):
            return f"be {word}", not link.forward
        return super().verb(link, plainest)

    def is_past(self, link: Link) -> bool:
        return is_event(link) and not self._undecided(link)

    def _undecided(self, link: Link) -> str | None:
        forward = link if link.forward else link.inverse
        return self.preposition(forward) if forward.steps in self._deciding else None

    def clause(self, subjects: str, many_subjects: bool, link: Link, objects: str, many_objects: bool) -> str:
        verb, opposite = self.verb(link, plainest=True)
        if opposite:
            return f"{objects} {finite(verb, many_objects, self.is_past(link))} {subjects}"
        return f"{subjects} {finite(verb, many_subjects, self.is_past(link))} {objects}"

    def deed(self, link: Link, many: bool, negated: bool = False) -> str | None:
        """What the link's subjects do, if a verb or its passive says that: "leads", "is owned by"."""
        verb, opposite = self.verb(link)
        said = passive(verb) if opposite else verb
        return said and finite(said, many, self.is_past(link), negated)

    def head(self, head: forms.Head) -> str:
        if isinstance(head, forms.Total) and head.combine == "average" and isinstance(head.measure, Tally):
            return f"the average {self.measure(head.measure, head.of.labels)} per {self.bare(head.of, many=False)}"
        return super().head(head)

    def claim(self, head: forms.Whether) -> str:
        match added_to(head.subject, head.of):
            case [Named(nodes=[_]) as one] if head.every and conjuncts(head.subject):
                return f"only {self.phrase(one)} {self.predicate(head.subject, many=False)}"
        if (sole := sole_link(added_to(head.subject, head.of))) and is_one(head.subject):
            return f"only {self.phrase(head.subject)} {self.predicate(sole, many=False)}"
        if head.every and isinstance(head.subject, Or) and added_to(head.subject, head.of):
            each = listed([self.phrase(part) for part in head.subject.parts])
            return f"{'' if head.subject.parts[2:] else 'both '}{each} {self.beyond(head.of, head.subject, True)}"
        return super().claim(head)

    def phrase(self, nodes: Set, many: bool | None = None) -> str:
        nodes = tidied(nodes)
        if (group := group_in(nodes)) and conjuncts(nodes)[1:]:
            rest = forms.without(nodes, group)
            return f"{self.phrase(rest, many is not False)} among {self.phrase(group)}"
        return super().phrase(nodes, many)

    def is_one(self, nodes: Set) -> bool:
        return is_one(nodes) or (isinstance(nodes, Best) and nodes.count == 1 and not nodes.per)

    def inner(self, nodes: Set) -> str:
        """A hop leads to some of its target. With "the", it would seem to lead to all of it."""
        nodes = tidied(nodes)
        if isinstance(nodes, Only):
            return f"nothing but {self.inner(only) if conjuncts(only := nodes.parts[0]) else self.bare(only)}"
        if isinstance(nodes, Each):
            return "both " * (len(nodes.nodes) == 2) + listed([self.name(node) for node in nodes.nodes])
        if isinstance(nodes, Named) and nodes.together:
            said = self._named(replace(nodes, together=len(nodes.nodes) > MOST_NAMED))
            return f"any of {said}" if said.startswith("those ") else said
        if group_in(nodes):
            return self.bare(nodes)
        if not conjuncts(nodes) and nodes.labels & self.links.personal:
            return "anyone"
        if not conjuncts(nodes):
            return super().inner(nodes)
        ending = self._ending(nodes.labels, [x for x in conjuncts(nodes) if not is_test(x)], True)
        is_the_one = ending is not None and bool(ending[1]) and _is_exclusive(ending[0].link)
        is_definite = any(isinstance(x, Particular) for x in conjuncts(nodes)) or is_the_one
        return self.phrase(nodes) if is_definite or isinstance(nodes, Or) else self.bare(nodes)

    def _named(self, nodes: Named) -> str:
        names = list(dict.fromkeys(map(self.name, nodes.nodes)))
        if nodes.together and len(names) > MOST_NAMED:
            return f"those {len(nodes.nodes)} {self.noun(nodes.labels)}"
        return listed(names, "and" if nodes.together else "or")

    def _described(self, labels: Labels, parts: list[Set], many: bool) -> str:
        tests = [x for x in parts if isinstance(x, Test)]
        kinds = dict([(x, noun) for x in tests if x.labels == labels and (noun := self._kind(x, many))][:1])
        adjectives, places = self._short_tests([x for x in tests if x not in kinds])
        rest = [x for x in parts if x not in kinds | adjectives | places]
        noun, after = next(iter(kinds.values()), self.noun(labels, many)), list(places.values())
        # "The managers of people in Oslo" would say where those are.
        by_role = not kinds and not (places and any(isinstance(x, Hop) and not is_one(x.target) for x in rest))
        if found := self._ending(labels, rest, many, by_role):
            hop, role, word = found
            noun = role or noun
            after.insert(0 if role else len(after), f"{word} {self.inner(hop.target)}")
            rest.remove(hop)
        before = sorted(adjectives.values(), key=lambda word: word.count(" "))
        return " ".join(filter(None, ["the", *before, noun, *after, self._relatives(rest, many)]))

    def _short_tests(self, tests: list[Test]) -> tuple[dict[Test, str], dict[Test, str]]:
        """Those that are said before a noun, and those that are said after it with no verb."""
        adjectives = {x: word for x in tests if (word := self.adjective(x)) is not None}
        return adjectives, {x: word for x in tests if x not in adjectives and (word := self.place(x) or self._dated(x))}

    def _relatives(self, parts: list[Set], many: bool) -> str:
        """ "Other than" comes first, and "who" is said once."""
        if not parts[1:]:
            return "".join(self.relative(part, many) for part in parts)
        opening, said, was_own = f"{self.pronoun(parts[0].labels)} ", list[str](), False
        whens = {hop: test for hop in parts for test in parts if _dates(test, hop)}
        for part in (x for x in parts if x not in whens.values()):
            clause, own = self.relative(part, many), opening + self.predicate(part, many)
            clause = own if clause.startswith("with ") else clause
            when = f" {self.period(test)}" if isinstance(test := whens.get(part), Test) else ""
            if clause.startswith("other than "):
                said.insert(0, clause)
                continue
            joiner = "and " * any(not x.startswith("other than ") for x in said)
            said.append(joiner + (clause.removeprefix(opening) if was_own and clause == own else clause) + when)
            was_own = clause == own
        return " ".join(said)

    def _kind(self, test: Test, many: bool) -> str | None:
        """A test as a noun: "runbooks", and "engineers" for many titles that have that word."""
        spec = self.spec(test.labels, test.property)
        if test.operator != "in" or not (spec and spec.names_nodes) or self._filter(test):
            return self.filter_noun(test, many)
        values = [value_words(value) for value in test.value]
        if len(values) > MOST_NAMED:
            shared = [word for word in values[0].split() if all(word in x.split() for x in values)]
            values = [" ".join(shared).lower()] if shared else values
        return listed([plural(x) if many and not x.endswith("s") else x for x in values], "or")

    def adjective(self, test: Test) -> str | None:
        """A place that has an adverb, as "remote" has, is an adjective."""
        spec = self.spec(test.labels, test.property)
        if spec and spec.prepositions and test.operator == "in" and len(test.value) == 1:
            word = str(test.value[0]).lower()
            return word if f"{word}ly" in spec.values.get(test.value[0], ()) else None
        return super().adjective(test)

    def _role_of(self, hop: Hop, many: bool) -> str | None:
        role = super()._role_of(hop, many)
        return None if isinstance(hop.target, Only) or _is_a_deed(role, hop.link) else role

    def _preposition_of(self, hop: Hop) -> str | None:
        """ "That Loom owns" says more than "under Loom", and "with tickets" more than "behind tickets"."""
        link = hop.link
        if self.is_aboutness(link.inverse) and self.is_implied(link, hop.labels, hop.target.labels):
            return None if self._depth(hop) or isinstance(hop.target, Only) else "of"
        is_vague = not is_event(hop.link) and (self.role(hop.link.inverse) or self._holds(hop))
        return None if is_vague or isinstance(hop.target, Only) else super()._preposition_of(hop)

    def _holds(self, hop: Hop) -> bool:
        """Whether "has" says it: tickets are "on" a project, so it has them."""
        link, ends = hop.link, hop.labels | hop.target.labels
        if self._depth(hop) or ends & self.links.animate or self.is_aboutness(link.inverse):
            return False
        is_holder = self.preposition(link.inverse) and not (link.forward and self.preposition(link))
        return bool(is_holder) and self.is_implied(link, hop.labels, hop.target.labels)

    def is_aboutness(self, link: Link) -> bool:
        """Whether the link only says something of its subjects. A topic does not have the tickets that are about it."""
        verb, opposite = self.verb(link)
        return verb.startswith("be ") and not (opposite or self.role(link) or _is_exclusive(link))

    def lack(self, link: Link) -> str | None:
        """ "No manager", "no members": the role of a link's subjects."""
        role = self.role(link, many=not _is_exclusive(link))
        return f"no {role}" if role and not _is_a_deed(role, link) else None

    def _had(self, hop: Hop, negated: bool) -> str | None:
        """What follows "has" or "with"."""
        is_to_anything = not conjuncts(hop.target) and not self._depth(hop) and hop.link.objects <= hop.target.labels
        if negated and is_to_anything and (lack := self.lack(hop.link.inverse)):
            return lack
        if any(isinstance(x, Particular | Or) for x in conjuncts(hop.target)):
            return None
        is_had = self._holds(hop) or (negated and not hop.link.forward and self._role_with_tests(hop, True))
        return "no " * negated + self.counted(hop) if is_had else None

    def _role_with_tests(self, hop: Hop, many: bool) -> str | None:
        """ "Members in Oslo"."""
        role, back = self.role(hop.link.inverse, many), hop.link.inverse
        noun, far = self.noun(hop.target.labels, many), self.bare(hop.target, many)
        is_whole = back.subjects <= hop.target.labels and is_test(hop.target) and not _is_a_deed(role, back)
        return far.replace(noun, self._depth_adjective(hop) + role, 1) if role and is_whole and noun in far else None

    def counted(self, hop: Hop, many: bool = True) -> str:
        return self._role_with_tests(hop, many) or super().counted(hop, many)

    def _depth_adjective(self, hop: Hop) -> str:
        return super()._depth_adjective(hop).replace("transitive", "direct or indirect")

    def pronoun(self, labels: Labels) -> str:
        return "who" if labels <= self.links.personal else "that"

    def relative(self, nodes: Set, many: bool) -> str:
        part = nodes.of if isinstance(nodes, Not) else nodes
        if isinstance(part, Hop) and (had := self._had(part, part is not nodes)):
            return f"with {had}"
        if part is not nodes and all(isinstance(x, Named) for x in disjuncts(part)):
            return f"other than {self.phrase(part)}"
        if isinstance(part, Hop) and forms.own_part(part) and self.deed(part.link, many):
            return f"{self.pronoun(nodes.labels)} {self.predicate(nodes, many)}"
        return super().relative(nodes, many)

    def predicate(self, nodes: Set, many: bool, negated: bool = False) -> str:
        nodes = tidied(nodes)
        if isinstance(nodes, Compare) and (said := self._compared(nodes, many, negated)):
            return said
        return super().predicate(nodes, many, negated)

    def _hop(self, hop: Hop, many: bool, negated: bool) -> str:
        if had := self._had(hop, negated):
            return f"{finite('have', many)} {had}"
        deed = self.deed(hop.link, many, negated)
        if deed and not negated and not conjuncts(hop.target):
            return (
                f"{deed} {'someone' if hop.target.labels & self.links.personal else an(self.bare(hop.target, False))}"
            )
        if deed and deed.endswith(("have", "has")) and not conjuncts(hop.target):
            return f"{deed} {super().inner(hop.target)}"  # "any author", and not "anyone"
        return f"{deed} {self.inner(hop.target)}" if deed else super()._hop(hop, many, negated)

    def _test(self, test: Test, many: bool, negated: bool) -> str:
        be, label = finite("be", many, negated=negated), self.schema.labels[min(test.labels)]
        if kind := self._kind(test, many):
            return f"{be} {kind if many else an(kind)}"
        hidden = label.hidden.get(test.property)
        if test.operator == "in" and label.declined and len(test.value) == 2 and test.value[1] == hidden:
            # What was replaced had been agreed on too.
            return f"{finite('be', many, True, negated)} {value_words(test.value[0])}"
        if test.operator == "within" and not self.happened(test, many, negated):
            noun = self.property_noun(test.labels, test.property)
            return f"{finite('have', many, negated=negated)} {an(noun)} {self.period(test)}"
        return super()._test(test, many, negated)

    def period(self, test: Test) -> str:
        return periods.roundly(*test.value)

    def amounted(self, hop: Hop, amount: str, many: bool, negated: bool = False) -> str:
        """ "Has the most members", "wrote 3 documents"."""
        several = not f" {amount}".endswith(" 1")
        role, far = self._role_with_tests(hop, several), self.bare(hop.target, several)
        is_had = role or self._holds(hop) or (_is_exclusive(hop.link) and not hop.link.forward)
        deed = self.deed(hop.link, many, negated) if not is_had or (is_event(hop.link) and not role) else None
        if deed and deed[:_SHARED_ROOT] != self.noun(hop.target.labels)[:_SHARED_ROOT] and not deed.endswith(" by"):
            return f"{deed} {amount} {far} {self._depth(hop)}".strip()
        return f"{finite('have', many, negated=negated)} {amount} {self.counted(hop, several)}"

    def ranked(self, hop: Hop, degree: str, many: bool, negated: bool = False) -> str:
        """ "Knows the most about it"."""
        deed = self.deed(hop.link, many, negated) or ""
        verb, _, preposition = deed.rpartition(" ")
        if verb and not negated:
            return f"{verb} {degree} {preposition} {self.inner(hop.target)}"
        return f"{self.predicate(hop, many, negated)} {degree}"

    def _compared(self, compare: Compare, many: bool, negated: bool) -> str | None:
        measure, bound, sign = compare.measure, compare.bound, compare.operator
        if isinstance(measure, Tally) and isinstance(bound, int | float):
            return self.amounted(measure.hop, f"{BOUNDS[sign]} {plain_value(bound)}", many, negated)
        if isinstance(measure, Strength) and isinstance(bound, Set):
            degree, than = _DEGREES[sign]
            return f"{self.ranked(measure.hop, degree, many, negated)} {than} {self.phrase(bound)}"
        if not isinstance(bound, Set) or sign not in ("<", ">"):
            return None
        rival, is_more = self.phrase(bound), sign == ">"
        if isinstance(measure, Tally):
            return f"{self.amounted(measure.hop, 'more' if is_more else 'fewer', many, negated)} than {rival}"
        dated = Test(compare.labels, measure.property, "present") if isinstance(measure, Stored) else None
        happened = dated and self.happened(dated, many, negated)
        return f"{happened} {'after' if is_more else 'before'} {rival}" if happened else None

    def excelling(self, best: Best, many: bool) -> str:
        """What is true of the best one: "has the most members"."""
        measure = best.measure
        if isinstance(measure, Tally):
            return self.amounted(measure.hop, "the most" if best.highest else "the fewest", many)
        if isinstance(measure, Strength):
            return self.ranked(measure.hop, "the most" if best.highest else "the least", many)
        return f"{finite('have', many)} {self.extreme(best)}"

    def superlative(self, best: Best) -> str | None:
        """The schema's adjective for it: "longest". People are not called early or old."""
        spec = self.spec(best.labels, best.measure.property) if isinstance(best.measure, Stored) else None
        if spec is None or (best.labels & self.links.personal and not best.highest):
            return None
        word = first_phrase(spec.high if best.highest else spec.low)
        return superlative(word) if word and " " not in word else None

    def field_of(self, best: Best) -> Set:
        """Those among whom it is the best, without what its measure or its groups say anyway."""
        said: list[Set | None] = [best.per, best.measure.hop if isinstance(best.measure, Strength) else None]
        name = property_of(best.measure) or ""
        said += [Test(best.labels, name, "differs", ("",)), Test(best.labels, name, "within", self._so_far)]
        return tidied(forms.intersection(best.labels, (x for x in conjuncts(best.of) if x not in said)))

    def _best(self, best: Best, many: bool) -> str:
        field, word = self.field_of(best), self.superlative(best)
        if best.per:
            group = self.bare(best.per.target, many=False)
            each = self._best(replace(best, of=field, per=None), many)
            return f"{each} {self.preposition(best.per.link) or 'for'} each {group}"
        if any(isinstance(x, Named | Or) for x in conjuncts(field)):
            is_first = best.count == 1 and not isinstance(best.measure, Far)
            return (
                f"whichever of {self.among(field)} {self.excelling(best, many)}"
                if is_first
                else super()._best(best, True)
            )
        if word and best.count > 0:
            return f"the {f'{best.count} ' * (best.count > 1)}{word} {self.bare(field, many)}"
        is_counted = best.count == 1 and isinstance(best.measure, Tally | Strength)
        if is_counted and not (said := self.excelling(best, many)).startswith(("has ", "have ")):
            return f"{self.phrase(field, many)} {self.pronoun(best.labels)} {said}"
        return self._through_the_best(best, many) or super()._best(best, many)

    def _through_the_best(self, best: Best, many: bool) -> str | None:
        """ "The author of the newest runbook"."""
        far = best.measure
        if not isinstance(far, Far) or best.count != 1 or best.of != far.hop or is_one(far.hop.target):
            return None
        if far.combine != ("max" if best.highest else "min"):
            return None
        target = Best(far.hop.target.labels, far.hop.target, far.measure, best.highest)
        return self.phrase(replace(far.hop, target=target), many)

    def among(self, nodes: Set) -> str:
        """All of a set, even where it was given as a choice."""
        if isinstance(nodes, Or) and all(map(is_one, nodes.parts)):
            return listed([self.phrase(part) for part in nodes.parts])
        return self.phrase(nodes, many=True)


def group_in(nodes: Set) -> Named | None:
    """The nodes of an earlier answer, which a question narrows."""
    return next((x for x in conjuncts(nodes) if isinstance(x, Named) and not is_one(x)), None)


def _is_a_deed(role: str | None, link: Link) -> bool:
    """The "resolved tickets of" someone are better said to be those that they resolved."""
    return is_event(link) and "ed " in (role or "")


def _is_exclusive(link: Link) -> bool:
    return link.table is not None and link.table.exclusive


def _dates(test: Set, hop: Set) -> bool:
    """Whether a test says when a hop happened: "that she resolved in 2025"."""
    if not (isinstance(test, Test) and test.operator == "within" and isinstance(hop, Hop) and is_one(hop.target)):
        return False
    return (
        hop.link.table is not None and hop.link.table.dated == f"{'from' if hop.link.forward else 'to'}.{test.property}"
    )
