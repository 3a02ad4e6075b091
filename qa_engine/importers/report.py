"""What an import did, or would do."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from qa_engine.graph.records import EdgeKey, Node
from qa_engine.importers.claims import Findings
from qa_engine.importers.history.differences import BulkPlan, Tally
from qa_engine.importers.identity import likely_duplicates
from qa_engine.importers.merging import JOINS
from qa_engine.importers.stored import Stored
from qa_engine.importers.sync import Plan
from qa_engine.marks import LEDGER, PART_MARK
from qa_engine.naming import words_of

MOST_EXAMPLES = 20
_NAMESAKES_EACH = 20  # looking one person up costs about as much as listing this many


@dataclass
class Counts:
    nodes: dict[str, int] = field(default_factory=dict)  # by label
    edges: dict[str, int] = field(default_factory=dict)  # by type
    examples: list[str] = field(default_factory=list)


@dataclass
class Skipped:
    reason: str
    count: int
    examples: list[str]


@dataclass
class ImportReport:
    tenant: str
    dry_run: bool
    sources: list[str]
    added: Counts
    updated: Counts
    removed: Counts
    skipped: list[Skipped]
    duplicates: list[list[str]]  # people who may be one person
    notes: list[str]
    questions: list[str] = field(default_factory=list)
    joined: list[str] = field(default_factory=list)  # the people whom this import joined on weaker evidence

    @property
    def changed(self) -> bool:
        return any(counts.nodes or counts.edges for counts in (self.added, self.updated, self.removed))


def changes_of(plan: Plan, bulk: BulkPlan, stored: Stored) -> tuple[Counts, Counts, Counts]:
    """What is added, updated and removed."""
    nodes = stored.nodes | plan.merged.nodes

    def name_of(node_id: str) -> str:
        return str(nodes[node_id].properties.get("name", node_id)) if node_id in nodes else node_id

    def counts(some_nodes: list[Node], keys: list[EdgeKey], in_bulk: Tally) -> Counts:
        examples = [f"{node.labels[0]} {node.properties['name']}" for node in some_nodes[:MOST_EXAMPLES]]
        for start, type_, end in keys[: MOST_EXAMPLES - len(examples)]:
            examples.append(f"{name_of(start)} -{type_}-> {name_of(end)}")
        by_label = Counter(node.labels[0] for node in some_nodes) + in_bulk.nodes
        by_type = Counter(key[1] for key in keys) + in_bulk.edges
        return Counts(dict(sorted(by_label.items())), dict(sorted(by_type.items())), examples)

    def differs(node: Node) -> bool:
        return {**node.properties, LEDGER: ""} != {**stored.nodes[node.id].properties, LEDGER: ""}

    return (
        counts(
            [node for node in plan.nodes if node.id not in stored.nodes],
            [edge.key for edge in plan.edges if edge.key not in plan.stored_edges],
            bulk.added,
        ),
        counts(
            [node for node in plan.nodes if node.id in stored.nodes and differs(node)],
            [edge.key for edge in plan.edges if edge.key in plan.stored_edges],
            bulk.updated,
        ),
        counts([stored.nodes[at] for at in sorted(plan.remove_nodes)], sorted(plan.remove_edges), bulk.removed),
    )


def skipped_by(sources: Sequence[Findings], plan: Plan) -> list[Skipped]:
    places: dict[str, dict[str, None]] = {}
    for source in sources:
        for reason, found in source.skipped.items():
            places.setdefault(reason, {}).update(dict.fromkeys(found))
    for reason, place in plan.merged.unlinked:
        places.setdefault(reason, {})[place] = None
    return [Skipped(reason, len(found), list(found)[:MOST_EXAMPLES]) for reason, found in sorted(places.items())]


def look_alikes(plan: Plan, stored: Stored, fresh: set[str]) -> list[list[str]]:
    """The sets of people who may be one, of whom this import speaks of at least one."""
    people = [plan.merged.nodes[at] for at in fresh if "Person" in plan.merged.nodes[at].labels]
    if len(people) * _NAMESAKES_EACH > stored.count("Person"):
        others = stored.outlines("Person") if people else []
    else:
        names = (name for each in people for name in (each.properties["name"], *each.properties.get("aliases", ())))
        forms = {form for name in names for form in _forms(words_of(name.lstrip("@").partition("@")[0]))}
        others = stored.outlines_having("_keys", forms) + stored.outlines_having("_words", forms)
    nodes = {node.id: node for node in others} | plan.merged.nodes
    alike = likely_duplicates(nodes[at] for at in nodes.keys() - set(plan.remove_nodes))
    return [list(map(_described, people)) for people in alike if any(each.id in fresh for each in people)]


def new_joins(plan: Plan, stored: Stored) -> list[str]:
    earlier = {
        line for node in stored.nodes.values() for line in node.properties.get(JOINS, ()) if "Person" in node.labels
    }
    return sorted(
        {line for node in plan.nodes if "Person" in node.labels for line in node.properties.get(JOINS, ())} - earlier
    )


def notes_on(plan: Plan, sources: Sequence[Findings], code_pages: dict[str, str], known: set[str]) -> list[str]:
    """`known` holds the origins and sources that the tenant had before."""
    return [
        *encoding_notes(code_pages),
        *(note for source in sources for note in source.notes),
        *_namesakes([source.name for source in sources if source.claims], known),
        *map(_why_kept, plan.kept[:MOST_EXAMPLES]),
    ]


def encoding_notes(code_pages: dict[str, str]) -> list[str]:
    by_encoding: dict[str, list[str]] = {}
    for file, encoding in code_pages.items():
        by_encoding.setdefault(encoding, []).append(file)
    return [_not_unicode(encoding, files) for encoding, files in by_encoding.items()]


def _forms(words: list[str]) -> set[str]:
    """Under which names or words of a name `likely_duplicates` could find a match: "aobi" may be Ada Obi."""
    if len(words) < 2:
        return {form for word in words for form in (word, word[1:]) if form}
    first, last = words[0], words[-1]
    return {"".join(words), first + last, last + first, first[0] + last, last}


def _not_unicode(encoding: str, files: list[str]) -> str:
    more = f" and {len(files) - 3:,} more" if len(files) > 3 else ""
    return f"Read as {encoding}: {', '.join(files[:3])}{more}. If letters look wrong, import again with --encoding."


def _described(person: Node) -> str:
    return (
        f"{person.properties['name']} ({person.properties.get('email') or person.properties.get('source', person.id)})"
    )


def _why_kept(node: Node) -> str:
    return f"{node.properties['name']} left its source. Its name is kept, as a memory or a loaded edge points at it."


def _namesakes(sources: list[str], origins: set[str]) -> list[str]:
    """A file or folder that was moved is a new source, and the old one's facts stay until they are removed."""
    earlier = sorted({origin.partition(PART_MARK)[0] for origin in origins})
    return [
        f"{old} came from another place. If this replaces it, run: qa import --remove {shlex.quote(old)}"
        for new in sources
        if "#" in new and new.partition(PART_MARK)[0] not in earlier
        for old in earlier
        if old.rpartition("#")[0] == new.rpartition("#")[0]
    ]
