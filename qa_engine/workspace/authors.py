"""Who is writing, in which session and from what source."""

import os
from datetime import datetime

from qa_engine.errors import InputError
from qa_engine.graph.records import Edge, Node
from qa_engine.masking import mask_secrets
from qa_engine.naming import words_of
from qa_engine.workspace.clock import local_date, timestamp
from qa_engine.workspace.inputs import LONGEST_ID, checked_name, optional_text

DEFAULT_AGENT = "user"


def slug(name: str, what: str) -> str:
    """The part of an id that a name gives, so that case and accents make no second node."""
    words = words_of(name)
    if not words:
        raise InputError(f"{what}: {name!r} has no letter or digit")
    return "-".join(words)


def agent_node(name: str, what: str = "agent") -> Node:
    name = checked_name(name, what)
    return Node(f"agent:{slug(name, what)}", ("Agent",), {"name": name})


class Author:
    """With no session named, an agent's writes of one day are one session."""

    def __init__(self, agent: str | None = None, session: str | None = None, source: str | None = None) -> None:
        self._node = agent_node((os.environ.get("QA_AGENT") or DEFAULT_AGENT) if agent is None else agent)
        self.agent: str = self._node.properties["name"]
        self.agent_id = self._node.id
        if session is None:
            session = os.environ.get("QA_SESSION") or None
        self.session = None if session is None else checked_name(session, "session")
        given = optional_text(source, "source", LONGEST_ID)
        self.source = given and mask_secrets(given)
        self.masked = self.source != given

    def session_id(self, now: datetime, name: str | None = None) -> str:
        """Two agents that use one session name get a node each, or RAN could not tell who wrote what."""
        return f"session:{self.agent_id.removeprefix('agent:')}/{name or self.session or local_date(now)}"

    def records(self, now: datetime) -> tuple[list[Node], list[Edge]]:
        """The Agent, the Session and RAN, to be written with whatever the session made."""
        name = self.session or local_date(now)
        properties = {
            "name": f"{self.agent} session {name}",
            "session": name,
            "last_active": timestamp(now),
            "date": local_date(now),
        }
        session = Node(self.session_id(now), ("Session",), properties)
        return [self._node, session], [Edge(self.agent_id, "RAN", session.id)]

    def did(self, action: str, node_id: str, now: datetime) -> Edge:
        source = {"source": self.source} if self.source else {}
        return Edge(self.session_id(now), action, node_id, {"at": timestamp(now), **source})

    def stamp(self, now: datetime) -> dict[str, str]:
        """The properties that everything an agent makes starts with."""
        return {"author": self.agent, "created": timestamp(now), "date": local_date(now)}
