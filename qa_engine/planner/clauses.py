"""One clause of a message, and what it mentions.

The word lists are the [remarks] table of grammar/messages.words.toml, whose keys are the terminals here.
"""

from collections.abc import Sequence
from functools import cache, cached_property

from qa_engine.english import english
from qa_engine.forms import Labels, Named, Set, Unknown, conjuncts
from qa_engine.planner import costs
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.lexicon import OPENER
from qa_engine.planner.phrases import Verb
from qa_engine.planner.pronouns import is_cut_short
from qa_engine.planner.tokens import PAUSE, Token

ASKING = ("who", "which", "what", "whom", "whose", "when", "where", "why")
JOINERS = ("but", "and", "so", "because")  # each begins a clause
_AUXILIARIES = ("is", "are", "was", "were", "do", "does", "did", "has", "have")
_FINITE = frozenset([*_AUXILIARIES, "'s", "had", "will", "would", "can", "could", "might", "may", "am"])
_PERSONS = ("i", "me", "my", "we", "us", "you")
_OF_TIME = ("before", "after", "during", "since", "until", "in", "on", "at")
_CUES = ("demands", "obliging", "wanting", "indefinites")
_RANKING = ("_TOP", "SUPERLATIVE", "COMPARATIVE", "MAGNITUDE")
_LONGEST_FRAGMENT = 4  # words
_INTRODUCING = frozenset(
    ["a", "an", "one", "two", "three", "some", "several", "another", "few", "couple", "his", "her", "its"]
)


class Clause:
    def __init__(self, tokens: Sequence[Token], message: Sequence[Lexeme], start: int, end: int) -> None:
        self.tokens, self.message, self.start, self.end = tokens, message, start, end
        self.lexemes = [x for x in message if start <= x.start and x.end <= end]
        self.first = start  # after "so", "anyway" and the like
        while lead := self._end_of("leads", self.first):
            self.first = lead
        self.words = [token.word for token in tokens[self.first : end]]
        self.opening = self.words[0] if self.words else ""

    def part(self, start: int, end: int) -> "Clause":
        return Clause(self.tokens, self.message, start, end)

    def word(self, position: int) -> str:
        return self.tokens[position].word if 0 <= position < len(self.tokens) else ""

    def has(self, terminal: str) -> bool:
        return any(x.terminal == terminal for x in self.lexemes)

    def means(self, terminal: str) -> bool:
        """Whether it has such a word outside a harmless phrase."""
        return any(x.terminal == terminal and not self._is_harmless(x) for x in self.lexemes)

    def opens_with(self, terminal: str) -> bool:
        return any(x.terminal == terminal and self.start <= x.start <= self.first for x in self.lexemes)

    def is_all(self, *terminals: str) -> bool:
        """Whether one word or phrase of these classes is the whole clause."""
        whole = (x for x in self.lexemes if self.start <= x.start <= self.first and x.end == self.end)
        return any(x.terminal in terminals for x in whole)

    def _end_of(self, terminal: str, start: int) -> int:
        return max((x.end for x in self.lexemes if x.terminal == terminal and x.start == start), default=0)

    @cached_property
    def names(self) -> tuple[Lexeme, ...]:
        """The names that it says in full or with capitals, without those inside them."""
        found = sorted(
            (x for x in self.lexemes if x.terminal == "NAME" and self._is_said_name(x)), key=lambda x: x.start
        )
        return tuple(
            x
            for x in found
            if not any(y.start <= x.start and x.end <= y.end and y.end - y.start > x.end - x.start for y in found)
        )

    def _is_said_name(self, name: Lexeme) -> bool:
        tokens = self.tokens[name.start : name.end]
        if not isinstance(name.value.set, Named | Unknown) or tokens[0].word in (*english().pronouns, "i", "me"):
            return False
        if isinstance(name.value.set, Unknown):
            marked = all(x.capital or x.quote or x.glued for x in tokens)
            return marked and tokens[0].word not in english().weekdays and not is_cut_short(self.tokens, name)
        return name.is_sure and not is_cut_short(self.tokens, name)

    @cached_property
    def qualities(self) -> tuple[Set, ...]:
        """The tests that its adjectives and nouns could put on an answer."""
        said = [x for x in self.lexemes if self._is_plain(x) and not self._is_harmless(x)]
        nouns = [x for x in said if x.terminal == "NOUN"]
        # "An old decision" tells of one thing, and not of what the answer has to be.
        singular = {x.start for x in nouns if not x.value.plural and self._is_counted_once(x)}
        adjectives = (x for x in said if x.terminal == "QUALITY" and x.end not in singular)
        tests = (option for x in adjectives if not self._is_said_of_a_name(x) for option in x.value.options)
        return (*tests, *(x.value.set for x in nouns if x.value.plural and conjuncts(x.value.set)))

    def _is_plain(self, word: Lexeme) -> bool:
        return not word.cost or (
            word.cost == costs.ORDINARY_PLACE and (self.has("focus") or self.tokens[word.start].tagged)
        )

    def _is_harmless(self, word: Lexeme) -> bool:
        idle = (*(x for x in self.lexemes if x.terminal == "harmless"), *self.names)
        return any(x.start <= word.start and word.end <= x.end for x in idle)

    def _is_said_of_a_name(self, adjective: Lexeme) -> bool:
        """ "We shut down Bellows", "Tongs is paused"."""
        beside = (x for x in self.names if x.start in (self.first, adjective.end) or x.end + 1 == adjective.start)
        return any(x.value.labels & option.labels for x in beside for option in adjective.value.options)

    def _is_counted_once(self, noun: Lexeme) -> bool:
        return not any(x.terminal in ("NOUN", "occasions") and x.start == noun.end for x in self.lexemes)

    @property
    def described(self) -> Labels:
        """The kinds of thing that it brings up without naming them: "Ada has A MANAGER", "Ada's REPORTS"."""
        nouns = (x for x in self.lexemes if x.terminal in ("NOUN", "ROLE") and not x.cost and not self._is_harmless(x))
        return frozenset(label for noun in nouns if self._is_unnamed(noun) for label in noun.value.labels)

    def _is_unnamed(self, noun: Lexeme) -> bool:
        before = [self.word(position) for position in range(max(self.start, noun.start - 3), noun.start)]
        is_predicate = not {"is", "'s", "am", "was", "as"}.isdisjoint(before[:-1]) or self.word(noun.end) in (
            "called",
            "named",
            "titled",
        )
        return not is_predicate and (before[-1:] == ["'s"] or not _INTRODUCING.isdisjoint(before))

    @property
    def asks(self) -> bool:
        if self.words[:2] in (["when", "you"], ["when", "i"], ["when", "we"]) and not self.is_asked:
            return False
        is_a_request = self.opens_with("commands") or self.is_all("_WHETHER")  # "true or false:"
        return self.opening in (*ASKING, "how", *_AUXILIARIES) or self.is_asked or is_a_request

    @property
    def is_asked(self) -> bool:
        return self.end < len(self.tokens) and self.tokens[self.end].asking

    @property
    def has_a_cue(self) -> bool:
        """Whether it has a word with which people state conditions: "only", "must", "need", "someone"."""
        return any(self._is_a_cue(x) for x in self.lexemes if x.terminal in _CUES and not self._is_harmless(x))

    def _is_a_cue(self, word: Lexeme) -> bool:
        if word.terminal == "indefinites":  # "someone told me" describes nobody
            following = self.word(word.end)
            is_plural = self.word(word.start) in ("people", "folks") and following not in english().function_words
            return word.start > self.first or not (is_verb(following) or is_plural)
        is_the_askers = word.start <= self.first + 3 and not {"i", "we"}.isdisjoint(self.words[:4])
        is_an_errand = "to" in (self.word(word.end - 1), self.word(word.end)) and is_the_askers
        return word.terminal == "demands" or not is_an_errand  # "I have to hand it over"

    @property
    def wants_a_stand_in(self) -> bool:
        """ "I need a mentor for our intern" says what the answer is for, and nothing of who it has to be."""
        wanted = {x.end for x in self.lexemes if x.terminal == "_WANTING"}
        ends = (x.end for x in self.lexemes if x.terminal == "_CANDIDATE" and x.start in wanted)
        is_plain = not (self.has("describing") or self.has("obliging"))
        return is_plain and any(end == self.end or self.word(end) == "for" for end in ends)

    @property
    def gives_a_reason(self) -> bool:
        """What follows it begins with "so"."""
        return "so" in (self.word(self.end), self.word(self.end + 1))

    @property
    def wants_a_kind_of_person(self) -> bool:
        """ "I need someone local" says more than "I need someone to ask"."""
        wanted = {x.end for x in self.lexemes if x.terminal == "wanting"}
        ends = (x.end for x in self.lexemes if x.terminal == "indefinites" and x.start in wanted)
        return any(end < self.end and self.word(end) not in ("to", "for") for end in ends)

    @property
    def rules_its_names_out(self) -> bool:
        """ "Ada is away", "Bo can't do it"."""
        is_unable = any(self.word(x.end) in ("can", "will") and self.word(x.end + 1) == "not" for x in self.names)
        return is_unable or self.has("absent")

    @property
    def is_a_comment(self) -> bool:
        """After a comma, "which made me laugh" tells more of a thing and does not narrow it."""
        comments = self.opening == "which" and self.word(self.start - 1) == PAUSE and not self.is_asked
        return comments and not (self.names or self.qualities or self.has("NOUN")) and self.end < len(self.tokens) - 1

    @property
    def selects(self) -> bool:
        """ "The quick wins" and "five points or fewer" choose among answers, in words that the graph lacks."""
        is_a_noun_phrase = (
            self.opening == "the" and len(self.words) <= _LONGEST_FRAGMENT and _FINITE.isdisjoint(self.words)
        )
        is_the_best = "the" in self.words[:2] and any(
            x.terminal in _RANKING and x.start <= self.first + 3 for x in self.lexemes
        )
        is_a_label = (
            bool(self.names)
            and not any(is_verb(word) for word in self.words if word != "'s")
            and len(self.words) <= _LONGEST_FRAGMENT
        )
        return is_a_noun_phrase or is_the_best or is_a_label or (self.has("NUMBER") and self.has("OR_MORE"))

    @property
    def confines(self) -> bool:
        """ "We only want veterans", but not "I only need it for a slide" or "I only want to say thanks"."""
        idle = {x.start for x in self.lexemes if x.terminal == "errands"}
        ends = (x.end for x in self.lexemes if x.terminal == "confining")
        return any(
            self.word(end) not in ("it", "to", "this", "that") and idle.isdisjoint((end, end + 1)) for end in ends
        )

    @property
    def dates_the_question(self) -> bool:
        """ "This is about last year". "That was before the merger" does so only to a question in the present tense."""
        earlier = (token.word for token in self.tokens[: self.start])
        is_past = any(word in ("did", "was", "were", "had", "why") or _is_a_past(word) for word in earlier)
        dated = {x.end for x in self.lexemes if x.terminal == "dating" and x.start <= self.first}
        has_a_date = any(x.terminal == "DATE" and x.start in dated for x in self.lexemes)
        return has_a_date or (self.opens_with("backdating") and not is_past)

    @property
    def denies_a_kind(self) -> bool:
        """ "Though not the manager", "not a contractor"."""
        is_of_nodes = any(x.terminal in ("ROLE", "QUALITY") and not x.cost for x in self.lexemes)
        is_a_noun = self.words[1:2] in (["a"], ["an"]) and not (self.has("occasions") or self.opens_with("starts"))
        return self.opening == "not" and (is_of_nodes or is_a_noun) and _FINITE.isdisjoint(self.words)

    @property
    def dates_the_answer(self) -> bool:
        """ "And it launched after 2023"."""
        verbs = (x.value for x in self.lexemes if type(x.value) is Verb and x.start <= self.first + 2)
        return self.opening in ("it", "they") and self.has("DATE") and any(x.senses for x in verbs)

    @property
    def is_an_adverbial(self) -> bool:
        """ "ON WEEKENDS, who is on call?" has no verb of its own, and none of the words of small talk."""
        is_fronted = self.word(self.end) == PAUSE and not (
            self.tokens[self.end].colon or self.word(self.end + 1) in JOINERS
        )
        is_an_occasion = self.has("occasions") and self.opening not in _OF_TIME
        is_talk = self.names or is_an_occasion or self.opens_with("starts") or self.opens_with(OPENER)
        return is_fronted and not is_talk and not any(word in _FINITE or word in _PERSONS for word in self.words)

    @property
    def is_a_step(self) -> bool:
        """ "Start from KLN-1: ITS PROJECT, THEN GO TO THE OWNER"."""
        points_back = self.opening in ("its", "their") or self.opens_with("_NEXT_STEP")
        return points_back and _FINITE.isdisjoint(self.words) and (self.has("NOUN") or self.has("ROLE"))

    @property
    def follows_a_retraction(self) -> bool:
        """ "Wait, I mixed them up"."""
        return any(x.terminal == "_RETRACTING" and x.end == self.start for x in self.message)

    @property
    def speaks_of_the_graph(self) -> bool:
        words = (x for x in self.lexemes if not x.cost)
        return bool(self.names) or any(
            x.terminal in ("NOUN", "ROLE", "QUALITY", "PROP") or type(x.value) is Verb for x in words
        )

    @property
    def restated_until(self) -> int | None:
        """ "WHAT IS COMING UP, AS IN which projects ...": where a loose wording ends that an exact one replaces."""
        restating = (x.end for x in self.message if x.terminal == "_THAT_IS" and x.start == self.end + 1 and not x.cost)
        if (end := max(restating, default=None)) is None:
            return None
        telling = self.names or self.qualities or self.has("demands") or (self.start and self.has("NOUN"))
        asked_before = any(x.asking for x in self.tokens[: self.start])
        return end if not (telling or asked_before) and (self.asks or not self.start) else None


def is_verb(word: str) -> bool:
    """As far as its form can tell."""
    is_inflected = len(word) > 3 and word.endswith(("ing", "s", "ed")) and word not in english().function_words
    return word in _FINITE or word in _irregular_pasts() or (is_inflected and word != "need")


def _is_a_past(word: str) -> bool:
    return word.endswith("ed") or (word in _irregular_pasts() and word not in _FINITE)


@cache
def _irregular_pasts() -> frozenset[str]:
    return frozenset(form for forms in english().verbs.values() for form in forms)
