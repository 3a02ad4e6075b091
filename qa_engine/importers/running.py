"""An import from end to end: read, join, write the difference, report."""

import os
import re
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from qa_engine.errors import InputError, QAError, UnknownTenantError
from qa_engine.graph.database import Database, tenant_name
from qa_engine.graph.records import Progress, no_progress
from qa_engine.importers.aliases import read_aliases
from qa_engine.importers.claims import BROKEN_FILES, BROKEN_RECORDS, PART_MARK, Findings, Options, covers
from qa_engine.importers.dates import DATE_ORDERS
from qa_engine.importers.detection import nothing_found, read_sources
from qa_engine.importers.inputs import Inputs
from qa_engine.importers.ledger import Stored
from qa_engine.importers.questions import questions_to_try
from qa_engine.importers.registry import source_of
from qa_engine.importers.report import ImportReport, report_on
from qa_engine.importers.sync import carry_out, plan_sync
from qa_engine.schema import parse_schema

Answers = Callable[[str, str], bool]


def import_source(
    database: Database,
    path: str | os.PathLike[str],
    *,
    kind: str | None = None,
    tenant: str | None = None,
    dry_run: bool = False,
    aliases: str | os.PathLike[str] | None = None,
    source: str | None = None,
    date_order: str | None = None,
    private: bool = False,
    encoding: str | None = None,
    answers: Answers | None = None,
    progress: Progress | None = None,
) -> ImportReport:
    """Brings the tenant into line with a source. Everything is read before anything is written.

    `answers(question, tenant)` says whether a question gets an answer, so that only such ones are suggested.
    """
    if date_order not in (None, *DATE_ORDERS):
        raise InputError(f"The date order is one of {', '.join(DATE_ORDERS)}, not {date_order!r}.")
    if source is not None and (not source.strip() or PART_MARK in source):
        raise InputError(f"A source's name cannot be empty or hold {PART_MARK!r}.")
    name, given = tenant_name(tenant), _existing(path)
    options = Options(source, date_order, private, progress=progress or no_progress, inputs=Inputs(encoding))
    if kind is not None and (run := source_of(kind).run):
        return run(database, given, name, dry_run, options)
    sources = read_sources(given, kind, options)
    if aliases is not None:
        sources.append(read_aliases(_existing(aliases)))
    broken = [
        message
        for each in sources
        for message in (*each.skipped.get(BROKEN_FILES, ()), *each.skipped.get(BROKEN_RECORDS, ()))
    ]
    if broken and not any(each.claims for each in sources):
        raise InputError(broken[0])
    return _sync(database, name, sources, nothing_found(given, kind), dry_run, answers, options.progress)


def remove_source(database: Database, source: str, *, tenant: str | None = None, dry_run: bool = False) -> ImportReport:
    """Takes back all that a source gave. `source` is a name from an import's report."""
    found = database.tenant(tenant)
    names = sorted({claim.origin.partition(PART_MARK)[0] for claim in Stored.of(found.records()).claims()})
    unknown = InputError(f"No source is called {source!r}. This tenant's sources: {', '.join(names) or 'none'}.")
    return _sync(database, found.name, [Findings(source)], unknown, dry_run, None, no_progress)


def _existing(path: str | os.PathLike[str]) -> Path:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        is_remote = re.match(r"\w+://|git@", os.fspath(path))
        advice = " An import fetches nothing: clone or download it first." if is_remote else ""
        raise InputError(f"{os.fspath(path)} does not exist.{advice}")
    return Path(path).resolve()


def _sync(
    database: Database,
    name: str,
    sources: list[Findings],
    if_nothing: InputError,
    dry_run: bool,
    answers: Answers | None,
    progress: Progress,
) -> ImportReport:
    has_claims = any(source.claims for source in sources)
    try:
        tenant = database.tenant(name, create=has_claims and not dry_run)
    except UnknownTenantError:
        tenant = None
    with tenant.locked() if tenant and not dry_run else nullcontext():
        progress("Comparing with the graph", 0, None)
        stored = Stored.of(tenant.records() if tenant else ())
        if not has_claims and not any(covers(each.name, old.origin) for old in stored.claims() for each in sources):
            raise if_nothing
        plan = plan_sync(stored, sources, tenant.info().schema if tenant else parse_schema("", "built-in"))
        if tenant and not dry_run:
            carry_out(plan, stored, tenant, progress)
    fresh = {plan.merged.homes[key] for source in sources for key in source.claims}
    report = report_on(plan, stored, sources, fresh, tenant=name, dry_run=dry_run)

    def is_answered(question: str) -> bool:
        try:
            return dry_run or answers is None or answers(question, name)
        except QAError:
            return False  # the import is done, and a suggestion is not worth failing it

    report.questions = questions_to_try(plan.merged, fresh, is_answered)
    return report
