"""What the conversation has come to, and what a reply makes of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from qa_engine.answer import EvidenceNode
from qa_engine.answering import conversation
from qa_engine.answering.choosing import decide
from qa_engine.answering.conversation import Context
from qa_engine.answering.dialogue import storing
from qa_engine.answering.dialogue.sites import unplaced
from qa_engine.answering.setting import Setting
from qa_engine.forms import Head, Help, Named, Nodes, Set, conjuncts
from qa_engine.forms.links import Links
from qa_engine.planner.meanings.domain import Domain
from qa_engine.planner.planner import Plan


@dataclass(slots=True)
class Turn:
    """What a reply asks: a whole question in words, or forms to run. With neither, it is declined."""

    questions: Sequence[str] = ()
    heads: Sequence[Head] = ()  # several are rival readings
    name: str = ""  # one that the reply brought into the forms, as it was typed
    plan: Plan | None = None  # of a reply that is a whole question as it stands
    in_full: bool = False  # the text is to name every item
    # For the next context.
    added: Sequence[Set] = ()
    is_aside: bool = False
    rivals: Sequence[str] = ()
    compared: Sequence[str] = ()
    subject: Set | None = None
    is_passing: bool = False  # if it finds nothing, the conversation stays where it was


def group_of(nodes: Sequence[EvidenceNode]) -> Named:
    return Named(frozenset(x.label for x in nodes), tuple(nodes), together=len(nodes) > 1)


@dataclass
class State:
    setting: Setting
    context: Context
    asker: str | None
    links: Links = field(init=False)
    domain: Domain = field(init=False)

    def __post_init__(self) -> None:
        self.links, self.domain = self.setting.links, Domain(self.setting.links, self.setting.today)

    @property
    def words(self) -> str:
        """The last question, as long as its words say all of it."""
        return "" if self.context.forms else self.context.question

    @cached_property
    def heads(self) -> list[Head]:
        """The last question's readings, of which an ambiguous one has several and a table none."""
        if self.context.forms:
            stored = [storing.read(text, self.setting) for text in self.context.forms]
            return [] if None in stored else list(filter(None, stored))
        if self.context.table:
            return []
        plan = self.plan_again(self.context.question)
        is_settled = len(plan.readings) == 1 and not self.context.choices
        outcomes = [] if is_settled else decide(self.setting, plan).outcomes
        return [x for x in [x.head for x in outcomes] or plan.readings[:1] if not isinstance(x, Help)]

    @property
    def head(self) -> Head | None:
        return self.heads[0] if len(self.heads) == 1 else None

    @cached_property
    def items(self) -> list[EvidenceNode]:
        return self.nodes(self.context.items)

    @cached_property
    def added(self) -> tuple[Set, ...]:
        """The conditions that the latest narrowing brought."""
        nodes = self._stored(self.context.added)
        return conjuncts(nodes) if nodes else ()

    @cached_property
    def subject(self) -> Set | None:
        return self._stored(self.context.subject)

    def _stored(self, text: str) -> Set | None:
        head = storing.read(text, self.setting)
        return head.of if isinstance(head, Nodes) else None

    def changes(self, turn: Turn) -> bool:
        return [*map(unplaced, turn.heads)] != [*map(unplaced, self.heads)]

    def was_added(self, part: Set) -> bool:
        return unplaced(part) in map(unplaced, self.added)

    def nodes(self, ids: Sequence[str]) -> list[EvidenceNode]:
        return [x.node for x in self.setting.index.by_id(ids)]

    def plan_again(self, question: str) -> Plan:
        """For the last question, or a change of it, in which a pronoun means what it meant before."""
        with conversation.referring(
            self.setting, conversation.referents_again(self.setting, question, self.asker, self.context)
        ):
            return self.setting.plan(question)

    def going_on(self, heads: Sequence[Head]) -> Turn:
        """A turn that forgets nothing."""
        context = self.context
        return Turn(
            heads=list(dict.fromkeys(heads)),
            added=self.added,
            rivals=context.rivals,
            compared=context.compared,
        )
