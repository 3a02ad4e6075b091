"""Threads and their participants from a Slack export."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from qa_engine.errors import InputError
from qa_engine.importers.claims import DEFINED, Claim, Findings, Options, one_line
from qa_engine.importers.files import place_name
from qa_engine.importers.people import add_person
from qa_engine.importers.slack_export import CHANNEL_LIST, SlackExport, open_export
from qa_engine.importers.structured import list_in, text_in, value_in

LONGEST_TITLE = 100
LONGEST_CONVERSATION = 20_000

_PRIVATE_LISTS = ("groups.json", "mpims.json", "dms.json")
# Every other subtype is an event, such as someone joining.
_SPOKEN = ("", "thread_broadcast", "reply_broadcast", "me_message", "file_share", "file_comment", "bot_message")
_MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_TIMESTAMP = re.compile(r"[0-9]{1,11}(?:\.[0-9]{1,9})?")


@dataclass(frozen=True)
class _Message:
    ts: str  # its id: as a float it would lose digits
    thread: str
    author: Claim | None
    text: str
    place: str


class _Workspace:
    """Who the user ids stand for."""

    def __init__(self, export: SlackExport, findings: Findings) -> None:
        self._findings = findings
        self._people: dict[str, Claim | None] = {"USLACKBOT": None}
        for file in ("users.json", "org_users.json"):
            for place, user in export.objects(file):
                user_id, profile = text_in(user, "id"), value_in(user, "profile")
                if user.get("is_bot") or user.get("is_app_user"):
                    self._people[user_id] = None
                    findings.skip("bots", text_in(user, "name"))
                elif user_id and user_id not in self._people:
                    self._add(user_id, text_in(user, "name"), text_in(user, "real_name"), profile, place)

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
    with open_export(path, findings) as export:
        workspace = _Workspace(export, findings)
        channels = []
        for file in (CHANNEL_LIST, *_PRIVATE_LISTS):
            for place, channel in export.objects(file):
                if options.private or (file == CHANNEL_LIST and not channel.get("is_private")):
                    channels.append((text_in(channel, "id"), text_in(channel, "name") or text_in(channel, "id")))
                else:
                    findings.skip("private conversations (--private imports them)", place)
        for done, (channel_id, name) in enumerate(channels):
            options.progress("Reading channels", done, len(channels))
            conversations: dict[str, list[_Message]] = defaultdict(list)
            messages = _messages(export, name, workspace, findings)
            roots = {message.thread for message in messages}
            for message in messages:
                # Old exports have no threads, and much is said outside them: a day of such talk is one conversation.
                own = message.ts if message.ts in roots else _day(message.ts)
                conversations[message.thread or own].append(message)
            for key, said in conversations.items():
                _add_thread(findings, channel_id or name, name, key, said, workspace)
    return findings


def _messages(export: SlackExport, channel: str, workspace: _Workspace, findings: Findings) -> list[_Message]:
    found: dict[str, _Message] = {}
    for file in export.day_files(channel):
        for place, message in export.objects(file):
            if text_in(message, "subtype") not in _SPOKEN:
                findings.skip("events, such as someone joining a channel", place)
                continue
            ts, thread = text_in(message, "ts"), text_in(message, "thread_ts")
            if not _TIMESTAMP.fullmatch(ts) or not _TIMESTAMP.fullmatch(thread or ts):
                raise InputError(f'{file}, line {place.rpartition(":")[2]}: a message needs a "ts" in epoch seconds.')
            attached = [text_in(each, "text") or text_in(each, "fallback") for each in list_in(message, "attachments")]
            text = text_in(message, "text") or " ".join(attached)
            found.setdefault(ts, _Message(ts, thread, workspace.author(message, place), text, place))
    return sorted(found.values(), key=lambda message: (int(message.ts.partition(".")[0]), message.ts))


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
    said = " . ".join(_MARKUP.sub(_label_of_link, message.text) for message in messages)
    thread.text = one_line(_unescaped(said), LONGEST_CONVERSATION)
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
