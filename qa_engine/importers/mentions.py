"""Links tickets, decisions, documents and threads to the known topics and projects that they name, in whole words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from qa_engine.graph.records import Edge, Node
from qa_engine.importers.markdown import MARKDOWN_SUFFIXES
from qa_engine.naming import join_words, words_of

LONGEST_MENTION = 6  # words

# Folders and labels have these names, but in a sentence they are just words.
EVERYDAY_WORDS = frozenset(
    """all and any api app apps assets base bin blocked bug bugs build change check client code common config content
    core data default demo dev dist doc docs documentation done duplicate enhancement error errors example examples
    feature features file files fix for general get help high images improvement index info internal invalid issue
    issues lib list low main make medium misc new not old open other out package packages page pages project public
    question random ready resources review run script scripts server service services set shared site source src start
    static support task team temp template templates test tests the time tmp todo tool tools type types update use user
    users util utils web work decision decisions adr architecture""".split()  # noqa: SIM905
)
_RELATIONSHIPS = {
    ("Ticket", "Topic"): "ABOUT",
    ("Decision", "Topic"): "ABOUT",
    ("Document", "Topic"): "ABOUT",
    ("ChatThread", "Topic"): "ABOUT",
    ("Document", "Project"): "REFERENCES",
    ("ChatThread", "Project"): "DISCUSSES",
    ("ChatThread", "Decision"): "DISCUSSES",
}
TYPES = tuple(sorted(set(_RELATIONSHIPS.values())))
MENTIONED = ("Topic", "Project", "Decision")
_NOT_PROSE = re.compile(r"(?<!\S)\S*(?:://|\w@\w)\S*")

Phrase = tuple[str, ...]


class Mentions:
    def __init__(self, nodes: Iterable[Node]) -> None:
        self._named: dict[Phrase, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for node in nodes:
            for label, phrase in phrases_of(node):
                self._named[phrase][label].add(node.id)
        self._first_words = {phrase[0] for phrase in self._named}

    def edges(self, node: Node, text: str) -> Iterator[Edge]:
        for where, words in _parts(node, text) if self._named else ():
            for phrase in _runs(words, self._first_words):
                for other_label, ids in sorted(self._named[phrase].items()) if phrase in self._named else ():
                    # A name that two projects share points at neither.
                    if len(ids) == 1 and (relationship := _RELATIONSHIPS.get((node.labels[0], other_label))):
                        how = f'its {where} says "{" ".join(phrase)}"'
                        yield Edge(
                            node.id, relationship, min(ids), {"source": node.properties["source"], "inferred": how}
                        )


def phrase_keys(node: Node, text: str) -> set[str]:
    """The key of every name that the node could mention."""
    return {join_words(phrase) for _, words in _parts(node, text) for phrase in _runs(words, set(words))}


def phrases_of(node: Node) -> Iterator[tuple[str, Phrase]]:
    """The ways to mention a node, each with the label that it has then."""
    if "pattern" in node.properties:
        return
    aliases = node.properties.get("aliases")
    for label in (label for label in MENTIONED if label in node.labels):
        for name in (node.properties.get("name", ""), *(aliases if isinstance(aliases, list) else ())):
            if _is_telling(words := tuple(words_of(str(name))), label):
                yield label, words


def _is_telling(words: Phrase, label: str) -> bool:
    if len(words) > 1:
        # "Use Postgres" is a decision's title, and also any sentence.
        return len(words) <= LONGEST_MENTION and (label != "Decision" or len(words) > 3 or words[-1].isdigit())
    if not words or label == "Decision" or words[0] in EVERYDAY_WORDS or words[0].isdigit():
        return False
    is_short_word = len(words[0]) < 3 and words[0].isascii() and words[0].isalpha()
    return not is_short_word or words[0] in ("ai", "ci", "db", "ml", "qa", "ui", "ux")


def _parts(node: Node, text: str) -> Iterator[tuple[str, list[str]]]:
    label, name = node.labels[0], node.properties["name"]
    # A thread's name is the start of its text, and a decision's document is named by its path.
    is_path = label == "Document" and (name == node.properties.get("path") or name.lower().endswith(MARKDOWN_SUFFIXES))
    title = "" if label == "ChatThread" or is_path else name
    for where, part in (("title", title), ("text", text), ("channel's name", node.properties.get("channel", ""))):
        yield where, words_of(_NOT_PROSE.sub(" ", part) if "://" in part or "@" in part else part)


def _runs(words: list[str], first_words: set[str]) -> Iterator[Phrase]:
    for at, word in enumerate(words):
        if word in first_words:
            for end in range(at + 1, min(at + LONGEST_MENTION, len(words)) + 1):
                yield tuple(words[at:end])
