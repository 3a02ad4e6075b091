"""Recall: word search, widened one hop through the graph and then by meaning, with the path to each hit."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from qa_engine.answer import Answer, Item
from qa_engine.graph.database import Tenant
from qa_engine.graph.fulltext.words import terms_of, tokens_of
from qa_engine.memory import surroundings
from qa_engine.memory.entities import Mention, mentions
from qa_engine.memory.lineage import Lineage, Link
from qa_engine.memory.meaning import Meaning
from qa_engine.memory.results import Ref
from qa_engine.memory.scoring import CANDIDATE_COLUMNS, Candidate, Ranking
from qa_engine.memory.vectors import word_for
from qa_engine.memory.views import Memory, View, present, read_memories
from qa_engine.memory.vocabulary import is_tool, widen
from qa_engine.naming import name_key, node_key
from qa_engine.search.encoder import FOR_MEMORIES, Encoder, encoder
from qa_engine.search.synonyms import expanded
from qa_engine.workspace.base import Workspace
from qa_engine.workspace.trace import Trace

# What a word is worth to a memory that reaches it only through a related entity, or through a version it replaced.
RELATED_SHARE = 0.5
REPLACED_SHARE = 0.9
MOST_ENTITIES = 4
MOST_NEIGHBOURS = 8
# An entity with more memories than this says little about any one of them.
HUB_FROM = 200
WORDS_NAMING_ENTITIES = 1_000  # characters
# A memory with this share of the words is plainly what is sought, and nothing is guessed beside it.
_PLAIN = 0.7
_SPARE_CANDIDATES = 8

# In these, VISIBLE stands for the view's condition.
_BEST_ABOUT_E = """MATCH (e)<-[:ABOUT]-(n) WITH e, n, note WHERE n._label = 'Memory' AND VISIBLE
WITH e, n, note ORDER BY size([word IN $words WHERE toLower(n.name) CONTAINS word]) DESC, n.created DESC, e._id
LIMIT $most"""
_ROWS = f"{_BEST_ABOUT_E}\nRETURN {CANDIDATE_COLUMNS}, e._id, e._label, e.name, note"
# indegree() would count all of a hub's edges, which takes longer than the rest of a recall.
_NO_HUB = f"""CALL {{ WITH e MATCH (e)<-[:ABOUT]-(x) WITH x LIMIT {HUB_FROM} RETURN count(x) AS memories }}
WITH e, note, memories WHERE memories < {HUB_FROM}"""
_ABOUT = f"MATCH (e:Entity {{_k: $entity}}) WITH e, null AS note {_ROWS}"
_RELATED = f"""MATCH (named:Entity {{_k: $entity}}) WITH named MATCH (named)-[r:RELATED_TO]-(near)
WITH near, startNode(r) = named AS outward ORDER BY r.weight DESC, near._id LIMIT {MOST_NEIGHBOURS}
WITH near AS e, outward AS note {_NO_HUB} {_ROWS}"""
_SIBLINGS = f"""MATCH (hit:Entity {{_k: $hit}}) WITH hit MATCH (hit)-[:ABOUT]->(e)
WITH e, hit.name AS note {_NO_HUB} {_ROWS}"""


class Sought(NamedTuple):
    words: str
    view: View
    limit: int
    today: date
    encoder: Encoder | None = None
    even_poor: bool = False
    offset: int = 0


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
    def __init__(self, tenant: Tenant, sought: Sought, trace: Trace) -> None:
        self.tenant, self.sought, self.trace = tenant, sought, trace
        self.view, self.limit, self.reader = sought.view, sought.offset + sought.limit, trace.of(tenant)
        self.mentions = mentions(tenant, sought.words[:WORDS_NAMING_ENTITIES], loose=True)[:MOST_ENTITIES]
        terms = expanded(sought.words, None)
        widen(terms)
        self.ranking = Ranking(self.reader, terms)
        self.routes: dict[str, Route] = {}
        self.is_plain = False
        self.meaning: Meaning | None = None

    def hits(self) -> list[Hit]:
        ranked = self.ranked()
        best = [hit.candidate for hit in ranked]
        if self.meaning and not self.is_plain and not self.meaning.convinces(best):
            return []
        likely = self.meaning.likely(best) if self.meaning else set()
        return [
            x for x in ranked if x.candidate.has_a_word or x.candidate.id in likely or x.candidate.id in self.routes
        ]

    def ranked(self) -> list[Hit]:
        """The best, however poor."""
        ranking, view, sought = self.ranking, self.view, self.sought
        self._add_by_words()
        every_version = ranking.best(View(True, view.as_of))[: self.limit]
        self.is_plain = any(ranking.coverage(each) >= _PLAIN for each in every_version)
        linked: set[str] = set()
        if self._needs_meaning():
            linked = {each.id for each in ranking.best(view) if each.id in self.routes}  # whatever they mean
            self.meaning = Meaning(ranking, view, sought.words, sought.encoder)
        chains = self._add_history() if view.history else {}
        if not view.history:
            self._add_successors()
        return [Hit(self, each, chains.get(each.id, each.id)) for each in ranking.best(view, spared=linked)]

    def _needs_meaning(self) -> bool:
        """A key, a number or a tool's name asks for itself: PAY-14 is nothing like PAY-13."""
        tokens = (each.term.token for each in self.ranking.lookup.strong)
        words = [token for token in tokens if token.isalpha() and not is_tool(token)]
        return bool(words) if self.sought.encoder else not self.is_plain and any(map(word_for, words))

    def _add_by_words(self) -> None:
        ranking, view = self.ranking, self.view
        ranking.find(2 * self.limit + _SPARE_CANDIDATES, view)
        for mention in self.mentions:
            self._add_about(mention)
        for mention in self.mentions:
            self._add_related(mention)
        if not self.mentions:
            self._add_siblings()
        surroundings.add_dates(ranking, self.sought.today)
        # A neighbour only changes the order, which matters where there are more hits than places.
        if len(ranking.best(view, cutoff=0)) > self.limit and len(ranking.lookup.strong) > 1:
            surroundings.add_neighbours(self.reader, ranking, view)

    def _tokens(self, mention: Mention) -> list[str]:
        """Those of the search's terms that are the entity's name."""
        spellings = " ".join(joint.join(mention.words) for joint in (" ", "", "-"))
        return [token for token in tokens_of(spellings) if token in self.ranking.terms]

    def _hop(self, cypher: str, **anchor: str) -> list[list[Any]]:
        parameters = {**anchor, "words": list(self.ranking.terms), "most": 2 * self.limit, **self.view.parameters}
        return self.reader.read(cypher.replace("VISIBLE", self.view.condition), parameters)

    def _add_about(self, mention: Mention) -> None:
        """A memory's search text holds its subjects' names, so this is for an alias or a subject since renamed."""
        tokens = self._tokens(mention)
        by_own_name = name_key(mention.entity.name) == name_key(" ".join(mention.words))
        if by_own_name and all(token in self.ranking.terms[token].forms for token in tokens):
            return
        for row in self._hop(_ABOUT, entity=node_key(mention.entity.id)):
            self.ranking.grant(self.ranking.add(row[:-4]), tokens, 1.0)

    def _add_related(self, mention: Mention) -> None:
        tokens = self._tokens(mention)
        lost = (1 - RELATED_SHARE) * sum(self.ranking.weights[token] for token in set(tokens))
        if not self.ranking.could_place(1 - lost / self.ranking.total, self.limit, self.view):
            return
        for *row, near_id, label, name, outward in self._hop(_RELATED, entity=node_key(mention.entity.id)):
            candidate, near = self.ranking.add(row), Ref(near_id, label, name)
            if self.ranking.grant(candidate, tokens, RELATED_SHARE):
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
        tokens = [x.term.token for x in self.ranking.held(hit) if x.term.word.isalpha() and not x.term.weak]
        if len(tokens) == len(self.ranking.lookup.strong):
            return  # the words are all accounted for
        for *row, near_id, label, name, hit_text in self._hop(_SIBLINGS, hit=node_key(hit.id)):
            candidate, near = self.ranking.add(row), Ref(near_id, label, name)
            if self.ranking.grant(candidate, tokens, RELATED_SHARE):
                route = self._route(candidate, "related")
                route.subjects.append(near)
                route.edges.append((Ref(hit.id, "Memory", hit_text), "ABOUT", near))

    def _add_successors(self) -> None:
        """Words that fit a replaced memory lead to what replaced it."""
        every = self.ranking.best(View(True, self.view.as_of))
        replaced = [x for x in every if not self.view.shows(x.created, x.superseded, x.superseded_at)]
        if not replaced or not self.ranking.could_place(replaced[0].score * REPLACED_SHARE, self.limit, self.view):
            return
        replaced = replaced[: self.limit]
        lineage = Lineage(self.tenant, [each.id for each in replaced], self.trace)
        as_of = self.view.as_of
        chains = [[k for k in lineage.onward(each.id) if not as_of or str(k.at or "") <= as_of] for each in replaced]
        surroundings.fetch(self.reader, self.ranking, [chain[-1].new.id for chain in chains if chain])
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
            surroundings.fetch(self.reader, self.ranking, [member for member, _, _ in family])
            paths: dict[str, list[Link]] = {seed.id: []}
            for member, previous, link in family:
                paths[member] = [*paths[previous], link]
                self._route(seed, None).links += [link] if previous == seed.id else []
                if candidate := self.ranking.candidates.get(member):
                    self._inherit(candidate, seed, paths[member])
                    self._route(candidate, None).links.append(link)
        return heads

    def _inherit(self, heir: Candidate, other: Candidate, links: list[Link]) -> None:
        had_words = heir.score > 0
        gains = [self.ranking.grant(heir, [token], share * REPLACED_SHARE) for token, share in other.credit.items()]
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
        held = self.ranking.held(candidate)
        telling = [each for each in held if not each.term.weak]
        subjects = [e for e in memory.about if e in named or any(x.share_in(_spaced(e.name)) for x in telling)]
        for entity in (*subjects, *route.subjects):
            memory.add_subject(path, entity)
        for link in route.links:
            path.link(link)
        for start, kind, end in route.edges:
            path.edge(start, kind, end)
        via = route.via
        if via == "words" and not any(each.share_in(_spaced(f"{memory.text} {memory.key or ''}")) for each in telling):
            via = "about" if subjects else "words" if telling else "meaning"
        matched, coverage = [each.term.word for each in held], self.ranking.coverage(candidate)
        return memory.item(self.tenant, path, via=via, matched=matched, coverage=coverage, score=candidate.score)


def _spaced(text: str) -> str:
    return f" {' '.join(tokens_of(text))} "


def search(tenants: list[Tenant], sought: Sought, trace: Trace) -> tuple[list[Item], int]:
    """The best hits, and how many were found."""
    searches = [TenantSearch(tenant, sought, trace) for tenant in tenants]
    hits = [hit for each in searches for hit in (each.ranked() if sought.even_poor else each.hits())]
    # The sort is stable, so among equals a project's own memory comes before a global one.
    if len({hit.search for hit in hits}) > 1:
        hits.sort(key=lambda hit: -hit.search.ranking.coverage(hit.candidate))
    page = hits[sought.offset : sought.offset + sought.limit]
    shown = _in_order(page) if sought.view.history else page
    memories = {
        each: read_memories(each.tenant, [hit.candidate.id for hit in shown if hit.search is each], trace)
        for each in searches
    }
    items = [
        hit.search.item(hit.candidate, memory)
        for hit in shown
        if (memory := memories[hit.search].get(hit.candidate.id))
    ]
    return items, len(hits) if items or not page else 0


def recall(workspace: Workspace, words: str, view: View, include_global: bool, limit: int, offset: int) -> Answer:
    trace, tenants = Trace(), workspace.with_global(include_global)
    today = workspace.clock().astimezone().date()
    items, total = search(tenants, Sought(words, view, limit, today, encoder(FOR_MEMORIES), offset=offset), trace)
    terms = [term.word for term in terms_of(words) if not term.weak]
    return Answer(
        question=words,
        status="answered" if total else "no_evidence",
        text=_text(items, total, terms) if tenants else f"Nothing is remembered. {workspace.absence}",
        reading=_reading(terms, view),
        answers=items,
        total=total,
        offset=offset,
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


def _text(items: list[Item], total: int, terms: list[str]) -> str:
    if total and not items:
        return "No more memories match."
    if not items:
        return f"No memory matches {_quoted(terms)}." if terms else "There is no word here to search memory for."
    matched = {word for item in items for word in (item.details or {})["matched"]}
    missed = [word for word in terms if word not in matched]
    return present(items) + (f" Nothing here mentions {_quoted(missed)}." if missed else "")


def _reading(terms: list[str], view: View) -> str:
    kind = "memories, with their history," if view.history else "memories" if view.as_of else "current memories"
    return f"{kind} that match {_quoted(terms) or 'nothing'}" + (f", as of {view.as_of}" if view.as_of else "")
