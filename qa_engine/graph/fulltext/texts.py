"""What of a node is searched."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from qa_engine.graph.fulltext.sections import Markup, markup_of
from qa_engine.graph.records import Node
from qa_engine.graph.storage.stored import as_list, name_of
from qa_engine.marks import whole_text
from qa_engine.schema import Schema

# A shelf is the texts of one label. Changelogs have their own, or they would crowd out the pages that explain things.
CHANGELOG = "changelog"
# The properties that hold a built-in label's prose, where no import has given the node a whole text.
_PROSE = {
    "Document": ("text",),
    "Decision": ("text", "rationale"),
    "Ticket": ("text", "description"),
    "PullRequest": ("text", "description"),
    "ChatThread": ("text",),
    "Project": ("description",),
    "Commit": ("message",),
}
_CHANGELOG_NAME = re.compile(
    r"(?:^|/)(?:change-?logs?|changes|history|news|release[-_]?notes)(?:[./]|[-_]v?\d|$)", re.IGNORECASE
)
_FILE_NAME = re.compile(r"(?:(?:^|/)(?:readme|_?index))?(?:\.[a-z]+)*$", re.IGNORECASE)


class Text(NamedTuple):
    """All that the index takes from a node, so that a change to anything else costs nothing."""

    shelf: str
    body: str
    markup: Markup | None = None  # None where the body is not a file's
    names: str = ""  # these words count for each of its passages
    title: str = ""
    path: str = ""
    repository: str = ""
    status: str = ""


def quoted_shelves(schema: Schema) -> list[str]:
    """Those whose words are the organisation's own, which memories and lessons are not."""
    labels = [name for name, label in schema.labels.items() if name in _PROSE or label.search]
    return [CHANGELOG, *(name for name in labels if name in _PROSE or name not in schema.builtin_labels)]


def bare_path(path: str) -> str:
    """
    >>> bare_path("docs/keys.html.md.erb"), bare_path("sdk/README.md")
    ('docs/keys', 'sdk')
    """
    return _FILE_NAME.sub("", path)


def text_of(node: Node, schema: Schema) -> Text | None:
    """None for a node that is not searched."""
    for label in node.labels:
        if label in schema.labels and (searched := schema.labels[label].search):
            values = [str(value) for key in searched for value in as_list(node.properties.get(key)) if value]
            return Text(label, "\n".join(values)) if values else None
        if label in _PROSE and label in schema.labels:
            return _built_in(node, label, name_of(node, schema) or "")
    return None


def _built_in(node: Node, label: str, name: str) -> Text | None:
    stated = defaultdict(str, {key: value for key, value in node.properties.items() if isinstance(value, str)})
    prose = next((stated[key] for key in _PROSE[label] if stated[key]), "")
    if label == "Commit":
        # A bot's message is another project's release notes.
        return Text(label, name if node.properties.get("automated") or not prose else f"{name}\n\n{prose}")
    if label == "Project":
        # A repository's description is its README's first paragraph, which is found there.
        is_own = prose and stated["kind"] != "repository"
        return Text(label, prose, None, name, name, stated["manifest"], stated["repository"]) if is_own else None
    return _written(node, label, name, stated, prose)


def _written(node: Node, label: str, name: str, stated: Mapping[str, str], prose: str) -> Text | None:
    """Of a page, a ticket or a thread."""
    path, repository, is_page = stated["path"], stated["repository"], label in ("Document", "Decision")
    whole = whole_text(node.properties) or stated["text"]
    aliases = " ".join(str(alias) for alias in as_list(node.properties.get("aliases") or []) if alias != path)
    status = stated["status"] if label == "Decision" else ""
    if path and is_page and whole:
        names = f"{name} {aliases} {bare_path(path)}"
        return Text(_shelf(label, path), whole, markup_of(path) or "plain", names, name, path, repository, status)
    if path and is_page:
        return None if label == "Document" else Text(label, prose or name, None, name, name, "", repository, status)
    # The release kept only a page's gist, which is not its words, and a thread's name is the start of its text.
    body = prose if is_page else whole or prose
    names = aliases if label == "ChatThread" or not body else f"{name} {aliases}"
    return Text(label, body or name, None, names, name, "", repository, status)


def _shelf(label: str, path: str) -> str:
    return CHANGELOG if label == "Document" and _CHANGELOG_NAME.search(path) else label
