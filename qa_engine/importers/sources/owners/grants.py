"""What ownership rules of any kind come to: a Rule node, and the owners that it gives a path."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from qa_engine.errors import InputError
from qa_engine.importers.checkout import Checkout
from qa_engine.importers.claims import BROKEN_FILES, REFERRED_TO, Claim, Findings, Options, clean, exact_name
from qa_engine.importers.people import add_person, marks_in_repository


class Grant(NamedTuple):
    type: str  # OWNS or REVIEWS
    owner: Claim
    properties: dict[str, Any]  # of the edge: its `source` is the rule's file and line


class RuleFiles:
    """Reads ownership files. One that is broken now, or that the clone lacks, is read as it last was whole."""

    def __init__(self, checkout: Checkout, findings: Findings, options: Options, earlier: Mapping[str, str]) -> None:
        self.checkout, self.findings = checkout, findings
        self.texts: dict[str, str] = {}
        self._tolerant, self._earlier = options.tolerant, earlier

    def read(self, file: str, parse: Callable[[str, str], None]) -> None:
        """`parse` is given the file and its text."""
        try:
            text = self.checkout.read(file)
            parse(file, text)
        except InputError as error:
            if not self._tolerant:
                raise
            self.findings.skip(BROKEN_FILES, str(error))
            if file not in self._earlier:
                self.findings.unread.add(self.findings.origin)
                return
            parse(file, text := self._earlier[file])
        self.texts[file] = text


def add_rule(
    checkout: Checkout, findings: Findings, key: str, pattern: str, file: str, line: int, **properties: Any
) -> Claim:
    rule = findings.add(
        "Rule",
        pattern,
        checkout.place(file, line),
        keys=[f"rule:{checkout.scope} {key}"],
        repository=checkout.name,
        line=line,
        url=(url := checkout.url(file)) and f"{url}#L{line}",
        **properties,
    )
    # These are matched, so their spaces must stay as they are.
    rule.properties |= {"pattern": clean(pattern), "scope": clean(checkout.scope)}
    return rule


def add_owner(checkout: Checkout, findings: Findings, owner: str, place: str, *, gitlab: bool = False) -> Claim:
    """`owner` is an address, @user, @org/team or GitLab's @@role."""
    name = owner.lstrip("@")
    if not owner.startswith("@"):
        return add_person(findings, place, addresses=[owner])
    if owner.startswith("@@"):
        keys = [f"role:codeowners:{checkout.scope} {name}"]
        return findings.add("Team", f"{name} role", place, keys=keys, aliases=[owner])
    if "/" in name:
        slug = name.rpartition("/")[2]
        keys, names = [f"handle:{name.lower()}"], [exact_name(slug)]
        return findings.add("Team", name, place, keys=keys, names=names, rank=REFERRED_TO, aliases=[owner, slug])
    person = add_person(findings, place, handles=[name], handle=name)
    person.names = marks_in_repository(checkout.scope, "", person.keys)
    if gitlab:
        person.instead = "Team", exact_name(name)
    return person
