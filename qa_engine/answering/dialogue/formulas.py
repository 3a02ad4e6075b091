"""The replies that are set phrases, each with the change that it makes to the last question."""

import re
from collections.abc import Callable

from qa_engine.answering.dialogue import adjusting, probing, reasking, retelling
from qa_engine.answering.dialogue.replies import Reply
from qa_engine.answering.dialogue.sites import finished_like, focus_of, sites
from qa_engine.answering.dialogue.state import State, Turn, group_of
from qa_engine.forms import Count, Head, conjuncts

# It takes the state, one reading, and the pattern's named groups. Several forms are rival readings.
Change = Callable[..., Head | list[Head] | None]

_BE = r"(?: is| are| was| were|['’]s)"
_WHICH_IS = rf"(?:(?:who|which|what)(?: one)?(?: of them| of those)?(?:{_BE}| has| have| comes) )?"
_COMPARING = r"(?P<word>more|most|fewer|fewest|less|least|higher|highest|lower|lowest|better|worse)"
_KEY = r"(?:their )?(?P<word>[\w ]+?)"
_SHOW = r"(?:(?:can|could) you )?(?:list|name|show(?: me)?|give me|print)"
_THEM = r"(?:them|those|these)"
_UNIT = r"(?P<unit>day|week|month|quarter|year)"
_LIST = (
    rf"which(?: ones?)?(?:{_BE} (?:they|those|it|that))?|what{_BE} (?:they|those)|{_SHOW}(?: {_THEM})?"
    rf"|such as|like what|(?:{_SHOW} |what are )?(?:the |their )?names|{_SHOW} the list"
)
_LIST_ALL = (
    rf"(?:{_SHOW} )?(?:{_THEM} all|all(?: of {_THEM})?|everyone|everything|(?:the )?(?:full|whole|complete) list)"
    rf"|(?:{_SHOW} |(?:who|what|which) are )?(?:the rest|the other \d+|the remaining ones)|{_SHOW} more"
)
_COUNT = (
    rf"how many(?: (?:is|was|are|were) (?:that|there|those|they)| of {_THEM}(?: are there)?)?"
    rf"(?: exactly)?|(?:the )?count(?: {_THEM})?"
)
_TOTAL = rf"(?:(?:{_COUNT}) )?(?:(?:in |the )?total|altogether|overall|in all)"
_WHY = (
    rf"why(?: not| so|{_BE} that| though| him| her)?|how come|for what reason|how do you know"
    rf"|(?:what{_BE} )?(?:the )?(?:reason|rationale)"
)
_WHEN = rf"when(?:{_BE} that| exactly)?|(?:on )?what date"
_OTHERS = (
    rf"(?:{_SHOW} |(?:who|what|which) are )?the (?:others|other ones|rest)"
    r"|(?:who|which)(?: ones)? (?:is|are|do|does)(?:n['’]?t| not)"
)
_ELSE = r"else(?: (?:is|does|did|has|was|is there))?"

_FORMULAS: list[tuple[str, Change]] = [
    (_LIST, reasking.which),
    (rf"who(?:{_BE} (?:they|those|it|that))?|who exactly", reasking.listed_people),
    (rf"{_SHOW} the (?P<noun>\w+(?: \w+)?)", reasking.listed_by_noun),
    (_COUNT, reasking.counted),
    (_TOTAL, adjusting.in_total),
    (r"how many (?P<noun>\w+(?: \w+)?) (?:is|was) that", reasking.counted_by_noun),
    (r"how many (?:each|(?:for|in|on) each|(?:does|do) (?:each|they each) have)", reasking.counted_for_each),
    (r"how many (?:does (?:he|she|it)|do they) have", reasking.measured),
    (_WHY, reasking.why),
    (_WHEN, reasking.when),
    (r"by whom?|who by|to whom|who to", reasking.by_whom),
    (r"(?:by|with|on) (?:what|which(?: ones?)?)|what by", reasking.by_what),
    (rf"who {_ELSE}|(?:is there )?any(?:one|body) else", reasking.anyone_else),
    (rf"what {_ELSE}|(?:is there )?anything else", reasking.anything_else),
    (r"(?:are there )?any (?:others|more)|(?:is that|are those) (?:all|everyone|everything)", reasking.any_others),
    (r"(?:the )?other way a?round|(?:the |in )?reverse|vice versa", reasking.turned_round),
    (r"tell me more|(?:more )?details|more info(?:rmation)?", reasking.described),
    (_OTHERS, adjusting.the_others),
    (r"all of them|undo(?: that)?|(?:drop|remove|forget|clear|without) (?:that|the) filter", adjusting.unnarrowed),
    (_LIST_ALL, reasking.listed),
    (r"(?:for |in |on )?(?:the|all) other (?P<noun>\w+)", adjusting.of_the_other),
    (r"anywhere|everywhere", adjusting.anywhere),
    (r"(?:drop|remove|forget|clear|without|ignore) the (?P<word>.+) (?:filter|condition|part|bit)", adjusting.widened),
    (
        r"(?:(?:of|in|at|for|on|across) (?:any|all)|all|regardless of|whatever the) (?P<word>\w+(?: \w+)?)",
        adjusting.of_any,
    ),
    (r"any (?P<word>\w+(?: \w+)?)", adjusting.of_any_one),
    (r"ever|(?:of )?all time|any status", adjusting.with_hidden),
    (r"(?:including|include|counting|with) (?:the )?(?P<word>\w+)(?: \w+s)?(?: too)?", adjusting.with_hidden),
    (rf"(?:in |for )?the {_UNIT} (?P<way>before|after|prior)(?: that)?", adjusting.shifted),
    (rf"(?:in |for )?the (?P<way>previous|next|following) {_UNIT}", adjusting.shifted),
    (r"(?P<way>before|after|since|earlier|later)(?: that| then)?", adjusting.beyond),
    (r"the (?:one before(?: that| it)?|previous one)", adjusting.one_earlier),
    (r"hers|his|theirs|its", adjusting.of_the_answer),
    (rf"(?:{_SHOW} )?(?:the )?top (?P<number>\w{{1,6}})", adjusting.top),
    (rf"(?:rank|sort|order) {_THEM}", adjusting.in_order),
    (rf"{_WHICH_IS}(?:the )?(?:best|strongest|top)(?: one)?", adjusting.top),
    (
        rf"{_WHICH_IS}(?:the |in )?(?P<place>next|second|third|fourth|fifth|runner)(?:[ -](?:best|up|place|most))?",
        adjusting.in_place,
    ),
    (
        rf"{_WHICH_IS}(?:the )?{_COMPARING}",
        adjusting.extreme,
    ),
    (r"by how (?:many|much)|(?:what['’]?s |what is )?the difference|how many more", adjusting.difference),
    (r"both(?: of them)?", adjusting.of_both),
    (r"(?:for )?both(?: of them)?(?: together| combined)?|(?:all )?together|combined", adjusting.together),
    (rf"which (?P<noun>\w+) has (?:the )?{_COMPARING}", adjusting.extreme),
    (rf"(?:(?:group|split|break|broken)(?:ed)?(?: {_THEM}| it| that)?(?: down)? by|per) {_KEY}", adjusting.grouped),
    (
        rf"(?:(?:sort|order|rank)(?:ed)?(?: {_THEM}| it| that)? )?by {_KEY}(?:,? (?P<way>(?:de|a)sc(?:ending)?))?",
        adjusting.ordered,
    ),
    (r"(?P<number>\d[\d,]{0,14}(?:\.\d{1,9})?)", adjusting.with_other_bound),
    (r"(?:the )?(?P<superlative>\w+(?: \w+)?) first", adjusting.ordered_from),
]
# These could also begin a condition or be a question of their own, so they are not declined where they do not fit.
_OPEN_ENDED = (
    adjusting.of_the_other,
    adjusting.with_other_bound,
    reasking.listed_by_noun,
    adjusting.widened,
    adjusting.of_any,
    adjusting.of_any_one,
    adjusting.with_hidden,
    adjusting.ordered,
    adjusting.ordered_from,
)
_PASSING = (reasking.anyone_else, reasking.anything_else, reasking.any_others)
_OF_THE_SAME_SUBJECT = (reasking.why, reasking.when, reasking.by_whom)
# What they come to after a table.
_SENTENCES: dict[Change, str] = {
    reasking.which: "Just list them.",
    reasking.listed: "Just list them.",
    reasking.counted: "Just count them.",
}


def by_formula(state: State, reply: Reply) -> Turn | None:
    texts = dict.fromkeys([reply.sentence, reply.body])
    fitting = [(found, change) for x, change in _FORMULAS for y in texts if (found := re.fullmatch(x, y, re.I))]
    if not state.heads:
        return next(filter(None, (_after_a_table(state, found, change) for found, change in fitting)), None)
    for found, change in fitting:
        if turn := _changed(state, change, {name: word for name, word in found.groupdict().items() if word}):
            turn.in_full = found.re.pattern == _LIST_ALL
            return turn
    is_certain = any(change not in _OPEN_ENDED for _, change in fitting)
    return Turn() if is_certain and not (reply.link and probing.named(state, reply.body)) else None


def _after_a_table(state: State, found: re.Match[str], change: Change) -> Turn | None:
    if not state.context.table:
        return None
    change = reasking.counted if change is adjusting.in_total else change
    if change is adjusting.ordered:
        return retelling.extended(state, f"sorted by {found.string[found.start('word') :]}")
    if change is reasking.counted and state.items:
        return state.going_on([Count(group_of(state.items))])
    return retelling.continued(state, _SENTENCES[change]) if change in _SENTENCES else None


def _changed(state: State, change: Change, words: dict[str, str]) -> Turn | None:
    found = [(head, new) for head in state.heads if (new := change(state, head, **words))]
    changed = [(head, x) for head, new in found for x in (new if isinstance(new, list) else [new])]
    if not changed:
        return None
    is_unhidden = change is adjusting.with_hidden
    turn = state.going_on([x if is_unhidden else finished_like(old, x, state.links) for old, x in changed])
    turn.is_passing = change in _PASSING
    old, new = changed[0]
    if change in _OF_THE_SAME_SUBJECT:
        turn.subject = state.subject or focus_of(old)
    if change is adjusting.the_others:
        before = {x for site in sites(old) for x in conjuncts(site.nodes)}
        turn.added = [x for site in sites(new) for x in conjuncts(site.nodes) if x not in before][-1:]
    return turn
