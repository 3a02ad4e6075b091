"""The values that a Gradle script can name: properties, variables, and the entries of version catalogs."""

import re
from dataclasses import dataclass, field
from typing import Any

from qa_engine.importers.sources.packages.blocks import Statement
from qa_engine.importers.sources.packages.documents import Document
from qa_engine.importers.structured import text_in, value_in

STRING = r"""(?:"((?:[^"\\$]|\\.|\$\{[^{}]*+\}|\$)*+)"|'([^']*+)')"""

_ASSIGNMENT = re.compile(
    rf"""(?:(?:private|const|final|static|def|va[lr]|String)\s+)*+(?:\w*[pP]roject\.)?(?:ext\.)?"""
    rf"""(?:([\w.]++)(?:\s*:\s*String)?\s*=|(?:extra|ext)\[["']([\w.]++)["']\]\s*=|set\(["']([\w.]++)["'],"""
    rf"""|(\w++) by extra\(|(group|version|description)\b)\s*(?:{STRING}|(\d++))\)?"""
)
_MAP = re.compile(r"(?:def\s+)?(?:ext\.)?(\w++)\s*\+?=\s*\[")
_MAP_ENTRY = re.compile(rf"""(?<![\w"'])["']?(\w++)["']?\s*:\s*{STRING}""")
_PROPERTY_LINE = re.compile(r"^[ \t]*+([\w.-]++)[ \t]*+[=:][ \t]*+(.*)", re.MULTILINE)
_SCOPES = re.compile(r"(?:project\.)?ext|buildscript|allprojects|subprojects|dependencies")
_OBJECT = re.compile(r"(?:\w+ )?object (\w+)")


@dataclass
class Values:
    texts: dict[str, str] = field(default_factory=dict)
    # "group:artifact:version" strings by accessor: several for a bundle.
    libraries: dict[str, list[str]] = field(default_factory=dict)

    plugins: dict[str, tuple[str, str]] = field(default_factory=dict)  # id and version by accessor

    def copy(self) -> "Values":
        return Values(dict(self.texts), self.libraries, self.plugins)

    def add_properties(self, text: str) -> None:
        self.texts |= {name: value.strip() for name, value in _PROPERTY_LINE.findall(text)}

    def add_script(self, script: Statement, prefix: str = "") -> None:
        """Takes the variables that are set to a string, outside any task or condition."""
        for statement in script.body:
            if found := _ASSIGNMENT.fullmatch(statement.text):
                self.texts[prefix + "".join(found.groups("")[:5])] = "".join(found.groups("")[5:])
            elif found := _MAP.match(statement.text):
                self.texts |= {
                    f"{found[1]}.{key}": one or other for key, one, other in _MAP_ENTRY.findall(statement.text)
                }
            elif found := _OBJECT.fullmatch(statement.text):
                self.add_script(statement, f"{prefix}{found[1]}.")
            elif _SCOPES.fullmatch(statement.text):
                self.add_script(statement, prefix)

    def add_catalog(self, name: str, catalog: Document) -> None:
        versions = {key: _version(entry) for key, entry in catalog.table("versions").items()}
        self.texts |= {f"{name}.versions.{accessor(key)}": version for key, version in versions.items()}
        for key, entry in catalog.table("libraries").items():
            module = text_in(entry, "module") or f"{text_in(entry, 'group')}:{text_in(entry, 'name')}"
            version = versions.get(text_in(entry, "version", "ref")) or _version(value_in(entry, "version"))
            self.libraries[f"{name}.{accessor(key)}"] = [text_in(entry) or f"{module}:{version}"]
        for key, entry in catalog.table("plugins").items():
            plugin, _, version = (text_in(entry) or text_in(entry, "id")).partition(":")
            version = version or versions.get(text_in(entry, "version", "ref")) or _version(value_in(entry, "version"))
            self.plugins[f"{name}.plugins.{accessor(key)}"] = plugin, version
        for key in catalog.table("bundles"):
            members = (f"{name}.{accessor(each)}" for each in catalog.strings("bundles", key))
            self.libraries[f"{name}.bundles.{accessor(key)}"] = [
                written for member in members for written in self.libraries.get(member, [])[:1]
            ]


def accessor(alias: str) -> str:
    return re.sub(r"[-_]", ".", alias)


def _version(entry: Any) -> str:
    return text_in(entry) or text_in(entry, "strictly") or text_in(entry, "require") or text_in(entry, "prefer")
