"""What a table's reading costs, and why. The cheapest readings are the question's meaning."""

from qa_engine.planner.costs import reason

MOST_STRAIN = 4  # of more strained readings, about one in five is wrong
MOST_STRAIN_OF_TOTAL = 3  # one number does not show which rows were counted
MOST_STRAIN_TO_DENY = 2  # a strained reading that finds nothing was likely misread

# Words.
SYNONYM = reason(2, "another word for one in a name", "List the cost of each boat")
PART_OF_TERM = reason(2, "some of the words of a table's or column's name", "List the berths of each harbour")
HEADLESS_TERM = reason(1, "a part of a name without its last word", "List the built of each boat")
WORD_LEFT_OUT = reason(1, "a further word of a name that is left out", "List the dates of repairs")
ELLIPSIS = reason(-1, "a word that two names share", "List the first and last names of sailors")
TYPE_AS_NOUN = reason(2, "a relationship's type as a noun", "How many crew are there?")
WORD_AS_VALUE = reason(3, "a word of the schema or of English as a value", "Which boats lie in independence?")
FORM_OF_VALUE = reason(1, "a value in the plural, or by another of its names", "List the Norwegian harbours")
UNKNOWN_TEXT = reason(3, "text that no row holds", "Which boats have the type “barge”?")
CAPITALISED_WORD = reason(2, "a word that is capitalised or quoted as a value is", "What does Together weigh?")
LINKING_VERB = reason(1, "a verb that only says that two things belong together", "Which boats use Skarvik?")
SLIP = reason(1, "a slip of the keyboard", "List the names of sailros")
SOMEONE = reason(1, "“people” or “who” for one kind of them", "Which people are older than 30?")
IDLE_WORDS = reason(2, "words after a noun that restrict nothing", "How many boats are kept?")
MORE_SPECIFIC = reason(-1, "a word that is taken for what it says, and not as a filler", "heavier than some sloops")
INSIDE_A_TERM = reason(1, "a word by itself that is also part of a column's name", "List the number of berths")
NOUN_AS_NAME = reason(3, "a table's noun for the column of its names", "How many different boats are there?")
NOUN_AS_VERB = reason(2, "a word of the schema as a linking verb", "Which sailors crew Petrel?")
DIFFERENT_NAMES = reason(-2, "“different” before names, which may well repeat", "Count the different sloop names")
DISTINCT_ROWS = reason(2, "“different” before rows, which differ anyway", "How many different boats are there?")

# What is left unsaid.
FURTHER_JOIN = reason(1, "a further relationship on the way between two nouns", "Which sailors are in Skarvik?")
OTHER_TABLE = reason(2, "a column of another table than the noun's", "List the country of each boat")
LOOSE_JOIN = reason(1, "a relationship that gives way to others", "List the topics of each person")
OTHER_PREPOSITION = reason(1, "a relationship that the schema lists other words for", "List the boats at Skarvik")
UNNAMED_PROPERTY = reason(1, "a value without its column", "Which sailors are from Bergen?")
UNNAMED_DATE = reason(1, "a date without its column", "Which boats are from 2011?")
OTHER_DATE = reason(1, "a date other than the row's usual one", "Which repairs are from 2026?")
UNNAMED_NUMBER = reason(1, "a number without its column", "Which sailors are over 30?")
UNNAMED_SCALE = reason(2, "a superlative for a row's only number", "Which is the largest harbour?")
UNNAMED_ROWS = reason(1, "a column that stands for its rows", "List the names with an age over 30")
NAMES_AS_GROUPS = reason(2, "rows that are told apart by name only", "Which boat name has the most repairs?")
FAN = reason(3, "rows that only point at the same third row", "Which repairs have a crew?")
COLUMN_AS_NOUN = reason(1, "a column of text as a noun for its rows", "Which boats have a role from Cork?")
TOTAL_OF_ONE = reason(3, "the total of a single row", "Which repairs have a total cost over 500?")
OPEN_ROLE = reason(1, "a role with nothing to say of what", "List the mentors")

# What a modifier belongs to.
FAR_ATTACHMENT = reason(1, "a modifier that reaches past another noun", "sailors on boats who are over 30")
DATE_OF_VERB = reason(-2, "a date that may as well be the verb's as the last noun's", "Who joined a boat in 2011?")
COMPOUND = reason(2, "a noun before a noun", "How many boat repairs are there?")
OWNER_IN_FRONT = reason(2, "a phrase before its column, with no linking word", "What is the Petrel price?")
NO_LINK = reason(1, "a test with no word before it", "List the sailors age over 30")
GAP = reason(1, "a verb after its object", "List the boats that Jon Aas sails")
LIST_AFTER_MODIFIER = reason(1, "a further column after a modifier", "List the boats in Skarvik and their type")
WITH_AS_AND = reason(2, "“with” before a further column", "List each boat with its price")
BARE_ORDER = reason(1, "“by” as the only word of an order", "List the boats by price")
JOINED_VALUES = reason(3, "two values as two phrases", "Which harbours have Petrel and Skua as boats?")
JOINED_MODIFIERS = reason(1, "“or” between whole clauses", "boats that are sloops or were built in 2011")
ROWS_AS_BOUND = reason(1, "rows in place of their measure", "Which boats are heavier than Petrel?")
AMOUNT_AS_COUNT = reason(2, "the number of a number's different values", "What is the number of prices?")

# Of the readings that take one of these liberties, or both of a pair, more than one in four is wrong.
UNSAFE = (JOINED_MODIFIERS, OTHER_TABLE + LINKING_VERB, HEADLESS_TERM + UNNAMED_ROWS)
