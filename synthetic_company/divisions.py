"""Outlines for the divisions that `--scale` adds around the core."""

from collections.abc import Iterator, Sequence
from itertools import islice

from . import words
from .core import CORE
from .dice import Dice
from .outline import Decision, Division, Person, Project, Team

_DIVISIONS_A_MANAGER = 8
# Steep enough that a few projects and topics gather thousands of edges, as real hubs do.
_HUB_SKEW = 5
_TEAM_FUNCTIONS = ("Services", "Analytics", "Apps", "Reliability", "Integrations", "Operations", "Research", "Risk")
_STATUSES = ("active", "active", "active", "active", "planned", "paused", "retired")
_MERITS = (
    "was the cheapest to run at the expected volume",
    "kept the slowest requests under 200 ms in the load test",
    "is already run by the on-call rotation",
    "recovered from a lost zone without manual steps",
    "needed the fewest changes to existing clients",
)
_FAULTS = ("cost three times its estimate", "could not keep up at peak", "caused two outages in one quarter")
_POLICIES = (
    ("Outsource {topic} in {project}", "A vendor covers {topic} for less than one engineer's time."),
    ("Split {topic} out of {project}", "Changes to {topic} were holding up every release."),
    ("Freeze the {topic} interface of {project}", "Customers had built on it, and each change broke one of them."),
    ("Shard {project} by customer", "One large customer's {topic} was slowing all the others."),
    ("Release {project} weekly", "Smaller releases make faults in {topic} easier to trace."),
    ("Run {project} in two regions", "Contracts promise that {topic} survives the loss of a region."),
)


class DivisionPlanner:
    """Plans one division after another. Later ones lean on earlier ones, never on the core."""

    def __init__(self, seed: int, people: Iterator[str]) -> None:
        self._dice = Dice(seed, "divisions")
        self._people = people
        self._names = self._dice.phrases(words.MARKETS, words.INDUSTRIES)
        self._code_names = self._dice.phrases(words.CODE_ADJECTIVES, words.CODE_NOUNS)
        self._topic_names = self._dice.phrases(words.TOPIC_QUALIFIERS, words.TOPIC_OBJECTS, words.TOPIC_ACTIVITIES)
        self._heads: list[str] = []
        self._projects: list[str] = []
        self._topics: list[str] = []

    def plan(self) -> Division:
        name = next(self._names)
        head = self._leader("General Manager")
        teams = [
            Team(f"{name} {function}", f"{function} for the {name} division.", self._leader("Engineering Manager"))
            for function in self._dice.some(_TEAM_FUNCTIONS, len(CORE.teams))
        ]
        topics = tuple(islice(self._topic_names, len(CORE.topics)))
        projects: list[Project] = []
        for place in range(len(CORE.projects)):
            own_topics = topics[place :: len(CORE.projects)]
            projects.append(self._project(teams[place % len(teams)], own_topics, projects))
        division = Division(
            head=head,
            teams=tuple(teams),
            projects=tuple(projects),
            topics=topics,
            decisions=tuple(self._decisions(projects, teams)),
            manager=self._heads[(len(self._heads) - 1) // _DIVISIONS_A_MANAGER] if self._heads else CORE.head.name,
            borrowed_topics=tuple(self._hubs(self._topics, 6)),
        )
        self._heads.append(head.name)
        self._projects += [project.name for project in projects]
        self._topics += topics
        return division

    def _leader(self, title: str) -> Person:
        return Person(next(self._people), title, self._dice.day("2019-02-01", "2022-12-31"))

    def _hubs(self, earlier: Sequence[str], count: int) -> list[str]:
        return [self._dice.favour_first(earlier, _HUB_SKEW) for _ in range(count if earlier else 0)]

    def _project(self, team: Team, topics: tuple[str, ...], siblings: list[Project]) -> Project:
        dice = self._dice
        name, status = next(self._code_names), dice.pick(_STATUSES)
        needs = [project.name for project in dice.some(siblings, dice.below(3))]
        return Project(
            name=name,
            key="".join(word[:2] for word in name.upper().split()),
            description=f"Handles {topics[0]} and {topics[1]}.",
            status=status,
            launch=None if status == "planned" else dice.day("2021-01-01", "2026-09-30"),
            team=team.name,
            topics=topics,
            depends_on=(*needs, *self._hubs(self._projects, dice.below(2))),
            owner=team.lead.name if dice.chance(0.3) else None,
        )

    def _decisions(self, projects: list[Project], teams: list[Team]) -> Iterator[Decision]:
        dice = self._dice
        leads = {team.name: team.lead.name for team in teams}

        def decide(project: Project, title: str, why: str, status: str, year: int, *old: str) -> Decision:
            day = dice.day(f"{year}-01-01", f"{year}-10-31")
            makers = (leads[project.team or ""],)
            document = f"Proposal to {title[0].lower()}{title[1:]}"
            return Decision(title, why, status, day, project.name, makers, document, project.topics[:1], *old)

        project, (old, new) = projects[0], dice.some(words.TECHNOLOGIES, 2)
        first = f"Base {project.name} on {old}"
        yield decide(project, first, f"{old} {dice.pick(_MERITS)}.", "superseded", 2023)
        why, reason = f"{new} {dice.pick(_MERITS)}.", f"{old} {dice.pick(_FAULTS)}."
        yield decide(project, f"Move {project.name} to {new}", why, "accepted", 2025, first, reason)
        for title, why in _POLICIES:
            project = dice.favour_first(projects)
            blanks = {"project": project.name, "topic": project.topics[0]}
            status = dice.favour_first(("accepted", "proposed", "rejected"), 3)
            yield decide(project, title.format(**blanks), why.format(**blanks), status, 2023 + dice.below(4))
