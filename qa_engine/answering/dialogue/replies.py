"""Takes the words that only link a reply to the conversation off it, and says how they link it."""

import re
from dataclasses import dataclass
from typing import Literal

from qa_engine.english import english
from qa_engine.naming import words_of
from qa_engine.planner.clauses import ASKING

# In place of something in the last question, as a further condition on it, or beside something in it.
Link = Literal["instead", "only", "too"]

_NOISE = (
    r"ok|okay|so|great|thanks|thank you|thx|cool|nice|good|perfect|got it|i see|alright|all right|hm+|oh|ah|well|fine"
    r"|interesting|right(?=[,.])|cheers"
)
_LEAD = re.compile(rf"(?:(?:{_NOISE}|and|but|now|then)[,.!]*\s+)+", re.I)
_END = re.compile(r"(?:,?\s+(?:please|then|thanks|again|now|at all))*[\s?.!]*$", re.I)
_SORRY = r"(?:(?:no|nope|not that one)[,.]|no wait,?|no(?= the | i )|(?:sorry|oops|actually|wait|rather)[,.]?)"
_INSTEAD = (
    rf"(?:{_SORRY} )*(?:(?:what|how) about(?: for)?|(?:the |do the )?same (?:question |thing )?(?:for|with|but)"
    r"|i meant?|try|(?:go )?back to|make (?:that|it)|vs\.?|versus|compared (?:to|with))"
)
_LINKS: list[tuple[Link, re.Pattern[str]]] = [
    (
        "too",
        re.compile(r"(?:(?:what|how) about )?(.+?),? (?:too|as well|also)|(?:or|also|plus|add|including) (.+)", re.I),
    ),
    ("only", re.compile(rf"(?:{_SORRY} |{_INSTEAD} |show(?: me)? )*(?:only|just) (.+)|(.+?),? only", re.I)),
    (
        "only",
        re.compile(r"(?:filter|narrow|limit|restrict)(?: (?:it|that|them|those))?(?: down)? (?:to|by) (.+)", re.I),
    ),
    ("instead", re.compile(rf"(?:{_INSTEAD}|{_SORRY}(?: {_SORRY})*) (.+?)(?: instead)?|(.+) instead", re.I)),
]
_ASKING = frozenset([*ASKING, "whats", "whos", "wheres", "how", "tell", "list", "show", "give", "curious", "wondering"])
_AUXILIARIES = frozenset(
    "is are was were do does did has have can could isn aren doesn didn isnt arent doesnt didnt".split()  # noqa: SIM905
)
_RELATIVE = re.compile(r"^(?:not )?(?:those|these|the ones?|ones|(?:the )?people) (?:who|whose|which)\b", re.I)
NEGATING = frozenset(
    ["not", "no", "except", "excluding", "exclude", "without", "besides", "minus", "ignore", "skip", "drop", "remove"]
)


@dataclass(frozen=True, slots=True)
class Reply:
    text: str  # as it was typed
    sentence: str  # without "ok", "and", "please" and its last mark
    body: str  # without the words that link it, too
    link: Link | None
    is_led: bool  # something such as "and" ties it to what was said before

    @property
    def words(self) -> list[str]:
        return words_of(self.body)

    @property
    def is_question(self) -> bool:
        """Whether its body is a sentence, or several, and no mere phrase."""
        words = self.words
        return not words or words[0] in _ASKING | _AUXILIARIES or bool(re.search(r"[?!] |\w{3}\. ", self.body))

    @property
    def opener(self) -> str:
        """Its first word, of which "in-progress" is one."""
        return self.body.partition(" ")[0].lower().strip(",")

    @property
    def leans(self) -> bool:
        """Whether it is a phrase that could only be said after something else."""
        is_opened = self.opener in english().prepositions or self.opener in NEGATING or self.opener == "still"
        return not self.has_asking_word and (is_opened or not {"one", "ones"}.isdisjoint(self.words[:4]))

    @property
    def is_formal(self) -> bool:
        """Whether it begins as a sentence of its own does."""
        return self.text.lstrip()[:1].isupper() and not self.is_led

    @property
    def has_asking_word(self) -> bool:
        return not _ASKING.isdisjoint(words_of(_RELATIVE.sub("", self.body)))


def reply_of(text: str) -> Reply:
    """
    >>> reply = reply_of("ok, and what about Tongs then?")
    >>> reply.link, reply.body
    ('instead', 'Tongs')
    """
    tidy = " ".join(text.split())
    lead = found[0] if (found := _LEAD.match(tidy)) else ""
    sentence = _END.sub("", tidy[len(lead) :], count=1)
    for link, pattern in _LINKS:
        if found := pattern.fullmatch(sentence):
            reply = Reply(text, sentence, found[found.lastindex or 0], link, True)
            # In "who works on it only?", the word is a part of the question.
            if link == "instead" or not reply.is_question or (link == "too" and not reply.has_asking_word):
                return reply
    is_swap = not {"and", "now", "then"}.isdisjoint([*words_of(lead), *words_of(tidy)[-1:]])
    return Reply(text, sentence, sentence, "instead" if is_swap else None, bool(lead))
