"""Which of a repository's signatures are machines': by their own looks, or by the company that they keep."""

import re
from collections.abc import Collection

from qa_engine.importers.claims import exact_name
from qa_engine.importers.people import is_bot
from qa_engine.importers.sources.git.log import Signature
from qa_engine.naming import words_of

# After a project's name, these make the name of a shared account: "acme-builds", "Acme Release Team", "acmemachine".
_DUTIES = re.compile(
    r"(?:admin|auto|bot|build(?:er|master|s)?|cd|ci|deploy(?:er)?|eng(?:ineering)?|infra|jenkins|machine|maintainers"
    r"|merge|operator|ops|oss|publish(?:er)?|releas(?:er?|es)|robot|sdk|services?|svc|sync|team(?:city)?|testing|tools)"
    r"{1,3}"
)
# Apps go by these names, and so do people.
_GIVEN_NAMES = frozenset(["claude", "cody", "devin", "jules", "craig", "junie"])
_SHORTEST_PROJECT_WORD = 3


def machines_among(signatures: Collection[Signature], remote: str) -> set[Signature]:
    """`remote` is "host/owner/name", or empty."""
    found = {signature for signature in signatures if is_bot(*signature)}
    # An app also commits under its bare name.
    names = {exact_name(name.removesuffix("[bot]")) for name, _ in found if name.endswith("[bot]")} - _GIVEN_NAMES
    owner, name = ["", "", *remote.split("/")[1:]][-2:]
    # The owner's name alone is no sign: it is often the main author's.
    names |= {exact_name(owner + name)} - {""}
    starts = {exact_name(owner), exact_name(name), *names, *words_of(owner)[:1], *words_of(name)[:1]}
    starts = {start for start in starts if len(start) >= _SHORTEST_PROJECT_WORD}

    def is_named_for_project(written: str) -> bool:
        key = exact_name(written)
        return key in names or any(key.startswith(start) and _DUTIES.fullmatch(key, len(start)) for start in starts)

    return found | {signature for signature in signatures if is_named_for_project(signature[0])}
