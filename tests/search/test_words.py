import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qa_engine.graph.fulltext.words import spans_of, terms_of, tokens_of


def finds(sought, text):
    tokens = set(tokens_of(text))
    terms = terms_of(sought)
    return bool(terms) and all(
        term.token in tokens or (term.parts and all(part.token in tokens for part in term.parts)) for term in terms
    )


@pytest.mark.parametrize(
    ("sought", "text"),
    [
        ("user profile", "call getUserProfile()"),
        ("getUserProfile", "get_user_profile"),
        ("metric", "see sdk/metric"),
        ("HTTP server", "the HTTPServer class"),
        ("github", "on GitHub"),
        ("pay-12", "fixes PAY-12."),
        ("ADR 22", "ADR-0022"),
        ("1.2.3", "since v1.2.3"),
        ("ios", "the iOS app"),
        ("VPC", "two VPCs"),
        ("rotating keys", "Rotate the key"),
        ("cafe", "Cafe\u0301"),
        ("C++", "in C++."),
        ("東京", "東京タワー"),
        ("हिन्दी", "यह हिन्दी है"),
        ("IT", "ask IT"),
    ],
)
def test_a_word_is_found_in_its_other_forms(sought, text):
    assert finds(sought, text)


@pytest.mark.parametrize(
    ("sought", "text"),
    [("PAY-12", "PAY-13 took 12 days to pay"), ("iOS", "openshift.io"), ("1.2", "1.2.3"), ("C++", "C#"), ("IT", "it")],
)
def test_a_word_is_not_found_in_another(sought, text):
    assert not finds(sought, text)


def test_marks_cover_whole_words_only():
    text = "Keys: (rotate) the key, not the monkey."
    assert [text[start:end] for start, end in spans_of(text, {"key", "rotat"})] == ["Keys", "rotate", "key"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text())
def test_no_token_can_break_the_stored_form(text):
    for token in tokens_of(text):
        assert token.split() == [token]
        assert "|" not in token
