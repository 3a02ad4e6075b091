"""What a decision's status means. People strike statuses out, tick them off and keep their history in one field."""

import re

PARTLY_SUPERSEDED = "partly superseded"

_SUPERSEDED = r"super[sc]ee?ded"
# Other words for them, also in French, German, Spanish and Portuguese.
_SYNONYMS = {
    "superseded by": r"obsoleted by|remplacée? par|(?:ersetzt|abgelöst) durch"
    r"|(?:reemplazad|sustituid|substitu[íi]d)[oa] por",
    "superseded": r"remplacée?|abgelöst|(?:reemplazad|sustituid|substitu[íi]d)[oa]",
    "supersedes": r"obsoletes|superseding|remplace|reemplaza a|substitui",
    "accepted": r"acceptée?|akzeptiert|angenommen|beschlossen|aceptad[oa]|aceit[oa]|implementable",
    "proposed": r"proposée?|vorgeschlagen|entwurf|propuest[oa]|propost[oa]|provisional",
    "rejected": r"rejetée?|abgelehnt|rechazad[oa]|rejeitad[oa]",
    "deprecated": r"dépréciée?|veraltet",
}
_SYNONYM = re.compile(rf"(?<![\w/-])(?:({')|('.join(_SYNONYMS.values())}))(?![\w-])", re.IGNORECASE)
_MEANINGS = {
    PARTLY_SUPERSEDED: rf"(?:part(?:ial)?ly|in part) {_SUPERSEDED}|{_SUPERSEDED} (?:in part|part(?:ial)?ly)",
    "superseded": rf"{_SUPERSEDED}|replaced",
    "rejected": r"rejected|declined|not (?:accepted|approved|adopted)",
    "deprecated": r"deprecated",
    "proposed": r"proposed|proposal|pending|draft|(?:in|under) (?:review|discussion)"
    r"|(?:not yet|to be) (?:accepted|approved|adopted|decided|agreed)",
    "accepted": r"accepted|approved|adopted|decided|agreed|implemented",
}
# A history may be listed in either order, so the stage that comes last in a decision's life counts.
# A record that is superseded in part still stands, so that is its status only where it gives no other.
_STAGES = {PARTLY_SUPERSEDED: 1, "proposed": 0, "accepted": 2, "rejected": 2, "deprecated": 3, "superseded": 4}
STATUSES = tuple(_MEANINGS)
_ANY = "|".join(f"(?:{pattern})" for pattern in _MEANINGS.values())

_STRUCK_OUT = re.compile(r"~~[^~]*~~|<(del|s|strike)>[^<]*</\1>|\[ \][^\n\[]*")
_BADGE = re.compile(r"!\[([^\[\]]*)\]\((?:[^()]*/badge/(?:status-)?([^-()/]+)-)?[^()]*\)", re.IGNORECASE)
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_CHOICES = re.compile(rf"(?:\b(?:{_ANY})\b[^|/\n]{{0,30}}[|/][\W_]{{0,9}}){{2}}(?:{_ANY})", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[\n;,(|→⇒➡]|[-=]>|\.\s|<br ?/?>|\s[-–—]\s")
_UNREAL = re.compile(
    rf"\b(?:not|never|may|might|will|would|could|should|to be|if|once|when)\b[\w ]*\b(?:{_SUPERSEDED}|replaced)\b"
    rf"|(?:{_SUPERSEDED}|replaced) by(?: n a| none| nothing| tbd)?$"
)
# After the first clause, only one that is all about the status changes it: not "approved by legal".
_ENTRY = re.compile(
    rf"(?:(?:\d+|x|now|then|later|since|this|adr|decision|it|is|was|has been|status) )*"
    rf"(?:(?:{_ANY})(?: (?:on|in|as of|since))?(?: [a-z]{{3,9}}(?= \d)| \d+)*"
    rf"|(?:{_MEANINGS[PARTLY_SUPERSEDED]}|{_SUPERSEDED}|replaced by)\b.*)"
)
_PIECE = r"§|\b(?:point|item|phase|step|clause|section|rule|paragraph|part|chapter)s? #?\d"
# What limits a supersession, within the statement itself,
_LIMIT = re.compile(
    r"\b(?:in part|part(?:ial)?ly|partial|parts? of|portions?|aspects?|sections?|only|except|apart from|regarding"
    r"|mostly|with (?:respect|regard) to|as regards|insofar|concerning|largely|where|in the case of)(?![\w-])"
    r"|\d['’]s |\bfor (?!.*\b(?:reasons?|sake|details)\b|good\b|all\b|ever\b|more\b)",
    re.IGNORECASE,
)
# and in what follows it, which is more often the other record's title or an explanation.
_LIMIT_IN_ASIDE = re.compile(
    r"^\W*(?:for|only|except|regarding|in part|part(?:ial)?ly|partial)\b|\b(?:in part|part(?:ial)?ly) super"
    r"|\bonly\W*(?:[;,)]|$)|\b(?:remains?|stays?|still) (?:in (?:force|effect)|valid|unchanged|stands?|appl)",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"(?:(?<=[\d_])|(?<=link))[*_ ]*(?: [–—-] |—|: |\(|\.? (?=[A-Z]))")
_OWN_SUBJECT = re.compile(
    rf"(?:(?:{_ANY}|\d+|x|now|then|later|since|this|adr|decision|record|document|proposal|it|is|was|has been|status|and"
    r"|but|obsolete|fully|partly|partially|in part|on|) )*"
)
_OPEN_END = re.compile(
    r"(?:[,–—(]|\b(?:is|are|was|were|be|been|being|not|now|never|and|or|that|which|the|an?|of|to|by|in|for|with|as"
    r"|partly|partially))[*_ ]*$",
    re.IGNORECASE,
)
_KEYED = re.compile(r"[*_]*[\w ()-]{1,30}[*_]*:")


def unwrapped(markdown: str) -> str:
    """Joins the lines that go on with a sentence, so that each one left begins a statement.

    >>> unwrapped("Accepted\\nThe older wording is\\nsuperseded here.").split("\\n")
    ['Accepted', 'The older wording is superseded here.']
    """
    lines: list[str] = []
    for line in markdown.split("\n"):
        last = lines[-1][-200:] if lines else ""
        is_prose = len(_LINK.sub("link", last).split()) > 3 and not _KEYED.match(last) and last[-1] not in ".!?"
        goes_on = is_prose and line.lstrip("*_")[:1].islower()
        if line and (goes_on or (_OPEN_END.search(last) and not _KEYED.match(line))):
            lines[-1] += f" {line}"
        else:
            lines.append(line)
    return "\n".join(lines)


def is_partial(sentence: str) -> bool:
    """Whether a sentence about supersession limits it to some of the record."""
    statement, *asides = _ASIDE.split(sentence)
    subject = re.split(r"super[sc]e|replace", statement, flags=re.IGNORECASE)[0]
    return bool(_LIMIT.search(statement) or names_a_piece(subject) or any(map(_LIMIT_IN_ASIDE.search, asides)))


def names_a_piece(text: str) -> bool:
    return re.search(_PIECE, text, re.IGNORECASE) is not None


def status_of(markdown: str) -> str:
    """One of the schema's statuses where the text means one, and else the text itself without its decoration."""
    text = in_force(unwrapped(markdown[:2_000]))
    text = _BADGE.sub(lambda badge: badge[2] or badge[1], text)
    # A link's text is another record's title, whose words say nothing of this one.
    text = _LINK.sub(lambda link: link[1] if link.start() == 0 else " link ", text)
    text = re.sub(r"\bby[\s:(–—-]+(?=\w)", "by ", text)
    text = "\n".join(map(_with_extent, re.split(r"\n|(?<=[.;])\s", text)))
    clauses = [words for clause in _CLAUSE_END.split(text) if (words := _words(clause))]
    found: list[str] = []
    for words in clauses:
        if not _UNREAL.search(words) and (not found or _ENTRY.fullmatch(words)):
            found += _meaning(words)
    if found:
        return max(reversed(found), key=_STAGES.__getitem__)
    first = next(iter(clauses), "")
    is_word = len(first.split()) <= 3 and not re.search(r"super[sc]e|replace|^amend|\d|\blink\b", first)
    return first if is_word and first not in ("n a", "none", "tbd", "todo", "status") else ""


def in_force(markdown: str) -> str:
    """Without what is struck out or not ticked. A template's list of statuses to choose from says nothing at all."""
    markdown = _SYNONYM.sub(lambda word: list(_SYNONYMS)[(word.lastindex or 1) - 1], markdown)
    markdown = re.sub(r"</?(?:span|font|b|strong|em|mark)\b[^<>]*>", "", markdown)
    return "" if _CHOICES.search(markdown[:2_000]) else _STRUCK_OUT.sub(" ", markdown)


def _with_extent(sentence: str) -> str:
    """A sentence says that this record is superseded only if it is the subject, and may then set a limit."""
    if not (verb := re.search(rf"{_SUPERSEDED}|replaced", sentence, re.IGNORECASE)):
        return sentence
    before = _CLAUSE_END.split(sentence[: verb.start()])[-1]
    if not _OWN_SUBJECT.fullmatch(_words(before) + " ") and not _UNREAL.search(_words(sentence)):
        return sentence[: verb.start() - len(before)]
    if is_partial(before + sentence[verb.start() :]) and not _UNREAL.search(_words(sentence)):
        return f"{sentence[: verb.start() - len(before)]}\n{PARTLY_SUPERSEDED}"
    return sentence


def _words(clause: str) -> str:
    return re.sub(r"[\W_]+", " ", re.sub(r":\w+:|<[^<>]*>", " ", clause)).strip().lower()


def _meaning(words: str) -> list[str]:
    hits = {
        name: hit.start() for name, pattern in _MEANINGS.items() if (hit := re.search(rf"\b(?:{pattern})\b", words))
    }
    if PARTLY_SUPERSEDED in hits:
        return [PARTLY_SUPERSEDED]
    if re.search(rf"\b{_SUPERSEDED}\b", words):
        return ["superseded"]
    return sorted(hits, key=hits.__getitem__)[:1]
