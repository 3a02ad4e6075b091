"""Backups: one ZIP file that holds every tenant as a graph file, with its schema, and the stores.

Graph files, unlike a copy of the server's own files, restore into any FalkorDB version, any shape of cluster and any
later storage format.
"""

import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import msgspec

from qa_engine.errors import InputError, QAError, UnknownTenantError
from qa_engine.graph.database import Database, tenant_name
from qa_engine.graph.files.export import snapshot
from qa_engine.graph.files.graph_file import GraphFile
from qa_engine.graph.files.loading import commit
from qa_engine.graph.files.replacing import Confirm, Removed, ask_first
from qa_engine.graph.records import Progress, no_progress
from qa_engine.graph.server.graph import batches
from qa_engine.graph.state.tokens import TOKEN_STORE, Token, Tokens, tokens_in
from qa_engine.graph.storage.kept import KeptNode
from qa_engine.graph.writing.migrations import migrated
from qa_engine.graph.writing.spool import Spool
from qa_engine.schema import parse_schema

BACKUP_FORMAT = 1
MANIFEST = "manifest.json"


class _Versioned(msgspec.Struct):
    format: int


class _SavedTenant(msgspec.Struct):
    schema: str
    synthetic: bool
    kept: list[KeptNode] = []
    format: int = 1  # that of the tenant, whose records may need migrating


class _Manifest(_Versioned):
    tenants: dict[str, _SavedTenant]
    stores: dict[str, dict[str, str]]


def back_up(database: Database, path: Path, progress: Progress = no_progress) -> list[str]:
    """Returns the tenants saved, each as of one moment. The file appears whole or not at all."""
    manifest = _Manifest(BACKUP_FORMAT, {}, {name: database.store(name).items() for name in database.store_names()})
    with (
        _written_atomically(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive,
    ):
        for name in database.tenant_names():
            try:
                with (
                    snapshot(database.handle(name), progress, mark_imported=False) as (info, kept, lines),
                    archive.open(_member(name), "w", force_zip64=True) as member,
                ):
                    member.writelines(b"".join(batch) for batch in batches(lines))
            except UnknownTenantError:
                continue  # It was deleted in the meantime.
            manifest.tenants[name] = _SavedTenant(info.schema.source, info.synthetic, kept, info.format)
        archive.writestr(MANIFEST, msgspec.json.encode(manifest))
    return list(manifest.tenants)


def holds_something_else(path: Path) -> bool:
    """Whether a backup to this path would overwrite anything but an earlier one."""
    if not (path.is_file() and path.stat().st_size):
        return False
    try:
        with _reading(path) as archive:
            _manifest(archive)
    except InputError:
        return True
    return False


@dataclass
class RestoreReport:
    tenants: dict[str, Removed]  # each with what it held that the backup does not
    tokens_restored: list[Token]
    tokens_left_out: list[Token]


def restore(
    database: Database,
    path: Path,
    *,
    only: str | None = None,
    replace: bool = False,
    confirm: Confirm | None = None,
    progress: Progress = no_progress,
) -> RestoreReport:
    """Check the whole backup, then restore its tenants, each atomically. Other tenants are left alone.

    Unless `only` names one tenant, so is each store that the database lacks. One that it has is newer: going back
    would revive revoked tokens.
    """
    with ExitStack() as stack:
        with _reading(path) as archive:
            manifest = _manifest(archive)
            saved_tokens = tokens_in(manifest.stores.get(TOKEN_STORE, {}) if only is None else {}).values()
            spools = {}
            for name in _to_restore(database, manifest, only, replace=replace):
                schema = parse_schema(manifest.tenants[name].schema, f"the schema of tenant {name!r}")
                spools[name] = spool = stack.enter_context(Spool(schema, strict=False))
                with archive.open(_member(name)) as member:
                    records = (record for _, record in GraphFile(member, progress=progress))
                    spool.fill((0, record) for record in migrated(records, schema, manifest.tenants[name].format))
                spool.check_ends({})
        for name, spool in spools.items():
            ask_first(confirm, database.handle(name), spool, False, progress)
        held = Tokens(database).all()
        # Tokens come first, so that no tenant is ever served without the tokens that guard it.
        for name, items in manifest.stores.items() if only is None else ():
            if not database.store(name).exists():
                database.store(name).put_all(items)
        removed = {}
        for name, spool in spools.items():
            saved = manifest.tenants[name]
            removed[name] = commit(
                database.handle(name), spool, True, saved.synthetic, progress, kept=saved.kept
            ).removed
    valid = Tokens(database).all()
    return RestoreReport(removed, [x for x in valid if x not in held], [x for x in saved_tokens if x not in valid])


def _to_restore(database: Database, manifest: _Manifest, only: str | None, *, replace: bool) -> list[str]:
    if only is not None and only not in manifest.tenants:
        raise InputError(f"it has no tenant {only!r}, only {', '.join(manifest.tenants) or 'none'}.")
    names = [tenant_name(name) for name in manifest.tenants if only in (None, name)]
    if not replace and (taken := sorted(set(names) & set(database.tenant_names()))):
        raise InputError(f"these tenants exist already: {', '.join(taken)}. To overwrite them, use --replace.")
    return names


def _member(tenant: str) -> str:
    return f"tenants/{tenant}.jsonl"


def _manifest(archive: zipfile.ZipFile) -> _Manifest:
    text = archive.read(MANIFEST)
    version = msgspec.json.decode(text, type=_Versioned).format
    if version > BACKUP_FORMAT:
        raise InputError(
            f"it is in format {version}, and this qa-engine reads up to {BACKUP_FORMAT}. Upgrade qa-engine."
        )
    return msgspec.json.decode(text, type=_Manifest)


@contextmanager
def _reading(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except InputError as error:
        raise InputError(f"Cannot restore {path}: {error}") from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    # The last two are how zipfile meets an encrypted member and an unknown method.
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        TypeError,
        ValueError,
        RuntimeError,
        NotImplementedError,
    ) as error:
        raise InputError(f"{path} is damaged, or was not made by `qa backup`: {str(error)[:200]}") from None


@contextmanager
def _written_atomically(path: Path) -> Iterator[IO[bytes]]:
    """Only its owner may read the file, as it holds every tenant."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Name the file to write, such as backup.zip.")
    try:
        descriptor, partial = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".partial")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(partial).replace(path)
    except OSError as error:
        raise QAError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        Path(partial).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
