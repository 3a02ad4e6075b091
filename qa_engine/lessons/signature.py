"""Picks the error out of a check's output, and reduces it to what stays the same from run to run."""

import re

_LONGEST_ERROR = 300

# In falling order of how surely a line states the cause. The flag says whether the last such line is meant:
# a traceback ends with its cause, while a compiler's later errors follow from its first.
_ERROR_LINES = (
    (r"^(?:E\s+|Caused by: |Uncaught )?[\w.$]*(?:Error|Exception|Violation)\b(?: \[\w+\])?(?::|$)", True),
    (r"^E\s+\S", False),
    (r"(?i)\b(?:error|fatal|panic)(?:\[\w+\]| \w+\d)?:|\bpanicked at\b", False),
    (r"(?i)\b(?:errors?|fail(?:s|ed|ure)?|denied|refused|cannot|not found|timed out|assert\w*)\b", True),
)
# A wrapper's last word says only that something below it failed.
_WRAPPER_LINE = r"^(?:make(?:\[\d+\])?: \*\*\*|npm (?:ERR!|error)|=+ .* =+$|FAILED \(|subprocess\.CalledProcessError)"

_VARYING_PARTS = (
    (r"^e\s+", ""),
    (r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-f]+\b|\b(?=[a-f]*\d)[0-9a-f]{12,}\b", "#"),
    (r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d[\d:.,]*(?:z|[+-]\d\d:?\d\d)?", "#"),
    (r"(?<![\w.~@/\\-])(?:[a-z]:)?[\w.~@-]*(?:[/\\][\w.~@+-]+)+", "@"),
    (r"(?<![\w.-])[\w.-]+\.[a-z]{1,4}(?=:\d|\(\d|\"?,? line \d)", "@"),
    (r"@(?::\d+|\(\d+(?:, ?\d+)?\))+", "@"),
    # Codes such as TS2345, E0308 and "status 503" tell errors apart, so they stay.
    (r"(?<![\w.])(?<!errno )(?<!status )(?<!code )(?<!http )(?<!error )\d+(?:\.\d+)*(?:[mµnu]?s|[kmg]i?b)?\b", "#"),
)


def error_in(output: str) -> str:
    """The line of the output that best says what went wrong, or "" if there was no output."""
    lines = [line.strip()[:_LONGEST_ERROR] for line in output.splitlines() if line.strip()]
    lines = [line for line in lines if not re.search(_WRAPPER_LINE, line)] or lines
    for pattern, last in _ERROR_LINES:
        matching = [line for line in lines if re.search(pattern, line)]
        if matching:
            return matching[-1 if last else 0]
    return lines[-1] if lines else ""


def signature_of(error: str) -> str:
    """The error with each path as "@", and each line number, time, address or count as "#".

    >>> signature_of("src/app.c:12:5: error: 'x' undeclared")
    "@: error: 'x' undeclared"
    """
    signature = " ".join(error[:_LONGEST_ERROR].casefold().split())
    for pattern, placeholder in _VARYING_PARTS:
        signature = re.sub(pattern, placeholder, signature)
    return signature
