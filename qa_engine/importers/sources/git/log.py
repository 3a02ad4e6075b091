"""A checkout's commits. Those that an earlier import read are recalled, and git is asked only for the others."""

import re
from collections.abc import Iterator, Mapping

import msgspec

from qa_engine.graph.records import Progress
from qa_engine.importers.checkout import Checkout
from qa_engine.importers.claims import clean
from qa_engine.importers.history.git_process import GitError
from qa_engine.importers.sources.git.ancestry import PLAIN_LOG, Ancestry, Link

# How much of a commit's changes git could tell. A commit is read again once the clone can tell more.
NO_CHANGES, EXACT_RENAMES, ALL_RENAMES = range(3)

_CO_AUTHOR = re.compile(r"^[ \t]*co-authored-by:([^<>\n]*)<([^<>\n]*)>", re.IGNORECASE | re.MULTILINE)
_CHANGES = {
    NO_CHANGES: ("--no-patch",),
    EXACT_RENAMES: ("--name-status", "-M100%"),
    ALL_RENAMES: ("--name-status", "-M", "-l5000"),
}
_SHORTEST_HASH = 40
_MOST_FAILURES = 100  # each costs a process

Signature = tuple[str, str]  # name and address, as committed
# A status, a path, and the path before a rename. Statuses are git's, with E for a rename that also edits.
Change = tuple[str, str, str]


class Commit(msgspec.Struct, array_like=True, gc=False):
    """All that the graph is derived from, but for the message. It is stored as the node's memo."""

    time: int
    parents: list[str]
    authors: list[Signature]  # the author, then the co-authors
    changes: list[Change]
    detail: int
    references: list[str]
    position: int = 0
    request: str = ""
    grounds: str = ""
    merges: list[Link] = []  # those that come next in history: a merge has no node of its own to be kept on

    def may_hide_renames(self) -> bool:
        """Whether a file that seems to be added may be a deleted one, renamed and edited."""
        return self.detail == EXACT_RENAMES and {"A", "D"} <= {status for status, _, _ in self.changes}


Entry = tuple[str, Commit, str, str]  # a hash, its facts, its subject and its body


class Tag(msgspec.Struct, array_like=True):
    commit: str
    time: int  # when it was made, or for a lightweight tag when its commit was


def read_commits(
    checkout: Checkout, ancestry: Ancestry, known: Mapping[str, Commit], progress: Progress
) -> Iterator[Entry]:
    """Each commit that is not `known` as well as this clone can tell it."""
    # To spot an edited rename git reads both files, which a partial clone would have to fetch.
    best = EXACT_RENAMES if checkout.is_partial else ALL_RENAMES
    wanted = {
        commit: NO_CHANGES if commit in ancestry.cut else best
        for commit, link in ancestry.links.items()
        if not link.is_merge and commit not in ancestry.hidden
    }
    wanted = {commit: most for commit, most in wanted.items() if commit not in known or known[commit].detail < most}
    total = len(wanted)
    for detail in (ALL_RENAMES, EXACT_RENAMES, NO_CHANGES):
        for entry in _readable(checkout, [commit for commit, most in wanted.items() if most >= detail], detail):
            if (total - len(wanted)) % 500 == 0:
                progress("Reading commits", total - len(wanted), total)
            del wanted[entry[0]]
            if entry[0] not in known or known[entry[0]].detail < detail:
                yield entry


def _readable(checkout: Checkout, commits: list[str], detail: int) -> Iterator[Entry]:
    """Leaves out the commits for which a blob or a tree is missing. Less detail needs fewer of those."""
    batches, failures = [commits], 0
    while batches and failures < _MOST_FAILURES:
        batch, done = batches.pop(), 0
        try:
            for entry in _log(checkout, batch, detail) if batch else ():
                done += 1
                yield entry
        except GitError:
            if detail == NO_CHANGES:
                raise
            failures += 1
            # git stopped in the commit that it was printing, or in the next.
            batches += [batch[done + 2 :], batch[done + 1 : done + 2], batch[done : done + 1]] if len(batch) > 1 else []


def _log(checkout: Checkout, commits: list[str], detail: int) -> Iterator[Entry]:
    fields = checkout.git(
        *(*PLAIN_LOG, "--no-walk=unsorted", "--stdin", *_CHANGES[detail], "--no-ext-diff", "--no-textconv"),
        *("--ignore-submodules=none", "--format=%H%n%ct%n%an%n%ae%n%s%n%b", "--"),
        feed="\n".join(commits) + "\n",
    )
    entry = None
    for text in fields:
        if len(text) > _SHORTEST_HASH:
            if entry:
                yield entry
            commit, time, name, address, subject, body = clean(text).split("\n", 5)
            authors = [(name, address)]
            if "<" in body:
                authors += [(other.strip(), at.strip()) for other, at in _CO_AUTHOR.findall(body)]
            seconds = int(time) if time.isdecimal() else 0
            entry = commit, Commit(seconds, [], list(dict.fromkeys(authors)), [], detail, []), subject, body
        elif entry and (status := text.strip()):
            path = clean(next(fields, ""))
            if status[0] == "R":
                entry[1].changes.append(("R" if status == "R100" else "E", clean(next(fields, "")), path))
            else:
                entry[1].changes.append((status[0], path, ""))
    if entry:
        yield entry
