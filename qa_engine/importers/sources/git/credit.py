"""What commits add up to for a person: work on the repository, documents written, and languages known."""

from collections import defaultdict
from itertools import product

from qa_engine.importers.claims import REFERRED_TO, Claim, Findings
from qa_engine.importers.files import is_foreign
from qa_engine.importers.sources.documents import is_document
from qa_engine.importers.sources.git.commits import History
from qa_engine.importers.sources.git.file_types import is_prose, language_of
from qa_engine.importers.sources.git.layout import Layout
from qa_engine.importers.sources.git.lineage import Lineages
from qa_engine.importers.sources.git.log import Signature
from qa_engine.importers.sources.git.releases import dated

# A commit that edits more documents than this is a reformatting or a renaming, not writing.
SWEEPING_EDIT = 30

_EMPTY_BLOBS = ("e69de29bb2d1d643", "473a0f4c3be8a936")  # by SHA-1 and by SHA-256
_TOPICS = {"Terraform": "terraform", "Dockerfile": "docker", "Protobuf": "protobuf", "SQL": "sql"}


def add_credit(
    findings: Findings,
    layout: Layout,
    history: History,
    lineages: Lineages,
    people: dict[Signature, Claim],
) -> None:
    """Each document is also given the date on which a person last wrote in it."""
    documents = _documents(findings, layout)
    topics = _topics(findings, layout)
    credited: dict[tuple[str, str], list[str]] = defaultdict(list)
    refs = {signature: person.ref for signature, person in people.items()}
    for commit, facts in history.commits.items():
        # A set, as someone may be a commit's author and, under another address, its co-author.
        if not (authors := {refs[signature] for signature in facts.authors if signature in refs}):
            continue
        targets, pages = {layout.repository.ref}, []
        for lineage, status in lineages.changed.get(commit, ()):
            for file in lineage.today:
                if file in topics:
                    targets.add(topics[file].ref)
                elif file in documents:
                    pages.append((file, status))
        for file in _written(pages) if pages else ():
            properties = documents[file].properties
            properties["date"] = max(dated(facts.time)["date"], properties.get("date", ""))
            targets.add(documents[file].ref)
        for pair in product(authors, targets):
            credited[pair].append(commit)
    for (person, target), hashes in sorted(credited.items()):
        author, commits = findings.claims[findings.origin, person], len(hashes)
        source = f"{layout.checkout.name} commit {hashes[-1][:12]}"
        if target == layout.repository.ref:
            author.link("WORKS_ON", target, source, commits=commits, inferred="commits in that repository")
        elif target.startswith("Topic/"):
            author.link("COMMITTED_TO", target, source, commits=commits, inferred="commits to files of that kind")
        else:
            author.link("AUTHORED", target, source, commits=commits)


def _topics(findings: Findings, layout: Layout) -> dict[str, Claim]:
    by_language: dict[str, Claim] = {}
    by_file = {}
    for file in layout.files:
        if (language := language_of(file)) in _TOPICS and not is_foreign(file):
            if language not in by_language:
                by_language[language] = findings.topic(_TOPICS[language], layout.checkout.place(file))
            by_file[file] = by_language[language]
    return by_file


def _documents(findings: Findings, layout: Layout) -> dict[str, Claim]:
    """Only named here: the source of documents says what is in them."""
    checkout = layout.checkout
    return {
        file: findings.add(
            "Document", file, checkout.place(file), keys=[f"file:{checkout.scope}/{file}"], rank=REFERRED_TO
        )
        for file, blob in checkout.blobs.items()
        if is_prose(file) and is_document(file) and not blob.startswith(_EMPTY_BLOBS)
    }


def _written(changes: list[tuple[str, str]]) -> list[str]:
    edited = [file for file, status in changes if status not in "ARD"]
    return [file for file, status in changes if status == "A"] + (edited if len(edited) <= SWEEPING_EDIT else [])
