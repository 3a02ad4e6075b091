"""Decides whether a question is answered by the general grammar or by that of tables.

The general grammar knows more of what a schema can say, so it has the first word. The table grammar takes a question
that the other cannot read, reads only under more strain, or reads without pairing its columns.
"""

import re

from qa_engine.forms import Best, Grouped, Named, Nodes, Or, Several, Summary, Tally, Unknown, walk
from qa_engine.forms.table import Aggregate, Among, Field, Formula, Holds, Kind, Part, Sharing, Table, Top, parts
from qa_engine.planner import costs
from qa_engine.planner.planner import Plan
from qa_engine.planner.tables.words import is_worded, root, roots
from qa_engine.planner.tokens import STOP
from qa_engine.schema import Schema

# After a question, it picks one of its readings. Suggestions are written so.
MEANING = re.compile(r" Meaning (\d{1,2}): (.+)\.\s*$", re.DOTALL)
_LEEWAY = 3  # where a table's reading says more, it may be more strained than the general one by less than this
_PAIRING = ("and", "with", "each", "every", "per")  # without one, a second column was hardly asked for
# The general grammar has no measure for a length of time.
_OF_DURATION = (["take"], ["takes"], ["took"], ["days", "between"], ["long", "before"], ["long", "until"])


def is_open_to_tables(plan: Plan, schema: Schema) -> bool:
    """Whether the table grammar need be tried at all."""
    words = {token.word for token in plan.lattice.tokens}
    ranks_by_date = "date" in words and any(isinstance(x, Best) for head in plan.readings for x in walk(head))
    is_chosen = bool(MEANING.search(plan.lattice.question))
    if not is_worded(schema) or is_chosen or ranks_by_date or any(words.issuperset(x) for x in _OF_DURATION):
        return True
    return not plan.too_hard and (not _is_read(plan) or _is_unpaired(plan))


def is_sound(plan: Plan) -> bool:
    """Whether the general reading is better than a choice among tables."""
    is_plain = plan.cost <= costs.NEARLY_PLAIN or is_worded(plan.lattice.links.schema)
    return is_plain and _is_read(plan) and not (_is_unpaired(plan) or plan.least.skipped)


def is_misread(plan: Plan, schema: Schema) -> bool:
    """Whether the general reading shows one of the faults that it is prone to on tables."""
    if is_worded(schema):
        return _names_a_column(plan)
    is_split = any(_ranks_apart(head) for head in plan.readings if isinstance(head, Several))
    is_unsound = is_split or _passes_over_too_much(plan) or _has_a_false_union(plan)
    return is_unsound or _counts_one(plan, schema) or _names_nobody(plan, schema)


def _passes_over_too_much(plan: Plan) -> bool:
    """An order, or words that may name columns."""
    words = [token.word for token in plan.lattice.tokens]
    is_one_list = STOP not in words[:-1] and "and" in words
    passed = {root(word) for start, end in plan.least.passed for word in words[start:end]}
    return (bool(plan.least.skipped) and is_one_list) or not passed.isdisjoint(roots("order sort"))


def _has_a_false_union(plan: Plan) -> bool:
    """It takes "both" for "either", or strains to list the rows of two tables together."""
    is_mixed = any(isinstance(x, Nodes) and len(x.of.labels) > 1 for x in plan.readings)
    return _has_union(plan) and (_says_both(plan) or (is_mixed and plan.cost > costs.NEARLY_PLAIN))


def _says_both(plan: Plan) -> bool:
    return any(token.word == "both" for token in plan.lattice.tokens)


def _names_nobody(plan: Plan, schema: Schema) -> bool:
    """Whether "who" would be answered with things, where there are people."""
    people = {name for name, label in schema.labels.items() if label.animate and name not in schema.builtin_labels}
    found = (x.of.labels for x in plan.readings if isinstance(x, Nodes))
    return plan.lattice.question.lower().startswith("who ") and bool(people) and any(map(people.isdisjoint, found))


def _ranks_apart(several: Several) -> bool:
    """Whether it gives a superlative to some of the columns and not to the rest."""
    return len({tuple(x for x in walk(head) if isinstance(x, Best)) for head in several.heads}) > 1


def _has_union(plan: Plan) -> bool:
    return any(isinstance(x, Or) for head in plan.readings for x in walk(head))


def _is_read(plan: Plan) -> bool:
    is_whole = any(not any(isinstance(form, Unknown) for form in walk(head)) for head in plan.readings)
    return is_whole and (plan.may_deny or is_worded(plan.lattice.links.schema))


def _is_unpaired(plan: Plan) -> bool:
    is_for_each = [token.word for token in plan.lattice.tokens[:2]] in (["for", "each"], ["for", "every"])
    is_several = any(isinstance(head, Several) for head in plan.readings)
    return is_several or (is_for_each and _has_union(plan)) or _names_a_column(plan)


def _names_a_column(plan: Plan) -> bool:
    """In "the name and owner of each project", the word "name" is nobody's name, even if some author is called so."""
    spans = (x.span for head in plan.readings for x in walk(head) if isinstance(x, Named))
    return any(plan.lattice.question[slice(*span)] in ("name", "names") for span in spans)


def is_overruled(plan: Plan, is_unclear: bool) -> bool:
    """Whether the general reading would miss a doubt that is real. Around a node's name, it is the surer."""
    has_name = any(isinstance(x, Named) for head in plan.readings for x in walk(head))
    return is_unclear and not has_name


def is_preferred(table: Table, strain: int, has_rivals: bool, plan: Plan, schema: Schema) -> bool:
    if is_worded(schema):
        return _adds_to_the_general(table, plan)
    if _is_a_bare_name(table):
        return False
    is_overview = any(isinstance(head, Summary | Grouped) for head in plan.readings)
    if not _is_read(plan) or plan.least.skipped or _is_unpaired(plan) or is_overview or is_misread(plan, schema):
        return True
    has_namesakes = any(isinstance(x, Named) and x.nodes[1:] for head in plan.readings for x in walk(head))
    knows_more = has_rivals or has_namesakes or plan.readings[1:] or _says_more(table) or _has_union(plan)
    return strain < plan.cost + (_LEEWAY if knows_more or _says_both(plan) else 0)


def _adds_to_the_general(table: Table, plan: Plan) -> bool:
    """What the general grammar could have said, it declined for a reason that the other may not know."""
    is_calculated = bool(table.of.rows.kind.period) or any(isinstance(x, Formula) for x in parts(table))
    is_extreme = table.of.whole and all(_is_tabular(x) for x in table.of.columns)
    is_listed = bool(table.of.columns[1:]) and any(token.word in _PAIRING for token in plan.lattice.tokens)
    is_open = not _is_read(plan) or _is_unpaired(plan)
    return is_calculated or is_extreme or ((_says_more(table) or is_listed) and is_open)


def _counts_one(plan: Plan, schema: Schema) -> bool:
    """A boat has one harbour, so "the type with the most harbours" is about rows that share a name."""
    tallies = [x.hop.link.steps for head in plan.readings for x in walk(head) if isinstance(x, Tally)]
    return any(all(step.forward and schema.relationships[step.type].exclusive for step in x) for x in tallies)


def _is_a_bare_name(table: Table) -> bool:
    """Whether its answer would only repeat a name in the question."""
    is_plain = table.of.columns == (Field(),) and not table.of.order
    return is_plain and any(isinstance(x, Among) for x in table.of.rows.conditions)


def _says_more(table: Table) -> bool:
    """Whether it has something that the general form has no room for."""
    selection = table.of
    others = [x for x in selection.columns if x != Field()]
    if len(selection.columns) == 1:
        is_wide = any(isinstance(x, Field) and x.path and x.key is None for x in others)
    else:
        is_wide = len(others) > 1 or any(isinstance(x, Field) and x.key for x in others)
    # "The 3 highest prices" are those prices, and not their rows.
    is_wide = is_wide or any(
        isinstance(x, Top) and x.count > 1 and (x.measure,) == selection.columns for x in selection.rows.conditions
    )
    return is_wide or bool(selection.order) or selection.distinct or any(map(_is_tabular, parts(table)))


def _is_tabular(part: Part) -> bool:
    match part:
        case Kind():
            return part.key is not None or part.edge is not None
        case Aggregate():
            return part.function in ("max", "min")
        case Holds():
            return part.operator in ("contains", "starts", "ends", "present") or isinstance(part.bound, Table)
    return isinstance(part, Formula | Sharing)
