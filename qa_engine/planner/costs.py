"""What a reading costs, and why. The cheapest readings of a question are its meaning, and one that is too dear is none.

Every cost is a sum of the reasons below. Each has one weight, and a question that pays it.
"""

import msgspec


class Reason(msgspec.Struct, frozen=True, eq=False):
    what: str
    example: str
    weight: int = 0


class Cost(msgspec.Struct, frozen=True, cache_hash=True, gc=False):
    strain: int = 0  # how far a reading strays from the plain sense of its words
    skipped: int = 0  # what it paid to pass over remarks, which strains nothing that it did read
    reasons: tuple[Reason, ...] = ()
    passed: tuple[tuple[int, int], ...] = ()  # the words of those remarks

    @property
    def total(self) -> int:
        return self.strain + self.skipped

    @property
    def rank(self) -> tuple[int, int]:
        """Readings of equal rank tie, whatever their reasons."""
        return self.strain + self.skipped, self.skipped

    def __add__(self, other: "Cost") -> "Cost":
        if other is FREE or self is FREE:
            return self if other is FREE else other
        return Cost(
            self.strain + other.strain,
            self.skipped + other.skipped,
            self.reasons + other.reasons,
            self.passed + other.passed,
        )

    def __lt__(self, other: "Cost") -> bool:
        return self.rank < other.rank

    def __le__(self, other: "Cost") -> bool:
        return self.rank <= other.rank

    def __bool__(self) -> bool:
        return self.strain + self.skipped != 0

    def __contains__(self, other: "Cost") -> bool:
        return set(self.reasons).issuperset(other.reasons)

    def when(self, condition: object) -> "Cost":
        return self if condition else FREE

    def times(self, count: int) -> "Cost":
        return Cost(self.strain * count, self.skipped * count, self.reasons) if count else FREE


FREE = Cost()


def reason(weight: int, what: str, example: str) -> Cost:
    return Cost(weight, 0, (Reason(what, example, weight),))


def passing_over(weight: int, what: str, example: str) -> Cost:
    return Cost(0, weight, (Reason(what, example),))


# Limits on a reading's strain.
PLAIN = 1  # so plain that no other way to take its names is tried
NEARLY_PLAIN = 2  # ordinary words are not tried as names
MOST_STRAIN_TO_DENY = 4  # a strained reading that finds nothing was likely misread
MOST_STRAIN = 6
FOR_EACH_CLAUSE = 2  # what joining one more clause to the question may add to the last two
MOST_FOR_CLAUSES = 10
MOST_LIBERTIES_IN_A_MESSAGE = 3  # of several clauses, where a strained reading is too often wrong
GIVING_WAY = 4  # about what the words of memory and lessons pay in one question, to give way to the domain's
MOST_REFUNDED = 3  # what a noun can give back of the cost of a name that it confirms

# Words.
RARE_WORD = reason(2, "a word in one of its rarer uses", "Who is recorded as the owner of Bellows?")
RARE_SENSE = reason(1, "a word that the schema lets give way", "Who runs Bellows?")
BUILT_IN = reason(1, "a word or name of memory or lessons", "Which memories are there?")
GENERAL_NOUN = reason(1, "a noun for a node of any kind", "Which things depend on Bellows?")
TITLE_NOUN = reason(1, "a noun that only stands beside a title", "Who is assigned the valve bug?")
SCHEMA_KEY = reason(2, "a property by its key, which has other words", "What is the joined of Ada?")
PART_OF_VALUE = reason(2, "the last words of a value, or its initials", "Who are the engineers?")
VALUE_BEHIND_FILTER = reason(2, "a value whose word is also a filter's", "Which tickets are open?")
ORDINARY_PLACE = reason(1, "a place whose name is an ordinary word", "Which threads are in #workshop?")
ABILITY_AS_ROLE = reason(1, "a relationship's noun for one of its ends", "What is the ownership of Bellows?")
WHAT_BEFORE_NOUN = reason(3, "“what” by itself, though a noun follows", "What people own is paused")
RELATIVE_AFTER_PAUSE = reason(6, "a relative clause after a comma", "List the projects, which are paused")
STOP_AS_COMMA = reason(1, "a full stop that parts two clauses", "Bellows is down. What breaks?")
QUOTED_WORD = reason(3, "a word inside a quoted name", "Who owns “the project”?")
CAPITALISED_NOUN = reason(2, "a noun that is capitalised as a name is", "Who owns the Service?")
NAME_AS_COURTESY = reason(2, "a courtesy that is also a name", "Search who owns Bellows")
MORE_SPECIFIC = reason(-1, "a rule that says more than its rival", "Is anyone working on Bellows, and if so who?")

# Passing over.
LATE_OPENER = reason(1, "a courtesy in the middle of the message", "For Bellows, please list the open tickets")
PAUSE_AFTER_PREPOSITION = reason(1, "a pause between a preposition and its object", "Who works on, um, Bellows?")
REMARK = passing_over(5, "a remark that demands nothing", "I just got paged, who owns Bellows?")
NAME_IN_REMARK = passing_over(1, "a name in a remark", "I work on Tongs. Who owns Bellows?")
LEFT_OUT = passing_over(
    1, "a name or noun beside a remark's description", "Bo asked about Ada's reports. Who are they?"
)
# A reading that gives a clause some meaning comes before one in which it changes nothing.
IDLE_CLAUSE = passing_over(3, "a clause that only repeats or leaves open", "Who has KLN-1? The assignee, I mean.")
SUBJECT = reason(1, "a remark's name as the question's subject", "I just started on Bellows. Which tickets are open?")
ALSO = reason(0, "“also”, which needs something to add to", "Who owns Bellows and also works on it?")
ANY_MORE = reason(0, "“any more”, which needs a history", "Which decisions are not current anymore?")
BACK_THEN = reason(0, "“originally”, which needs an event", "Why did we originally use charcoal?")

# Names.
PART_OF_NAME = reason(1, "a part of a name", "Who owns Anvil?")
SHORT_FORM = reason(1, "a short form of a word in a name", "Who owns Anvil svc?")
TITLE_WORDS = reason(3, "some words of a title", "Who decided on induction coils?")
TITLE_SYNONYM = reason(1, "another verb for a title's first", "Who decided to choose induction coils?")
LESS_LIKELY_LABEL = reason(1, "a shared name, for the kind that it less often means", "Where is Washington?")
PART_BEHIND_WHOLE = reason(3, "a part of a name, which is another's whole name", "Who owns Search?")
TITLE_BEHIND_WHOLE = reason(1, "a word of a title, which is another's whole name", "Who wrote the Kafka guide?")
NAME_AND_VERB = reason(4, "a title for what reads as a name and its verb", "Who says Bellows failed?")
INSIDE_A_NAME = reason(3, "a name inside a longer one", "Who owns Forge API v2?")
WORD_AS_NAME = reason(1, "one ordinary word as a whole name", "Who owns search?")
WORDS_AS_PART = reason(2, "ordinary words as part of a person's name or a title", "What does mark own?")
UNLIKELY_NAME = reason(4, "ordinary words as a name that little speaks for", "Who is on works?")
UNKNOWN_NAME = reason(7, "a name that no node has", "Who owns Crucible?")
WORD_IN_UNKNOWN_NAME = reason(1, "an ordinary word inside an unknown name", "Who owns crucible for gold?")
CUT_NAME = reason(2, "an unknown name that cuts a known one", "Who owns Anvil Service Crucible?")
CONFIRMED_NAME = reason(-1, "a word that confirms a loose name", "Who owns the Anvil project?")
BARE_KEYWORD = reason(3, "one bare word as a title", "Who wrote layout?")
THE_KEYWORD = reason(1, "“the” and one word as a title", "Who wrote the layout?")
MODIFIED_NAME = reason(3, "a name that is described further", "What does Eli in Lisbon own?")
POSSESSED_NAME = reason(1, "a name after a possessive", "Who made Bellows's induction coils?")
A_NAME = reason(3, "“a” or “this” before a name", "Who owns this Bellows?")
THIS_DESCRIPTION = reason(
    2, "“that” before a description, where it points at nothing", "Who owns that project in planning?"
)
BARE_DEFINITE = reason(0, "“the” before a noun that says no more", "What is the name of the team?")
A_TITLE = reason(1, "“a” or “this” before the words of a title", "Who wrote this cold start?")
WHICH_NAMESAKE = reason(2, "“which” before a name", "Which Eli is in Loom?")
ROLE_AND_NAME = reason(1, "a role beside a name", "What does owner Cy lead?")
SEVERAL_TITLES = reason(1, "a name for several titles", "List the tickets about gasket")
NAME_ALONE = reason(1, "a name that asks for an overview or a description", "Who is Ada?")
LOOSE_OVERVIEW = reason(2, "an overview of what some words of a title name", "Tell me about cold start")
NAME_WITHOUT_VERB = reason(2, "a question word and a name, with no verb", "who Ada")

# Pronouns.
THAT_AS_PRONOUN = reason(3, "“that” where a relative clause could begin", "Bellows is down, who does that affect?")
PRONOUN = reason(1, "a pronoun for something in the same message", "Bellows is slow, who owns it?")
POINTING = reason(0, "a word that sooner points at a description than at a name", "Loom is big. Who leads that team?")
WHICH_OF_THEM = reason(0, "“which ones”, after another clause", "I am new here. Which ones depend on Bellows?")
UNSAID_OWNER = reason(-2, "“the lead” of what was named before", "I just joined Loom. Who is the lead?")
THE_ASKER = reason(1, "the asker", "What do I own?")
OWN_SUBJECT = reason(2, "a pronoun for the verb's own subject", "Which tickets were resolved by their assignee?")
LIKE_THE_SUBJECTS = reason(
    0, "“different” or “same”, against the subject's own", "Who reports to someone on a different team?"
)

# Word order and form.
ODD_FORM = reason(1, "a form of a verb that its auxiliary does not take", "Who does owns Bellows?")
PERFECT = reason(-1, "“have” as an auxiliary", "Who has written the cold start runbook?")
LEARNERS_PASSIVE = reason(2, "a passive without its ending", "What is own by Ada?")
INVERTED = reason(3, "a learner's word order", "Which documents has written Ada?")
WRONG_PREPOSITION = reason(3, "another preposition than the verb's own", "Who participated with Smoke on Tuesday?")
MISSING_PREPOSITION = reason(2, "a verb without its preposition", "Who works Bellows?")
DOUBLE_NEGATIVE = reason(2, "two negatives for one", "Who has not written nothing?")
ODD_NEGATION = reason(1, "a negation in an unusual place or with a doubtful reach", "Which projects have not an owner?")
FRAGMENT = reason(3, "a fragment, as typed in a hurry", "owner Bellows")
FIELD = reason(2, "a property and its value, as in a filter", "tickets priority critical")
NO_LINKING_WORD = reason(1, "a phrase without its linking word", "status Bellows")
NO_ARTICLE = reason(1, "a singular noun without an article", "Who leads team?")
STATEMENT = reason(2, "a statement as a question", "Ada owns Bellows?")
DESCRIBING_STATEMENT = reason(5, "a statement about a description, as a question", "the lead of Loom owns Tongs?")
STATEMENT_AS_SEARCH = reason(2, "a statement as a search", "anyone know Metallurgy?")
IDLE_WORD = reason(1, "a word that repeats what is already said", "Who is the current lead of Loom?")
IDLE_PHRASE = reason(2, "words that only repeat or rule out what cannot be meant", "Who directly owns Bellows?")
HEADLESS_ADJECTIVE = reason(4, "an adjective without its noun", "critical on Bellows")
HEADLESS_SUPERLATIVE = reason(3, "a superlative without its noun", "Who is assigned the oldest?")
COMPARATIVE_ALONE = reason(1, "a comparative as a superlative", "Which is older, Bellows or Tongs?")

# What a modifier belongs to.
FAR_ATTACHMENT = reason(2, "a modifier of the subject, after the verb", "Who owns Bellows in Lisbon?")
SECOND_MODIFIER = reason(1, "a modifier that reaches past another", "people in Lisbon who own Bellows")
ADJUNCT = reason(1, "a modifier of the verb", "What was decided for Bellows by Ada?")
FRONTED = reason(1, "a modifier before the question word", "In Kiln Works, who owns Bellows?")
TOPIC_FIRST = reason(2, "the subject matter before the question", "For Bellows, list the open tickets")
SEQUEL = reason(1, "words after the question that change it", "Who owns Bellows, only teams")
INCLUDED = reason(-1, "what is said to count too", "Which tickets has Bo? Resolved ones too.")
CORRECTION = reason(-1, "a word that takes the place of an earlier one", "Who owns Bellows? Sorry, I mean Tongs.")
LATE_DEPTH = reason(1, "“directly” or “ultimately” after the phrase", "dependencies of Tongs, direct only")
DEPTH_BEFORE_NOUN = reason(2, "“direct” before a noun that is no role", "direct projects depending on Anvil")
TITLE_AS_SUBJECT = reason(1, "a title as the subject of a clause without “that”", "the tickets KLN-1 blocks")
PERSON_FOR = reason(2, "“for” after a person", "List the people for Bellows")
RELATED_THING = reason(0, "a thing that the answer has to be related to", "Which tickets are open? Only Bellows.")
INNER_REQUIREMENT = reason(
    1, "a requirement of something else than what is asked for", "Who is assigned tickets? Only critical ones."
)
NOUN_COMPOUND = reason(1, "a noun or name before a noun", "Who are the project owners?")
OPEN_COMPOUND = reason(2, "a noun that only repeats a role's other end", "Who is the project owner of Bellows?")
PARTICIPLE = reason(1, "a verb before a noun", "List the blocked tickets")
UNFILLED_ROLE = reason(1, "a role that the words after it do not fill", "Who are the owners in Lisbon?")
ROLE_ON = reason(3, "“on” after a role whose two ends are alike", "What are the blockers on KLN-2?")
PARTITIVE = reason(1, "“which of” as a possessive", "What of Loom is paused?")
POSSESSOR = reason(2, "a question about the owner of the subject", "Which team's lead is in Lisbon?")
UNLIKE_PARTS = reason(1, "a name and a description, joined", "What do Ada and the lead of Loom own?")
UNLIKE_NUMBERS = reason(2, "a singular and a plural, joined", "Who owns the oldest project and paused projects?")
EACH_OR_BOTH = reason(1, "“and” or “but not” in its less usual sense", "Who works on Bellows and Tongs?")
CHOICE_WITH_AND = reason(2, "a choice that is joined with “and”", "Which is older of Bellows and Tongs?")
EACH = reason(1, "“each” where nothing is grouped", "Who owns each project?")
EACH_OF = reason(0, "“each of”, which may ask for all of them", "Who owns each of Bellows and Tongs?")
PLURAL_GROUP = reason(2, "“by” and a plural, as a grouping", "number of tickets by projects")
MOST_COUNTS = reason(1, "“most” before an adjective and a plural", "List the most recent tickets")
COUNTED_NOUN = reason(1, "a number that only describes", "Who owns the 4 projects?")

# What is left unsaid.
IMPLIED_LINK = reason(2, "a preposition for a link that the schema does not list it for", "Who is at Bellows?")
LOOSE_LINK = reason(1, "an implied link that gives way to others", "What are Ada's topics?")
TWO_STEPS = reason(3, "two links in a row, neither named", "What are the tickets of Kiln Works?")
BRIDGE = reason(3, "a node that stands in for its neighbour", "Who wrote Adopt induction coils?")
NO_OBJECT = reason(1, "a verb without its object", "Which tickets are blocked?")
DOUBTFUL_GAP = reason(2, "a state whose object may not be what is asked for", "What is Bo assigned?")
IMPLIED_DATE = reason(1, "a date without a verb", "List the decisions in 2025")
HAPPENED = reason(2, "a verb for having a date in the past", "Which projects have launched?")
CAUSED = reason(2, "a state as something that we did", "Which projects did we pause?")
IMPLIED_PLACE = reason(2, "a place for the nodes in it", "Who posted in #workshop?")
IN_A_GROUP = reason(2, "“in” for being one of a group", "Which tickets are in the backlog?")
IMPLIED_KIND = reason(1, "a kind of node that is not named", "What is the history of Bellows?")
IMPLIED_PROPERTY = reason(1, "a property that is not named", "Where is the cold start runbook?")
HAS_PROPERTY = reason(1, "a test that a property is there", "Which projects have a description?")
UNFITTING_WH = reason(1, "“who” for a team, or “what” for a person", "Who has the most members?")
OPEN_ROLE = reason(1, "a role with nothing to say of what", "List the owners")
DEED = reason(1, "a title as a verb phrase", "When did we adopt induction coils?")

# Several questions in one.
SECOND_ASKING = reason(1, "a question that replaces the one before it", "Is Bellows owned, as in who owns Bellows?")
TWO_QUESTIONS = reason(2, "two questions", "Who owns Bellows and who leads Loom?")
FITTING = reason(1, "“who fits?”, where other clauses say what it takes", "It has to be someone in Oslo. Who fits?")
BARE_WHICH = reason(3, "“which?” after a question", "Is anyone working on Bellows, who?")


_JOINING = (
    SEQUEL,
    TOPIC_FIRST,
    STOP_AS_COMMA,
    LATE_OPENER,
    SUBJECT,
    PRONOUN,
    INNER_REQUIREMENT,
    TWO_QUESTIONS,
    FITTING,
)
_NAMING = (PART_OF_NAME, SHORT_FORM, TITLE_WORDS, TITLE_SYNONYM, PART_OF_VALUE, UNKNOWN_NAME, WORD_IN_UNKNOWN_NAME)
_TERSE = (HEADLESS_ADJECTIVE, HEADLESS_SUPERLATIVE, GENERAL_NOUN, NO_LINKING_WORD, IDLE_WORD)  # as afterthoughts are
_OF_JOINING = {cost.reasons[0] for cost in _JOINING}
_NO_LIBERTIES = {cost.reasons[0] for cost in (*_JOINING, *_NAMING, *_TERSE, BUILT_IN)}


def of_joining(cost: Cost) -> int:
    """How much of a reading's strain only joins its clauses to each other."""
    return sum(why.weight for why in cost.reasons if why in _OF_JOINING)


def of_liberties(cost: Cost) -> int:
    """What it paid for the way that it put words together, before any refund."""
    return sum(max(why.weight, 0) for why in cost.reasons if why not in _NO_LIBERTIES)
