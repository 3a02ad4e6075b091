"""Cargo.toml, with what a member inherits from its workspace."""

import re
from collections.abc import Iterator
from typing import Any

from qa_engine.importers.sources.packages.addresses import in_repository, repository_in
from qa_engine.importers.sources.packages.documents import Document, Keys, read_toml
from qa_engine.importers.sources.packages.model import Excluded, Kind, Package, Place, Requirement, Target
from qa_engine.importers.sources.packages.tree import Tree, folder_of, is_listed, join, upwards
from qa_engine.importers.structured import text_in, value_in

_SECTIONS = {
    "dependencies": Kind.RUNTIME,
    "dev-dependencies": Kind.DEVELOPMENT,
    "dev_dependencies": Kind.DEVELOPMENT,
    "build-dependencies": Kind.BUILD,
    "build_dependencies": Kind.BUILD,
}


def read(tree: Tree) -> Iterator[Package]:
    manifests: dict[str, Document] = {}
    for file in tree.manifests(r"Cargo\.toml"):
        with tree.reading(file):
            manifests[folder_of(file)] = read_toml(tree, file)
    for folder, manifest in manifests.items():
        named = manifest.text("package", "workspace")
        above = (manifests[each] for each in ([join(folder, named)] if named else upwards(folder)) if each in manifests)
        package = _crate(manifest, next((each for each in above if "workspace" in each.data), manifest))
        for name in ("rust-toolchain.toml", "rust-toolchain"):
            if (toolchain := join(folder, name)) in tree.files:
                with tree.reading(toolchain):
                    package.targets += _pinned(tree, toolchain)
        yield package


def _pinned(tree: Tree, file: str) -> Iterator[Target]:
    """The older form of the file is a channel alone."""
    if re.fullmatch(r"[\w.-]+", channel := tree.text(file).strip()):
        yield Target("Rust", channel, Place(file))
    elif channel := (pinned := read_toml(tree, file)).text("toolchain", "channel"):
        yield Target("Rust", channel, pinned.place("toolchain", "channel"))


def _crate(manifest: Document, workspace: Document) -> Package:
    folder, root = folder_of(manifest.file), folder_of(workspace.file)
    is_virtual = "package" not in manifest.data and "workspace" in manifest.data

    def holder(key: str) -> tuple[Document, Keys]:
        if is_virtual or value_in(manifest.data, "package", key, "workspace") is True:
            return workspace, ("workspace", "package", key)
        return manifest, ("package", key)

    def setting(key: str) -> Any:
        document, keys = holder(key)
        return value_in(document.data, *keys)

    members = workspace.strings("workspace", "members") + [
        f"!{each}" for each in workspace.strings("workspace", "exclude")
    ]
    package = Package(
        "cargo",
        folder,
        manifest.text("package", "name"),
        manifest.place("package", "name"),
        version=text_in(setting("version")),
        description=text_in(setting("description")),
        license=text_in(setting("license")),
        published=setting("publish") not in (False, []),
        workspace=root if is_listed(folder, root, members) else None,
        excluded=Excluded.ROOT if is_virtual else None,
    )
    if version := text_in(setting("rust-version")):
        document, keys = holder("rust-version")
        package.targets.append(Target("Rust", version, document.place(*keys)))
    for scope in [(), *(("target", platform) for platform in manifest.table("target"))]:
        for section, kind in _SECTIONS.items():
            for name in manifest.table(*scope, section):
                package.requirements.append(_requirement(manifest, workspace, (*scope, section, name), kind))
    return package


def _requirement(manifest: Document, workspace: Document, keys: Keys, kind: Kind) -> Requirement:
    called, entry, base = keys[-1], value_in(manifest.data, *keys), manifest
    if kind is Kind.RUNTIME and value_in(entry, "optional") is True:
        kind = Kind.OPTIONAL
    if value_in(entry, "workspace") is True:
        entry, base = value_in(workspace.data, "workspace", "dependencies", called), workspace
    name, path = text_in(entry, "package") or called, text_in(entry, "path")
    versions = (text_in(entry), *(text_in(entry, key) for key in ("version", "tag", "rev", "branch")))
    return Requirement(
        name,
        next(filter(None, versions), ""),
        kind,
        manifest.place(*keys),
        folder=join(folder_of(base.file), path) if path else None,
        address=in_repository(repository_in(text_in(entry, "git")), name),
    )
