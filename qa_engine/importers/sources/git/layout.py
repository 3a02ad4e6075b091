"""The files, folders and packages at HEAD: what contains each, and who owns it."""

import hashlib
from collections import defaultdict
from typing import Any

from qa_engine.importers.checkout import SUBMODULE, Checkout
from qa_engine.importers.claims import Claim, clean
from qa_engine.importers.history.bulk import ClaimKey, Record, Tie
from qa_engine.importers.sources.git.file_types import extension_of, language_of
from qa_engine.importers.sources.git.memos import FileMemo, memo_of
from qa_engine.importers.sources.owners import Grant, Ownership

Target = str | ClaimKey


class Layout:
    """A package stands beside its folder, and the repository at the folder ""."""

    def __init__(
        self,
        checkout: Checkout,
        repository: Claim,
    ) -> None:
        self.checkout, self.repository = checkout, repository
        self._tag = hashlib.blake2b(clean(checkout.scope).encode(), digest_size=4).hexdigest()
        self.files = dict.fromkeys(map(clean, checkout.tracked))
        self._submodules = {clean(path) for path, (mode, _) in checkout.tree.items() if mode == SUBMODULE}
        self.folders = set(self._submodules)
        for path in (*self.files, *self._submodules):
            while (path := parent_of(path)) and path not in self.folders:
                self.folders.add(path)
        self.packages: dict[str, list[Claim]] = defaultdict(list)
        self.memos: dict[str, FileMemo] = defaultdict(FileMemo)
        self._at_or_above: dict[str, tuple[Target, ...]] = {}

    def add_package(self, folder: str, manifest: str, claim: Claim) -> None:
        self.packages[folder].append(claim)
        self.memos[manifest].packages.append((folder, claim.origin, claim.ref))

    def id_of(self, label: str, name: str) -> str:
        return f"{label.lower()}:{self._tag}:{name}"

    def above(self, path: str) -> tuple[Target, ...]:
        """The folders and packages of today that a change at this path changes, and the repository."""
        folder = path if path in self._submodules else parent_of(path)
        if not self._at_or_above:
            self._at_or_above[""] = self._standing_at("")
        unknown = []
        while folder not in self._at_or_above:
            unknown.append(folder)
            folder = parent_of(folder)
        found = self._at_or_above[folder]
        for folder in reversed(unknown):
            if folder in self.folders:
                found += self._standing_at(folder)
            self._at_or_above[folder] = found
        return found

    def records(self, ownership: Ownership) -> list[Record]:
        """Also states on the packages' claims what contains them, and on the owners' which packages they own."""
        grants = {folder: ownership.grants(folder, is_folder=True) for folder in ("", *self.folders)}
        holders = {folder: {(grant.type, grant.owner.ref) for grant in found} for folder, found in grants.items()}
        records = {}
        for folder in sorted(self.folders):
            above = holders[folder if folder in self.packages else parent_of(folder)]
            records[folder] = self._record("Folder", folder, _owner_ties(grants[folder], above))
        for file in self.files:
            records[file] = self._record("File", file, _owner_ties(ownership.grants(file), holders[parent_of(file)]))
            records[file].properties |= _given(extension=extension_of(file), language=language_of(file))
        for file, text in ownership.texts.items():
            self.memos[file].rules = clean(text)
        for path, record in records.items():
            record.memo = memo_of(self.memos[path]) if path in self.memos else ""
            parent = parent_of(path)
            record.ties += [Tie("CONTAINS", key_of(claim), {}, inward=True) for claim in self._projects_at(parent)]
            if parent:
                records[parent].ties.append(Tie("CONTAINS", record.id, {}))
        for folder, claims in self.packages.items():
            for claim in claims:
                self._place_package(claim, folder, records.get(parent_of(folder)))
                for grant in grants.get(folder, ()):
                    grant.owner.link(grant.type, claim.ref, **grant.properties)
        return list(records.values())

    def _place_package(self, package: Claim, folder: str, parent: Record | None) -> None:
        if parent:
            parent.ties.append(Tie("CONTAINS", key_of(package), {}))
        for container in self._projects_at(parent_of(folder)) if folder else [self.repository]:
            package.link("CONTAINS", container.ref, self.checkout.place(folder), inward=True)

    def _projects_at(self, folder: str) -> list[Claim]:
        return [*([] if folder else [self.repository]), *self.packages.get(folder, ())]

    def _standing_at(self, folder: str) -> tuple[Target, ...]:
        return (*([self.id_of("Folder", folder)] if folder else []), *map(key_of, self._projects_at(folder)))

    def _record(self, label: str, path: str, ties: list[Tie]) -> Record:
        checkout = self.checkout
        properties = {
            # A name cannot be blank, and a path can.
            "name": path if path.strip() else repr(path),
            "path": path,
            "repository": clean(checkout.name),
            "source": clean(checkout.place(path)),
        }
        return Record(self.id_of(label, path), label, properties | _given(url=checkout.url(path)), ties)


def parent_of(path: str) -> str:
    return path.rpartition("/")[0]


def key_of(claim: Claim) -> ClaimKey:
    return claim.origin, claim.ref


def _owner_ties(grants: list[Grant], above: set[tuple[str, str]]) -> list[Tie]:
    return [
        Tie(
            grant.type,
            key_of(grant.owner),
            grant.properties | {"inherited": True} if (grant.type, grant.owner.ref) in above else grant.properties,
            inward=True,
        )
        for grant in grants
    ]


def _given(**properties: Any) -> dict[str, Any]:
    return {name: value for name, value in properties.items() if value}
