"""Tells which files are as they were at the last import, so that a sync need not read them again."""

from collections.abc import Mapping

from qa_engine.importers.claims import clean
from qa_engine.importers.sources.documents import is_document
from qa_engine.importers.sources.git.file_types import is_prose
from qa_engine.importers.sources.git.layout import Layout
from qa_engine.importers.sources.git.memos import FileMemo

READERS = 3  # raise it when a reader of pages or manifests changes, so that the next sync reads them all

_HASH_DIGITS = 16


class Stamps:
    def __init__(self, layout: Layout, earlier: Mapping[str, FileMemo]) -> None:
        self._checkout, self._memos, self._earlier = layout.checkout, layout.memos, earlier
        self._blobs = {
            file: f"{READERS} {blob[:_HASH_DIGITS]}"
            for file, blob in layout.checkout.blobs.items()
            if file not in layout.checkout.missing and clean(file) == file
        }

    def extracts(self) -> dict[str, str]:
        """Those of the manifests that have not changed."""
        return {
            file: memo.extract
            for file, memo in self._earlier.items()
            if memo.extract is not None and memo.stamp == self._blobs.get(file)
        }

    def keep(self, extracts: Mapping[str, str]) -> None:
        for file in extracts.keys() & self._blobs.keys():
            self._memos[file].stamp, self._memos[file].extract = self._blobs[file], extracts[file]

    def stamp_pages(self) -> list[str]:
        """Returns those that have not changed, either at HEAD or in the work tree, where decisions are read."""
        unchanged = []
        for file, blob in self._blobs.items():
            if is_prose(file) or is_document(file):
                self._memos[file].stamp = stamp = f"{blob} {self._checkout.checksum(file)}"
                if file in self._earlier and self._earlier[file].stamp == stamp:
                    unchanged.append(file)
        return unchanged
