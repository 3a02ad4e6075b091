"""Which current memory a new statement retires. It must be the only one on the same matter: if in doubt, none."""

import re
from itertools import pairwise

from qa_engine.agents import standing_forms as standing
from qa_engine.agents.statements import Statement, statements_in
from qa_engine.graph.fulltext.words import WEAK_TOKENS, tokens_of
from qa_engine.memory import MemoryStore
from qa_engine.memory.conflicts import AMOUNTS, Claim, at_odds
from qa_engine.memory.vocabulary import CHOOSING, is_common, is_tool, kind_of
from qa_engine.naming import words_of

# These are matched against folded words. What follows the first is not what a memory chooses.
_NOT_CHOSEN = (
    r"\b(?:not|never|dont|doesnt|no|stop\w*|against|avoid|if|instead|rather|over|because|since|rejected|ruled)\b"
)
_NAME_END = (
    r"(?: v?\d+)*(?=$| (?:for|as|in|on|to|because|since|so|instead|rather|over|from|now|and up|or later|here"
    r"|everywhere|going|not|the|it|we|is|with)\b)"
)
_PURPOSE = r"\b(?:for|in|as) ((?:(?!because |since |so |instead |rather |we |not |from )\S+ ?){1,5})"
_NO_PURPOSE = r"\b(?:in (?:favou?r|place) of|for (?:now|good|the record)|in this \w+)\b"
# Of the project as a whole, where "let's use X instead of Y" may be said of one script.
_GIVEN_UP = re.compile(
    r"(?i)\b(?:switch|mov|migrat|replac|scrap|drop|ditch|dump|retir|abandon|deprecat|stop|forget|phas|swap|leaving)\w*"
    r"|\btakes over\b|\bno longer\b|\banymore\b|\bis (?:out|gone|done|dead)\b"
)
_CHANGED = re.compile(
    r"(?i)\b(?:now|new (?:rule|policy|decision|floor|limit|minimum|maximum)|instead|from here|going forward|actually)\b"
    r"|\b(?:chang|rais|lower|bump|increas|reduc|extend)(?:ed|ing)\b|^update\b"
)
_CHANGE_WORDS = frozenset(tokens_of("now forward here today instead"))
_LIMITS = frozenset(tokens_of("minimum maximum max min limit"))
_ADDED = re.compile(r"(?i)\b(?:also|too|as well|alongside|in addition|on top of)\b(?! much| heavy| slow)")


def replaced_by(memory: MemoryStore, statement: Statement) -> str | None:
    views = memory.alike(statement.text) + (memory.mentioning(statement.replaces) if statement.replaces else [])
    texts = {x.id: x.text for x in views if x.text != statement.text and (x.captured or not _is_an_event(x.text))}
    upheld = _names(" ".join(re.findall(r"(\S+) (?:stays|remains)\b", statement.text)))
    texts = {key: text for key, text in texts.items() if upheld.isdisjoint(tokens_of(text))}
    for name in filter(None, [statement.replaces, *_left_behind(statement.text)]):
        if naming := {key: text for key, text in texts.items() if _chooses(text, name)}:
            fitting = _in_scope(statement._replace(replaces=name), naming)
            break
    else:
        fitting = [key for key, text in texts.items() if _is_overtaken(text, statement) or _is_ousted(text, statement)]
    return fitting[0] if len(fitting) == 1 else None


def _is_an_event(text: str) -> bool:
    """That Redis went down on Monday stays true whatever is chosen next."""
    is_told = re.search(
        rf"{standing.COMPLAINT}|\b(?:was|were|went|had|took|got|did|caused)\b", text.lower(), re.VERBOSE
    )
    return is_told is not None and not statements_in(text)


def _left_behind(text: str) -> list[str]:
    """The tools and versions that are named before a change is: "pgvector is too slow, so vectors move to Qdrant"."""
    change = re.search(r"(?i)\b(?:(?:mov|switch|migrat)\w* to|is now|(?:dropping|scrapping) it|is out)\b", text)
    before = re.findall(r"[\w.]*\w", text[: change.start()]) if change else []
    blamed = (
        re.findall(r"(?i)^([\w.]+) (?:can ?not|can't|doesn't|does not|isn't|keeps|is too)\b", text) if change else []
    )
    return blamed + [word for word in before if re.fullmatch(r"\d+\.\d+", word) or any(map(is_tool, tokens_of(word)))]


def _chooses(text: str, name: str) -> bool:
    """The name must end there: "Redis" is not "Redis Cluster", and "X and Y" is still half true."""
    sought = re.escape(" ".join(words_of(name)))
    for clause in re.split(r"[,;:.!](?:\s|$)", text):
        chosen = re.split(_NOT_CHOSEN, " ".join(words_of(clause)))[0]
        chosen = re.sub(r"\b(?:from|off|replaced) .* (?:to|with)\b", "", chosen).strip()
        if sought and re.search(rf"(?<!and )\b{sought}{_NAME_END}", chosen):
            return True
    return False


def _in_scope(statement: Statement, naming: dict[str, str]) -> list[str]:
    name = set(tokens_of(statement.replaces))
    purpose, own = _purpose(statement.text) - name, _telling(statement.text) - name
    purposes = {key: _purpose(text) - name for key, text in naming.items()}
    same = [key for key, other in purposes.items() if other and (other <= own or (purpose and purpose <= other))]
    if same:
        return same
    kinds = set(map(kind_of, name)) & set(map(kind_of, own)) - {None}
    is_given_up = bool(_GIVEN_UP.search(statement.text))
    is_everywhere = not purpose and (bool(kinds) or is_given_up)
    # What stands after "for" may be a reason or the same purpose in other words, so one of a kind still gives way.
    return [key for key, other in purposes.items() if not other or is_everywhere or (kinds and other & own)]


def _is_overtaken(old: str, statement: Statement) -> bool:
    """A new choice for the same purpose, or a change of mind on the same matter."""
    new = statement.text
    if _ADDED.search(new):
        return False
    before, after, purposes = Claim.of(old), Claim.of(new), (_purpose(old), _purpose(new))
    shared = {word for word in _telling(old) & _telling(new) if not is_common(word)}
    rivals = before.rivals(after)
    if re.search(standing.CHANGE_OF_MIND, new.lower(), re.VERBOSE):
        return len(shared) >= 2 or bool(rivals - AMOUNTS) or bool(shared & {*before.words[:1], *purposes[0]})
    if all(purposes) and purposes[0] == purposes[1] and _picks_one(old) and _picks_one(new):
        is_other_kind = bool(before.values and after.values) and not rivals
        return not is_other_kind and (before.values, before.words) != (after.values, after.words)
    if not (_CHANGED.search(new) or _GIVEN_UP.search(new)):
        return False
    if any(subject(old) and subject(old) == subject(new) for subject in (_placed, _named)):
        return True
    is_given_up = bool(statement.replaces) and set(tokens_of(statement.replaces)) < shared
    # Two tools of one kind are on one matter. Two numbers are only if the new text has what the old one is about.
    is_rival = (
        not all(map(is_tool, shared)) if rivals - AMOUNTS else bool(rivals) and _has_subject(before, after, shared)
    )
    is_other_scope = all(purposes) and purposes[0].isdisjoint(_telling(new))
    return (is_given_up or is_rival) and not is_other_scope


def _is_ousted(old: str, statement: Statement) -> bool:
    """A complaint about what the old one names, and then another name for the same matter."""
    complaint, *rest = re.split(r"[,;.] | so ", statement.text)
    remedy = " ".join(rest)
    blamed = _names(complaint) & _names(old.partition(" ")[2])
    if not re.search(standing.GRIEVANCE, complaint.lower(), re.VERBOSE) or _ADDED.search(remedy):
        return False
    if not blamed or blamed & _telling(remedy) or not _names(remedy) - _telling(old):
        return False
    matter = {word for word in _telling(old) - blamed if not is_common(word)}
    is_same_kind = bool(set(map(kind_of, blamed)) & set(map(kind_of, _telling(remedy))) - {None})
    is_same_matter = bool(matter & _telling(remedy)) or "replaces it" in remedy
    is_only_a_name = _telling(remedy) <= _names(remedy) | _CHANGE_WORDS
    return is_same_matter or is_only_a_name or (is_same_kind and not _purpose(remedy))


def _names(text: str) -> set[str]:
    capitalised = _telling(" ".join(re.findall(r"\b[a-z]*[A-Z]\w+", text)))
    return {word for word in _telling(text) if is_tool(word) or (word in capitalised and not is_common(word))}


def _has_subject(before: Claim, after: Claim, shared: set[str]) -> bool:
    """ "The docs server" is not "the dev server"."""
    subject = [word for word in before.words if word not in _LIMITS][:2]
    qualified = [pair for pair in pairwise(after.words) if list(pair[1:]) == subject[1:]]
    is_another = bool(qualified) and subject[0] not in after.words
    return at_odds(before, after) or (bool(shared.intersection(subject)) and not is_another)


def _placed(text: str) -> set[str]:
    """What a text gives a place to: the "secrets" of "secrets live in the vault"."""
    found = re.search(r"(\S+ \S+|^\S+) (?:lives?|go|goes|belongs?|(?:is|are) (?:kept|stored)) (?:in|on|under)\b", text)
    return _telling(found[1]) if found else set()


def _named(text: str) -> set[str]:
    """What a text gives a name to: the "radio link" of "the radio link is LoRa"."""
    found = re.search(r"(?:^|[,.:;] | so )((?:\w+ ){1,4})(?:is|are) (?:now )?[A-Z]\w+(?: now)?(?:[,.]|$)", text)
    return _telling(found[1]) if found else set()


def _picks_one(text: str) -> bool:
    words = " ".join(words_of(text))
    picked = re.search(r"\b(?:use|using|with|chose|picked|on|to|adopt\w*) (?:\S+ ){1,2}(?:for|as)\b", words)
    return picked is not None and not re.search(_NOT_CHOSEN, words[: picked.start()])


def _purpose(text: str) -> set[str]:
    """The telling words of "for caching" or "in the relayer", and of "the relayer" in "the relayer uses"."""
    phrases = []
    for clause in re.split(r"[,;:.!](?:\s|$)", text):
        words = re.sub(_NO_PURPOSE, "", re.split(r"\b(?:because|since|too)\b", " ".join(words_of(clause)))[0])
        subject = re.findall(r"^((?:\S+ ){1,4})(?:uses|runs|lives?|go|goes|(?<!we )moves?)\b(?! with)", words)
        phrases += subject or re.findall(_PURPOSE, words)
        phrases += re.findall(r"\b(?:switch|mov|migrat|chang)\w+ ((?:(?!to )\S+ ){1,4})(?:from|to)\b", words)
    return _telling(" ".join(phrases))


def _telling(text: str) -> set[str]:
    return set(tokens_of(text)) - WEAK_TOKENS - CHOOSING
