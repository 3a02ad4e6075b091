"""Finds the clauses around a question that only explain why it is asked: "I just got paged, ..." """

from collections.abc import Iterator, Sequence

from qa_engine.english import english
from qa_engine.forms import Every, Referent
from qa_engine.planner import costs
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.costs import Cost
from qa_engine.planner.lexicon import CHATTER, EMBEDDING, TAIL
from qa_engine.planner.tokens import PAUSE, STOP, Token

_JOINERS = ("but", "and", "so", "because")
_ASKING = ("who", "which", "what", "whom", "whose", "when", "where", "why")
_EMBEDDED = (*_ASKING, "how", "whether", "if", "the", "a", "all", "every", "our", "whoever", "whatever")
_WHILE = ("before", "after", "until", "while", "when", "back")
_PAST = ("was", "were", "did", "had", "led", "ran")
_LEADS_IN = frozenset(["please", "list", "show", "tell", "give", "find", "name", "whose", "whom", "any"])
_WANTING = frozenset(["need", "want", "looking", "interested", "after", "seeking"])
_ABOUT_THE_ASKER = frozenset(
    ["started", "start", "starting", "joined", "new", "first", "here", "arrived", "tomorrow", "next", "today"]
)
_REMARKS = ("the", "that", "this", "there", "nobody", "everyone", "someone", "our")
_FIRST_PERSON = ("i", "me", "my")
_OPENS_QUESTION = ("if", "is", "are", "was", "were", "do", "does", "did", "has", "have", "list", "given", "assuming")
_SHORTEST_STATEMENT = 3  # words


def asides(tokens: Sequence[Token], lexemes: Sequence[Lexeme]) -> Iterator[tuple[int, int, Cost]]:
    """Each stretch that can be passed over without changing the answer, and its cost."""
    breaks = [i for i, x in enumerate(tokens) if not x.quote and (x.word in (PAUSE, STOP) or x.word in _JOINERS)]
    clause_starts = {0, *(position + 1 for position in breaks), *(i for i in breaks if tokens[i].word in _JOINERS[2:])}
    # "Atlas is down who owns it", "I would be glad to hear which ...".
    run_on = {x.end for x in lexemes if x.terminal == "_FAILS" and _word(tokens, x.end) in (*_ASKING, "is", "any")}
    embedded = {x.end for x in lexemes if x.terminal == EMBEDDING and _word(tokens, x.end) in _EMBEDDED}
    embedded |= {
        i for i, x in enumerate(tokens) if x.word in ("someone", "somebody") and _word(tokens, i + 1) in ("who", "that")
    }
    run_on |= {
        x.end
        for x in lexemes
        if x.terminal == "NAME" and x.is_sure and _word(tokens, x.end) in (("i",) if x.start else _ASKING)
    }
    tails = {x.start for x in lexemes if x.terminal == TAIL}
    ends = sorted({*breaks, *run_on, *embedded, len(tokens)})
    if not tails and not any(0 < position < len(tokens) - 1 for position in ends):
        return
    chatter = {x.start for x in lexemes if x.terminal == CHATTER}
    naming = [x for x in lexemes if x.terminal in ("NAME", "POSSESSIVE") and tokens[x.start].word not in _FIRST_PERSON]
    naming = [x for x in naming if not isinstance(x.value.set, Referent)]
    restating = {
        x.start: x.end
        for x in lexemes
        if x.terminal == "_THAT_IS" and x.start and tokens[x.start - 1].word in (PAUSE, STOP) and not x.cost
    }
    for start, end in restating.items():
        # "Leaf projects, i.e. projects that nothing depends on".
        before = [x for x in lexemes if x.end <= start]
        named = any(x.terminal == "NAME" and x.is_sure for x in before) or any(map(_narrows, before))
        if not named and not _restricts([x.word for x in tokens[:start]]):
            yield 0, end, costs.ASIDE.times(2)
    pointing = {x.start for x in naming if _points_back(tokens, x)}
    names = [x for x in naming if x.is_sure and x.start not in pointing]
    sure = [x for x in naming if x.cost.strain <= 4 or x.start in pointing or _is_capitalised(tokens, x)]
    for start in sorted((clause_starts | tails) - {len(tokens)}):
        for end in (position for position in ends if position > start and tokens[start].word not in (PAUSE, STOP)):
            words = [token.word for token in tokens[start:end]]
            if STOP in words or _restricts(words):
                break
            inside = [x for x in names if start <= x.start and x.end <= end]
            within = [x for x in lexemes if start <= x.start and x.end <= end]
            repeated = [x.value for x in lexemes if x.terminal == "QUALITY" and (x.end <= start or x.start >= end)]
            # Where the question follows without a pause, a noun may be what it asks for.
            follows = next((x.word for x in tokens[end:] if x.word not in (PAUSE, STOP, *_JOINERS)), "who")
            in_a_list = _word(tokens, end) != STOP and follows not in english().function_words | _LEADS_IN
            nouns = (end not in breaks or start not in clause_starts or in_a_list) and any(
                (x.terminal == "ROLE" and not x.cost and end in embedded) or _is_plural_noun(x) for x in within
            )
            qualities = any(_narrows(x) and x.value not in repeated for x in within)
            if qualities and not _WANTING.isdisjoint(words):
                break
            dated = any(x.terminal == "DATE" for x in within) and _ABOUT_THE_ASKER.isdisjoint(words)
            subject_matter = bool(inside) or nouns or qualities or dated
            if words[0] in _WHILE and (
                words[1:2] == ["joining"] or any((x.endswith("ed") and x != "need") or x in _PAST for x in words)
            ):
                break  # "Before I joined, who owned it?" asks about another time.
            # Between commas, "which ..." tells more of a thing and does not narrow it.
            remark = words[0] == "which" and _word(tokens, start - 1) == PAUSE and _word(tokens, end) in (PAUSE, STOP)
            if remark and end < len(tokens) - 1 and not (subject_matter or any(x.terminal == "NOUN" for x in within)):
                yield start, end, costs.ASIDE
            if words[0] in _ASKING and start not in tails and start not in chatter:
                break
            explains = start in chatter and [_word(tokens, end), _word(tokens, end + 1)] == [PAUSE, "so"]
            if (
                _asks(tokens, start, end)
                and not (explains and inside and _word(tokens, end + 2) in _ASKING)
                and (subject_matter or any(x.terminal in ("NOUN", "ROLE") and not x.cost for x in within))
            ):
                break
            if subject_matter and start not in clause_starts:
                break
            taken_up = (
                bool(inside) and words[0] not in english().prepositions and any(position > end for position in pointing)
            )
            if end in embedded and end not in breaks:
                passable = start in chatter or not set(words).isdisjoint(_FIRST_PERSON) or "you" in words
            else:
                doing = words[0] in _WHILE and _word(tokens, start + 1).endswith("ing")
                passable = doing or start in chatter or start in tails or taken_up or _is_statement(tokens, start, end)
            passable = passable and (
                end in breaks or end not in run_on or taken_up or _word(tokens, end) not in _ASKING
            )
            # What it speaks of could be meant to narrow a question that names nothing itself.
            if passable and (not subject_matter or any(x.end <= start or x.start >= end for x in sure)):
                cost = words.count(PAUSE) + len(inside) + 2 * (subject_matter and end not in breaks)
                yield start, end, costs.ASIDE + costs.LONG_ASIDE.times(cost) + costs.NAMING_ASIDE.when(subject_matter)


def _word(tokens: Sequence[Token], position: int) -> str:
    return tokens[position].word if position < len(tokens) else ""


def _is_statement(tokens: Sequence[Token], start: int, end: int) -> bool:
    """A sentence of its own before the question, a clause that leads to it with "so", or a word about the asker."""
    words = [token.word for token in tokens[start:end]]
    after = [token.word for token in tokens[end : end + 2]]
    begins_sentence = start == 0 or tokens[start - 1].word == STOP
    if begins_sentence and after[:1] in ([], [STOP]) and not set(words).isdisjoint(_FIRST_PERSON):
        return True
    if (
        start
        and begins_sentence
        and after[:1] in ([], [STOP])
        and words[0] in _REMARKS
        and len(words) > _SHORTEST_STATEMENT
    ):
        return not english().clause_words.isdisjoint(words)
    leads_in = len(after) == 2 and (
        (tokens[end].colon and len(words) > _SHORTEST_STATEMENT + 1)
        or after[0] in (STOP, "so")
        or after in ([PAUSE, "so"], [PAUSE, "but"])
    )
    if (
        len(after) == 2
        and after[0] in (PAUSE, *_ASKING)
        and not _asks(tokens, start, end)
        and words[0] not in _OPENS_QUESTION
    ):
        leads_in = leads_in or not english().clause_words.isdisjoint(words[1:]) or "'s" in words
    return leads_in and len(words) >= _SHORTEST_STATEMENT and words[0] not in english().prepositions


def _restricts(words: Sequence[str]) -> bool:
    text = f" {' '.join(words)} "
    for phrase in english().asides["harmless"]:
        text = text.replace(f" {phrase} ", " ")
    return any(f" {phrase} " in text for phrase in english().asides["narrowing"])


def _asks(tokens: Sequence[Token], start: int, end: int) -> bool:
    words = [token.word for token in tokens[start:end]]
    yes_or_no = words[0] in _OPENS_QUESTION and words[1:2] != ["you"] and words[0] not in ("if", "given")
    return yes_or_no or any(word in _ASKING for word in words) or "how many" in " ".join(words)


def _is_capitalised(tokens: Sequence[Token], name: Lexeme) -> bool:
    return all(token.capital or token.quote or token.glued for token in tokens[name.start : name.end])


def _points_back(tokens: Sequence[Token], name: Lexeme) -> bool:
    """Whether a pronoun, or "that decision", stands for a name somewhere else."""
    start, _ = getattr(name.value.set, "span", (0, 0))  # several names have no one place
    return start < tokens[name.start].start - 1 or tokens[name.start].word in english().pronouns


def _is_plural_noun(lexeme: Lexeme) -> bool:
    return lexeme.terminal in ("NOUN", "ROLE") and lexeme.value.plural and lexeme.value.is_noun and not lexeme.cost


def _narrows(lexeme: Lexeme) -> bool:
    if lexeme.terminal == "NOUN":
        return _is_plural_noun(lexeme) and not isinstance(lexeme.value.set, Every)
    return lexeme.terminal == "QUALITY" and not lexeme.cost
