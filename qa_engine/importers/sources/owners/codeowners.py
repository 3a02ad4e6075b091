"""CODEOWNERS, by GitHub's rules or GitLab's."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from qa_engine.errors import InputError
from qa_engine.graph.paths import Rule, deciding_rules, is_exclusion
from qa_engine.importers.checkout import Checkout
from qa_engine.importers.claims import Findings, clean
from qa_engine.importers.people import is_address
from qa_engine.importers.sources.owners.grants import Grant, RuleFiles, add_owner, add_rule

LOCATIONS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
LONGEST_PATTERN = 1_000

_SPECIAL = frozenset("*?[\\")
_HEADING = re.compile(r"\^?\[([^\]]+)\](?:\[\d+\])?(?:\s+(.*))?")
_PATTERN = re.compile(r"((?:\\.|\S)+)(.*)")
_MENTION = re.compile(r"@@?\w[\w.-]*(?:/[\w.-]+)*")


@dataclass(frozen=True)
class _Entry:
    rule: Rule
    owners: list[str]


class Codeowners:
    def __init__(self, files: RuleFiles) -> None:
        self._checkout, self._findings = files.checkout, files.findings
        self._grants: dict[str, list[Grant]] = {}
        # A monorepo has thousands of rules. Each is filed under something that every path that it matches has.
        self._filed: dict[str, list[Rule]] = defaultdict(list)
        if file := _choose_file(files.checkout, files.findings):
            files.read(file, self._parse)

    def _parse(self, file: str, text: str) -> None:
        checkout, findings = self._checkout, self._findings
        for entry in _in_force(list(_entries(checkout, file, text, findings)), checkout, file, findings):
            rule, place = entry.rule, clean(checkout.place(file, entry.rule.line))
            key, dialect = f"[{rule.section.casefold()}] {rule.pattern}", "gitlab" if rule.gitlab else "github"
            node = add_rule(
                checkout, findings, key, rule.pattern, file, rule.line, section=rule.section, dialect=dialect
            )
            owners = [add_owner(checkout, findings, owner, place, gitlab=rule.gitlab) for owner in entry.owners]
            for owner in owners:
                owner.link("OWNS", node, place)
            self._grants[rule.id] = [Grant("OWNS", owner, {"source": place, "rule": rule.pattern}) for owner in owners]
            self._filed[_filing_key(rule)].append(rule)

    def grants(self, path: str, *, is_folder: bool) -> list[Grant]:
        if not self._filed:
            return []
        parts = path.split("/") if path else []
        keys = {"", *parts, *("/" + start for start in _enclosing_folders(path + "/"))}
        rules = sorted((rule for key in keys for rule in self._filed.get(key, ())), key=lambda rule: rule.line)
        return [grant for rule in deciding_rules(rules, parts, is_folder=is_folder) for grant in self._grants[rule.id]]


def _choose_file(checkout: Checkout, findings: Findings) -> str | None:
    if not checkout.given.is_dir():
        return checkout.prefix
    on_gitlab = "gitlab" in checkout.remote.partition("/")[0]
    locations = [*LOCATIONS[1:], LOCATIONS[0]] if on_gitlab else LOCATIONS
    present = [file for file in locations if _exists(checkout, file) and checkout.can_read(file, findings)]
    for file in present[1:]:
        findings.skip(f"CODEOWNERS files that {present[0]} takes precedence over", checkout.place(file))
    return present[0] if present else None


def _exists(checkout: Checkout, file: str) -> bool:
    return file in checkout.blobs or (checkout.root / file).exists()


def _entries(checkout: Checkout, file: str, text: str, findings: Findings) -> Iterator[_Entry]:
    written = text.split("\n")
    lines = [re.split(r"(?:^|(?<=\s))#", line, maxsplit=1)[0].strip() for line in written]
    gitlab = _is_gitlab(checkout, file, lines)
    section, defaults = "", list[str]()
    invalid, valid = [], 0
    for number, line in enumerate(lines, 1):
        if gitlab and (heading := _HEADING.fullmatch(line)):
            section, defaults = heading[1].strip(), list(filter(_is_owner, (heading[2] or "").split()))
        elif found := _PATTERN.fullmatch(line):
            pattern, words = found[1], found[2].split()
            owners = list(filter(_is_owner, words))
            # GitLab passes over a malformed owner. GitHub drops the whole line.
            refused = not gitlab and (owners != words or pattern.startswith(("!", "\\#")) or "***" in pattern)
            if refused or len(pattern) > LONGEST_PATTERN:
                invalid.append(number)
                findings.skip("invalid CODEOWNERS lines", checkout.place(file, number))
                continue
            if owners != words:
                findings.skip("words that are not owners", checkout.place(file, number))
            if gitlab:
                # GitLab has no inline comments: whoever is mentioned after a # is an owner too.
                remark = written[number - 1].strip()[len(line) :]
                mentioned = [word for word in re.findall(r"[\w@](?:[\w@.+/-]*\w)?", remark) if _is_owner(word)]
                owners, words = owners + mentioned, words + mentioned
            rule = Rule(str(number), pattern, number, section, gitlab)
            valid += 1
            yield _Entry(rule, [] if is_exclusion(rule) else owners if words else defaults)
    if invalid and not valid:
        raise InputError(
            f"{checkout.place(file)}, line {invalid[0]}: expected a pattern and then owners "
            "(@user, @org/team or an address). No line of the file is a rule."
        )


def _is_gitlab(checkout: Checkout, file: str, lines: list[str]) -> bool:
    host = checkout.remote.partition("/")[0]
    if file.startswith((".github/", ".gitlab/")):
        return file.startswith(".gitlab/")
    if "github" in host or "gitlab" in host:
        return "gitlab" in host
    return _exists(checkout, ".gitlab-ci.yml") or any(map(_HEADING.fullmatch, lines))


def _is_owner(word: str) -> bool:
    return bool(_MENTION.fullmatch(word)) or is_address(word)


def _in_force(entries: list[_Entry], checkout: Checkout, file: str, findings: Findings) -> list[_Entry]:
    """Leaves out a rule that a later one overrides everywhere: its owners own nothing by it."""
    kept: list[_Entry] = []
    later: set[tuple[str, str]] = set()
    whole_folders: set[tuple[str, str]] = set()  # those of which a later rule takes every file
    for entry in reversed(entries):
        section, pattern = entry.rule.section.casefold(), entry.rule.pattern
        path = _from_root(entry.rule)
        is_within = any((section, folder) in whole_folders for folder in ["", *_enclosing_folders(path)])
        if (section, pattern) in later or (is_within and not is_exclusion(entry.rule)):
            findings.skip("rules that a later line overrides", checkout.place(file, entry.rule.line))
        else:
            kept.append(entry)
        later.add((section, pattern))
        folder = path.removesuffix("/**").rstrip("/")
        if pattern in ("*", "**", "/**"):
            whole_folders.add((section, ""))
        elif folder and (folder != path or not entry.rule.gitlab) and _SPECIAL.isdisjoint(folder):
            whole_folders.add((section, folder))
    return kept[::-1]


def _from_root(rule: Rule) -> str:
    """The pattern as a path from the repository's root, or "" if it matches at any depth."""
    is_anchored = rule.pattern.startswith("/") or (not rule.gitlab and "/" in rule.pattern.rstrip("/"))
    return rule.pattern.lstrip("/") if is_anchored else ""


def _filing_key(rule: Rule) -> str:
    """The path at which a rule starts, or else a name that it spells out, or else ""."""
    if is_exclusion(rule):
        return ""
    if start := "/".join(takewhile(_SPECIAL.isdisjoint, filter(None, _from_root(rule).split("/")))):
        return "/" + start
    return next((part for part in rule.pattern.split("/") if part and _SPECIAL.isdisjoint(part)), "")


def _enclosing_folders(file: str) -> list[str]:
    parts = file.split("/")[:-1]
    return ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]
