"""Adverbs such as "in total" and "on average", which may stand far from the number that they speak of."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from qa_engine.forms.table import Aggregate, Table, parts
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.tables.measuring import as_property
from qa_engine.planner.tables.phrases import Property, Summed, Summing
from qa_engine.planner.tables.sentence import Sentence
from qa_engine.planner.tables.words import FILLER


def totals(sentence: Sentence, known: Sequence[Lexeme]) -> Iterator[Lexeme]:
    """Such an adverb is passed over where it stands, and each number of the question can also be its total."""
    for adverb in (x for x in known if x.terminal == "ADVERB"):
        yield Lexeme(adverb.start, adverb.end, FILLER, cost=adverb.cost)
        for lexeme in _measures(sentence, known):
            if options := tuple(x for x in lexeme.value.options if x[0].is_summable):
                yield replace(lexeme, terminal="TOTAL", value=Summed((Summing(adverb.value),), Property(options)))


def _measures(sentence: Sentence, known: Sequence[Lexeme]) -> Iterator[Lexeme]:
    for x in known:
        if x.terminal in ("PROPERTY", "VERBAL"):
            yield x
        elif x.terminal == "GRADE" and sentence.word(x.start - 1) == "how":
            yield replace(x, start=x.start - 1, value=as_property(x.value))


def has_its_totals(table: Table, known: Sequence[Lexeme]) -> bool:
    """Whether a reading has what those adverbs ask for. A count is a total too."""
    wanted = {x.value for x in known if x.terminal == "ADVERB"}
    found = (x.function.replace("count", "sum") for x in parts(table) if isinstance(x, Aggregate)) if wanted else ()
    return wanted <= set(found)
