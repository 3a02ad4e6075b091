"""Commits as records: who wrote each, what it changed, and which release first held it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from qa_engine.graph.records import Progress
from qa_engine.importers.claims import Claim, clean, one_line
from qa_engine.importers.history.bulk import Record, Tie
from qa_engine.importers.history.references import references_in
from qa_engine.importers.people import is_bot
from qa_engine.importers.sources.git.file_types import is_prose
from qa_engine.importers.sources.git.hidden import restore_hidden
from qa_engine.importers.sources.git.layout import Layout, Target, key_of
from qa_engine.importers.sources.git.lineage import Lineages
from qa_engine.importers.sources.git.log import (
    NO_CHANGES,
    Ancestry,
    Commit,
    Signature,
    Tag,
    read_ancestry,
    read_commits,
)
from qa_engine.importers.sources.git.memos import memo_of, recalled
from qa_engine.importers.sources.git.releases import dated
from qa_engine.masking import mask_secrets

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


def read_history(layout: Layout, memos: Mapping[str, str], progress: Progress) -> History:
    """`memos` are those of the stored records, by id."""
    checkout = layout.checkout
    history = History(read_ancestry(checkout), recalled(memos, layout.id_of("Release", ""), Tag))
    known, read = recalled(memos, layout.id_of("Commit", ""), Commit), {}
    own_name = checkout.remote.partition("/")[2].lower()
    for commit, facts, subject, body in read_commits(checkout, history.ancestry, known, progress):
        message = f"{subject}\n{body[:LONGEST_MESSAGE]}"
        facts.references = references_in(subject if is_bot(*facts.authors[0]) else message, own_name)
        read[commit], history.messages[commit] = facts, (subject, body)
    restore_hidden(history.ancestry, known, history.earlier_tags)
    for commit, position in history.ancestry.positions.items():
        if found := read.get(commit) or known.get(commit):
            found.position, found.request = position, history.ancestry.requests.get(commit, "")
            history.commits[commit] = found
    return history


def commit_records(
    layout: Layout, history: History, lineages: Lineages, people: dict[Signature, Claim], released: dict[str, str]
) -> Iterator[Record]:
    checkout, ancestry, changes = layout.checkout, history.ancestry, _Changes(layout, lineages)
    repository = clean(checkout.name)
    for commit, facts in history.commits.items():
        ties = [
            Tie("COMMITTED", key_of(people[signature]), _CO_AUTHOR if number else _AUTHOR, inward=True)
            for number, signature in enumerate(facts.authors)
            if signature in people
        ]
        properties: dict[str, Any] = {
            "repository": repository,
            "source": f"{repository} commit {commit[:12]}",
            "commit": commit,
            "aliases": [commit[:7]],
            "position": facts.position,
            "author": facts.authors[0][0],
            "automated": facts.authors[0] not in people,
            **dated(facts.time),
        }
        if checkout.forge:
            properties["url"] = f"{checkout.forge}/commit/{commit}"
        request = facts.request
        if references := facts.references + ([request] if request and request not in facts.references else []):
            properties["references"] = references
        if commit in ancestry.boundary:
            properties["boundary"] = True
        else:
            ties += changes.ties(commit, facts)
        if facts.detail != NO_CHANGES:
            properties["files"] = len(facts.changes)
        if commit in released:
            ties.append(Tie("RELEASED_IN", released[commit], {}))
        message = history.messages.get(commit)
        fixed = _worded(*message, is_automated=properties["automated"]) if message else None
        yield Record(layout.id_of("Commit", commit), "Commit", properties, ties, memo_of(facts), fixed)


def _worded(subject: str, body: str, *, is_automated: bool) -> dict[str, str]:
    longest = LONGEST_AUTOMATED_MESSAGE if is_automated else LONGEST_MESSAGE
    # Masked before it is cut, as half of a secret may not be recognised.
    message = mask_secrets(body[: 2 * longest].strip())
    if len(message) > longest:
        message = message[:longest] + "…"
    name = one_line(mask_secrets(subject[:LONGEST_MESSAGE])) or "(no message)"
    return {"name": name, "message": message} if message else {"name": name}


class _Changes:
    """Makes each distinct CHANGED tie once, as a repository's commits share a few thousand of them."""

    def __init__(self, layout: Layout, lineages: Lineages) -> None:
        self._layout, self._lineages = layout, lineages
        self._is_prose, self._above = cache(is_prose), cache(layout.above)
        self._tie = cache(_changed)

    def ties(self, commit: str, facts: Commit) -> list[Tie]:
        only_prose: dict[Target, bool] = {}
        for _, path, before in facts.changes:
            for each in (path, before) if before else (path,):
                if self._is_prose(each):
                    for target in self._above(each):
                        only_prose.setdefault(target, True)
                else:
                    only_prose.update(dict.fromkeys(self._above(each), False))
        only_prose.setdefault(key_of(self._layout.repository), False)
        ties = [self._tie(target, prose, False) for target, prose in only_prose.items()]
        files = {
            file: lineage.created_by == commit
            for lineage, _ in self._lineages.changed.get(commit, ())
            for file in lineage.today
        }
        ties += [self._tie(self._layout.id_of("File", file), self._is_prose(file), new) for file, new in files.items()]
        return ties


def _changed(target: Target, prose: bool, added: bool) -> Tie:
    return Tie("CHANGED", target, {name: True for name, holds in (("prose", prose), ("added", added)) if holds})
