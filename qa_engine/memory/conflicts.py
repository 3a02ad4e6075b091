"""Current memories that a new one may contradict. They are pointed out, and never retired."""

import re
from typing import NamedTuple

from qa_engine.graph.database import Tenant
from qa_engine.graph.fulltext.words import WEAK_TOKENS, terms_of, tokens_of
from qa_engine.memory.results import Conflict, Ref
from qa_engine.memory.scoring import Ranking
from qa_engine.memory.views import View, read_memories
from qa_engine.memory.vocabulary import CHOOSING, TIMES, is_a_store, kind_of, rivals_of

MOST_CONFLICTS = 3
COMPARED = 10
# The kinds of number: 25 MB is no rival of 30 days.
AMOUNTS = frozenset(["amount", "size", "duration"])
_UNITS = {
    **dict.fromkeys(tokens_of("bytes kb mb gb tb kib mib gib"), "size"),
    **dict.fromkeys(tokens_of("ms seconds minutes hours days weeks months years"), "duration"),
}
# With these, a yes is still the opposite of a no: "floats are fine for money after all".
_ALLOWING = frozenset(tokens_of("fine ok okay allowed acceptable permitted welcome actually anymore again ever"))

_NEGATION = re.compile(r"\b(?:not|never|no longer|stop using|avoid|dont)\b|n['’]t\b", re.IGNORECASE)
_ASIDE = re.compile(r"\b(?:because|since|instead of|rather than)\b|, (?:not|never)\b|\s[—–-]\s", re.IGNORECASE)
_PURPOSE = re.compile(r"\b(?:for|in)\b(.*)", re.IGNORECASE | re.DOTALL)


class Claim(NamedTuple):
    """What a memory says, without its reasons: some values, and the words that say what they are the values of."""

    values: dict[str, set[str]]  # by kind
    words: list[str]
    purpose: set[str]
    denied: bool

    @classmethod
    def of(cls, text: str) -> "Claim":
        text = _ASIDE.split(text)[0]
        values: dict[str, set[str]] = {}
        words = []
        terms = terms_of(_NEGATION.sub(" ", text))
        for term, following in zip(terms, [*(each.token for each in terms[1:]), ""], strict=False):
            is_amount = term.token[0].isdigit() or term.token in TIMES or term.token == "zero"
            if kind := _UNITS.get(following, "amount") if is_amount else kind_of(term.token):
                values.setdefault(kind, set()).add(term.token)
            elif term.token not in WEAK_TOKENS and term.token not in CHOOSING and term.token not in _UNITS:
                words.append(term.token)
        purpose = set(tokens_of(" ".join(_PURPOSE.findall(text)))).intersection(words)
        # "Postgres for analytics" is a rival of any other tool for analytics, whatever it is as a rule.
        if tools := {token for kind in values.keys() - AMOUNTS for token in values[kind]}:
            values |= {f"for {token}": tools for token in purpose if is_a_store(token)}
        return cls(values, words, purpose, bool(_NEGATION.search(text)))

    def rivals(self, other: "Claim") -> set[str]:
        """The kinds of which the two give different values."""
        return {kind for kind in self.values.keys() & other.values.keys() if self.values[kind] != other.values[kind]}


def alike(tenant: Tenant, text: str) -> list[str]:
    """The ids of the current memories that share most with the text, or name a rival of something in it."""
    terms = terms_of(text)
    for term in terms:
        term.forms |= dict.fromkeys(rivals_of(term.token), 1.0)
    ranking = Ranking(tenant, terms)
    ranking.find(2 * COMPARED, View())
    return [each.id for each in ranking.best(View(), cutoff=0)[:COMPARED]]


def likely_conflicts(
    tenant: Tenant, text: str, about: list[Ref], leave_out: set[str], known: str | None
) -> list[Conflict]:
    """`known` is one that the writer says may conflict."""
    near = alike(tenant, " ".join([text, *(entity.name for entity in about)]))
    ids = [x for x in dict.fromkeys([known, *near]) if x and x not in leave_out]
    claim, found = Claim.of(text), []
    for other in read_memories(tenant, ids).values():
        one_subject = not other.about.keys().isdisjoint(about)
        is_comparable = one_subject or not (about and other.about)
        if other.id == known or (is_comparable and at_odds(claim, Claim.of(other.text), one_subject)):
            found.append(Conflict(other.id, other.text, other.author))
    return found[:MOST_CONFLICTS]


def at_odds(one: Claim, other: Claim, one_subject: bool = False) -> bool:
    """Whether they speak of one matter, and give it different values or say yes and no.

    >>> at_odds(Claim.of("The dev server is on port 8000"), Claim.of("Use port 9000 for the dev server"))
    True
    >>> at_odds(Claim.of("The API is on port 8000"), Claim.of("The admin page is on port 9000"))
    False
    """
    own, others = set(one.words), set(other.words)
    rival_kinds = one.rivals(other)
    if one.denied or other.denied:
        return one.denied != other.denied and own ^ others <= _ALLOWING and one.values == other.values
    if rival_kinds:
        is_one_matter = bool(own & others) or one_subject or bool(rival_kinds - AMOUNTS)
        return is_one_matter and (own <= others or others <= own or _differ_in_passing(one, other))
    # The same sentence with another last word, which is not what it is for: "Invoices are sent by post".
    endings = {*one.words[-1:], *other.words[-1:]}
    is_same_start = one.words[:-1] == other.words[:-1] and (len(one.words) > 2 or one_subject)
    return is_same_start and len(endings) == 2 and endings.isdisjoint(one.purpose | other.purpose)


def _differ_in_passing(one: Claim, other: Claim) -> bool:
    """In a word each, which is neither what the memory opens with nor what it is for."""
    own, others = set(one.words), set(other.words)
    telling = {one.words[0], other.words[0]} | one.purpose | other.purpose
    return len(own & others) >= 2 and len(own ^ others) <= 2 and telling.isdisjoint(own ^ others)
