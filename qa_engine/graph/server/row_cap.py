"""Gets round a server's RESULTSET_SIZE, which cuts a result off without a word but does not look inside a list."""

import re

_ENDING = re.compile(
    r"(?s)(?P<body>.*\s)?RETURN\s(?P<distinct>DISTINCT\s)?(?P<columns>.*?)(?P<rest>\s(?:ORDER BY|SKIP|LIMIT) .*)?"
)
_PIECE = re.compile(r"""`[^`]*`|'[^']*'|"[^"]*"|.""", re.DOTALL)
_UNION = re.compile(r"\sUNION\s")
_NAMED = re.compile(r"(?s).* AS (?:\w+|`[^` ]+`)|(?!(?:null|true|false)$)[a-z]\w*")


def as_one_row(cypher: str) -> str | None:
    """The query with all of its rows in one list, or None if it has no RETURN.

    >>> as_one_row("MATCH (n) RETURN n.a, [n.b, 1] AS b ORDER BY b LIMIT 5")
    'MATCH (n) WITH n.a AS c0, [n.b, 1] AS b ORDER BY b LIMIT 5 RETURN collect([c0, b])'
    >>> as_one_row("RETURN 1 AS a UNION RETURN 2 AS a")
    'CALL { RETURN 1 AS a UNION RETURN 2 AS a } WITH a RETURN collect([a])'
    """
    found = _ENDING.fullmatch(cypher.strip())
    if found is None:
        return None
    columns = [x if _NAMED.fullmatch(x) else f"{x} AS c{at}" for at, x in enumerate(_split(found["columns"]))]
    names = ", ".join(column.rpartition(" ")[2] for column in columns)
    if _UNION.search((found["body"] or "").rpartition(" }")[2]):
        return f"CALL {{ {cypher} }} WITH {names} RETURN collect([{names}])"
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
