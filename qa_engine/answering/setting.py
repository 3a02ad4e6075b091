"""All that one request knows of its tenant, and the step from a question's words to its readings."""

from dataclasses import dataclass, field
from datetime import date

from qa_engine.graph.meta import TenantInfo
from qa_engine.graph.tenant import Tenant
from qa_engine.planner.lexicon import Lexicon, closed_class_lexicon, schema_lexicon, value_lexicon
from qa_engine.planner.links import Links
from qa_engine.planner.planner import Plan, Planner, Words
from qa_engine.planner.pronouns import Referents
from qa_engine.query.lookup import GraphNames
from qa_engine.schema import Schema

_MOST_VOCABULARIES = 64
# A token is a digest of the schema and the category values, so no tenant can be given another's words.
_vocabularies: dict[tuple[Schema, str], tuple[Links, tuple[Lexicon, ...]]] = {}


def _vocabulary(info: TenantInfo) -> tuple[Links, tuple[Lexicon, ...]]:
    found = _vocabularies.get((info.schema, info.token))
    if found is None:
        links, lexicon = schema_lexicon(info.schema)
        found = links, (closed_class_lexicon(), lexicon, value_lexicon(links, info.values))
        if len(_vocabularies) >= _MOST_VOCABULARIES:
            _vocabularies.clear()
        _vocabularies[info.schema, info.token] = found
    return found


@dataclass(slots=True)
class Setting:
    tenant: Tenant
    today: date
    referents: Referents = field(default_factory=dict)
    index: GraphNames = field(init=False)
    _info: TenantInfo | None = None

    def __post_init__(self) -> None:
        self.index = GraphNames(self.tenant)

    @property
    def info(self) -> TenantInfo:
        if self._info is None:
            self._info = self.tenant.info(self.index.token)
        return self._info

    @property
    def links(self) -> Links:
        return _vocabulary(self.info)[0]

    def plan(self, question: str) -> Plan:
        words = Words(question)
        # This look-up also brings the token that says whether the cached schema still holds.
        wholes = self.index.by_key(list(words.keys), list(words.chunks))
        links, lexicons = _vocabulary(self.info)
        return Planner(self.index, links, lexicons, self.today, self.referents).plan(words, wholes)
