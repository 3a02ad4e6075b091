"""CODEOWNERS, by GitHub's rules or GitLab's. Each rule becomes a project that its owners own."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.graph.paths import Rule, deciding_rules, is_exclusion
from qa_engine.importers.checkout import Checkout
from qa_engine.importers.claims import REFERRED_TO, Claim, Findings, Options, clean, exact_name
from qa_engine.importers.folders import MOST_FOLDERS, enclosing_folders, folder_reference, main_folders
from qa_engine.importers.people import add_person, is_address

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


def read_codeowners(path: Path, options: Options) -> Findings:
    checkout = Checkout(path, options, climb=False)
    findings = Findings(f"codeowners:{checkout.scope}")
    file = _choose_file(checkout, findings)
    if file is None:
        return findings
    entries = _in_force(list(_entries(checkout, file, findings)), checkout, file, findings)
    owners: dict[str, list[Claim]] = {}
    for entry in entries:
        rule, place = entry.rule, checkout.place(file, entry.rule.line)
        project = findings.add(
            "Project",
            rule.pattern,
            place,
            keys=[f"rule:{checkout.scope} [{rule.section.casefold()}] {rule.pattern}"],
            kind="rule",
            line=rule.line,
            section=rule.section,
            dialect="gitlab" if rule.gitlab else "github",
            url=(url := checkout.url(file)) and f"{url}#L{rule.line}",
        )
        project.properties |= {"pattern": rule.pattern, "repository": clean(checkout.scope)}
        owners[rule.id] = [_add_owner(findings, owner, place, rule.gitlab) for owner in entry.owners]
        for owner in owners[rule.id]:
            owner.link("OWNS", project, place)
    # A monorepo has thousands of rules, and only those that start above a folder can match it.
    by_start: dict[str, list[Rule]] = defaultdict(list)
    for entry in entries:
        by_start[_literal_start(entry.rule)].append(entry.rule)
    for folder in ["", *main_folders(checkout.tracked)[:MOST_FOLDERS]]:
        starts = {"", *enclosing_folders(folder + "/")}
        rules = sorted((rule for start in starts for rule in by_start[start]), key=lambda rule: rule.line)
        for rule in deciding_rules(rules, folder.split("/") if folder else [], is_folder=True):
            for owner in owners[rule.id]:
                how = f"{rule.pattern} is the last rule that matches that folder"
                owner.link(
                    "OWNS", folder_reference(checkout.scope, folder), checkout.place(file, rule.line), inferred=how
                )
    return findings


def _choose_file(checkout: Checkout, findings: Findings) -> str | None:
    if not checkout.given.is_dir():
        return checkout.prefix
    on_gitlab = "gitlab" in checkout.remote.partition("/")[0]
    locations = [*LOCATIONS[1:], LOCATIONS[0]] if on_gitlab else LOCATIONS
    present = [file for file in locations if (checkout.root / file).exists() and checkout.can_read(file, findings)]
    for file in present[1:]:
        findings.skip(f"CODEOWNERS files that {present[0]} takes precedence over", checkout.place(file))
    return present[0] if present else None


def _entries(checkout: Checkout, file: str, findings: Findings) -> Iterator[_Entry]:
    lines = [re.split(r"(?:^|(?<=\s))#", line, maxsplit=1)[0].strip() for line in checkout.read(file).split("\n")]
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
    return (checkout.root / ".gitlab-ci.yml").exists() or any(map(_HEADING.fullmatch, lines))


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
        is_within = any((section, folder) in whole_folders for folder in ["", *enclosing_folders(path)])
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


def _literal_start(rule: Rule) -> str:
    parts = filter(None, _from_root(rule).split("/"))
    return "/".join(takewhile(_SPECIAL.isdisjoint, parts))


def _add_owner(findings: Findings, owner: str, place: str, gitlab: bool) -> Claim:
    name = owner.lstrip("@")
    if not owner.startswith("@"):
        return add_person(findings, place, addresses=[owner])
    if owner.startswith("@@"):
        return findings.add("Team", f"{name} role", place, keys=[f"role:{findings.name} {name}"], aliases=[owner])
    if "/" in name:
        slug = name.rpartition("/")[2]
        keys, names = [f"handle:{name.lower()}"], [exact_name(slug)]
        return findings.add("Team", name, place, keys=keys, names=names, rank=REFERRED_TO, aliases=[owner, slug])
    person = add_person(findings, place, handles=[name])
    if gitlab:
        person.instead = "Team", exact_name(name)
    return person
