"""A checkout: its files, folders, packages, commits, releases, people and owners."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.folders import is_repository
from qa_engine.importers.checkout import Checkout
from qa_engine.importers.claims import Claim, Findings, Options, clean
from qa_engine.importers.history.bulk import Bulk
from qa_engine.importers.sources.git.authors import add_authors
from qa_engine.importers.sources.git.commits import Commits, read_history
from qa_engine.importers.sources.git.credit import add_credit
from qa_engine.importers.sources.git.earlier_shape import successor_of
from qa_engine.importers.sources.git.handles import mark_handles
from qa_engine.importers.sources.git.layout import Layout
from qa_engine.importers.sources.git.lineage import follow_renames
from qa_engine.importers.sources.git.memos import FileMemo, recalled
from qa_engine.importers.sources.git.overview import describe
from qa_engine.importers.sources.git.releases import read_releases
from qa_engine.importers.sources.git.stamps import Stamps
from qa_engine.importers.sources.owners import LOCATIONS, Ownership
from qa_engine.importers.sources.packages import Inventory, Repository, read_packages, state_packages


def read_checkout(path: Path, options: Options, *, with_pages: bool = True) -> list[Findings]:
    """`with_pages` says that the readers of documents and decisions run in the same import."""
    if not is_repository(path):
        raise InputError(f"{path} is not the top folder of a git checkout.")
    checkout = Checkout(path, options)
    findings = checkout.findings("git")
    layout = Layout(checkout, checkout.add_project(findings))
    memos = options.recall(findings.name)
    files = recalled(memos, layout.id_of("File", ""), FileMemo)
    stamps = Stamps(layout, files)
    extracts = stamps.extracts() if options.settled is not None else {}
    # Manifests are parsed while git works through the log.
    with ThreadPoolExecutor(1) as pool:
        inventory = pool.submit(read_packages, sorted(checkout.blobs), checkout.content, extracts)
        history = read_history(layout, memos, options)
    _add_packages(findings, layout, inventory.result(), files)
    stamps.keep(extracts)
    if with_pages:
        unchanged = stamps.stamp_pages()
        if options.settled is not None:
            options.settled.update(checkout.root / file for file in unchanged)
    options.progress("Following files through history", 0, None)
    people = add_authors(checkout, findings, history)
    lineages = follow_renames(history.commits.items(), layout.files)
    releases, released = read_releases(layout, history.ancestry, history.earlier_tags)
    rules = {file: memo.rules for file, memo in files.items() if memo.rules is not None}
    ownership = Ownership(checkout, replace(options, tolerant=True), rules)
    mark_handles(checkout, history, people, ownership.findings.claims.values())
    findings.bulk = Bulk(
        [*layout.records(ownership), *releases],
        {layout.id_of("File", old): layout.id_of("File", new) for old, new in lineages.renamed.items()},
    )
    Commits(layout, history, lineages, people, released).state(findings.bulk)
    findings.successors = partial(successor_of, layout, ownership.findings)
    add_credit(findings, layout, history, lineages, people)
    describe(findings, layout, history)
    return [findings, ownership.findings]


def read_owners(path: Path, options: Options) -> list[Findings]:
    """The ownership rules alone. Once a checkout's files are in the tenant, their owners must follow its rules."""
    checkout = Checkout(path, options, climb=False)
    ownership = Ownership(checkout, options)
    is_its_own = checkout.is_git and checkout.prefix in ("", *LOCATIONS)
    if is_its_own and options.recall(f"git:{checkout.scope}"):
        return read_checkout(checkout.root, options, with_pages=False)
    return [ownership.findings]


def _add_packages(findings: Findings, layout: Layout, inventory: Inventory, earlier: dict[str, FileMemo]) -> None:
    checkout = layout.checkout
    repository = Repository(checkout.scope, checkout.name, checkout.remote, checkout.url)
    for package, claim in state_packages(inventory, findings, repository):
        layout.add_package(clean(package.folder), clean(package.manifest.file), claim)
    # A manifest that cannot be read now keeps its package, which keeps its files, commits and owners.
    for manifest, memo in earlier.items():
        for folder, origin, ref in memo.packages:
            if origin in findings.unread and (origin, ref) not in findings.claims and manifest in layout.files:
                layout.add_package(folder, manifest, Claim(origin, "Project", ref, {}))
