"""Recall: word search, widened one hop through the graph, with the path to each hit."""

from dataclasses import dataclass, field
from typing import Any

from qa_engine.answer import Answer, Item
from qa_engine.graph.database import Tenant
from qa_engine.memory.entities import Mention, mentions
from qa_engine.memory.lineage import Lineage, Link
from qa_engine.memory.results import Ref
from qa_engine.memory.search import CANDIDATE_COLUMNS, COMMON_FROM, Candidate, Ranking, View
from qa_engine.memory.terms import Term, terms_of
from qa_engine.memory.views import Memory, present, read_memories
from qa_engine.naming import name_key, node_key, search_text, search_words
from qa_engine.workspace.base import Workspace, keys_of
from qa_engine.workspace.trace import Trace

# What a word is worth to a memory that reaches it only through a related entity, or through a version it replaced.
RELATED_SHARE = 0.5
REPLACED_SHARE = 0.9
MOST_ENTITIES = 4
MOST_NEIGHBOURS = 8
# An entity with more memories than this says little about any one of them.
HUB_FROM = 200
WORDS_NAMING_ENTITIES = 1_000  # characters

# In these, VISIBLE stands for the view's condition.
_BEST_ABOUT_N = """MATCH (n)<-[:ABOUT]-(m) WITH n, m, note WHERE m._label = 'Memory' AND VISIBLE
WITH n, m, note ORDER BY size([word IN $words WHERE m._text CONTAINS word]) DESC, m.created DESC, n._id LIMIT $most"""
_ROWS = f"{_BEST_ABOUT_N}\nRETURN {CANDIDATE_COLUMNS}, n._id, n._label, n.name, note"
# indegree() would count all of a hub's edges, which takes longer than the rest of a recall.
_NO_HUB = f"""CALL {{ WITH n MATCH (n)<-[:ABOUT]-(x) WITH x LIMIT {HUB_FROM} RETURN count(x) AS memories }}
WITH n, note, memories WHERE memories < {HUB_FROM}"""
_ABOUT = f"MATCH (n:Entity {{_k: $entity}}) WITH n, null AS note {_ROWS}"
_RELATED = f"""MATCH (e:Entity {{_k: $entity}}) WITH e MATCH (e)-[r:RELATED_TO]-(near)
WITH near, startNode(r) = e AS outward ORDER BY r.weight DESC, near._id LIMIT {MOST_NEIGHBOURS}
WITH near AS n, outward AS note {_NO_HUB} {_ROWS}"""
_SIBLINGS = f"""MATCH (hit:Entity {{_k: $hit}}) WITH hit MATCH (hit)-[:ABOUT]->(n)
WITH n, hit.name AS note {_NO_HUB} {_ROWS}"""
_BY_ID = f"MATCH (m:Entity) WHERE m._k IN $keys RETURN {CANDIDATE_COLUMNS}"


@dataclass(slots=True)
class Route:
    """How a memory was reached, where its own words were not the whole way."""

    via: str = "words"
    subjects: list[Ref] = field(default_factory=list)
    edges: list[tuple[Ref, str, Ref]] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)


@dataclass(slots=True)
class Hit:
    search: "TenantSearch"
    candidate: Candidate
    chain: str  # the newest memory of its chain, when history is asked for


class TenantSearch:
    def __init__(self, tenant: Tenant, words: str, view: View, limit: int, trace: Trace) -> None:
        self.tenant, self.view, self.limit, self.trace = tenant, view, limit, trace
        self.mentions = mentions(tenant, words[:WORDS_NAMING_ENTITIES], trace, loose=True)[:MOST_ENTITIES]
        self.ranking = Ranking(tenant, terms_of(words), ["Memory"], trace)
        self.routes: dict[str, Route] = {}

    def hits(self) -> list[Hit]:
        self.ranking.find_rare()
        for mention in self.mentions:
            self._add_about(mention)
        self.ranking.find_common(self.limit, self.view)
        for mention in self.mentions:
            self._add_related(mention)
        if not self.mentions:
            self._add_siblings()
        chains = self._add_history() if self.view.history else {}
        if not self.view.history:
            self._add_successors()
        return [Hit(self, each, chains.get(each.id, each.id)) for each in self.ranking.best(self.view)]

    def _terms(self, mention: Mention) -> list[Term]:
        tokens = {*search_words(" ".join(mention.words)), *search_words("".join(mention.words))}
        return [term for term in self.ranking.weights if tokens.issuperset(term.tokens)]

    def _hop(self, cypher: str, **anchor: str) -> list[list[Any]]:
        words = [" ".join(term.tokens) for term in self.ranking.weights]
        parameters = {**anchor, "words": words, "most": 2 * self.limit, **self.view.parameters}
        return self.trace.read(self.tenant, cypher.replace("VISIBLE", self.view.condition), parameters)

    def _is_common(self, terms: list[Term]) -> bool:
        return all(self.ranking.counts.get(term, COMMON_FROM) >= COMMON_FROM for term in terms)

    def _add_about(self, mention: Mention) -> None:
        """A memory's search text holds its subjects' names, so this is for an alias or a subject since renamed."""
        terms = self._terms(mention)
        by_own_name = name_key(mention.entity.name) == name_key(" ".join(mention.words))
        if by_own_name and all(self.ranking.counts.get(term) for term in terms):
            return
        for row in self._hop(_ABOUT, entity=node_key(mention.entity.id)):
            self.ranking.grant(self.ranking.add(row), terms, 1.0)

    def _add_related(self, mention: Mention) -> None:
        terms = self._terms(mention)
        if self._is_common(terms):
            return
        ceiling = sum(w * (RELATED_SHARE if term in terms else 1) for term, w in self.ranking.weights.items())
        if not self.ranking.could_place(ceiling, self.limit, self.view):
            return
        for *row, near_id, label, name, outward in self._hop(_RELATED, entity=node_key(mention.entity.id)):
            candidate, near = self.ranking.add(row), Ref(near_id, label, name)
            if self.ranking.grant(candidate, terms, RELATED_SHARE):
                route = self._route(candidate, "related")
                route.subjects.append(near)
                route.edges.append(
                    (mention.entity, "RELATED_TO", near) if outward else (near, "RELATED_TO", mention.entity)
                )

    def _add_siblings(self) -> None:
        """When the words name no entity, the best hit's subjects stand in for one, if it holds most of the words."""
        best = self.ranking.best(self.view)
        if not best or len(best) >= self.limit or self.ranking.coverage(best[0]) < 0.5:
            return
        hit = best[0]
        # A key or a number asks for the memories that hold it, not for their neighbours.
        terms = [term for term in hit.credit if term.word.isalpha() and not term.weak]
        if len(terms) == len(self.ranking.strong):
            return  # the words are all accounted for
        for *row, near_id, label, name, hit_text in self._hop(_SIBLINGS, hit=node_key(hit.id)):
            candidate, near = self.ranking.add(row), Ref(near_id, label, name)
            if self.ranking.grant(candidate, terms, RELATED_SHARE):
                route = self._route(candidate, "related")
                route.subjects.append(near)
                route.edges.append((Ref(hit.id, "Memory", hit_text), "ABOUT", near))

    def _add_successors(self) -> None:
        """Words that fit a replaced memory lead to what replaced it."""
        replaced = [each for each in self.ranking.best(View(True, self.view.as_of)) if not self.view.shows(each)]
        if not replaced or not self.ranking.could_place(replaced[0].score * REPLACED_SHARE, self.limit, self.view):
            return
        replaced = replaced[: self.limit]
        lineage = Lineage(self.tenant, [each.id for each in replaced], self.trace)
        as_of = self.view.as_of
        chains = [[k for k in lineage.onward(each.id) if not as_of or str(k.at or "") <= as_of] for each in replaced]
        self._fetch([chain[-1].new.id for chain in chains if chain])
        for old, chain in zip(replaced, chains, strict=True):
            if chain and (successor := self.ranking.candidates.get(chain[-1].new.id)):
                self._inherit(successor, old, chain)

    def _add_history(self) -> dict[str, str]:
        """Brings in every version of each hit, and returns the newest version of each."""
        seeds = self.ranking.best(self.view)[: self.limit]
        lineage = Lineage(self.tenant, [each.id for each in seeds], self.trace, whole=True)
        heads: dict[str, str] = {}
        for seed in seeds:
            if seed.id in heads:
                continue
            head = heads[seed.id] = lineage.head(seed.id)
            family = lineage.family(seed.id)
            heads |= {member: head for member, _, _ in family}
            family = family[: self.limit]
            self._fetch([member for member, _, _ in family])
            paths: dict[str, list[Link]] = {seed.id: []}
            for member, previous, link in family:
                paths[member] = [*paths[previous], link]
                self._route(seed, None).links += [link] if previous == seed.id else []
                if candidate := self.ranking.candidates.get(member):
                    self._inherit(candidate, seed, paths[member])
                    self._route(candidate, None).links.append(link)
        return heads

    def _fetch(self, ids: list[str]) -> None:
        missing = sorted(set(ids) - self.ranking.candidates.keys())
        for row in self.trace.read(self.tenant, _BY_ID, {"keys": keys_of(missing)}) if missing else []:
            self.ranking.add(row)

    def _inherit(self, heir: Candidate, other: Candidate, links: list[Link]) -> None:
        had_words = heir.score > 0
        gains = [self.ranking.grant(heir, [term], share * REPLACED_SHARE) for term, share in other.credit.items()]
        if any(gains):
            route = self._route(heir, None if had_words else "supersedes")
            route.links += links
            if other.id in self.routes:
                version = links[0].old if links[0].old.id == other.id else links[0].new
                route.edges += [(version, "ABOUT", subject) for subject in self.routes[other.id].subjects]
                route.edges += self.routes[other.id].edges

    def _route(self, candidate: Candidate, via: str | None) -> Route:
        route = self.routes.setdefault(candidate.id, Route())
        route.via = via or route.via
        return route

    def item(self, candidate: Candidate, memory: Memory) -> Item:
        route = self.routes.get(candidate.id) or Route()
        path = memory.path()
        named = {mention.entity for mention in self.mentions}
        needles = [term.needle for term in candidate.credit if not term.weak]
        subjects = [e for e in memory.about if e in named or any(n in _searched(e.name) for n in needles)]
        for entity in (*subjects, *route.subjects):
            memory.add_subject(path, entity)
        for link in route.links:
            path.link(link)
        for start, kind, end in route.edges:
            path.edge(start, kind, end)
        via = route.via
        names = "".join(_searched(entity.name) for entity in subjects)
        if via == "words" and subjects and all(candidate.text.count(n) <= names.count(n) for n in needles):
            via = "about"
        matched, coverage = list(self.ranking.matched(candidate)), self.ranking.coverage(candidate)
        return memory.item(self.tenant, path, via=via, matched=matched, coverage=coverage, score=candidate.score)


def _searched(name: str) -> str:
    return f" {search_text(name)} "


def recall(workspace: Workspace, words: str, view: View, limit: int, include_global: bool) -> Answer:
    trace = Trace()
    tenants = workspace.with_global(include_global)
    searches = [TenantSearch(tenant, words, view, limit, trace) for tenant in tenants]
    hits = [hit for search in searches for hit in search.hits()]
    # The sort is stable, so among equals a project's own memory comes before a global one.
    hits.sort(key=lambda hit: -hit.search.ranking.coverage(hit.candidate) if len(searches) > 1 else 0)
    shown = _in_order(hits[:limit]) if view.history else hits[:limit]
    memories = {
        search: read_memories(search.tenant, [hit.candidate.id for hit in shown if hit.search is search], trace)
        for search in searches
    }
    items = [
        hit.search.item(hit.candidate, memory)
        for hit in shown
        if (memory := memories[hit.search].get(hit.candidate.id))
    ]
    terms = [term.word for term in terms_of(words) if not term.weak]
    return Answer(
        question=words,
        status="answered" if items else "no_evidence",
        text=_text(items, terms) if tenants else f"Nothing is remembered. {workspace.absence}",
        reading=_reading(terms, view),
        answers=items,
        total=len(hits) if items else 0,
        cypher=trace.cypher,
        parameters=trace.parameters,
        synthetic=bool(items) and tenants[0].info().synthetic,
    )


def _in_order(hits: list[Hit]) -> list[Hit]:
    """Chains in the order of their best hit, and each chain oldest first."""
    places: dict[str, int] = {}
    for hit in hits:
        places.setdefault(hit.chain, len(places))
    return sorted(hits, key=lambda hit: (places[hit.chain], hit.candidate.created))


def _quoted(words: list[str]) -> str:
    return ", ".join(f"“{word}”" for word in words[:8]) + (" and other words" if len(words) > 8 else "")


def _text(items: list[Item], terms: list[str]) -> str:
    if not items:
        return f"No memory matches {_quoted(terms)}." if terms else "There is no word here to search memory for."
    matched = {word for item in items for word in (item.details or {})["matched"]}
    missed = [word for word in terms if word not in matched]
    return present(items) + (f" Nothing here mentions {_quoted(missed)}." if missed else "")


def _reading(terms: list[str], view: View) -> str:
    kind = "memories, with their history," if view.history else "memories" if view.as_of else "current memories"
    return f"{kind} that match {_quoted(terms) or 'nothing'}" + (f", as of {view.as_of}" if view.as_of else "")
