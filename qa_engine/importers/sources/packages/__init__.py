"""Packages and libraries, from the manifests among a repository's tracked files. A manifest is read, never run."""

from qa_engine.importers.sources.packages.inventory import read_packages
from qa_engine.importers.sources.packages.model import Inventory, Package
from qa_engine.importers.sources.packages.stating import Repository, package_key, state_packages

__all__ = ["Inventory", "Package", "Repository", "package_key", "read_packages", "state_packages"]
