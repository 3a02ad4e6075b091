"""The paths and packages that a prompt names, with who owns them and what was decided about them."""

import re
from dataclasses import dataclass, field

from qa_engine.graph.database import Tenant
from qa_engine.graph.fulltext.words import WEAK_TOKENS, tokens_of
from qa_engine.memory.entities import mentions
from qa_engine.memory.vocabulary import is_chore, is_common
from qa_engine.search.ranking import rank
from qa_engine.workspace.base import keys_of

MOST_SUBJECTS = 3
MOST_DECISIONS = 3
_READ = 600  # characters

_PATH = re.compile(
    r"(?<![\w:/.@-])(?:\./)?(@?[\w.-]+(?:/[\w.-]+)+|[\w-]{2,}\.[a-z]{1,4}|[\w-]+(?=/(?!\w)))(?![\w/-]\w)"
)
_CALLED_A_PLACE = re.compile(r" (?:package|folder|directory)\b")
_HAS_PLACES = "MATCH (n:Folder) RETURN 1 AS one LIMIT 1 UNION MATCH (n:File) RETURN 1 AS one LIMIT 1"
_NODES = "MATCH (n:Entity) WHERE n._k IN $keys WITH n"
_OWNERS = f"{_NODES} MATCH (n)<-[r:OWNS]-(owner) RETURN DISTINCT owner.name, r.source ORDER BY owner.name"
_IN_FORCE = "NOT coalesce(n.status, '') IN ['superseded', 'deprecated', 'withdrawn']"
# A repository's own decisions are all that there are, so they say nothing of one path.
_DECIDED = f"""MATCH (x:Entity) WHERE x._k IN $keys WITH x MATCH (x)<-[:CONTAINS*0..]-(p) WITH DISTINCT p
WHERE coalesce(p.kind, '') <> 'repository' MATCH (p)-[:HAS_DECISION]->(n) WITH DISTINCT n WHERE {_IN_FORCE}
RETURN n.name, n.status, n.source ORDER BY coalesce(n.date, '') DESC, n._id LIMIT {MOST_DECISIONS}"""
_NOTED = f"{_NODES} MATCH (n)<-[:ABOUT]-(m) RETURN m._id ORDER BY m.created DESC LIMIT 50"


@dataclass
class Subject:
    """`name` is as it is known in the graph, if it is."""

    name: str
    ids: list[str] = field(default_factory=list)
    path: str = ""
    owners: list[tuple[str, str | None]] = field(default_factory=list)  # and where that is stated
    decisions: list[tuple[str, str | None, str | None]] = field(default_factory=list)  # title, status and source
    memories: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        """Its own, and then those of the folders that hold it, nearest first."""
        parts = self.path.split("/")
        folders = ["/".join(parts[:depth]) + "/" * (depth == 1) for depth in range(len(parts), 0, -1)]
        return list(dict.fromkeys([self.name, *(folders if self.path else ())]))

    def is_named_in(self, text: str) -> bool:
        # "src/billing" is not named in "src/billing/tax.py".
        return any(re.search(rf"(?i)(?<![\w/.-]){re.escape(x)}(?![\w-]|/\w|\.\w)", text) for x in self.names)


def subjects_in(tenant: Tenant, words: str) -> list[Subject]:
    words = words[:_READ]
    typed = [path.rstrip(".") for path in dict.fromkeys(_PATH.findall(words))]
    found = _places(tenant, words) if tenant.read(_HAS_PLACES) else {}
    for path in (path for path in typed[:MOST_SUBJECTS] if not any(path in said for said in found)):
        found[path] = Subject(path, _rules_for(tenant, path) if "/" in path else [], path)
    for entity, said in mentions(tenant, _PATH.sub(",", words)):
        if entity.label == "Project" and not _is_everyday(" ".join(said)):
            found.setdefault(" ".join(said), Subject(entity.name, [entity.id]))
    subjects = list({each.name: each for each in found.values()}.values())[:MOST_SUBJECTS]
    for subject in subjects:
        _describe(tenant, subject)
    return subjects


def _places(tenant: Tenant, words: str) -> dict[str, Subject]:
    """A path must be written as one, or be called one. A package may also be called by its plain name."""
    from qa_engine.places.fitting import Closeness
    from qa_engine.places.matching import match_places

    found = {}
    for match in match_places(tenant, words, lambda run: not run.spelt_out).found:
        place, *others = match.places
        is_package = place.label == "Project" and not place.is_repository and not _is_everyday(match.run.text)
        is_path = place.label in ("Project", "Folder", "File") and (
            match.run.spelt_out or _CALLED_A_PLACE.match(words, match.run.end)
        )
        if (is_package or is_path) and not others and not match.outranked and match.closeness <= Closeness.ENDING:
            name = place.node.name if place.label == "Project" else place.path
            found[match.run.text] = Subject(name, [place.node.id], place.path)
    return found


def _rules_for(tenant: Tenant, path: str) -> list[str]:
    """Those that would decide a file that is yet to be added."""
    from qa_engine.places.rules import rules_for

    decided = rules_for(tenant, path)
    return decided[0].rules if len(decided) == 1 else []


def _is_everyday(name: str) -> bool:
    return all(is_common(token) or is_chore(token) or token in WEAK_TOKENS for token in tokens_of(name))


def _describe(tenant: Tenant, subject: Subject) -> None:
    if not subject.ids:
        return
    keys = {"keys": keys_of(subject.ids)}
    subject.owners = [(name, source) for name, source in tenant.read(_OWNERS, keys)]
    subject.memories = [memory_id for (memory_id,) in tenant.read(_NOTED, keys)]
    columns = ["n.name", "n.status", "n.source", "coalesce(n.text, n.rationale, '')"]
    schema, words = tenant.info().schema, " ".join(subject.names)
    hits = rank(tenant, schema, words, ["Decision"], where=_IN_FORCE, columns=columns)
    naming = [hit.values[:3] for hit in hits if subject.is_named_in(f"{hit.values[0]} {hit.values[3]}")]
    decisions = dict.fromkeys([*map(tuple, tenant.read(_DECIDED, keys)), *naming])
    subject.decisions = list(decisions)[:MOST_DECISIONS]
