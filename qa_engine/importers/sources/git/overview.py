"""What the repository's own node says: its purpose, the commit that was imported, and what the clone hid."""

from qa_engine.importers.checkout import UNSEEN_FILES, Checkout
from qa_engine.importers.claims import Findings, clean
from qa_engine.importers.sources.git.commits import History
from qa_engine.importers.sources.git.layout import Layout
from qa_engine.importers.sources.git.log import EXACT_RENAMES, NO_CHANGES
from qa_engine.importers.sources.git.readme import description_of
from qa_engine.importers.sources.git.releases import dated


def describe(findings: Findings, layout: Layout, history: History) -> None:
    checkout, ancestry = layout.checkout, history.ancestry
    unseen = _unseen(checkout, findings, history)
    properties = {
        "repository": clean(checkout.name),
        "scope": clean(checkout.scope),
        # With several repositories in a tenant, this tells which one an untracked path belongs to.
        "top_level": sorted({file.partition("/")[0] for file in layout.files}),
        "head": checkout.head,
        "head_date": dated(ancestry.links[checkout.head].time)["date"] if checkout.head else "",
        "description": description_of(checkout),
        "shallow": bool(history.boundary),
        "unseen": unseen,
    }
    layout.repository.properties |= {name: value for name, value in properties.items() if value or name == "top_level"}


def _unseen(checkout: Checkout, findings: Findings, history: History) -> list[str]:
    unseen, boundary = [], history.boundary
    if boundary:
        findings.skip("history that a shallow clone lacks (run: git fetch --unshallow)", checkout.name)
        unseen.append(f"history up to {dated(max(history.ancestry.links[each].time for each in boundary))['date']}")
    for detail, what in ((NO_CHANGES, "the changed files"), (EXACT_RENAMES, "renames that also edit the file")):
        commits = [at for at, facts in history.commits.items() if facts.detail == detail and at not in boundary]
        if detail == EXACT_RENAMES:
            commits = [at for at in commits if history.commits[at].may_hide_renames()]
        for commit in commits:
            findings.skip(f"{what}, where this clone lacks a commit's objects", f"{checkout.name} commit {commit[:12]}")
        unseen += [f"{what}, in {_counted(len(commits), 'commit')}"] if commits else []
    for file in sorted(checkout.missing):
        findings.skip(UNSEEN_FILES, checkout.place(file))
    return unseen + ([f"the content of {_counted(len(checkout.missing), 'file')}"] if checkout.missing else [])


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
