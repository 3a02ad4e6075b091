"""Hands a checkout's records over as claims, for an import that takes none in bulk."""

from dataclasses import dataclass
from pathlib import Path

from qa_engine.importers.checkout import Checkout
from qa_engine.importers.claims import Claim, Findings, Link, Options, reference
from qa_engine.importers.sources.git import read_checkout


@dataclass(frozen=True)
class _Options(Options):
    def recall(self, _source: str) -> dict[str, str]:
        return {}


def read_git(path: Path, options: Options) -> list[Findings]:
    findings, *others = read_checkout(path, _Options(**vars(options)))
    records = findings.bulk.records  # type: ignore[attr-defined]
    refs = {record.id: reference(record.label, record.id) for record in records}
    for record in records:
        claim = Claim(findings.name, record.label, refs[record.id], record.fixed | record.properties, keys=[record.id])
        claim.links = [
            Link(tie.type, refs[tie.other] if isinstance(tie.other, str) else tie.other[1], tie.properties, tie.inward)
            for tie in record.ties
        ]
        findings.claims[claim.origin, claim.ref] = claim
    return [findings, *others]


def add_document(checkout: Checkout, findings: Findings, file: str, name: str, **properties: object) -> Claim:
    key = f"file:{checkout.scope}/{file}"
    document = findings.add("Document", name, checkout.place(file), keys=[key], aliases=[file], url=checkout.url(file))
    document.properties |= {name: value for name, value in properties.items() if value}
    return document
