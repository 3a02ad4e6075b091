"""Terraform and OpenTofu: each folder of .tf files is a module or a root."""

import re
from collections import defaultdict
from collections.abc import Iterator

import msgspec

from qa_engine.importers.sources.packages.addresses import in_repository, repository_in
from qa_engine.importers.sources.packages.blocks import HCL, Statement, outline
from qa_engine.importers.sources.packages.model import Kind, Package, Place, Requirement, Target
from qa_engine.importers.sources.packages.tree import Tree, folder_of, join, last_part

# Most files hold only resources and variables, and need no outline.
_OF_INTEREST = re.compile(
    r'^[ \t]*+(?:(?:module|provider|terraform)[ \t]*+[{"\w]|data[ \t]++"?(?:tfe_outputs|terraform_remote_state))', re.M
)
_ATTRIBUTE = re.compile(r'(?<![\w.-])"?([\w-]++)"?\s*+[=:]\s*+"((?:[^"\\]|\\.)*+)"')
_REGISTRY_MODULE = re.compile(r"(?:[\w-]+(?:\.[\w-]+)+/)?([\w-]+)/([\w-]+)/([a-z0-9]+)")
_FORGES = ("github.com/", "bitbucket.org/")
_DEFAULT_REGISTRY = re.compile(r"^registry\.(?:terraform\.io|opentofu\.org)/")
_STATE_SETTINGS = ("bucket", "container_name", "workspace_key_prefix", "key", "prefix", "name")


class _Module(msgspec.Struct, omit_defaults=True):
    """What one file says, or all those of a folder."""

    calls: list[Requirement] = []
    # By local name. A provider that is only configured is required all the same.
    configured: dict[str, Requirement] = {}
    required: dict[str, Requirement] = {}
    targets: list[Target] = []
    state: str | None = None  # where a root keeps its own state
    states_read: list[tuple[str, Place]] = []

    def add(self, other: "_Module") -> None:
        self.calls += other.calls
        self.configured = other.configured | self.configured
        self.required |= other.required
        self.targets += other.targets
        self.state = self.state if other.state is None else other.state
        self.states_read += other.states_read


def read(tree: Tree) -> Iterator[Package]:
    modules: dict[str, _Module] = defaultdict(_Module)
    first_files: dict[str, str] = {}
    for file in tree.manifests(r".+\.(?:tf|tofu)"):
        first_files.setdefault(folder_of(file), file)
        with tree.reading(file):
            modules[folder_of(file)].add(tree.extract(file, _Module, _read_file))
    keepers = _state_keepers(modules)
    for folder, first in first_files.items():
        module, main = modules[folder], join(folder, "main.tf")
        manifest = Place(main if main in tree.files else first)
        package = Package("terraform", folder, folder, manifest, targets=module.targets, published=False)
        package.requirements = [*module.calls, *(module.configured | module.required).values()]
        for state, place in module.states_read:
            if len(folders := _keepers_of(state, keepers)) == 1:
                package.requirements.append(Requirement(folders[0], "", Kind.RUNTIME, place, folders[0]))
        yield package


def _read_file(file: str, text: str) -> _Module:
    module = _Module()
    for block in outline(file, text, HCL).body if _OF_INTEREST.search(text) else ():
        _read_block(module, file, block)
    return module


def _attributes(statements: list[Statement]) -> dict[str, tuple[str, int]]:
    """The attributes that are set to a string, each with its line."""
    return {
        found[1]: (found[2], statement.line)
        for statement in statements
        if _ATTRIBUTE.match(statement.text)
        for found in _ATTRIBUTE.finditer(statement.text)
    }


def _words(block: Statement) -> list[str]:
    return block.text.replace('"', " ").replace("=", " ").split()


def _read_block(module: _Module, file: str, block: Statement) -> None:
    place = Place(file, block.line)
    match _words(block):
        case ["module", _]:
            attributes = _attributes(block.body)
            source, line = attributes.get("source", ("", 0))
            if source and "${" not in source:
                version = attributes.get("version", ("", 0))[0]
                module.calls.append(_module_call(source, version, Place(file, line)))
        case ["provider", name] if name not in module.configured:
            module.configured[name] = _provider(name, "", _attributes(block.body).get("version", ("", 0))[0], place)
        case ["terraform"]:
            _read_settings(module, file, block)
        case ["data", "tfe_outputs", _]:
            module.states_read.append((_attributes(block.body).get("workspace", ("", 0))[0], place))
        case ["data", "terraform_remote_state", _]:
            module.states_read.append((_state_in(block), place))


def _read_settings(module: _Module, file: str, settings: Statement) -> None:
    if required := _attributes(settings.body).get("required_version"):
        module.targets.append(Target("Terraform", required[0], Place(file, required[1])))
    for block in settings.body:
        match _words(block):
            case ["backend", _] | ["cloud"]:
                module.state = _state_in(block)
            case ["required_providers"]:
                for entry in block.body:
                    name = next(iter(_words(entry)), "")
                    # Before Terraform 0.13 an entry was only the version.
                    stated = {key: value for key, (value, _) in _attributes([entry, *entry.body]).items()}
                    version = stated.get("version") or stated.get(name, "")
                    if re.fullmatch(r"[\w-]+", name):
                        module.required[name] = _provider(
                            name, stated.get("source", ""), version, Place(file, entry.line)
                        )


def _provider(local_name: str, source: str, version: str, place: Place) -> Requirement:
    name = _DEFAULT_REGISTRY.sub("", source.lower()) or local_name
    name = name if "/" in name else f"hashicorp/{name}"
    return Requirement(
        name, version, Kind.RUNTIME, place, aliases=(f"{last_part(name)} provider",), library_kind="provider"
    )


def _module_call(source: str, version: str, place: Place) -> Requirement:
    if source.startswith(("./", "../")) or source in (".", ".."):
        folder = join(folder_of(place.file), source)
        return Requirement(folder, "", Kind.RUNTIME, place, folder)
    location, _, query = _DEFAULT_REGISTRY.sub("", source).partition("?")
    location = re.sub(r"(?<=://)[^/@]*:[^/@]*@", "", location)  # a password is no part of a name
    base, *inner = re.split(r"(?<!:)//", location, maxsplit=1)
    folder = join("", "".join(inner).strip("/"))
    if not base.startswith(_FORGES) and (listed := _REGISTRY_MODULE.fullmatch(base)):
        # A registry takes its modules from repositories that are named in this way.
        repository, short = f"{listed[1]}/terraform-{listed[3]}-{listed[2]}".lower(), f"{listed[2]} module"
    else:
        repository = repository_in(base)
        short = last_part(repository)
        version = ref[1] if (ref := re.search(r"(?:^|&)ref=([^&]+)", query)) else version
    address = in_repository(repository, folder)
    return Requirement(location, version, Kind.RUNTIME, place, None, address, () if folder else (short,))


def _state_in(block: Statement) -> str:
    """A state's bucket and key, or its workspace's name."""
    attributes = _attributes(list(block.walk()))
    return "/".join(attributes[key][0] for key in _STATE_SETTINGS if key in attributes)


def _state_keepers(modules: dict[str, _Module]) -> dict[str, list[str]]:
    keepers = defaultdict(list)
    for folder, module in modules.items():
        if module.state is not None:
            # A root that picks its workspaces by tag is known only by its folder's name.
            keepers[module.state or last_part(folder)].append(folder)
    return keepers


def _keepers_of(state: str, keepers: dict[str, list[str]]) -> list[str]:
    """The roots that keep a state. Its name may hold one part more than theirs, for the environment."""
    directory, _, key = state.rpartition("/")
    spellings = (state, re.sub(r"[-_]\$\{[^}]*\}$", "", state), f"{folder_of(directory)}/{key}")
    return next((keepers[spelling] for spelling in spellings if spelling and spelling in keepers), [])
