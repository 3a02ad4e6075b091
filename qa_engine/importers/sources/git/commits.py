"""Commits as records: who wrote each, what it changed, and which release first held it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import msgspec

from qa_engine.importers.claims import Claim, Options, clean, one_line
from qa_engine.importers.history.bulk import Bulk, Record, Tie
from qa_engine.importers.history.references import references_in
from qa_engine.importers.people import is_bot
from qa_engine.importers.sources.git.ancestry import Ancestry, Link, read_ancestry
from qa_engine.importers.sources.git.file_types import is_prose
from qa_engine.importers.sources.git.layout import Layout, Target, key_of
from qa_engine.importers.sources.git.lineage import Lineages
from qa_engine.importers.sources.git.log import NO_CHANGES, Commit, Signature, Tag, read_commits
from qa_engine.importers.sources.git.memos import memo_of, recalled
from qa_engine.importers.sources.git.releases import in_sequence
from qa_engine.masking import mask_secrets

SHAPE = 1  # raise it when a commit's record changes in form, so that the next import states each again
LONGEST_MESSAGE = 20_000
# Machines paste whole change logs of other projects.
LONGEST_AUTOMATED_MESSAGE = 500

_AUTHOR, _CO_AUTHOR = {"role": "author"}, {"role": "coauthor"}


@dataclass
class History:
    ancestry: Ancestry
    earlier_tags: dict[str, Tag]
    commits: dict[str, Commit] = field(default_factory=dict)  # parents first
    messages: dict[str, tuple[str, str]] = field(default_factory=dict)  # subject and body, of those read just now
    # Where a shallow clone ends. What such a commit changed is not known, and what came before it may not be.
    boundary: set[str] = field(default_factory=set)


def read_history(layout: Layout, memos: Mapping[str, str], options: Options) -> History:
    """`memos` are those of the stored records, by id."""
    checkout = layout.checkout
    known, read = recalled(memos, layout.id_of("Commit", ""), Commit), {}
    ancestry = read_ancestry(checkout, _links(known), only_new=options.settled is not None)
    history = History(ancestry, recalled(memos, layout.id_of("Release", ""), Tag), boundary=set(ancestry.gaps))
    is_machine = cache(is_bot)
    own_name = checkout.remote.partition("/")[2].lower()
    for commit, facts, subject, body in read_commits(checkout, ancestry, known, options.progress):
        message = f"{subject}\n{body[:LONGEST_MESSAGE]}"
        facts.references = references_in(subject if is_machine(*facts.authors[0]) else message, own_name)
        read[commit], history.messages[commit] = facts, (subject, body)
    merges: list[Link] = []
    for position, (commit, link) in enumerate(ancestry.links.items()):
        if link.is_merge:
            merges.append(link)
        elif found := read.get(commit) or known.get(commit):
            merges = [] if history.commits else merges  # the first commit also keeps those before it
            found.position, found.request = position, ancestry.requests.get(commit, "")
            found.parents, found.merges = link.parents, merges
            history.commits[commit] = found
            if found.detail == NO_CHANGES and (commit in ancestry.cut or commit in ancestry.hidden):
                history.boundary.add(commit)
    return history


def _links(known: Mapping[str, Commit]) -> dict[str, Link]:
    """The history as it was at the last import, in its order."""
    links = {}
    for commit, facts in sorted(known.items(), key=lambda each: each[1].position):
        links[commit] = Link(commit, facts.time, facts.parents)
        for merge in facts.merges:
            links[merge.commit] = merge
    return links


class Commits:
    """States a history's commits. One whose grounds are as they were at the last import is only named."""

    def __init__(
        self,
        layout: Layout,
        history: History,
        lineages: Lineages,
        people: dict[Signature, Claim],
        released: dict[str, str],
    ) -> None:
        self._layout, self._history, self._lineages = layout, history, lineages
        self._people, self._released = {signature: key_of(claim) for signature, claim in people.items()}, released
        self._name = clean(layout.checkout.name)
        # A repository's commits share a few thousand paths and ties.
        self._is_prose, self._above, self._tie = cache(is_prose), cache(layout.above), cache(_changed)
        self._above_digest = cache(lambda path: self._targets_digest(self._above(path)))
        self._targets_digest = cache(_digest)

    def state(self, bulk: Bulk) -> None:
        prefix = self._layout.id_of("Commit", "")
        for commit, facts in self._history.commits.items():
            files = {
                file: lineage.created_by == commit
                for lineage, _ in self._lineages.changed.get(commit, ())
                for file in lineage.today
            }
            grounds = self._grounds(commit, facts, files)
            if grounds == facts.grounds:
                bulk.unchanged.add(prefix + commit)
            else:
                facts.grounds = grounds
                bulk.records.append(self._record(commit, facts, files))

    def _grounds(self, commit: str, facts: Commit, files: dict[str, bool]) -> str:
        """A digest of all that a record is made from, and that can change under one hash."""
        return _digest(
            (SHAPE, self._name, self._layout.checkout.forge, facts.position, facts.request, files, facts.merges),
            (self._released.get(commit), commit in self._history.boundary),
            [self._people.get(signature) for signature in facts.authors],
            [self._above_digest(path) for change in facts.changes for path in change[1:] if path],
        )

    def _record(self, commit: str, facts: Commit, files: dict[str, bool]) -> Record:
        ties = [
            Tie("COMMITTED", self._people[signature], _CO_AUTHOR if number else _AUTHOR, inward=True)
            for number, signature in enumerate(facts.authors)
            if signature in self._people
        ]
        properties: dict[str, Any] = {
            "repository": self._name,
            "source": f"{self._name} commit {commit[:12]}",
            "commit": commit,
            "aliases": [commit[:7]],
            "author": facts.authors[0][0],
            "automated": facts.authors[0] not in self._people,
            **in_sequence(facts.time, facts.position),
        }
        if forge := self._layout.checkout.forge:
            properties["url"] = f"{forge}/commit/{commit}"
        if references := list(dict.fromkeys(filter(None, [*facts.references, facts.request]))):
            properties["references"] = references
        if commit in self._history.boundary:
            properties["boundary"] = True
        else:
            ties += self._changes(facts, files)
        if facts.detail != NO_CHANGES:
            properties["files"] = len(facts.changes)
        if commit in self._released:
            ties.append(Tie("RELEASED_IN", self._released[commit], {}))
        message = self._history.messages.get(commit)
        fixed = _worded(*message, is_automated=properties["automated"]) if message else None
        return Record(self._layout.id_of("Commit", commit), "Commit", properties, ties, memo_of(facts), fixed)

    def _changes(self, facts: Commit, files: dict[str, bool]) -> list[Tie]:
        only_prose: dict[Target, bool] = {}
        for path in (path for change in facts.changes for path in change[1:] if path):
            if self._is_prose(path):
                for target in self._above(path):
                    only_prose.setdefault(target, True)
            else:
                only_prose.update(dict.fromkeys(self._above(path), False))
        only_prose.setdefault(key_of(self._layout.repository), False)
        ties = [self._tie(target, prose, False) for target, prose in only_prose.items()]
        return ties + [
            self._tie(self._layout.id_of("File", file), self._is_prose(file), new) for file, new in files.items()
        ]


def _worded(subject: str, body: str, *, is_automated: bool) -> dict[str, str]:
    longest = LONGEST_AUTOMATED_MESSAGE if is_automated else LONGEST_MESSAGE
    # Masked before it is cut, as half of a secret may not be recognised.
    message = mask_secrets(body[: 2 * longest].strip())
    if len(message) > longest:
        message = message[:longest] + "…"
    name = one_line(mask_secrets(subject[:LONGEST_MESSAGE])) or "(no message)"
    return {"name": name, "message": message} if message else {"name": name}


def _digest(*values: object) -> str:
    return hashlib.blake2b(msgspec.json.encode(values), digest_size=6).hexdigest()


def _changed(target: Target, prose: bool, added: bool) -> Tie:
    return Tie("CHANGED", target, {name: True for name, holds in (("prose", prose), ("added", added)) if holds})
