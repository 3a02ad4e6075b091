"""Settles what depends on a whole question: which nodes are left out unless asked for, and what "else" excludes."""

from msgspec.structs import replace

from qa_engine.forms import (
    And,
    Best,
    Count,
    CountsByValue,
    Every,
    Form,
    Grouped,
    Head,
    Hop,
    Mark,
    Named,
    Narrowed,
    Nodes,
    Not,
    Or,
    Set,
    Several,
    Share,
    Tally,
    Test,
    Values,
    both,
    conjuncts,
    either,
    intersection,
    rewrite,
    walk,
)
from qa_engine.forms.links import Links


def finish(head: Head, links: Links) -> Head:
    if isinstance(head, Several):
        return Several(tuple(finish(part, links) for part in head.heads))
    marks: set[str] = {form.word for form in walk(head) if isinstance(form, Mark)}
    if marks or any(isinstance(form, And) and any(isinstance(x, And) for x in form.parts) for form in walk(head)):
        head = _without_marks(head, marks)
    if marks & {"ever", "any status"}:
        return head
    return rewrite(head, lambda form: _with_hidden_left_out(form, links))


def _without_marks(head: Head, marks: set[str]) -> Head:
    """It also flattens the intersections that a pronoun's description has nested."""
    names = [form for form in walk(head) if isinstance(form, Named)]

    # "What else did the authors of the document for X write?" leaves out that document.
    targets = (x.target for x in walk(head) if isinstance(x, Hop))
    mentioned = [x for x in targets if conjuncts(x) and not any(isinstance(part, Mark) for part in walk(x))]

    def others(labels: frozenset[str]) -> Set:
        alike: list[Set] = [name for name in names if name.labels & labels]
        alike = alike or [x for x in mentioned if x.labels & labels][-1:]
        return Not(labels, either(alike)) if alike else Every(labels)

    def unmarked(form: Form) -> Form:
        if isinstance(form, Mark):
            return others(form.labels) if form.word in ("other", "else", "different") else Every(form.labels)
        if isinstance(form, And):
            return intersection(form.labels, form.parts)
        return form

    head = rewrite(head, unmarked)
    if "same" in marks and isinstance(head, Nodes | Count):
        return replace(head, of=both(head.of, others(head.of.labels)))
    return head


def _with_hidden_left_out(form: Form, links: Links) -> Form:
    if isinstance(form, And) and any(_leaves_out_hidden(part, links) for part in form.parts):
        # "The current decision that replaced X" is at the end of the chain, however long that is.
        successor = (isinstance(x, Hop) and x.link.forward and _follows_history(x) for x in form.parts)
        return replace(
            form,
            parts=tuple(
                replace(x, depth="chain") if chained else x for x, chained in zip(form.parts, successor, strict=True)
            ),
        )
    if isinstance(form, Nodes | Count | Values | Grouped | Best):
        return replace(form, of=_current(form.of, links))
    if isinstance(form, Share) and not any(_is_of_history(x, links) for x in walk(form)):
        current = _current(Every(form.whole.labels), links)
        return replace(form, part=both(form.part, current), whole=both(form.whole, current))
    if isinstance(form, CountsByValue):
        asks_for_it = any(form.measure.property in links.schema.labels[label].hidden for label in form.of.labels)
        return form if asks_for_it else replace(form, of=_current(form.of, links))
    if isinstance(form, Tally) and not _follows_history(form.hop):
        return Tally(replace(form.hop, target=_current(form.hop.target, links)))
    return form


def _current(nodes: Set, links: Links) -> Set:
    for label in sorted(nodes.labels):
        for name, value in links.schema.labels[label].hidden.items():
            if not _asks_for_hidden(nodes, name):
                nodes = both(nodes, Test(nodes.labels, name, "current", (label, value)))
    return nodes


def _leaves_out_hidden(test: Set, links: Links) -> bool:
    if not isinstance(test, Test) or test.operator != "differs":
        return False
    return any(links.schema.labels[label].hidden.get(test.property) in test.value for label in test.labels)


def _is_of_history(form: Form, links: Links) -> bool:
    if isinstance(form, Test) and form.operator in ("in", "differs"):
        return any(links.schema.labels[label].hidden.get(form.property) in form.value for label in form.labels)
    return isinstance(form, Hop) and _follows_history(form)


def _follows_history(hop: Hop) -> bool:
    return hop.link.table is not None and hop.link.table.supersedes


def _asks_for_hidden(nodes: Set, name: str) -> bool:
    """Whether a set names its nodes, follows their history, or says itself what it wants of the hidden property."""
    for part in conjuncts(nodes):
        match part:
            case Named() | Narrowed() | Best():
                return True
            case Hop() if _follows_history(part):
                return True
            case Test() if part.property == name and part.operator in ("in", "differs"):
                return True
            case Or() if any(_asks_for_hidden(choice, name) for choice in part.parts):
                return True
    return False
