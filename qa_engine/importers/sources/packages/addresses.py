"""How a requirement and its provider, in two repositories, come to spell the same address."""

import re

_GIT_URL = re.compile(
    r"(?:git::|git\+)?(?:\w+://)?(?:[^/@]*@)?[\w-]+(?:\.[\w-]+)+(?::\d+/|[:/])(?P<repository>[\w.~-]+(?:/[\w.~-]+)+)"
)


def repository_in(url: str) -> str:
    """ "owner/name" from a git URL of any style, or "". The host is left out, as SSH aliases and mirrors change it."""
    found = _GIT_URL.match(url)
    return found["repository"].removesuffix(".git").lower() if found else ""


def in_repository(repository: str, name: str) -> str:
    """The address of a package that is fetched from its repository, not from a registry."""
    return f"{repository}//{name}" if repository else ""


def canonical(ecosystem: str, name: str) -> str:
    """One spelling for all the names that a registry takes as the same."""
    if ecosystem in ("python", "cargo"):
        return re.sub(r"[-_.]+", "-", name).lower()
    return name


def registry_of(ecosystem: str) -> str:
    return "maven" if ecosystem == "gradle" else ecosystem
