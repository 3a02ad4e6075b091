"""The history that an earlier import read, and that a shallow clone now hides. It stays in the graph."""

from collections.abc import Mapping

from qa_engine.importers.sources.git.log import NO_CHANGES, Ancestry, Commit, Tag


def restore_hidden(ancestry: Ancestry, known: Mapping[str, Commit], tags: Mapping[str, Tag]) -> None:
    """Puts the known commits that lie behind the clone's boundary back in its ancestry, in one line."""
    if not ancestry.boundary:
        return
    met = [known[commit].position for commit in ancestry.positions if commit in known]
    cut_at = max(ancestry.times[commit] for commit in ancestry.boundary)
    # A commit after the last that both have was rewritten since. If they share none, only the dates can tell.
    last = max(met or [facts.position for facts in known.values() if facts.time <= cut_at], default=-1)
    places = {tag.commit: tag.position for tag in tags.values()}  # these may be merges
    places |= {commit: facts.position for commit, facts in known.items()}
    hidden = [commit for commit, place in places.items() if place <= last and commit not in ancestry.positions]
    hidden.sort(key=places.__getitem__)
    for number, commit in enumerate(hidden):
        ancestry.parents[commit] = hidden[number - 1 : number]
        if facts := known.get(commit):
            ancestry.times[commit] = facts.time
            if facts.request:
                ancestry.requests[commit] = facts.request
    for commit in list(ancestry.boundary):
        ancestry.parents[commit] = hidden[-1:]
        if commit in known and known[commit].detail != NO_CHANGES:
            ancestry.boundary.remove(commit)
    # Where an earlier shallow clone ended.
    ancestry.boundary |= {commit for commit in hidden if commit in known and known[commit].detail == NO_CHANGES}
    ancestry.positions = {commit: number for number, commit in enumerate([*hidden, *ancestry.positions])}
    ancestry.restored = frozenset(hidden)
