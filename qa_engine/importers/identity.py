"""Decides which claims are about the same thing. Nothing here is fuzzy: look-alikes are only reported."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import msgspec

from qa_engine.graph.records import Node
from qa_engine.importers.claims import CHOSEN_BY_USER, REFERRED_TO, Claim, exact_name
from qa_engine.naming import words_of


class _Groups:
    """Union-find over the positions of claims."""

    def __init__(self, claims: Sequence[Claim]) -> None:
        self.claims = claims
        self._parents = list(range(len(claims)))
        self._keys = [set(claim.keys) for claim in claims]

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

    def sharing(self, marks: Callable[[Claim], Iterable[str]]) -> list[tuple[str, list[int]]]:
        holders: dict[tuple[str, str], list[int]] = defaultdict(list)
        for at, claim in enumerate(self.claims):
            for mark in marks(claim):
                holders[claim.label, mark].append(at)
        return sorted((mark, positions) for (_, mark), positions in holders.items() if len(positions) > 1)


def group_claims(stated: Sequence[Claim]) -> list[list[Claim]]:
    claims = _with_labels_settled(stated)
    groups = _Groups(claims)
    shared = groups.sharing(lambda claim: claim.keys)
    for key, holders in shared:
        if not key.startswith("handle:"):
            groups.join(holders)
    for key, holders in shared:
        if key.startswith("handle:"):
            _join_by_handle(groups, holders)
    _join_by_alias(groups)
    for _, holders in groups.sharing(lambda claim: claim.names):
        roots = {groups.root(at) for at in holders}
        families = Counter(family for root in roots for family in _families(groups, root))
        # Two things of one family, such as a component and an API, can share a name. It then identifies neither.
        groups.join(roots if max(families.values(), default=0) < 2 else [at for at in roots if not groups.keys(at)])
    found: dict[int, list[Claim]] = defaultdict(list)
    for at, claim in enumerate(claims):
        found[groups.root(at)].append(claim)
    return list(found.values())


def _families(groups: _Groups, root: int) -> set[str]:
    """A person's keys all count as one family: a name never joins two people who have an address or a handle each."""
    is_person = groups.claims[root].label == "Person"
    return {"person" if is_person else key.partition(":")[0] for key in groups.keys(root)}


def _with_labels_settled(claims: Sequence[Claim]) -> list[Claim]:
    known = {(claim.label, name) for claim in claims if not claim.instead for name in claim.names}
    return [
        msgspec.structs.replace(claim, label=claim.instead[0], keys=[], names=[claim.instead[1]], rank=REFERRED_TO)
        if claim.instead and claim.instead in known
        else claim
        for claim in claims
    ]


def _join_by_handle(groups: _Groups, holders: list[int]) -> None:
    """Two systems can give one handle to two people. Different addresses with different names show it."""
    addressed = {
        groups.root(at): exact_name(groups.claims[at].properties["name"])
        for at in holders
        if groups.claims[at].rank > REFERRED_TO and any(key.startswith("email:") for key in groups.keys(at))
    }
    is_contested = len(set(addressed.values())) > 1
    chosen = [at for at in holders if groups.claims[at].rank == CHOSEN_BY_USER]
    groups.join([*chosen, *(at for at in holders if not (is_contested and groups.root(at) in addressed))])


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
    sets = {tuple(sorted(found)): found for found in alike.values() if len(found) > 1}
    return [[found[each] for each in ids] for ids, found in sorted(sets.items())]
