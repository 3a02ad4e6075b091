"""Follow-ups, and questions in the first person."""

import json
import random
import re

import pytest

from qa_engine.errors import InputError


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Tell me about Tongs", "who owns it?", ["cy"]),
        ("Tell me about Tongs", "what is its status?", ["paused"]),
        ("Tell me about Tongs", "when did that project launch?", ["2024-11-20"]),
        ("Who owns Tongs?", "who does she report to?", ["dita"]),
        ("Who works on Bellows?", "which of them are in Oslo?", ["bo"]),
        ("Who owns Tongs?", "what about Bellows?", ["ada", "kiln"]),
        ("Does Bo work on Bellows?", "and Ada?", [True]),
        ("Who owns Tongs?", "what about Zephyr?", "no_evidence"),
        ("Which team is Eli on?", "Brook", ["loom"]),
        ("Which team is Eli on?", "the first one", ["kiln"]),
        ("What directly depends on Bellows?", "who owns it?", "ambiguous"),
        ("Who owns Tongs?", "Who leads Loom?", ["cy"]),
        ("Which tickets does Bellows have?", "only critical ones", ["k1"]),
        ("Which open tickets does Bellows have?", "and resolved?", ["k3"]),
        ("Who joined in 2025?", "what about 2023?", ["bo"]),
        ("Who decided on induction coils?", "why?", ["It is quick"]),
        ("Who owns Tongs?", "who else?", "no_evidence"),
    ],
)
def test_follow_up(ask, found, first, second, expected):
    assert found(second, context=ask(first).context) == expected


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["How many open tickets does Bellows have?", "only low ones", "what about Tongs?"], [1]),
        (["How many open tickets does Tongs have?", "only low ones", "what about Bellows?", "and resolved?"], [1]),
        (["Which open tickets does Tongs have?", "what about Zephyr?", "what about Bellows?"], ["k2", "k1"]),
        (["Which tickets does Bellows have?", "only the quick wins", "only critical ones"], ["k1"]),
        (["Which tickets does Bellows have?", "only critical ones", "only high ones"], ["k2"]),
        (["Tell me about Bellows", "which tickets does it have?", "only resolved ones", "who resolved it?"], ["cy"]),
        (["How many people work on Bellows?", "which ones?"], ["ada", "bo"]),
        (["Is anyone in Loom in Lisbon?", "list them"], ["cy", "eli-b"]),
        (["Who works on Bellows?", "not Ada", "how many?"], [1]),
        (["Who owns Bellows?", "who leads it?"], ["ada"]),
        (["Which tickets does Bellows have?", "how many are open?"], [2]),
        (["Which tickets does Bellows have?", "open tickets on Tongs"], ["k12"]),
        (["Who owns Tongs?", "Who secretly owns Bellows?", "what is its status?"], "not_understood"),
    ],
)
def test_conversation(ask, found, turns, expected):
    context = None
    for turn in turns[:-1]:
        context = ask(turn, context=context).context
    assert found(turns[-1], context=context) == expected


@pytest.fixture(scope="module")
def talk(ask):
    """The answer to the last of some turns, which " | " parts."""

    def last(turns):
        answer = None
        for turn in turns.split(" | "):
            answer = ask(turn, context=answer and answer.context)
        return answer

    return last


# Each line has the turns, and the last one's ids or values in their order, or else its status.
KINDS = {
    "a condition in place of its rival": """
        Who is in Kiln Works? | not in Oslo | and in Oslo? -> bo
        Which projects aren't active? | and the active ones? -> anvil bellows
        Who works on Anvil? | excluding Loom | only Loom -> cy
        Which tickets are low priority? | not on Tongs | and on Tongs? -> k12
        How many decisions are there? | including superseded | only rejected -> 1
        Which decisions does Bellows have? | including superseded | only superseded -> gas coal
        Who is in Oslo? | or Lisbon | how many? -> 5
        Who reports to Ada? | and indirectly? -> eli-a
        Who is assigned to the critical tickets on Bellows? | and the low ones? -> ada
        Who joined before 2020? | and 2019? -> dita
        Who joined in 2025? | in September? -> eli-a
        How many tickets were resolved in 2025? | and 2026? | by Cy | which ones? -> k3
        How many tickets does each project have? | only open | which has the most? -> bellows
        Which projects are active? | Owned by Kiln Works? | And by Cy? -> no_evidence
        Who is a designer? | what about managers? -> ada bo dita
        Which projects have more than 2 tickets? | what about 0? -> bellows tongs
        Who are the owners? | of Tongs -> cy
    """,
    "a name in place of another": """
        Who leads the Kiln Works team? | what about Loom? -> cy
        Who owns Bellows? | Tongs? -> cy
        Who owns Zephyr? | sorry, Tongs -> cy
        Who owns Bellows? | no, I meant Tongs | Anvil instead -> kiln
        Tell me about Bellows | who works on it and who owns it? | what about Tongs? -> cy
        Who owns Bellows? | what about who works on it -> ada bo
        Who owns Anvil? | Tongs too -> cy kiln
        Who is Bo's manager? | And Cy's? -> dita
        Who is Bo's manager? | And Ada's manager? -> dita
        Which projects are paused? | who is responsible? -> cy
        Who works on Bellows? | only in Oslo | what about Zephyr? | and Anvil? -> bo
        List the owner and status of every project | only paused ones -> cy paused
        Who is in Oslo? | and Nairobi? -> no_evidence
        Who is in Oslo? | and Nairobi? | and Lisbon? | how many? -> 3
        Why did we adopt induction coils? | and pewter? | who decided? -> bo
        Who works on Bellows? | and Cy? -> no_evidence
        Is Ada in Kiln Works? | is Bo? -> True
        Who leads Loom? | is she in Lisbon? | is Ada? -> True
        Where is Bo based? | what about his manager? -> Lisbon
    """,
    "a chain that is run again": """
        Who is in Kiln Works? | which of them are in Lisbon? | what about Loom? -> cy eli-b
        Which tickets does Tongs have? | who are they assigned to? | what about Bellows? -> ada bo
        Which tickets does Bellows have? | who are they assigned to? | only the resolved ones -> ada
        Who leads Loom? | when did she join? | what about Kiln Works? -> 2019-03-04
        Who leads Loom? | and her boss? -> dita
        Who owns Tongs? | Bellows too | when did they launch? -> 2021-05-01 2024-11-20
        Who is in Kiln Works? | how many are in Oslo? | how many in Lisbon? -> 1
        Which tickets does Bellows have? | how many are critical? | how many are resolved? -> 1
        How many people work on Bellows? | how many on Anvil? -> 2
    """,
    "what is left unsaid": """
        Tell me about Tongs | open tickets? -> k12
        Tell me about Bo | manager? | location? -> Oslo
        What is the status of Tongs? | who's the owner? | launch date? -> 2024-11-20
        Which projects does Kiln Works own? | how many tickets? -> 3
        List the teams | how many people in each? -> 3 2
        Which threads discuss Bellows? | who took part? | in which channel? -> #workshop
        Who is in Kiln Works? | who joined most recently? -> eli-a
        Who is in Kiln Works? | Who joined most recently? -> ambiguous
        Who works on Anvil? | who isn't in Loom? -> bo
        Who works on Bellows? | anyone in Oslo? | anyone in Lisbon? -> ada
        Which projects depend on Anvil? | Are any of them paused? -> tongs
        Which tickets are blocked? | by what? -> k2 k1
        Who is in Kiln Works? | Any of them in Lisbon? -> ada
        Who works on Anvil? | Of those, who's in Loom? -> cy
        Who owns Bellows? | Which one is a person? -> ada
        Who leads Kiln Works? | Who's the newest member? -> eli-a
        Who is in Loom? | Just those who work on Anvil -> cy
        Which documents did Bo write? | who wrote the latest? -> ada bo
    """,
    "the same nodes, asked of otherwise": """
        Which project has the most tickets? | how many? -> 3
        Who has the most open tickets? | which ones? -> k2 k1
        What share of Bellows's tickets are open? | what about resolved? | which ones? -> k3
        Who decided on induction coils? | when? -> 2025-08-19
        What did Switch to propane burners replace? | why? -> The smoke
        Which decisions were superseded? | by what? -> coil gas
        Which tickets were resolved last month? | by whom? -> cy
        Which tickets does Bellows have? | newest first -> k2 k1 k3
        Which tickets does Bellows have? | sort by date | the first one -> k3
        How many tickets does Bellows have? | by priority -> 1 1 1
        What directly depends on Bellows? | and the other way round? -> anvil
        Who joined in 2026? | and the year before? -> eli-a
        Which critical tickets does Bellows have? | any priority | how many? -> 3
        Which team has the most members? | and the fewest? -> loom
    """,
    "others": """
        Does Bo work on Bellows? | who else? -> ada
        Who is Ada's manager? | who else reports to her? -> cy
        Who wrote the Cold start runbook? | what else did they write? -> design
        Who is in Kiln Works? | in Oslo | and the others? -> ada
        Who works on Bellows? | who else? | how many? -> 2
        Who works on Bellows? | not Ada | where is he based? -> Oslo
        What does Ada work on? | Who else works there? -> bo
        How many tickets does Bellows have? | what about the other projects? -> 1
        What depends on Anvil? | Are they all active? | Which isn't? -> tongs forge
    """,
    "two that were asked about": """
        How many open tickets does Tongs have? | and Bellows? | which has more? -> bellows
        How many open tickets does Tongs have? | and Bellows? | by how many? -> 1
        How many open tickets does Tongs have? | and Bellows? | both together? -> 3
        Who works on Bellows? | and Anvil? | who works on both? -> bo
        When did Bo join? | and Cy? | who joined earlier? -> bo
        What is Bellows? | and Tongs? | which one is older? | who owns the other one? -> cy
    """,
    "a choice": """
        Which team is Eli on? | the engineer -> kiln
        Which team is Eli on? | in Lisbon | the other one -> kiln
        Which team is Eli on? | both -> kiln loom
        Which team is Eli on? | open tickets on Tongs -> k12
        Who does Ada Quiver report to? | yes -> dita
        Who works on Bellows? | where are they based? | what about Eli? | Brook -> Lisbon
        Does Tongs depend on Bellows? | and Anvil? -> ambiguous
    """,
    "the nearest of two things that a pronoun fits": """
        Who manages Bo? | and her manager? -> dita
        What blocks KLN-12? | and what blocks that? -> k1
        What blocks KLN-12? | who is assigned to that one? -> bo
        Who reports to Dita? | who's the newest? | what does she own? -> tongs
        Which tickets does Bellows have? | only critical ones | who's on it? -> bo
        Which tickets does Bellows have? | only critical ones | when did it launch? -> 2021-05-01
        Who manages Bo? | where is he based? -> ambiguous
        Who is Bo's manager? | and hers? -> dita
        Which open tickets does Bellows have? | who are those assigned to? -> bo
    """,
    "a word that ties a short question to the last": """
        When did Tongs launch? | open tickets there? -> k12
        Which critical tickets does Bellows have? | which project is it on? | other open tickets there? -> k2
        Who is in Loom? | do any work on Bellows? -> no_evidence
        Which tickets does Bellows have? | was either of them critical? -> k1
        Who is in Oslo? | how many engineers? -> 1
        Which runbooks does Bellows have? | any postmortems? -> no_evidence
        Which critical tickets does Bellows have? | any low ones? -> k3
        Who resolved KLN-3? | and assigned? -> ada
        Which tickets does Bellows have? | who is assigned to the most recent one? -> bo
        Which tickets does Bellows have? | which is the most recent one? -> k2
        Which is the latest decision? | who made it? | and the one before that? -> ada bo
        Who works on Bellows? | and Anvil? | no, Bellows not Anvil -> ada bo
        When did Bo join? | and Cy? | which of the two joined first? -> bo
    """,
    "some or all of the last answer": """
        Which tickets does Tongs have? | have any been resolved? -> no_evidence
        Which tickets does Bellows have? | are some of them critical? -> k1
        Which tickets does Tongs have? | are all open? -> True
        Who is in Loom? | is everyone in Lisbon? -> True
        Which tickets does Tongs have? | anything assigned to Bo? -> no_evidence
        Which tickets does Tongs have? | what's still open? -> k12
        Who is in Kiln Works? | none in Oslo? -> bo
        Who is in Kiln Works? | is there a designer? -> no_evidence
        Tell me about Tongs | is there a runbook? -> no_evidence
        Tell me about Tongs | what are the open tickets? -> ambiguous
        Which tickets does Tongs have? | who resolved the most? -> not_understood
        Who is in Loom? | are there any designers? -> cy
        Who is in Loom? | are there paused projects? -> ambiguous
        Which team is Eli on? | what do they own? -> ambiguous
    """,
    "a wider question, which may be one of two": """
        How many people are in Oslo? | and how many in total? -> 6
        How many open tickets does Tongs have? | and Bellows? | in total? -> 3
        How many open tickets does Bellows have? | and in total? -> ambiguous
        Who works on Bellows? | and Anvil? | both? -> ambiguous
        Who works on Bellows? | do they have any tickets? | which ones? -> ambiguous
    """,
    "what is declined, and changes nothing": """
        Does Bo work on Bellows? | how many? -> not_understood
        Who works on Bellows? | who leads them? -> not_understood
        Who owns Bellows? | no the other one -> not_understood
        Who owns Tongs? | why? -> not_understood
        Who owns Tongs? | who works on the other one? -> not_understood
        Who works on Bellows? | only the happy ones | thanks! | and Anvil? -> bo cy
    """,
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_of_follow_up(talk, kind):
    expected = dict(line.strip().split(" -> ") for line in KINDS[kind].strip().splitlines())
    answers = {turns: talk(turns) for turns in expected}
    said = {
        turns: " ".join(str(x.id or x.value) for x in answer.answers) or answer.status
        for turns, answer in answers.items()
    }
    assert said == expected


@pytest.mark.parametrize("earlier", ["Who works on Bellows?", "Tell me about Bo", "Which team is Eli on?"])
def test_a_whole_question_is_answered_by_itself(ask, earlier):
    context = ask(earlier).context
    for question in (
        "Who is in Lisbon?",
        "How many tickets are open?",
        "Who has the most tickets?",
        "Who else works on the projects that Cy works on?",
        "Which is older, Tongs or Anvil?",
        "in-progress tickets on Bellows",
        "Metallurgy experts",
        "List all projects",
        "Do any teams own Tongs?",
        "How many tickets are there?",
        "are all open tickets assigned?",
        "What are the open tickets?",
        "Who works on Bellows only?",
    ):
        answer = ask(question, context=context)
        assert (answer.text, answer.used_context) == (ask(question).text, False)


def test_a_declined_follow_up_quotes_only_what_was_typed(talk):
    text = talk("Who leads Loom? | where is she based? | and the fewest?").text
    assert re.findall("“(.*?)”", text) == ["and the fewest"]


def test_the_whole_list_has_every_name(talk):
    answer = talk("How many people are there? | list them all")
    assert len(answer.answers) == 6 and all(x.name in answer.text for x in answer.answers)


def test_a_long_conversation_keeps_a_small_context(talk):
    answer = talk(" | ".join(["Which tickets does Tongs have?", *["only open", "and Bellows?", "and resolved?"] * 8]))
    assert [x.id for x in answer.answers] == ["k3"] and len(json.dumps(answer.context)) < 1500


def test_a_form_that_the_caller_changed_is_read_or_declined(ask, talk):
    context = talk("Who has the most open tickets on Bellows? | only from 2026 | how many?").context
    [form] = context["forms"]
    pieces = list(re.finditer(r'"[^"]*"|\w+', form))
    others = [*(x[0] for x in pieces), "[]", "{}", "-7", "1e999", '"_id"', '"x` RETURN 1 //"', '"\\u0000"', '"\\ud800"']
    chance, statuses = random.Random(1), set()
    for piece in chance.choices(pieces, k=150):
        changed = form[: piece.start()] + chance.choice(others) + form[piece.end() :]
        answer = ask(
            chance.choice(["which ones?", "and Tongs?", "only low ones"]), context=context | {"forms": [changed]}
        )
        assert "RETURN 1 //" not in answer.cypher
        statuses.add(answer.status)
    assert {"answered", "not_understood"} <= statuses


def test_a_context_says_whether_it_was_used(ask):
    context = ask("Who owns Tongs?").context
    assert ask("what about Bellows?", context=context).context["followed"]
    assert [ask(x, context=context).used_context for x in ("and Bellows?", "Who leads Loom?")] == [True, False]
    assert "followed" not in ask("Who leads Loom?", context=context).context


def test_a_pronoun_without_a_context_is_named(ask):
    answer = ask("Who owns it?")
    assert answer.status == "not_understood"
    assert "“it”" in answer.text


def test_a_damaged_context_is_an_error(ask):
    with pytest.raises(InputError, match="context"):
        ask("Who owns it?", context={"question": 3})


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Who is my manager?", ["ada"]),
        ("What does my team own?", ["anvil", "bellows"]),
        ("Which open tickets are assigned to me?", ["k2", "k1"]),
        ("What do I work on?", ["anvil", "bellows"]),
        ("I am new, who owns Tongs?", ["cy"]),
    ],
)
def test_first_person(found, question, expected):
    assert found(question, asker="bmarsh") == expected


def test_first_person_needs_one_known_asker(ask):
    assert "who is asking" in ask("Who is my manager?").text
    assert "who is asking" not in ask("I'd like to know who Tongs Bellows owns by").text
    for asker in ("Eli", "Nobody Here"):
        with pytest.raises(InputError, match=asker):
            ask("Who is my manager?", asker=asker)
