"""What each relationship of a repository means beyond its stored edges."""

from collections.abc import Callable

from msgspec.structs import replace

from qa_engine.forms import Best, Every, Hop, Named, Narrowed, Set, Stored, Test, conjuncts, either, narrow
from qa_engine.places import terms
from qa_engine.query.rows import Unaskable
from qa_engine.repositories import dependencies, paths, releases
from qa_engine.repositories.evaluation import (
    COMMITS,
    PEOPLE,
    PROJECTS,
    Evaluation,
    given,
    is_open,
    kind_of,
    named,
)
from qa_engine.repositories.history import Scope

Lower = Callable[[Set], Set]
IS_PACKAGE = Test(PROJECTS, "ecosystem", "differs", ("",))
IS_REPOSITORY = Test(PROJECTS, "head", "differs", ("",))


def lowered_hop(found: Evaluation, hop: Hop, lower: Lower) -> Set:
    kind = kind_of(hop)
    meaning = _of_a_kind if kind in terms.DEPENDENCY_KINDS else _MEANINGS.get(kind)
    if meaning and (nodes := meaning(found, hop, lower)) is not None:
        return nodes
    relationships = found.links.schema.relationships
    if any(relationships[step.type].computed and step.type != terms.KNOWS_ABOUT for step in hop.link.steps):
        raise Unaskable
    return replace(hop, target=lower(hop.target))


def _owns(found: Evaluation, hop: Hop, lower: Lower) -> Set | None:
    kind, target = kind_of(hop), hop.target
    if not hop.link.forward:
        if hop.labels >= terms.PLACES and not isinstance(target, Every):
            return given(paths.holdings(found.statements, found.find(target), kind), hop.labels)
        return None
    is_bare = is_open(target) and (kind == terms.REVIEWS or hop.link.table is found.links.schema.paths["MAINTAINS"])
    target = lower(IS_REPOSITORY if is_bare else target)
    # CODEOWNERS files name no reviewers apart from the owners.
    ways = [replace(hop, target=target), found.hop(terms.OWNS, True, target, hop.labels)][: 1 + (kind == terms.REVIEWS)]
    if len(ways) == 1:
        return ways[0]
    return given(next(filter(None, map(found.find_stored, ways)), {}), hop.labels)


def _contains(found: Evaluation, hop: Hop, lower: Lower) -> Set | None:
    if (
        not hop.link.forward
        and hop.depth == "chain"
        and terms.PROJECT not in hop.labels
        and _is_all_code(found, hop.target)
    ):
        return Every(hop.labels)
    if not hop.link.forward and hop.labels >= terms.PLACES:
        direct = replace(hop, depth="direct", target=lower(hop.target))
        return narrow(direct, frozenset({terms.FOLDER, terms.FILE}))  # a package would repeat its folder
    return None


def _committed(found: Evaluation, hop: Hop, lower: Lower) -> Set | None:
    """Who made the latest of some commits is the author of the latest that a person wrote."""
    best = hop.target
    if not (hop.link.forward and isinstance(best, Best) and (best.count, best.measure) == (1, Stored("date", "date"))):
        return None
    parts = conjuncts(best.of)
    changed = [x for x in parts if isinstance(x, Hop) and kind_of(x) == terms.CHANGED]
    tests = tuple(x for x in parts if isinstance(x, Test))
    if len(changed) == 1 and len(tests) + 1 == len(parts):
        people = found.people_in(terms.TOUCHED, changed[0].target, tests)
    elif len(tests) == len(parts):
        people = found.people_of(terms.TOUCHED, Scope(tests=tests), {})
    else:
        commits = found.find(best.of)
        people = found.people_of(terms.TOUCHED, Scope(commits=commits), commits)
    return lower(Best(PEOPLE, given(people, PEOPLE), Stored("touched"), best.highest))


def _changed(found: Evaluation, hop: Hop, _: Lower) -> Set | None:
    return Every(COMMITS) if hop.link.forward and is_open(hop.target) else None


def _added(found: Evaluation, hop: Hop, _: Lower) -> Set | None:
    matches = found.creators(hop.target) if hop.link.forward else found.creations(hop.target, hop.labels)
    return given(matches, hop.labels)


def _added_by_commit(found: Evaluation, hop: Hop, _: Lower) -> Set | None:
    return given(found.first_commits(hop.target), hop.labels) if hop.link.forward else None


def _changes_with(found: Evaluation, hop: Hop, _: Lower) -> Set | None:
    if isinstance(hop.target, Every):
        return None
    matches, shared = paths.companions(found.statements, found.find(hop.target))
    found.details |= {key: {"shared_commits": count} for key, count in shared.items()}
    return given(matches, hop.labels)


def _mentions(found: Evaluation, hop: Hop, _: Lower) -> Set | None:
    return given(found.mentioning(hop.target), hop.labels) if hop.link.forward and conjuncts(hop.target) else None


def _released_in(found: Evaluation, hop: Hop, _: Lower) -> Set | None:
    if not hop.link.forward or isinstance(hop.target, Every):
        return None
    return replace(
        hop, target=given(releases.principal_tags(found.statements, found.find(hop.target)), hop.target.labels)
    )


def _beside_release(found: Evaluation, hop: Hop, _: Lower) -> Set | None:
    if not hop.link.forward or isinstance(hop.target, Every):
        return None
    after = kind_of(hop) == terms.AFTER_RELEASE
    return given(releases.commits_beside(found.statements, found.find(hop.target), after=after), hop.labels)


def _precedes_release(found: Evaluation, hop: Hop, _: Lower) -> Set | None:
    if isinstance(hop.target, Every):
        return None
    return given(releases.neighbours(found.statements, found.find(hop.target), earlier=hop.link.forward), hop.labels)


def _has_release(found: Evaluation, hop: Hop, _: Lower) -> Set | None:
    if hop.link.forward or not _names(hop.target):
        return None
    packages = found.find(hop.target)
    if any(checkout.node.id in packages for checkout in found.checkouts):
        return None
    return given(releases.releases_of_packages(found.statements, packages), hop.labels)


def _depends_on(found: Evaluation, hop: Hop, lower: Lower) -> Set | None:
    target = lower(with_packages(found, hop.target))
    direct = replace(hop, target=target, depth="direct")
    if not hop.link.forward:
        # What all of our code uses is what its manifests name.
        if _is_all_code(found, hop.target):
            return direct
        is_whole = hop.depth == "chain" and terms.LIBRARY in hop.labels and conjuncts(target)
        inherited = [found.hop(terms.NEEDS_INDIRECTLY, False, target, frozenset({terms.LIBRARY}))] if is_whole else []
        return either([replace(hop, target=target), *inherited])
    ways = [replace(hop, target=target)]
    if terms.LIBRARY in target.labels and conjuncts(target):
        others = [terms.TARGETS] + ([terms.NEEDS_INDIRECTLY] if hop.depth == "chain" else [])
        ways += [found.hop(kind, True, narrow(target, frozenset({terms.LIBRARY}))) for kind in others]
    return either(ways)


def _of_a_kind(found: Evaluation, hop: Hop, _: Lower) -> Set | None:
    ends, kinds = found.find(with_packages(found, hop.target)), terms.DEPENDENCY_KINDS[kind_of(hop)]
    return given(dependencies.of_kinds(found.statements, ends, kinds, dependents=hop.link.forward), hop.labels)


def with_packages(found: Evaluation, nodes: Set) -> Set:
    """In a dependency, a repository stands for its packages."""
    name = _names(nodes)
    repositories = {checkout.node.id for checkout in found.checkouts} if name else set()
    if name is None or not repositories.issuperset(node.id for node in name.nodes):
        return nodes
    own = paths.own_packages(found.statements, [node.id for node in name.nodes], namesake=not name.together)
    return found.by_id([key for keys in own.values() for key in keys], PROJECTS)


def _is_all_code(found: Evaluation, nodes: Set) -> bool:
    name = _names(nodes)
    return name is not None and name.together and named(name.nodes).keys() == {x.node.id for x in found.checkouts}


def _names(nodes: Set) -> Named | None:
    parts = conjuncts(nodes.of if isinstance(nodes, Narrowed) else nodes)
    names = [part for part in parts if isinstance(part, Named) and part.nodes]
    return names[0] if names and all(isinstance(part, Named | Test) for part in parts) else None


_MEANINGS: dict[str, Callable[[Evaluation, Hop, Lower], Set | None]] = {
    terms.OWNS: _owns,
    terms.REVIEWS: _owns,
    terms.CONTAINS: _contains,
    terms.COMMITTED: _committed,
    terms.CHANGED: _changed,
    terms.ADDED: _added,
    terms.ADDED_BY_COMMIT: _added_by_commit,
    terms.CHANGES_WITH: _changes_with,
    terms.MENTIONS_SUBJECT: _mentions,
    terms.RELEASED_IN: _released_in,
    terms.AFTER_RELEASE: _beside_release,
    terms.UP_TO_RELEASE: _beside_release,
    terms.PRECEDES_RELEASE: _precedes_release,
    terms.HAS_RELEASE: _has_release,
    terms.DEPENDS_ON: _depends_on,
}
