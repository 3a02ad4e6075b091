"""Threads and their participants from a Slack export."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import chain, starmap
from pathlib import Path
from typing import Any

from qa_engine.errors import InputError
from qa_engine.importers.claims import DEFINED, Claim, Findings, Options, clean, one_line
from qa_engine.importers.files import place_name
from qa_engine.importers.people import add_person
from qa_engine.importers.sources.slack.export import CHANNEL_LISTS, PRIVATE_LISTS, USER_LISTS, SlackExport, open_export
from qa_engine.importers.structured import InvalidLine, list_in, rich_text, text_in, value_in

LONGEST_TITLE = 100

# Every other subtype is an event, such as someone joining.
_SPOKEN = ("", "thread_broadcast", "reply_broadcast", "me_message", "file_share", "file_comment", "bot_message")
_DIRECT = re.compile(r"[DG][A-Z0-9]{8,}|mpdm-.*")  # the folder of a direct message
_PRIVATE = "private conversations (--private imports them)"
_MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_TIMESTAMP = re.compile(r"[0-9]{1,11}(?:\.[0-9]{1,9})?")


@dataclass(frozen=True)
class _Message:
    ts: str  # its id: as a float it would lose digits
    thread: str
    author: Claim | None
    text: str
    place: str


@dataclass
class _Channel:
    name: str
    files: list[str] = field(default_factory=list)


class _Workspace:
    """Who the user ids stand for."""

    def __init__(self, export: SlackExport, findings: Findings) -> None:
        self._findings = findings
        self._people: dict[str, Claim | None] = {"USLACKBOT": None}
        for file in export.lists(*USER_LISTS):
            for place, user in export.items(file):
                with findings.record(place, _values(user)):
                    self._add_user(user, place)

    def author(self, message: dict[str, Any], place: str) -> Claim | None:
        user_id, profile = text_in(message, "user"), value_in(message, "user_profile")
        is_from_app = "bot_id" in message and self._people.get(user_id) is None and bool(message["bot_id"])
        if not user_id or is_from_app or text_in(message, "subtype") == "bot_message":
            return None
        if user_id not in self._people or (profile and self.name(user_id) == user_id):
            self._add(user_id, text_in(profile, "name"), "", profile, place)
        return self._people[user_id]

    def name(self, user_id: str) -> str:
        person = self._people.get(user_id)
        return str(person.properties["name"]) if person else ""

    def _add_user(self, user: Any, place: str) -> None:
        if not (user_id := text_in(user, "id")):
            raise InputError(f'{_at(place)}: a user needs an "id".')
        if user.get("is_bot") or user.get("is_app_user") or user_id == "USLACKBOT":
            self._people[user_id] = None
            self._findings.skip("bots", text_in(user, "name") or user_id)
            return
        self._add(user_id, text_in(user, "name"), text_in(user, "real_name"), value_in(user, "profile"), place)
        # In an organisation, one person has a further id in each workspace.
        if (person := self._people[user_id]) and (shared_id := text_in(user, "enterprise_user", "id")):
            person.keys = list(dict.fromkeys([*person.keys, clean(f"slack:{shared_id}")]))
            self._people.setdefault(shared_id, person)

    def _add(self, user_id: str, handle: str, name: str, profile: Any, place: str) -> None:
        self._people[user_id] = add_person(
            self._findings,
            place,
            name=name or text_in(profile, "real_name") or text_in(profile, "display_name"),
            addresses=[text_in(profile, "email")],
            handles=[handle],
            account=f"slack:{user_id}",
            rank=DEFINED,
            title=text_in(profile, "title"),
        )


def read_slack(path: Path, options: Options) -> Findings:
    findings = Findings(f"slack:{options.source or place_name(path)}")
    with open_export(path, findings, options.inputs) as export:
        workspace = _Workspace(export, findings)
        channels = _channels(export, findings, options)
        for done, (channel_id, channel) in enumerate(channels.items()):
            options.progress("Reading channels", done, len(channels))
            conversations: dict[str, list[_Message]] = defaultdict(list)
            messages = _messages(export, channel.files, workspace, findings)
            roots = {message.thread for message in messages}
            for message in messages:
                # Old exports have no threads, and much is said outside them: a day of such talk is one conversation.
                own = message.ts if message.ts in roots else _day(message.ts)
                conversations[message.thread or own].append(message)
            for key, said in conversations.items():
                _add_thread(findings, channel_id, channel.name, key, said, workspace)
    return findings


def _channels(export: SlackExport, findings: Findings, options: Options) -> dict[str, _Channel]:
    """By id, as a channel that workspaces share is listed in each."""
    channels: dict[str, _Channel] = {}
    listed = [(file, *item) for file in export.lists(*CHANNEL_LISTS, *PRIVATE_LISTS) for item in export.items(file)]
    for file, place, channel in listed:
        channel_id, name = text_in(channel, "id"), text_in(channel, "name")
        files = export.take_messages(file, name, channel_id) if channel_id or name else []
        is_private = any(value_in(channel, mark) for mark in ("is_private", "is_im", "is_mpim"))
        if not options.private and (is_private or posixpath.basename(file) in PRIVATE_LISTS):
            findings.skip(_PRIVATE, place)
        elif files:
            key = channel_id or posixpath.join(posixpath.dirname(file), name)
            channels.setdefault(key, _Channel(name or channel_id)).files += files
        else:
            # A sync must not lose a channel's threads because its entry is damaged.
            with findings.record(place):
                if not (channel_id or name):
                    raise InputError(f'{_at(place)}: a channel needs an "id" or a "name".')
                findings.skip("channels without messages in the export", name or channel_id)
    return channels | _unlisted_channels(export, findings, options)


def _unlisted_channels(export: SlackExport, findings: Findings, options: Options) -> dict[str, _Channel]:
    """Where nothing lists the public channels, the folders are all that there is to go by."""
    channels: dict[str, _Channel] = {}
    is_listed = bool(export.lists(*CHANNEL_LISTS))
    for folder, files in export.unlisted().items():
        if options.private or not (is_listed or _DIRECT.fullmatch(posixpath.basename(folder))):
            channels[folder] = _Channel(posixpath.basename(folder), files)
            continue
        for file in files:
            del export.unread[file]
        findings.skip("folders that no list names, which may be private (--private imports them)", folder + "/")
    return channels


def _messages(export: SlackExport, files: list[str], workspace: _Workspace, findings: Findings) -> list[_Message]:
    found: dict[str, _Message] = {}
    for file in files:
        for place, item in chain.from_iterable(starmap(_with_replies, export.items(file))):
            try:
                message = _message(item, place, workspace, findings)
            except InputError as error:
                findings.broken(place, str(error), _values(item))
                continue
            if message and found.setdefault(message.ts, message) is not message:
                findings.skip("messages given twice (the first counts)", place)
    return sorted(found.values(), key=lambda message: (int(message.ts.partition(".")[0]), message.ts))


def _with_replies(place: str, message: Any) -> Iterator[tuple[str, Any]]:
    """Other exporters nest a thread's replies in its first message. Slack's own "replies" only point at them."""
    yield place, message
    for key in ("replies", "slackdump_thread_replies", "thread_replies"):
        for reply in list_in(message, key):
            if isinstance(reply, dict) and "text" in reply:
                yield place, {"thread_ts": message.get("ts"), **reply}


def _message(message: Any, place: str, workspace: _Workspace, findings: Findings) -> _Message | None:
    if isinstance(message, InvalidLine):
        raise InputError(message.message)
    if text_in(message, "subtype") not in _SPOKEN:
        findings.skip("events, such as someone joining a channel, and the records of edits", place)
        return None
    ts, thread = _timestamp(message, "ts"), _timestamp(message, "thread_ts")
    if not _TIMESTAMP.fullmatch(ts) or not _TIMESTAMP.fullmatch(thread or ts):
        raise InputError(f'{_at(place)}: a message needs a "ts" in epoch seconds.')
    return _Message(ts, thread, workspace.author(message, place), _text_of(message), place)


def _text_of(message: Any) -> str:
    """With what it forwards, or what an app attached. The preview of a link is another site's text."""
    attached = [
        "\n".join(filter(None, (text_in(each, key) for key in ("pretext", "title", "text"))))
        or rich_text(list_in(each, "blocks"))
        or text_in(each, "fallback")
        for each in list_in(message, "attachments")
        if not text_in(message, "text") or value_in(each, "is_share") or not text_in(each, "from_url")
    ]
    own = text_in(message, "text") or rich_text(list_in(message, "blocks"))
    titles = " ".join(text_in(each, "title") for each in list_in(message, "files"))
    return "\n".join(filter(None, (own, *attached))) or titles


def _timestamp(message: Any, key: str) -> str:
    """A tool in between may have made it a number."""
    value = value_in(message, key)
    return f"{value:.6f}" if isinstance(value, float) else text_in(value)


def _values(item: Any) -> list[str]:
    return [text_in(item, key) for key in ("user", "thread_ts", "text", "id", "name", "real_name")]


def _at(place: str) -> str:
    return ", line ".join(place.rsplit(":", 1))


def _day(ts: str) -> str:
    return datetime.fromtimestamp(int(ts.partition(".")[0]), UTC).date().isoformat()


def _add_thread(
    findings: Findings, channel_id: str, channel: str, key: str, messages: list[_Message], workspace: _Workspace
) -> None:
    first, is_day = messages[0], "-" in key
    date = key if is_day else _day(key)
    opening = next(filter(None, (_readable(message.text, workspace).strip() for message in messages)), "")
    thread = findings.add(
        "ChatThread",
        one_line(opening, LONGEST_TITLE) or f"#{channel} on {date}",
        first.place,
        keys=[f"slack:{channel_id}/{key}"],
        channel=channel,
        date=date,
        kind="day" if is_day else "thread",
        ts=None if is_day else key,
        messages=len(messages),
        replies=None if is_day else sum(message.ts != key for message in messages),
    )
    # Without links and mentions, as a word in an address or a name is not what is being discussed.
    said = "\n\n".join(_MARKUP.sub(_label_of_link, message.text) for message in messages if message.text)
    thread.say(*(_readable(message.text, workspace) for message in messages), gist=_unescaped(said))
    speakers = {message.author.ref: message.place for message in reversed(messages) if message.author}
    for ref, place in sorted(speakers.items()):
        thread.link("PARTICIPATED_IN", ref, place, inward=True)


def _label_of_link(markup: re.Match[str]) -> str:
    return f" {markup[2]} " if markup[2] and markup[1][:1] not in "@#!" and markup[2] not in markup[1] else " . "


def _readable(text: str, workspace: _Workspace) -> str:
    def spell(markup: re.Match[str]) -> str:
        sign, target, label = markup[1][:1], markup[1][1:], markup[2]
        if sign == "@":
            return f"@{workspace.name(target) or label or target}"
        if sign in ("#", "!"):
            return f"#{label or target}" if sign == "#" else label or f"@{target}"
        return label or markup[1]

    return _unescaped(_MARKUP.sub(spell, text))


def _unescaped(text: str) -> str:
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
