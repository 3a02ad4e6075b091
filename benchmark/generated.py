"""Questions for any seed of the synthetic company, with gold answers from plain walks over its records."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from benchmark.forms import FORMS, OUT_OF_SCOPE, Form
from benchmark.question_sets import Question
from benchmark.truth import Truth
from synthetic_company.dice import Dice

MOST_ITEMS = 1000


def generate_questions(truth: Truth, seed: int, rounds: int = 3) -> list[Question]:
    """Up to `rounds` distinct questions of every form."""
    writer = _Writer(truth, Dice(seed, "questions"))
    chosen: dict[str, Question] = {}
    for candidates in writer.candidates():
        wanted = len(chosen) + rounds
        for question in candidates:
            if question.question not in chosen and len(question.ids or ()) <= MOST_ITEMS:
                question.id = f"seed{seed}-{len(chosen) + 1:03}"
                chosen[question.question] = question
            if len(chosen) == wanted:
                break
    return list(chosen.values())


class _Writer:
    """Each form is a lazy stream of questions, about one node after another in a seeded order."""

    def __init__(self, truth: Truth, dice: Dice) -> None:
        self._truth = truth
        self._dice = dice

    def candidates(self) -> Iterator[Iterator[Question]]:
        yield from map(self._follow, FORMS)
        yield from (self._why(), self._why_of_project(), self._why_superseded())
        yield from (self._experts(), self._top_experts(), self._experts_on_team())
        yield from (self._on_both(), self._on_team_and_project(), self._not_on_project(), self._lacking())
        yield from (self._superlatives(), self._dated(), self._yes_or_no(True), self._yes_or_no(False))
        yield from (self._misspelt(), self._shared_first_names(), self._absent_keys(), self._absent_people())
        for label, wordings in OUT_OF_SCOPE:
            yield self._out_of_scope(label, wordings)

    def _each(self, label: str) -> Iterator[str]:
        return self._dice.deal(self._truth.all(label))

    def _name(self, node: str) -> str:
        return str(self._truth.get(node, "name"))

    def _action(self, decision: str) -> str:
        title = self._name(decision)
        return title[0].lower() + title[1:]

    def _mention(self, node: str) -> str:
        match self._truth.nodes[node].labels[0]:
            case "Team":
                return f"the {self._name(node)} team"
            case "Ticket":
                return str(self._truth.get(node, "aliases")[0])
            case "Decision":
                return f"the decision to {self._action(node)}"
            case "Document":
                return f'"{self._name(node)}"'
        return self._name(node)

    def _ask(self, kind: str, wordings: str, named: Sequence[str] = (), **fields: Any) -> Question:
        text = self._dice.pick(wordings.split("|")).format(*map(self._mention, named))
        if "ids" in fields or "values" in fields:
            fields = {"status": ["answered"], "anchors": list(named), **fields}
        return Question(id="", question=text, kind=kind, **{"status": ["no_evidence"], **fields})

    def _follow(self, form: Form) -> Iterator[Question]:
        truth = self._truth
        label, *steps = form.path.split()
        for start in self._each(label):
            reached = {start}
            for step, _, only in (step.partition(":") for step in steps):
                reached = {node for node in truth.step(reached, step) if not only or only in truth.nodes[node].labels}
            if "HAS_DECISION" in steps:
                reached = {node for node in reached if truth.get(node, "status") != "superseded"}
            ids = sorted(n for n in reached if all(truth.get(n, key) in values for key, values in form.where.items()))
            if form.gives == "nodes":
                field, gold = "ids", list[Any](ids)
            elif form.gives == "count":
                field, gold = "values", [len(ids)] if ids else []
            else:
                field, gold = "values", sorted({truth.get(node, form.gives) for node in ids} - {None})
            if form.kind == "no_evidence" and not gold:
                yield self._ask(form.kind, form.wordings, [start])
            elif form.kind != "no_evidence" and gold:
                paths = [[start, *(step.partition(":")[0] for step in steps)]] if steps else []
                yield self._ask(form.kind, form.wordings, [start], paths=paths, **{field: gold})

    def _reason(self, decision: str, wordings: str, named: Sequence[str] = ()) -> Question:
        [project] = self._truth.walk(decision, "<HAS_DECISION")
        paths = [[project, "HAS_DECISION", step] for step in ("MADE_BY", "DOCUMENTED_IN")]
        rationale = self._truth.get(decision, "rationale")
        return self._ask("why", wordings, named, values=[rationale], anchors=[decision], paths=paths)

    def _why(self) -> Iterator[Question]:
        for decision in self._each("Decision"):
            if self._truth.get(decision, "status") in ("accepted", "superseded"):
                action = self._action(decision)
                yield self._reason(decision, f"Why did we {action}?|Why did we decide to {action}?")

    def _why_of_project(self) -> Iterator[Question]:
        for project in self._each("Project"):
            if len(decisions := self._truth.walk(project, "HAS_DECISION")) == 1:
                yield self._reason(decisions.pop(), "What is the rationale for the decision about {}?", [project])

    def _why_superseded(self) -> Iterator[Question]:
        for old in self._each("Decision"):
            for new in self._truth.walk(old, "<SUPERSEDES"):
                reason = self._truth.edges[new, "SUPERSEDES", old]["reason"]
                wordings = "Why was {} superseded?|Why was {} replaced?"
                yield self._ask("history", wordings, [old], values=[reason], paths=[[old, "<SUPERSEDES"]])

    def _ranked(self, topic: str) -> list[str]:
        people = self._truth.walk(topic, "<KNOWS_ABOUT")
        return sorted(people, key=lambda one: (-self._strength(one, topic), self._name(one).casefold()))

    def _strength(self, person: str, topic: str) -> float:
        return self._truth.expertise[person, topic].strength

    def _experts(self) -> Iterator[Question]:
        for topic in self._each("Topic"):
            if len(people := self._ranked(topic)) > 1:
                wordings, paths = "Who knows about {}?|Who has expertise in {}?", [[topic, "<KNOWS_ABOUT"]]
                yield self._ask("expertise", wordings, [topic], ids=people, ordered=True, paths=paths)

    def _top_experts(self) -> Iterator[Question]:
        for topic in self._each("Topic"):
            if len(people := self._ranked(topic)) > 1:
                top = [one for one in people if self._strength(one, topic) == self._strength(people[0], topic)]
                wordings, paths = "Who knows the most about {}?|Who is the expert on {}?", [[topic, "<KNOWS_ABOUT"]]
                yield self._ask("expertise", wordings, [topic], ids=top, paths=paths)

    def _meeting(self, first: tuple[str, str], second: tuple[str, str], wordings: str) -> Iterator[Question]:
        """Those whom two (label, step) pairs both reach, where each of the two leaves somebody out."""
        for one in self._each(first[0]):
            these = self._truth.walk(one, first[1])
            others = self._truth.step(these, second[1].removeprefix("<")) - {one}
            for other in self._dice.some(sorted(others), 1):
                those = self._truth.walk(other, second[1])
                if these - those and those - these:
                    paths = [[one, first[1]], [other, second[1]]]
                    yield self._ask("conjunction", wordings, [one, other], ids=sorted(these & those), paths=paths)

    def _experts_on_team(self) -> Iterator[Question]:
        return self._meeting(("Team", "<MEMBER_OF"), ("Topic", "<KNOWS_ABOUT"), "Who on {} knows about {}?")

    def _on_both(self) -> Iterator[Question]:
        return self._meeting(("Project", "<WORKS_ON"), ("Project", "<WORKS_ON"), "Who works on both {} and {}?")

    def _on_team_and_project(self) -> Iterator[Question]:
        wordings = "Which members of {} work on {}?|Who is on {} and works on {}?"
        return self._meeting(("Team", "<MEMBER_OF"), ("Project", "<WORKS_ON"), wordings)

    def _not_on_project(self) -> Iterator[Question]:
        for project in self._each("Project"):
            for team in sorted(self._truth.walk(project, "<OWNS")):
                if ids := sorted(self._truth.walk(team, "<MEMBER_OF") - self._truth.walk(project, "<WORKS_ON")):
                    wordings = "Who on {} does not work on {}?|Which members of {} don't work on {}?"
                    paths = [[team, "<MEMBER_OF"]]
                    yield self._ask("negation", wordings, [team, project], ids=ids, anchors=[team], paths=paths)

    def _lacking(self) -> Iterator[Question]:
        forms = (
            ("Project", "<OWNS", "Which projects have no owner?"),
            ("Ticket", "ASSIGNED_TO", "Which tickets are not assigned to anyone?"),
            ("Person", "AUTHORED", "Which people have not written any documents?"),
        )
        for label, step, wording in self._dice.deal(forms):
            if ids := sorted(node for node in self._truth.all(label) if not self._truth.walk(node, step)):
                yield self._ask("negation", wording, ids=ids)

    def _superlatives(self) -> Iterator[Question]:
        truth = self._truth
        forms: tuple[tuple[str, str, Callable[[str], Any]], ...] = (
            ("Team", "Which team has the most members?", lambda team: len(truth.walk(team, "<MEMBER_OF"))),
            ("Project", "Which project has the most tickets?", lambda one: len(truth.walk(one, "<FOR_PROJECT"))),
            ("Person", "Who resolved the most tickets?", lambda person: len(truth.walk(person, "<RESOLVED_BY"))),
            ("Person", "Who joined most recently?", lambda person: truth.get(person, "joined")),
            ("Document", "What is the newest document?", lambda document: truth.get(document, "date")),
        )
        for label, wording, measure in self._dice.deal(forms):
            yield self._ask("superlative", wording, ids=_greatest(truth.all(label), measure))

    def _dated(self) -> Iterator[Question]:
        # Each period with the first day in it and the first day after it.
        periods = (
            ("in 2025", "2025-01-01", "2026-01-01"),
            ("last year", "2025-01-01", "2026-01-01"),
            ("before 2026", "0000-01-01", "2026-01-01"),
            ("after March 2026", "2026-04-01", "9999-01-01"),
            ("since June 2025", "2025-06-01", "9999-01-01"),
        )
        for project in self._each("Project"):
            period, first, end = self._dice.pick(periods)
            tickets = self._truth.walk(project, "<FOR_PROJECT")
            if ids := sorted(ticket for ticket in tickets if first <= self._truth.get(ticket, "created") < end):
                wording, paths = f"Which tickets for {{}} were created {period}?", [[project, "<FOR_PROJECT"]]
                yield self._ask("temporal", wording, [project], ids=ids, paths=paths)

    def _yes_or_no(self, holds: bool) -> Iterator[Question]:
        for person in self._each("Person"):
            owned = self._truth.walk(person, "MEMBER_OF", "OWNS")
            project = next(one for one in self._each("Project") if (one in owned) == (holds and bool(owned)))
            wording = "Does {}'s team own {}?"
            if not holds:
                yield self._ask("no_evidence", wording, [person, project])
            elif owned:
                paths = [[person, "MEMBER_OF", "OWNS"]]
                yield self._ask("yes_no", wording, [person, project], values=[True], paths=paths)

    def _misspelt(self) -> Iterator[Question]:
        for project in self._each("Project"):
            name = self._name(project)
            ids = sorted(self._truth.walk(project, "<WORKS_ON", "MEMBER_OF"))
            if ids and len(name.split()[-1]) >= 7 and name[-3] != name[-2]:
                wording = f"Which teams are the people who work on {name[:-3]}{name[-2]}{name[-3]}{name[-1]} on?"
                paths = [[project, "<WORKS_ON", "MEMBER_OF"]]
                yield self._ask("typo", wording, ids=ids, anchors=[project], paths=paths)

    def _shared_first_names(self) -> Iterator[Question]:
        teams: dict[str, set[str]] = {}
        for person in self._each("Person"):
            teams.setdefault(self._name(person).split()[0], set()).update(self._truth.walk(person, "MEMBER_OF"))
        for name in (name for name, found in teams.items() if len(found) > 1):
            for wording in (f"Which team is {name} on?", f"Who leads {name}'s team?"):
                yield self._ask("ambiguous", wording, status=["ambiguous"])

    def _absent_keys(self) -> Iterator[Question]:
        keys = {self._mention(ticket) for ticket in self._truth.all("Ticket")}
        for ticket in self._each("Ticket"):
            if (key := f"{self._mention(ticket)}{self._dice.below(10)}") not in keys:
                yield self._ask("no_evidence", f"Who is {key} assigned to?|What is the status of {key}?")

    def _absent_people(self) -> Iterator[Question]:
        names = {self._name(person) for person in self._truth.all("Person")}
        for one, other in zip(self._each("Person"), self._each("Person"), strict=True):
            if (name := f"{self._name(one).split()[0]} {self._name(other).split()[-1]}") not in names:
                yield self._ask("no_evidence", f"Which team is {name} on?|Who does {name} report to?")

    def _out_of_scope(self, label: str, wordings: str) -> Iterator[Question]:
        for node in self._each(label):
            yield self._ask("out_of_scope", wordings, [node], status=["not_understood", "no_evidence"])


def _greatest(nodes: Iterable[str], measure: Callable[[str], Any]) -> list[str]:
    measured = {node: measure(node) for node in nodes}
    top = max(measured.values())
    return sorted(node for node, value in measured.items() if value == top)
