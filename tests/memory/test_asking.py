"""`ask` reaches memory through the grammar, and shows a memory as a memory."""

from datetime import date, datetime, timedelta

import pytest

from qa_engine import Engine
from qa_engine.graph.records import Edge, Node
from qa_engine.memory import MemoryStore

TENANT = "asking-memory"
TODAY = date(2026, 3, 3)
LAUNCH, BETA, ORION = "Beacon launches on 14 September", "The Beacon beta has 250 customers", "Orion launches in May"
OLDER, LEGAL = "Prism needs a new logo", "The Prism launch is blocked by legal"
REPORTS, TICKET, MEETING = "Bob Ray reports to Ada Obi", "PAY-12 took 13 days", "Grace Kim met Bo Lim"
REJECTED = "We rejected GraphQL because partners cannot cache it"
READY, NOTES, REVIEW = "Get Beacon ready to launch", "Write the release notes", "Review the relayer"


@pytest.fixture(scope="module")
def ask(database):
    moments = (datetime(2026, 3, 2, 12).astimezone() + timedelta(seconds=n) for n in range(1000))

    def agent(name, days_later):
        return MemoryStore(database, TENANT, agent=name, clock=lambda: next(moments) + timedelta(days_later))

    researcher, coder, planner = agent("researcher", 0), agent("coder", 1), agent("planner", 1)
    coder.remember(OLDER)
    projects = {"Beacon": {}, "Prism": {}, "Atlas": {"launch": "2025-05-01"}}
    database.tenant(TENANT).apply(
        nodes=[
            *(Node(name, ("Project",), {"name": name, **more}) for name, more in projects.items()),
            Node("ada", ("Person",), {"name": "Ada Obi"}),
        ],
        edges=[Edge("ada", "OWNS", "Beacon")],
    )
    researcher.remember("Beacon launches on 3 June", key="launch")
    launch = researcher.remember(LAUNCH, key="launch")
    researcher.remember(BETA, pin=True)
    researcher.remember("We use Express", about=["relayer"], key="relayer.framework")
    coder.remember("We use Hono", key="relayer.framework", reason="it runs on the edge")
    for text in (
        "Atlas launches in 2030",
        LEGAL,
        REPORTS,
        TICKET,
        MEETING,
        REJECTED,
        "We do not use Kafka for events",
        ORION,
    ):
        coder.remember(text)
    plan = planner.plans.create("Ship Beacon", ["Clear the blocker", "Tell the customers"])
    for to, goal in (("executor", READY), ("writer", NOTES), ("reviewer", REVIEW)):
        planner.handoffs.create(to=to, goal=goal, references=[launch.id])
    reviewer, executor = agent("reviewer", 1), agent("executor", 1)
    reviewer.handoffs.close(reviewer.handoffs.claim().id, "Looks good")
    executor.handoffs.claim()
    executor.plans.complete(plan.steps[0].id)
    engine = Engine(TENANT, home=database.home)
    yield lambda question: engine.ask(question, today=TODAY)
    database.handle(TENANT).graph.delete()


MEMORIES = {
    "what did we learn about Beacon?": [LAUNCH, BETA],
    "what have we learnt about beacon so far": [LAUNCH, BETA],
    "what did the researcher say about Beacon?": [LAUNCH, BETA],
    "any notes on Beacon?": [LAUNCH, BETA],
    "what do we remember about the relayer?": ["We use Hono"],
    "what did the researcher record yesterday?": [LAUNCH, BETA],
    "what has the researcher recorded?": [LAUNCH, BETA],
    "what did we learn yesterday?": [LAUNCH, BETA],
    "what is the latest memory?": [ORION],
    "which memories are superseded?": ["Beacon launches on 3 June", "We use Express"],
    "which memories are pinned?": [BETA],
    "what are the standing rules?": [BETA],
    "when does Beacon launch?": [LAUNCH],
    "what is Beacon's launch date?": [LAUNCH],
    "how many customers does the Beacon beta have?": [BETA],
    "what framework does the relayer use?": ["We use Hono"],
    "why do we use Hono?": ["We use Hono"],
    "when does Orion launch?": [ORION],
    "what did we learn about Orion?": [ORION],
    "any notes on Orion?": [ORION],
    "what does Prism need?": [OLDER],
    "who reports to Ada Obi?": [REPORTS],
    "what do we know about PAY-12?": [TICKET],
}


@pytest.mark.parametrize("question", MEMORIES)
def test_memories_answer_as_memories(ask, question):
    answer = ask(question)
    assert sorted(item.name for item in answer.answers) == sorted(MEMORIES[question])
    assert answer.text.startswith("From memory, not verified: ")
    for item in answer.answers:
        assert item.label == "Memory"
        assert f"{item.details['author']} noted on {item.details['date']}" in answer.text


@pytest.mark.parametrize(
    "question",
    [
        "what did we learn about Zanzibar?",
        "what did the researcher record today?",
        "what did the researcher learn about Orion?",
        "who knows about Orion?",
        "when does Prism launch?",
        "when does Beacon launch in Europe?",
        "when will Beacon be ready to launch?",
        "does Beacon launch on 15 September?",
        "who launches Beacon?",
        "who rejected GraphQL?",
        "what do we use for events?",
        "why does Beacon launch?",
        "what database does the relayer use?",
        "who does Ada Obi report to?",
        "who reports to Bob Ray?",
        "what do we know about PAY-13?",
        "what do we know about Grace Lim?",
    ],
)
def test_a_memory_that_only_shares_words_is_no_answer(ask, question):
    assert ask(question).answers == []


@pytest.mark.parametrize(
    ("question", "memory"),
    [
        ("why are we not using GraphQL?", REJECTED),
        ("do we use GraphQL?", REJECTED),
        ("remind me what the deal was with graphql and partners", REJECTED),
        ("what did the coder learn about Orion?", ORION),
        ("what is holding up Prism, legal or design?", LEGAL),
    ],
)
def test_in_any_other_wording_a_memory_is_shown_and_not_denied(ask, question, memory):
    answer = ask(question)
    assert (answer.answers, answer.memories[0].name) == ([], memory)
    assert answer.status != "answered"
    assert answer.text.startswith(f"From memory, not verified: coder noted on 2026-03-03: “{memory}”")
    assert "nothing named" not in answer.text


def test_an_unrelated_question_is_shown_no_memory(ask):
    assert ask("who painted the ceiling of the canteen?").memories is None


def test_the_graph_s_own_fact_comes_first(ask):
    assert [item.value for item in ask("when does Atlas launch?").answers] == ["2025-05-01"]


def test_why_gives_the_reason_for_replacing(ask):
    assert "“it runs on the edge”" in ask("why do we use Hono?").text


def test_an_overview_sets_current_memories_apart(ask):
    facts, _, remembered = ask("tell me about Beacon").text.partition("From memory, not verified: researcher noted")
    assert "Ada Obi" in facts
    assert LAUNCH in remembered
    assert LAUNCH not in facts
    assert "3 June" not in facts + remembered


WORK = {
    "which handoffs are open?": [READY, NOTES],
    "open handoffs": [READY, NOTES],
    "which handoffs are unclaimed?": [NOTES],
    "which handoffs are closed?": [REVIEW],
    "what handoffs are waiting for the writer?": [NOTES],
    "which handoffs did the planner create today?": [READY, NOTES, REVIEW],
    "which plans are active?": ["Ship Beacon"],
    "which steps are left?": ["Tell the customers"],
}


@pytest.mark.parametrize("question", WORK)
def test_handoffs_and_plans(ask, question):
    assert sorted(item.name for item in ask(question).answers) == sorted(WORK[question])


def test_an_open_handoff_says_who_holds_it(ask):
    text = ask("which handoffs are open?").text
    assert f"“{READY}”, from planner to executor, is not closed: executor claimed it until 2026-03-0" in text
    assert f"“{NOTES}”, from planner to writer, is open." in text
