"""What a Gradle build script, in Groovy or Kotlin, declares without being run."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from qa_engine.importers.sources.packages.blocks import Statement
from qa_engine.importers.sources.packages.gradle_values import STRING, Values, accessor
from qa_engine.importers.sources.packages.jvm import interpolate, library
from qa_engine.importers.sources.packages.model import Kind, Place, Requirement, Target

_DECLARATION = re.compile(r"""(?:add\s*\(\s*)?["']?(\w++)["']?[\s(,]++(.*)""", re.DOTALL)
_NO_CONFIGURATIONS = frozenset(
    {"if", "else", "for", "when", "def", "val", "var", "exclude", "because", "println", "force", "substitute", "module"}
)
_ARGUMENT = re.compile(
    rf"""project\s*\(\s*(?:path\s*[:=]\s*)?["'](?P<project>[^"']++)["'][^)]*+|\bprojects\.(?P<typed>[\w.]++)"""
    rf"""|kotlin\("(?P<kotlin>[\w-]++)"|(?:(?P<catalog>\w++)\.findL|l)ibrary\("(?P<alias>[\w.-]++)"|"""
    rf"""(?P<string>{STRING})|(?P<name>[\w.]++)"""
)
_NAMED_ARGUMENT = re.compile(rf"\b(group|name|version)\s*[:=]\s*(?:{STRING}|([\w.]++))")
_JAVA = re.compile(
    r"(?:JavaLanguageVersion\.of|jvmToolchain|(?:source|target)Compatibility|options\.release(?:\.set)?)[\s=(]++"
    r"""(?:JavaVersion\.(?:VERSION_|toVersion\())?["']?(\$?\{?[\w.]++)"""
)
_PLUGIN = re.compile(r"""(id|kotlin)[\s(]++["']([\w.-]++)["'][\s).]++version[\s(]++(?:["']([^"']++)|([\w.]++))""")
_TOOLCHAIN = re.compile(r"JavaLanguageVersion|jvmToolchain")
_KINDS = (
    (re.compile(r"^test|Test"), Kind.TEST),
    (
        re.compile(r"^(?:classpath$|errorprone|signature|detekt|ktlint|checkstyle|pmd|spotbugs|jacoco|dokka)"),
        Kind.TOOLCHAIN,
    ),
    (re.compile(r"classpath|compileOnly|processor|^kapt|^ksp|provided|desugaring", re.I), Kind.BUILD),
    (re.compile(r"^debug|^development|^jmh|^benchmark"), Kind.DEVELOPMENT),
    (re.compile(r"optional", re.I), Kind.OPTIONAL),
    (re.compile(r"(?:implementation|api|compile|runtime|runtimeOnly)$|^shadow|^shade", re.I), Kind.RUNTIME),
)


@dataclass(frozen=True)
class Script:
    file: str
    values: Values
    find_project: Callable[[str], str | None]  # a project's folder by its path or its type-safe accessor
    unresolved: set[Place]

    def requirements(self, block: Statement) -> Iterator[Requirement]:
        for statement in own_statements(block):
            if statement.text.rpartition(".")[2] == "dependencies":
                for declaration in _declarations(statement):
                    declared = list(self._declared(declaration))
                    yield from declared
                    if not declared and _is_requirement(declaration):
                        self.unresolved.add(Place(self.file, declaration.line))
        for name, version, place in self._plugins(block):
            yield Requirement(name, version, Kind.TOOLCHAIN, place)

    def targets(self, block: Statement) -> Iterator[Target]:
        for name, version, place in self._plugins(block):
            if name.startswith("org.jetbrains.kotlin."):
                yield Target("Kotlin", version, place)
        # The JDK that builds the code is often later than the release that it is built for.
        for statement in sorted(own_statements(block), key=lambda each: bool(_TOOLCHAIN.search(each.text))):
            if found := _JAVA.search(statement.text):
                written = found[1].strip("${").partition(".get")[0]
                version = self.values.texts.get(written, written).replace("_", ".")
                if re.fullmatch(r"[\d.]+", version):
                    yield Target("Java", version, Place(self.file, statement.line))

    def _plugins(self, block: Statement) -> Iterator[tuple[str, str, Place]]:
        """Those with a version: the others come with Gradle, or from the build itself."""
        for statement in (each for top in block.body if top.text == "plugins" for each in top.body):
            name = version = ""
            if found := _PLUGIN.match(statement.text):
                name = found[2] if found[1] == "id" else f"org.jetbrains.kotlin.{found[2]}"
                version = interpolate(found[3] or f"${found[4]}", self.values.texts)
            elif found := re.match(r"alias[ (]([\w.]+)", statement.text):
                name, version = self.values.plugins.get(found[1], ("", ""))
            if name and version and "$" not in version:
                yield name, version, Place(self.file, statement.line)

    def _declared(self, statement: Statement) -> Iterator[Requirement]:
        found = _DECLARATION.fullmatch(statement.text)
        if not found or found[1] in _NO_CONFIGURATIONS:
            return
        kind = next((kind for pattern, kind in _KINDS if pattern.search(found[1])), Kind.BUILD)
        named = {key: one or other or f"${{{name}}}" for key, one, other, name in _NAMED_ARGUMENT.findall(found[2])}
        if "group" in named and "name" in named:
            written = f"{named['group']}:{named['name']}:{named.get('version', '')}"
            yield from self._library(written, kind, Place(self.file, statement.line))
            return
        for argument in _ARGUMENT.finditer(statement.text, found.start(2)):
            place = Place(self.file, statement.line_at(argument.start()))
            if path := argument["project"] or argument["typed"]:
                if (folder := self.find_project(path)) is not None:
                    yield Requirement("", "", kind, place, folder)
            else:
                for written in self._coordinates(argument):
                    yield from self._library(written, kind, place)

    def _coordinates(self, argument: re.Match[str]) -> list[str]:
        if argument["kotlin"]:
            return [f"org.jetbrains.kotlin:kotlin-{argument['kotlin']}"]
        if argument["string"]:
            return [argument["string"][1:-1]]
        name = argument["name"] or f"{argument['catalog'] or 'libs'}.{accessor(argument['alias'])}"
        name = re.sub(r"^(?:rootProject\.|project\.)?(?:ext\.)?|(?:\.asProvider|\.get)$", "", name)
        return self.values.libraries.get(name) or [self.values.texts.get(name, "")]

    def _library(self, written: str, kind: Kind, place: Place) -> Iterator[Requirement]:
        # ${property("a")}, ${rootProject.ext.a} and ${libs.versions.a.get()} each name a value.
        plain = re.sub(r"""\$\{(?:\w+\.)?(?:findP|p)roperty\(["']([\w.]+)["']\)\}""", r"${\1}", written)
        plain = re.sub(r"(?<=[${])(?:rootProject\.|project\.)(?:ext\.)?|\.get\(\)", "", plain)
        group, artifact, version, *_ = [*interpolate(plain, self.values.texts).partition("@")[0].split(":"), "", ""]
        yield from library(f"{group}:{artifact}", version, kind, place)


def own_statements(block: Statement) -> Iterator[Statement]:
    """All that a block says of its own project, and not of others."""
    for statement in block.body:
        if not re.match(r"(?:all|sub)projects\b|(?:project|configure)\s*\(", statement.text):
            yield statement
            yield from own_statements(statement)


def _is_requirement(statement: Statement) -> bool:
    """Whether it adds something other than files, or a part of Gradle, to a known configuration."""
    found = _DECLARATION.fullmatch(statement.text)
    if not found or re.search(r"\bfile(?:s|Tree)\b|\bgradle[A-Z]\w+\(|localGroovy|project\(\)|sourceSets", found[2]):
        return False
    return any(pattern.search(found[1]) for pattern, _ in _KINDS)


def _declarations(dependencies: Statement) -> Iterator[Statement]:
    """Constraints require nothing, and the block after a declaration only adjusts it."""
    for statement in dependencies.body:
        if re.match(r"(?:if|else)\b", statement.text):
            yield from _declarations(statement)
        else:
            yield statement
