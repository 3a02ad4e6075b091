"""Follow-ups, and questions in the first person."""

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
        ("Who decided on induction coils?", "why?", ["ada", "bo", "It is quick"]),
        ("Who owns Tongs?", "who else?", "not_understood"),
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
