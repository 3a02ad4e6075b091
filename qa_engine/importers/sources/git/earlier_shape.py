"""A checkout used to give a Project and a Topic for each main folder, and a Project for each ownership rule."""

from qa_engine.importers.claims import Claim, Findings, exact_name, reference
from qa_engine.importers.sources.git.layout import Layout


def successor_of(layout: Layout, owners: Findings, old: Claim) -> str | Claim | None:
    """The record or claim that stands for such a claim now, and so takes over the memories about it."""
    scope, key = layout.checkout.scope, next(iter(old.keys), "")
    if old.origin == owners.name and old.label == "Project":
        return owners.claims.get((owners.name, reference("Rule", key)))
    if old.origin != layout.repository.origin:
        return None
    if old.label == "Topic" and key == f"topic:{exact_name(layout.checkout.name)}":
        return layout.repository
    # A topic lists the folders that it was named after.
    paths = old.properties.get("aliases", []) if old.label == "Topic" else [key.removeprefix(f"folder:{scope}/")]
    folders = [path for path in paths if path in layout.folders]
    return layout.id_of("Folder", folders[0]) if len(folders) == 1 else None
