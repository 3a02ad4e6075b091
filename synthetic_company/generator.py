"""Fills each division's outline with staff, documents, tickets and chat, and yields it as graph records."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import Any

from qa_engine.errors import InputError
from qa_engine.graph.records import Edge, Node

from . import titles, words
from .core import CORE
from .dice import Dice
from .divisions import DivisionPlanner
from .outline import Decision, Division, Person, Project, Team

DEFAULT_SEED = 1
MAX_SCALE = 1000
SOURCE = "synthetic"

_PEOPLE, _DOCUMENTS, _TICKETS, _THREADS = 48, 32, 48, 20
_SMALLEST_TEAM = 4
_MOST_DIRECT_REPORTS = 7
_FIRST_DAY, _LAST_DAY = "2024-01-08", "2026-11-27"
_NOT_SLUG = re.compile(r"[^a-z0-9]+")


def generate(seed: int = DEFAULT_SEED, scale: int = 1) -> Iterator[Node | Edge]:
    """The company's records: the core division, then `scale - 1` more of the same size.

    A smaller scale is a prefix of a larger one. The one edge that joins the core to the rest ends at its chief
    executive, so other questions about core entities have the same answers at any scale.
    """
    if not 1 <= scale <= MAX_SCALE:
        raise InputError(f"The scale must be from 1 to {MAX_SCALE}, not {scale}.")
    return _records(seed, scale)


def _records(seed: int, scale: int) -> Iterator[Node | Edge]:
    dice = Dice(seed, "people")
    firsts, lasts = dice.deal(words.FIRST_NAMES), dice.deal(words.LAST_NAMES)
    # The core's staff take their first and last names out of the deck, so that either alone names one person.
    core_staff = list(islice(map("{} {}".format, firsts, lasts), _PEOPLE))
    ticket_numbers: Counter[str] = Counter()
    yield from _Builder(CORE, Dice(seed, 0), iter(core_staff), ticket_numbers).build()
    people = dice.phrases(list(firsts), list(lasts))
    planner = DivisionPlanner(seed, people)
    for number in range(1, scale):
        yield from _Builder(planner.plan(), Dice(seed, number), people, ticket_numbers).build()


def _slug(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name.lower()).encode("ascii", "ignore").decode()
    return _NOT_SLUG.sub("-", plain)


def _id(kind: str, name: str) -> str:
    return f"{kind}:{_slug(name)}"


class _Builder:
    """Builds one division. People are known by their ids throughout."""

    def __init__(self, division: Division, dice: Dice, names: Iterator[str], ticket_numbers: Counter[str]) -> None:
        self._division = division
        self._dice = dice
        self._names = names
        self._ticket_numbers = ticket_numbers
        self._nodes: list[Node] = []
        self._edges: dict[tuple[str, str, str], dict[str, Any]] = {}
        self._joined: dict[str, str] = {}
        self._members: dict[str, list[str]] = {}
        self._crews: dict[str, list[str]] = {}
        self._topic_ids = {name: _id("topic", name) for name in (*division.topics, *division.borrowed_topics)}
        self._project_ids = {project.name: _id("project", project.name) for project in division.projects}

    def build(self) -> Iterator[Node | Edge]:
        division = self._division
        for topic in division.topics:
            self._node("Topic", self._topic_ids[topic], topic, aliases=division.aliases.get(topic))
        self._add_staff()
        for project in division.projects:
            self._add_project(project)
        for decision in division.decisions:
            self._add_decision(decision)
        self._add_documents(_DOCUMENTS - len(division.decisions))
        self._add_tickets()
        self._add_threads()
        yield from self._nodes
        for (start, kind, end), properties in self._edges.items():
            yield Edge(start, kind, end, properties)

    def _node(self, label: str, node_id: str, name: str, **properties: Any) -> str:
        known = {key: value for key, value in properties.items() if value is not None}
        self._nodes.append(Node(node_id, (label,), {"name": name, **known, "source": SOURCE}))
        return node_id

    def _edge(self, start: str, kind: str, end: str, **properties: Any) -> None:
        self._edges[start, kind, end] = properties

    def _person(self, person: Person) -> str:
        location = None if self._dice.chance(0.05) else self._dice.favour_first(titles.LOCATIONS)
        person_id = _id("person", person.name)
        self._joined[person_id] = person.joined
        return self._node("Person", person_id, person.name, title=person.title, location=location, joined=person.joined)

    def _hire(self, title: str) -> str:
        return self._person(Person(next(self._names), title, self._dice.day("2020-01-06", "2026-09-30")))

    def _add_staff(self) -> None:
        division = self._division
        head = self._person(division.head)
        if division.manager:
            self._edge(head, "REPORTS_TO", _id("person", division.manager))
        sizes = Counter({team.name: _SMALLEST_TEAM for team in division.teams})
        for _ in range(_PEOPLE - 1 - sizes.total()):
            sizes[self._dice.favour_first(division.teams).name] += 1
        for team in division.teams:
            self._add_team(team, sizes[team.name], head)

    def _add_team(self, team: Team, size: int, head: str) -> None:
        team_id = self._node("Team", _id("team", team.name), team.name, description=team.description)
        lead = self._person(team.lead)
        self._edge(lead, "LEADS", team_id)
        self._edge(lead, "REPORTS_TO", head)
        reports = [self._person(member) for member in team.members]
        managers = [lead]
        if size - 1 > _MOST_DIRECT_REPORTS:
            managers.append(self._hire("Engineering Manager"))
            reports.append(managers[-1])
        for report in reports:
            self._edge(report, "REPORTS_TO", lead)
        for place in range(size - 1 - len(reports)):
            reports.append(self._hire(self._dice.favour_first(titles.JOBS)))
            self._edge(reports[-1], "REPORTS_TO", managers[place % len(managers)])
        self._members[team.name] = [*reports, lead]
        for member in self._members[team.name]:
            self._edge(member, "MEMBER_OF", team_id)

    def _add_project(self, project: Project) -> None:
        dice, project_id = self._dice, self._project_ids[project.name]
        facts = {"description": project.description, "status": project.status, "launch": project.launch}
        self._node("Project", project_id, project.name, **facts)
        for name in project.depends_on:
            self._edge(project_id, "DEPENDS_ON", _id("project", name))
        crew = []
        if project.owner:
            crew.append(_id("person", project.owner))
            self._edge(crew[0], "OWNS", project_id)
        if project.team:
            self._edge(_id("team", project.team), "OWNS", project_id)
            members = self._members[project.team]
            crew += dice.some(members, len(members) * 2 // 3 + 1)
        crew += [dice.pick(members) for members in dice.some(list(self._members.values()), 2)]
        self._crews[project.name] = crew = list(dict.fromkeys(crew))
        if project.status != "retired":
            for person in crew:
                self._edge(person, "WORKS_ON", project_id)
        for person in dice.some(crew, 2):
            topic = self._topic_ids[dice.pick(project.topics)]
            self._edge(person, "DECLARES_EXPERTISE", topic, level=(3 + dice.below(7)) / 10)

    def _add_decision(self, decision: Decision) -> None:
        decision_id, project_id = _id("decision", decision.title), self._project_ids[decision.project]
        facts = {"rationale": decision.rationale, "status": decision.status, "date": decision.date}
        self._node("Decision", decision_id, decision.title, **facts)
        document = _id("document", decision.document)
        self._node("Document", document, decision.document, kind="design", date=decision.date)
        self._edge(project_id, "HAS_DECISION", decision_id)
        self._edge(decision_id, "DOCUMENTED_IN", document)
        self._edge(document, "REFERENCES", project_id)
        for maker in decision.makers:
            self._edge(decision_id, "MADE_BY", _id("person", maker))
        helpers = [person for person in self._crews[decision.project] if self._joined[person] < decision.date]
        for author in (_id("person", decision.makers[0]), *self._dice.some(helpers, 1)):
            self._edge(author, "AUTHORED", document)
        for topic in decision.topics:
            self._edge(decision_id, "ABOUT", self._topic_ids[topic])
            self._edge(document, "ABOUT", self._topic_ids[topic])
        if decision.supersedes:
            self._edge(decision_id, "SUPERSEDES", _id("decision", decision.supersedes), reason=decision.reason)

    def _subjects(self, patterns: Iterable[str], count: int) -> Iterator[tuple[Project, str, str, str]]:
        """Distinct (project, topic, pattern, title), with more of them for the busier projects."""
        projects = self._division.projects
        decks = {project.name: self._dice.deal(list(product(project.topics, patterns))) for project in projects}
        while count:
            project = self._dice.favour_first(projects, 1.6)
            if card := next(decks[project.name], None):
                topic, pattern = card
                yield project, topic, pattern, pattern.format(project=project.name, topic=topic)
                count -= 1

    def _tag(self, node_id: str, topic: str) -> None:
        self._edge(node_id, "ABOUT", self._topic_ids[topic])
        if self._division.borrowed_topics and self._dice.chance(0.3):
            self._edge(node_id, "ABOUT", self._topic_ids[self._dice.pick(self._division.borrowed_topics)])

    def _day_with(self, people: Iterable[str]) -> str:
        """A day on which all of these people had joined."""
        return self._dice.day(max(_FIRST_DAY, *(self._joined[person] for person in people)), _LAST_DAY)

    def _add_documents(self, count: int) -> None:
        dice = self._dice
        for project, topic, pattern, title in self._subjects(titles.DOCUMENTS, count):
            authors = [dice.favour_first(self._crews[project.name]) for _ in range(1 + dice.chance(0.3))]
            kind, day = titles.DOCUMENTS[pattern], self._day_with(authors)
            document = self._node("Document", _id("document", title), title, kind=kind, date=day)
            self._tag(document, topic)
            for author in authors:
                self._edge(author, "AUTHORED", document)
            self._edge(document, "REFERENCES", self._project_ids[project.name])
            if project.depends_on and dice.chance(0.25):
                self._edge(document, "REFERENCES", _id("project", dice.pick(project.depends_on)))

    def _add_tickets(self) -> None:
        dice = self._dice
        drafts = []
        for project, topic, _, title in self._subjects(titles.TICKETS, _TICKETS):
            worker = dice.favour_first(self._crews[project.name], 1.5)
            drafts.append((self._day_with([worker]), title, project, topic, worker))
        unresolved: list[str] = []
        # Keys rise with the day of creation, as a tracker's do.
        for created, title, project, topic, worker in sorted(drafts, key=lambda draft: draft[:2]):
            self._ticket_numbers[project.key] += 1
            key = f"{project.key}-{self._ticket_numbers[project.key]}"
            status = "resolved" if dice.chance(0.55) else dice.favour_first(("open", "in_progress"), 1.5)
            ticket = self._node(
                "Ticket",
                _id("ticket", key),
                title,
                aliases=[key],
                status=status,
                priority=dice.favour_first(("medium", "high", "low", "critical"), 1.4),
                created=created,
                resolved=dice.day(created, _LAST_DAY) if status == "resolved" else None,
            )
            self._tag(ticket, topic)
            self._edge(ticket, "FOR_PROJECT", self._project_ids[project.name])
            if status != "open" or dice.chance(0.6):
                self._edge(ticket, "ASSIGNED_TO", worker)
            if status == "resolved":
                present = [person for person in self._crews[project.name] if self._joined[person] <= created]
                self._edge(ticket, "RESOLVED_BY", worker if dice.chance(0.8) else dice.pick(present))
                continue
            if unresolved and dice.chance(0.4):
                self._edge(dice.pick(unresolved[-4:]), "BLOCKS", ticket)
            unresolved.append(ticket)

    def _add_threads(self) -> None:
        dice = self._dice
        for project, topic, _, title in self._subjects(titles.THREADS, _THREADS):
            people = [*dice.some(self._crews[project.name], 2 + dice.below(3)), dice.pick(list(self._joined))]
            day = self._day_with(people)
            channel = f"proj-{_slug(project.name)}" if dice.chance(0.8) else "engineering"
            thread = self._node("ChatThread", _id("thread", title), title, channel=channel, date=day)
            self._tag(thread, topic)
            self._edge(thread, "DISCUSSES", self._project_ids[project.name])
            for person in people:
                self._edge(person, "PARTICIPATED_IN", thread)
            for decision in self._division.decisions:
                if decision.project == project.name and topic in decision.topics and decision.date <= day:
                    self._edge(thread, "DISCUSSES", _id("decision", decision.title))
