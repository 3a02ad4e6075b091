"""From a turn to the plan that is run, and from its answer to the next context."""

import dataclasses
from collections.abc import Sequence

from msgspec.structs import replace

from qa_engine.answer import Answer
from qa_engine.answering import conversation
from qa_engine.answering.choosing import MOST_CHOICES, Verdict, decide
from qa_engine.answering.conversation import LONGEST_QUESTION, MOST_RECALLED, MOST_TO_CHOOSE_FROM, Context
from qa_engine.answering.dialogue import pointing, storing
from qa_engine.answering.dialogue.sites import flattened, focus_of, names_of, unplaced
from qa_engine.answering.dialogue.state import State, Turn
from qa_engine.answering.dialogue.turns import has_a_name, turn_of
from qa_engine.answering.setting import Setting
from qa_engine.forms import (
    Head,
    Named,
    Nodes,
    Span,
    Unknown,
    Values,
    Whether,
    WhyReplaced,
    conjuncts,
    intersection,
    rewrite,
    walk,
)
from qa_engine.planner.costs import FREE
from qa_engine.planner.planner import Plan
from qa_engine.wording.english import listed
from qa_engine.wording.reading import Reader


def followed_up(setting: Setting, earlier: Context, asker: str | None, text: str) -> tuple[State, Turn, Plan | None]:
    state = State(setting, earlier, asker)
    turn = turn_of(state, text)
    return state, turn, _plan_of(state, turn)


def _plan_of(state: State, turn: Turn) -> Plan | None:
    if len(turn.questions) == 1:
        setting, [question] = state.setting, turn.questions
        setting.referents = conversation.referents_again(setting, question, state.asker, state.context)
        return setting.plan(question)
    return _spoken(state, turn) if turn.heads else turn.plan


def _spoken(state: State, turn: Turn) -> Plan:
    """Forms get a question in words too, as choices and suggestions are made by changing a question's words."""
    spoken = rewrite(turn.heads[0], lambda x: Unknown(x.labels, turn.name, x.span) if turn.name and _is_open(x) else x)
    question = Reader(state.links).question(spoken)[:LONGEST_QUESTION]
    spans: dict[object, Span] = {}

    def placed(name: Named | Unknown) -> Named | Unknown:
        key = name.text if isinstance(name, Unknown) else name.nodes
        text = key if isinstance(key, str) else turn.name if _is_open(name) else ""
        start = question.find(f"“{text}”") + 1 if text else 0
        elsewhere = len(question) + len(spans)
        return replace(
            name, span=spans.setdefault(key, (start, start + len(text)) if start else (elsewhere, elsewhere))
        )

    heads = [rewrite(head, lambda x: placed(x) if isinstance(x, Named | Unknown) else x) for head in turn.heads]
    readings = list(dict.fromkeys(map(flattened, heads)))
    return Plan(state.setting.lattice(question), readings, dict.fromkeys(readings, FREE))


def _is_open(form: object) -> bool:
    return isinstance(form, Named) and len(form.nodes) > 1 and not form.together


def verdict_of(state: State, turn: Turn, plan: Plan) -> Verdict | None:
    """Of rival forms, one that finds nothing is as likely to be meant as one that finds something."""
    if not turn.heads:
        return None
    verdicts = [decide(state.setting, dataclasses.replace(plan, readings=[x])) for x in plan.readings[:MOST_CHOICES]]
    outcomes = [x for verdict in verdicts for x in verdict.outcomes]
    if not verdicts[1:] or not outcomes:
        return verdicts[0]
    answers = {(x.result.signature(), frozenset(x.meant.values())) for x in outcomes}
    kept = outcomes if len(answers) > 1 else outcomes[:1]
    return Verdict(kept[:MOST_CHOICES], more_choices=any(x.more_choices for x in verdicts))


def declined(state: State, question: str, rivals: Sequence[str] = ()) -> Answer:
    """For a reply that gets no form, or several questions. The conversation stays where it was."""
    if rivals:
        answer = Answer(question=question, status="ambiguous", text="That can be read in several ways.")
        answer.suggestions = list(rivals)
    else:
        last = f"which asked for {Reader(state.links).head(state.head)}" if state.head else ""
        fit = ", ".join(filter(None, [f"I could not fit “{question.strip(' ?.!')}” with the last question", last]))
        answer = Answer(question=question, status="not_understood", text=f"{fit}. Ask it in full.")
    answer.cause, answer.used_context = "ambiguous" if rivals else "not_understood", True
    after = replace(state.context, followed=True)
    answer.context = conversation.carried(replace(after, choices=answer.suggestions) if rivals else after)
    return answer


def reworded(state: State, turn: Turn, verdict: Verdict, answer: Answer) -> None:
    if turn.in_full and answer.status == "answered":
        rest = answer.total - answer.offset - len(answer.answers)
        names = [*(str(x.name) for x in answer.answers), *[f"{rest:,} more, which a higher limit shows"] * (rest > 0)]
        answer.text = f"{answer.reading[:1].upper()}{answer.reading[1:]}: {listed(names)}."
    if turn.heads[1:] and answer.status == "ambiguous":
        questions = [Reader(state.links).question(x.head) for x in verdict.outcomes]
        answer.suggestions = questions if len(set(questions)) == len(questions) else answer.suggestions


def context_after(state: State, turn: Turn, plan: Plan, verdict: Verdict, answer: Answer, fresh: Context) -> Context:
    """`fresh` is what the context would be, had this been the first question."""
    earlier, borrowed = state.context, conversation.borrowed_names(plan) if turn.plan else set()
    followed = turn.plan is None or answer.used_context or bool(borrowed)
    is_refused = answer.status == "not_understood"
    answer.used_context = followed or is_refused
    if not followed and (not is_refused or _is_a_new_question(plan)):
        return fresh
    if is_refused or (turn.is_passing and answer.status == "no_evidence"):
        return replace(earlier, followed=True)
    heads = [pointing.described(state, x, borrowed) for x in [x.head for x in verdict.outcomes] or plan.readings[:1]]
    if fresh.table:
        fresh.group = earlier.items if turn.plan else earlier.group
    elif turn.heads or borrowed:
        fresh.forms = [storing.written(x, state.links) for x in heads]
    fresh.followed, fresh.choices = True, conversation.choices_of(answer)
    _remember(state, turn, plan, heads, fresh)
    _keep_referents(earlier, turn, heads, answer, fresh)
    return fresh


def _keep_referents(earlier: Context, turn: Turn, heads: Sequence[Head], answer: Answer, after: Context) -> None:
    match heads:
        case _ if answer.status == "ambiguous":
            after.names, after.items = earlier.names, earlier.items
        case [Whether(every=True)] if turn.plan:
            after.items = earlier.items  # "they" are still all of them, whatever holds of them
        case [Values() | WhyReplaced()] if turn.heads and after.items:
            after.names = []  # "it" is what the value is of
    is_of_the_same = {x.id for x in after.names} <= {x.id for x in earlier.names} and not earlier.choices
    after.faded = is_of_the_same and bool(turn.heads) and not turn.subject


def _is_a_new_question(plan: Plan) -> bool:
    """After "who secretly owns Bellows?", "it" is no longer what it was."""
    words = [x.word for x in plan.lattice.tokens if x.text]
    return has_a_name(plan) and len(words) > 3


def _remember(state: State, turn: Turn, plan: Plan, heads: Sequence[Head], after: Context) -> None:
    kept = state.going_on(()) if turn.plan else turn
    added = [y for x in pointing.narrowings(plan)[:1] for y in conjuncts(x)] if turn.plan else turn.added
    if added:
        labels = frozenset().union(*(x.labels for x in added))
        after.added = storing.written(Nodes(intersection(labels, added)), state.links)
    after.subject = storing.written(Nodes(turn.subject), state.links) if turn.subject else ""
    after.rivals, after.compared, after.asked_aside = list(kept.rivals), list(kept.compared), turn.is_aside
    after.recalled = list(dict.fromkeys(_recalled(state, turn, heads)))[:MOST_RECALLED]


def _recalled(state: State, turn: Turn, heads: Sequence[Head]) -> list[str]:
    """What was spoken of before stays in mind as long as the question builds on it."""
    earlier, focus = state.context, focus_of(state.head)
    names = [x for head in heads[:1] for x in names_of(head) if isinstance(x, Named) and not x.nodes[1:]]
    own = [x.nodes[0].id for x in names]
    if not (turn.plan or turn.subject or (focus and heads and unplaced(focus) in walk(unplaced(heads[0])))):
        return own
    items = earlier.items if len(earlier.items) <= MOST_TO_CHOOSE_FROM else []
    return [*own, *(x.id for x in earlier.names if x.id), *items, *earlier.recalled]
