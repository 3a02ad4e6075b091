"""The common questions in any word order: each has a reading, and none survives a word that it cannot account for."""

import pytest

from qa_engine.planner.rules import compile_rules, grammar_text
from qa_engine.repositories.reading.dialect import MEANINGS
from qa_engine.repositories.reading.gist_forms import FORMS
from qa_engine.repositories.reading.gists import gists
from tests.repositories.conftest import said

CORE_USERS = ["@acme/shop-billing", "@acme/shop-cart", "@acme/shop-mail"]
BEGINS_WITH = {
    "bus_factor": [1],
    "affected_teams": ["acme/growth", "acme/payments"],
    "affected": CORE_USERS,
    "blast_radius": CORE_USERS,
    "users": ["@acme/shop-core"],
    "users_of_it": ["@acme/shop-core"],
    "dependents_owners": ["acme/growth", "acme/payments"],
    "dependents": CORE_USERS,
    "is_used": [True],
    "dependencies": ["@acme/shop-core", "left-pad"],
    "owned": ["@acme/shop-mail"],
    "mentions": ["Fix rounding of totals"],
    "between_releases": ["Record decisions"],
    "release_date": ["2024-01-05"],
    "in_release": ["Charge reduced rates"],
    "latest_release": ["v1.1.0"],
    "last_commit": ["Bump rates"],
    "required_version": ["^1.3.0"],
    "companions": ["packages/shop-billing/src/rates.js"],
    "owning_teams": ["acme/payments"],
    "owners": ["acme/payments"],
    "listed_owners": ["acme/payments"],
    "experts": ["Bo Lind"],
    "advisers": ["Bo Lind"],
    "reviewers": ["acme/payments"],
    "strengths": ["@acme/shop-mail"],
    "hot_spots": ["@acme/shop-billing", "@acme/shop-mail"],
    "last_author": ["Bo Lind"],
    "last_change": ["2025-02-04"],
    "creator": ["Bo Lind"],
    "creation": ["2024-01-02"],
    "last_seen": ["2025-02-05"],
    "first_seen": ["2024-01-04"],
    "still_active": [True],
    "newcomers": ["Ada Obi", "Bo Lind", "Cy Park", "Dee Moss"],
    "contributors": ["Bo Lind"],
    "leaderboard": ["Bo Lind"],
    "commit_count": [2],
    "doings": ["Retry declined cards"],
    "commits": ["Bump rates"],
    "news": ["Bump rates"],
    "last_release": ["2024-01-10"],
    "version": ["^1.3.0"],
    "location": ["packages/shop-core"],
    "purpose": ["Money and identifiers"],
}


def test_each_gist_has_a_form_and_each_rule_a_meaning():
    assert gists().keys() == FORMS.keys() == BEGINS_WITH.keys()
    general, extended = ({x[2] for x in compile_rules(grammar_text(*more))} for more in ((), ("repository",)))
    assert all(any(hasattr(module, alias) for module in MEANINGS) for alias in extended - general)


@pytest.mark.parametrize("name", BEGINS_WITH)
def test_example(ask, name):
    assert said(ask(gists()[name].example))[: len(BEGINS_WITH[name])] == BEGINS_WITH[name]


@pytest.mark.parametrize(
    "question",
    [
        "billing is on fire, who do I not wake up?",
        "billing is on fire, who in Lisbon do I wake up?",
        "billing is on fire, who did I wake up in 2023?",
        "I want to add a feature to billing, who should I loop in? They have to speak French.",
        "Who commits least often to billing, not counting bots?",
        "Who would be a good person to look over the billing release process?",
        "Who do I tell about a billing incident?",
        "The frobnicator is on fire, who do I wake up?",
        "What could end up breaking shop-mail?",
        "Catch me up on what I changed in billing",
    ],
)
def test_a_word_outside_a_gist_is_not_passed_over(ask, question):
    answer = ask(question)
    assert answer.status != "answered", answer.reading
