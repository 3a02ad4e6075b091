"""The pages and packages that a question asks a part of, and that part of each."""

import re
from collections.abc import Iterator

from qa_engine.answer import Quote
from qa_engine.graph.fulltext.words import tokens_of
from qa_engine.search.intents import Part, subject_of
from qa_engine.search.lookup import Reader
from qa_engine.search.pages import page_at, part_of, readme_of
from qa_engine.search.shelves import MOST_QUOTES, PAGES
from qa_engine.search.synonyms import Named, named_by_id

_THIS_REPOSITORY = re.compile(r"\b(?:this|the|our) (?:repo|repository|project|codebase|monorepo|readme)\b", re.I)
_REPOSITORIES = "MATCH (p:Project) WHERE p.kind = 'repository' RETURN p._id ORDER BY p.name LIMIT $most"
# Where one of these has no page of its own, another page may explain it.
_EXPLAINED = ("Project", "Folder", "Topic", "Library")
AS_IN_CODE = re.compile(r"\w[./_]\w|[a-z][A-Z]")


def subjects_of(reader: Reader, question: str, named: list[Named], referents: list[str]) -> list[Named]:
    """Empty if the question asks anything besides a part of them."""
    subject = set(subject_of(question))
    if not subject and _THIS_REPOSITORY.search(question):
        referents = [row[0] for row in reader.read(_REPOSITORIES, {"most": MOST_QUOTES})]
    if not subject:
        return named_by_id(reader, referents)
    by_name: dict[tuple[str, ...], list[Named]] = {}
    covered: set[str] = set()
    for node in named:
        tokens = tokens_of(f"{' '.join(node.words)} {'-'.join(node.words)}")
        if node.label in (*PAGES, "Project") and not subject.isdisjoint(tokens):
            by_name.setdefault(node.words, []).append(node)
            covered.update(tokens)
    # A package beats a document of the same name.
    chosen = [[node for node in nodes if node.label == "Project"] or nodes for nodes in by_name.values()]
    return [node for nodes in chosen for node in nodes][:MOST_QUOTES] if subject <= covered else []


def may_be_explained(node: Named, question: str) -> bool:
    """A file that is named in plain words, as in "Where are secrets stored?", is only one thing that they may mean."""
    if node.label == "File":
        return AS_IN_CODE.search(question) is None
    return node.label in _EXPLAINED


def is_one_record(subjects: list[Named]) -> bool:
    """To the grammar, "What is in ADR 18?" may mean its topics or its projects. It means its text."""
    return [node.label for node in subjects] == ["Decision"]


def parts_of(reader: Reader, question: str, subjects: list[Named], part: Part) -> Iterator[Quote]:
    quoted = set()
    for node in subjects[:MOST_QUOTES]:
        page = _page_of(reader, node, part)
        if page and page not in quoted and (quote := part_of(reader, page, part, question)):
            quoted.add(page)
            yield quote


def _page_of(reader: Reader, node: Named, part: Part) -> str | None:
    if node.label in ("Project", "Folder") and part == "opening":
        return readme_of(reader, node.repository or node.names[0], node.path)
    if node.label == "File":
        return page_at(reader, node.repository, node.path)
    return node.id if node.label in PAGES else None
