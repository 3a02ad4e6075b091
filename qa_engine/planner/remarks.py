"""Recognises a clause that only says why a question is asked: "I just got paged", "it's for a slide".

The word lists are the [remarks] table of grammar/messages.words.toml, whose keys are the terminals here.
"""

from collections.abc import Sequence
from functools import cache, cached_property

from qa_engine.english import english
from qa_engine.forms import Named, Set, Unknown, conjuncts, span_of
from qa_engine.planner import costs
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.costs import FREE
from qa_engine.planner.phrases import Name, Verb
from qa_engine.planner.pronouns import is_cut_short
from qa_engine.planner.tokens import PAUSE, STOP, Token

ASKING = ("who", "which", "what", "whom", "whose", "when", "where", "why")
_AUXILIARIES = ("is", "are", "was", "were", "do", "does", "did", "has", "have")
_FINITE = frozenset([*_AUXILIARIES, "'s", "had", "will", "would", "can", "could", "might", "may", "am"])
_SPEAKER = ("i", "we")
_PERSONAL = (*_SPEAKER, "he", "she", "it", "this", "that", "there", "you", "they")
_CUES = frozenset(["demands", "obliging", "wanting", "indefinites", "DATE"])
_WHILE = ("before", "after", "until", "while", "when", "back")
_PLACING = ("in", "on", "from", "outside", "at", "not", "based", "under", "near", "older", "newer", "before", "after")
_NAMING = ("", "to", "called", "named", "about", "else")
_LONGEST_OCCASION = 3  # words, after the question
_ERRAND = 4  # words after "need", among which is what is needed


class Clause:
    def __init__(self, tokens: Sequence[Token], message: Sequence[Lexeme], start: int, end: int) -> None:
        self.tokens, self.message, self.start, self.end = tokens, message, start, end
        self.lexemes = [x for x in message if start <= x.start and x.end <= end]
        self.first = start  # after "so", "anyway" and the like
        while lead := self._end_of("leads", self.first):
            self.first = lead
        self.words = [token.word for token in tokens[self.first : end]]

    def part(self, start: int, end: int) -> "Clause":
        return Clause(self.tokens, self.message, start, end)

    def word(self, position: int) -> str:
        return self.tokens[position].word if 0 <= position < len(self.tokens) else ""

    def has(self, terminal: str) -> bool:
        return any(x.terminal == terminal for x in self.lexemes)

    def _end_of(self, terminal: str, start: int) -> int:
        return max((x.end for x in self.lexemes if x.terminal == terminal and x.start == start), default=0)

    def _opens_with(self, terminal: str) -> bool:
        opening = (x for x in self.lexemes if x.terminal == terminal and self.start <= x.start <= self.first)
        return any(not self._runs_on(x.end) for x in opening)

    def _runs_on(self, position: int) -> bool:
        return position < self.end and self.tokens[position].glued and bool(self.tokens[position].text)

    @cached_property
    def names(self) -> tuple[Lexeme, ...]:
        """The names that it says in full or with capitals, without those inside them."""
        found = [x for x in self.lexemes if x.terminal == "NAME" and self._is_said_name(x)]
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
        plain = (FREE, costs.ORDINARY_PLACE.when(self.has("focus")))
        said = [x for x in self.lexemes if x.cost in plain and not self._is_harmless(x)]
        nouns = [x for x in said if x.terminal == "NOUN"]
        # "An old decision" tells of one thing, and not of what the answer has to be.
        singular = {x.start for x in nouns if not x.value.plural and self._is_counted_once(x)}
        adjectives = (x for x in said if x.terminal == "QUALITY" and x.end not in singular)
        tests = (option for x in adjectives if not self._is_said_of_a_name(x) for option in x.value.options)
        return (*tests, *(x.value.set for x in nouns if x.value.plural and conjuncts(x.value.set)))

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
    def asks(self) -> bool:
        first = self.words[0] if self.words else ""
        return first in (*ASKING, "how", *_AUXILIARIES) or self._is_asked or self._opens_with("commands")

    @property
    def _is_asked(self) -> bool:
        return self.end < len(self.tokens) and self.tokens[self.end].asking

    @property
    def _embeds_question(self) -> bool:
        """Whether a question word is followed by something of the graph's."""
        asking = (
            i
            for i in range(self.start, self.end)
            if self.word(i) in (*ASKING, "whether") or (self.word(i), self.word(i + 1)) == ("how", "many")
        )
        at = next(asking, self.end)
        after = [x for x in self.lexemes if x.start > at]
        verbs = any(x.terminal == "VERB" and isinstance(x.value, Verb) for x in after)
        pronouns = any(isinstance(x.value, Name) and x.value.anaphoric for x in after)
        return (verbs and pronouns) or any(
            (x.terminal in ("NOUN", "ROLE") and not x.cost) or x in self.names for x in after
        )

    @property
    def restated_until(self) -> int | None:
        """ "WHAT IS COMING UP, AS IN which projects ...": where a loose wording ends that an exact one replaces."""
        restating = (x.end for x in self.message if x.terminal == "_THAT_IS" and x.start == self.end + 1 and not x.cost)
        end = max(restating, default=None)
        telling = self.names or self.qualities or self.has("demands") or (self.start and self.has("NOUN"))
        asked_before = any(x.asking for x in self.tokens[: self.start])
        return end if end and not (telling or asked_before) and (self.asks or not self.start) else None

    def is_remark(self, continues: bool, after_question: bool) -> bool:
        """`continues` says that it goes on from a remark, in the same sentence."""
        if not self.words:
            return continues
        if self._demands(after_question) or (self._embeds_question and not self._leads_to_question):
            return False
        if self._belongs_to_the_question(continues, after_question):
            return False
        if self._opens_with("starts") or self._is_comment:
            return True
        if self.asks or (self.word(self.start) == "then" and self.has("NOUN")):
            return False
        if (continues and self._goes_on()) or (not after_question and self._sets_the_scene()):
            return True
        return self._is_statement(after_question) or self._is_occasion(after_question)

    def _belongs_to_the_question(self, continues: bool, after_question: bool) -> bool:
        if self._goes_a_step_further or self.words[-1] == "'s":
            return True
        return (after_question and self._draws_a_conclusion) or (not continues and self._shares_a_subject)

    @property
    def _draws_a_conclusion(self) -> bool:
        """ "Money is tight, SO JUNIOR IS BETTER" says what the answer should be. "So I can thank them" does not."""
        is_a_purpose = self.words[0] == "that" or self.words[1:2] in (["can"], ["could"], ["know"], ["do"], ["would"])
        return self.word(self.start) == "so" and not is_a_purpose

    @property
    def _shares_a_subject(self) -> bool:
        """ "... AND HAVE A LEAD" goes on with the question."""
        is_joined = self.word(self.start) in ("and", "but") and self.word(self.start - 1) not in ("", STOP)
        return is_joined and is_verb(self.words[0])

    @property
    def _goes_a_step_further(self) -> bool:
        """ "That project depends on some others" brings up what the question may be about."""
        if not self.start or self.words[0] not in ("it", "that", "those", "these", "they", "he", "she"):
            return False
        verbs = (x for x in self.lexemes if isinstance(x.value, Verb) and any(y.link for y in x.value.senses))
        objects = {x.start for x in self.lexemes if x.terminal in ("NOUN", "ROLE", "PRONOUN") and x.value != "we"}
        objects |= {i for i in range(self.start, self.end) if self.word(i) == "others"}
        follows = any(x.asking for x in self.tokens[self.end :])
        return follows and any(x.end + gap in objects for x in verbs for gap in range(3))

    @property
    def _is_comment(self) -> bool:
        """After a comma, "which made me laugh" tells more of a thing and does not narrow it."""
        comments = self.words[0] == "which" and self.word(self.start - 1) == PAUSE and not self._is_asked
        return comments and not (self.names or self.qualities or self.has("NOUN")) and self.end < len(self.tokens) - 1

    def _sets_the_scene(self) -> bool:
        """ "Before editing the scheduler", "patching Atlas", or anything about a name that a pronoun takes up."""
        doing = self.words[1:] if self.words[0] in _WHILE else self.words if self.names else []
        if doing and doing[0].endswith("ing"):
            return True
        return self._is_taken_up() and self.words[0] not in english().prepositions and not self.qualities

    def _is_taken_up(self) -> bool:
        """Whether a later pronoun stands for one of its names."""
        later = (x.value for x in self.message if x.start >= self.end)
        meant = {span_of(x.set) for x in later if isinstance(x, Name) and x.anaphoric}
        return any(span_of(x.value.set) in meant for x in self.names)

    def _is_in_question(self, word: Lexeme) -> bool:
        return next((x.asking for x in self.tokens[word.end :] if x.word == STOP), False)

    def is_lead_in(self, continues: bool) -> bool:
        """Whether it is a remark that the question may follow without a pause."""
        if any(
            x.terminal in ("NOUN", "ROLE") and x.value.plural and x.value.is_noun and not x.cost for x in self.lexemes
        ):
            return False  # the noun may be what is asked for
        if self.names and (self.has("_FAILS") or (self.names[0].start, self.names[0].end) == (0, self.end)):
            return not self._demands(False) and self.word(self.start) not in ("if", *ASKING)
        return self.is_remark(continues, False)

    @property
    def is_idle_tail(self) -> bool:
        nouns = any(x.terminal == "NOUN" and x.value.plural and not x.cost for x in self.lexemes)
        return not (self.names or self.qualities or nouns or self._demands(False))

    @property
    def _leads_to_question(self) -> bool:
        leading = (self.word(self.end), self.word(self.end + 1)) == (PAUSE, "so")
        return leading and self.word(self.end + 2) in (*ASKING, *_AUXILIARIES, "how", "could", "can")

    def _goes_on(self) -> bool:
        """ "I met Ada AND FORGOT TO ASK"."""
        joined = self.word(self.start) in ("and", "but", "so") and self.words[0] not in english().prepositions
        nouns = any(x.terminal in ("NOUN", "ROLE") and not x.cost for x in self.lexemes)
        return not self.qualities and (joined or not (self.names or nouns))

    def _is_statement(self, after_question: bool) -> bool:
        """Whether it has a subject and a verb, and that subject is not a kind of thing that could be answered."""
        first = self.words[0]
        if first == "they" and after_question:
            return False  # they are likely the answer
        if first in _PERSONAL:
            return len(self.words) > 1 and (first in _SPEAKER or any(map(is_verb, self.words[1:])))
        verb = self._verb()
        if verb is None or first in english().prepositions or first in english().negations or self._is_generic(verb):
            return False
        finite = not _FINITE.isdisjoint(self.words) or self._is_named(self.first) or self.has("reporting")
        # In "the quick wins", the last word only looks like a verb.
        is_whole = verb < self.end - 1 or not self.word(verb).endswith("s")
        return finite or not after_question or (is_whole and first in ("the", "my", "our", "a"))

    def _verb(self) -> int | None:
        """Where the first word stands that has the form of a verb, and is no noun, name or end of a compound."""
        nouns = {x.start for x in self.lexemes if x.terminal == "NOUN" and not x.cost}
        for position in range(self.first + 1, self.end):
            token = self.tokens[position]
            is_other = position in nouns or self._is_named(position) or token.capital or (token.glued and token.text)
            if not is_other and is_verb(token.word):
                return position
        return None

    def _is_generic(self, verb: int) -> bool:
        """ "Old tickets are noise" is about a kind of thing."""
        subject = (x for x in self.lexemes if self.first <= x.start and x.end <= verb and not x.cost)
        for x in (x for x in subject if not self._is_named(x.start)):
            if x.terminal == "QUALITY" or (x.terminal in ("NOUN", "ROLE") and x.value.plural):
                return True
        return self.word(verb) in ("are", "do") and not self.word(verb + 1).endswith("ing") and not self.names

    def _is_named(self, position: int) -> bool:
        return any(x.start <= position < x.end for x in self.names)

    def _is_occasion(self, after_question: bool) -> bool:
        """ "Audit season again", "Impact analysis:", and before the question a name with bad news."""
        if self.qualities or (self.words[0] in english().prepositions and self.words[0] != "for"):
            return False
        occasions = [x for x in self.lexemes if x.terminal == "occasions" and not self.tokens[x.start].glued]
        if occasions and after_question:
            # "For the audit" says why, and "free this afternoon" says who.
            is_short = len(self.words) <= _LONGEST_OCCASION and not self.has("NUMBER")
            return self.words[0] == "for" or (is_short and any(map(self._is_no_time, occasions)))
        if occasions:
            return True
        return not after_question and self._is_named(self.first) and self.has("_FAILS")

    def _is_no_time(self, occasion: Lexeme) -> bool:
        return self.word(occasion.start) not in ("time", "morning", "afternoon", "evening", "day", "week", "weekend")

    @property
    def purpose(self) -> "Clause | None":
        """ "We need an expert FOR A CUSTOMER CALL"."""
        wanted = min((x.end for x in self.lexemes if x.terminal == "wanting"), default=self.end)
        tails = (self.part(i, self.end) for i in range(wanted + 1, self.end) if self.word(i) == "for")
        return next((x for x in tails if x.has("occasions") and x.is_idle_tail), None)

    def _demands(self, after_question: bool) -> bool:
        """Whether anything in it says what the answer has to be like."""
        cues = (x for x in self.lexemes if x.terminal in _CUES and not self._is_harmless(x))
        if any(self._is_demand(cue, after_question) for cue in cues):
            return True
        return self.word(self.first) in _WHILE and self._is_past()

    def _is_demand(self, cue: Lexeme, after_question: bool) -> bool:
        match cue.terminal:
            case "obliging":
                return not self._obliges_the_asker(cue)
            case "wanting":
                return not self._is_errand(cue.end, after_question)
            case "indefinites":
                return self._is_narrowed(cue)
            case "DATE":
                return not self._is_the_askers_date(cue)
        return True

    def _obliges_the_asker(self, cue: Lexeme) -> bool:
        """ "I have to write it up" does, and "they have to be awake" does not."""
        before = [x.word for x in self.tokens[self.start : cue.start]][-3:]
        if not before or cue.start == self.first:
            return self.word(cue.start) in ("need", "have", "got", "can") and self.word(cue.end) not in (
                "be",
                "have",
                "know",
                "speak",
            )
        return any(word in (*_SPEAKER, "you") for word in before) and before[-1] not in (
            "it",
            "they",
            "he",
            "she",
            "them",
        )

    def _is_errand(self, position: int, after_question: bool) -> bool:
        """Whether what is wanted is something to do, or help with it, rather than a kind of answer."""
        rest = [x.word for x in self.tokens[position : self.end]]
        if not rest or rest[0] in ("to", "it", "this", "me", "us", "you"):
            return True
        if not after_question and position in {x.start for x in self.names}:
            return True
        if end := self._end_of("_CANDIDATE", position):
            return end == self.end or self.word(end) in ("for", "on", "to", "now", "asap", "today")
        if "who" in rest or "that" in rest[1:]:
            return False
        errands = (x for x in self.lexemes if x.terminal == "errands")
        return any(position <= x.start < position + _ERRAND for x in errands) or (
            self._leads_to_question and not self.qualities
        )

    def _is_narrowed(self, indefinite: Lexeme) -> bool:
        """ "Someone who speaks French" describes an answer. "Someone told me" and "someone called Ada" do not."""
        following = self.word(indefinite.end) if indefinite.end < self.end else ""
        if following in ("who", "that", "whose", "with", "without"):
            return True
        if indefinite.start == self.first:
            return not (self.has("reporting") or any(map(is_verb, self.words[1:])) or self._opens_with("starts"))
        described = following in _PLACING or (
            self.word(indefinite.start) in ("someone", "somebody")
            and following not in _NAMING
            and not is_verb(following)
        )
        # "To shadow someone on Atlas, so who works on it?"
        return described and not (self._leads_to_question and not self.qualities)

    def _is_the_askers_date(self, date: Lexeme) -> bool:
        others = (x for x in self.message if x.terminal == "DATE" and not self.start <= x.start < self.end)
        if any(x.value == date.value or self._is_in_question(x) for x in others):
            return True
        if self._is_named(self.first) and self._is_taken_up():
            return True  # "Tongs launches in May. Who owns it?"
        words = {token.word for token in self.tokens[date.start : date.end]}
        near = not words.isdisjoint(("today", "tomorrow", "yesterday", "next", "may")) or words == {"this", "week"}
        titles = any(x.terminal == "occasions" and 0 <= x.start - date.end < 2 for x in self.lexemes)
        if titles and not any(word.isdigit() for word in words):
            return True  # "the Q4 roadmap"
        return near or self.has("self") or self.has("reporting")

    def _is_past(self) -> bool:
        """ "Before I joined, who owned it?" asks about another time."""
        return self.words[1:2] == ["joining"] or any(_is_past(word) for word in self.words)


def _is_past(word: str) -> bool:
    return (word.endswith("ed") and word != "need") or word in ("was", "were") or word in _irregular_pasts()


def is_verb(word: str) -> bool:
    """As far as its form can tell."""
    return (
        word in _FINITE
        or _is_past(word)
        or (len(word) > 3 and word.endswith(("ing", "s")) and word not in english().function_words)
    )


@cache
def _irregular_pasts() -> frozenset[str]:
    return frozenset(form for forms in english().verbs.values() for form in forms)
