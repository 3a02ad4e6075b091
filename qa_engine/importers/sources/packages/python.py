"""Python projects: pyproject.toml (PEP 621, dependency groups, Poetry, PDM, uv), setup files and requirement lists."""

from collections.abc import Iterator
from dataclasses import replace

from qa_engine.importers.sources.packages.addresses import canonical, in_repository, repository_in
from qa_engine.importers.sources.packages.documents import Document, Keys, read_toml
from qa_engine.importers.sources.packages.model import Excluded, Kind, Package, Place, Requirement, Target
from qa_engine.importers.sources.packages.pip import kind_of_group, parse_requirement, read_requirements
from qa_engine.importers.sources.packages.setup_files import read_setup_cfg, read_setup_py, version_in
from qa_engine.importers.sources.packages.tree import Tree, folder_of, is_listed, join, last_part, upwards
from qa_engine.importers.structured import list_in, text_in, value_in

_POETRY = ("tool", "poetry")
_UV = ("tool", "uv")
_HATCH_HOOKS = ("tool", "hatch", "metadata", "hooks")
_GROUPS = (
    (("project", "optional-dependencies"), Kind.OPTIONAL),
    (("dependency-groups",), Kind.DEVELOPMENT),
    (("tool", "pdm", "dev-dependencies"), Kind.DEVELOPMENT),
)
_LISTS = (
    (("project", "dependencies"), Kind.RUNTIME),
    ((*_UV, "dev-dependencies"), Kind.DEVELOPMENT),
    (("build-system", "requires"), Kind.TOOLCHAIN),
)
_SIDE_FOLDERS = ("requirements", "doc", "docs", "test", "tests")


def read(tree: Tree) -> Iterator[Package]:
    packages: dict[str, Package] = {}
    workspaces: dict[str, Document] = {}
    for file in tree.manifests(r"pyproject\.toml"):
        with tree.reading(file):
            manifest = read_toml(tree, file)
            if manifest.table(*_UV, "workspace"):
                workspaces[folder_of(file)] = manifest
            packages[folder_of(file)] = _project(tree, manifest, workspaces)
    for file in tree.manifests(r"setup\.cfg") + tree.manifests(r"setup\.py"):
        folder = folder_of(file)
        package = packages.get(folder) or Package("python", folder, "", Place(file))
        with tree.reading(file):
            if (read_setup_cfg if file.endswith(".cfg") else read_setup_py)(tree, file, package):
                packages[folder] = package
    yield from _loose_requirements(tree, packages)
    for package in packages.values():
        if not package.name and package.manifest.file.endswith(".toml") and _only_builds(package):
            package.requirements.clear()  # settings for tools
        yield package


def _only_builds(package: Package) -> bool:
    return all(requirement.kind is Kind.TOOLCHAIN for requirement in package.requirements)


def _project(tree: Tree, manifest: Document, workspaces: dict[str, Document]) -> Package:
    folder = folder_of(manifest.file)

    def setting(key: str) -> str:
        return manifest.text("project", key) or manifest.text(*_POETRY, key)

    is_virtual = False in (value_in(manifest.data, *_UV, "package"), value_in(manifest.data, *_POETRY, "package-mode"))
    is_private = any(each.startswith("Private ::") for each in manifest.strings("project", "classifiers"))
    package = Package(
        "python",
        folder,
        setting("name"),
        manifest.place("project", "name") if "project" in manifest.data else manifest.place(*_POETRY, "name"),
        version=setting("version") or _dynamic_version(tree, manifest),
        description=setting("description"),
        license=setting("license") or manifest.text("project", "license", "text"),
        requirements=list(_requirements(tree, manifest)),
        published=not is_virtual and not is_private,
    )
    for keys in (("project", "requires-python"), (*_POETRY, "dependencies", "python")):
        if version := manifest.text(*keys):
            package.targets.append(Target("Python", version, manifest.place(*keys)))
    root = next((each for each in upwards(folder) if each in workspaces), None)
    if root is not None and (root == folder or is_listed(folder, root, _members(workspaces[root]))):
        package.workspace = root
        _apply_sources(package, workspaces[root])
    _apply_sources(package, manifest)
    # uv installs no project that lacks a build system.
    if root == folder and (not package.published or "build-system" not in manifest.data):
        package.excluded = Excluded.ROOT
    return package


def _members(workspace: Document) -> list[str]:
    left_out = [f"!{each}" for each in workspace.strings(*_UV, "workspace", "exclude")]
    return workspace.strings(*_UV, "workspace", "members") + left_out


def _dynamic_version(tree: Tree, manifest: Document) -> str:
    keys = ("tool", "setuptools", "dynamic", "version")
    files = manifest.strings(*keys, "file")
    files += [path for tool in ("hatch", "pdm") for path in manifest.strings("tool", tool, "version", "path")]
    return version_in(
        tree, folder_of(manifest.file), file=next(iter(files), ""), attribute=manifest.text(*keys, "attr")
    )


def _requirements(tree: Tree, manifest: Document) -> Iterator[Requirement]:
    lists: list[tuple[Keys, Kind]] = list(_LISTS)
    groups: list[tuple[Keys, Kind]] = list(_GROUPS)
    for hook in manifest.table(*_HATCH_HOOKS):
        lists.append(((*_HATCH_HOOKS, hook, "dependencies"), Kind.RUNTIME))
        groups.append(((*_HATCH_HOOKS, hook, "optional-dependencies"), Kind.OPTIONAL))
    lists += [((*keys, name), kind_of_group(name, kind)) for keys, kind in groups for name in manifest.table(*keys)]
    for keys, kind in lists:
        for written in manifest.strings(*keys):
            yield from parse_requirement(written, kind, manifest.place(*keys, written))
    for name in manifest.strings("tool", "setuptools", "dynamic", "dependencies", "file"):
        if (file := join(folder_of(manifest.file), name)) in tree.files:
            yield from read_requirements(tree, file, Kind.RUNTIME)
    yield from _table(manifest, (*_POETRY, "dependencies"), Kind.RUNTIME)
    yield from _table(manifest, (*_POETRY, "dev-dependencies"), Kind.DEVELOPMENT)
    for name in manifest.table(*_POETRY, "group"):
        yield from _table(manifest, (*_POETRY, "group", name, "dependencies"), kind_of_group(name, Kind.DEVELOPMENT))


def _table(manifest: Document, keys: Keys, kind: Kind) -> Iterator[Requirement]:
    """Requirements as Poetry and Pipenv write them: a version, a table, or a list of tables for each name."""
    for name, written in manifest.table(*keys).items():
        entry = next(iter(list_in(written)), None)
        is_optional = kind is Kind.RUNTIME and value_in(entry, "optional") is True
        version = text_in(entry) or text_in(entry, "version")
        if name != "python":
            requirement = Requirement(
                name, version, Kind.OPTIONAL if is_optional else kind, manifest.place(*keys, name)
            )
            yield _with_source(requirement, entry, manifest)


def _apply_sources(package: Package, manifest: Document) -> None:
    sources = {canonical("python", name): list_in(each) for name, each in manifest.table(*_UV, "sources").items()}
    for at, requirement in enumerate(package.requirements):
        for source in sources.get(canonical("python", requirement.name), [])[:1]:
            package.requirements[at] = _with_source(requirement, source, manifest)


def _with_source(requirement: Requirement, source: object, manifest: Document) -> Requirement:
    if path := text_in(source, "path"):
        return replace(requirement, folder=join(folder_of(manifest.file), path))
    return replace(requirement, address=in_repository(repository_in(text_in(source, "git")), requirement.name))


def _loose_requirements(tree: Tree, packages: dict[str, Package]) -> Iterator[Package]:
    """Gives each list of requirements to the project that it lies with. The rest count for the repository."""
    files = tree.manifests(r"Pipfile|(?:.*[-_.])?requirements(?:[-_.].*)?\.(?:txt|in)")
    files += tree.manifests(r".*\.(?:txt|in)", inside="requirements")
    # A project that names its dependencies keeps such files to pin an environment, unless their names say otherwise.
    self_contained = {
        folder
        for folder, package in packages.items()
        if any(each.kind is Kind.RUNTIME for each in package.requirements)
    }
    for file in dict.fromkeys(files):
        folder = folder_of(file)
        while folder not in packages and last_part(folder) in _SIDE_FOLDERS:
            folder = folder_of(folder)
        kind = kind_of_group(file.removeprefix(folder), Kind.INDIRECT if folder in self_contained else Kind.RUNTIME)
        owner = packages.get(folder)
        if not owner or not (owner.name or owner.manifest.file.endswith(".py")):
            owner = Package("python", folder, "", Place(file), excluded=Excluded.ROOT)
        with tree.reading(file):
            if last_part(file) == "Pipfile":
                _read_pipfile(read_toml(tree, file), owner)
            else:
                listed = read_requirements(tree, file, kind)
                # pip needs the path of every local project in an environment, so a path shows no direct need.
                owner.requirements += [each for each in listed if each.name or folder not in self_contained]
            if owner is not packages.get(folder):
                yield owner


def _read_pipfile(pipfile: Document, package: Package) -> None:
    package.requirements += _table(pipfile, ("packages",), Kind.RUNTIME)
    package.requirements += _table(pipfile, ("dev-packages",), Kind.DEVELOPMENT)
    if version := pipfile.text("requires", "python_version"):
        package.targets.append(Target("Python", version, pipfile.place("requires", "python_version")))
