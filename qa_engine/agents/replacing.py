"""Which current memory a new statement retires. It must be the only one on the same matter: if in doubt, none.

Rules set aside the memories that the statement leaves standing. A linear model, fitted for precision, weighs the rest.
After a change to its signs, run `python -m benchmark.fit_hook`.
"""

import math
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from qa_engine.agents import change_forms as changes
from qa_engine.agents import standing_forms as standing
from qa_engine.agents.choices import Choice, choice_in, is_partial, relations_of
from qa_engine.agents.features import has, plain
from qa_engine.agents.statements import Statement, given_up_in, statements_in
from qa_engine.graph.fulltext.words import tokens_of
from qa_engine.memory import MemoryStore
from qa_engine.memory.likeness import Likeness
from qa_engine.odds import Signs, odds

_CLEAR_LEAD = 1.5  # in log odds, over the next likeliest memory
_FOR_A_SET_FORM = 4.5
_MARKED_WITHIN = 5.0  # A memory that falls short of being retired by less than this is marked.
_SET_FORMS = {
    "[gives up its pick]",
    "[rival tool for its matter]",
    "[chosen for the same purpose]",
    "[same thing, placed anew]",
}
_OTHER_MATTER = {"[other kind of tool]", "[has another subject]", "[other purpose]"}
_APART = {"another of the same", "a part of its pick", "other kind of figure"}
_GOES_BACK = "[goes back to what it gave up]"
_FOR_NO_PURPOSE = {"[gives up its pick]", "[purpose not named]"}
_CUES = {
    "gives up": changes.GIVING_UP,
    "changes": changes.CHANGING,
    "complains": standing.GRIEVANCE,
    "changes its mind": standing.CHANGE_OF_MIND,
    "adds": changes.ADDING,
    "upholds": changes.UPHOLDING,
}


class Rival(NamedTuple):
    """One that is not retired is marked as a conflict."""

    id: str
    is_retired: bool


def rival_of(memory: MemoryStore, statement: Statement) -> Rival | None:
    """A rule of a file is not retired, as the client goes on reading the file."""
    found = memory.alike(statement.text) + (memory.mentioning(statement.replaces) if statement.replaces else [])
    views = {x.id: x for x in found if x.text != statement.text and (x.captured or not _is_an_event(x.text))}
    signs = signs_for(statement, {key: view.text for key, view in views.items()})
    weighed = {key: odds("replacing", each) + allowance(each) for key, each in signs.items()}
    best = likeliest({key: weight + _MARKED_WITHIN for key, weight in weighed.items()})
    if best is None:
        return None
    is_whole = not views[best].rule_file and not is_partial(views[best].text, statement.text)
    return Rival(best, weighed[best] > 0 and is_whole)


def allowance(signs: Signs) -> float:
    """The set forms retire a memory unless much speaks against it, so that a user has a sure way."""
    if _GOES_BACK in signs:
        return math.inf
    return _FOR_A_SET_FORM if signs.keys() & _SET_FORMS and not signs.keys() & _OTHER_MATTER else 0.0


def likeliest(weighed: Mapping[str, float]) -> str | None:
    best, *others = sorted(weighed, key=weighed.__getitem__, reverse=True) or [""]
    is_clear = all(weighed[best] - weighed[other] >= _CLEAR_LEAD for other in others)
    return best if weighed.get(best, 0.0) > 0 and is_clear else None


def signs_for(statement: Statement, texts: Mapping[str, str]) -> dict[str, Signs]:
    """For each of the memories that it could replace."""
    said = plain(statement.text)
    if has(changes.REFUSING, said):
        return {}
    likeness = Likeness(statement.text, list(texts.values()))
    cues = {name for name, form in _CUES.items() if has(form, said)} | ({"instead"} if statement.replaces else set())
    found: dict[str, Signs] = {}
    for key, text in texts.items():
        relations = relations_of(choice_in(text), choice_in(statement.text), statement.replaces)
        if _goes_back_on(text, said):
            found[key] = {_GOES_BACK: 1.0}
        elif _is_a_change(relations, cues, statement) and not _is_left_standing(text, statement, relations, cues):
            forms = (f"[{name}]" for name in (*(cues or ["no cue"]), *relations))
            signs = dict.fromkeys([*re.findall(r"[a-z']+", said), *_contexts(choice_in(text), said), *forms], 1.0)
            found[key] = signs | {f"[{name}]": value for name, value in likeness.signs(text).items()}
    # "We switched from Redis" does not say for which of its uses.
    unsaid = [key for key, signs in found.items() if signs.keys() >= _FOR_NO_PURPOSE]
    return {} if unsaid[1:] else found


def _goes_back_on(text: str, said: str) -> bool:
    """ "Let's go back to Celery", after "scrap Celery"."""
    back = re.search(changes.RETURNING, said, re.VERBOSE)
    if back is None or not (given_up := tokens_of(given_up_in(text))):
        return False
    return tokens_of(back["new"]) == given_up and choice_in(said).purpose <= choice_in(text).tokens


def _is_a_change(relations: set[str], cues: set[str], statement: Statement) -> bool:
    """Two statements that merely differ are a conflict, which is marked and left to the user."""
    if relations & _APART or ("adds" in cues and "gives up" not in cues):
        return False
    if "other kind of tool" in relations and "names its pick" not in relations:
        return False
    if "a parallel case" in relations and not statement.replaces:
        return False
    if cues & {"gives up", "changes its mind"}:
        return True
    if "chosen for the same purpose" in relations and _may_be_rivals(relations, statement):
        return True
    return bool(cues - {"upholds"} and relations & {"picks anew", "names its pick", "same thing, placed anew"})


def _may_be_rivals(relations: set[str], statement: Statement) -> bool:
    """A front end has both React and TypeScript, and timestamps are both in UTC and in ISO 8601."""
    is_of_unknown_things = statement.kind == "decision" and "a known tool" not in relations
    return "forbids" not in relations and ("rival tool" in relations or is_of_unknown_things)


def _is_an_event(text: str) -> bool:
    """That Redis went down on Monday stays true whatever is chosen next."""
    return has(changes.EVENT, text.lower()) and not statements_in(text)


def _is_left_standing(text: str, statement: Statement, relations: set[str], cues: set[str]) -> bool:
    """It is said to stay; or it has what is given up, but not as its choice or not for the same purpose."""
    old, new, given_up = choice_in(text), choice_in(statement.text), set(tokens_of(statement.replaces))
    upheld = tokens_of(" ".join(re.findall(r"(\S+) (?:stays|remains)\b", statement.text)))
    if not old.picked.isdisjoint(upheld):
        return True
    if "gives up another thing" in relations and given_up <= new.values:
        return True
    if not given_up or not given_up <= old.values or {"same purpose", "names its pick"} <= relations:
        return False
    is_unnamed = "purpose not named" in relations or "given up is its purpose" in relations
    is_offhand = is_unnamed and "gives up" not in cues and "rival tool" not in relations
    return is_offhand or "other purpose" in relations or "gives up its pick" not in relations


def _contexts(old: Choice, said: str) -> Iterator[str]:
    """The words on both sides of where the old memory's are named: "from PICK", "MATTER is"."""
    words = ["^", *re.findall(r"\w+(?:[.-]\w+)*|'s|[,.;:]", said), "$"]
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        for name, tokens in (("PICK", old.picked), ("MATTER", old.matter)):
            if not tokens.isdisjoint(tokens_of(word)):
                yield from (f"{before} {name}", f"{name} {after}")
