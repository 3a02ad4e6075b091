"""Answers to `ask` that only a memory has. Nobody parses a memory, so it must plainly fit the question to be shown."""

import re
from collections.abc import Iterator

from qa_engine.answer import Answer
from qa_engine.graph.database import Tenant
from qa_engine.memory.entities import mentions
from qa_engine.memory.lineage import Lineage
from qa_engine.memory.results import Ref
from qa_engine.memory.search import View, holding_all
from qa_engine.memory.terms import STOP_WORDS, terms_of
from qa_engine.memory.views import Memory, present, read_memories
from qa_engine.naming import node_key, search_text, search_words, words_of
from qa_engine.workspace.trace import Trace

MOST_READ = 500

# FalkorDB finds no rows if `all(word IN … WHERE m…)` stands in a WHERE, so the words are counted in a WITH.
_ABOUT = f"""MATCH (e:Entity {{_k: $entity}}) WITH e MATCH (e)<-[:ABOUT]-(m)
WITH m WHERE m._label = 'Memory' AND {View().condition}
WITH m, size([word IN $words WHERE m._text CONTAINS word]) AS held WHERE held = size($words)
RETURN m._id ORDER BY m.created DESC, m._id LIMIT {MOST_READ}"""

# "What did we learn about X?" asks for whatever is remembered of X.
_OPEN_QUESTION = r"^(?!who)(?P<lead>.*?)\b(?:about|regarding|(?:(?<=notes )|(?<=memories ))on)\b"
_ASKING = frozenset(search_words("learn learnt know known remember recall record note memory say said tell show list"))
_NUMBER = r"\d|\b(?:no|none|one|two|three|four|five|six|seven|eight|nine|ten|twelve|dozen|hundred|thousand|million)\b"
_TIME = (
    r"\d|\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?<=\b(?:in|by|of) )may|june?|july?|aug(?:ust)?|sept?"
    r"|oct|nov|dec|\w+[mo]ber|\w*days?|tomorrow|tonight|(?:week|month|quarter|year|night|hour)(?:s|ly)?|daily|sprint"
    r"|spring|summer|autumn|fall|winter|noon|midnight|morning|evening|after|before|once|when|whenever|until|never)\b"
)
# The words that ask for a kind of answer, and what a memory that gives one must hold in their place.
_KINDS = (
    (r"\bwhen\b|\bdate(?=$| of | for )|\bwh(?:at|ich) (?:day|time|month|year)\b", _TIME),
    (r"\bhow (?:many|much)\b", _NUMBER),
    (r"\bwhy\b", r"\b(?:because|since|so|as|due to|owing to|thanks to|reason|for its|in order to|to avoid)\b"),
)


class _Wanted:
    """What a memory must be about, hold and have been recorded by."""

    def __init__(self, question: str, entities: list[Ref], words: list[str]) -> None:
        self.question = " ".join(words_of(question))
        opening = re.match(_OPEN_QUESTION, self.question)
        lead = opening["lead"] if opening else ""
        agents = [x for x in entities if x.label == "Agent" and search_text(x.name) in search_text(lead)]
        known = _ASKING.union(*(search_words(agent.name) for agent in agents))
        told = [word for word in lead.split() if word not in STOP_WORDS]
        self.is_open = bool(told) and known.issuperset(search_words(" ".join(told)))
        self.authors = {agent.id for agent in agents} if self.is_open else set()
        self.entities = [entity for entity in entities if entity.id not in self.authors]
        self.kinds = {found[0]: held for asked, held in _KINDS if (found := re.search(asked, self.question))}
        passed_over = {*(lead.split() if self.is_open else ()), *" ".join(self.kinds).split()}
        self.words = [word for word in words if word not in passed_over]
        self.stems = list(dict.fromkeys(search_words(" ".join(self.words))))
        # PAY-13 is not "PAY-12 took 13 days", and Grace Lim is not "Grace Kim met Bo Lim".
        names = re.findall(r"(?<=\s)[A-Z]\w*(?: [A-Z]\w*)*", question)
        self.names = [*names, *(entity.name for entity in self.entities)]
        phrases = [*(term.tokens for term in terms_of(question)), *map(search_words, names)]
        self.phrases = [" ".join(phrase) for phrase in phrases if set(phrase) <= set(self.stems)]

    @property
    def is_telling(self) -> bool:
        """A name alone, or one word alone, makes a memory the answer only to an open question."""
        return len(self.stems) + bool(self.entities) >= (1 if self.is_open else 2)

    def is_met_by(self, memory: Memory, reason: str | None) -> bool:
        text = f" {search_text(memory.text, memory.key or '')} "
        said = " ".join(words_of(memory.text)) + (" because" if reason else "")
        return (
            all(f" {phrase} " in text for phrase in (*self.stems, *self.phrases))
            and all(re.search(held, said) for held in self.kinds.values())
            and self.authors <= {source.agent_id for source in memory.sources}
            and not any(turned in _bare(memory.text) for turned in self._turned_round())
        )

    def _turned_round(self) -> Iterator[str]:
        """Bob reporting to Ada does not say who Ada reports to. For "when" and the like, roles do not matter."""
        if self.is_open or self.kinds or not self.stems:
            return
        asked = _bare(self.question)
        for name in (_bare(name).strip() for name in self.names):
            for stem in self.stems:
                orders = (f" {name} {stem} ", f" {stem} {name} ")
                yield from (turned for own, turned in (orders, orders[::-1]) if own in asked)


def _bare(text: str) -> str:
    """Its stems without articles, or the prepositions that only tie a verb to its object."""
    return f" {search_text(*(word for word in words_of(text) if word not in ('the', 'a', 'an', 'to', 'on')))} "


def remembered(tenant: Tenant, question: str, entity_ids: list[str], words: list[str]) -> Answer | None:
    """The current memories that are about every entity, hold every word and give the kind of answer asked for."""
    nodes = tenant.nodes(entity_ids).values() if entity_ids else ()
    wanted = _Wanted(question, sorted((Ref(x.id, x.labels[0], x.properties["name"]) for x in nodes), key=str), words)
    if not wanted.is_telling:
        return None
    trace = Trace()
    memories = read_memories(tenant, _candidates(tenant, wanted, trace), trace)
    asks_why = "why" in wanted.kinds and memories
    links = Lineage(tenant, memories, trace, whole=True).links.values() if asks_why else ()
    reasons = {link.new.id: link for link in links if link.reason}
    items = []
    for memory in sorted(memories.values(), key=lambda each: (str(each.created), each.id), reverse=True):
        link = reasons.get(memory.id)
        if wanted.is_met_by(memory, link and link.reason) and _is_about(tenant, memory, wanted.entities):
            path = memory.path()
            for entity in filter(memory.about.__contains__, wanted.entities):
                memory.add_subject(path, entity)
            if link:
                path.link(link)
            items.append(memory.item(tenant, path, **({"reason": link.reason} if link else {})))
    if not items:
        return None
    subjects = f" about {' and '.join(entity.name for entity in wanted.entities)}" if wanted.entities else ""
    mentioned = f" that mention {', '.join(f'“{word}”' for word in wanted.words)}" if wanted.words else ""
    return Answer(
        question=question,
        status="answered",
        text=present(items),
        reading=f"current memories{subjects}{mentioned}",
        answers=items,
        total=len(items),
        cypher=trace.cypher,
        parameters=trace.parameters,
    )


def _candidates(tenant: Tenant, wanted: _Wanted, trace: Trace) -> list[str]:
    names = search_words(" ".join(entity.name for entity in wanted.entities))
    ids = holding_all(tenant, [*wanted.stems, *names], MOST_READ, trace)
    for entity in wanted.entities[:1]:  # An alias may have made the link.
        ids += [row[0] for row in trace.read(tenant, _ABOUT, {"entity": node_key(entity.id), "words": wanted.stems})]
    return list(dict.fromkeys(ids))


def _is_about(tenant: Tenant, memory: Memory, entities: list[Ref]) -> bool:
    """A memory that is older than an entity has no link to it, though it may name it."""
    unlinked = set(entities) - memory.about.keys()
    return not unlinked or unlinked <= {mention.entity for mention in mentions(tenant, memory.text, Trace())}
