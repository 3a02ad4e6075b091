"""Properties that hold for any question."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qa_engine.answering.setting import Setting
from qa_engine.answering.suggestions import is_answered
from qa_engine.planner.lexicon import closed_class_lexicon

QUICK = settings(max_examples=80, derandomize=True, deadline=None, database=None)

ANSWERED = [
    "Who owns Bellows",
    "Which people work on Anvil Service",
    "How many tickets does Bellows have",
    "Which open tickets are assigned to Bo Marsh",
    "Who leads the team that owns Bellows",
    "List the projects that depend on Anvil Service",
    "Who knows about Metallurgy",
    "Does Ada Quill own Bellows",
    "Which project has the most tickets",
]
QUALIFIERS = [
    "part-time", "secretly", "formerly", "unofficially", "on weekends", "at night", "in French", "for free",
    "with a budget over $5000", "since the merger", "who speak Danish", "except contractors", "before the outage",
    "reluctantly", "customer-facing", "without approval", "on probation", "no longer", "as an intern",
]  # fmt: skip


@pytest.mark.parametrize("question", ANSWERED)
def test_a_qualifier_that_cannot_be_checked_is_never_dropped(ask, database, question):
    assert ask(question).status == "answered"
    words, setting = question.split(), Setting(database.tenant("workshop"), date(2026, 12, 1))
    for qualifier in QUALIFIERS[len(question) % 2 :: 2]:
        for at in range(len(words) + 1):
            inside = " ".join([*words[:at], qualifier, *words[at:]])
            assert not is_answered(setting, inside), inside
        for beside in (f"{qualifier}, {question}?", f"{question}, {qualifier}?", f"{question} ({qualifier})?"):
            assert ask(beside).status != "answered", beside


@QUICK
@given(
    st.integers(0, 130).filter(lambda number: number not in (1, 2, 3, 12)),
    st.sampled_from(["What is the status of KLN-{}?", "kln {} priority", "who has KLN{}", "Tell me about KLN-{}"]),
)
def test_a_changed_digit_never_finds_a_neighbour(ask, number, form):
    assert ask(form.format(number)).status in ("no_evidence", "not_understood")


@pytest.mark.parametrize("name", ["Forge API v1", "Forge API v22", "Forge API 2.1", "Ada Quinn", "Bo March"])
def test_a_different_name_is_not_a_slip(ask, name):
    assert ask(f"Tell me about {name}").status != "answered"


@QUICK
@given(
    st.sampled_from(["", "Please tell me ", "Hi, do you know ", "Quick question: ", "I'm new here. "]),
    st.sampled_from(
        ["who works on {}", "who is working on {}", "which people contribute to {}", "who the contributors to {} are",
         "who {} is worked on by", "who {}'s contributors are"]
    ),
    st.sampled_from(["Anvil Service", "anvil service", "the Anvil project", '"Anvil Service"', "ANVIL"]),
    st.sampled_from(["", "?", ", please?", "? Thanks!", " right now?"]),
)  # fmt: skip
def test_paraphrases_get_the_same_items(found, opening, form, name, closing):
    assert found(opening + form.format(name) + closing) == ["bo", "cy"]


DOMAIN_WORDS = "Ada Bellows Eli KLN-1 metallurgy owns depends tickets manager open oldest Lisbon 2026 3 , ? ' \" / -"
WORDS = st.sampled_from(sorted(closed_class_lexicon().words)) | st.sampled_from(DOMAIN_WORDS.split())
COMMON = st.sampled_from(f"who which the of and or not that is has most it their in by than {DOMAIN_WORDS}".split())


@settings(QUICK, max_examples=200)
@given(st.text(max_size=200) | st.lists(WORDS | COMMON, max_size=14).map(" ".join))
def test_any_string_gets_an_answer_or_a_refusal(ask, question):
    answer = ask(question)
    assert answer.text
    assert (answer.status == "answered") == bool(answer.answers)
    assert all(item.evidence.nodes for item in answer.answers)
    assert answer.to_json()


@pytest.mark.parametrize("piece", ["the manager of ", "Ada or Bo and ", "tickets that block ", "x ", "not ", ", it "])
def test_a_tangled_question_is_stopped_by_the_budget(ask, piece):
    question = f"Who is {piece * (900 // len(piece))} Ada"
    assert ask(question).status != "answered"
