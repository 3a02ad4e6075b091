"""What a memory is about: what it picks, what for, and the other words of the matter; and how two stand."""

import re
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from qa_engine.agents import change_forms as changes
from qa_engine.graph.fulltext.words import WEAK_TOKENS, tokens_of
from qa_engine.memory.conflicts import AMOUNTS, Claim
from qa_engine.memory.likeness import is_telling
from qa_engine.memory.vectors import word_for
from qa_engine.memory.vocabulary import CHOOSING, NUMBERS, TIMES, is_common, is_tool
from qa_engine.naming import words_of

# These are matched against folded words. What follows the first is not what a memory chooses.
_NOT_CHOSEN = (
    r"\b(?:not|never|dont|doesnt|no|stop\w*|against|avoid|if|instead|rather|over|because|since|rejected|ruled)\b"
)
_LEFT = r"\b(?:from|off|replaced) .* (?:to|with)\b"
_NAME_END = (
    r"(?: v?\d+)*(?=$| (?:for|as|in|on|to|because|since|so|instead|rather|over|from|now|and up|or later|here"
    r"|everywhere|going|not|the|it|we|is|with)\b)"
)
_PURPOSES = (
    r"^((?:\S+ ){1,4})(?:uses|runs|lives?|go|goes|(?<!we )moves?)\b(?! with)",
    r"\b(?:for|in|as) ((?:(?!because |since |so |instead |rather |we |not |from )\S+ ?){1,5})",
)
_CHANGED = r"\b(?:switch|mov|migrat|chang|port)\w+ ((?:(?!to )\S+ ){1,4})(?:from|to)\b"
_FRONTED = r"(?i)^(?:in|on|for) (?:the|our) (?!end|future|record|meantime)((?:\w+ ){0,2}\w+),? (?:we|use)\b"
_LIMITED = r"\bfor ((?:\w+ ){1,3})(?:in|on|under) (?:the )?(?!favou?r |place |future )(\w+)"  # "for payments in Brazil"
_NO_PURPOSE = r"\b(?:in (?:favou?r|place) of|for (?:now|good|the record|everything)|in this \w+|as of \w+|as well)\b"


class Choice(NamedTuple):
    """Of "we use Redis for caching, not Memcached": Redis is picked, of two values; caching is purpose and matter."""

    text: str
    tokens: frozenset[str]
    values: frozenset[str]  # names and figures
    picked: frozenset[str]
    purpose: frozenset[str]
    matter: frozenset[str]
    clauses: tuple[str, ...]  # as far as they say what is chosen

    def picks(self, name: str) -> bool:
        """The name must end there: "Redis" is not "Redis Cluster", and "X and Y" is still half true."""
        sought = re.escape(" ".join(words_of(name)))
        return any(re.search(rf"(?<!and )\b{sought}{_NAME_END}", clause) for clause in self.clauses)


@lru_cache(maxsize=64)
def choice_in(text: str) -> Choice:
    """
    >>> choice = choice_in("We use Redis for caching, not Memcached.")
    >>> sorted(choice.picked), sorted(choice.purpose)
    (['redi'], ['cach'])
    """
    clauses = [" ".join(words_of(clause)) for clause in re.split(r"[,;:.!](?:\s|$)", text)]
    chosen = tuple(re.sub(_LEFT, "", re.split(_NOT_CHOSEN, clause)[0]).strip() for clause in clauses)
    values, purpose = _values_in(text), _telling(" ".join(map(_purpose_in, clauses)))
    stated = _telling(" ".join(chosen))
    picked = {token for token in values if token in stated or not token.isalpha()}
    matter = {token for token in _telling(text) - values if not is_common(token)}
    tokens = frozenset(tokens_of(text))
    return Choice(text, tokens, frozenset(values), frozenset(picked), frozenset(purpose), frozenset(matter), chosen)


def relations_of(old: Choice, new: Choice, given_up: str) -> set[str]:
    """`given_up` is what the new one says that it replaces, if it does."""
    holds = (
        _by_picks(old, new, given_up) | _by_kinds(old, new) | _by_purposes(old, new, given_up) | _by_matters(old, new)
    )
    return {name for name, is_so in holds.items() if is_so}


def is_partial(old: str, new: str) -> bool:
    """Whether the old text still holds, as the new one is of only a part of it, or of a later time.

    >>> is_partial("Logs are kept for 30 days", "From now on audit logs are kept for a year")
    True
    >>> is_partial("We use Redis for caching and sessions", "We switched from Redis to Valkey for caching")
    True
    """
    before, after = choice_in(old), choice_in(new)
    subject, narrower = _subject_of(old), _subject_of(new)
    if subject and narrower[1:] == subject and narrower[0] not in before.tokens | after.values:
        return True
    setting = _telling(" ".join(re.findall(_FRONTED, new)))
    if (setting and before.tokens.isdisjoint(setting)) or re.search(changes.PENDING, new.lower(), re.VERBOSE):
        return True
    for purpose in re.findall(_PURPOSES[1], " ".join(before.clauses[:1])):
        if len({after.tokens.isdisjoint(_telling(each)) for each in purpose.split(" and ")}) > 1:
            return True
    limited = ((_telling(purpose), _telling(place)) for purpose, place in re.findall(_LIMITED, new))
    return any(x and place and x <= before.purpose and before.tokens.isdisjoint(place) for x, place in limited)


def _by_picks(old: Choice, new: Choice, given_up: str) -> dict[str, bool]:
    named, tokens = old.picked & new.tokens, tokens_of(given_up)
    return {
        "names its pick": bool(named),
        "gives up its pick": not named.isdisjoint(tokens) and old.picks(given_up),
        "gives up another thing": bool(tokens) and old.tokens.isdisjoint(tokens),
        "given up is its purpose": not old.purpose.isdisjoint(tokens) and old.matter.isdisjoint(new.tokens),
        "a part of its pick": any(map(is_tool, _modifiers_in(new.text) & old.picked.difference(tokens))),
        "picks anew": bool(new.picked - old.values),
        "nothing in common": not named and old.matter.isdisjoint(new.tokens),
    }


def _modifiers_in(text: str) -> set[str]:
    """To change "the Sphinx theme" is to keep Sphinx."""
    return _telling(" ".join(re.findall(r"\bthe (\w+) [a-z]", text)))


def _by_kinds(old: Choice, new: Choice) -> dict[str, bool]:
    before, after = Claim.of(old.text), Claim.of(new.text)
    rivals, kinds = before.rivals(after), (before.values.keys(), after.values.keys())
    is_unrivalled = not rivals and old.picked.isdisjoint(new.tokens)
    return {
        "rival tool": bool(rivals - AMOUNTS),
        "rival tool for its matter": bool(rivals - AMOUNTS) and not old.matter.isdisjoint(new.tokens),
        "rival figure": bool(rivals & AMOUNTS),
        "other kind of tool": not rivals and all(each - AMOUNTS for each in kinds) and kinds[0] != kinds[1],
        "other kind of figure": is_unrivalled and all(each & AMOUNTS for each in kinds),
        "a known tool": any(map(is_tool, old.picked | new.picked)),
        "forbids": before.denied and not after.denied,
        "opens alike": not new.tokens.isdisjoint(before.words[:1]),
    }


def _by_purposes(old: Choice, new: Choice, given_up: str) -> dict[str, bool]:
    own, other = (each.purpose.difference(tokens_of(given_up)) for each in (old, new))
    if not own:
        return {}
    return {
        "same purpose": own <= new.tokens or (bool(other) and other <= own),
        # Another figure alone is only a conflict: both ports may be in use.
        "chosen for the same purpose": own == other and any(map(str.isalpha, new.picked - old.picked)),
        "other purpose": bool(other) and own.isdisjoint(new.tokens) and other.isdisjoint(old.tokens),
        "purpose not named": not other and own.isdisjoint(new.tokens),
    }


def _by_matters(old: Choice, new: Choice) -> dict[str, bool]:
    return {
        "some of its matter": not old.matter.isdisjoint(new.tokens),
        "most of its matter": 2 * len(old.matter & new.tokens) > len(old.matter),
        "no other matter": new.matter <= old.matter,
        "has another subject": not old.tokens.issuperset(_subject_of(new.text)),
        "another of the same": _is_another(old, new) or _has_its_own_subject(old, new),
        "a parallel case": _is_parallel(old, new),
        "same thing, placed anew": bool(_placed(old.text)) and _placed(old.text) == _placed(new.text),
        "is an exception": re.search(changes.ADDING, old.text.lower(), re.VERBOSE) is not None,
    }


def _subject_of(text: str) -> list[str]:
    """Only of a single clause, as one of several may open with a reason: "Legal says no, so"."""
    found = re.match(changes.SUBJECT, text, re.VERBOSE | re.IGNORECASE)
    is_single = not re.search(r"[.:;] | so |, (?!not\b)", text)
    return list(filter(is_telling, tokens_of(found[1]))) if found and is_single else []


def _placed(text: str) -> list[str]:
    """What a text gives a place to: the "secrets" of "secrets live in the vault"."""
    found = re.search(changes.PLACED, text, re.VERBOSE)
    return tokens_of(found[1]) if found else []


def _has_its_own_subject(old: Choice, new: Choice) -> bool:
    """ "Avatars are capped" says nothing of "uploads are capped"."""
    before, after = _subject_of(old.text), _subject_of(new.text)
    is_apart = old.tokens.isdisjoint(after) and new.tokens.isdisjoint(before)
    return bool(before and after) and is_apart and (old.values | new.values).isdisjoint([*before, *after])


def _is_parallel(old: Choice, new: Choice) -> bool:
    """Much the same sentence, with another value and another case: "10 MB for images", "500 MB for videos"."""
    before, after = (tokens_of(re.sub(changes.FROM_NOW, "", each.text)) for each in (old, new))
    edits = SequenceMatcher(None, before, after).get_opcodes()
    swaps = [(before[a:b], after[c:d]) for edit, a, b, c, d in edits if edit == "replace"]
    cases = [x for x, y in swaps if max(len(x), len(y)) <= 2 and old.values.isdisjoint(x) and new.values.isdisjoint(y)]
    return len(swaps) > 1 and bool(cases) and all(edit in ("equal", "replace") for edit, *_ in edits)


def _is_another(old: Choice, new: Choice) -> bool:
    """ "The docs server" is not "the dev server", and "refresh tokens" are not "access tokens"."""
    before, after = (re.match(r"(?i)(?:the |our )?(\w+) (\w+) ", each.text) for each in (old, new))
    if not before or not after or not _telling(before[2]) or tokens_of(before[2]) != tokens_of(after[2]):
        return False
    return not new.tokens.issuperset(tokens_of(before[1])) and not old.tokens.issuperset(tokens_of(after[1]))


def _values_in(text: str) -> set[str]:
    """Figures, days, and the words that are names by their capitals, by the vocabulary or by being no English."""
    capitalised = _telling(" ".join(re.findall(r"(?<=[\w,:;] )[a-z]*[A-Z]\w+", text)))
    return {
        token
        for token in _telling(text)
        if token in capitalised | TIMES | NUMBERS or is_tool(token) or not token.isalpha() or not word_for(token)
    }


def _purpose_in(clause: str) -> str:
    """Of "for caching" or "in the relayer", of "the relayer uses", and of "we moved the relayer to"."""
    words = re.sub(_NO_PURPOSE, "", re.split(r"\b(?:because|since|too)\b", clause)[0])
    subject, after = (re.findall(pattern, words) for pattern in _PURPOSES)
    return " ".join([*(subject or after), *re.findall(_CHANGED, words)])


def _telling(text: str) -> set[str]:
    return set(tokens_of(text)) - WEAK_TOKENS - CHOOSING
