"""Gradle builds: which projects a settings file makes, and which scripts speak of each."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from qa_engine.importers.sources.packages.blocks import GRADLE, Statement, outline
from qa_engine.importers.sources.packages.documents import read_toml
from qa_engine.importers.sources.packages.gradle_scripts import Script
from qa_engine.importers.sources.packages.gradle_values import Values
from qa_engine.importers.sources.packages.jvm import interpolate
from qa_engine.importers.sources.packages.model import Excluded, Package, Place
from qa_engine.importers.sources.packages.tree import Tree, folder_of, join, last_part, upwards

_QUOTED = re.compile(r"""["']([^"']*+)["']""")
_SETTING = re.compile(
    r"""(?:rootProject|(?:findP|p)roject\(\s*["']([^"']++)["']\s*\)[?!]*+)\.(name|projectDir)\s*=(.*)"""
)
_PROJECT_BLOCK = re.compile(r"""project\s*\(\s*["']([^"']++)["']\s*\)""")
_APPLIED = re.compile(r"""apply[\s(]*+from\s*[:=][^"']*+["']([^"']++)["']""")
_PLUGIN = re.compile(r"""(?:id|apply[\s(]*+plugin\s*[:=])[\s(]*+["']([\w.-]++)["']""")
_ROOT_FOLDER = re.compile(r"\$\{?(?:rootProject\.)?(?:rootDir|projectDir|settingsDir)\}?/")
# Every project with sources has Java's base plugin, so to ask for it is no condition.
_CONDITION = re.compile(r"(?:if|else|when)\b|plugin\w*\.(?!withType\W+JavaBasePlugin)|afterEvaluate")
_BUILD_LOGIC = re.compile(r"(?:^|/)(?:buildSrc|build-logic)(?:/|$)")


@dataclass
class _Build:
    root: str
    settings: Place | None = None
    folders: dict[str, str] = field(default_factory=dict)  # by project path, such as ":core:data"
    names: dict[str, str] = field(default_factory=dict)  # by project path, where settings change it
    included_at: dict[str, Place] = field(default_factory=dict)  # by project path
    scripts: dict[str, tuple[str, Statement]] = field(default_factory=dict)  # by folder


def read(tree: Tree) -> Iterator[Package]:
    builds: dict[str, _Build] = {}
    for file in tree.manifests(r"settings\.gradle(?:\.kts)?"):
        build = builds[folder_of(file)] = _Build(folder_of(file), Place(file))
        with tree.reading(file):
            _read_settings(build, file, outline(file, tree.text(file), GRADLE))
    for file in tree.manifests(r".+\.gradle(?:\.kts)?"):
        folder = folder_of(file)
        # Large builds name each script for its project.
        if last_part(file).partition(".gradle")[0] in ("build", last_part(folder)):
            root = next((each for each in upwards(folder) if each in builds), folder)
            with tree.reading(file):
                script = outline(file, tree.text(file), GRADLE)
                builds.setdefault(root, _Build(root)).scripts[folder] = file, script
    with_sources = {
        file[: found.start()] for file in tree.files if builds and (found := re.search(r"(?:^|/)src/", file))
    }
    for build in builds.values():
        _add_configured_projects(build, with_sources)
        yield from _Projects(tree, build, with_sources).packages()


def _absolute(path: str) -> str:
    return ":" + path.lstrip(":")


def _read_settings(build: _Build, file: str, settings: Statement) -> None:
    for statement in settings.walk():
        if re.match(r"include\b", statement.text):
            for quoted in _QUOTED.finditer(statement.text):
                if "$" not in (path := _absolute(quoted[1])):
                    build.folders[path] = join(build.root, path[1:].replace(":", "/"))
                    build.included_at[path] = Place(file, statement.line_at(quoted.start()))
        elif (setting := _SETTING.match(statement.text)) and (values := _QUOTED.findall(setting[3])):
            path, value = _absolute(setting[1] or ""), _ROOT_FOLDER.sub("", values[-1])
            if "$" not in path + value and setting[2] == "name":
                build.names[path] = value
            elif "$" not in path + value:
                build.folders[path] = join(build.root, value)


def _add_configured_projects(build: _Build, with_sources: set[str]) -> None:
    """A project that settings find by a loop, and that has no script, shows where the root's script configures it."""
    if build.root not in build.scripts:
        return
    file, script = build.scripts[build.root]
    for statement in script.body:
        if named := _PROJECT_BLOCK.fullmatch(statement.text):
            path = _absolute(named[1])
            folder = join(build.root, path[1:].replace(":", "/"))
            if path not in build.folders and folder in with_sources:
                build.folders[path], build.included_at[path] = folder, Place(file, statement.line)


class _Projects:
    def __init__(self, tree: Tree, build: _Build, with_sources: set[str]) -> None:
        self.tree, self.build, self.with_sources = tree, build, with_sources
        self.paths = {folder: path for path, folder in build.folders.items()} | {build.root: ":"}
        # Settings often find their projects by a loop. Then the folder gives the path.
        for folder in build.scripts:
            self.paths.setdefault(folder, _absolute(folder.removeprefix(build.root).strip("/").replace("/", ":")))
        self._by_path = {path: folder for folder, path in self.paths.items()}
        self._by_spelling: dict[str, list[str]] = defaultdict(list)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for folder, path in self.paths.items():
            self._by_spelling[_spelling(path.rpartition(":")[0] + self._name(folder))].append(folder)
            self._by_name[_spelling(self._name(folder))].append(folder)
        # A convention plugin is a script too, and its file's name is its id.
        self._conventions = {
            last_part(file).rpartition(".gradle")[0]: file
            for file in tree.manifests(r".+\.gradle(?:\.kts)?")
            if "/src/main/" in file and build.root in upwards(file)
        }
        self._outlines: dict[str, Statement] = {}
        self.values = self._shared_values()

    def packages(self) -> Iterator[Package]:
        blocks = self._blocks()
        for folder, path in self.paths.items():
            is_broken = any(join(folder, name) in self.tree.broken for name in ("build.gradle", "build.gradle.kts"))
            if not is_broken and (folder in self.build.scripts or folder in self.with_sources):
                yield self._package(folder, path, blocks[folder])

    def find(self, path: str) -> str | None:
        if path in self._by_path:
            return self._by_path[path]
        folders = self._by_spelling.get(_spelling(path)) or self._by_name.get(_spelling(path), [])
        return folders[0] if len(folders) == 1 else None

    def _name(self, folder: str) -> str:
        path = self.paths[folder]
        return self.build.names.get(path) or path.rpartition(":")[2] or last_part(folder)

    def _shared_values(self) -> Values:
        values, root = Values(), self.build.root
        catalogs = [
            file for file in self.tree.manifests(r".+\.versions\.toml") if file.startswith(join(root, "gradle") + "/")
        ]
        for file in catalogs or filter(None, [self.tree.nearest(root, "gradle/libs.versions.toml")]):
            with self.tree.reading(file):
                values.add_catalog(last_part(file).partition(".")[0], read_toml(self.tree, file))
        for file in self.tree.manifests(r"(?:Dep(?:endencie)?s|Lib(?:rarie)?s|Versions)\.kt"):
            if file.startswith(join(root, "buildSrc") + "/"):
                with self.tree.reading(file):
                    values.add_script(outline(file, self.tree.text(file), GRADLE))
        self._add_own_values(values, root)
        values.texts.pop("description", None)
        return values

    def _add_own_values(self, values: Values, folder: str) -> None:
        if (properties := join(folder, "gradle.properties")) in self.tree.files:
            with self.tree.reading(properties):
                values.add_properties(self.tree.text(properties))
        for _, script in reversed(self._scripts(folder)):
            values.add_script(script)

    def _scripts(self, folder: str) -> list[tuple[str, Statement]]:
        """A project's script, then the scripts and convention plugins that it applies."""
        scripts = [self.build.scripts[folder]] if folder in self.build.scripts else []
        seen = {file for file, _ in scripts}
        for _, script in scripts:
            for file in self._applied_by(script, folder):
                if file in self.tree.files and file not in seen:
                    seen.add(file)
                    with self.tree.reading(file):
                        if file not in self._outlines:
                            self._outlines[file] = _unconditional(outline(file, self.tree.text(file), GRADLE))
                        scripts.append((file, self._outlines[file]))
        return scripts

    def _applied_by(self, script: Statement, folder: str) -> Iterator[str]:
        for top in script.body:
            for statement in top.body if top.text in ("buildscript", "plugins") else [top]:
                if found := _APPLIED.match(statement.text):
                    path = _ROOT_FOLDER.sub("", found[1])
                    yield join(self.build.root if "root" in statement.text else folder, path)
                elif found := _PLUGIN.match(statement.text):
                    yield self._conventions.get(found[1], "")

    def _blocks(self) -> dict[str, list[tuple[str, Statement]]]:
        """For each project, its own scripts and then the blocks of other scripts that configure it."""
        blocks = {folder: self._scripts(folder) for folder in self.paths}
        for folder, (file, script) in self.build.scripts.items():
            for statement in script.body:
                if statement.text in ("subprojects", "allprojects"):
                    for other in self.paths:
                        if folder in upwards(other) and (other != folder or statement.text == "allprojects"):
                            blocks[other].append((file, _unconditional(statement)))
                elif (named := _PROJECT_BLOCK.fullmatch(statement.text)) and (found := self.find(named[1])) is not None:
                    blocks[found].insert(0, (file, statement))
        return blocks

    def _package(self, folder: str, path: str, blocks: list[tuple[str, Statement]]) -> Package:
        build, values, name = self.build, self.values.copy(), self._name(folder)
        self._add_own_values(values, folder)

        def setting(*keys: str) -> str:
            value = interpolate(next((values.texts[key] for key in keys if key in values.texts), ""), values.texts)
            return "" if "$" in value else value

        manifest = (
            Place(build.scripts[folder][0]) if folder in build.scripts else build.included_at.get(path, build.settings)
        )
        group, artifact = setting("group", "GROUP"), setting("POM_ARTIFACT_ID")
        address = f"{group}:{artifact or name}" if group else ""
        is_unique = len(self._by_name[_spelling(name)]) == 1
        package = Package(
            "gradle",
            folder,
            build.names.get(path, folder),
            manifest or Place(folder),
            version=setting("version", "VERSION_NAME"),
            description=setting("description", "POM_DESCRIPTION"),
            aliases=[address, path.removeprefix(":"), name if is_unique else "", artifact],
            address=address,
            published=bool(group),
            workspace=build.root if path in build.included_at else None,
        )
        for file, block in blocks:
            script = Script(file, values, self.find, self.tree.unresolved)
            is_own = file == package.manifest.file or _PROJECT_BLOCK.fullmatch(block.text) is not None
            package.requirements += (replace(each, inherited=not is_own) for each in script.requirements(block))
            package.targets += script.targets(block)
        if _BUILD_LOGIC.search(folder) or (path == ":" and len(self.paths) > 1 and folder not in self.with_sources):
            package.excluded = Excluded.ROOT
        return package


def _spelling(path: str) -> str:
    """The same for the path ":core:data-test" and the accessor "core.dataTest"."""
    return re.sub(r"[-_.:]", "", path).lower()


def _unconditional(shared: Statement) -> Statement:
    """In a block that many projects share, only running a condition would tell which of them it holds for."""
    body = [each for each in shared.body if not _CONDITION.match(each.text)]
    return Statement(shared.text, shared.line, [_unconditional(each) for each in body])
