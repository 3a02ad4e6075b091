"""Which folders of a repository count as its main ones."""

from collections import defaultdict
from collections.abc import Iterable

from qa_engine.importers.claims import reference
from qa_engine.importers.files import is_foreign

MOST_FOLDERS = 2_000
DEEPEST_FOLDER = 8

# These only hold the parts that people talk about, so their children are main folders at any depth.
_CONTAINERS = frozenset(
    {"src", "source", "lib", "libs", "pkg", "packages", "app", "apps", "services", "cmd", "internal", "modules"}
    | {"crates", "plugins", "projects", "main", "java", "kotlin", "scala", "com", "org"}
)


def main_folders(files: Iterable[str]) -> list[str]:
    """The first two levels, and what lies in a container such as `src/` or alone in its parent. Shallow ones first."""
    children: dict[str, set[str]] = defaultdict(set)
    holding_files = {file.rpartition("/")[0] for file in files if not is_foreign(file)}
    for folder in holding_files:
        while folder and folder not in children[parent := folder.rpartition("/")[0]]:
            children[parent].add(folder)
            folder = parent

    def is_passage(folder: str) -> bool:
        return folder not in holding_files and len(children[folder]) == 1

    found: list[str] = []
    level = sorted(children[""])
    for depth in range(1, DEEPEST_FOLDER + 1):
        found += [folder for folder in level if depth <= 2 or not is_passage(folder)]
        level = sorted(
            child
            for folder in level
            if depth == 1 or is_container(folder) or is_passage(folder) or is_passage(folder.rpartition("/")[0])
            for child in children[folder]
        )
    return found


def is_container(folder: str) -> bool:
    return folder.rpartition("/")[2].lower() in _CONTAINERS


def folder_key(scope: str, folder: str) -> str:
    return f"folder:{scope}/{folder}"


def folder_reference(scope: str, folder: str) -> str:
    """The project of a folder, or of the repository for "". It exists once the repository's history is imported."""
    return reference("Project", folder_key(scope, folder) if folder else f"repository:{scope}")


def enclosing_folders(file: str) -> list[str]:
    """
    >>> enclosing_folders("a/b/c.go")
    ['a', 'a/b']
    """
    parts = file.split("/")[:-1]
    return ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]
