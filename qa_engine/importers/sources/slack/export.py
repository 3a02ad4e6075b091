"""The files of a Slack export, from its folder or straight from its ZIP, which is never unpacked."""

import posixpath
import re
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from qa_engine.errors import InputError
from qa_engine.importers.claims import Findings
from qa_engine.importers.files import LARGEST_EXPORT, check_packing, check_size, stays_inside, walk
from qa_engine.importers.inputs import Inputs
from qa_engine.importers.structured import json_items

CHANNEL_LISTS = ("channels.json", "channel_list.json")
USER_LISTS = ("users.json", "org_users.json", "user_list.json")
PRIVATE_LISTS = ("groups.json", "mpims.json", "dms.json")
MARKERS = (*CHANNEL_LISTS, "org_users.json")

# Slack writes NAME/2024-03-01.json. Other exporters write NAME.json, NAME/messages.json or NAME/2024/03/01.json.
_MESSAGES = re.compile(r"(.+?)(?:/(?:\d{4}(?:[-/]\d\d){0,2}(?:[-_ ]\(?\d+\)?)?|messages|all|history))?\.json")
_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_MESSAGE = re.compile(r'"ts"\s*:\s*"\d{10}\.\d+"')


class SlackExport:
    """An Enterprise Grid export holds one set of lists and folders for the organisation, and one for each workspace."""

    def __init__(self, shown: str, files: list[str], read: Callable[[str, str], str]) -> None:
        own = [file for file in files if "__MACOSX" not in file]
        marked = [file for file in own if posixpath.basename(file) in MARKERS + USER_LISTS + PRIVATE_LISTS]
        # Without its lists, an export starts above the folders of its channels.
        marked = marked or [posixpath.dirname(file) for file in own if _DAY.fullmatch(posixpath.basename(file))]
        if not marked:
            raise InputError(f"{shown} is not a Slack export: it has no channels.json, and no folder of days.")
        # Packed again by hand, an export gains a folder at the top.
        top = posixpath.join(posixpath.commonpath([posixpath.dirname(file).lstrip("/") for file in marked]), "")
        self._stored = {file.lstrip("/").removeprefix(top): file for file in files}
        self._read = read
        self.unread = dict.fromkeys(sorted(self._stored))
        self._messages: dict[str, list[str]] = defaultdict(list)
        for file in self.unread:
            if "__MACOSX" not in file and (found := _MESSAGES.fullmatch(file)):
                self._messages[folder_name(found[1])].append(file)

    def lists(self, *names: str) -> list[str]:
        """The files of these names, the organisation's first."""
        found = [file for file in self._stored if posixpath.basename(file) in names and "__MACOSX" not in file]
        return sorted(found, key=lambda file: (file.count("/"), names.index(posixpath.basename(file)), file))

    def take_messages(self, listed_in: str, name: str, channel_id: str) -> list[str]:
        """The files of a conversation, which lie beside the list that names it or in a folder for their kind."""
        home, kind = posixpath.dirname(listed_in), posixpath.basename(listed_in).removesuffix(".json")
        spellings = [name, channel_id, f"{name}-{channel_id}", f"{name}_{channel_id}", f"{name}--{channel_id}"]
        spellings += [f"channel_{channel_id}", f"channel-replies_{channel_id}"]
        inner = ("", kind, "messages", "conversations")
        folders = [posixpath.join(home, folder, each) for folder in inner for each in filter(None, spellings)]
        files = [file for folder in folders for file in self._messages.get(unicodedata.normalize("NFC", folder), ())]
        # A channel may be called "users".
        files = [file for file in dict.fromkeys(files) if file in self.unread]
        for file in files:
            del self.unread[file]
        return files

    def unlisted(self) -> dict[str, list[str]]:
        """The day files that are left, by their folder."""
        left = {name: [file for file in files if file in self.unread] for name, files in self._messages.items()}
        return {name: days for name, files in left.items() if (days := [f for f in files if f[-6:-5].isdigit()])}

    def items(self, file: str) -> Iterator[tuple[str, Any]]:
        """Each item of a file with its place. Exporters that call the API keep its wrapping."""
        self.unread.pop(file, None)
        for line, item in json_items(self._read(self._stored[file], file), file):
            wrapped = (item.get(key) for key in ("messages", "channels", "members")) if _is_reply(item) else ()
            # A list of threads is a list of lists.
            for each in next((found for found in (*wrapped, item) if isinstance(found, list)), [item]):
                yield f"{file}:{line}", each


def _is_reply(item: Any) -> bool:
    return isinstance(item, dict) and ("messages" in item or not {"id", "ts"} & item.keys())


def folder_name(name: str) -> str:
    """Slack writes UTF-8 into its ZIP without saying so, and such names are then read as code page 437."""
    with suppress(UnicodeError):
        name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)


def export_folders(folder: Path, files: list[str], inputs: Inputs) -> set[str]:
    """Where exports start among a folder's files: at a list of channels, or failing that above the folders of days."""
    found = {posixpath.dirname(file) for file in files if _is_list(folder / file, inputs)}
    first_days = {posixpath.dirname(file): file for file in files if _DAY.fullmatch(posixpath.basename(file))}
    for channel, file in first_days.items():
        is_covered = any(file.startswith(posixpath.join(each, "")) for each in found)
        if not is_covered and _MESSAGE.search(inputs.peek(folder / file)):
            has_users = any((folder / posixpath.dirname(channel) / name).is_file() for name in USER_LISTS)
            found.add(posixpath.dirname(channel) if has_users else channel)
    return found


def _is_list(path: Path, inputs: Inputs) -> bool:
    """Other programs have a channels.json too, which holds their settings."""
    if path.name not in MARKERS:
        return False
    text = inputs.peek(path).strip()
    return not text.startswith("{") or re.search(r'"(?:id|name|ok)"\s*:', text) is not None


def is_export(path: Path, _inputs: Inputs) -> bool:
    if path.suffix.lower() != ".zip":
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            names = set(map(posixpath.basename, archive.namelist()))
            return not names.isdisjoint(MARKERS) or ("users.json" in names and any(map(_DAY.fullmatch, names)))
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return True  # its reader says what is wrong with it


@contextmanager
def open_export(path: Path, findings: Findings, inputs: Inputs) -> Iterator[SlackExport]:
    """Afterwards, reports the files that were not read."""
    with _open_folder(path, inputs) if path.is_dir() else _open_archive(path, inputs) as export:
        yield export
    for file in export.unread:
        findings.skip("files of the export that hold no conversation, such as attachments and logs", file)


@contextmanager
def _open_folder(path: Path, inputs: Inputs) -> Iterator[SlackExport]:
    files = [file for file in walk(path) if stays_inside(path, path / file)]
    inputs.use(f"{path}/{file}" for file in files)
    if any(map(_DAY.fullmatch, files)):  # the folder of one channel
        path, files = path.parent, [f"{path.name}/{file}" for file in files]
    yield SlackExport(path.name, files, lambda file, shown: inputs.read(path / file, shown))


@contextmanager
def _open_archive(path: Path, inputs: Inputs) -> Iterator[SlackExport]:
    inputs.use([path])
    with _zip_errors(path.name):
        archive = zipfile.ZipFile(path)
    with archive:
        check_packing(archive, path)
        members = {each.filename.replace("\\", "/"): each for each in archive.infolist() if each.filename[-1:] != "/"}

        def read(file: str, shown: str) -> str:
            member = members[file]
            check_size(member.file_size, shown, LARGEST_EXPORT)
            # Only deflate can be stopped at the size that the archive declares.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError(f"{path.name}: {shown} is packed in an unusual way. Unpack the archive first.")
            with _zip_errors(f"{path.name}: {shown}"), archive.open(member) as stream:
                data = stream.read(member.file_size + 1)
            return inputs.decode(data, shown)

        yield SlackExport(path.name, list(members), read)


@contextmanager
def _zip_errors(shown: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{shown} cannot be read as a ZIP archive: {error}.") from None
