"""The words of a search, in the form that the full-text index holds."""

import re
from typing import NamedTuple

from qa_engine.naming import search_words, stem, words_of

STOP_WORDS = frozenset(
    """a about again all also am an and any anybody anyone anything are arent as at be because been being both but by
    can cant could couldnt did didnt do does doesnt doing dont each either else ever every everything for from had has
    have having he hello her here hers hey hi him his how i if im in into is isnt it its ive just kindly let lets me
    might mine must my nor of ok okay on onto or our ours please s shall she should so some someone something such than
    thank thanks that the their theirs them then there these they this those to us very was wasnt we were weve what
    whats when where whether which while who whom whose why will with wont would you your yours""".split()  # noqa: SIM905
)
# These say too little to find a memory by, but they order those that other words found.
WEAK_STEMS = frozenset(
    stem(word)
    for word in """use make made get got go need want know known learn learnt decide remember recall tell told say said
    show give find think thing like take put work help try look see now today yesterday tomorrow current currently still
    yet already new not no never only more most many much one other same up down out over off after before between
    through during without good best right way may""".split()  # noqa: SIM905
)
IDEOGRAPHS = re.compile(r"[\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff]+")
_CHINESE_STOP_WORDS = re.compile("为什么|什么时候|什么|怎么样|怎么|哪个|哪些|哪里|我们|你们|请问|[的了吗呢是]")
# PAY-12, v1.2.3 and 2026-03-01 mean something only whole.
_CODE = re.compile(r"(?<![A-Za-z0-9])[A-Za-z0-9]+(?:[-_.:/][0-9]+)+(?![A-Za-z0-9])")
_ACRONYM = re.compile(r"\b[A-Z]{2,3}\b")
_LONGEST_TOKEN = 100


class Term(NamedTuple):
    """`tokens` must stand side by side in a text for the term to match it."""

    word: str
    tokens: tuple[str, ...]
    weak: bool = False

    @property
    def needle(self) -> str:
        """What to look for in a search text that has a space at each end."""
        return f" {' '.join(self.tokens)} "

    @property
    def query(self) -> str:
        """Tokens are letters and digits only, so none is full-text syntax. Quotes ask for a phrase."""
        return self.tokens[0] if len(self.tokens) == 1 else f'"{" ".join(self.tokens)}"'


def terms_of(text: str) -> list[Term]:
    """
    >>> [term.word for term in terms_of("Which tickets block PAY-12?")]
    ['PAY-12', 'tickets', 'block']
    """
    terms = [Term(code, tuple(search_words(code))) for code in _CODE.findall(text)]
    acronyms = set() if text.isupper() else {word.lower() for word in _ACRONYM.findall(text)}
    for word in words_of(_CODE.sub(" ", text)):
        for run in IDEOGRAPHS.findall(word):
            terms += _ideograph_terms(run)
        for piece in IDEOGRAPHS.split(word):
            tokens = tuple(search_words(piece))
            if tokens and (piece not in STOP_WORDS or piece in acronyms):
                terms.append(Term(piece, tokens, tokens[0] in WEAK_STEMS))
    distinct: dict[tuple[str, ...], Term] = {}
    for term in terms:
        if all(len(token) <= _LONGEST_TOKEN for token in term.tokens):
            distinct.setdefault(term.tokens, term)
    if all(term.weak for term in distinct.values()):
        return [term._replace(weak=False) for term in distinct.values()]
    return list(distinct.values())


def _ideograph_terms(run: str) -> list[Term]:
    """Pairs of characters stand in for words. One character, left over from a longer run, is too common to trust."""
    terms = []
    for part in filter(None, _CHINESE_STOP_WORDS.split(run)):
        pairs = [part[start : start + 2] for start in range(len(part) - 1)]
        terms += [Term(pair, (pair,)) for pair in pairs] or [Term(part, (part,), weak=part != run)]
    return terms
