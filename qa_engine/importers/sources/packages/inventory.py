"""Reads every ecosystem's manifests, and decides which of them are packages."""

import re
from collections.abc import Callable, Iterable

from qa_engine.importers.sources.packages import cargo, go, gradle, helm, maven, npm, python, terraform
from qa_engine.importers.sources.packages.model import Excluded, Inventory, Package
from qa_engine.importers.sources.packages.tree import Tree, folder_of

_READERS = (npm.read, go.read, python.read, cargo.read, maven.read, gradle.read, helm.read, terraform.read)

_PLACEHOLDER = re.compile(r"\{\{|\$\{|<%|^__\w+__$|^[A-Z]+_NAME$")
_TEMPLATES = re.compile(r"(?:^|/)_*(?:templates?|skeletons?|boilerplates?)_*(?:/|$)")
# Not for infrastructure, where a "launch-template" is a thing to deploy.
_NAMED_TEMPLATE = re.compile(r"[-_]templates?(?:/|$)|(?:^|/)templates?[-_]")
_TESTS = re.compile(r"(?:^|/)(?:(?:integration|e2e|unit|smoke)[-_]?)?(?:tests?|testsuite|spec|e2e)(?:/|$)")
_STAGES = re.compile(r"(?:^|/)(?:prod|production|staging|dev|development)(?:/|$)")
_EXAMPLES = re.compile(r"(?:^|/)(?:examples?|samples?|demos?|playgrounds?|bench(?:es|marks?)?|docs?|tests?)(?:/|$)")


def read_packages(files: Iterable[str], read: Callable[[str], bytes], extracts: dict[str, str]) -> Inventory:
    """`files` are the tracked paths. `read` gives one's content, or raises InputError.

    `extracts` holds what an earlier call made of the files that have not changed since, and gains the others'.
    """
    tree = Tree(files, read, extracts)
    found = [package for reader in _READERS for package in reader(tree)]
    inventory = Inventory(excluded=tree.excluded, unresolved=tree.unresolved)
    needed = _needed(found)
    for package in found:
        is_listed = package.workspace is not None and not _suspected(package.workspace, package.ecosystem)
        if not is_listed and (package.ecosystem, package.folder) not in needed:
            package.excluded = _suspected(package.folder, package.ecosystem) or package.excluded
        package.excluded = package.excluded or _excluded_by_name(package)
        if package.excluded:
            inventory.excluded[package.manifest.file] = package.excluded
        if package.excluded is Excluded.ROOT:
            inventory.roots.append(package)
        elif not package.excluded:
            package.published = package.published and _may_be_published(package)
            inventory.packages.append(package)
    for file, message in tree.broken.items():
        # A template or a fixture is often not valid, and on purpose.
        if reason := _suspected(folder_of(file), ""):
            inventory.excluded[file] = reason
        else:
            inventory.broken[file] = message
    return inventory


def _needed(found: list[Package]) -> set[tuple[str, str | None]]:
    """By ecosystem and folder, the packages that count although their folders look like those of tests."""
    # What a real package builds on is real, whatever its folder is called.
    needed = {
        (package.ecosystem, requirement.folder)
        for package in found
        if not _suspected(package.folder, package.ecosystem)
        for requirement in package.requirements
    }
    # Beside a "production" folder, "test" is an environment.
    staged = {package.folder[: stage.start()] for package in found if (stage := _STAGES.search(package.folder))}
    needed |= {
        ("terraform", package.folder)
        for package in found
        if (tests := _TESTS.search(package.folder)) and package.folder[: tests.start()] in staged
    }
    return needed


def _suspected(folder: str, ecosystem: str) -> Excluded | None:
    if ecosystem == "go":
        return None  # Go keeps its fixtures in testdata/, and a module of tests is a module
    if _TEMPLATES.search(folder) or (ecosystem not in ("terraform", "helm") and _NAMED_TEMPLATE.search(folder)):
        return Excluded.TEMPLATE
    # A suite of tests may be a package itself, but the manifests within it are what it tests with.
    return Excluded.FIXTURE if _TESTS.search(folder if ecosystem == "terraform" else folder_of(folder)) else None


def _excluded_by_name(package: Package) -> Excluded | None:
    if _PLACEHOLDER.search(package.name):
        return Excluded.TEMPLATE
    if package.name or package.ecosystem in ("terraform", "gradle"):  # these go by their folders
        return None
    if not package.folder:
        return Excluded.ROOT
    return None if package.requirements else Excluded.STUB


def _may_be_published(package: Package) -> bool:
    """An example is often named for the library that it shows, and is not that library."""
    if package.ecosystem in ("go", "maven", "gradle"):
        return bool(package.name)  # their names say whose they are
    requires_itself = package.workspace is None and any(each.name == package.name for each in package.requirements)
    return bool(package.name) and not requires_itself and not _EXAMPLES.search(folder_of(package.folder))
