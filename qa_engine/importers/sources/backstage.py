"""A Backstage catalog on disk: people, teams, projects, ownership and dependencies."""

import posixpath
import re
from collections import deque
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.importers.checkout import Checkout
from qa_engine.importers.claims import DEFINED, REFERRED_TO, Claim, Findings, Options, clean, exact_name
from qa_engine.importers.files import is_foreign, stays_inside
from qa_engine.importers.people import add_person
from qa_engine.importers.structured import Mapping, list_in, text_in, value_in, yaml_documents

_API_VERSION = re.compile(r"""apiVersion["']?\s*:\s*["']?backstage\.io/""", re.IGNORECASE)
_REFERENCE = re.compile(r"(?:([^:/]+):)?(?:([^:/]+)/)?([^:/]+)")
_PROJECT_KINDS = ("component", "api", "resource", "system", "domain")
_STATUSES = {"production": "active", "active": "active", "planned": "planned", "retired": "retired"}
# The field, the kind that it means by default, the relationship, and whether that points at the entity.
_RELATIONS = (
    ("owner", "group", "OWNS", True),
    ("memberOf", "group", "MEMBER_OF", False),
    ("members", "user", "MEMBER_OF", True),
    ("dependsOn", "", "DEPENDS_ON", False),
    ("dependencyOf", "", "DEPENDS_ON", True),
    ("consumesApis", "api", "DEPENDS_ON", False),
    ("apiConsumedBy", "component", "DEPENDS_ON", True),
)
# The schema has no relationship for these, so they are kept as written.
_KEPT = {"type": "type", "lifecycle": "lifecycle", "system": "system", "domain": "domain", "parent": "parent"}


@dataclass(frozen=True)
class _Name:
    kind: str
    namespace: str
    name: str

    @property
    def key(self) -> str:
        return f"backstage:{self.kind}:{self.namespace}/{self.name}".lower()


def _candidates(checkout: Checkout) -> list[str]:
    """Catalog files, but for the skeletons that software templates fill in."""
    return [
        file
        for file in checkout.files
        if file.lower().endswith((".yaml", ".yml"))
        and "skeleton" not in file.split("/")
        and (
            posixpath.basename(file).lower() in ("catalog-info.yaml", "catalog-info.yml")
            or (checkout.can_read(file) and _API_VERSION.search(checkout.peek(file)))
        )
    ]


def read_backstage(path: Path, options: Options) -> Findings:
    checkout = Checkout(path, options)
    findings = checkout.findings("backstage")
    waiting = deque(_candidates(checkout) if path.is_dir() else checkout.files)
    seen = set(waiting)
    entities: dict[str, tuple[_Name, str, Mapping]] = {}
    while waiting:
        file = waiting.popleft()
        options.progress("Reading the catalog", len(seen) - len(waiting), len(seen))
        with findings.reading(file, options):
            for name, entity in _entities_in(checkout, file, findings):
                place = checkout.place(file, entity.line)
                if name.kind == "location":
                    targets = [each for each in _targets(checkout, file, entity, findings) if each not in seen]
                    seen.update(targets)
                    waiting.extend(dict.fromkeys(targets))
                elif name.kind not in ("user", "group", *_PROJECT_KINDS):
                    findings.skip("catalog entities of other kinds", place)
                elif entities.setdefault(name.key, (name, file, entity))[2] is not entity:
                    findings.skip("catalog entities defined twice (the first counts)", place)
    for name, file, entity in entities.values():
        findings.enter(file)
        claim = _add(checkout, findings, name, entity, checkout.place(file, entity.line))
        if name.kind == "component":
            claim.names = _component_names(checkout, name, posixpath.dirname(file), claim.names)
        _add_relations(checkout, findings, name, file, entity, claim, entities)
    return findings


def _component_names(checkout: Checkout, name: _Name, folder: str, names: list[str]) -> list[str]:
    """A component is the package in its folder, or the repository if it is named for it at the root. Never both."""
    repository = exact_name(checkout.name)
    if not folder and exact_name(name.name) == repository:
        return names
    return [*(each for each in names if each != repository), clean(f"package in {checkout.scope}/{folder}")]


def _entities_in(checkout: Checkout, file: str, findings: Findings) -> list[tuple[_Name, Mapping]]:
    if not checkout.can_read(file, findings):
        return []
    found = []
    for document in yaml_documents(checkout.read(file), checkout.place(file)):
        if not isinstance(document, Mapping) or "backstage.io/" not in text_in(document, "apiVersion").lower():
            if document is not None:
                findings.skip("YAML documents that are not catalog entities", checkout.place(file))
            continue
        kind, name = text_in(document, "kind").lower(), text_in(document, "metadata", "name")
        if not kind or not name:
            raise InputError(f"{checkout.place(file)}, line {document.line}: an entity needs kind and metadata.name.")
        if "{{" in name:
            findings.skip("templates for catalog entities", checkout.place(file, document.line))
        else:
            found.append((_Name(kind, text_in(document, "metadata", "namespace") or "default", name), document))
    return found


def _targets(checkout: Checkout, file: str, location: Mapping, findings: Findings) -> list[str]:
    files = []
    for target in map(text_in, [*list_in(location, "spec", "target"), *list_in(location, "spec", "targets")]):
        place = f"{target} ({checkout.place(file, location.line)})"
        path = posixpath.normpath(posixpath.join(posixpath.dirname(file), target.removeprefix("file:")))
        if "://" in target:
            findings.skip("Location targets that are URLs (nothing is fetched)", place)
        elif not stays_inside(checkout.boundary, checkout.root / path):
            findings.skip("links that lead out of the folder", place)
        elif matching := [path] if checkout.can_read(path) else _glob(checkout, path):
            files += matching
        else:
            findings.skip("Location targets that do not exist", place)
    return files


def _glob(checkout: Checkout, pattern: str) -> list[str]:
    if not re.search(r"[*?\[]", pattern):
        return []
    return [
        file
        for file in checkout.reachable
        if fnmatchcase(file, pattern.replace("**/", "*"))
        and ("**" in pattern or file.count("/") == pattern.count("/"))
        and file.lower().endswith((".yaml", ".yml"))
        and not is_foreign(file)
    ]


def _add(checkout: Checkout, findings: Findings, name: _Name, entity: Mapping | None, place: str) -> Claim:
    """Without an entity, states only that something of this name is referred to."""
    is_default = name.namespace.lower() == "default"
    short = name.name if is_default else f"{name.namespace}/{name.name}"
    title = text_in(entity, "spec", "profile", "displayName") or text_in(entity, "metadata", "title")
    rank = DEFINED if entity else REFERRED_TO
    if name.kind == "user":
        login = text_in(entity, "metadata", "annotations", "github.com/user-login")
        address = text_in(entity, "spec", "profile", "email")
        return add_person(
            findings, place, name=title, addresses=[address], handles=[short, login], account=name.key, rank=rank
        )
    stated = {key: text_in(entity, "spec", field) for key, field in _KEPT.items()}
    stated["description"] = text_in(entity, "metadata", "description")
    if name.kind == "group":
        keys = [name.key] if is_default else [name.key, f"handle:{short.lower()}"]
        names = [exact_name(each) for each in (short, title) if each]
        return findings.add("Team", title or short, place, keys=keys, names=names, rank=rank, aliases=[short], **stated)
    tags = [text_in(tag) for tag in list_in(entity, "metadata", "tags")]
    for tag in filter(None, tags):
        findings.topic(tag, place)
    return findings.add(
        "Project",
        title or short,
        place,
        keys=[name.key],
        names=[exact_name(short), f"{checkout.scope} {exact_name(short)}"],
        rank=rank,
        # The kind tells a component from the API of the same name.
        aliases=[short, f"{name.kind}:{short}", f"{short} {name.kind}" if name.kind in ("api", "component") else ""],
        kind=name.kind,
        status=_STATUSES.get(stated["lifecycle"].lower()),
        tags=tags,
        provides=[text_in(each) for each in list_in(entity, "spec", "providesApis")],
        part_of=text_in(entity, "spec", "subcomponentOf") or text_in(entity, "spec", "subdomainOf"),
        **stated,
    )


def _add_relations(
    checkout: Checkout,
    findings: Findings,
    name: _Name,
    file: str,
    entity: Mapping,
    claim: Claim,
    entities: dict[str, tuple[_Name, str, Mapping]],
) -> None:
    spec = value_in(entity, "spec")
    if not isinstance(spec, Mapping):
        return
    for field, default_kind, relationship, inward in _RELATIONS:
        place = checkout.place(file, spec.lines.get(field, spec.line))
        for written in map(text_in, list_in(spec, field)):
            parts = _REFERENCE.fullmatch(written)
            other = parts and _Name((parts[1] or default_kind).lower(), parts[2] or name.namespace, parts[3])
            if not other or other.kind not in ("user", "group", *_PROJECT_KINDS):
                findings.skip("references without a known kind (write component:NAME)", f"{written} ({place})")
                continue
            if other.key not in entities:
                findings.skip("definitions missing from the catalog (kept by name alone)", other.key.partition(":")[2])
            claim.link(relationship, _add(checkout, findings, other, None, place), place, inward=inward)
