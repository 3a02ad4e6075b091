"""go.mod, as the Go Modules Reference defines it."""

import re
from collections.abc import Iterator

from qa_engine.errors import InputError
from qa_engine.importers.sources.packages.model import Kind, Package, Place, Requirement, Target
from qa_engine.importers.sources.packages.tree import Tree, folder_of, join

_WORD = re.compile(r'"[^"]*"|`[^`]*`|[()]|[^\s()]+')
# A module at the top of its repository goes by its last part. One further down ("sdk/metric") does not.
_SHORT_NAME = re.compile(r"(?:git(?:hub|lab)\.com/[^/]+|(?!git(?:hub|lab)\.com)[^/]+)/([^/]+?)(?:[/.]v\d+)?")

Directive = tuple[str, list[str], str, Place]  # verb, arguments, comment, place


def read(tree: Tree) -> Iterator[Package]:
    for file in tree.manifests(r"go\.mod"):
        with tree.reading(file):
            package = _module(file, list(_directives(file, tree.text(file))))
            if workspace := tree.nearest(package.folder, "go.work"):
                package.workspace = folder_of(workspace)
            yield package


def _directives(file: str, text: str) -> Iterator[Directive]:
    block = ""
    for number, line in enumerate(text.split("\n"), 1):
        code, _, comment = line.partition("//")
        words = [word.strip('"`') for word in _WORD.findall(code)]
        if words == [")"]:
            block = ""
        elif words[1:2] == ["("]:
            block = "" if words[-1] == ")" else words[0]
        elif words:
            verb, *arguments = [block, *words] if block else words
            yield verb, arguments, comment.strip(), Place(file, number)
    if block:
        raise InputError(f"{file}: a {block} block is never closed.")


def _module(file: str, directives: list[Directive]) -> Package:
    package = Package("go", folder_of(file), "", Place(file))
    replacements = {}
    for verb, arguments, _, _ in directives:
        if verb == "replace" and "=>" in arguments[:-1]:
            arrow = arguments.index("=>")
            replacements[tuple(arguments[:arrow])] = arguments[arrow + 1 :]
    for verb, arguments, comment, place in directives:
        match verb, arguments:
            case "module", [name]:
                package.name, package.manifest = name, place
            case "go", [version]:
                package.targets.append(Target("Go", version, place))
            case "require", [name, version]:
                kind = Kind.INDIRECT if comment.partition(";")[0] == "indirect" else Kind.RUNTIME
                replacement = replacements.get((name, version)) or replacements.get((name,), [])
                package.requirements.append(_requirement(name, version, kind, place, replacement))
            case "module" | "go" | "require", _:
                raise InputError(f"{file}, line {place.line}: this is not a valid {verb} directive.")
    # Only a path that starts with a host can be fetched by another repository.
    package.published = "." in package.name.partition("/")[0]
    return package


def _requirement(name: str, version: str, kind: Kind, place: Place, replacement: list[str]) -> Requirement:
    folder, address = None, ""
    match replacement:
        case [path]:
            folder = join(folder_of(place.file), path)
        case [module, pinned]:
            version, address = (pinned, "") if module == name else (f"{module} {pinned}", module)
    short = _SHORT_NAME.fullmatch(name)
    return Requirement(name, version, kind, place, folder, address, (short[1],) if short else ())
