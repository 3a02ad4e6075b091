"""All that one request knows of its tenant, and the step from a question's words to its readings."""

from dataclasses import dataclass, field
from datetime import date

from qa_engine.caching import built_once
from qa_engine.forms.links import Links
from qa_engine.graph.snapshot import Snapshot
from qa_engine.graph.storage.meta import TenantInfo
from qa_engine.graph.tenant import Tenant
from qa_engine.planner.attempts import best_plan
from qa_engine.planner.lattice import Lattice
from qa_engine.planner.lexicon import Lexicon, closed_class_lexicon, schema_lexicon, value_lexicon
from qa_engine.planner.narrowing import narrowed
from qa_engine.planner.planner import Plan, Planner, Trial, Words
from qa_engine.planner.pronouns import Referents
from qa_engine.query.lookup import GraphNames
from qa_engine.repositories.reading import as_asked, dialect_of
from qa_engine.schema import Schema

Vocabulary = tuple[Links, Lexicon]


@built_once(32)
def _vocabulary(schema: Schema, values: tuple[tuple[tuple[str, str], tuple[str, ...]], ...]) -> Vocabulary:
    """It is found by all that it is made from, so no tenant can be given another's words."""
    links, lexicon = schema_lexicon(schema)
    return links, Lexicon.merged(closed_class_lexicon(), lexicon, value_lexicon(links, dict(values)))


@dataclass(slots=True)
class Setting:
    tenant: Tenant
    today: date
    referents: Referents = field(default_factory=dict)
    index: GraphNames = field(init=False)
    info: TenantInfo = field(init=False)
    links: Links = field(init=False)
    _lexicon: Lexicon = field(init=False)

    def __post_init__(self) -> None:
        self.tenant = Snapshot(self.tenant)
        self.index, self.info = GraphNames(self.tenant), self.tenant.kept(as_asked)
        self.links, self._lexicon = _vocabulary(self.info.schema, tuple(self.info.values.items()))

    def lattice(self, text: str) -> Lattice:
        """The classes of its words, with no names looked up and nothing parsed."""
        return Lattice(text, Words(text).tokens, self._lexicon, self.links, self.today)

    def plan(self, question: str, plainly: bool = False) -> Plan:
        return narrowed(best_plan(self.trial(question, plainly)), self.info.schema, self.info.values)

    def trial(self, question: str, plainly: bool = False) -> Trial:
        words = Words(question)
        wholes = self.index.by_key(list(words.keys), list(words.chunks))
        dialect = dialect_of(self.tenant, self.index, self.links.schema)
        planner = Planner(self.index, self.links, self._lexicon, self.today, self.referents, dialect, plainly)
        return Trial(planner, words, wholes)
