"""The pages of a checkout or of any folder, whole: Markdown, MDX, reStructuredText, AsciiDoc and plain text."""

import re
from collections.abc import Iterator
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.graph.fulltext.sections import markup_of, outline
from qa_engine.importers.checkout import Checkout
from qa_engine.importers.claims import Findings, Options, reference
from qa_engine.importers.files import is_foreign
from qa_engine.importers.sources.documents.pages import gist, is_writing, tags_of

_KINDS = {
    "readme": r"(?:^|/)readme[^/]*$",
    "runbook": r"(?:run|play)[-_]?book",
    "postmortem": r"post[-_]?mortem",
    "design": r"design|rfc",
}
_WITHOUT_SUFFIX = re.compile(
    r"(?:^|/)(?:README|CONTRIBUTING|CHANGELOG|CHANGES|NEWS|INSTALL|HACKING|TODO|SECURITY|SUPPORT|GOVERNANCE|FAQ"
    r"|RELEASING|UPGRADING)$|^LICEN[CS]E$"
)
# Lists and programs that are saved as text, and the same licence once more for each package.
_NO_PAGE = re.compile(
    r"(?:^|/)(?:[^/]*(?:requirements|constraints)[^/]*|cmakelists|robots)\.txt$|/(?:licen[cs]e|notice|copying)[^/]*$"
    r"|(?:^|/)(?:tests?|fixtures?|__snapshots__)/.*\.txt$",
    re.IGNORECASE,
)
# These hidden folders hold the repository's own policies and the notes on its pipelines, besides forms to fill in.
_FORGE_PAGE = re.compile(r"\.(?:github|gitlab|circleci|buildkite|devcontainer)/(?!.*(?:template|node_modules)).+", re.I)


def is_document(path: str) -> bool:
    """By its path in a repository or folder."""
    if markup_of(path) is None and not _WITHOUT_SUFFIX.search(path):
        return False
    return not _NO_PAGE.search(path) and (not is_foreign(path) or _FORGE_PAGE.fullmatch(path) is not None)


def read(path: Path, options: Options) -> Findings:
    checkout = Checkout(path, options)
    findings = checkout.findings("documents")
    files = _files(checkout)
    for done, (file, text) in enumerate(_texts(checkout, files, findings, options)):
        options.progress("Reading documents", done, len(files))
        if not text.strip():
            findings.skip("empty pages", checkout.place(file))
        elif markup_of(file) == "plain" and checkout.is_git and file != checkout.prefix and not is_writing(text):
            findings.skip("text files that hold data, not prose", checkout.place(file))
        else:
            _add_page(checkout, findings, file, text, _key(checkout, file) in options.inputs.decisions)
    return findings


def _files(checkout: Checkout) -> list[str]:
    if not checkout.given.is_dir():
        return [checkout.prefix]
    return [file for file in (checkout.tracked if _is_whole(checkout) else checkout.files) if is_document(file)]


def _is_whole(checkout: Checkout) -> bool:
    """A whole checkout is read as it is at HEAD, like its history. Anything else is read as it is on disk."""
    return bool(checkout.head) and not checkout.prefix


def _texts(checkout: Checkout, files: list[str], findings: Findings, options: Options) -> Iterator[tuple[str, str]]:
    """What a page gave before is kept while it is unchanged, or cannot be read."""
    for file in files:
        if options.settled and checkout.root / file in options.settled:
            findings.keep(file)
            continue
        findings.enter(file)
        options.inputs.use([checkout.root / file])
        try:
            if _is_whole(checkout):
                if file in checkout.blobs:  # or it is a link, to a page that is read under its own name
                    yield file, options.inputs.decode(checkout.content(file), checkout.place(file))
            elif checkout.can_read(file, findings):
                yield file, checkout.read(file)
        except InputError as error:
            if file == checkout.prefix:
                raise
            findings.unread.add(findings.origin)
            findings.skip("pages that cannot be read (what they gave before is kept)", str(error))


def _key(checkout: Checkout, file: str) -> str:
    return f"file:{checkout.scope}/{file}"


def _add_page(checkout: Checkout, findings: Findings, file: str, text: str, is_record: bool) -> None:
    """A decision record's title and text are its decision's, so that they mean the decision alone."""
    place, markup = checkout.place(file), markup_of(file) or "plain"
    title, headings = outline(text, markup)
    document = findings.add(
        "Document",
        title if title and not is_record else file,
        place,
        keys=[_key(checkout, file)],
        aliases=[file],
        kind=next((kind for kind, words in _KINDS.items() if re.search(words, file, re.IGNORECASE)), None),
        path=file,
        repository=checkout.name,
        url=checkout.url(file),
    )
    if not is_record:
        document.say(text, gist=gist(file, text, headings))
    for tag in tags_of(text):
        document.link("ABOUT", findings.topic(tag, place), place)
    folders = file.split("/")[:-1]
    homes = [f"folder:{checkout.scope}/{'/'.join(folders[:depth])}" for depth in range(1, len(folders) + 1)]
    for home in (f"repository:{checkout.scope}", *homes):
        document.link("REFERENCES", reference("Project", home), place, inferred="it lies in that folder")
