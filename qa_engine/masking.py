"""Finds and masks secrets in text that is about to be stored. Every pattern runs in time linear in the text."""

import re
from collections.abc import Iterable

MASK = "[masked]"
# Masking a shorter value wherever it occurs would shred ordinary output.
_SHORTEST_KNOWN_SECRET = 6

_SECRET_WORD = (
    r"(?:password|passwd|passphrase|secret|token|credentials?|[_-]pwd|[_-]pass|(?:api|access|private|secret)[_-]?key)"
)
_VALUE = r"""(?P<secret>"[^"\n]{1,500}"|'[^'\n]{1,500}'|[^\s"',;&=:][^\s"']*)"""

_PATTERNS = (
    r"(?s)(?P<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z ]{1,50}-----|\Z))",
    r"""(?x)(?<![\w-])(?P<secret>
        (?:AKIA|ASIA)[A-Z0-9]{16} | gh[pousr]_\w{20,} | github_pat_\w{20,} | glpat-[\w-]{16,} | xox[abeprs]-[\w-]{10,}
        | sk-[\w-]{16,} | [sr]k_(?:live|test)_\w{8,} | whsec_\w{16,} | AIza[\w-]{30,} | (?:npm|hf)_[A-Za-z0-9]{30,}
        | pypi-[\w-]{40,} | SG\.[\w-]{16,}\.[\w-]{16,} | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]* | qa_[A-Za-z0-9_-]{40,})""",
    r"hooks\.slack\.com/services/(?P<secret>[\w/]+)",
    r"://[^\s:/@]{0,200}:(?P<secret>[^\s/]{1,500})@",
    r"(?i)(?:authorization|cookie)[\"']?[ \t]{0,5}[:=][ \t]{0,5}[\"']?"
    r"(?:(?:bearer|basic|token) )?+(?P<secret>[^\s\"']+)",
    r"(?i)\bbearer (?P<secret>(?=[\w.~+/-]{0,200}\d)[\w.~+/=-]{12,})",
    # "Unexpected token: }" is a parser's complaint, not a secret.
    rf"(?i)(?<!unexpected )(?<!invalid ){_SECRET_WORD}[\"']?[ \t]{{0,5}}[:=][ \t]{{0,5}}{_VALUE}",
    rf"(?i)(?<![\w-])--[\w-]{{0,30}}?{_SECRET_WORD} (?!-){_VALUE}",
    rf"(?i)\b{_SECRET_WORD} (?:is |to |of |will be )?"
    rf"(?P<secret>'[^'\s]{{4,200}}'|(?=\S{{0,100}}\d)(?=\S{{0,100}}[a-z])\S{{7,}})",
    r"(?:\s-u|--user) [^\s:]{1,100}:(?P<secret>[^\s\d]\S*)",
)


def mask_secrets(text: str, known: Iterable[str] = ()) -> str:
    """Replaces the `known` values, and whatever has the shape of a key, token or password, with MASK."""
    for value in sorted(known, key=len, reverse=True):
        if len(value) >= _SHORTEST_KNOWN_SECRET:
            text = text.replace(value, MASK)
    for pattern in _PATTERNS:
        text = re.sub(pattern, _masked, text)
    return text


def holds_secret(text: str) -> bool:
    return mask_secrets(text) != text


def secret_values(variables: Iterable[tuple[str, str]]) -> list[str]:
    """The values of the environment variables whose names say that they are secret."""
    return [value for name, value in variables if re.search(rf"(?i)(?:{_SECRET_WORD}|_key)$", name)]


def _masked(match: re.Match[str]) -> str:
    start, end = match.span("secret")
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]
