"""Gets round a server's RESULTSET_SIZE, which cuts a result off without a word but does not look inside a list."""

import re

_ENDING = re.compile(
    r"(?s)(?P<body>.* )?RETURN (?P<distinct>DISTINCT )?(?P<columns>.*?)(?P<rest> (?:ORDER BY|SKIP|LIMIT) .*)?"
)
_PIECE = re.compile(r"""`[^`]*`|'[^']*'|"[^"]*"|.""", re.DOTALL)
_ALIASED = re.compile(r"(?s).* AS (\w+)")


def as_one_row(cypher: str) -> str | None:
    """The query with all of its rows in one list, or None for a UNION, which has no single ending.

    >>> as_one_row("MATCH (n) RETURN n.a, [n.b, 1] AS b ORDER BY b LIMIT 5")
    'MATCH (n) WITH n.a AS c0, [n.b, 1] AS b ORDER BY b LIMIT 5 RETURN collect([c0, b])'
    """
    found = _ENDING.fullmatch(cypher)
    if found is None or " UNION " in (found["body"] or "").rpartition(" }")[2]:
        return None
    columns = [x if _ALIASED.fullmatch(x) else f"{x} AS c{at}" for at, x in enumerate(_split(found["columns"]))]
    names = ", ".join(column.rpartition(" ")[2] for column in columns)
    kept = f"{found['distinct'] or ''}{', '.join(columns)}{found['rest'] or ''}"
    return f"{found['body'] or ''}WITH {kept} RETURN collect([{names}])"


def _split(columns: str) -> list[str]:
    parts, depth = [""], 0
    for piece in _PIECE.findall(columns):
        depth += (piece in ("(", "[", "{")) - (piece in (")", "]", "}"))
        if piece == "," and not depth:
            parts.append("")
        else:
            parts[-1] += piece
    return [part.strip() for part in parts]
