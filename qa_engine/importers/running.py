"""An import from end to end: read, join, write the difference, report."""

import os
import re
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from qa_engine.errors import InputError, QAError
from qa_engine.graph.database import Database
from qa_engine.graph.records import Node, Progress, no_progress
from qa_engine.graph.server.graph import Graph
from qa_engine.graph.tenant import Tenant
from qa_engine.graph.writing.updates import Update, create_tenant, write_update
from qa_engine.importers import report
from qa_engine.importers.aliases import read_aliases
from qa_engine.importers.claims import BROKEN_FILES, BROKEN_RECORDS, Findings, Options, covers
from qa_engine.importers.dates import DATE_ORDERS
from qa_engine.importers.detection import nothing_found, read_sources
from qa_engine.importers.history import differences
from qa_engine.importers.inputs import Inputs
from qa_engine.importers.ledger import decode
from qa_engine.importers.merging import Merged
from qa_engine.importers.questions import questions_to_try
from qa_engine.importers.registry import SOURCES, Source, source_with_own_schema
from qa_engine.importers.remembered import Import, forget, imports_of, remember
from qa_engine.importers.report import ImportReport
from qa_engine.importers.stored import Stored
from qa_engine.importers.sync import load_earlier, plan_sync
from qa_engine.marks import LEDGER, PART_MARK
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
    only_changes: bool = False,
) -> ImportReport:
    """Brings the tenant into line with a source. Everything is read before anything is written.

    `answers(question, tenant)` says whether a question gets an answer, so that only such ones are suggested.
    With `only_changes`, the files of a checkout that have not changed may go unread.
    """
    if date_order not in (None, *DATE_ORDERS):
        raise InputError(f"The date order is one of {', '.join(DATE_ORDERS)}, not {date_order!r}.")
    if source is not None and (not source.strip() or PART_MARK in source):
        raise InputError(f"A source's name cannot be empty or hold {PART_MARK!r}.")
    target, given = database.handle(tenant), _existing(path)
    options = Options(source, date_order, private, progress=progress or no_progress, inputs=Inputs(encoding))
    alias_file = _existing(aliases) if aliases is not None else None
    stated = {"source": source, "date_order": date_order, "private": private, "encoding": encoding}
    stated["aliases"] = str(alias_file or "")
    call = Import(str(given), kind, {name: value for name, value in stated.items() if value}, [], "")

    def is_answered(question: str) -> bool:
        try:
            return dry_run or answers is None or answers(question, target.name)
        except QAError:
            return False  # the import is done, and a suggestion is not worth failing it

    if own := source_with_own_schema(given, kind, options.inputs):
        done = _run_by_itself(own, database, target, call, dry_run, options)
        done.questions = list(filter(is_answered, done.questions))
        return done
    settled = set[Path]() if only_changes else None
    options = replace(options, recall=partial(_recall, target), origins=partial(_origins, target), settled=settled)
    sources = _read(given, kind, alias_file, options)
    done, merged = _Sync(target, sources, options, dry_run).run(lambda: nothing_found(given, kind, sources), call)
    done.questions = questions_to_try(merged, _homes_of(sources, merged), is_answered)
    return done


def remove_source(database: Database, source: str, *, tenant: str | None = None, dry_run: bool = False) -> ImportReport:
    """Takes back all that a source gave. `source` is a name from an import's report."""
    target = database.tenant(tenant)

    def unknown() -> InputError:
        nodes = (each for each in target.records() if isinstance(each, Node) and LEDGER in each.properties)
        names = {claim.origin.partition(PART_MARK)[0] for node in nodes for claim in decode(node).claims}
        names.update(name for each in imports_of(target) for name in each.sources)
        return InputError(
            f"No source is called {source!r}. This tenant's sources: {', '.join(sorted(names)) or 'none'}."
        )

    # Such a source leaves a schema other than the built-in one.
    for remove in (each.remove for each in SOURCES if each.remove and target.info().schema.source):
        with nullcontext() if dry_run else target.locked():
            if done := remove(database, target, source, dry_run):
                if not dry_run:
                    forget(target.graph, imports_of(target), source)
                return done
    return _Sync(target, [Findings(source)], Options(), dry_run).run(unknown, None)[0]


def _run_by_itself(
    source: Source, database: Database, tenant: Tenant, call: Import, dry_run: bool, options: Options
) -> ImportReport:
    assert source.run
    with nullcontext() if dry_run else tenant.locked():
        earlier = imports_of(tenant) if tenant.graph.exists() else []
        done = source.run(database, Path(call.path), tenant.name, dry_run, options)
        if not dry_run:
            _record(tenant.graph, earlier, call, done.sources)
    done.notes += report.encoding_notes(options.inputs.code_pages)
    return done


def _existing(path: str | os.PathLike[str]) -> Path:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        is_remote = re.match(r"\w+://|git@", os.fspath(path))
        advice = " An import fetches nothing: clone or download it first." if is_remote else ""
        raise InputError(f"{os.fspath(path)} does not exist.{advice}")
    return Path(path).resolve()


def _recall(tenant: Tenant, source: str) -> dict[str, str]:
    return differences.recall(tenant, source) if tenant.graph.exists() else {}


def _origins(tenant: Tenant, source: str) -> set[str]:
    found = load_earlier(Stored(tenant.graph if tenant.graph.exists() else None), [Findings(source)])
    return {origin for origin in found if covers(source, origin)}


def _read(path: Path, kind: str | None, alias_file: Path | None, options: Options) -> list[Findings]:
    own = [read_aliases(alias_file, options.inputs)] if alias_file else []
    sources = read_sources(path, kind, options)
    broken = [said for each in sources for why in (BROKEN_FILES, BROKEN_RECORDS) for said in each.skipped.get(why, ())]
    if broken and not any(each.claims for each in sources):
        raise InputError(broken[0])
    return sources + own


def _homes_of(sources: list[Findings], merged: Merged) -> set[str]:
    return {merged.homes[claim] for source in sources for claim in source.claims}


@dataclass(frozen=True)
class _Sync:
    tenant: Tenant  # which need not exist
    sources: list[Findings]
    options: Options
    dry_run: bool

    def run(self, if_nothing: Callable[[], InputError], call: Import | None) -> tuple[ImportReport, Merged]:
        """`call` is what to remember, or None if the one source is being taken back."""
        tenant, sources, progress = self.tenant, self.sources, self.options.progress
        with nullcontext() if self.dry_run else tenant.locked():
            progress("Comparing with the graph", 0, None)
            info = tenant.info() if tenant.graph.exists() else None
            stored = Stored(tenant.graph if info else None)
            origins = load_earlier(stored, sources)
            named = [each.name for each in sources if each.claims or any(covers(each.name, old) for old in origins)]
            if not named:
                raise if_nothing()
            schema = info.schema if info else parse_schema("", "the built-in schema")
            plan = plan_sync(stored, sources, schema, only_changes=self.options.settled is not None)
            bulk = differences.plan(
                tenant if info else None, {each.name: each.bulk for each in sources}, plan.placement
            )
            earlier = imports_of(tenant) if info else []
            done = ImportReport(
                tenant.name,
                self.dry_run,
                named,
                *report.changes_of(plan, bulk, stored),
                skipped=report.skipped_by(sources, plan),
                duplicates=report.look_alikes(plan, stored, _homes_of(sources, plan.merged)),
                notes=report.notes_on(plan, sources, self.options.inputs.code_pages, _known_sources(earlier, stored)),
                joined=report.new_joins(plan, stored),
            )
            update = Update(
                plan.nodes + bulk.nodes,
                plan.edges + bulk.edges,
                plan.remove_nodes + bulk.remove_nodes,
                plan.remove_edges + bulk.remove_edges,
                overwrite=True,
                also=partial(_record, earlier=earlier, call=call, sources=named),
            )
            if info and not self.dry_run:
                write_update(tenant.graph, info, update, progress)
            elif not self.dry_run:
                create_tenant(tenant.graph, schema, update, progress)
        return done, plan.merged


def _record(graph: Graph, earlier: list[Import], call: Import | None, sources: list[str]) -> None:
    if call is None:
        forget(graph, earlier, sources[0])
    else:
        remember(graph, earlier, replace(call, sources=sources, at=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")))


def _known_sources(earlier: list[Import], stored: Stored) -> set[str]:
    remembered = {name for each in earlier for name in each.sources}
    return remembered | {claim.origin for ledger in stored.ledgers.values() for claim in ledger.claims}
