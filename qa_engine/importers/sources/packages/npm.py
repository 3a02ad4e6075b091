"""package.json, with the workspaces of npm, Yarn, pnpm, Bun and Lerna, and their catalogs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from qa_engine.importers.sources.packages.addresses import in_repository, repository_in
from qa_engine.importers.sources.packages.documents import Document, read_json, read_yaml
from qa_engine.importers.sources.packages.model import Excluded, Kind, Package, Place, Requirement, Target
from qa_engine.importers.sources.packages.tree import Tree, folder_of, is_listed, join, upwards
from qa_engine.importers.structured import list_in, text_in, value_in

_SECTIONS = {
    "dependencies": Kind.RUNTIME,
    "peerDependencies": Kind.PEER,
    "optionalDependencies": Kind.OPTIONAL,
    "devDependencies": Kind.DEVELOPMENT,
}
_ALIAS = re.compile(r"npm:((?:@[^/@]+/)?[a-zA-Z][^@]*)(?:@(.*))?|workspace:((?:@[^/@]+/)?[a-zA-Z][^@]*)@(.*)")
_PATH = re.compile(r"(?:file|link|portal):(.*)|(?:workspace:)?(\.\.?/.*)")
_FORGE_SHORTHAND = re.compile(r"(?:github:|gitlab:|bitbucket:)?([\w.-]+/[\w.-]+)(?:#.*)?")


@dataclass
class _Workspace:
    members: list[str] = field(default_factory=list)
    catalogs: dict[str, Any] = field(default_factory=dict)

    def add_catalogs(self, settings: Any) -> None:
        if isinstance(named := value_in(settings, "catalogs"), dict):
            self.catalogs |= named
        if default := value_in(settings, "catalog"):
            self.catalogs["default"] = default


def read(tree: Tree) -> Iterator[Package]:
    workspaces: dict[str, _Workspace] = {}
    for file in tree.manifests(r"pnpm-workspace\.yaml|\.yarnrc\.yml|lerna\.json"):
        with tree.reading(file):
            settings = read_json(tree, file).data if file.endswith(".json") else read_yaml(tree, file)
            workspace = workspaces.setdefault(folder_of(file), _Workspace())
            workspace.members += map(text_in, list_in(settings, "packages"))
            workspace.add_catalogs(settings)
    for file in tree.manifests(r"package\.json"):
        with tree.reading(file):
            manifest = read_json(tree, file)
            own = workspaces.setdefault(folder_of(file), _Workspace())
            own.members += manifest.strings("workspaces") + manifest.strings("workspaces", "packages")
            own.add_catalogs(manifest.data)
            own.add_catalogs(manifest.table("workspaces"))
            yield _package(tree, manifest, workspaces)


def _requirements(manifest: Document, catalogs: dict[str, Any]) -> Iterator[Requirement]:
    for section, kind in _SECTIONS.items():
        for required, written in manifest.table(section).items():
            version = text_in(written)
            if version.startswith("catalog:"):
                version = text_in(catalogs, version.removeprefix("catalog:") or "default", required) or version
            if not required.startswith("//"):  # the custom for a comment
                yield _requirement(required, version, kind, manifest.place(section, required))


def _package(tree: Tree, manifest: Document, workspaces: dict[str, _Workspace]) -> Package:
    folder, name = folder_of(manifest.file), manifest.text("name")
    above = {root: workspaces[root] for root in upwards(folder) if root in workspaces}
    catalogs = next((each.catalogs for each in above.values() if each.catalogs), {})
    package = Package(
        "npm",
        folder,
        name,
        manifest.place("name"),
        version=manifest.text("version"),
        description=manifest.text("description"),
        license=manifest.text("license") or manifest.text("license", "type"),
        aliases=[name.partition("/")[2]],
        published=manifest.data.get("private") not in (True, "true"),
        workspace=next((root for root, each in above.items() if is_listed(folder, root, each.members)), None),
    )
    package.requirements += _requirements(manifest, catalogs)
    package.targets += _targets(tree, manifest)
    if any(join(folder, member) != folder for member in workspaces[folder].members):
        package.workspace = folder
        if not name or not package.published:
            package.excluded = Excluded.ROOT
    elif not package.requirements and not package.version and package.workspace is None and folder:
        # Such a file only points a bundler at an entry point, or sets the module type of its folder.
        package.excluded = None if name and "scripts" in manifest.data else Excluded.STUB
    return package


def _requirement(name: str, version: str, kind: Kind, place: Place) -> Requirement:
    if alias := _ALIAS.fullmatch(version):
        return Requirement(alias[1] or alias[3], alias[2] or alias[4] or "", kind, place, aliases=(name,))
    if path := _PATH.fullmatch(version):
        return Requirement(name, version, kind, place, folder=join(folder_of(place.file), path[1] or path[2] or ""))
    shorthand = _FORGE_SHORTHAND.fullmatch(version)
    repository = shorthand[1].lower() if shorthand else repository_in(version)
    return Requirement(name, version, kind, place, address=in_repository(repository, name))


def _targets(tree: Tree, manifest: Document) -> Iterator[Target]:
    for keys in (("engines", "node"), ("volta", "node")):
        if version := manifest.text(*keys):
            yield Target("Node", version, manifest.place(*keys))
    for name in (".nvmrc", ".node-version"):
        if (file := join(folder_of(manifest.file), name)) in tree.files:
            with tree.reading(file):
                if pinned := re.match(r"[\w./*-]+", tree.text(file).strip()):
                    yield Target("Node", pinned[0].removeprefix("v"), Place(file))
