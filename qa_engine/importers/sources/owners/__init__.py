"""Who owns and who reviews each path, from a CODEOWNERS file and from OWNERS files."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from qa_engine.importers.checkout import Checkout
from qa_engine.importers.claims import Claim, Findings, Options, reference
from qa_engine.importers.sources.owners.codeowners import LOCATIONS, Codeowners
from qa_engine.importers.sources.owners.grants import Grant, RuleFiles
from qa_engine.importers.sources.owners.owners_files import OwnersFiles

__all__ = ["LOCATIONS", "Grant", "Ownership", "owners_of", "read_codeowners"]


class Ownership:
    """Reads a checkout's rules, and states them and their owners in `findings`."""

    def __init__(self, checkout: Checkout, options: Options, earlier: Mapping[str, str] | None = None) -> None:
        """`earlier` holds the `texts` of the last import."""
        self.findings = Findings(f"codeowners:{checkout.scope}")
        files = RuleFiles(checkout, self.findings, options, earlier or {})
        self._codeowners, self._owners_files = Codeowners(files), OwnersFiles(files)
        self.texts = files.texts
        for grant in self.grants("", is_folder=True):
            grant.owner.link(grant.type, reference("Project", f"repository:{checkout.scope}"), **grant.properties)

    def grants(self, path: str, *, is_folder: bool = False) -> list[Grant]:
        """A folder's are those that a new file directly in it would get. CODEOWNERS comes before OWNERS."""
        owners = self._codeowners.grants(path, is_folder=is_folder)
        owners = owners or self._owners_files.grants("OWNS", path, is_folder=is_folder)
        return owners + self._owners_files.grants("REVIEWS", path, is_folder=is_folder)


def read_codeowners(path: Path, options: Options) -> Findings:
    return Ownership(Checkout(path, options, climb=False), options).findings


def owners_of(checkout: Checkout, findings: Findings, path: str) -> list[tuple[Claim, str]]:
    """A file's owners as claims of `findings`, each with the place of the rule."""
    found = []
    for type_, owner, properties in _ownership_of(checkout).grants(path):
        if type_ == "OWNS":
            copy = replace(owner, origin=findings.origin, links=[], properties=dict(owner.properties))
            found.append((findings.claims.setdefault((findings.origin, owner.ref), copy), properties["source"]))
    return found


@lru_cache(maxsize=1)
def _ownership_of(checkout: Checkout) -> Ownership:
    return Ownership(checkout, Options(tolerant=True))
