"""Attaches a modifier to a noun phrase."""

from collections.abc import Iterator
from itertools import product
from typing import assert_never

from msgspec.structs import replace

from qa_engine.forms.table import (
    Aggregate,
    Either,
    Field,
    Holds,
    Path,
    Related,
    Rows,
    Selection,
    Sharing,
    Table,
    Top,
    Unless,
    reversed_path,
)
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.comparing import bounds_in
from qa_engine.planner.tables.joins import Joins, joins_in
from qa_engine.planner.tables.nouns import (
    Conditions,
    carried,
    clash,
    has_top,
    implies,
    is_group,
    merged,
    negated,
    peeled,
    settled,
    stands_for_rows,
)
from qa_engine.planner.tables.phrases import (
    Both,
    Bound,
    Change,
    Compared,
    Counted,
    Extreme,
    Filter,
    Joined,
    Link,
    Linked,
    Number,
    Object,
    Same,
    Shown,
    Things,
)
from qa_engine.planner.tables.routes import NO_LINK, to_column, to_noun, twin_of, verb_ways
from qa_engine.planner.tables.testing import Tests

Changes = Iterator[Change]


def restricted(joins: Joins, head: Things, what: Object, apart: bool = False) -> Iterator[tuple[Things, Cost]]:
    """With `apart`, it came after "and", so another noun is other rows than those already spoken of."""
    for change in _Restriction(joins, head).changes(what, NO_LINK, False):
        if change.per and head.per:
            continue
        for conditions in _together(joins, head.conditions, change, apart):
            things = replace(
                head,
                conditions=tuple(dict.fromkeys(conditions)),
                linked=head.linked or change.linked,
                owned_along=head.owned_along or (change.linked if _says_of(what) else ()),
                per=head.per or change.per,
                filled=head.role if change.role == () else head.filled,
                role=head.role if change.role is None else change.role,
                count=None if change.takes_count else head.count,
                modified=True,
                open=(bool(change.linked) and not change.is_test) or _ends_in_a_subquery(what),
                ends_in_verb=isinstance(what, Linked) and what.object is None and what.link.words[-1] == "verb",
                other=head.other or (isinstance(what, Linked) and "also" in what.link.words),
            )
            yield things, change.cost


def _together(joins: Joins, old: Conditions, change: Change, apart: bool) -> Iterator[Conditions]:
    """ "A or B and C" may be either of A and B, with C; or else A, or B with C. Both are tried."""
    new = change.conditions
    if _contradict(joins, old, new) or (_narrows(old, new) if apart else clash(old, new)):
        return
    yield (*old, *new) if apart and not change.is_test else merged(old, new)
    if apart and old and new and isinstance(last := old[-1], Either) and not isinstance(last, Both):
        yield (*old[:-1], Either((*last.choices[:-1], merged(last.choices[-1], new))))
    if apart and old and new and isinstance(first := new[0], Either) and not isinstance(first, Both):
        yield (Either((merged(old, first.choices[0]), *first.choices[1:])), *new[1:])


def _group(things: Things, path: Path) -> Things:
    return replace(things, role=reversed_path(path), modified=False, open=False, linked=())


def _is_said_of_all(what: Object | None, link: Link, rest: tuple[str, ...]) -> bool:
    """ "Types that have no boat in Skarvik" is about all of a type's boats, and "that are not in Skarvik" about any."""
    if isinstance(what, Compared) and "be" in rest:
        return False
    return "never" in link.words or not rest or not {"have", "verb"}.isdisjoint(rest)


def _says_of(what: Object) -> bool:
    return isinstance(what, Linked) and what.link.words == ("preposition",) and what.link.preposition in ("of", "for")


def _ends_in_a_subquery(what: Object | None) -> bool:
    if isinstance(what, Linked):
        return not what.gapped and _ends_in_a_subquery(what.object)
    last = bounds_in(what.setting)[-1].operand if isinstance(what, Compared) else None
    return isinstance(last, Shown) and last.owner is not None


def _narrows(old: Conditions, new: Conditions) -> bool:
    """A count is of the rows that the other conditions speak of, which "a sloop and two boats" does not mean."""
    for one, other in ((old, new), (new, old)):
        described = {x.leg for x in one if isinstance(x, Related) and x.conditions}
        counts = (x.measure for x in other if isinstance(x, Holds | Top))
        if any(isinstance(x, Aggregate) and x.path and x.path[0] in described for x in counts):
            return True
    return False


def _contradict(joins: Joins, old: Conditions, new: Conditions) -> bool:
    """Two values for a column that holds one, or a thing and its denial."""

    def single(conditions: Conditions) -> Conditions:
        return tuple(x for x in conditions if not isinstance(x, Related) or joins.leads_to_one((x.leg,)))

    pairs = ((old, new), (new, old))
    is_denied = any(implies(one, x.conditions) for one, other in pairs for x in other if isinstance(x, Unless))
    # One repair "of Petrel but not of Skua" says no more than "of Petrel".
    denied = tuple(y for x in (*old, *new) if isinstance(x, Unless) for y in x.conditions if isinstance(y, Related))
    return is_denied or clash(single(old), single(new)) or clash(single(old + new), single(denied))


class _Restriction:
    def __init__(self, joins: Joins, head: Things) -> None:
        self._joins, self._head = joins, head

    def changes(self, what: Object | None, link: Link, gapped: bool) -> Changes:
        if link.negated:
            yield from self._denied(what, link, gapped)
            return
        match what:
            case None:
                yield from self._objectless(link)
            case Linked():
                yield from self.changes(what.object, what.link, what.gapped)
            case Things():
                yield from self._related(what, link, gapped)
            case Compared():
                yield from Tests(self._joins, self._head, link, gapped).compared(what)
            case Extreme():
                yield from Tests(self._joins, self._head, link, gapped).extreme(what)
            case Filter():
                for kind, conditions in what.choices:
                    for path, cost in to_column(self._joins, self._head, kind, link):
                        if not (self._joins.is_worded and joins_in(path)):
                            yield Change(carried(self._joins, path, conditions), cost, is_test=True)
            case Joined():
                yield from self._joined(what, link, gapped)
            case Same():
                yield from self._same(what, link)
            case _:
                assert_never(what)

    def _denied(self, what: Object | None, link: Link, gapped: bool) -> Changes:
        if not self._can_be_denied(what, link):
            return
        rest = tuple("be" if word == "exception" else word for word in link.words if word not in ("negation", "never"))
        is_of_all, shown = _is_said_of_all(what, link, rest), self._head.shown
        for change in self.changes(what, replace(link, words=rest or ("have",)), gapped):
            match change.conditions:
                case conditions if not conditions or change.per or any(isinstance(x, Top) for x in conditions):
                    continue
                case (Holds(),) if is_of_all and shown and not self._joins.tells_apart(shown):
                    continue
                case (Related() as only,) if change.is_test and self._head.kind.key and not is_of_all:
                    yield replace(change, conditions=(Related(only.leg, negated(only.conditions)),))
                case conditions:
                    yield replace(change, conditions=negated(conditions), role=None)

    def _can_be_denied(self, what: Object | None, link: Link) -> bool:
        head = self._head
        if isinstance(what, Compared) and isinstance(what.item, Counted) and what.setting == Bound("=", Number(1)):
            return False  # "not a single one" is none
        if head.kind.key and isinstance(what, Things) and what.kind == head.kind.holder and not what.conditions:
            return False  # every one of the boats' types has a boat
        if head.shown and isinstance(what, Things) and what.kind == head.kind and not what.headless:
            return False  # "the types without a boat in Skarvik" are not those of the other boats
        # "Never" is said of all the rows with a value.
        return not ("never" in link.words and head.shown and not head.shown.identifies)

    def _objectless(self, link: Link) -> Changes:
        head, joins = self._head, self._joins
        is_anaphor = "pronoun" in link.words
        for path, cost in verb_ways(link, gapped=is_anaphor):
            for before, more in (x for x in joins.ways(head.kind, path[0].start) if not joins_in(x[0])):
                if is_anaphor:
                    yield Change((), cost, role=before + path)
                else:
                    yield Change(carried(joins, before + path, ()), cost + more + costs.GAP.times(2), before + path)
        if not link.senses:
            yield from self._idle(link)

    def _idle(self, link: Link) -> Changes:
        if "pronoun" in link.words:
            yield Change(())
        elif {"verb", "have", "shared"}.isdisjoint(link.words):
            yield from [Change((), costs.GAP)] * (link.words[-1] == "auxiliary" or "be" in link.words)
        elif link.words[-1] == "verb" and "comma" not in link.words and (link.is_past or len(link.words) > 1):
            # "Boats that were used" may be all of them, or those with a row in the one table that points at boats.
            onward = [leg for leg in self._joins.legs_from(self._head.kind) if not self._joins.leads_to_one((leg,))]
            yield Change((), costs.IDLE_WORDS)
            if len(onward) == 1:
                yield Change((Related(onward[0]),), costs.UNNAMED_TABLE, (onward[0],))

    def _related(self, other: Things, link: Link, gapped: bool) -> Changes:
        head = self._head
        if not self._can_relate(other, link):
            return
        if (twin := twin_of(head, other)) and head.kind.key and not (other.each or other.per):
            for rows, cost in settled(self._joins, other):
                theirs = Table(Selection(Rows(rows.kind, rows.conditions), (twin.field,), distinct=True))
                yield Change((Holds(Field(), "=", theirs),), cost + costs.SAME_VALUE)
        for path, cost in to_noun(self._joins, head, other, link, gapped):
            role = () if head.role and path[: len(head.role)] == head.role else None
            if other.each and (other.each != "every" or head.kind != other.kind):
                yield Change((), cost, per=_group(other, path), role=role)
                continue
            is_test = other.headless and role is None and not link.senses
            change = Change((), cost + costs.COLUMN_AS_NOUN.when(other.shown), role=role, is_test=is_test)
            yield from self._along(path, other, link, change)
            if link.preposition == "for" and self._may_be_a_group(other):
                # "The number of boats for the harbours in Norway" may be one number, or one for each.
                yield Change((), cost + costs.UNSAID_EACH, per=_group(replace(other, each="each"), path), role=role)
            if other == Things(other.kind) and link.words == ("preposition",) and link.preposition in ("of", "across"):
                # "The captains of ships" may be all captains, or those who have a ship.
                yield replace(change, cost=change.cost + costs.IDLE_OWNER, linked=path)

    def _may_be_a_group(self, other: Things) -> bool:
        return other.modified and not (other.headless or other.kind == self._head.kind or self._joins.is_worded)

    def _can_relate(self, other: Things, link: Link) -> bool:
        head = self._head
        if other.shown and not (other.each or stands_for_rows(other)):
            return False
        if other.distinct and not other.conditions and link.words == ("preposition",):
            return False  # "for different harbours" is for each
        if other.kind.key and (head.kind.key or not is_group(other)):
            return False
        # "The name of a boat" is that boat's column.
        is_amount = head.is_unit or (head.shown and head.shown.use == "amount" and other.headless)
        is_owner = head.shown and (head.shown.identifies or other.kind == head.kind or link.preposition == "of")
        return not (is_owner and not head.modified and link.preposition in ("of", "for") and not is_amount)

    def _along(self, path: Path, other: Things, link: Link, change: Change) -> Changes:
        """The other noun's conditions, as conditions on the head."""
        uses_role = other.role and path[-len(other.role) :] == reversed_path(other.role)
        far = replace(other, role=()) if uses_role and not has_top(other.conditions) else other
        for things, cost in settled(self._joins, far):
            others = peeled(things.conditions, reversed_path(path)) if path else None
            is_shared = things.other or self._head.other or "also" in link.words
            yield replace(
                change,
                conditions=(Sharing(path, others),)
                if others and is_shared
                else carried(self._joins, path, things.conditions),
                cost=change.cost + cost,
                linked=() if other.headless else path,
                per=things.per and replace(things.per, role=things.per.role + reversed_path(path)),
            )

    def _joined(self, what: Joined, link: Link, gapped: bool) -> Changes:
        if what.joint in ("and", "both") and all(map(self._is_the_head, what.parts)):
            return  # two nouns are not one row
        for first, second in product(*(list(self.changes(part, link, gapped)) for part in what.parts)):
            is_ranked = what.joint != "and" and (first.takes_count or second.takes_count)
            if first.conditions and second.conditions and not (first.per or second.per or is_ranked):
                cost = first.cost + second.cost + costs.FAR_ATTACHMENT.when(first.is_test != second.is_test)
                if conditions := self._joint_conditions(what.joint, first, second):
                    yield replace(first, conditions=conditions, cost=cost)

    def _joint_conditions(self, joint: str, first: Change, second: Change) -> Conditions:
        parts = (first.conditions, second.conditions)
        if joint in ("or", "nor"):
            return (Either(parts),) if joint == "or" else negated((Either(parts),))
        if _narrows(*parts):
            return ()
        if _contradict(self._joins, *parts):
            return (Both(parts),)
        return merged(*parts) if first.is_test and second.is_test and joint == "and" else parts[0] + parts[1]

    def _is_the_head(self, what: Object) -> bool:
        return (
            isinstance(what, Things)
            and what.kind == self._head.kind
            and not (what.headless or what.role or self._head.role)
        )

    def _same(self, what: Same, link: Link) -> Changes:
        head, joins = self._head, self._joins
        if what.others.kind != head.kind:
            return
        if what.what is None:
            ways = [(path, cost) for path, cost in verb_ways(link, gapped=False) if path[0].start == head.kind]
            ways = ways if link.senses else [(head.role, FREE)] * bool(head.role)
        else:
            ways = list(to_noun(joins, replace(head, role=()), what.what)) if not what.what.shown else []
        for path, cost in ways:
            for others, more in settled(
                joins, replace(what.others, role=()) if what.others.role == path else what.others
            ):
                if others.conditions and path:
                    yield Change(
                        (Sharing(path, others.conditions),), cost + more, path, role=() if path == head.role else None
                    )
