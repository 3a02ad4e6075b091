"""Questions to try, about what an import has just brought."""

from collections import Counter
from collections.abc import Callable, Iterator

from qa_engine.graph.records import Node
from qa_engine.importers.mentions import EVERYDAY_WORDS
from qa_engine.importers.merging import Merged

WANTED = 3
TRIES_PER_FORM = 3

# A relationship, whether the question names its end rather than its start, and the question.
_FORMS = (
    ("OWNS", True, "Who owns {}?"),
    ("DOCUMENTED_IN", False, "Why did we decide {}?"),
    ("COMMITTED_TO", True, "Who knows about {}?"),
    ("SUPERSEDES", True, "What replaced {}?"),
    ("DEPENDS_ON", True, "What depends on {}?"),
    ("MEMBER_OF", True, "Who is in {}?"),
    ("REPORTS_TO", True, "Who reports to {}?"),
    ("MADE_BY", False, "Who decided {}?"),
    ("ASSIGNED_TO", True, "Which tickets are assigned to {}?"),
    ("ASSIGNED_TO", False, "Who is assigned to {}?"),
    ("BLOCKS", True, "What blocks {}?"),
    ("PARTICIPATED_IN", False, "Which threads did {} participate in?"),
    ("PARTICIPATED_IN", True, "Who participated in {}?"),
    ("WORKS_ON", True, "Who works on {}?"),
    ("FOR_PROJECT", True, "Which tickets are for {}?"),
    ("LEADS", True, "Who leads {}?"),
    ("OWNS", False, "What does {} own?"),
    ("ABOUT", False, "Which topics is {} about?"),
)
_PLURALS = {"Person": "people", "ChatThread": "threads", "Library": "libraries", "Rule": "ownership rules"}


def questions_to_try(merged: Merged, fresh: set[str], is_answered: Callable[[str], bool]) -> list[str]:
    """`fresh` holds the ids of the nodes that this import's sources speak of."""
    found: list[str] = []
    for candidates in _candidates(merged, fresh):
        found += [question] if (question := next(filter(is_answered, candidates), None)) else []
        if len(found) == WANTED:
            break
    return found


def _candidates(merged: Merged, fresh: set[str]) -> Iterator[list[str]]:
    repositories = {node.properties["name"] for node in merged.nodes.values() if "top_level" in node.properties}
    yield from _about_history(merged, fresh)
    for relationship, names_end, form in _FORMS:
        uses = Counter(
            end if names_end else start
            for start, type_, end in merged.edges
            if type_ == relationship and start in fresh and end in fresh
        )
        nodes = [merged.nodes[at] for at in uses]
        nodes.sort(key=lambda node: (_is_dull(node, repositories), -uses[node.id], node.id))
        yield [form.format(name) for node in nodes[:TRIES_PER_FORM] if (name := _spoken(node))]
    firsts = {merged.nodes[at].labels[0]: merged.nodes[at] for at in sorted(fresh, reverse=True)}
    for label, _ in Counter(merged.nodes[at].labels[0] for at in sorted(fresh)).most_common():
        node = firsts[label]
        plural = _PLURALS.get(label, label.lower() + "s")
        yield [f"How many {plural} are there?"]
        yield [f"Tell me about {name}"] if (name := _spoken(node)) else []
        yield [f"List all {plural}"]


def _about_history(merged: Merged, fresh: set[str]) -> Iterator[list[str]]:
    """Of a checkout's most needed packages, or else of the checkout."""
    nodes = [merged.nodes[at] for at in sorted(fresh)]
    if checkouts := [node for node in nodes if "head" in node.properties]:
        needed = Counter(end for _, type_, end in merged.edges if type_ == "DEPENDS_ON")
        packages = sorted((node for node in nodes if "manifest" in node.properties), key=lambda node: -needed[node.id])
        names = list(filter(None, map(_spoken, [*packages[: TRIES_PER_FORM - 1], checkouts[0]])))
        yield [f"Who knows about {name}?" for name in names]
        yield [f"Who last changed {name}?" for name in names]


def _is_dull(node: Node, repositories: set[str]) -> tuple[bool, bool, bool]:
    name = node.properties["name"]
    is_everyday = name.rpartition("/")[2].lower() in EVERYDAY_WORDS or name in repositories
    return not _spoken(node), "pattern" in node.properties, is_everyday or node.properties.get("status") == "rejected"


def _spoken(node: Node) -> str:
    """How a question names the node, or "" if it has no name that is easy to type."""
    name: str = node.properties["name"]
    label, aliases = node.labels[0], node.properties.get("aliases", [])
    if "pattern" in node.properties:
        return name.strip("/") if "/" in name.strip("/") and not set(name) & set("*?!\\[") else ""
    if label in ("Ticket", "Decision") and aliases and aliases[0][-1].isdigit():
        return str(aliases[0])
    if len(name) > 70 or set(name) & set('"`$\\!…'):
        return ""
    return f'"{name}"' if label in ("Decision", "Document", "Ticket", "ChatThread") else name
