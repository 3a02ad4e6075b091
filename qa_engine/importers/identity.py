"""Decides which claims are about the same thing. Nothing here is fuzzy: look-alikes are only reported.

Within a repository, people are also joined on weaker evidence: a no-reply address, a full name, and the signs of who
holds a handle. Each such join is recorded, and gives way to the user's alias file.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import msgspec

from qa_engine.graph.records import Node
from qa_engine.importers.claims import REFERRED_TO, Claim, exact_name
from qa_engine.importers.people import (
    ALIAS_LINE,
    ANYONE,
    APART,
    FORK,
    FULL_NAME,
    LOGIN,
    NO_REPLY,
    ROSTER,
    SPELT,
    is_full_name,
    login_of,
)
from qa_engine.naming import words_of

_LONGEST_GIVEN_NAME = 11
_ACCOUNT = "their no-reply addresses hold the same account number"
# The strongest first, as a handle that has found its holder takes no one of another name.
_SIGNS_OF_A_HANDLE = {
    ROSTER: "the repository lists them with that handle",
    LOGIN: "the handle starts their address, or is the name that they sign with",
    FORK: "they wrote the pull requests from that handle's fork",
    SPELT: "the handle spells their full name",
}


class _Groups:
    """Union-find over the positions of claims."""

    def __init__(self, claims: Sequence[Claim]) -> None:
        self.claims = claims
        self._parents = list(range(len(claims)))
        self._keys = [set(claim.keys) for claim in claims]
        self._members = [[claim] for claim in claims]
        self.joins: list[str] = []  # those on weaker evidence, in words

    def root(self, at: int) -> int:
        while self._parents[at] != at:
            self._parents[at] = self._parents[self._parents[at]]
            at = self._parents[at]
        return at

    def keys(self, at: int) -> set[str]:
        return self._keys[self.root(at)]

    def join(self, positions: Iterable[int]) -> None:
        roots = sorted({self.root(at) for at in positions}, key=lambda root: -len(self._keys[root]))
        for root in roots[1:]:
            self._parents[root] = roots[0]
            self._keys[roots[0]] |= self._keys[root]
            self._members[roots[0]] += self._members[root]

    def has_key(self, at: int, start: str) -> bool:
        return any(key.startswith(start) for key in self.keys(at))

    def spellings(self, at: int) -> set[str]:
        properties = [claim.properties for claim in self._members[self.root(at)]]
        return {str(name) for each in properties for name in (each["name"], *each.get("aliases", ()))}

    def join_on_evidence(self, positions: Iterable[int], evidence: str) -> None:
        """Leaves out those whom the user has said to be different people, by an alias file or by loading them."""
        apart = {self.root(at): at for at in sorted(positions, reverse=True) if not self.has_key(at, APART)}
        stated = [[root for root in apart if self.has_key(root, start)] for start in (ALIAS_LINE, "node:")]
        joined = sorted(at for root, at in apart.items() if not any(root in each and len(each) > 1 for each in stated))
        self.note(joined, evidence)
        self.join(joined)

    def note(self, positions: Iterable[int], evidence: str) -> None:
        one_each = {self.root(at): self.claims[at] for at in positions}
        described = set(map(_described, one_each.values()))
        if len(described) > 1:
            self.joins.append(f"{' and '.join(sorted(described))}: {evidence}")

    def sharing(self, marks: Callable[[Claim], Iterable[str]]) -> list[tuple[str, list[int]]]:
        holders: dict[tuple[str, str], list[int]] = defaultdict(list)
        for at, claim in enumerate(self.claims):
            for mark in marks(claim):
                holders[claim.label, mark].append(at)
        return sorted((mark, positions) for (_, mark), positions in holders.items() if len(positions) > 1)


def group_claims(stated: Sequence[Claim]) -> list[list[Claim]]:
    groups = _grouped(_with_labels_settled(stated))
    found: dict[int, list[Claim]] = defaultdict(list)
    for at, claim in enumerate(groups.claims):
        found[groups.root(at)].append(claim)
    return list(found.values())


def joins_within(group: Sequence[Claim]) -> list[str]:
    """The joins on weaker evidence that made these claims one person, in words."""
    if len(group) < 2 or group[0].label != "Person":
        return []
    return _grouped(sorted(group, key=lambda claim: (claim.ref, claim.origin))).joins


def _grouped(claims: Sequence[Claim]) -> _Groups:
    groups = _Groups(claims)
    shared = groups.sharing(lambda claim: claim.keys)
    for key, holders in shared:
        if not key.startswith("handle:"):
            if key.startswith(NO_REPLY):
                groups.note({claims[at].ref: at for at in holders if not _is_line(claims[at])}.values(), _ACCOUNT)
            groups.join(holders)
    for key, holders in shared:
        if key.startswith("handle:"):
            _join_by_handle(groups, key, holders)
    _join_by_alias(groups)
    named = groups.sharing(lambda claim: claim.names)
    for mark, holders in named:
        if mark.startswith(FULL_NAME):
            _join_by_full_name(groups, mark.rpartition(" ")[2], holders)
    for start, evidence in _SIGNS_OF_A_HANDLE.items():
        for mark, holders in named:
            if mark.startswith(start):
                _join_by_login(groups, mark.rpartition(" ")[2], holders, evidence)
    for holders in (holders for mark, holders in named if not mark.startswith((FULL_NAME, *_SIGNS_OF_A_HANDLE))):
        _join_by_name(groups, holders)
    return groups


def _join_by_name(groups: _Groups, holders: list[int]) -> None:
    """Two things of one family, such as a component and an API, can share a name. It then identifies neither."""
    roots = {groups.root(at) for at in holders}
    families = Counter(family for root in roots for family in _families(groups, root))
    groups.join(roots if max(families.values(), default=0) < 2 else [at for at in roots if not groups.keys(at)])


def _families(groups: _Groups, root: int) -> set[str]:
    """A person's keys all count as one family: a name never joins two people who have an address or a handle each."""
    is_person = groups.claims[root].label == "Person"
    return {"person" if is_person else key.partition(":")[0] for key in groups.keys(root)}


def _with_labels_settled(claims: Sequence[Claim]) -> list[Claim]:
    stated = {(claim.label, name, claim.ref) for claim in claims if not claim.instead for name in claim.names}
    offers = Counter((label, name) for label, name, _ in stated)
    # A library that two packages provide is neither of them.
    known = {mark for mark, count in offers.items() if count == 1 or mark[0] != "Project"}
    return [
        msgspec.structs.replace(claim, label=claim.instead[0], keys=[], names=[claim.instead[1]], rank=REFERRED_TO)
        if claim.instead and claim.instead in known
        else claim
        for claim in claims
    ]


def _names_with_addresses(groups: _Groups, holders: list[int]) -> dict[int, str]:
    return {
        groups.root(at): exact_name(groups.claims[at].properties["name"])
        for at in holders
        if groups.claims[at].rank > REFERRED_TO and any(key.startswith("email:") for key in groups.keys(at))
    }


def _join_by_handle(groups: _Groups, key: str, holders: list[int]) -> None:
    """Two systems can give one handle to two people. Different addresses with different names show it."""
    addressed = _names_with_addresses(groups, holders)
    is_contested = len(set(addressed.values())) > 1
    chosen = [at for at in holders if _is_line(groups.claims[at])]
    joined = [*chosen, *(at for at in holders if not (is_contested and groups.root(at) in addressed))]
    hidden = [at for at in joined if any(each.startswith(NO_REPLY) for each in groups.claims[at].keys)]
    # The alias file may give a no-reply address to one person, and its handle to another or to nobody.
    lines = {groups.root(at) for at in chosen}
    for at in hidden:
        is_elsewhere = groups.has_key(at, ALIAS_LINE) and groups.root(at) not in lines
        if is_elsewhere and (lines or groups.has_key(at, APART)):
            joined.remove(at)
    if hidden and not chosen:
        groups.note(joined, "the no-reply address holds the handle")
    groups.join(joined)


def _join_by_full_name(groups: _Groups, name: str, holders: list[int]) -> None:
    spellings = {each for at in holders for each in groups.spellings(at) if exact_name(each) == name}
    # "adaobi" is the same name as "Ada Obi", but two people may both sign "christopher".
    if len(name) > _LONGEST_GIVEN_NAME or any(not (each.isalpha() and each.islower()) for each in spellings):
        groups.join_on_evidence(holders, "the same full name")


def _join_by_login(groups: _Groups, login: str, holders: list[int], evidence: str) -> None:
    """Joins the holder of a handle to the others, unless they have handles of their own or cannot be one person."""

    def handles(at: int) -> set[str]:
        return {login_of(key) for key in groups.keys(at) if key.startswith("handle:")}

    owners = {groups.root(at): at for at in holders if login in handles(at)}
    if len(owners) != 1:
        return
    [owner] = owners.values()
    others = {groups.root(at): at for at in holders if not handles(at) and _may_be_one(groups, at, owner)}
    given_names = {words[0] for at in others for name in groups.spellings(at) if (words := words_of(name))}
    is_clear = all(_may_be_one(groups, one, other) for one in others for other in others) and login not in given_names
    if len(others) == 1 or is_clear:
        groups.join_on_evidence([owner, *others.values()], evidence)


def _may_be_one(groups: _Groups, one: int, other: int) -> bool:
    """False if both have full names, and no two of those agree at both ends, as Josh Ka and Joshua Katz do."""
    ours, theirs = ([words_of(name) for name in groups.spellings(at) if is_full_name(name)] for at in (one, other))
    return not (ours and theirs) or any(
        sorted(a) == sorted(b) or all(x.startswith(y) or y.startswith(x) for x, y in ((a[0], b[0]), (a[-1], b[-1])))
        for a in filter(None, ours)
        for b in filter(None, theirs)
    )


def _is_line(claim: Claim) -> bool:
    return any(key.startswith(ALIAS_LINE) for key in claim.keys)


def _described(claim: Claim) -> str:
    """With an address or a handle that the alias file takes."""
    name, keys = str(claim.properties["name"]), dict(key.split(":", 1) for key in reversed(claim.keys))
    if "email" in keys:
        return name if name.lower() == keys["email"] else f"{name} <{keys['email']}>"
    if "handle" not in keys:
        return name
    if hidden := keys.get(NO_REPLY.removesuffix(":")):
        forge, _, number = hidden.partition(" ")
        start = "" if number == keys["handle"] else number + ("+" if forge == "github" else "-")
        return f"{name} <{start}{keys['handle']}@users.noreply.{forge}.com>"
    return f"@{name}" if name.lower() == keys["handle"] else f"{name} (@{keys['handle']})"


def _join_by_alias(groups: _Groups) -> None:
    lines: dict[str, list[int]] = defaultdict(list)
    for at, claim in enumerate(groups.claims):
        for name in set(claim.also_called):
            lines[name].append(at)
    for at, claim in enumerate(groups.claims if lines else ()):
        if claim.label == "Person" and len(line := lines.get(exact_name(claim.properties["name"]), [])) == 1:
            has_address = any(key.startswith("email:") for key in claim.keys)
            if not has_address and not claim.also_called:
                groups.join([at, *line])


def likely_duplicates(nodes: Iterable[Node]) -> list[list[Node]]:
    """People who were kept apart, though their names, handles or the start of their addresses look alike."""
    alike: dict[str, dict[str, Node]] = defaultdict(dict)
    for node in nodes:
        if "Person" not in node.labels:
            continue
        aliases = node.properties.get("aliases")
        for name in (node.properties["name"], *(aliases if isinstance(aliases, list) else ())):
            words = words_of(str(name).lstrip("@").partition("@")[0])
            if "".join(words) in ANYONE:
                continue
            forms = {"".join(words)}
            if len(words) > 1:
                forms |= {words[0] + words[-1], words[-1] + words[0]}
            for form in forms:
                if len(form) > 2:
                    alike[form][node.id] = node
            if len(words) > 1 and len(words[-1]) > 2:
                alike[f"{words[0][0]}. {words[-1]}"][node.id] = node
    # "aobi" may be Ada Obi, but Ada Obi is not Amy Obi.
    for form in [form for form in alike if ". " in form]:
        full, short = alike.pop(form), alike.get(form.replace(". ", ""))
        if short:
            short.update(full)
    sets = {
        tuple(sorted(found)): found
        for form, found in alike.items()
        if len(found) > 1 and not _is_given_name(form, found.values())
    }
    return [[found[each] for each in ids] for ids, found in sorted(sets.items())]


def _is_given_name(form: str, people: Iterable[Node]) -> bool:
    """Of several people, as when Ada Obi and Ada Lund each have an address that starts "ada@"."""
    names = (words_of(str(person.properties["name"])) for person in people)
    return len({words[-1] for words in names if len(words) > 1 and words[0] == form}) > 1
