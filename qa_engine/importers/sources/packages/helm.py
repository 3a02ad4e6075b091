"""Helm's Chart.yaml, and the requirements.yaml of charts of apiVersion v1."""

import re
from collections.abc import Iterator

from qa_engine.importers.sources.packages.documents import read_yaml
from qa_engine.importers.sources.packages.model import Kind, Package, Place, Requirement, Target
from qa_engine.importers.sources.packages.tree import Tree, folder_of, join
from qa_engine.importers.structured import Mapping, list_in, text_in

# Chart names such as "redis" or "common" are unique only within a publisher, whom the URL of a chart repository names.
_PUBLISHER = re.compile(
    r"https?://([\w-]+)\.git(?:hub|lab)\.io|oci://[^/]+/([\w-]+)|https?://raw\.githubusercontent\.com/([\w-]+)"
    r"|https?://(?:charts?|helm)\.([\w-]+)\.|(?:@|alias:)([\w-]+)"
)


def read(tree: Tree) -> Iterator[Package]:
    for file in tree.manifests(r"Chart\.yaml"):
        with tree.reading(file):
            chart = read_yaml(tree, file)
            package = Package(
                "helm",
                folder_of(file),
                text_in(chart, "name"),
                Place(file, chart.lines.get("name", 1)),
                version=text_in(chart, "version"),
                app_version=text_in(chart, "appVersion"),
                description=text_in(chart, "description"),
                license=text_in(chart, "annotations", "artifacthub.io/license"),
                requirements=list(_requirements(file, chart)),
                published=False,
            )
            if (older := join(package.folder, "requirements.yaml")) in tree.files:
                package.requirements += _requirements(older, read_yaml(tree, older))
            if version := text_in(chart, "kubeVersion"):
                package.targets.append(Target("Kubernetes", version, Place(file, chart.lines.get("kubeVersion", 1))))
            yield package


def published_by(publisher: str, chart: str) -> str:
    return f"{publisher.lower()}/{chart}"


def _requirements(file: str, chart: Mapping) -> Iterator[Requirement]:
    for entry in list_in(chart, "dependencies"):
        if not isinstance(entry, Mapping) or not (name := text_in(entry, "name")):
            continue
        repository = text_in(entry, "repository")
        folder = None
        if not repository or repository.startswith("file://"):
            folder = join(folder_of(file), repository.removeprefix("file://") or f"charts/{name}")
        found = _PUBLISHER.match(repository)
        publisher = "".join(found.groups("")) if found else repository
        place = Place(file, entry.lines.get("name", entry.line))
        yield Requirement(name, text_in(entry, "version"), Kind.RUNTIME, place, folder, published_by(publisher, name))
