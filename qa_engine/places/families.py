"""Families: the packages or folders that people call by one noun, such as "the exporters"."""

from qa_engine.graph.storage.place_keys import segments_of, stems_of
from qa_engine.places import terms
from qa_engine.places.subjects import Read, piece_of

_FEWEST = 3
_PACKAGES = "MATCH (n:Project) WHERE n.ecosystem IS NOT NULL RETURN collect([n._id, n.name, coalesce(n.path, '')])"
_FOLDERS = "MATCH (n:Folder) WHERE toLower(n.path) CONTAINS $v0 RETURN collect([n._id, n.path])"
_NO_MEMBERS = frozenset(stems_of("test testdata testutils internal common util utils fixtures docs examples"))


def members_of(read: Read, noun: str) -> tuple[str, list[str]]:
    """A label and ids: the packages with the noun in their name or path, or else the folders in a folder so named."""
    [[packages]], wanted = read(_PACKAGES, {}), set(stems_of(noun))
    inside = [key for key, _, path in packages if any(set(stems_of(x)) == wanted for x in segments_of(path)[:-1])]
    called = [key for key, name, _ in packages if wanted <= set(stems_of(name.rpartition("/")[2]))]
    if len(found := list(dict.fromkeys([*inside, *called]))) >= _FEWEST:
        return terms.PROJECT, found
    paths = {key: segments_of(path) for key, path in read(_FOLDERS, {"v0": piece_of(noun)})[0][0]}
    children = {key: x for key, x in paths.items() if x[1:] and set(stems_of(x[-2])) == wanted}
    depth = min(map(len, children.values()), default=0)
    found = [key for key, x in children.items() if len(x) == depth and not _NO_MEMBERS.issuperset(stems_of(x[-1]))]
    return terms.FOLDER, found if len(found) >= _FEWEST else []
