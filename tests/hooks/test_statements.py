from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmark.capture import SENTENCE_FILES, score_file, training_rows
from benchmark.sessions import SESSION_FILES, outcomes_of
from qa_engine.agents.capture import store_statements
from qa_engine.agents.features import features_of
from qa_engine.agents.statements import Statement, statements_in
from qa_engine.memory import MemoryStore
from qa_engine.odds import weights_of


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
        "Remember that the old importer is broken",
        "Remember that CI is slow / flaky on Mondays",
        "No, use uv not pip",
        "Stop using uv, go back to pip.",
        "From now on, answer in French.",
        "Don't add dependencies without asking me.",
        "Every public function gets a docstring.",
        "Headings are sentence case. Always.",
        "If you change the API, update the spec in the same commit.",
    ],
)
def test_a_standing_rule_is_captured(rule):
    assert [each[:2] for each in statements_in(rule)] == [(rule, "rule")]


def test_what_follows_a_colon_is_kept_if_it_is_the_user_s_own_word():
    found = statements_in("Two things before you start:\n- Never use floats for money.\n- Fix the build.")
    assert [each.text for each in found] == ["Never use floats for money."]


def test_each_rule_of_a_list_is_one():
    found = statements_in("House rules:\n- tabs in Makefiles\n- no default exports\nNow fix the build.")
    assert [each.text for each in found] == ["tabs in Makefiles", "no default exports"]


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
        "Build the importer. Rows are checked. Bad ones go to a report. Dates are UTC. Sums are in cents. Add tests.",
        "Each card must have a title. Build the grid.",
        "Whenever you get a chance, look at the flaky test",
        "You are a code reviewer. Always quote line numbers.",
        'Give the bot this: "Never promise refunds."',
        "Here is its README:\n\nAlways wrap slides in a track.",
        "Put this in prompts/blurb.txt:\nAlways mention the weight. Never say 'elevate'.",
        "the paper says 'we use AdamW with cosine decay for all experiments', does their code do that",
        "I found this in the wiki. Is any of it true?\n- Always use Vagrant\n- We use MySQL 5.6",
        "error FS0025: Patterns must always be complete.",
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
        "This PR must not change any public signatures.",
        "WorkerLostFailure: All containers must stay under 12 GB of memory.",
        "Remember that we have a demo in 10 minutes, so be quick",
        "Always getting a 502 from nginx after deploy",
        "Here is what my colleague wrote: Never use ORMs. Always write raw SQL. What do you think?",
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


def test_the_weights_are_those_of_the_features():
    """Forms that are renamed or added have no weight until the model is fitted again."""
    weighed, texts = weights_of("lasting").keys(), [row[0] for row in training_rows("others")[::5]]
    forms = {feature for text in texts for feature in features_of([text]) if feature.startswith("[")}
    assert len(forms) >= 15
    assert len(forms - weighed) <= 1  # a weight near 0 is not written


def test_a_new_choice_retires_or_marks_the_old_one_and_retires_nothing_else(database):
    outcomes = Counter()
    for number, (label, old, new) in enumerate(training_rows("replacements")[:48]):
        memory = MemoryStore(database, f"replacement-{number}")
        memory.capture(old, "decision")
        for each in store_statements(memory, statements_in(new)):
            outcomes[label, "retired" if each.superseded else "marked" if each.conflicts else "kept"] += 1
        database.handle(f"replacement-{number}").graph.delete()
    assert outcomes["no", "retired"] == 0
    assert outcomes["yes", "retired"] >= 18
    assert outcomes["yes", "retired"] + outcomes["yes", "marked"] >= 25
