"""A Backstage catalog on disk: people, teams, projects, ownership and dependencies."""

import os
import posixpath
import re
from collections import deque
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qa_engine.errors import InputError
from qa_engine.importers.checkout import Checkout
from qa_engine.importers.claims import DEFINED, REFERRED_TO, Claim, Findings, Options, clean, exact_name
from qa_engine.importers.files import is_only_hidden, stays_inside, walk
from qa_engine.importers.inputs import Inputs
from qa_engine.importers.people import add_person
from qa_engine.importers.sources.owners import owners_of
from qa_engine.importers.structured import LimitError, Mapping, list_in, text_in, value_in, yaml_documents
from qa_engine.importers.tables import is_placeholder

MOST_WILDCARDS = 6  # in one target; each multiplies the time that a match can take

_API_VERSION = re.compile(r"""apiVersion["']?\s*:\s*["']?backstage\.io/""", re.IGNORECASE)
_REFERENCE = re.compile(r"(?:([^:/]+):)?(?:([^:/]+)/)?([^:/]+)")
_PROJECT_KINDS = ("component", "api", "resource", "system", "domain")
_STATUSES = {"production": "active", "active": "active", "planned": "planned", "retired": "retired"}
# The field, the kind that it means by default, the relationship, and whether that points at the entity.
_RELATIONS = (
    ("owner", "group", "OWNS", True),
    ("memberOf", "group", "MEMBER_OF", False),
    ("members", "user", "MEMBER_OF", True),
    ("parent", "group", "SUBTEAM_OF", False),
    ("children", "group", "SUBTEAM_OF", True),
    ("dependsOn", "", "DEPENDS_ON", False),
    ("dependencyOf", "", "DEPENDS_ON", True),
    ("consumesApis", "api", "DEPENDS_ON", False),
    ("apiConsumedBy", "component", "DEPENDS_ON", True),
    ("providesApis", "api", "PROVIDES", False),
    ("apiProvidedBy", "component", "PROVIDES", True),
    ("system", "system", "PART_OF", False),
    ("domain", "domain", "PART_OF", False),
    ("subdomainOf", "domain", "PART_OF", False),
    ("subcomponentOf", "component", "PART_OF", False),
)
_KEPT = ("type", "lifecycle", "system", "domain", "parent")  # as written
_READ = frozenset({*_KEPT, *(field for field, *_ in _RELATIONS), "profile"})
_FILE_NAMES = ("catalog-info.yaml", "catalog-info.yml")
_GLOB_PART = re.compile(r"\*\*/?|[*?]|\[!?[\w-]+\]|\{[^{}]*\}|.")


@dataclass(frozen=True)
class _Name:
    kind: str
    namespace: str
    name: str

    @property
    def key(self) -> str:
        return f"backstage:{self.kind}:{self.namespace}/{self.name}".lower()


def is_catalog(path: Path, inputs: Inputs) -> bool:
    """The catalog's own API gives JSON."""
    suffix = path.suffix.lower()
    return suffix in (".yaml", ".yml") or (suffix == ".json" and _API_VERSION.search(inputs.peek(path)) is not None)


def _candidates(checkout: Checkout) -> list[str]:
    """Catalog files, but for the skeletons that software templates fill in."""
    hidden = [file for file in checkout.tracked if file.startswith(checkout.prefix) and is_only_hidden(file)]
    if not checkout.is_git:
        found = (path for name in _FILE_NAMES for path in checkout.given.glob(f".*/{name}"))
        hidden += [path.relative_to(checkout.root).as_posix() for path in found]
    return [
        file
        for file in sorted({*checkout.files, *hidden})
        if file.lower().endswith((".yaml", ".yml"))
        and "skeleton" not in file.split("/")
        and (
            posixpath.basename(file).lower() in _FILE_NAMES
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
        options.inputs.use([checkout.root / file])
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
        with findings.record(place := checkout.place(file, entity.line), [name.name]):
            claim = _add(checkout, findings, name, entity, place)
            if name.kind == "component":
                claim.names = _component_names(checkout, name, file, claim.names)
            _add_relations(checkout, findings, name, file, entity, claim, entities.keys())
            if name.kind in _PROJECT_KINDS and not _has_owner(claim):
                _add_code_owners(checkout, findings, file, claim)
    return findings


def _has_owner(project: Claim) -> bool:
    return any(link.type == "OWNS" for link in project.links)


def _component_names(checkout: Checkout, name: _Name, file: str, names: list[str]) -> list[str]:
    """A component is the package in its folder, or the repository if it is named for it at the root. Never both."""
    repository, folder = exact_name(checkout.name), re.sub(r"(?:^|/)\.[^/]*$", "", posixpath.dirname(file))
    if not folder and exact_name(name.name) == repository:
        return names
    return [*(each for each in names if each != repository), clean(f"package in {checkout.scope}/{folder}")]


def _add_code_owners(checkout: Checkout, findings: Findings, file: str, project: Claim) -> None:
    """As Backstage's own CodeOwnersProcessor does."""
    owners = owners_of(checkout, findings, file)
    for owner, place in owners:
        project.link("OWNS", owner, place, inward=True, inferred="the catalog leaves its owner to this rule")
    if not owners:
        findings.skip("owners that neither the catalog nor CODEOWNERS gives", project.properties["source"])


def _entities_in(checkout: Checkout, file: str, findings: Findings) -> list[tuple[_Name, Mapping]]:
    if not checkout.can_read(file, findings):
        return []
    found = []
    documents = [each for each in _documents(checkout.read(file), checkout.place(file), findings) if each is not None]
    if not documents:
        findings.skip("empty catalog files", checkout.place(file))
    # The catalog's own API gives its entities as one list.
    for document in (each for whole in documents for each in list_in(whole, "items") or list_in(whole)):
        place = checkout.place(file, getattr(document, "line", None))
        kind, name = text_in(document, "kind").lower(), text_in(document, "metadata", "name")
        if not isinstance(document, Mapping) or "backstage.io/" not in text_in(document, "apiVersion").lower():
            findings.skip("YAML documents that are not catalog entities", place)
        elif not kind or not name:
            problem = f"{checkout.place(file)}, line {document.line}: an entity needs kind and metadata.name."
            findings.broken(place, problem, [name])
        elif "kind" in document.repeated:
            findings.broken(place, f'{checkout.place(file)}, line {document.line}: two entities need "---" between.')
        elif "{{" in name:
            findings.skip("templates for catalog entities", place)
        else:
            found.append((_Name(kind, text_in(document, "metadata", "namespace") or "default", name), document))
    return found


def _documents(text: str, shown: str, findings: Findings) -> Iterator[Any]:
    """One by one, so that an invalid document does not cost the file its others."""
    line, problems, is_readable = 1, [], False
    for part in re.split(r"(?m)^(?=---(?:\s|$))", text):
        try:
            documents = yaml_documents(part, shown, line)
        except LimitError:
            raise
        except InputError as error:
            problems.append((line, error))
        else:
            is_readable |= any(documents)
            yield from documents
        line += part.count("\n")
    for line, problem in problems:
        if not is_readable:
            raise problem
        findings.broken(f"{shown}:{line}", str(problem))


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
    if not re.search(r"[*?\[{]", pattern) or pattern.count("*") > MOST_WILDCARDS:
        return []
    # From the folder that it names outright, which may be a hidden one.
    start = posixpath.dirname(re.split(r"[*?\[{]", pattern)[0])
    if not stays_inside(checkout.boundary, checkout.root / start) or not os.path.isdir(checkout.root / start):  # noqa: PTH112
        return []
    try:
        matches = re.compile("".join(map(_as_pattern, _GLOB_PART.findall(pattern)))).fullmatch
    except re.error:
        return []
    files = (posixpath.join(start, file) for file in walk(checkout.root / start))
    return [file for file in files if matches(file) and file.lower().endswith((".yaml", ".yml"))]


def _as_pattern(part: str) -> str:
    if part[0] == "{" and len(part) > 1:
        return f"(?:{'|'.join(map(re.escape, part[1:-1].split(',')))})"
    if part[0] == "[" and len(part) > 1:
        return part.replace("[!", "[^")
    return {"**/": "(?:[^/]+/)*", "**": ".*", "*": "[^/]*", "?": "[^/]"}.get(part, re.escape(part))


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
    stated = {field: text_in(entity, "spec", field) for field in _KEPT}
    stated["description"] = text_in(entity, "metadata", "description")
    if name.kind == "group":
        keys = [name.key] if is_default else [name.key, f"handle:{short.lower()}"]
        names = [exact_name(each) for each in (short, title) if each]
        return findings.add("Team", title or short, place, keys=keys, names=names, rank=rank, aliases=[short], **stated)
    tags = [text_in(tag) for tag in list_in(entity, "metadata", "tags")]
    for tag in filter(None, tags):
        findings.topic(tag, place)
    if stated["lifecycle"] and stated["lifecycle"].lower() not in _STATUSES:
        findings.skip("lifecycles that are no status (kept as lifecycle)", stated["lifecycle"])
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
    defined: Container[str],
) -> None:
    spec = value_in(entity, "spec")
    if not isinstance(spec, Mapping):
        if spec is not None:
            raise InputError(
                f"{checkout.place(file)}, line {entity.lines.get('spec', entity.line)}: spec is no mapping."
            )
        return
    for field in sorted(spec.keys() - _READ):
        findings.skip("fields of an entity's spec that are not imported", field)
    for field, default_kind, relationship, inward in _RELATIONS:
        place = checkout.place(file, spec.lines.get(field, spec.line))
        for written in map(text_in, filter(None, list_in(spec, field))):
            parts = _REFERENCE.fullmatch(written.removeprefix("@"))
            other = parts and _Name((parts[1] or default_kind).lower(), parts[2] or name.namespace, parts[3])
            if not other or other.kind not in ("user", "group", *_PROJECT_KINDS):
                findings.skip("references without a known kind (write component:NAME)", f"{written} ({place})")
                continue
            if other.key not in defined and ("{{" in written or any(map(is_placeholder, (written, other.name)))):
                findings.skip("placeholders and error cells", f"{written} ({place})")
                continue
            if other.key not in defined:
                findings.skip("definitions missing from the catalog (kept by name alone)", other.key.partition(":")[2])
            target = _add(checkout, findings, other, None, place)
            if target.rank == REFERRED_TO and relationship in ("PART_OF", "PROVIDES"):
                target.names = []  # it is often named as the component is, and must not keep that from its repository
            claim.link(relationship, target, place, inward=inward)
            if relationship == "PROVIDES":
                claim.link("DEPENDS_ON", target, place, inward=not inward, inferred="an API needs what provides it")
