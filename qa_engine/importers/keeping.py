"""Which earlier claims outlast an import that could not read all of its source."""

import re
from collections import defaultdict
from collections.abc import Iterable

import msgspec

from qa_engine.importers.claims import Claim, Findings, Link, OddRecord, exact_name


def kept_for_odd_records(earlier: Iterable[Claim], findings: Findings) -> list[Claim]:
    """What the broken records gave before. All else that their files no longer state does go."""
    by_origin: dict[str, list[OddRecord]] = defaultdict(list)
    for record in findings.odd:
        by_origin[record.origin].append(record)
    old: dict[str, dict[str, Claim]] = defaultdict(dict)
    for claim in earlier:
        if claim.origin in by_origin:
            old[claim.origin][claim.ref] = claim
    return [claim for origin, claims in old.items() for claim in _kept(claims, by_origin[origin], findings)]


class _Earlier:
    """The references of a source's earlier claims, and their links, by what may lead to them."""

    def __init__(self, claims: dict[str, Claim]) -> None:
        self.by_mark: dict[str, set[str]] = defaultdict(set)
        self.by_place: dict[str, set[str]] = defaultdict(set)
        self.links_by_place: dict[str, list[tuple[str, Link]]] = defaultdict(list)
        for ref, claim in claims.items():
            for mark in _marks(claim):
                self.by_mark[mark].add(ref)
            for place in _line_and_file(claim.properties["source"]):
                self.by_place[place].add(ref)
            for link in claim.links:
                for place in _line_and_file(str(link.properties.get("source"))):
                    self.links_by_place[place].append((ref, link))


def _kept(old: dict[str, Claim], records: list[OddRecord], findings: Findings) -> list[Claim]:
    now = {ref: findings.claims.get((claim.origin, ref)) for ref, claim in old.items()}
    lost = {ref: claim for ref, claim in old.items() if _is_lost(claim, now[ref])}
    kept, links = _spoken_of(_Earlier(old), lost, records)
    # A thread is still stated when one of its messages is broken, but without the link to that one's author.
    for ref, link in links:
        restated = kept.get(ref) or now[ref]
        if restated and (link.type, link.other) not in {(each.type, each.other) for each in restated.links}:
            kept[ref] = msgspec.structs.replace(restated, links=[*restated.links, link])
    _keep_linked(kept, {ref: claim for ref, claim in old.items() if now[ref] is None})
    return list(kept.values())


def _spoken_of(
    earlier: _Earlier, lost: dict[str, Claim], records: list[OddRecord]
) -> tuple[dict[str, Claim], list[tuple[str, Link]]]:
    """The lost claims, and the links, that the odd records may have stated."""
    kept: dict[str, Claim] = {}
    links: list[tuple[str, Link]] = []
    for record in (record for record in records if record.values):
        named = {ref for value in record.values for ref in earlier.by_mark.get(exact_name(value[:300]), ())}
        # Lines shift, so the place counts only where the values name nothing.
        kept |= {ref: lost[ref] for ref in sorted(named & lost.keys() or earlier.by_place[record.place] & lost.keys())}
        links += [(ref, link) for ref, link in earlier.links_by_place[record.place] if link.other in named]
    # A record of which nothing could be read may be any of its file's, or may be what names other files.
    for file in sorted({_line_and_file(record.place)[1] for record in records if not record.values}):
        kept |= {ref: lost[ref] for ref in sorted(lost.keys() & (earlier.by_place[file] or lost.keys()))}
        links += [(ref, link) for ref, link in earlier.links_by_place[file] if ref not in earlier.by_place[file]]
    return kept, links


def _keep_linked(kept: dict[str, Claim], unstated: dict[str, Claim]) -> None:
    waiting = list(kept.values())
    while waiting:
        for link in waiting.pop().links:
            if link.other in unstated and link.other not in kept:
                waiting.append(kept.setdefault(link.other, _bare(unstated[link.other])))


def _line_and_file(place: str) -> tuple[str, str]:
    return place, place.rpartition(":")[0]


def _is_lost(claim: Claim, restated: Claim | None) -> bool:
    """Another row may still refer to it by name."""
    return restated is None or restated.rank < claim.rank


def _bare(claim: Claim) -> Claim:
    """The other end of a kept link. Its own record is gone, and so are the links that it stated."""
    return msgspec.structs.replace(claim, links=[])


def _marks(claim: Claim) -> set[str]:
    ends = (re.split(r"[:/# ]", key)[-1] for key in claim.keys)
    return set(map(exact_name, (claim.properties["name"], *claim.properties.get("aliases", ()), *ends)))
