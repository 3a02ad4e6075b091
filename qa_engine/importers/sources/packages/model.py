"""What manifests say, in terms that no ecosystem owns."""

from dataclasses import dataclass, field
from enum import StrEnum


class Kind(StrEnum):
    """Why something is required. Where a package gives several reasons for one thing, the earliest here is kept."""

    RUNTIME = "runtime"
    PEER = "peer"
    OPTIONAL = "optional"
    BUILD = "build"
    TEST = "test"
    DEVELOPMENT = "development"
    TOOLCHAIN = "toolchain"  # what builds the package, and is no more its dependency than its language is
    INDIRECT = "indirect"


class Excluded(StrEnum):
    """Why a manifest is no package, as the import's report words it."""

    ROOT = "workspace roots and lists of requirements (no packages: what they require counts for the repository)"
    STUB = "manifests with no name and no requirements (no packages)"
    TEMPLATE = "manifests that are templates (no packages)"
    FIXTURE = "manifests that are tests' fixtures (no packages)"
    FOREIGN = "manifests in vendored or hidden folders (no packages)"


@dataclass(frozen=True, order=True)
class Place:
    file: str
    line: int = 1


@dataclass(frozen=True)
class Requirement:
    name: str
    version: str
    kind: Kind
    place: Place
    folder: str | None = None  # where the manifest says that it lies in this repository
    address: str = ""  # what its provider offers, if that is more than the name
    aliases: tuple[str, ...] = ()
    library_kind: str = "library"
    inherited: bool = False  # from a parent, or from a script that many packages share


@dataclass(frozen=True)
class Target:
    """The version of a language or platform that a package asks for."""

    language: str
    version: str
    place: Place


@dataclass(eq=False)
class Package:
    ecosystem: str
    folder: str  # "" is the repository's root
    name: str
    manifest: Place
    version: str = ""
    app_version: str = ""  # of what a chart deploys
    description: str = ""
    license: str = ""
    aliases: list[str] = field(default_factory=list)
    requirements: list[Requirement] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    address: str = ""  # what others write to require it, if that is not its name
    published: bool = True  # whether its name means this package outside its workspace too
    workspace: str | None = None  # the folder of the workspace that lists it
    excluded: Excluded | None = None


@dataclass
class Inventory:
    packages: list[Package] = field(default_factory=list)
    roots: list[Package] = field(default_factory=list)  # no packages, but the repository requires what they do
    excluded: dict[str, Excluded] = field(default_factory=dict)  # by manifest
    broken: dict[str, str] = field(default_factory=dict)  # a message by manifest
    unresolved: set[Place] = field(default_factory=set)  # requirements that only a build could work out
