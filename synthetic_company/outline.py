"""The outline of one division: what is settled before the seed fills in its staff, documents, tickets and chat."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Person:
    name: str
    title: str
    joined: str


@dataclass(frozen=True)
class Team:
    name: str
    description: str
    lead: Person
    members: tuple[Person, ...] = ()


@dataclass(frozen=True)
class Project:
    """`key` starts the keys of its tickets. `team` and `owner` both own it."""

    name: str
    key: str
    description: str
    status: str
    launch: str | None
    team: str | None
    topics: tuple[str, ...]
    depends_on: tuple[str, ...] = ()
    owner: str | None = None


@dataclass(frozen=True)
class Decision:
    title: str
    rationale: str
    status: str
    date: str
    project: str
    makers: tuple[str, ...]
    document: str
    topics: tuple[str, ...]
    supersedes: str | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Division:
    """Projects come busiest first. `borrowed_topics` belong to other divisions, as `manager` does."""

    head: Person
    teams: tuple[Team, ...]
    projects: tuple[Project, ...]
    topics: tuple[str, ...]
    decisions: tuple[Decision, ...]
    manager: str | None = None
    borrowed_topics: tuple[str, ...] = ()
    aliases: dict[str, list[str]] = field(default_factory=dict)
