"""Which project a folder belongs to."""

from pathlib import Path


def is_repository(folder: Path) -> bool:
    """A stray `.git` makes none: git's own is a folder with a HEAD, or a file that leads to one."""
    marker = folder / ".git"
    try:
        if marker.is_file():
            with marker.open("rb") as file:
                return file.read(7) == b"gitdir:"
        return (marker / "HEAD").exists()
    except OSError:
        return False


def root_of(directory: Path) -> Path:
    """The top of the git work tree that holds the directory, or else the directory itself."""
    return next(filter(is_repository, (directory, *directory.parents)), directory)


def folders_upward(directory: Path) -> list[Path]:
    """The directory and its parents, as far as the top of its work tree if it is in one."""
    folders = [directory, *directory.parents]
    top = next((index for index, folder in enumerate(folders) if is_repository(folder)), len(folders))
    return folders[: top + 1]
