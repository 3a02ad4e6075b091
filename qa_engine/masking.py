"""Finds and masks secrets in text that is about to be stored. Every pattern runs in time linear in the text."""

import re
from collections.abc import Iterable

MASK = "[masked]"
# Masking a shorter value wherever it occurs would shred ordinary output.
_SHORTEST_KNOWN_SECRET = 6

_SECRET_WORD = (
    r"(?:password|passwd|passphrase|secret|token|credentials?|[_;-]pwd|[_-]pass|(?:api|access|private|secret)[ _-]?key)"
)
# "Password: must be 12 characters" is prose.
_PROSE = r"(?:must|should|can|will|is|are|has|needs?|the|an?|at|in|see|ask|use|not|never|always|min\w*|max\w*|same) \w"
_VALUE = rf"(?!{_PROSE})" + r"""(?P<secret>"[^"\n]{1,500}"|'[^'\n]{1,500}'|[^\s"',;&=:][^\s"']*)"""

_SECRET_CLUES = ("pass", "secret", "token", "credential", "pwd", "key")
_KEY_CLUES = (
    *("akia", "asia", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "sk-", "k_live_"),
    *("k_test_", "whsec_", "aiza", "npm_", "hf_", "pypi-", "sg.", "eyj", "qa_"),
)
# What a page writes in a secret's place: ${{ secrets.KEY }}, $(cat key), $API_KEY or <your token>.
_PLACEHOLDER = re.compile(r"""["'`]?(?:\$[{(]|\$[A-Z][A-Z_]+\d?\W*$|\{\{|<[A-Za-z_ -]+(?:>|$))|[`*|>{(\[\\]+$""")

# Each pattern, after the lower-case clues of which a line must have one for it to match there.
_PATTERNS = (
    (
        _KEY_CLUES,
        r"""(?x)(?<![\w-])(?P<secret>
        (?:AKIA|ASIA)[A-Z0-9]{16} | gh[pousr]_\w{20,} | github_pat_\w{20,} | glpat-[\w-]{16,} | xox[abeprs]-[\w-]{10,}
        | sk-[\w-]{16,} | [sr]k_(?:live|test)_\w{8,} | whsec_\w{16,} | AIza[\w-]{30,} | (?:npm|hf)_[A-Za-z0-9]{30,}
        | pypi-[\w-]{40,} | SG\.[\w-]{16,}\.[\w-]{16,} | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]* | qa_[A-Za-z0-9_-]{40,})""",
    ),
    (("hooks.slack.com",), r"hooks\.slack\.com/services/(?P<secret>[\w/]+)"),
    (("@",), r"://[^\s:/@]{0,200}:(?P<secret>(?:(?!\d+/)[^\s.]{1,100}/)?[^\s/]{1,500})@"),
    (("mysql", "mariadb"), r"\b(?:mysql|mariadb)[\w-]{0,10} (?:[^|;&]{0,200}? )?-p(?P<secret>\S+)"),
    (
        ("authorization", "cookie"),
        r"(?i)(?:authorization|cookie)[\"']?[ \t]{0,5}[:=][ \t]{0,5}[\"']?"
        r"(?:(?:bearer|basic|token) )?+(?P<secret>[^\s\"']+)",
    ),
    (("bearer ",), r"(?i)\bbearer (?P<secret>(?=[\w.~+/-]{0,200}\d)[\w.~+/=-]{12,})"),
    (
        ("cred", "login"),
        r"(?i)\b(?:credentials?|creds|login)(?: for(?: \w{1,40}){1,4}?)?(?: is| are|:) [\w.@-]{1,60}(?: ?/ ?|:)"
        r"(?P<secret>(?=[^\s/]{0,100}[\d!@#$%^&*])[^\s/]{6,}(?!\S))",
    ),
    # "Unexpected token: }" is a parser's complaint, not a secret.
    (_SECRET_CLUES, rf"(?i)(?<!unexpected )(?<!invalid ){_SECRET_WORD}[\"']?[ \t]{{0,5}}[:=][ \t]{{0,5}}{_VALUE}"),
    (_SECRET_CLUES, rf"(?i)(?<![\w-])--[\w-]{{0,30}}?{_SECRET_WORD} (?!-){_VALUE}"),
    (
        _SECRET_CLUES,
        rf"(?i)\b{_SECRET_WORD}(?: (?:for|of|to|on)(?: [\w.@-]{{1,40}}){{1,4}}?(?: is|:| =)| is| to| of| will be)? "
        rf"(?!\S{{0,100}}(?:://|\]\())"
        rf"(?P<secret>'[^'\s]{{4,200}}'|(?=\S{{0,100}}\d)(?=\S{{0,100}}[a-z])\S{{7,}})",
    ),
    (("-u ", "--user "), r"(?:(?:^|\s)-u|--user) [^\s:]{1,100}:(?P<secret>[^\s\d]\S*)"),
)
_PRIVATE_KEY = r"(?s)-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z ]{1,50}-----|\Z)"
_CLUES = tuple(dict.fromkeys(clue for clues, _ in _PATTERNS for clue in clues))


def mask_secrets(text: str, known: Iterable[str] = ()) -> str:
    """Replaces the `known` values, and whatever has the shape of a key, token or password, with MASK.

    What is masked by its shape keeps its line breaks, so that a quote's line numbers stay those of its file.
    """
    for value in sorted(known, key=len, reverse=True):
        if len(value) >= _SHORTEST_KNOWN_SECRET:
            text = text.replace(value, MASK)
    if "PRIVATE KEY" in text:
        text = re.sub(_PRIVATE_KEY, lambda key: MASK + "\n" * key[0].count("\n"), text)
    suspects = _suspect_lines(text.lower())
    if not suspects:
        return text
    lines = text.split("\n")
    for number in suspects:
        lower = lines[number].lower()
        for clues, pattern in _PATTERNS:
            if any(clue in lower for clue in clues):
                lines[number] = re.sub(pattern, _masked, lines[number])
    return "\n".join(lines)


def _suspect_lines(lower: str) -> set[int]:
    """Looking for plain words is many times quicker than trying every pattern at every character."""
    clues = [clue for clue in _CLUES if clue in lower]
    lines = lower.split("\n") if clues else []
    return {number for clue in clues for number, line in enumerate(lines) if clue in line}


def secret_values(variables: Iterable[tuple[str, str]]) -> list[str]:
    """The values of the environment variables whose names say that they are secret."""
    return [value for name, value in variables if re.search(rf"(?i)(?:{_SECRET_WORD}|_key)$", name)]


def _masked(match: re.Match[str]) -> str:
    start, end = match.span("secret")
    if _PLACEHOLDER.match(match["secret"]):
        return match[0]
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]
