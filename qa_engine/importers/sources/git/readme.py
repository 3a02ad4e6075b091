"""What a repository's README says that it is."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from qa_engine.importers.checkout import Checkout
from qa_engine.importers.claims import one_line
from qa_engine.importers.markdown import plain
from qa_engine.masking import mask_secrets
from qa_engine.naming import name_key

LONGEST_DESCRIPTION = 600

_README = re.compile(r"(?:\.github/|docs/)?readme(?:\.(?:md|markdown|mdx|rst|adoc|txt))?", re.IGNORECASE)
_NOT_PROSE = re.compile(r"(?ms)\A---\n.*?^---$|^(?:```|~~~).*?(?:^(?:```|~~~)|\Z)|<!--.*?(?:-->|\Z)")
_HEADING = re.compile(r"(?m)^(?:#{1,6}|=+) .*$|^.*\n[=~-]{3,} *$")
_LINK = re.compile(r"!?\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])|<a\b.{0,300}?</a>|<[^<>]*>", re.DOTALL)
_ITEM = re.compile(r"(?m)^ *(?:[-*+]|\d+\.) ")
_DEFINITION = re.compile(
    r"(?P<subject>[^.!?:]{1,60}?) (?:is (?:an?|the|where)|are (?:an?|the)|provides|contains|holds|hosts|implements)\b"
)
_ITSELF = re.compile(r"This (?:is the repo|(?:repo|repository|monorepo|project) (?:is|provides|holds))")
_ASIDE = re.compile(
    r"\W*(?:note|warning|important|caution|please|see|learn|read|check|visit|join|to|for|if|then|you|we are|we're"
    r"|(?:\w+ )?documentation (?:can|is)|this (?:functionality|distribution|feature|branch))\b",
    re.IGNORECASE,
)
_READ_CHARACTERS = 16_384
_READ_PARAGRAPHS = 5
_FEWEST_WORDS = 3


def description_of(checkout: Checkout) -> str:
    readmes = sorted(filter(_README.fullmatch, checkout.blobs), key=lambda file: ("/" in file, file))
    texts = [text for _, text in checkout.texts(readmes[:1])]
    return one_line(mask_secrets(description_in(texts[0], checkout.name)), LONGEST_DESCRIPTION) if texts else ""


def description_in(readme: str, name: str) -> str:
    """The first paragraph. If that is a notice or an instruction, an early one that defines the repository."""
    paragraphs = list(islice(_paragraphs(readme[:_READ_CHARACTERS]), _READ_PARAGRAPHS))
    if paragraphs and not _ASIDE.match(paragraphs[0]):
        return paragraphs[0]
    return next((paragraph for paragraph in paragraphs[1:] if _defines(paragraph, name)), "")


def _defines(paragraph: str, name: str) -> bool:
    found = _DEFINITION.match(paragraph)
    is_named = found is not None and name_key(found["subject"]).endswith(name_key(name))
    return is_named or _ITSELF.match(paragraph) is not None


def _paragraphs(readme: str) -> Iterator[str]:
    """Those that are sentences, and not rows of badges or links."""
    prose = _HEADING.sub("", _NOT_PROSE.sub("", readme))
    for paragraph, following in pairwise([*map(str.strip, re.split(r"\n\s*\n", prose)), ""]):
        is_sentence = re.match(r"[\w`]|\*+\w|\[[^!]|<p", paragraph) is not None
        if is_sentence and len(re.findall(r"[^\W\d]{2,}", _LINK.sub("", paragraph))) >= _FEWEST_WORDS:
            # The definition of a link by reference lies elsewhere in the page.
            unlinked = re.sub(r"\[([^\[\]]+)\]\[[^\[\]]*\]", r"\1", _completed(paragraph, following))
            yield plain(re.sub(r"</?\w[^<>]*>", " ", unlinked))


def _completed(paragraph: str, following: str) -> str:
    """A sentence that ends in a colon takes in the list that it leads to, or else is left out."""
    if not paragraph.endswith(":"):
        return paragraph
    before, *items = _ITEM.split(following)
    if items and not before:
        return f"{paragraph} {'; '.join(item.strip().removesuffix('.') for item in items)}."
    return "".join(re.split(r"(?<=[.!?])(?=\s)", paragraph)[:-1])
