"""A checkout: its files, folders, packages, commits, releases, people and owners."""

from dataclasses import replace
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.importers.checkout import Checkout, is_repository
from qa_engine.importers.claims import Claim, Findings, Options, clean
from qa_engine.importers.history.bulk import Bulk
from qa_engine.importers.sources.git.authors import add_authors
from qa_engine.importers.sources.git.commits import commit_records, read_history
from qa_engine.importers.sources.git.credit import add_credit
from qa_engine.importers.sources.git.layout import Layout
from qa_engine.importers.sources.git.lineage import follow_renames
from qa_engine.importers.sources.git.overview import describe
from qa_engine.importers.sources.git.releases import read_releases
from qa_engine.importers.sources.owners import Ownership
from qa_engine.importers.sources.packages import Repository, read_packages, state_packages


def read_checkout(path: Path, options: Options) -> list[Findings]:
    if not is_repository(path):
        raise InputError(f"{path} is not the top folder of a git checkout.")
    checkout = Checkout(path, options)
    findings = checkout.findings("git")
    layout = Layout(checkout, checkout.add_project(findings), _add_packages(checkout, findings))
    history = read_history(layout, options.recall(findings.name), options.progress)
    options.progress("Following files through history", 0, None)
    people = add_authors(checkout, findings, history.commits)
    lineages = follow_renames(history.commits.items(), layout.files)
    releases, released = read_releases(layout, history.ancestry)
    ownership = Ownership(checkout, replace(options, tolerant=True))
    findings.bulk = Bulk(
        [*layout.records(ownership), *releases, *commit_records(layout, history, lineages, people, released)],
        {layout.id_of("File", old): layout.id_of("File", new) for old, new in lineages.renamed.items()},
    )
    add_credit(findings, layout, history, lineages, people)
    describe(findings, layout, history)
    return [findings, ownership.findings]


def _add_packages(checkout: Checkout, findings: Findings) -> list[tuple[str, Claim]]:
    inventory = read_packages(sorted(checkout.blobs), checkout.content)
    repository = Repository(checkout.scope, checkout.name, checkout.remote, checkout.url)
    return [(clean(package.folder), claim) for package, claim in state_packages(inventory, findings, repository)]
