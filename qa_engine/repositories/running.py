"""Runs a question's head in a tenant that holds repositories."""

from datetime import date, timedelta

from msgspec.structs import astuple, replace

from qa_engine.forms import (
    And,
    Best,
    Count,
    Every,
    Form,
    Grouped,
    Head,
    Hop,
    Labelled,
    Named,
    Nodes,
    Not,
    Set,
    Several,
    Stored,
    Strength,
    Tally,
    Test,
    Total,
    Values,
    Whether,
    both,
    conjuncts,
    either,
    intersection,
    narrow,
    property_of,
    rewrite,
    walk,
    without,
)
from qa_engine.forms.links import Links
from qa_engine.places import terms
from qa_engine.query import results
from qa_engine.query.rows import Result, Row, Unaskable
from qa_engine.query.sets import Given
from qa_engine.query.statements import Match, Statements
from qa_engine.repositories import dependencies, paths
from qa_engine.repositories.activity import as_rank
from qa_engine.repositories.evaluation import (
    COMMITS,
    DERIVED,
    PEOPLE,
    PROJECTS,
    Evaluation,
    as_commit_test,
    given,
    is_derived,
    is_open,
    kind_of,
    split_period,
)
from qa_engine.repositories.lowering import IN_TIME, Lowering
from qa_engine.repositories.relationships import IS_PACKAGE, IS_REPOSITORY, with_packages

_DAYS_IN_A_YEAR = 365
_VERSION = Stored("version")


def run(head: Head, statements: Statements, links: Links, today: date) -> Result:
    """The result's head is the question as it was taken, with the words that the asker used."""
    if isinstance(head, Several):
        parts = [run(part, statements, links, today) for part in head.heads]
        return Result(head, [row for part in parts for row in part.rows], parts=parts)
    head = _as_meant(head, links)
    if any(isinstance(x, Labelled) and not x.labels.isdisjoint({terms.COMMIT, terms.RELEASE}) for x in walk(head)):
        statements.columns += (IN_TIME.property,)
    lowering = Lowering(statements, links, today)
    result = _run(head, lowering)
    if not result.rows and (other := _further_back(_range_reversed(head), lowering)) != head:
        head, result = other, _run(other, Lowering(statements, links, today))
    result.head = rewrite(head, _without_idle_tests)
    return result


def _without_idle_tests(form: Form) -> Form:
    """The words need not say that "the mail package" has a manifest, or that a commit changed something."""
    if isinstance(form, Hop) and kind_of(form) == terms.CHANGED and form.link.forward and is_open(form.target):
        return Every(form.labels)
    if isinstance(form, And) and any(isinstance(part, Named) for part in form.parts):
        return intersection(form.labels, (x for x in form.parts if property_of(x) not in ("ecosystem", "head")))
    return intersection(form.labels, form.parts) if isinstance(form, And) else form


def _as_meant(head: Head, links: Links) -> Head:
    if not isinstance(head, Nodes | Count):
        return head
    nodes = head.of
    if isinstance(nodes, Best) and is_open(nodes.of) and isinstance(nodes.measure, Tally):
        is_activity = kind_of(nodes.measure.hop) in (terms.CHANGED, *terms.ACTIVITIES)
        return head if is_activity else replace(head, of=narrow(nodes, PROJECTS))
    hops = [part for part in conjuncts(nodes.of if isinstance(nodes, Best) else nodes) if isinstance(part, Hop)]
    if nodes.labels >= terms.PLACES:
        return replace(head, of=_of_any_place(nodes, hops, links))
    inside = [hop for hop in hops if kind_of(hop) == terms.CONTAINS and hop.link.forward]
    return _as_the_package(head, inside[0]) if inside and isinstance(head, Nodes) else head


def _of_any_place(nodes: Set, hops: list[Hop], links: Links) -> Set:
    """What a bare "what" asks for: commits, the files that they changed, places of any kind, or else packages."""
    kinds = {kind_of(hop): hop for hop in reversed(hops)}
    if terms.TOUCHED in kinds:
        return _as_commits(nodes, kinds[terms.TOUCHED], links)
    if terms.CHANGED in kinds:
        return narrow(nodes, frozenset({terms.FILE}))
    if kinds.keys().isdisjoint({terms.OWNS, terms.REVIEWS, terms.CONTAINS, *terms.ACTIVITIES}):
        return narrow(nodes, nodes.labels - {terms.FOLDER, terms.FILE, terms.RULE})
    return nodes


def _as_the_package(head: Nodes, holding: Hop) -> Head:
    """ "Which package has the mail sender?", where that is one itself. The folder that has it is its path."""
    nodes, held = head.of, holding.target
    if held.labels != PROJECTS:
        return head
    if set(conjuncts(nodes)) == {holding, IS_PACKAGE} and isinstance(held, Named) and not held.together:
        return Nodes(both(held, IS_PACKAGE))
    return Values(held, Stored("path")) if nodes == holding and nodes.labels == {terms.FOLDER} else head


def _as_commits(nodes: Set, hop: Hop, links: Links) -> Set:
    """ "What did Ada change" asks for her commits."""
    rest, period = split_period(nodes.of if isinstance(nodes, Best) else nodes)
    inside = [x for x in conjuncts(rest) if isinstance(x, Hop) and kind_of(x) == terms.CONTAINS and not x.link.forward]
    if set(conjuncts(rest)) != {hop, *inside}:
        return nodes
    by_them = Hop(COMMITS, links.of_type[terms.COMMITTED].inverse, hop.target)
    there = [Hop(COMMITS, links.of_type[terms.CHANGED], x.target) for x in inside]
    commits = intersection(COMMITS, [by_them, *period, *there])
    return (
        Best(COMMITS, commits, Stored("date", "date"), nodes.highest, nodes.count)
        if isinstance(nodes, Best)
        else commits
    )


def _range_reversed(head: Head) -> Head:
    """Two releases may be named in either order."""
    ends = [x for x in walk(head) if isinstance(x, Hop) and kind_of(x) in (terms.AFTER_RELEASE, terms.UP_TO_RELEASE)]
    if len(ends) != 2:
        return head
    swapped = {end: replace(end, target=other.target) for end, other in zip(ends, reversed(ends), strict=True)}
    return rewrite(head, lambda form: swapped.get(form, form))


def _further_back(head: Head, lowering: Lowering) -> Head:
    """With no recent commit, "what changed recently" gets the latest ones, and "who is active" those of a year."""
    found = lowering.found
    if not isinstance(head, Nodes):
        return head
    if head.of.labels == COMMITS:
        recent = next((part for part in conjuncts(head.of) if part == found.recently), None)
        return Nodes(without(head.of, recent)) if recent else head
    if head.of.labels != PEOPLE or any(isinstance(form, Not) for form in walk(head)):
        return head
    is_dated = any(as_commit_test(form) for form in walk(head) if isinstance(form, Test))
    year = ((found.today - timedelta(_DAYS_IN_A_YEAR)).isoformat(), None)

    def widened(form: Form) -> Form:
        if isinstance(form, Hop) and kind_of(form) == terms.ACTIVE_IN and not is_dated:
            return both(form, Test(PEOPLE, "active", "within", year))
        return replace(form, value=year) if isinstance(form, Test) and form.value == found.recently.value else form

    return rewrite(head, widened)


def _run(head: Head, lowering: Lowering) -> Result:
    statements = lowering.found.statements
    match head:
        case Nodes():
            return _nodes(head, lowering)
        case Values(measure=measure) if measure == _VERSION and _asks_what_is_required(head.of):
            return Result(head, _versions(head.of, lowering))
        case Values() | Grouped() if is_derived(head.measure, head.of.labels):
            return Result(head, _measured(head, lowering))
        case Values() | Grouped() | Total():
            if is_derived(head.measure, head.of.labels):
                raise Unaskable
            nodes = lowering.lower(head.of)
            if isinstance(head, Values) and nodes.labels == COMMITS and not isinstance(nodes, Best):
                nodes = Best(COMMITS, nodes, IN_TIME, True, 0)
            return results.run(replace(head, of=nodes, measure=lowering.measure(head.measure)), statements)
        case Whether() | Count():
            head = rewrite(head, lambda form: _repositories_as_users(form, lowering))
    lowered = _with_sets_lowered(head, lowering)
    if any(isinstance(x, Stored | Test) and x.property in DERIVED - {"added", "active"} for x in walk(lowered)):
        raise Unaskable
    return results.run(lowered, statements)


def _with_sets_lowered(form: Form, lowering: Lowering) -> Head:
    def lowered(value: object) -> object:
        if isinstance(value, Labelled):
            return lowering.lower(value)  # type: ignore[arg-type]
        if isinstance(value, Form):
            return _with_sets_lowered(value, lowering)
        return tuple(map(lowered, value)) if type(value) is tuple else value

    return type(form)(*map(lowered, astuple(form)))  # type: ignore[return-value]


def _repositories_as_users(form: Form, lowering: Lowering) -> Form:
    """ "Do we use X?" asks it of each of our packages, and "which repositories use X?" of each of theirs."""
    if not isinstance(form, And):
        return form
    found, parts = lowering.found, form.parts
    if not (uses := [x for x in parts if isinstance(x, Hop) and kind_of(x) == terms.DEPENDS_ON]):
        return form
    if IS_REPOSITORY in parts:
        inside = replace(found.hop(terms.CONTAINS, True, uses[0], PROJECTS), depth="chain")
        return both(without(form, uses[0]), either([uses[0], inside]))
    return replace(form, parts=tuple(with_packages(found, part) for part in parts))


def _nodes(head: Nodes, lowering: Lowering) -> Result:
    found, asked = lowering.found, rewrite(head.of, lambda form: _repositories_as_users(form, lowering))
    nodes = lowering.lower(asked)
    holding = [x for x in conjuncts(asked) if isinstance(x, Hop) and kind_of(x) == terms.CONTAINS and x.link.forward]
    if any(isinstance(x.target, Named) for x in holding) and IS_REPOSITORY not in conjuncts(asked):
        nodes = given(paths.nearest(found.find_stored(nodes)), nodes.labels)
    if nodes.labels <= {terms.COMMIT, terms.RELEASE} and not isinstance(nodes, Best):
        return results.run(Nodes(Best(nodes.labels, nodes, IN_TIME, True, 0)), found.statements)
    ways = [way for part in conjuncts(nodes) for way in getattr(part, "parts", (part,))]
    if not any(isinstance(way, Given) for way in ways):
        return results.run(Nodes(nodes), found.statements)
    matches = sorted(found.find_stored(nodes).values(), key=lambda x: (x.distance, x.node.name.casefold(), x.node.id))
    return Result(head, [_row(match, found) for match in matches])


def _row(match: Match, found: Evaluation) -> Row:
    node = match.node
    row = Row(node, match.proof, details=found.details.get(node.id), columns=match.columns)
    if row.details is None and (standing := found.standings.get(node.id)):
        row.details = standing.details()
        is_expert = found.ranked_by in (terms.KNOWS_ABOUT, terms.WORKS_ON) and node.label == terms.PERSON
        row.ranks = as_rank(standing, row.proof) if is_expert else ()
    return row


def _asks_what_is_required(nodes: Set) -> bool:
    return terms.LIBRARY in nodes.labels or (any(_is_use(part) for part in conjuncts(nodes)) and _is_named(nodes))


def _is_use(part: Set) -> bool:
    return isinstance(part, Hop) and kind_of(part) == terms.DEPENDS_ON and not part.link.forward


def _is_named(nodes: Set) -> bool:
    return any(not isinstance(part, Hop | Test) for part in conjuncts(nodes))


def _versions(nodes: Set, lowering: Lowering) -> list[Row]:
    found, use = lowering.found, next(filter(_is_use, conjuncts(nodes)), None)
    users = found.find(with_packages(found, use.target)) if isinstance(use, Hop) else None
    used = without(nodes, use) if use else nodes
    return dependencies.required_versions(found.statements, found.find(used if conjuncts(used) else nodes), users)


def _measured(head: Values | Grouped, lowering: Lowering) -> list[Row]:
    found, nodes, highest = lowering.found, head.of, True
    if isinstance(nodes, Best) and nodes.measure == head.measure:
        highest = nodes.highest
    matches = found.find(nodes)
    values = found.measure(matches, head.measure, highest)
    rows = []
    for key, match in sorted(matches.items(), key=lambda x: (x[1].distance, x[1].node.name.casefold(), x[0])):
        value, proof = values.get(key, (None, ()))
        is_time = isinstance(value, str)
        if value:
            value = value[:10] if is_time else round(value, 4) if isinstance(head.measure, Strength) else value
            rows.append(Row(match.node, (match.node, *proof) if is_time else match.proof + proof, value))
    return sorted(rows, key=lambda row: -row.value) if isinstance(head, Grouped) else rows
