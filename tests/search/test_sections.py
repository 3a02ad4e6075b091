import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qa_engine.graph.fulltext.sections import PASSAGE_WORDS, outline, passages_of
from qa_engine.search.excerpts import LONGEST_QUOTE, excerpt

PAGES = {
    "markdown": "# Keys\n\nIntro.\n\nSigning\n---\n\n```\n# no heading\n```\n\n### [Rotation](x.md) ##\n\nRun it.\n",
    "rst": ".. _keys:\n\n====\nKeys\n====\n\nIntro.\n\nSigning\n=======\n\n"
    "::\n\n  # no heading\n\nRotation\n~~~~~~~~\n\nRun it.",
    "asciidoc": "= Keys\n:toc:\n\nIntro.\n\n== Signing\n\n----\n== no heading\n----\n\n=== Rotation\n\nRun it.\n",
    "plain": "Keys\n====\n\nIntro.\n\nSigning\n-------\n\nno heading\n\nRotation\n........\n\nRun it.\n",
}  # fmt: skip


@pytest.mark.parametrize("markup", PAGES)
def test_each_markup_gives_the_same_sections(markup):
    passages = passages_of(PAGES[markup], markup)
    assert outline(PAGES[markup], markup)[0] == "Keys"
    assert [passage.headings for passage in passages] == [(), ("Signing",), ("Signing", "Rotation")]
    assert (passages[0].text, passages[2].text) == ("Intro.", "Run it.")
    assert "no heading" in passages[1].text


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("---\ntitle: 'Floods'\n---\n# <%= page.title %>\n\nText", "Floods"),
        ('+++\ntitle = "Floods"\n+++\n## Steps\n\nText', "Floods"),
        ('<h1 align="center">Floods</h1>\n\nText', "Floods"),
        ("<!--\n# Draft\n-->\n# Floods\n\nText", "Floods"),
        ("## 1.2.0\n\nText\n\n## 1.1.0\n\nText", ""),
    ],
)
def test_title(text, title):
    assert outline(text, "markdown")[0] == title
    assert passages_of(text, "markdown")[0].text == "Text"


def test_a_long_list_is_cut_between_its_items_and_loses_none():
    items = [f"- item {number} of a long list" for number in range(400)]
    passages = passages_of("# List\n\n" + "\n".join(items), "markdown")
    assert [line for passage in passages for line in passage.text.split("\n")] == items
    assert max(len(passage.text.split()) for passage in passages) <= PASSAGE_WORDS + 10


LINES = st.lists(
    st.sampled_from(
        ["", "# A", "== B", "===", "---", "```", "<!--", "-->", "  x", "- key y", "z " * 170, "key " * 900]
    ),
    max_size=14,
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(LINES, st.sampled_from([*PAGES, None]))
def test_a_quote_is_always_on_the_lines_that_it_names(lines, markup):
    for passage in passages_of("\n".join(lines), markup):
        text, first, last = excerpt(passage.text, [({"key"}, 1.0)])
        assert text in "\n".join(lines[passage.line - 1 + first : passage.line + last])
        assert text.count("\n") == last - first
        assert 0 < len(text) <= LONGEST_QUOTE


def test_a_long_passage_is_quoted_where_it_gives_the_reason():
    history = [f"The year {year} brought one more server to the basement." for year in range(2000, 2040)]
    text, first, _ = excerpt("\n\n".join([*history, "We took Helm because it rolls back."]), reasons_for={"helm"})
    assert (text, first) == ("We took Helm because it rolls back.", 80)
