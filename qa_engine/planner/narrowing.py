"""Words that mean less than their neighbours where a tenant records the difference: not all that is closed is fixed."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from qa_engine.forms import Best, Form, Head, Named, Stored, Test, Values, both, rewrite, walk
from qa_engine.planner.planner import Plan
from qa_engine.schema import Schema
from qa_engine.schema.model import Narrower


def narrowed(plan: Plan, schema: Schema, stored: Mapping[tuple[str, str], Sequence[str]]) -> Plan:
    for label, narrower in ((name, each) for name, x in schema.labels.items() for each in x.narrower.values()):
        others = tuple(x for x in stored.get((label, narrower.property), ()) if x.lower() not in narrower.equals)
        if others:
            test = Test(frozenset([label]), narrower.property, "differs", others)
            heads = {x: _with_test(x, narrower, test) if _is_said(plan, x, narrower) else x for x in plan.costs}
            plan.readings = list(dict.fromkeys(heads[head] for head in plan.readings))
            plan.costs = {heads[head]: cost for head, cost in plan.costs.items()}
    return plan


def _is_said(plan: Plan, head: Head, narrower: Narrower) -> bool:
    """Outside any name: "when was 'Fix the login' closed" does not ask about fixing."""
    names = [form.span for form in walk(head) if isinstance(form, Named)]
    return any(
        token.word in narrower.words and not any(start <= token.start < end for start, end in names)
        for token in plan.lattice.tokens
    )


def _with_test(head: Head, narrower: Narrower, test: Test) -> Head:
    def change(form: Form) -> Form:
        match form:
            case Test(property=name) if name in narrower.narrows and form.labels == test.labels:
                return form if form.operator == "differs" else both(form, test)
            case Values(measure=Stored(property=name)) | Best(measure=Stored(property=name)):
                if name in narrower.narrows and form.of.labels == test.labels:
                    return replace(form, of=both(form.of, test))
        return form

    return rewrite(head, change)
