"""States an inventory as claims: packages, libraries, languages, and the edges between them.

What no package of this repository provides is claimed as a Library that gives way (`Claim.instead`) to the one package
of the tenant that offers its address. So repositories join in either order, and part again when one is removed.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from qa_engine.importers.claims import BROKEN_FILES, REFERRED_TO, Claim, Findings, clean, reference
from qa_engine.importers.sources.packages.addresses import canonical, in_repository, registry_of, repository_in
from qa_engine.importers.sources.packages.helm import published_by
from qa_engine.importers.sources.packages.model import Inventory, Kind, Package, Place, Requirement
from qa_engine.importers.sources.packages.tree import folder_of, join

_LANGUAGE_ALIASES = {
    "Go": ["Golang"],
    "Node": ["Node.js", "NodeJS"],
    "Java": ["JDK"],
    "Kubernetes": ["k8s"],
    "Rust": ["MSRV"],
}
_KIND_ORDER = {kind: position for position, kind in enumerate(Kind)}


@dataclass(frozen=True)
class Repository:
    scope: str
    name: str
    remote: str  # "host/owner/name", or empty
    url: Callable[[str], str | None]

    def cite(self, place: Place) -> str:
        return f"{self.name}/{place.file}:{place.line}"


def package_key(scope: str, package: Package) -> str:
    return f"package:{package.ecosystem}:{scope}/{package.folder}"


def state_packages(inventory: Inventory, findings: Findings, repository: Repository) -> list[tuple[Package, Claim]]:
    """Each manifest is a part of the source, so one that is broken now keeps what it gave before."""
    origin = findings.origin
    providers = _Providers(inventory.packages, repository)
    stated = []
    in_folder = Counter([*(package.folder for package in inventory.packages), *map(folder_of, inventory.broken)])
    for package in inventory.packages:
        # No one file defines a Terraform module.
        findings.enter(join(package.folder, "*.tf") if package.ecosystem == "terraform" else package.manifest.file)
        claim = _add_package(findings, repository, package)
        if package.folder and in_folder[package.folder] == 1:
            # Documents and decisions refer to the project of their folder by this key.
            claim.keys.append(clean(f"folder:{repository.scope}/{package.folder}"))
        _add_needs(findings, repository, providers, package, claim.properties["name"], claim.keys[0], set())
        stated.append((package, claim))
    linked: set[str] = set()
    # Where roots disagree, the outermost speaks for the repository.
    for root in sorted(inventory.roots, key=lambda root: root.manifest.file.count("/")):
        _add_needs(findings, repository, providers, root, repository.name, f"repository:{repository.scope}", linked)
    for file, reason in sorted(inventory.excluded.items()):
        findings.skip(reason.value, f"{repository.name}/{file}")
    for place in sorted(inventory.unresolved):
        findings.skip("requirements that only running the build would name", repository.cite(place))
    for file, message in sorted(inventory.broken.items()):
        findings.enter(file)
        findings.unread.add(findings.origin)
        is_cited = message.startswith(f"{repository.name}/{file}")
        findings.skip(BROKEN_FILES, message if is_cited else f"{repository.name}/{message}")
    findings.origin = origin
    return stated


def _mark(ecosystem: str, address: str) -> str:
    return clean(f"{registry_of(ecosystem)} package {canonical(ecosystem, address)}")


def _offers(package: Package, repository: Repository) -> list[str]:
    """The addresses under which any repository can require a package."""
    home = repository_in(repository.remote)
    if package.ecosystem == "terraform":
        addresses = [in_repository(home, package.folder)]
    elif package.ecosystem == "helm":
        addresses = [published_by(home.partition("/")[0], package.name)] if home else []
    else:
        addresses = [in_repository(home, package.name), (package.address or package.name) if package.published else ""]
    return [_mark(package.ecosystem, address) for address in addresses if address]


class _Providers:
    """Finds the package of this repository that a requirement means."""

    def __init__(self, packages: list[Package], repository: Repository) -> None:
        self._by_folder = {(registry_of(package.ecosystem), package.folder): package for package in packages}
        self._by_mark: dict[tuple[str | None, str], list[Package]] = defaultdict(list)  # None: from anywhere
        for package in packages:
            for mark in _offers(package, repository):
                self._by_mark[None, mark].append(package)
            if package.workspace is not None:
                self._by_mark[package.workspace, _mark(package.ecosystem, package.address or package.name)].append(
                    package
                )

    def find(self, user: Package, requirement: Requirement) -> Package | None:
        if requirement.folder is not None and (
            found := self._by_folder.get((registry_of(user.ecosystem), requirement.folder))
        ):
            return found
        mark = _mark(user.ecosystem, requirement.address or requirement.name)
        candidates = self._by_mark.get((user.workspace, mark)) or self._by_mark.get((None, mark), [])
        return candidates[0] if len(candidates) == 1 else None


def _add_package(findings: Findings, repository: Repository, package: Package) -> Claim:
    return findings.add(
        "Project",
        package.name or package.folder or repository.name,
        repository.cite(package.manifest),
        keys=[package_key(repository.scope, package)],
        # A Backstage component in the same folder has the first of these too.
        names=[f"package in {repository.scope}/{package.folder}", *_offers(package, repository)],
        kind="package",
        ecosystem=package.ecosystem,
        repository=repository.name,
        path=package.folder,
        manifest=package.manifest.file,
        version=package.version,
        app_version=package.app_version,
        description=package.description,
        license=package.license,
        aliases=package.aliases,
        url=repository.url(package.folder),
    )


def _add_library(findings: Findings, user: Package, requirement: Requirement, source: str, scope: str) -> Claim:
    registry = registry_of(user.ecosystem)
    mark = _mark(user.ecosystem, requirement.address or requirement.name)
    if user.ecosystem == "terraform" and requirement.folder is not None:
        keys = [f"library:{mark} in {scope}"]  # a bare path means nothing in another repository
    elif user.ecosystem == "helm":
        keys = [f"library:{mark}"]
    else:
        keys = [f"library:{mark}", f"library:{_mark(user.ecosystem, requirement.name)}"]
    library = findings.add(
        "Library",
        requirement.name,
        source,
        keys=keys,
        kind=requirement.library_kind,
        ecosystem=registry,
        aliases=[*requirement.aliases],
    )
    library.instead = ("Project", mark)
    return library


def _add_needs(
    findings: Findings,
    repository: Repository,
    providers: _Providers,
    package: Package,
    name: str,
    key: str,
    linked: set[str],
) -> None:
    """Links from the project of this name and key to all that is not yet `linked`. A link belongs to its own file."""
    stated: dict[str, dict[str, Any]] = {}

    def link(type_: str, other: str, source: str, **properties: str) -> None:
        if other in stated and type_ == "DEPENDS_ON" and properties["kind"] != stated[other].get("kind"):
            kinds = stated[other].setdefault("kinds", [stated[other].get("kind")])
            kinds += [properties["kind"]] * (properties["kind"] not in kinds)
        if other not in linked:
            linked.add(other)
            user = findings.add("Project", name, source, keys=[key], rank=REFERRED_TO)
            user.link(type_, other, source, inward=False, **properties)
            stated[other] = user.links[-1].properties

    for requirement in sorted(package.requirements, key=lambda each: (each.inherited, _KIND_ORDER[each.kind])):
        provider = providers.find(package, requirement)
        if provider is package or not (provider or requirement.name):
            continue
        findings.enter(requirement.place.file)
        source = repository.cite(requirement.place)
        if provider:
            other = reference("Project", package_key(repository.scope, provider))
        else:
            other = _add_library(findings, package, requirement, source, repository.scope).ref
        if requirement.kind is Kind.TOOLCHAIN and not provider:
            link("TARGETS", other, source, version=requirement.version)
        elif requirement.kind is Kind.INDIRECT or (requirement.inherited and not provider):
            link("NEEDS_INDIRECTLY", other, source, version=requirement.version)
        else:
            kind = Kind.BUILD if requirement.kind is Kind.TOOLCHAIN else requirement.kind
            link("DEPENDS_ON", other, source, version=requirement.version, kind=kind.value)
    for target in package.targets:
        findings.enter(target.place.file)
        source, aliases = repository.cite(target.place), _LANGUAGE_ALIASES.get(target.language)
        language = findings.add(
            "Library", target.language, source, keys=[f"language:{target.language}"], kind="language", aliases=aliases
        )
        link("TARGETS", language.ref, source, version=target.version)
