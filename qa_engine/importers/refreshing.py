"""Brings all of a tenant's sources up to date, by repeating each import that it remembers."""

from dataclasses import dataclass, field

from qa_engine.errors import InputError
from qa_engine.graph.database import Database
from qa_engine.graph.records import Progress
from qa_engine.graph.tenant import Tenant
from qa_engine.importers.remembered import Import, imports_of
from qa_engine.importers.report import ImportReport
from qa_engine.importers.running import import_source


@dataclass
class Failure:
    """An import that could not be repeated. What it gave before is still in the tenant."""

    path: str
    sources: list[str]
    error: str


@dataclass
class SyncReport:
    tenant: str
    dry_run: bool
    imports: list[ImportReport] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def changed(self) -> bool:
        return any(report.changed for report in self.imports)


def sync_sources(
    database: Database, *, tenant: str | None = None, dry_run: bool = False, progress: Progress | None = None
) -> SyncReport:
    """Each import is written whole or not at all, and one that fails does not stop the others. Nothing is fetched."""
    target = database.tenant(tenant)
    remembered = imports_of(target)
    if not remembered:
        raise InputError(
            f"Tenant {target.name!r} does not know where any source lies. Run `qa import PATH` once for each: "
            "a tenant that was loaded from a file, or imported by an earlier release, has no record of its paths."
        )
    report = SyncReport(target.name, dry_run, notes=_unplaced(target, remembered))
    for each in remembered:
        options = {**each.options, "only_changes": True}
        if not any(source.startswith("aliases:") for source in each.sources):
            options.pop("aliases", None)  # it was taken back since
        try:
            done = import_source(
                database, each.path, kind=each.kind, tenant=target.name, dry_run=dry_run, progress=progress, **options
            )
        except InputError as error:
            report.failures.append(Failure(each.path, each.sources, str(error)))
        else:
            done.questions = []
            done.duplicates = done.duplicates if "Person" in done.added.nodes else []  # they have been told before
            report.imports.append(done)
    return report


def _unplaced(tenant: Tenant, remembered: list[Import]) -> list[str]:
    scopes = tenant.graph.collect(
        "MATCH (n:Project) WHERE n.top_level IS NOT NULL RETURN collect(coalesce(n.scope, n.repository))"
    )
    placed = {source for each in remembered for source in each.sources}
    return [
        f"git:{scope} was not brought up to date, as its checkout is not known. Run `qa import` on it once."
        for scope in sorted(scopes)
        if f"git:{scope}" not in placed
    ]
