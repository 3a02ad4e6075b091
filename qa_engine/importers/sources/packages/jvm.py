"""What Maven and Gradle share: coordinates, and properties within them."""

import re
from collections.abc import Iterator, Mapping

from qa_engine.importers.sources.packages.model import Kind, Place, Requirement

_PROPERTY = re.compile(r"\$\{([^{}]{1,200})\}|\$([A-Za-z_][\w.]*\w)")
_COORDINATES = re.compile(r"[\w.-]+:([\w.-]+)")
# Properties can name each other in a ring, or double at each step.
_MOST_ROUNDS = 8
_LONGEST_VALUE = 2_000


def interpolate(text: str, properties: Mapping[str, str]) -> str:
    """Fills in `${name}` and `$name`. An unknown property stays as it is written."""
    for _ in range(_MOST_ROUNDS):
        if "$" not in text or len(text) > _LONGEST_VALUE:
            break
        text = _PROPERTY.sub(lambda found: properties.get(found[1] or found[2], found[0])[:_LONGEST_VALUE], text)
    return text


def library(name: str, version: str, kind: Kind, place: Place) -> Iterator[Requirement]:
    """Yields nothing if the name is not "group:artifact", as when it holds a property that only a build would know."""
    if found := _COORDINATES.fullmatch(name):
        yield Requirement(name, "" if "$" in version else version, kind, place, aliases=(found[1],))
