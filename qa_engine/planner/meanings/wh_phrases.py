"""Rules for the phrase that asks: "who", "which open tickets", "how many of them"."""

from msgspec.structs import replace

from qa_engine.forms import (
    Named,
)
from qa_engine.forms.names import MOST_CANDIDATES
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.clauses import is_reduced
from qa_engine.planner.meanings.domain import (
    Domain,
    as_noun,
    is_plain,
    is_year,
)
from qa_engine.planner.meanings.nouns import other, pronoun
from qa_engine.planner.meanings.restriction import people_of, restrict
from qa_engine.planner.phrases import (
    Condition,
    Fit,
    Frame,
    Identity,
    Meanings,
    Noun,
    Phrase,
    Pronoun,
    fit_of,
    parts_of,
    plus,
    rule,
)


@rule
def wh_pronoun(domain: Domain, word: str) -> Meanings[Phrase]:
    return pronoun(domain, word)


@rule
def wh_else(domain: Domain, word: str) -> Meanings[Phrase]:
    yield from (result for phrase, _ in pronoun(domain, word) for result in other(domain, phrase))


@rule
def wh_noun(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if (
        isinstance(phrase.set, Named)
        and 1 < len(phrase.set.nodes) <= MOST_CANDIDATES
        and fit_of(phrase) in (Fit.WHOLE, Fit.PART)
    ):
        yield Noun(replace(phrase.set, together=True)), costs.WHICH_NAMESAKE  # "which Ada"
    elif phrase.is_noun or (isinstance(phrase, Pronoun) and not phrase.quantifier):
        yield replace(phrase, top=None if phrase.top == 1 and not phrase.ranking else phrase.top), FREE


@rule
def wh_so_many(domain: Domain, count: float, phrase: Phrase) -> Meanings[Phrase]:
    """ "Which two teams own it?" expects two, and "which two teams are the largest?" asks for two."""
    if phrase.plural and isinstance(count, int) and count > 1 and not is_year(count):
        yield from plus(costs.COUNTED_NOUN, wh_noun(domain, replace(phrase, expected=count)))


@rule
def wh_kind(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    """ "What sort of topics" asks which they are."""
    if phrase.plural or isinstance(phrase, Pronoun):
        yield from plus(costs.IDLE_PHRASE, wh_noun(domain, phrase))


@rule
def wh_among(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    yield from people_of(domain, phrase)
    if is_plain(phrase) and (phrase.plural or phrase.is_noun):
        yield Noun(phrase.closed()) if phrase.ranking or parts_of(phrase) else as_noun(phrase), FREE


@rule
def wh_pronoun_among(domain: Domain, word: str, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.plural and phrase.labels & next(pronoun(domain, word))[0].labels:
        yield from wh_among(domain, phrase)


@rule
def wh_among_those(domain: Domain, wh: Phrase, phrase: Phrase) -> Meanings[Phrase]:
    if wh.is_noun and (phrase.plural or isinstance(phrase, Pronoun)):
        yield from restrict(domain, wh, Identity(phrase))


@rule
def wh_count(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    counted = wh_among(domain, phrase if phrase.is_name else replace(phrase, plural=True))
    yield from ((replace(x, counted=True, top=None), cost) for x, cost in counted)


@rule
def wh_modified(domain: Domain, wh: Phrase, condition: Condition) -> Meanings[Phrase]:
    if isinstance(wh, Pronoun) and is_reduced(condition):
        # "Which of the teams" asks for teams, not for what is theirs.
        partitive = isinstance(condition, Frame) and condition.word == "of"
        yield from plus(costs.PARTITIVE.when(partitive), restrict(domain, wh, condition))
