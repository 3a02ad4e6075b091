"""The shape of HEAD's history, merges included. What an earlier import saw stands in for what a shallow clone hides."""

import re
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile

import msgspec

from qa_engine.importers.checkout import Checkout
from qa_engine.importers.history.git_process import GitError

PLAIN_LOG = ("log", "-z", "--no-color", "--no-notes", "--no-use-mailmap", "--encoding=UTF-8")

_MERGED_REQUEST = re.compile(r"Merge pull request #(\d+)|Merged PR (\d+)|Merge #(\d+)|.*\((?:pull request )?#(\d+)\)$")
_FORK = re.compile(r"Merge pull request #\d+ from ([\w-]+)/")
_LONGEST_SUBJECT = 1_000


class Link(msgspec.Struct, array_like=True, gc=False):
    commit: str
    time: int
    parents: list[str]
    request: str = ""  # the pull request that a merge names
    fork: str = ""  # whose fork the merged branch was in

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1


@dataclass
class Ancestry:
    # Parents come first, and a merged branch just before its merge, so new commits move no old one.
    links: dict[str, Link] = field(default_factory=dict)
    requests: dict[str, str] = field(default_factory=dict)  # the pull request that merged a commit
    cut: set[str] = field(default_factory=set)  # where a shallow clone ends: git shows these without parents
    hidden: set[str] = field(default_factory=set)  # those behind the cut, which an earlier import read
    # The commits with a parent that no import has seen, and the parents that they are taken to have.
    gaps: dict[str, list[str]] = field(default_factory=dict)

    def parents_of(self, commit: str) -> list[str]:
        return self.gaps.get(commit, self.links[commit].parents)


def read_ancestry(checkout: Checkout, earlier: Mapping[str, Link], *, only_new: bool) -> Ancestry:
    """`earlier` is the history at the last import, in its order. With `only_new`, git walks only what came since."""
    if not checkout.head:
        return Ancestry()
    is_shallow = "".join(checkout.git("rev-parse", "--is-shallow-repository")).strip() == "true"
    if only_new and earlier and not is_shallow:
        with suppress(GitError):  # history was rewritten, and git has dropped that commit
            ancestry = _in_order(checkout.head, dict(_log(checkout, f"^{list(earlier)[-1]}")), earlier)
            if ancestry.links and not ancestry.gaps:
                return ancestry
    shown, cut = dict(_log(checkout)), set()
    for commit in [commit for commit, link in shown.items() if is_shallow and not link.parents]:
        header, _, message = "".join(checkout.git("cat-file", "commit", commit)).partition("\n\n")
        if parents := re.findall(r"^parent (\w+)$", header, re.MULTILINE):
            shown[commit] = _link(commit, shown[commit].time, parents, message.partition("\n")[0])
            cut.add(commit)
    ancestry = _in_order(checkout.head, shown, earlier)
    ancestry.cut, ancestry.hidden = cut, ancestry.links.keys() - shown.keys()
    return ancestry


def _log(checkout: Checkout, *left_out: str) -> Iterator[tuple[str, Link]]:
    for entry in checkout.git(*PLAIN_LOG, "--format=%H %ct %P%n%s", checkout.head, *left_out, "--"):
        hashes, _, subject = entry.partition("\n")
        commit, time, *parents = hashes.removesuffix(" ").split(" ")
        yield commit, _link(commit, int(time) if time.isdecimal() else 0, parents, subject)


def _link(commit: str, time: int, parents: list[str], subject: str) -> Link:
    link = Link(commit, time, parents)
    if link.is_merge:
        if found := _MERGED_REQUEST.match(subject[:_LONGEST_SUBJECT]):
            link.request = "#" + next(filter(None, found.groups()))
        if found := _FORK.match(subject):
            link.fork = found[1].lower()
    return link


def _in_order(head: str, shown: Mapping[str, Link], earlier: Mapping[str, Link]) -> Ancestry:
    """Depth first, by first parents. What only a merge's other parents reach is what that merge brought in."""
    ancestry, links = Ancestry(), {**earlier, **shown}
    waiting = [(head, "", False)] if head in links else []
    entered = set()
    while waiting:
        commit, request, parents_done = waiting.pop()
        if parents_done:
            ancestry.links[commit] = links[commit]
            if request:
                ancestry.requests[commit] = request
        elif commit not in entered:
            entered.add(commit)
            waiting.append((commit, request, True))
            link = links[commit]
            known = [parent for parent in link.parents if parent in links]
            for parent in reversed(known):
                waiting.append((parent, request if parent == link.parents[0] else link.request or request, False))
            if known != link.parents:
                stand_ins = _last_before(link, shown, earlier)
                ancestry.gaps[commit] = stand_ins + known
                waiting += [(each, "", False) for each in stand_ins]
    return ancestry


def _last_before(link: Link, shown: Container[str], earlier: Mapping[str, Link]) -> list[str]:
    """Across a gap, only the dates can tell which hidden commits it builds on, and which were rewritten since."""
    before = takewhile(lambda other: other.commit != link.commit, earlier.values())
    return [other.commit for other in before if other.time <= link.time and other.commit not in shown][-1:]
