"""The reader of sources/owners, for a registry that also runs it on each checkout."""

from pathlib import Path

from qa_engine.importers.checkout import is_repository
from qa_engine.importers.claims import Findings, Options
from qa_engine.importers.sources import owners

LOCATIONS = owners.LOCATIONS


def read_codeowners(path: Path, options: Options) -> list[Findings]:
    return [] if options.tolerant and is_repository(path) else [owners.read_codeowners(path, options)]
