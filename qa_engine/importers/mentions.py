"""Links tickets, decisions, documents and threads to the known topics and projects that they name, in whole words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from qa_engine.graph.records import Edge, Node
from qa_engine.importers.markdown import MARKDOWN_SUFFIXES
from qa_engine.naming import words_of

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
_NOT_PROSE = re.compile(r"(?<!\S)\S*(?:://|\w@\w)\S*")

Phrase = tuple[str, ...]


class Mentions:
    def __init__(self, nodes: Iterable[Node]) -> None:
        self._named: dict[Phrase, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for node in nodes:
            for label in {"Topic", "Project", "Decision"}.intersection(node.labels):
                for phrase in _phrases(node, label):
                    self._named[phrase][label].add(node.id)
        self._first_words = {phrase[0] for phrase in self._named}

    def edges(self, node: Node, text: str) -> Iterator[Edge]:
        label, properties = node.labels[0], node.properties
        if (label, "Topic") not in _RELATIONSHIPS:
            return
        # A thread's name is the start of its text, and a decision's document is named by its path.
        is_path = label == "Document" and properties["name"].lower().endswith(MARKDOWN_SUFFIXES)
        title = "" if label == "ChatThread" or is_path else properties["name"]
        for where, words in (("title", title), ("text", text), ("channel's name", properties.get("channel", ""))):
            for phrase in self._found_in(words):
                for other_label, ids in self._named[phrase].items():
                    # A name that two projects share points at neither.
                    if len(ids) == 1 and (relationship := _RELATIONSHIPS.get((label, other_label))):
                        stated = {"source": properties["source"], "inferred": f'its {where} says "{" ".join(phrase)}"'}
                        yield Edge(node.id, relationship, next(iter(ids)), stated)

    def _found_in(self, text: str) -> Iterator[Phrase]:
        words = words_of(_NOT_PROSE.sub(" ", text) if "://" in text or "@" in text else text)
        for at, word in enumerate(words):
            if word in self._first_words:
                for end in range(at + 1, min(at + LONGEST_MENTION, len(words)) + 1):
                    if (phrase := tuple(words[at:end])) in self._named:
                        yield phrase


def _phrases(node: Node, label: str) -> Iterator[Phrase]:
    if "pattern" in node.properties:
        return
    name, aliases = str(node.properties["name"]), node.properties.get("aliases")
    names = [name, *map(str, aliases if isinstance(aliases, list) else ())]
    if node.properties.get("kind") == "folder":
        names.append(name.rpartition("/")[2])
    for each in names:
        words = tuple(words_of(each))
        if len(words) > 1:
            # "Use Postgres" is a decision's title, and also any sentence.
            if label != "Decision" or len(words) > 3 or words[-1].isdigit():
                yield words
        elif words and label != "Decision" and words[0] not in EVERYDAY_WORDS and not words[0].isdigit():
            is_short_word = len(words[0]) < 3 and words[0].isascii() and words[0].isalpha()
            if not is_short_word or words[0] in ("ai", "ci", "db", "ml", "qa", "ui", "ux"):
                yield words
