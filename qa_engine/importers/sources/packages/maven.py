"""pom.xml, with what it inherits from the parents and bills of materials that lie in the same repository."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from xml.parsers import expat

from qa_engine.errors import InputError
from qa_engine.importers.sources.packages.jvm import interpolate, library
from qa_engine.importers.sources.packages.model import Kind, Package, Place, Target
from qa_engine.importers.sources.packages.tree import Tree, folder_of, join, upwards

DEEPEST_XML = 100
MOST_PARENTS = 50

_SCOPES = {"test": Kind.TEST, "provided": Kind.BUILD}
_JAVA_PROPERTIES = ("maven.compiler.release", "maven.compiler.source", "maven.compiler.target", "java.version")


@dataclass(eq=False)
class _Element:
    tag: str
    place: Place
    pieces: list[str] = field(default_factory=list)
    children: list["_Element"] = field(default_factory=list)

    def all(self, path: str) -> list["_Element"]:
        found = [self]
        for tag in path.split("/"):
            found = [child for each in found for child in each.children if tag in (child.tag, "*")]
        return found

    def text(self, path: str = "") -> str:
        return next(("".join(each.pieces).strip() for each in (self.all(path) if path else [self])), "")


def _parse(file: str, text: str) -> _Element:
    parser = expat.ParserCreate()
    parser.UseForeignDTD(True)  # Maven knows HTML's entities. With this they are passed over, and nothing is fetched.
    stack = [_Element("", Place(file))]

    def start(tag: str, _attributes: object) -> None:
        if len(stack) > DEEPEST_XML:
            raise InputError(
                f"{file}, line {parser.CurrentLineNumber}: XML is nested past the limit of {DEEPEST_XML} levels."
            )
        stack.append(_Element(tag, Place(file, parser.CurrentLineNumber)))
        stack[-2].children.append(stack[-1])

    def refuse_entity(*_declaration: object) -> None:
        raise InputError(f"{file}, line {parser.CurrentLineNumber}: a manifest may not declare XML entities.")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _tag: stack.pop()
    parser.CharacterDataHandler = lambda data: stack[-1].pieces.append(data)
    parser.EntityDeclHandler = refuse_entity
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise InputError(
            f"{file}, line {error.lineno}: this is not valid XML ({expat.ErrorString(error.code)})."
        ) from None
    if not (projects := stack[0].all("project")):
        raise InputError(f"{file}, line 1: a POM's outermost element is <project>.")
    return projects[0]


class _Project:
    """A POM and its parents, the nearest first."""

    def __init__(self, lineage: list[_Element]) -> None:
        self.lineage = lineage
        self.pom = lineage[0]
        self.declared = {each.tag: each for pom in reversed(lineage) for each in pom.all("properties/*")}
        self.properties = {name: each.text() for name, each in self.declared.items()}
        for key in ("groupId", "artifactId", "version"):
            inherited = self.pom.text(f"parent/{key}") or self.inherited(key)
            for prefix in ("project.", "pom.", ""):
                self.properties.setdefault(f"{prefix}{key}", self.pom.text(key) or inherited)
                self.properties.setdefault(f"{prefix}parent.{key}", inherited)
        self.name = self.fill("${project.groupId}:${project.artifactId}")

    def fill(self, text: str) -> str:
        return interpolate(text, self.properties)

    def inherited(self, path: str) -> str:
        return next(filter(None, (pom.text(path) for pom in self.lineage)), "")

    def all(self, path: str) -> list[_Element]:
        return [each for pom in self.lineage for each in pom.all(path)]

    def name_of(self, entry: _Element) -> str:
        return self.fill(_coordinates(entry))


def _coordinates(entry: _Element) -> str:
    return f"{entry.text('groupId') or entry.text('parent/groupId')}:{entry.text('artifactId')}"


def read(tree: Tree) -> Iterator[Package]:
    poms: dict[str, _Element] = {}
    for file in tree.manifests(r"pom\.xml"):
        with tree.reading(file):
            poms[folder_of(file)] = _parse(file, tree.text(file))
    by_name = {_coordinates(pom): pom for pom in reversed(poms.values())}
    projects = {folder: _Project(_lineage(pom, poms, by_name)) for folder, pom in poms.items()}
    named = {project.name: project for project in reversed(projects.values())}
    reactors: dict[str, str] = {}  # the outermost aggregator of each module
    for folder, pom in poms.items():
        for path in ("modules/module", "profiles/profile/modules/module", "subprojects/subproject"):
            for module in pom.all(path):
                reactors.setdefault(
                    join(folder, module.text().removesuffix("pom.xml")), reactors.setdefault(folder, folder)
                )
    for folder, project in projects.items():
        package = _package(project, named)
        package.workspace = reactors.get(folder)
        yield package


def _lineage(pom: _Element, poms: dict[str, _Element], by_name: dict[str, _Element]) -> list[_Element]:
    lineage = [pom]
    while (parents := lineage[-1].all("parent")) and len(lineage) < MOST_PARENTS:
        wanted, folder = _coordinates(parents[0]), folder_of(lineage[-1].place.file)
        relative = join(folder, parents[0].text("relativePath").removesuffix("pom.xml") or "..")
        near = (poms[each] for each in (relative, *upwards(folder)) if each in poms)
        # Since Maven 4, an empty <parent/> means the POM at the relative path.
        parent = next((each for each in near if wanted in (":", _coordinates(each))), by_name.get(wanted))
        if parent is None or parent in lineage:
            break
        lineage.append(parent)
    return lineage


def _package(project: _Project, named: dict[str, _Project]) -> Package:
    pom = project.pom
    artifact, own_version = project.fill(pom.text("artifactId")), project.fill("${project.version}")
    package = Package(
        "maven",
        folder_of(pom.place.file),
        project.name.lstrip(":") if artifact else "",
        next(iter(pom.all("artifactId")), pom).place,
        version="" if "$" in own_version else own_version,
        description=project.fill(pom.text("description")),
        license=project.inherited("licenses/license/name"),
        aliases=[artifact],
        targets=list(_targets(project))[:1],
    )
    managed = _managed(project, named)
    entries = [(each, False) for each in project.all("dependencies/dependency")]
    entries += [(each, True) for each in pom.all("profiles/profile/dependencies/dependency")]
    for entry, in_profile in entries:
        name = project.name_of(entry)
        version, scope = managed.get(name, ("", ""))
        kind = Kind.OPTIONAL if in_profile or entry.text("optional") == "true" else Kind.RUNTIME
        kind = _SCOPES.get(project.fill(entry.text("scope")) or scope, kind)
        for requirement in library(name, project.fill(entry.text("version")) or version, kind, entry.place):
            package.requirements.append(replace(requirement, inherited=entry.place.file != pom.place.file))
    # A parent in this repository is part of the build, not something that the package requires.
    foreign = [each for each in pom.all("parent") if len(project.lineage) == 1]
    for entry in [*foreign, *_imports(pom.all("dependencyManagement/dependencies/dependency"))]:
        version = project.fill(entry.text("version"))
        package.requirements += library(project.name_of(entry), version, Kind.BUILD, entry.place)
    return package


def _imports(entries: list[_Element]) -> list[_Element]:
    return [entry for entry in entries if entry.text("scope") == "import"]


def _managed(start: _Project, named: dict[str, _Project]) -> dict[str, tuple[str, str]]:
    """The version and scope that dependencyManagement gives each name. The nearest declaration wins."""
    managed: dict[str, tuple[str, str]] = {}
    projects = [start]
    for project in projects:
        entries = project.all("dependencyManagement/dependencies/dependency")
        for entry in entries:
            if not entry.text("classifier") and entry.text("type") != "test-jar":
                managed.setdefault(project.name_of(entry), (project.fill(entry.text("version")), entry.text("scope")))
        for entry in _imports(entries):
            if (bill := named.get(project.name_of(entry))) and bill not in projects:
                projects.append(bill)
    return managed


def _targets(project: _Project) -> Iterator[Target]:
    plugins = project.all("build/plugins/plugin") + project.all("build/pluginManagement/plugins/plugin")
    compilers = [plugin for plugin in plugins if plugin.text("artifactId") == "maven-compiler-plugin"]
    settings = [
        each for plugin in compilers for key in ("release", "source") for each in plugin.all(f"configuration/{key}")
    ]
    for setting in [*settings, *(project.declared[name] for name in _JAVA_PROPERTIES if name in project.declared)]:
        if re.fullmatch(r"[\d.]+", version := project.fill(setting.text())):
            yield Target("Java", version, setting.place)
