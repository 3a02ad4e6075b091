"""A repository's people, main folders and Markdown documents, from one pass over its log."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.importers.checkout import Checkout, is_repository
from qa_engine.importers.claims import Claim, Findings, Options, clean, exact_name, one_line
from qa_engine.importers.files import is_foreign, peek
from qa_engine.importers.folders import MOST_FOLDERS, enclosing_folders, folder_key, is_container, main_folders
from qa_engine.importers.markdown import MARKDOWN_SUFFIXES, read_outline
from qa_engine.importers.people import add_person, identity_keys, is_bot

# A commit that edits more documents than this is a reformatting or a renaming, not writing.
SWEEPING_EDIT = 30
OUTLINED_BYTES = 16_384
LONGEST_GIST = 1_000

_CO_AUTHOR = re.compile(r"^[ \t]*co-authored-by:([^<>\n]*)<([^<>\n]*)>", re.IGNORECASE | re.MULTILINE)
_TOPICS_BY_FILE_TYPE = {"tf": "terraform", "dockerfile": "docker", "proto": "protobuf", "sql": "sql"}
_DOCUMENT_KINDS = {"readme": "readme", "runbook": "runbook", "post-?mortem": "postmortem", "design|rfc": "design"}

Signature = tuple[str, str]  # name and address, as committed


@dataclass(slots=True)
class _Commit:
    number: int  # 0 is the newest
    id: str
    date: str
    authors: list[Signature]
    changes: list[tuple[str, str, str]] = field(default_factory=list)  # status, path before, path after


@dataclass(slots=True)
class _Tally:
    newest: tuple[int, str, str]  # a commit's number, id and date
    commits: int = 0


@dataclass
class _History:
    """For each set of authors, what they committed to. A target is a claim's ref."""

    tallies: dict[tuple[Signature, ...], dict[str, _Tally]] = field(default_factory=lambda: defaultdict(dict))
    first_commits: dict[Signature, str] = field(default_factory=dict)  # in the order of their latest commits


def read_git(path: Path, options: Options) -> Findings:
    if not is_repository(path):
        raise InputError(f"{path} is not the top folder of a git checkout.")
    checkout = Checkout(path, options)
    findings = checkout.findings("git")
    # With several repositories in a tenant, this tells which one a path belongs to.
    top_level = sorted({clean(file.partition("/")[0]) for file in checkout.tracked})
    checkout.add_project(findings).properties |= {"repository": clean(checkout.scope), "top_level": top_level}
    folders = _add_folders(checkout, findings)
    documents = _add_documents(checkout, findings, folders, options)
    if "".join(checkout.git("rev-parse", "--is-shallow-repository")).strip() == "true":
        findings.skip("history that a shallow clone lacks (run: git fetch --unshallow)", checkout.name)
    typed_topics = _add_typed_topics(checkout, findings)

    @cache
    def targets_of(file: str) -> frozenset[str]:
        refs = {claim.ref for folder in ["", *enclosing_folders(file)] for claim in folders.get(folder, ())}
        return frozenset(refs | {ref for kind, ref in typed_topics.items() if kind == _file_type(file)})

    history = _tally(_commits(checkout, options), targets_of, documents)
    _add_people(checkout, findings, history, typed_topics)
    return findings


def _file_type(file: str) -> str:
    return file.rpartition("/")[2].rpartition(".")[2].lower()


def _add_typed_topics(checkout: Checkout, findings: Findings) -> dict[str, str]:
    """Returns a topic's ref by the file type that stands for it."""
    return {
        kind: findings.topic(_TOPICS_BY_FILE_TYPE[kind], checkout.place(file)).ref
        for file in checkout.tracked
        if (kind := _file_type(file)) in _TOPICS_BY_FILE_TYPE and not is_foreign(file)
    }


def _add_folders(checkout: Checkout, findings: Findings) -> dict[str, list[Claim]]:
    """Each main folder's project, then its topic if it has one. The repository itself is the folder ""."""
    claims = {"": [checkout.add_project(findings), findings.topic(checkout.name, checkout.name)]}
    folders = main_folders(checkout.tracked)
    for folder in folders[MOST_FOLDERS:]:
        findings.skip(f"folders past the first {MOST_FOLDERS:,}", folder)
    for folder in folders[:MOST_FOLDERS]:
        name, place = folder.rpartition("/")[2], checkout.place(folder + "/")
        project = findings.add(
            "Project",
            folder,
            place,
            keys=[folder_key(checkout.scope, folder)],
            names=[f"{checkout.scope} {exact_name(name)}"],
            aliases=[checkout.place(folder)],
            kind="folder",
            url=checkout.url(folder),
        )
        is_topic = not is_container(folder) and not re.fullmatch(r"v?[\d._-]*", name)
        claims[folder] = [project]
        if is_topic:
            claims[folder].append(topic := findings.topic(name, place))
            topic.properties.setdefault("aliases", []).append(one_line(folder))
    return claims


def _add_documents(
    checkout: Checkout, findings: Findings, folders: dict[str, list[Claim]], options: Options
) -> dict[str, str]:
    """Returns each document's ref by its path."""
    refs = {}
    files = [file for file in checkout.tracked if file.lower().endswith(MARKDOWN_SUFFIXES) and not is_foreign(file)]
    for done, file in enumerate(files):
        options.progress("Reading documents", done, len(files))
        if not checkout.can_read(file, findings):
            continue
        place = checkout.place(file)
        outline = read_outline(peek(checkout.root / file, OUTLINED_BYTES))
        kind = next((kind for words, kind in _DOCUMENT_KINDS.items() if re.search(words, file, re.IGNORECASE)), None)
        document = add_document(checkout, findings, file, outline.title or file, kind=kind)
        document.text = one_line(f"{Path(file).stem} . {outline.gist}", LONGEST_GIST)
        for tag in outline.tags:
            document.link("ABOUT", findings.topic(tag, place), place)
        homes = [folders[folder] for folder in enclosing_folders(file) if folder in folders]
        for project, *_ in (folders[""], *homes[-1:]):
            document.link("REFERENCES", project, place, inferred="it lies in that folder")
        for topic in (topic for _, *topics in homes for topic in topics):
            document.link("ABOUT", topic, place, inferred="it lies in a folder of that name")
        refs[file] = document.ref
    return refs


def add_document(checkout: Checkout, findings: Findings, file: str, name: str, **properties: object) -> Claim:
    key = f"file:{checkout.scope}/{file}"
    document = findings.add("Document", name, checkout.place(file), keys=[key], aliases=[file], url=checkout.url(file))
    document.properties |= {name: value for name, value in properties.items() if value}
    return document


def _commits(checkout: Checkout, options: Options) -> Iterator[_Commit]:
    if not "".join(checkout.git("rev-list", "-n1", "--ignore-missing", "HEAD", "--")):
        return
    # To spot an edited rename git reads both files, which a partial clone would have to fetch.
    is_partial = checkout.setting("remote.origin.promisor") or checkout.setting("extensions.partialClone")
    fields = checkout.git(
        *("log", "-z", "--no-merges", "--name-status", "-M100%" if is_partial else "-M", "--no-ext-diff"),
        *("--no-textconv", "--no-color", "--no-notes", "--encoding=UTF-8", "--format=%H%n%as%n%an%n%ae%n%b"),
        *("HEAD", "--"),
    )
    commit = _Commit(-1, "", "", [])
    for text in fields:
        if len(text) > 40:
            if commit.id:
                yield commit
            commit_id, date, name, address, body = text.split("\n", 4)
            authors = [(name, address)]
            if "<" in body:
                authors += [(other.strip(), at.strip()) for other, at in _CO_AUTHOR.findall(body)]
            commit = _Commit(commit.number + 1, commit_id[:12], date, authors)
            if commit.number % 500 == 0:
                options.progress("Reading commits", commit.number, None)
        elif status := text.strip():
            before = next(fields, "")
            commit.changes.append((status, before, next(fields, "") if status[0] in "RC" else before))
    if commit.id:
        yield commit


def _tally(
    commits: Iterable[_Commit], targets_of: Callable[[str], frozenset[str]], documents: dict[str, str]
) -> _History:
    history = _History()
    present_paths: dict[str, str] = {}  # the log runs backwards, so a rename is met before the old name's commits
    for commit in commits:
        targets, edited, renamed = set(targets_of("")), [], {}
        for status, before, after in commit.changes:
            file = present_paths.get(after, after)
            if status[0] == "R":
                renamed[before] = file
            targets |= targets_of(file)
            if file in documents and status == "A":
                targets.add(documents[file])
            elif file in documents and status not in ("R100", "D"):
                edited.append(documents[file])
        present_paths |= renamed
        if len(edited) <= SWEEPING_EDIT:
            targets.update(edited)
        tallies = history.tallies[tuple(commit.authors)]
        for target in targets:
            if target not in tallies:
                tallies[target] = _Tally((commit.number, commit.id, commit.date))
            tallies[target].commits += 1
        for author in commit.authors:
            history.first_commits[author] = commit.id
    return history


def _add_people(checkout: Checkout, findings: Findings, history: _History, typed_topics: dict[str, str]) -> None:
    by_type = {ref: f" or to {kind} files" for kind, ref in typed_topics.items()}
    people = _people_by_signature(checkout, findings, history.first_commits)
    totals: dict[tuple[str, str], _Tally] = {}
    for authors, tallies in history.tallies.items():
        # A set, as someone may be a commit's author and, under another address, its co-author.
        for person in {people[author].ref for author in authors if author in people}:
            for target, tally in tallies.items():
                total = totals.setdefault((person, target), _Tally(tally.newest))
                total.commits += tally.commits
                total.newest = min(total.newest, tally.newest)
    for (person, target), total in sorted(totals.items()):
        author, claim = findings.claims[findings.origin, person], findings.claims[findings.origin, target]
        _, commit_id, date = total.newest
        source = f"{checkout.name} commit {commit_id}"
        if claim.label == "Topic":
            how = "commits in a folder of that name" + by_type.get(target, "")
            author.link("COMMITTED_TO", claim, source, commits=total.commits, inferred=how)
        elif claim.label == "Project":
            author.link("WORKS_ON", claim, source, commits=total.commits, inferred="commits in that folder")
        else:
            author.link("AUTHORED", claim, source, commits=total.commits)
            if re.fullmatch(r"\d{4}-\d\d-\d\d", date):
                claim.properties["date"] = max(date, claim.properties.get("date", ""))


def _people_by_signature(
    checkout: Checkout, findings: Findings, first_commits: dict[Signature, str]
) -> dict[Signature, Claim]:
    """Applies .mailmap, through git, so that co-authors are mapped too."""
    feed = "".join(f"{re.sub('[<>]', '', name)} <{re.sub('[<>]', '', at)}>\n" for name, at in first_commits)
    lines = "".join(checkout.git("check-mailmap", "--stdin", feed=feed)).split("\n")
    mapped: dict[Signature, Signature] = {}
    meanings: dict[str, set[str]] = defaultdict(set)
    for signature, line in zip(first_commits, lines, strict=False):
        name, _, address = line.removesuffix(">").rpartition("<")
        mapped[signature] = name.strip(), address
        meanings[signature[1].lower()].add(address.lower())
    people = {}
    for signature, (name, address) in mapped.items():
        if is_bot(name, address):
            findings.skip("bots", name or address)
        elif name or identity_keys([address]):
            # An old address still identifies its owner in other sources, unless the mailmap shares it out by name.
            old = [signature[1]] if len(meanings[signature[1].lower()]) == 1 else []
            source = f"{checkout.name} commit {first_commits[signature]}"
            people[signature] = add_person(
                findings, source, name=name, addresses=[address, *old], circle=checkout.scope
            )
    return people
