"""Families: the packages or folders that people call by one noun, such as "the exporters"."""

from collections import defaultdict

from qa_engine.graph.storage.place_keys import stems_of
from qa_engine.graph.tenant import Tenant
from qa_engine.places import terms
from qa_engine.places.lookup import Stems, segments_in, stems_in
from qa_engine.places.subjects import PATH, containing, packages, piece_of

_FEWEST = 3
_NO_MEMBERS = frozenset(stems_of("test testdata testutils internal common util utils fixtures docs examples"))


def members_of(tenant: Tenant, noun: str) -> tuple[str, list[str]]:
    """A label and ids: the packages with the noun in their name or path, or else the folders in a folder so named."""
    wanted, (by_folder, by_name) = stems_in(noun), tenant.kept(_packages_by_words)
    called = [key for key, words in by_name.items() if wanted <= words]
    if len(found := list(dict.fromkeys([*by_folder.get(wanted, ()), *called]))) >= _FEWEST:
        return terms.PROJECT, found
    paths = {key: segments_in(path) for key, path in containing(tenant, terms.FOLDER, PATH, piece_of(noun))}
    children = {key: x for key, x in paths.items() if x[1:] and stems_in(x[-2]) == wanted}
    depth = min(map(len, children.values()), default=0)
    found = [key for key, x in children.items() if len(x) == depth and not _NO_MEMBERS.issuperset(stems_in(x[-1]))]
    return terms.FOLDER, found if len(found) >= _FEWEST else []


def _packages_by_words(tenant: Tenant) -> tuple[dict[Stems, list[str]], dict[str, Stems]]:
    """The packages under a folder of each name, and the words of each package's own name."""
    by_folder, by_name = defaultdict(list), {}
    for package in tenant.kept(packages):
        by_name[package.node.id] = stems_in(package.node.name.rpartition("/")[2])
        for folder in segments_in(package.path)[:-1]:
            by_folder[stems_in(folder)].append(package.node.id)
    return by_folder, by_name
