"""Stands numbered slots in for names while a question is parsed, so that one parse serves for any names."""

from functools import lru_cache

from msgspec.structs import replace

from qa_engine.answer import EvidenceNode
from qa_engine.forms import Every, Form, Head, Named, Set, Span, Test, Unknown, rewrite
from qa_engine.forms.names import MOST_CANDIDATES
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.phrases import Nominal, Phrase, parts_of

_ANY = EvidenceNode("", "", "")


class Slots:
    def __init__(self) -> None:
        self._numbers: dict[Span, dict[object, int]] = {}
        self._names: dict[Span, Named | Unknown] = {}

    def blanked(self, lexeme: Lexeme) -> Lexeme:
        phrase = lexeme.value
        if not isinstance(phrase, Nominal) or isinstance(phrase.set, Every | Test):
            return lexeme
        return replace(lexeme, value=self._blanked(lexeme.value))

    def _blanked(self, phrase: Phrase) -> Phrase:
        if isinstance(phrase.set, Named | Unknown):
            return _shared(replace(phrase, set=self._blank(phrase.set)))
        phrase = replace(
            phrase, set=rewrite(phrase.set, lambda x: self._blank(x) if isinstance(x, Named | Unknown) else x)
        )
        return replace(phrase, parts=tuple(map(self._blanked, parts))) if (parts := parts_of(phrase)) else phrase

    def _blank(self, name: Named | Unknown) -> Set:
        rivals = self._numbers.setdefault(name.span, {})
        slot = (
            list(self._numbers).index(name.span),
            rivals.setdefault(name.nodes if isinstance(name, Named) else None, len(rivals)),
        )
        self._names[slot] = name
        if isinstance(name, Unknown):
            return Unknown(name.labels, "", slot)
        # The rules ask only whether a name fits one node, a few, or too many.
        count = min(len(name.nodes), 2) if len(name.nodes) <= MOST_CANDIDATES else MOST_CANDIDATES + 1
        return replace(name, nodes=(_ANY,) * count, span=slot)

    def filled(self, head: Head) -> Head:
        return rewrite(head, self._fill)

    def _fill(self, form: Form) -> Form:
        if isinstance(form, Named):
            return replace(self._names[form.span], labels=form.labels, together=form.together)
        return replace(self._names[form.span], labels=form.labels) if isinstance(form, Unknown) else form


@lru_cache(maxsize=1024)
def _shared(phrase: Phrase) -> Phrase:
    """Equal phrases become one object, which is much quicker to compare."""
    return phrase
