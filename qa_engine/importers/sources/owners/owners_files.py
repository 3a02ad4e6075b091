"""Kubernetes-style OWNERS and OWNERS_ALIASES files, as Prow reads them. The nearest file that names anyone decides."""

import re
from dataclasses import dataclass, field
from typing import Any

from qa_engine.errors import InputError
from qa_engine.importers.checkout import Checkout
from qa_engine.importers.claims import REFERRED_TO, clean, exact_name
from qa_engine.importers.people import is_address, is_bot
from qa_engine.importers.sources.owners.grants import Grant, RuleFiles, add_owner, add_rule
from qa_engine.importers.structured import Mapping, yaml_documents

OWNERS, ALIASES = "OWNERS", "OWNERS_ALIASES"
MOST_REPEATS = 3  # in a filter; each may multiply the time of a match by the length of a path

_EVERY_FILE = ".*"
_ROLES = {"approvers": "OWNS", "reviewers": "REVIEWS", "required_reviewers": "REVIEWS"}
_KNOWN_KEYS = frozenset([*_ROLES, "emeritus_approvers", "emeritus_reviewers", "labels", "options", "filters"])
_LOGIN = re.compile(r"@?\w[\w.-]*(?:/[\w.-]+)?")
# The OWNERS files that come with a copied library are about the project that it was copied from.
_VENDORED = re.compile(r"(?:^|/)(?:vendor|node_modules)/.+/")


@dataclass
class _Folder:
    filters: list[tuple[re.Pattern[str] | None, list[Grant]]] = field(default_factory=list)
    no_parents: bool = False


class OwnersFiles:
    def __init__(self, files: RuleFiles) -> None:
        self._checkout, self._findings = checkout, findings = files.checkout, files.findings
        self._folders: dict[str, _Folder] = {}
        self._aliases: dict[str, list[str]] = {}
        found = [file for file in _candidates(checkout) if checkout.can_read(file, findings)]
        if found and checkout.can_read(ALIASES):
            findings.enter(ALIASES)
            files.read(ALIASES, self._parse_aliases)
            if ALIASES not in files.texts:
                # Or a group would be taken for a person.
                findings.skip(f"OWNERS files that depend on a broken {ALIASES}", checkout.place(found[0]))
                found = []
        for file in found:
            # Who owns the folder of a broken file is not known. It is not those of the folder above.
            self._folders[file.rpartition("/")[0]] = _Folder(no_parents=True)
            findings.enter(file)
            files.read(file, self._parse)
        findings.origin = findings.name

    def grants(self, type_: str, path: str, *, is_folder: bool) -> list[Grant]:
        folder = path if is_folder else path.rpartition("/")[0]
        while self._folders:
            if rules := self._folders.get(folder):
                within = (path + "/" if is_folder else path)[len(folder) :].lstrip("/")
                found = [
                    grant
                    for pattern, grants in rules.filters
                    if pattern is None or pattern.search(within)
                    for grant in grants
                    if grant.type == type_
                ]
                if found or rules.no_parents:
                    return found
            if not folder:
                break
            folder = folder.rpartition("/")[0]
        return []

    def _document(self, file: str, text: str) -> Mapping:
        place = self._checkout.place(file)
        documents = [each for each in yaml_documents(text, place) if each is not None]
        if documents and not isinstance(documents[0], Mapping):
            raise InputError(f"{place}: expected YAML with approvers and reviewers, as Kubernetes writes it.")
        return documents[0] if documents else Mapping()

    def _parse_aliases(self, file: str, text: str) -> None:
        checkout, findings = self._checkout, self._findings
        aliases = self._document(file, text).get("aliases")
        if not isinstance(aliases, Mapping):
            return
        for alias, members in aliases.items():
            name, place = str(alias), checkout.place(ALIASES, aliases.lines.get(alias))
            self._aliases[name.lower()] = logins = self._logins(members, place)
            keys = [f"owners-alias:{checkout.scope} {name.lower()}"]
            team = findings.add("Team", name, place, keys=keys, names=[exact_name(name)], rank=REFERRED_TO)
            for login in logins:
                if "/" not in login:
                    add_owner(checkout, findings, login, place).link("MEMBER_OF", team, place)

    def _parse(self, file: str, text: str) -> None:
        document = self._document(file, text)
        if document and _KNOWN_KEYS.isdisjoint(document):
            raise InputError(f"{self._checkout.place(file)}: expected approvers, reviewers or filters.")
        settings, filters = document.get("options"), document.get("filters")
        no_parents = isinstance(settings, Mapping) and str(settings.get("no_parent_owners")).lower() == "true"
        sections = [(_EVERY_FILE, document), *(filters.items() if isinstance(filters, Mapping) else ())]
        folder = _Folder(no_parents=no_parents)
        for expression, section in sections:
            if isinstance(section, Mapping):
                pattern = _compiled(str(expression), self._checkout.place(file, section.line))
                folder.filters.append((pattern, self._grants(file, str(expression), section, no_parents)))
        self._folders[file.rpartition("/")[0]] = folder

    def _grants(self, file: str, expression: str, section: Mapping, no_parents: bool) -> list[Grant]:
        checkout, findings = self._checkout, self._findings
        folder, is_filter = file.removesuffix(OWNERS), expression != _EVERY_FILE
        pattern = (f"/{folder}" if folder else "*") + (f" {expression}" if is_filter else "")
        grants = []
        for role, type_ in _ROLES.items():
            place = checkout.place(file, section.lines.get(role))
            for written in self._logins(section.get(role), place):
                for login in self._aliases.get(written.lstrip("@").lower(), [written]):
                    owner = add_owner(checkout, findings, login, place)
                    grants.append(Grant(type_, owner, {"source": clean(place), "rule": clean(pattern)}))
        if grants or (no_parents and not is_filter):
            line = section.lines.get("approvers", section.line)
            rule = add_rule(checkout, findings, f"{OWNERS} {pattern}", pattern, file, line, dialect="owners")
            if not is_filter and (no_parents or any(grant.type == "OWNS" for grant in grants)):
                rule.properties["governs"] = clean(folder)
            for grant in grants:
                grant.owner.link(grant.type, rule, grant.properties["source"])
        return grants

    def _logins(self, listed: Any, place: str) -> list[str]:
        """As CODEOWNERS would write them."""
        logins = []
        for entry in listed if isinstance(listed, list) else [listed]:
            word = str(entry or "").strip()
            if is_bot(word):
                self._findings.skip("bots", word)
            elif is_address(word) or _LOGIN.fullmatch(word):
                logins.append(word if is_address(word) else "@" + word.lstrip("@"))
            elif word:
                self._findings.skip("words that are not owners", place)
        return logins


def _candidates(checkout: Checkout) -> list[str]:
    files = checkout.tracked if checkout.head and not checkout.prefix else checkout.files
    return [file for file in files if file.rpartition("/")[2] == OWNERS and not _VENDORED.search(file)]


def _compiled(expression: str, place: str) -> re.Pattern[str] | None:
    """Prow's matcher takes linear time and Python's does not, so a filter that could backtrack for long is refused."""
    if expression == _EVERY_FILE:
        return None
    bare = re.sub(r"\\.|\[[^\]]*\]", "x", expression)
    choices = len(re.findall(r"(?<!\()\?|\|[^|()]*\)", bare))
    if re.search(r"\)[*+{]", bare) or len(re.findall(r"[*+{]", bare)) > MOST_REPEATS or choices > 2 * MOST_REPEATS:
        raise InputError(f"{place}: the filter {expression!r} is too intricate to match safely.")
    try:
        return re.compile(expression)
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f"{place}: the filter {expression!r} is not a regular expression ({error}).") from None
