"""How sources write people, and which of those marks identify one."""

import re
from collections.abc import Iterable
from typing import Any

from qa_engine.importers.claims import REFERRED_TO, SEEN, Claim, Findings, exact_name

_ADDRESS = re.compile(r"[^\s@<>(),;]+@[^\s@<>(),;]+")
_HANDLE = re.compile(r"(?<![^\s(\[])@([\w][\w.-]*)")
_HIDDEN_ADDRESS = re.compile(r"(?:\d+[+-])?([^@]+)@users\.noreply\.(?:github|gitlab)\.com")
# Unconfigured machines and services give many people the same address.
_SHARED_ADDRESS = re.compile(
    r"(?:no-?reply|do-?not-?reply|root|nobody|none|unknown|you|your[._]?email|devnull)@.*|git@git(?:hub|lab)\.com"
    r"|.*@(?:localhost(?:\.localdomain)?|.*\(none\))"
)
_BOT_NAME = re.compile(
    r"\[bot\]|[-_ .](?:ro)?bot$|^(?:ro)?bot(?:$|[-_])|^app/"
    r"|^(?:dependabot|renovate(?:bot)?|greenkeeper|github[- ]actions?|gitlab[- ]ci|jenkins(?: ci)?|travis[- ]?ci"
    r"|semantic-release|pre-commit-ci|imgbot(?:app)?|mergify|bors|weblate|copilot|cursor agent|slackbot|github)$",
    re.IGNORECASE,
)
_BOT_ADDRESS = re.compile(r".*\[bot\]@.*|(?:.*[-_+.])?bot@.*|actions?@github\.com|noreply@anthropic\.com")
_ROLE = re.compile(
    r"(?:[\w&/-]+ ){0,3}(?:c[etiopf]o|ciso|s?vp|pm|sre|qa|lead|manager|director|architect|engineer|developer|owner"
    r"|reviewer|approver|author|chair|maintainer|founder|stakeholder|decider)s?|(?:head|vp|director) of .*",
    re.IGNORECASE,
)


def is_address(text: str) -> bool:
    return len(text) <= 254 and _ADDRESS.fullmatch(text) is not None


def is_bot(name: str, address: str = "") -> bool:
    return bool(_BOT_NAME.search(name) or _BOT_ADDRESS.fullmatch(address.lower()))


def is_role(text: str) -> bool:
    """Whether the text is a job, such as "Tech Lead", and not a name."""
    return _ROLE.fullmatch(text.strip()) is not None


def identity_keys(addresses: Iterable[str] = (), handles: Iterable[str] = ()) -> list[str]:
    keys = []
    for address in (each.strip().lower() for each in addresses):
        if hidden := _HIDDEN_ADDRESS.fullmatch(address):
            keys.append(f"handle:{hidden[1]}")
        elif is_address(address) and not _SHARED_ADDRESS.fullmatch(address):
            keys.append(f"email:{address}")
    return keys + [f"handle:{bare.lower()}" for handle in handles if (bare := handle.strip().lstrip("@"))]


def add_person(
    findings: Findings,
    source: str,
    *,
    name: str = "",
    addresses: Iterable[str] = (),
    handles: Iterable[str] = (),
    account: str = "",
    circle: str = "",
    rank: int = SEEN,
    **properties: Any,
) -> Claim:
    """`account` is a key in the source's own system, such as "slack:U123".

    A bare name identifies someone only within a `circle` of files that refer to each other by name.
    """
    addresses, handles = [each for each in addresses if each], [each.lstrip("@") for each in handles if each]
    keys = [*([account] if account else []), *identity_keys(addresses, handles)]
    known = [key.partition(":")[2] for key in keys if key.startswith("email:")]
    shown = name or next(iter([*handles, *addresses]), "") or account.partition(":")[2]
    return findings.add(
        "Person",
        shown,
        source,
        keys=keys,
        names=[name_within(circle or findings.name, shown)] if (name and circle) or not keys else [],
        rank=rank if name else REFERRED_TO,
        email=next(iter(known), None),
        aliases=handles,
        **properties,
    )


def name_within(circle: str, name: str) -> str:
    return f"{circle} {exact_name(name)}"


def add_written_person(findings: Findings, text: str, source: str, circle: str) -> Claim:
    """One person as typed: a name, an address or a handle, or "Ada Obi <ada@example.com>", "Ada Obi (@ada)"."""
    text = text[:500]
    addresses = _ADDRESS.findall(_HANDLE.sub(" ", text))
    handles = [handle.rstrip(".") for handle in _HANDLE.findall(text)]
    name = re.sub(r"\([^()]*\)|[<>]", " ", _ADDRESS.sub(" ", _HANDLE.sub(" ", text))).strip(" -–:.\t")
    # "Ada Obi - tech lead", "Reviewer: Bo Lind"
    if len(kept := [part for part in re.split(r" [-–—] |: ", name) if not is_role(part)]) == 1:
        name = kept[0].strip()
    elif not kept and (addresses or handles):
        name = ""
    if not (name or addresses or handles):
        name = text
    # People do not write their own names in lower case, so "aobi" is a handle.
    if not addresses and not handles and re.fullmatch(r"[a-z0-9][a-z0-9_.-]*", name):
        name, handles = "", [name]
    return add_person(findings, source, name=name, addresses=addresses, handles=handles, circle=circle)


def split_people(text: str) -> list[str]:
    """
    >>> split_people("Ada Obi (lead, platform) and @bo @cy; Di Ng")
    ['Ada Obi (lead, platform)', '@bo', '@cy', 'Di Ng']
    """
    if re.fullmatch(r"(?:[\w'’-]+, [\w'’-]+(?:; |$)){2,}", text.strip()[:10_000]):
        return [" ".join(reversed(each.split(", "))) for each in text.strip().split("; ")]  # "Obi, Ada; Lind, Bo"
    people: list[str] = []
    for piece in re.findall(r"(?:\([^()]*\)|[^,;|\n])+", re.sub(r" (?:and|&|/) ", ",", text[:10_000])):
        words = piece.split()
        people += words if all("@" in word for word in words) else [piece.strip()]
    return [each for each in people if not is_blank(each)]


def is_blank(text: str) -> bool:
    """What people put where there is nothing to say."""
    return text.strip(" -–—?.@").lower() in ("", "n/a", "#n/a", "none", "null", "tbd", "tba", "todo", "unassigned")
