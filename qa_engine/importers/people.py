"""How sources write people, and which of those marks identify one."""

import re
from collections.abc import Iterable
from typing import Any

from qa_engine.importers.claims import REFERRED_TO, SEEN, Claim, Findings, clean, exact_name

NO_REPLY = "no-reply:"  # starts the key of a forge's no-reply address
ALIAS_LINE = "alias:"  # starts the key of a line of an alias file
APART = "apart:"  # starts the key of such a line that holds one mark alone
# These start the names by which people are joined on weaker evidence than a shared key. See identity.py.
FULL_NAME, LOGIN, ROSTER, FORK, SPELT = "full name in ", "login in ", "listed in ", "fork in ", "spelt in "

_ADDRESS = re.compile(r"[^\s@<>(),;]+@[^\s@<>(),;]+")
_HANDLE = re.compile(r"(?<![^\s(\[])@([\w][\w.-]*)")
_HIDDEN_ADDRESS = re.compile(r"(?:(\d+)[+-])?([^@]+)@users\.noreply\.(github|gitlab)\.com")
# Unconfigured machines and services give many people the same address.
_SHARED_ADDRESS = re.compile(
    r"(?:no-?reply|do-?not-?reply|root|nobody|none|unknown|you|your[._]?email|devnull)@.*|git@git(?:hub|lab)\.com"
    r"|.*@(?:localhost(?:\.localdomain)?|.*\(none\))"
)
_BOT_NAME = re.compile(
    r"\[bot\]|[-_ .](?:ro)?bot$|^(?:ro)?bot(?:$|[-_])|^app/|[-_](?:ci|actions?)$|^ci$|^ci[-_]|(?-i: CI$)"
    # "acmebot" and "Acme MergeBot", but not surnames such as Abbot and Talbot.
    r"|^(?![a-z]*(?:ab|ca|cha|bar|tal|ra)bot$)[a-z]{3,}bot$|(?-i:[a-z]Bot$)|^svc[-_]|[-_]svc$"
    r"|(?:^|[-_ ])(?:automation|automated|releaser|sockpuppet|subagent|buildmaster|renovate|weblate)(?:$|[-_ ])"
    r"|(?:^|[-_ ])(?:service|machine|deploy|build|release)[-_ ](?:account|user|agent|automation)$"
    r"|^(?:github )?copilot\b|^aider \(|^claude (?:code|opus|sonnet|haiku|\d)|^(?:openai )?codex$|^chatgpt|^gpt-\d"
    r"|^gemini[- ](?:cli|code assist)|^amazon q\b|^(?:openhands|devin)[- ](?:ai|agent)|^openhands$"
    r"|^(?:dependabot|greenkeeper|github[- ]actions?|gitlab[- ](?:ci|runner)|jenkins(?: user)?|travis[- ]?ci(?: user)?"
    r"|semantic-release|pre-commit-ci|imgbotapp|mergify|bors|homu|cursor agent|github|copybara(?:-service)?"
    r"|circle ?ci|teamcity|buildkite|(?:azure|bitbucket)[- ]pipelines|concourse|transifex|crowdin|scala[- ]steward"
    r"|restyled\.io|opencode|qwen[- ]coder?|kiro[- ](?:agent|cli)|windsurf|roo code|augment (?:code|agent))$",
    re.IGNORECASE,
)
_BOT_ADDRESS = re.compile(
    r".*\[bot\]@.*|(?:.*[-_+.])?(?:ro)?bot@.*|(?:.*[-_+])?ci@.*|(?:github-)?actions?@github\.com"
    r"|\d+\+copilot@users\.noreply\.github\.com|copilot@github\.com"
    r"|(?:automation|svc[-_].*)@(?!gmail\.).*|(?:service_account|(?:project|group)_\d+_bot).*@noreply\..*"
    # Coding agents sign with their maker's domain, where people work too.
    r"|(?:.*[-_]agent|agent|cursoragent|no-?reply|codex)@(?:anthropic\.com|openai\.com|cursor\.com|.*\.ai)"
    r"|.*@aider\.chat|amp@ampcode\.com|agent@warp\.dev|openhands@all-hands\.dev"
)
# What git's advice and tutorials suggest, and many people keep.
_PLACEHOLDER_NAMES = frozenset(["yourname", "johndoe", "janedoe", "firstnamelastname", "username", "ec2defaultuser"])
# Logins of machines' default users, and the starts of addresses that say nothing of their holder.
ANYONE = frozenset(
    {"admin", "administrator", "anonymous", "clouduser", "code", "contact", "dev", "developer", "ec2user", "email"}
    | {"git", "github", "hello", "hi", "info", "mail", "me", "root", "test", "ubuntu", "unknown", "user", "vagrant"}
)
_ROLE = re.compile(
    r"(?:[\w&/-]+ ){0,3}(?:c[etiopf]o|ciso|s?vp|pm|sre|qa|lead|manager|director|architect|engineer|developer|owner"
    r"|reviewer|approver|author|chair|maintainer|founder|stakeholder|decider)s?|(?:head|vp|director) of .*",
    re.IGNORECASE,
)


def is_address(text: str) -> bool:
    return len(text) <= 254 and _ADDRESS.fullmatch(text) is not None


def is_bot(name: str, address: str = "") -> bool:
    return bool(_BOT_NAME.search(name) or _BOT_ADDRESS.fullmatch(address.lower()))


def is_full_name(name: str) -> bool:
    """
    >>> [is_full_name(name) for name in ("Ada Obi", "ada.obi", "Ada O", "Your Name", "山田太郎")]
    [True, False, False, False, True]
    """
    words = [word for word in name.split() if sum(map(str.isalpha, word)) > 1]
    is_unspaced = re.fullmatch(r"[\u3040-\u9fff\uac00-\ud7a3]{3,}", name.replace(" ", "")) is not None
    return (len(words) > 1 or is_unspaced) and exact_name(name) not in _PLACEHOLDER_NAMES


def marks_in_repository(scope: str, name: str, keys: list[str]) -> list[str]:
    """A claim's `names` for the joins that hold within one repository: by a full name, and by a login."""
    logins = [login_of(key) for key in keys if key.startswith(("email:", "handle:"))]
    # "dms1981" and "AdaObi" are logins or whole names. "Ada" and "Jean-luc" could be anyone.
    is_login = " " not in name and re.search(r"[^\W\d_]\d|[a-z][_.-]?[A-Z]|^[a-z][a-z\d_.-]{3}", name) is not None
    is_login &= exact_name(name) not in _PLACEHOLDER_NAMES | ANYONE
    marks = [f"{FULL_NAME}{scope} {exact_name(name)}"] if is_login or is_full_name(name) else []
    logins += [exact_name(name)] if is_login else []
    marks += [f"{LOGIN}{scope} {login}" for login in dict.fromkeys(logins) if login and login not in ANYONE]
    return list(map(clean, marks))


def login_of(key: str) -> str:
    """
    >>> login_of("email:ada.obi+git@example.com"), login_of("handle:ada-obi")
    ('adaobi', 'adaobi')
    """
    return exact_name(re.split("[+@]", key.partition(":")[2])[0])


def is_role(text: str) -> bool:
    """Whether the text is a job, such as "Tech Lead", and not a name."""
    return _ROLE.fullmatch(text.strip()) is not None


def identity_keys(addresses: Iterable[str] = (), handles: Iterable[str] = ()) -> list[str]:
    keys = []
    for address in (each.strip().lower() for each in addresses):
        if hidden := _HIDDEN_ADDRESS.fullmatch(address):
            # The number outlasts a change of handle.
            keys += [f"handle:{hidden[2]}", f"{NO_REPLY}{hidden[3]} {hidden[1] or hidden[2]}"]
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
