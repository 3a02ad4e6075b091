"""setup.cfg, and setup.py as far as its syntax tree tells without running it."""

import ast
import configparser
import re
import warnings
from collections.abc import Iterator

from qa_engine.errors import InputError
from qa_engine.importers.sources.packages.model import Kind, Package, Place, Target
from qa_engine.importers.sources.packages.pip import kind_of_group, parse_requirement, read_requirements
from qa_engine.importers.sources.packages.tree import Tree, join

_LISTS = {"install_requires": Kind.RUNTIME, "tests_require": Kind.TEST, "setup_requires": Kind.TOOLCHAIN}
_TEXTS = ("name", "version", "description", "license")
_VERSION = re.compile(
    r"""^(?:__version__|VERSION|version)[^=\n]{0,20}=\s*["'](\d[^"'\n]*)["']|\A(\d[\w.+!-]*)$""", re.M
)


def version_in(tree: Tree, folder: str, *, file: str = "", attribute: str = "") -> str:
    """The version that a build takes from a file, or from a module's attribute, if it is written out there."""
    module = attribute.rpartition(".")[0].replace(".", "/")
    paths = [file] if file else [f"{src}{module}{end}" for src in ("", "src/") for end in (".py", "/__init__.py")]
    for path in (join(folder, each) for each in paths):
        if path in tree.files:
            with tree.reading(path):
                if found := _VERSION.search(tree.text(path)):
                    return found[1] or found[2]
    return ""


def read_setup_cfg(tree: Tree, file: str, package: Package) -> bool:
    """Returns whether it describes a package: many only hold settings for tools."""
    # configparser's time grows with the square of a run of spaces.
    text = re.sub(r"(?<=\S)[ \t]+", " ", tree.text(file))
    settings = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        settings.read_string(text, file)
    except (configparser.Error, AttributeError) as error:  # the second for an indented line under a bare key
        raise InputError(f"{file}: this is not a valid INI file ({str(error).splitlines()[0]}).") from None
    lines = {line.strip(): number for number, line in reversed(list(enumerate(text.split("\n"), 1)))}
    keys = {line.partition("=")[0].strip(): number for line, number in lines.items()}

    def setting(section: str, key: str) -> str:
        return settings.get(section, key, fallback="") or ""

    for key in _TEXTS:
        value = setting("metadata", key)
        if key in ("name", "version"):
            value = value.partition(" #")[0].strip("\"'")  # neither can hold a remark or a quote
        if directive := re.fullmatch(r"(attr|file):\s*(.*)", value):
            source = {"attribute" if directive[1] == "attr" else "file": directive[2]}
            value = version_in(tree, package.folder, **source) if key == "version" else ""
        _fill(package, key, value, Place(file, keys.get(key, 1)))
    if version := setting("options", "python_requires"):
        package.targets.append(Target("Python", version, Place(file, keys.get("python_requires", 1))))
    extras = settings.options("options.extras_require") if settings.has_section("options.extras_require") else []
    lists = [("options", key, kind) for key, kind in _LISTS.items()]
    lists += [("options.extras_require", extra, kind_of_group(extra, Kind.OPTIONAL)) for extra in extras]
    for section, key, kind in lists:
        for written in setting(section, key).split("\n"):
            if written.startswith("file:") and (listed := join(package.folder, written[5:].strip())) in tree.files:
                package.requirements += read_requirements(tree, listed, kind)
            package.requirements += parse_requirement(
                written, kind, Place(file, lines.get(written) or keys.get(key, 1))
            )
    return bool(package.name) or settings.has_section("options")


def _fill(package: Package, key: str, value: str, place: Place) -> None:
    if value and not getattr(package, key):
        setattr(package, key, value)
        if key == "name":
            package.manifest = place


def read_setup_py(tree: Tree, file: str, package: Package) -> bool:
    """Returns whether it is a build script at all: many a module is called setup.py."""
    text = tree.text(file)
    if not re.search(r"setuptools|distutils|skbuild", text):
        return False
    script = _Script(file, text)
    if script.arguments is None:
        return False
    for key in _TEXTS:
        if isinstance(value := script.resolve(script.arguments.get(key)), ast.Constant) and isinstance(
            value.value, str
        ):
            _fill(package, key, value.value, Place(file, value.lineno))
    if isinstance(named := script.arguments.get("version"), ast.Name) and named.id in script.imported:
        package.version = package.version or version_in(tree, package.folder, attribute=script.imported[named.id])
    for version, line in script.strings(script.arguments.get("python_requires")):
        package.targets.append(Target("Python", version, Place(file, line)))
    lists = [(script.arguments.get(key), kind) for key, kind in _LISTS.items()]
    extras = script.entries(script.arguments.get("extras_require"))
    lists += [(value, kind_of_group(extra, Kind.OPTIONAL)) for extra, value in extras.items()]
    for node, kind in lists:
        strings = list(script.strings(node))
        if node and not strings and not isinstance(script.resolve(node), ast.List | ast.Tuple):
            tree.unresolved.add(Place(file, node.lineno))
        for written, line in strings:
            for each in written.split("\n"):
                package.requirements += parse_requirement(each, kind, Place(file, line))
    return True


class _Script:
    """The arguments of a script's call to setup(), and the variables that they may name."""

    def __init__(self, file: str, text: str) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):
                nodes = list(ast.walk(ast.parse(text)))
        except SyntaxError as error:
            raise InputError(f"{file}, line {error.lineno}: this is not valid Python ({error.msg}).") from None
        except (MemoryError, ValueError):
            raise InputError(f"{file} is nested too deeply.") from None
        self._variables: dict[str, ast.expr] = {}
        self.imported: dict[str, str] = {}  # the dotted path of each name
        call = None
        for node in nodes:
            match node:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                    self._variables.setdefault(name, value)
                case ast.ImportFrom(str() as module, names):
                    self.imported |= {each.asname or each.name: f"{module}.{each.name}" for each in names}
                case ast.Call(ast.Name("setup") | ast.Attribute(_, "setup")):
                    call = node
        self.arguments = self._keywords(call) if call else None

    def resolve(self, node: ast.expr | None) -> ast.expr | None:
        return self._variables.get(node.id) if isinstance(node, ast.Name) else node

    def entries(self, node: ast.expr | None) -> dict[str, ast.expr]:
        match self.resolve(node):
            case ast.Dict(keys, values):
                return {
                    str(key.value): value
                    for key, value in zip(keys, values, strict=True)
                    if isinstance(key, ast.Constant)
                }
            case ast.Call(ast.Name("dict")) as call:
                return {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        return {}

    def strings(self, start: ast.expr | None) -> Iterator[tuple[str, int]]:
        """The strings that are written out in a list, or in the lists that add up to it, each with its line."""
        waiting, seen = [start], set()
        while waiting:
            node = waiting.pop()
            if node in seen:
                continue
            seen.add(node)
            match node:
                case ast.Constant(str() as text):
                    yield text, node.lineno
                case ast.JoinedStr([ast.Constant(str() as text), *_]) | ast.BinOp(ast.Constant(str() as text)):
                    # Only the name is known of f"name=={version}".
                    if name := re.match(r"[\w.-]+(?=[\[<>=!~ ])", text):
                        yield name[0], node.lineno
                case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                    waiting += reversed(items)
                case ast.BinOp(left, ast.Add(), right):
                    waiting += [right, left]
                case ast.Starred(value):
                    waiting.append(value)
                case ast.Name():
                    waiting.append(self.resolve(node))

    def _keywords(self, call: ast.Call) -> dict[str, ast.expr]:
        arguments: dict[str, ast.expr] = {}
        for keyword in call.keywords:
            arguments |= {keyword.arg: keyword.value} if keyword.arg else self.entries(keyword.value)
        return arguments
