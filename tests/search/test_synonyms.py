from qa_engine.schema import parse_schema
from qa_engine.search.synonyms import expanded


def test_a_word_too_long_to_be_a_token_is_left_out():
    assert [term.word for term in expanded("ab" * 40 + " ticket", parse_schema())] == ["ticket"]
