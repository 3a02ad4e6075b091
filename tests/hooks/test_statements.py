import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmark.capture import SENTENCE_FILES, score_file
from benchmark.sessions import SESSION_FILES, outcomes_of
from qa_engine.agents.cues import CUES
from qa_engine.agents.statements import Statement, statements_in


@pytest.mark.parametrize(
    ("sentence", "replaces"),
    [
        ("We decided to use Postgres for billing.", ""),
        ("let's use Hono instead of Express", "Express"),
        ("Let’s use pnpm rather than npm for the web app.", "npm"),
        ("We switched from Jest to Vitest because Jest might be dropped.", "Jest"),
        ("OK, we've moved to uv from Poetry.", "Poetry"),
        ("We replaced the `requests` with httpx.", "requests"),
        ("We retired Nagios and now use Prometheus for alerting.", "Nagios"),
        ("Decision: tokens expire after 15 minutes.", ""),
        ("We decided to use ed25519 keys.", ""),
        ("We've stopped using Lodash.", "Lodash"),
        ("We use Vitest now, not Jest.", "Jest"),
        ("We agreed retries are capped at 3.", ""),
    ],
)
def test_a_plain_decision_is_captured(sentence, replaces):
    assert statements_in(f"The tests pass now. {sentence}") == [
        Statement(sentence.replace("’", "'"), "decision", replaces)
    ]


@pytest.mark.parametrize(
    "rule",
    [
        "Remember that staging is read-only on Fridays",
        "Never use floats for money",
        "Always run the linter before you commit.",
        "No, use uv not pip",
        "From now on, answer in French.",
        "Don't add dependencies without asking me.",
        "Every public function gets a docstring.",
        "Headings are sentence case. Always.",
        "If you change the API, update the spec in the same commit.",
    ],
)
def test_a_standing_rule_is_captured(rule):
    assert [each[:2] for each in statements_in(rule)] == [(rule, "rule")]


def test_each_rule_of_a_list_is_one():
    found = statements_in("House rules:\n- tabs in Makefiles\n- no default exports\nNow fix the build.")
    assert [each.text for each in found] == ["tabs in Makefiles", "no default exports"]


@pytest.mark.parametrize("cue", CUES, ids=lambda cue: cue.example)
def test_each_cue_is_in_its_example(cue):
    assert re.search(cue.pattern, cue.example, re.VERBOSE | re.IGNORECASE)


def test_the_model_labelled_sessions_keep_their_scores(database):
    counts = Counter(outcome for outcome, _ in outcomes_of(database, SESSION_FILES[1]))
    assert counts["false"] == counts["wrongly retired"] == 0
    assert counts["kept"] >= 9 * counts["missed"]
    assert counts["left alone"] >= 19 * counts["disturbed"]
    assert min(counts["kept"], counts["told"]) >= 10


def test_a_request_is_left_off_the_decision_before_it():
    assert statements_in("We chose Postgres, can you update the compose file?") == [Statement("We chose Postgres")]


@pytest.mark.parametrize(
    "prompt",
    [
        "Did we decide to use Postgres",
        "We decided to use Postgres, right?",
        "If we switched from Jest to Vitest, what breaks",
        "If it is slow, let's use Hono instead of Express.",
        "Maybe let's use Hono instead of Express.",
        "Suppose that we decided to use Postgres.",
        "We haven't decided to use Postgres.",
        "We decided to use Mongo but then reverted.",
        "Tom claims that the vote passed and we decided to use Mongo.",
        "Let's go with that.",
        "We decided to get lunch.",
        "We agreed to meet on Tuesday.",
        "we decided to use postgres right",
        "We decided to use Postgres... or did we",
        "We decided to use Postgres, can you confirm?",
        "Let's use Hono instead of Express as long as it's faster.",
        "We'll switch to Postgres once the data grows.",
        "I replaced foo with bar.",
        "We switched to the staging cluster and got a 500.",
        "Let's use a loop instead of map here.",
        "Let's use a dict here instead of a list",
        "Let's use a dict instead of a list",
        "Let's go with option B",
        "No, use map not forEach",
        "Don't commit yet",
        "Never mind",
        "It always crashes on the second lap, never the first",
        "Spawn a subagent with this: audit the images. Always report their size.",
        "Type error: x is undefined\n  41 | // never mutate the cart, always copy",
        "Remember to close the file",
        "The cron always fires an hour late",
        "The header goes under the nav on mobile",
        "Build the importer. Each row must have an id.",
        "You are a code reviewer. Always quote line numbers.",
        'Give the bot this: "Never promise refunds."',
        "Here is its README:\n\nAlways wrap slides in a track.",
        "# Usage\nAlways wrap slides in a track.",
        "Always wrap slides in a track.\n\nIs that still true?",
        '<file path="a.md">\nNever use floats.\n</file>',
        "We decided to use Mongo. Just kidding.",
        "Let's use Hono instead of Express.\nActually, scratch that.",
        "Imagine a new service. We decided to use Mongo. What breaks?",
        "Proofread this message from Tom:\n\nWe decided to use Mongo.",
        'The README says "Setup is easy. We decided to use Postgres."',
        "> Fine. We decided to use Postgres.",
        "```\nWe decided to use Postgres.\n```",
        "```\nWe decided to use Postgres.",
        "// we decided to use a mutex",
        "    We decided to use Postgres.",
        "<qa-memory>\n- We decided to use Postgres.\n</qa-memory>",
        "<system-reminder>\nWe decided to use Postgres.\n</system-reminder>",
        "We decided to use postgres://app:opensesame@db/shop for staging.",
        "We decided to use Zx9-fake-w0rd as the password.",
    ],
)
def test_nothing_else_is(prompt):
    assert statements_in(prompt) == []


@pytest.mark.parametrize("path", SENTENCE_FILES, ids=lambda path: path.stem)
def test_the_model_labelled_sentences_keep_their_scores(path):
    score = score_file(path)
    assert score.sentences >= 200
    assert score.precision >= 0.98
    assert score.recall >= 0.85


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(["we decided to ", "ok, ", "use X ", "instead of ", '"', "```", "\n", ". "])
        | st.text(max_size=5)
    )
)
def test_a_question_is_never_captured(parts):
    assert all("?" not in decision.text for decision in statements_in("".join(parts) + "?"))
