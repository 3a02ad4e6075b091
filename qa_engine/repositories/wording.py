"""Says what the commits show as a colleague would, and what a reader should know about where it came from."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from qa_engine.answer import Item, Omitted, Revision
from qa_engine.forms import (
    Best,
    Count,
    Far,
    Head,
    Hop,
    Labelled,
    Named,
    Nodes,
    Not,
    Set,
    Stored,
    Test,
    Values,
    Whether,
    conjuncts,
    intersection,
    walk,
)
from qa_engine.forms.links import Links
from qa_engine.graph.storage.names import Entry
from qa_engine.places import terms
from qa_engine.query.rows import Result, Row
from qa_engine.query.statements import Statements
from qa_engine.repositories.checkouts import checkouts_of
from qa_engine.repositories.evaluation import COMMITS, PEOPLE, denies_commits, given, kind_of
from qa_engine.repositories.lowering import Lowering
from qa_engine.repositories.running import run
from qa_engine.wording.english import listed, sentence
from qa_engine.wording.speech import Speaker

_MOST_NAMED = 5
_SHORT_HASH = 7
_OF_REPOSITORIES = (*terms.PLACES, terms.COMMIT, terms.RELEASE, terms.RULE, "Decision", "Document")
_MOST_TRACED = 200  # nodes of the evidence whose repository is looked up


def completed(items: Sequence[Item], head: Head, statements: Statements) -> list[Revision]:
    """Gives each item its path, hash and date. Returns the commits at which the repositories in it were imported."""
    shown = [item.id for item in items if item.label in _OF_REPOSITORIES and item.id]
    asked = [node for form in walk(head) if isinstance(form, Named) for node in form.nodes]
    behind = dict.fromkeys(
        x.id for x in (*asked, *(y for item in items for y in item.evidence.nodes)) if x.label in _OF_REPOSITORIES
    )
    facts = statements.tenant.names.entries({*shown, *list(behind)[:_MOST_TRACED]})
    for item in items:
        _complete(item, facts, is_yes=isinstance(head, Whether) and item.value is True)
    if not (met := {entry.repository for entry in facts.values() if entry.repository}) and not _is_about_code(head):
        return []
    return [Revision(x.name, x.head, x.date) for x in checkouts_of(statements) if x.name in met or not met]


def _complete(item: Item, facts: Mapping[str, Entry], *, is_yes: bool) -> None:
    if own := facts.get(item.id or ""):
        item.path, item.commit = own.path, own.commit
        known = (
            {"date": own.date, "author": own.author}
            if own.commit
            else {"ecosystem": own.ecosystem, "version": own.version}
        )
        item.details = {**(item.details or {}), **{name: value for name, value in known.items() if value}} or None
    elif is_yes and len(nodes := item.evidence.nodes) == 1:
        item.path = facts[nodes[0].id].path if nodes[0].id in facts else None  # "is there a record about X?"
    if item.label == terms.PERSON and (left := (item.details or {}).get("commits", 0) - _commits_in(item)) > 0:
        item.evidence.omitted = [Omitted(left, terms.COMMIT, item.id, terms.COMMITTED)]


def _is_about_code(head: Head) -> bool:
    code = {terms.COMMIT, terms.RELEASE, terms.LIBRARY, terms.FILE}
    return any(isinstance(form, Labelled) and not form.labels.isdisjoint(code) for form in walk(head))


def _commits_in(item: Item) -> int:
    return sum(edge.type == terms.COMMITTED and edge.start == item.id for edge in item.evidence.edges)


def text_of(result: Result, items: Sequence[Item], links: Links) -> str | None:
    """None where the usual words will do."""
    head, speaker = result.head, Speaker(links)
    if not items:
        return None
    if isinstance(head, Values) and items[0].details and "required_by" in items[0].details:
        return _versions(result.rows)
    if isinstance(head, Values) and result.total == 1 and items[0].of and isinstance(head.measure, Stored):
        return _measure(head.measure.property, items[0])
    if not isinstance(head, Nodes):
        return None
    if head.of.labels == COMMITS:
        return _commits(head.of, result.total, items, speaker)
    if isinstance(head.of, Named):
        names = listed([speaker.name(node) for node in head.of.nodes[:_MOST_NAMED]], total=result.total)
        return f"{'Those are' if result.total > 1 else 'That is'} {names}."
    if items[0].details and (text := _deed(head.of, items, speaker)):
        return text
    if items[0].details and {"commits", "shared_commits"} & items[0].details.keys():
        ranked = listed([f"{item.name} ({_tally(item)})" for item in items[:_MOST_NAMED]], total=result.total)
        return sentence(f"{speaker.phrase(head.of, result.total > 1)}: {ranked}")
    return None


def _tally(item: Item) -> str:
    details = item.details or {}
    count = details.get("commits") or details.get("shared_commits")
    latest = f", the latest on {details['latest']}" if "latest" in details else ""
    return f"{count:,} commit{'s' * (count != 1)}{latest}" if count else "no commits"


def _commits(nodes: Set, total: int, items: Sequence[Item], speaker: Speaker) -> str:
    said = [
        f"“{x.name}” ({(x.commit or '')[:_SHORT_HASH]}, {x.details.get('author')}, {x.details.get('date')})"
        for x in items[:3]
        if x.details
    ]
    if total == 1 or isinstance(nodes, Best):
        return sentence(f"{speaker.phrase(nodes, total > 1)}: {listed(said, total=total)}")
    counted = speaker.phrase(nodes).removeprefix("the ")
    return f"There are {total:,} {counted}. Newest first: {listed(said, total=total)}."


def _deed(nodes: Set, items: Sequence[Item], speaker: Speaker) -> str | None:
    """Who last changed something, or created it, with the commit."""
    hops = [x for x in conjuncts(nodes.of if isinstance(nodes, Best) else nodes) if isinstance(x, Hop)]
    commits = [x for x in items[0].evidence.nodes if x.label == terms.COMMIT]
    if (
        len(items) > 1
        or len(hops) != 1
        or not commits
        or "date" not in (items[0].details or {})
        or nodes.labels != PEOPLE
    ):
        return None
    if isinstance(nodes, Best) and isinstance(nodes.measure, Far) and kind_of(hops[0]) != terms.COMMITTED:
        did = f"{'last' if nodes.highest else 'first'} changed {speaker.phrase(hops[0].target)}"
    elif kind_of(hops[0]) == terms.ADDED:
        did = f"created {speaker.phrase(hops[0].target)}"
    elif isinstance(best := hops[0].target, Best):
        commit = speaker.phrase(best.of, many=False).removeprefix("the ")
        did = f"made the {'latest' if best.highest else 'first'} {commit}"
    else:
        did = f"made {speaker.phrase(hops[0].target, many=False)}"
    return f"{items[0].name} {did} on {(items[0].details or {})['date']}, in “{commits[0].name}”."


def _measure(name: str, item: Item) -> str | None:
    assert item.of is not None
    commit = next((f", in “{x.name}”" for x in item.evidence.nodes if x.label == terms.COMMIT), "")
    people = listed(
        [x.name for x in item.evidence.nodes if x.label == terms.PERSON][:_MOST_NAMED],
        total=item.value if name == "bus_factor" else 0,
    )
    return {
        "bus_factor": f"The bus factor of {item.of.name} is {item.value}: {people} wrote over half of the commits.",
        "added": f"{item.of.name} was added on {item.value}{commit}.",
        "changed": f"{item.of.name} was changed on {item.value}{commit}.",
        "touched": f"That was on {item.value}{commit}.",
        "active": f"{item.of.name} committed on {item.value}{commit}.",
    }.get(name)


def _versions(rows: Sequence[Row]) -> str:
    said = []
    for node in list(dict.fromkeys(row.node for row in rows if row.node))[:_MOST_NAMED]:
        own = [row for row in rows if row.node == node]
        counts = [(row.value, (row.details or {})["required_by"]) for row in own[:_MOST_NAMED]]
        versions = [f"{value} ({count:,} manifest{'s' * (count > 1)})" for value, count in counts]
        said.append(f"{node.name} is required as {listed(versions, total=len(own))}.")
    return " ".join(said)


def notes_on(result: Result, items: Sequence[Item], statements: Statements, links: Links, today: date) -> Iterator[str]:
    """The rule behind an owner; who is active where there is none; when someone last committed."""
    head = result.head
    if isinstance(head, Nodes) and isinstance(hop := head.of, Hop) and _asks_for_owners(hop):
        if sources := _rules_behind(items):
            yield f"That follows from {listed(sources)}."
        elif not result.rows:
            active = run(Nodes(Hop(PEOPLE, links.of_type[terms.KNOWS_ABOUT], hop.target)), statements, links, today)
            if names := [row.node.name for row in active.rows[:3] if row.node]:
                yield f"No ownership rule covers it. Most active there: {listed(names)}."
    elif isinstance(head, Nodes | Count):
        yield from _left_out(head.of, Lowering(statements, links, today))
    elif isinstance(head, Whether) and head.subject.labels == PEOPLE and _is_about_activity(head):
        last = run(Values(head.subject, Stored("active", "date")), statements, links, today)
        yield from (f"{x.node.name} last committed on {x.value}." for x in last.rows[:1] if x.node and last.total == 1)


def _asks_for_owners(hop: Hop) -> bool:
    return hop.link.forward and kind_of(hop) in (terms.OWNS, terms.REVIEWS) and terms.RULE not in hop.target.labels


def _rules_behind(items: Sequence[Item]) -> list[str]:
    """Where they stand, if they are few enough to name."""
    edges = (x for item in items for x in item.evidence.edges if x.type in (terms.OWNS, terms.REVIEWS))
    sources = sorted({x.source for x in edges if x.source and "OWNERS" in x.source})
    return sources if len(sources) <= _MOST_NAMED else []


def _left_out(nodes: Set, lowering: Lowering) -> Iterator[str]:
    """Of those who have not committed, the owners who may have done so under another name."""
    others = [x for x in conjuncts(nodes) if not (isinstance(x, Not) and denies_commits(x))]
    if len(others) < len(conjuncts(nodes)):
        found = lowering.found
        unsure = found.find(intersection(PEOPLE, [given(found.unlinked_handles(), PEOPLE), *others]))
        if names := sorted(match.node.name for match in unsure.values()):
            yield f"Left out: {listed(names[:_MOST_NAMED], total=len(names))}, as no commit is linked to them."


def _is_about_activity(head: Whether) -> bool:
    return any(isinstance(x, Test) and x.property in ("recently_active", "active") for x in walk(head))


def freshness(revisions: Sequence[Revision], head: Head, statements: Statements) -> Iterator[str]:
    if not revisions:
        return
    at = [f"{x.repository} at {x.commit[:_SHORT_HASH]}" for x in revisions[:_MOST_NAMED]]
    yield f"From {listed(at, total=len(revisions))}."
    of_history = (
        isinstance(x, Hop) and kind_of(x) not in (terms.OWNS, terms.DEPENDS_ON, terms.CONTAINS) for x in walk(head)
    )
    if any(of_history) or isinstance(head, Values) or COMMITS in (getattr(x, "labels", None) for x in walk(head)):
        names = {revision.repository for revision in revisions}
        if shallow := [x.name for x in checkouts_of(statements) if x.shallow and x.name in names]:
            yield f"The clone of {listed(shallow)} was shallow, so its older commits are missing."
