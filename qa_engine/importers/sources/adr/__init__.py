"""Architecture decision records: decisions, their makers and documents, and what superseded what."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from qa_engine.importers.checkout import Checkout
from qa_engine.importers.claims import DEFINED, REFERRED_TO, Claim, Findings, Options, reference
from qa_engine.importers.dates import AmbiguousDateError, DateReader
from qa_engine.importers.files import is_only_hidden
from qa_engine.importers.markdown import MARKDOWN_SUFFIXES
from qa_engine.importers.people import add_written_person, is_blank, is_role, split_people
from qa_engine.importers.sources.adr.markup import ASCIIDOC_SUFFIXES, RST_SUFFIXES, as_markdown
from qa_engine.importers.sources.adr.record import DATED_NAME, Record, read_log, read_record
from qa_engine.importers.sources.adr.status import PARTLY_SUPERSEDED, STATUSES
from qa_engine.importers.sources.adr.supersession import Supersession
from qa_engine.marks import PART_MARK

SUFFIXES = (*MARKDOWN_SUFFIXES, *RST_SUFFIXES, *ASCIIDOC_SUFFIXES, ".md.erb")

_FOLDER = re.compile(r"adrs?|(?:.*[-_ ])?decisions?(?:[-_ ](?:records?|logs?))?", re.IGNORECASE)
_PROPOSALS = re.compile(r"rf[cd]s?|(?:.*[-_ ])?proposals?", re.IGNORECASE)
_NUMBERED = re.compile(r"adr[-_ ]?\d|0\d\d", re.IGNORECASE)
_LOG = re.compile(r"(?:[\w-]+[-_])?(?:decisions?(?:[-_]?(?:log|records))?|adrs?)\.\w+", re.IGNORECASE)
_HEADING = re.compile(r"^#+ [\d.* ]*decision\b|^decision(?: outcome)?\n[-=]", re.IGNORECASE | re.MULTILINE)
_TEMPLATE = re.compile(
    r"(?:[\W\d_x]|n{3}|y{4}|m{2}|d{2}|m?adr|short|long|bare|minimal|decision|record|template)*", re.I
)
_UNFILLED_TITLE = re.compile(r"[{<].*[}>]|\[.*\]|(?:adr )?(?:title|template)", re.IGNORECASE)
_NO_RECORDS = "templates and indexes among the decision records"
# A group, or what a template left behind: "{list everyone involved in the decision}".
_NOBODY = re.compile(r"@\S+/\S+|(?i:.*\b(?:teams?|group|board|committee|guild|everyone))|\{.*|(?:[a-z]+ ){3}[a-z ]+")
# A question may use either spelling, whichever the title has.
_SPELLINGS = {
    "postgres": "PostgreSQL",
    "postgresql": "Postgres",
    "k8s": "Kubernetes",
    "kubernetes": "K8s",
    "mongodb": "Mongo",
}


def read_adrs(path: Path, options: Options) -> Findings:
    checkout = Checkout(path, options)
    findings = checkout.findings("adr")
    records: dict[str, Record] = {}
    if _keep_unchanged(checkout, findings, options):
        return findings
    files = _candidates(checkout, _pages(checkout))
    for done, file in enumerate(files):
        options.progress("Reading decisions", done, len(files))
        with findings.reading(file, options):
            for record in _read(checkout, file, findings, options) if checkout.can_read(file, findings) else ():
                if records.setdefault(record.id, record) is not record:
                    findings.skip("records whose number the page has used already", checkout.place(file, record.line))
    dates = DateReader((record.value("date") for record in records.values()), options.date_order)
    decisions = {}
    options.inputs.decisions.update(f"file:{checkout.scope}/{each}" for each in records)
    for record in records.values():
        findings.enter(record.file)
        date = _date(record, dates, checkout.place(record.file), findings, options)
        decisions[record.id] = _add_decision(checkout, findings, record, date)
    _link_supersessions(checkout, findings, records, decisions)
    return findings


def _keep_unchanged(checkout: Checkout, findings: Findings, options: Options) -> bool:
    """Records speak of each other, so either all are kept as they are, or all are read."""
    if not options.settled:
        return False
    pages = _pages(checkout)
    changed = {file for file in pages if checkout.root / file not in options.settled}
    if _candidates(checkout, changed):
        return False
    earlier = options.origins(findings.name)
    if not {origin.partition(PART_MARK)[2] for origin in earlier} <= set(pages) - changed:
        return False
    findings.unread |= earlier
    return True


def _pages(checkout: Checkout) -> list[str]:
    hidden = [file for file in checkout.tracked if _in_record_folder(file) and is_only_hidden(file)]
    files = sorted({*checkout.files, *(() if checkout.prefix else hidden)})
    return [file for file in files if file == checkout.prefix or file.lower().endswith(SUFFIXES)]


def _candidates(checkout: Checkout, files: Iterable[str]) -> list[str]:
    """Pages that lie or are named as records are, and any other page with a heading about a decision."""

    def may_be_one(file: str) -> bool:
        if _is_expected(file) or _LOG.fullmatch(posixpath.basename(file)):
            return True
        return checkout.can_read(file) and _HEADING.search(as_markdown(checkout.peek(file), file)) is not None

    return [file for file in files if file == checkout.prefix or may_be_one(file)]


def _is_expected(file: str) -> bool:
    return _in_record_folder(file) or bool(_NUMBERED.match(posixpath.basename(file)))


def _in_record_folder(file: str) -> bool:
    return any(map(_FOLDER.fullmatch, file.split("/")[:-1]))


def _is_front_page(path: PurePosixPath) -> bool:
    return path.stem.lower() in ("readme", "index", "_index")


def _has_own_folder(path: PurePosixPath) -> bool:
    """Whether its folder is named as one record is: 0004-queues or 2024-03-01-queues."""
    name, above = path.parent.name, path.parts[:-2]
    is_among_records = any(_FOLDER.fullmatch(part) or _PROPOSALS.fullmatch(part) for part in above)
    return bool(_NUMBERED.match(name) or (is_among_records and re.match(r"\d[\d-]*[-_ ][^\W\d]", name)))


def _is_plainly_a_record(record: Record, path: PurePosixPath) -> bool:
    is_proposal = any(map(_PROPOSALS.fullmatch, path.parts[:-1]))
    return bool((record.outcome and (record.status or is_proposal)) or record.section("decisionoutcome"))


def _read(checkout: Checkout, file: str, findings: Findings, options: Options) -> list[Record]:
    path, place = PurePosixPath(file), checkout.place(file)
    is_index = _is_front_page(path) and not _has_own_folder(path)
    options.inputs.use([checkout.root / file])
    if is_index or ("template" in path.stem.lower() and _TEMPLATE.fullmatch(path.stem)) or "/templates/" in file:
        findings.skip(_NO_RECORDS, place)
        return []
    text = checkout.read(file)
    if _LOG.fullmatch(path.name) and (logged := read_log(text, file, place)):
        return [record for record in logged if not _UNFILLED_TITLE.fullmatch(record.title)]
    record = read_record(text, file, place)
    if _UNFILLED_TITLE.fullmatch(record.title):
        findings.skip(_NO_RECORDS, place)
        return []
    expected = _is_expected(file) or file == checkout.prefix
    if _is_plainly_a_record(record, path) or (expected and (record.status or record.outcome)):
        return [record]
    if expected:
        findings.skip("pages with neither a status nor a decision", place)
    else:
        options.inputs.used.discard(str(checkout.root / file))  # it was only looked at
    return []


def _date(record: Record, dates: DateReader, place: str, findings: Findings, options: Options) -> str | None:
    if "date" not in record.fields:
        return None
    line = record.fields["date"][0]
    try:
        date = dates.read(record.value("date"), f"{place}, line {line}")
    except AmbiguousDateError:
        if not options.tolerant:
            raise
        findings.skip("dates where day and month are ambiguous (settle it with --date-order)", f"{place}:{line}")
        return None
    if not date:
        findings.skip("dates that could not be read", f"{place}:{line}")
    return date


def _add_decision(checkout: Checkout, findings: Findings, record: Record, date: str | None) -> Claim:
    file, place = record.file, checkout.place(record.file)
    n = record.number
    aliases = [] if n is None else [f"ADR {n}", *(f"ADR-{n:0{width}}" for width in (2, 3, 4) if len(str(n)) < width)]
    names = [record.title, record.chosen_option and f"Choose {record.chosen_option}"]
    names += [re.sub(r"\w+", lambda word: _SPELLINGS.get(word[0].lower(), word[0]), name) for name in names]
    status, written = record.status, record.value("status")
    if written and status not in STATUSES:
        findings.skip("statuses of unknown meaning (kept as written)", f"{written[:60]} ({place})")
    decision = findings.add(
        "Decision",
        record.title,
        checkout.place(file, record.line),
        keys=[f"file:{checkout.scope}/{record.id}"],
        aliases=[*aliases, *names[1:]],
        status=status,
        status_text=written[:200] if written.lower() != status else None,
        date=date,
        rationale=record.rationale,
        path=file,
        repository=checkout.name,
        number=n,
        url=checkout.url(file),
    )
    decision.say(record.text, gist=record.rationale)
    # Named by its path, so that the title means the decision alone.
    document = findings.add(
        "Document",
        file,
        place,
        keys=[f"file:{checkout.scope}/{file}"],
        rank=DEFINED if record.text else REFERRED_TO,
        date=date if record.text else None,
        path=file,
        repository=checkout.name,
        url=checkout.url(file),
    )
    decision.link("DOCUMENTED_IN", document, place)
    decision.link("HAS_DECISION", checkout.add_project(findings), place, inward=True)
    for folder in map(PurePosixPath.as_posix, reversed(PurePosixPath(file).parents[:-1])):
        if re.search(r"(?:^|/)(?:docs?|architecture)$", folder, re.IGNORECASE) or _in_record_folder(folder + "/"):
            break
        package = reference("Project", f"folder:{checkout.scope}/{folder}")
        decision.link("HAS_DECISION", package, place, inward=True, inferred="it lies in that folder")
    _add_people_and_tags(checkout, findings, file, record, decision, document)
    return decision


def _add_people_and_tags(
    checkout: Checkout, findings: Findings, file: str, record: Record, decision: Claim, document: Claim
) -> None:
    for name, (line, markdown) in record.fields.items():
        at = checkout.place(file, line)
        written = _undecorated(markdown)
        if name == "tags":
            for tag in re.split(r"[,;\n]| (?=#)", written):
                if not is_blank(tag):
                    decision.link("ABOUT", findings.topic(tag.strip(" #"), at), at)
        elif name in ("makers", "authors"):
            for text in split_people(written):
                if _NOBODY.fullmatch(text) or is_role(text):
                    findings.skip("deciders that name no person, such as groups and roles", f"{text} ({at})")
                elif name == "makers":
                    decision.link("MADE_BY", add_written_person(findings, text, at, checkout.scope), at)
                else:
                    add_written_person(findings, text, at, checkout.scope).link("AUTHORED", document, at)


def _undecorated(markdown: str) -> str:
    """Not by a Markdown parser, which would drop the address of a mailto link."""
    text = re.sub(r"\]\(mailto:([^()]*)\)", r" <\1>", re.sub(r"<br ?/?>", ",", markdown))
    return re.sub(r"\]\([^()]*\)|[\[\]*`]", "", text)


def _by_name(records: dict[str, Record]) -> dict[str | int, list[str]]:
    """The files that each number, stem, folder and title could mean."""
    named: dict[str | int, list[str]] = defaultdict(list)
    for file, record in records.items():
        path = PurePosixPath(file)
        own_folder = path.parent.name.lower() if _is_front_page(path) else None
        for name in {record.number, path.stem.lower(), own_folder, record.title.lower()}:
            if name is not None:
                named[name].append(file)
    return named


def _link_supersessions(
    checkout: Checkout, findings: Findings, records: dict[str, Record], decisions: dict[str, Claim]
) -> None:
    named = _by_name(records)
    statements = [(file, each, _targets(each, file, named)) for file in records for each in records[file].supersessions]
    partial = _partial_pairs(statements, records)
    for file, stated, named_files in statements:
        place = checkout.place(records[file].file, stated.line)
        others = [other for other in named_files if frozenset((file, other)) not in partial]
        if stated.is_partial or others != named_files:
            findings.skip("partial supersessions (both records stay in force)", place)
            if not others:
                continue
        known = [other for other in others if other in records]
        if (not known or known != others) and (stated.files or stated.numbers):
            findings.skip("supersessions whose other record was not found", place)
        if stated.is_passive or decisions[file].properties.get("status") not in ("proposed", "rejected"):
            _supersede(checkout, decisions, file, others, place, is_passive=stated.is_passive)
        elif others:
            findings.skip("supersessions by a decision that is not accepted", place)


def _partial_pairs(
    statements: list[tuple[str, Supersession, list[str]]], records: dict[str, Record]
) -> set[frozenset[str]]:
    """The pairs of which one supersedes only a part of the other. Either side may be the one that says so."""
    return {
        frozenset((file, other))
        for file, stated, others in statements
        for other in others
        if stated.is_partial or (stated.is_passive and records[file].status == PARTLY_SUPERSEDED)
    }


def _supersede(
    checkout: Checkout, decisions: dict[str, Claim], file: str, others: list[str], place: str, *, is_passive: bool
) -> None:
    for other in others:
        target = reference("Decision", f"file:{checkout.scope}/{other}")
        decisions[file].link("SUPERSEDES", target, place, inward=is_passive)
        if other in decisions:
            decisions[file if is_passive else other].properties["status"] = "superseded"


def _targets(stated: Supersession, file: str, named: dict[str | int, list[str]]) -> list[str]:
    """A link's target file decides. Without one, a number or a name must fit one record, the nearest first."""
    folder = posixpath.dirname(file)

    def only(name: str | int) -> list[str]:
        fitting = named.get(name, [])
        fitting = [each for each in fitting if posixpath.dirname(each) == folder] or fitting
        return fitting if len(fitting) == 1 else []

    found: list[str] = []
    for link in stated.files:
        target = unquote(re.split("[#?]", link)[0]).rstrip("/")
        path = posixpath.normpath(posixpath.join(folder, target))
        stem = re.sub(r"\.(?:md|markdown|mdx|html|rst|adoc|asciidoc)$", "", posixpath.basename(target).lower())
        if path in named.get(stem, ()):
            found.append(path)
        elif "://" not in target or ("/blob/" in target and f"/{folder}/" in target):
            # A cross-reference has only a number, and a record that was renamed keeps its own.
            rest = r"(?:[-_].*)?" if posixpath.dirname(path) == folder and not DATED_NAME.match(stem) else ""
            label = re.fullmatch(rf"(?:adr[-_ ]?)?(\d{{1,5}}){rest}", stem)
            found += (
                only(stem) or (label and only(int(label[1]))) or ([path] if path.lower().endswith(SUFFIXES) else [])
            )
    if not stated.files:
        found = only(stated.words.strip(" .`\"'").lower().removesuffix(".md"))
    found += [each for number in stated.numbers for each in only(number)]
    return [each for each in dict.fromkeys(found) if each != file]
