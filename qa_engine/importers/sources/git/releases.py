"""The tags in HEAD's history, and the first of them that holds each commit."""

import re
import time
from collections import defaultdict

from qa_engine.importers.checkout import Checkout
from qa_engine.importers.claims import clean
from qa_engine.importers.history.bulk import Record, Tie
from qa_engine.importers.sources.git.ancestry import Ancestry
from qa_engine.importers.sources.git.layout import Layout, key_of
from qa_engine.importers.sources.git.log import Tag
from qa_engine.importers.sources.git.memos import memo_of

_LAST_SECOND = 253_402_300_799  # of the year 9999
_PRERELEASE = re.compile(
    r"\d[-._]?(?:alpha|beta|rc|pre|preview|dev|next|canary|nightly|snapshot)(?![a-z])|\.\d+[-.]?[abm]\d+$",
    re.IGNORECASE,
)


def dated(seconds: int) -> dict[str, str]:
    moment = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(min(seconds, _LAST_SECOND)))
    return {"date": moment[:10], "time": moment}


def in_sequence(seconds: int, position: int) -> dict[str, str | int]:
    """`sequence` sorts by time, and then by place in history."""
    when = dated(seconds)
    return {**when, "position": position, "sequence": f"{when['time']} {position:09d}"}


def read_releases(layout: Layout, ancestry: Ancestry, earlier: dict[str, Tag]) -> tuple[list[Record], dict[str, str]]:
    """The releases, and for each released commit the id of its release."""
    checkout, positions = layout.checkout, {commit: number for number, commit in enumerate(ancestry.links)}
    tags: dict[str, dict[str, int]] = defaultdict(dict)
    hidden = {name: (tag.commit, tag.time) for name, tag in earlier.items() if tag.commit in ancestry.hidden}
    for tag, (commit, seconds) in (hidden | _tags(checkout)).items():
        if commit in positions:
            tags[commit][tag] = seconds
    records, released = [], {}
    # A tag that lies in a gap of the history may hold any older commit.
    unsure_until = max((ancestry.links[commit].time for commit in ancestry.gaps), default=0)
    for commit in sorted(tags, key=positions.__getitem__):
        principal = min(tags[commit], key=_plainness)
        for tag, seconds in tags[commit].items():
            properties = {
                "name": tag if tag.strip() else repr(tag),
                "repository": clean(checkout.name),
                "source": clean(f"{checkout.name} tag {tag}"),
                "commit": commit,
                "principal": tag == principal,
                "prerelease": _is_prerelease(tag),
                **in_sequence(seconds, positions[commit]),
                **({"url": url} if (url := checkout.url("", tag)) else {}),
            }
            memo = memo_of(Tag(commit, seconds))
            home = Tie("HAS_RELEASE", key_of(layout.repository), {}, inward=True)
            records.append(Record(layout.id_of("Release", tag), "Release", properties, [home], memo))
        release, waiting = layout.id_of("Release", principal), [commit]
        while waiting:
            if (held := waiting.pop()) not in released:
                is_sure = commit in ancestry.hidden or ancestry.links[held].time >= unsure_until
                released[held] = release if is_sure else ""
                waiting += ancestry.parents_of(held)
    return records, {commit: release for commit, release in released.items() if release}


def _tags(checkout: Checkout) -> dict[str, tuple[str, int]]:
    """Each tag's commit and time."""
    fields = "%(refname:strip=2) %(objectname) %(*objectname) %(*objecttype) %(creatordate:unix)"
    found = {}
    for line in "".join(checkout.git("for-each-ref", f"--format={fields}", "refs/tags")).split("\n")[:-1]:
        tag, direct, tagged, kind, seconds = line.split(" ")
        if kind == "tag":
            tagged = "".join(checkout.git("rev-parse", direct + "^{}")).strip()
        found[clean(tag)] = tagged or direct, int(seconds) if seconds.isdecimal() else 0
    return found


def _is_prerelease(tag: str) -> bool:
    return _PRERELEASE.search(re.split("[/@]", tag)[-1]) is not None


def _plainness(tag: str) -> tuple[bool, int, bool, int, str]:
    """Lowest for a whole version with nothing before it: v1.2.0 beats v1, sdk/v1.2.0 and v1.2.0-rc.1."""
    is_bare_version = re.match(r"v?\d+\.\d+\.\d", tag) is not None
    return not is_bare_version, tag.count("/") + tag.count("@"), _is_prerelease(tag), len(tag), tag
