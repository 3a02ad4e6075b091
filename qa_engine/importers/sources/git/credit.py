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
    topics = {
        file: findings.topic(_TOPICS[language], layout.checkout.place(file))
        for file in layout.files
        if (language := language_of(file)) in _TOPICS and not is_foreign(file)
    }
    credited: dict[tuple[str, str], list[str]] = defaultdict(list)
    for commit, facts in history.commits.items():
        # A set, as someone may be a commit's author and, under another address, its co-author.
        if not (authors := {people[signature].ref for signature in facts.authors if signature in people}):
            continue
        changed = [(file, status) for lineage, status in lineages.changed.get(commit, ()) for file in lineage.today]
        pages = [each for each in changed if each[0] in documents]
        written = [documents[file] for file in _written(pages)] if pages else []
        for document in written:
            document.properties["date"] = max(dated(facts.time)["date"], document.properties.get("date", ""))
        targets = {layout.repository.ref, *(topics[file].ref for file, _ in changed if file in topics)}
        for pair in product(authors, targets.union([each.ref for each in written])):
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
