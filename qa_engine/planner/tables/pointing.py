"""Pronouns: those that stand for a noun of the question itself, and those that point back at an earlier answer."""

from collections.abc import Iterator, Sequence

from qa_engine.forms import Named
from qa_engine.forms.names import Candidate
from qa_engine.forms.table import Among, Kind
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.pronouns import Referents
from qa_engine.planner.tables.phrases import Things
from qa_engine.planner.tables.sentence import Sentence
from qa_engine.planner.tables.words import FILLER, table_words

_ALSO_OTHER_WORDS = ("this", "that", "those")  # they point at nothing unless there is something to point at
_LEADING = frozenset(["and", "now", "also", "then", "ok", "so", "about", "how", "what", ","])
_AUXILIARIES = ("is", "are", "was", "were", "has", "have", "had")
_NOUNS = ("NOUN", "ROLE", "TEXT", "POINTED", "THEIRS")


def resolved(sentence: Sentence, lexemes: Sequence[Lexeme], referents: Referents) -> list[Lexeme]:
    """A pronoun is passed over only after a noun that it can stand for. Any other needs an earlier answer."""
    found = list(lexemes)
    for at, pronoun, is_possessive in _pronouns(sentence):
        meant = [x for x in referents.get(pronoun, ()) if x]
        if sentence.words[at] in _ALSO_OTHER_WORDS and not meant:
            continue
        nouns = _NOUNS if meant else (*_NOUNS, "PROPERTY", "SOMEONE", "WHO")
        others = [x for x in found if not x.start <= at < x.end or x.terminal == "TEXT"]
        if not _has_antecedent(sentence, at, [x for x in found if x.terminal in nouns and x.start < at]):
            found = [*others, *_pointing(sentence, at, "THEIRS" if is_possessive else "POINTED", meant)]
        elif meant and _may_point_back(sentence, at, is_possessive, found):
            found = others  # it could stand for either, so it gets no reading
    return found


def _has_antecedent(sentence: Sentence, at: int, nouns: Sequence[Lexeme]) -> bool:
    """In "how many boats do they own", the boats are the object, and not "they"."""
    is_subject = sentence.word(at) in ("he", "she", "they") and sentence.word(at - 1) in _AUXILIARIES
    is_inverted = is_subject or sentence.word(at - 1) in ("do", "does", "did")
    objects = [x.start for x in nouns if x.end == at - 1 and is_inverted]
    return any(x.end <= min(objects, default=at) or not objects for x in nouns)


def _pointing(sentence: Sentence, at: int, terminal: str, meant: Sequence[Sequence[Candidate]]) -> Iterator[Lexeme]:
    if at and _LEADING.issuperset(sentence.words[:at]):
        yield Lexeme(0, at, FILLER)
    for candidates in meant:
        nodes, labels = tuple(x.node for x in candidates), frozenset(x.node.label for x in candidates)
        if len(labels) == 1 and labels <= sentence.joins.labels.keys():
            things = Things(Kind(labels), (Among(Named(labels, nodes, together=True)),), is_pointed=True)
            yield Lexeme(at, at + 1, terminal, things)


def _pronouns(sentence: Sentence) -> Iterator[tuple[int, str, bool]]:
    for at, word in enumerate(sentence.words):
        for pronoun, forms in table_words().pointing.items():
            if word in (*forms["plain"], *forms["possessive"]) and not sentence.tokens[at].quote:
                yield at, pronoun, word in forms["possessive"]


def _may_point_back(sentence: Sentence, at: int, is_possessive: bool, lexemes: Sequence[Lexeme]) -> bool:
    """ "How many boats do they own?" is not about the boats themselves, as "each boat and its price" is."""
    if any(x.terminal in ("POINTED", "THEIRS", "EACH") and x.start < at and not x.cost for x in lexemes):
        return False
    if is_possessive:
        return sentence.word(at - 1) not in ("and", "with", "by", ",", "as", "only")
    return sentence.words[at] != "that"
