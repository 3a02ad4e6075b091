"""Who commits in a place and when; or for a person, where and when they do."""

from collections import Counter
from collections.abc import Iterable

import msgspec

from qa_engine.explore.nodes import summaries
from qa_engine.explore.profiles import Subject
from qa_engine.explore.results import NodeSummary
from qa_engine.places import terms
from qa_engine.query.statements import Statements
from qa_engine.repositories.checkouts import checkouts_of
from qa_engine.repositories.history import Scope, Share, count_of, grouped, points_of, shares_of
from qa_engine.repositories.paths import areas


class Active(msgspec.Struct):
    node: NodeSummary
    commits: int
    latest: str
    months: dict[str, int]


class Activity(msgspec.Struct):
    """`months` counts all the commits, bots' too. `rows` is a page of the `total` people or places, best first."""

    months: dict[str, int]
    until: str | None  # the newest day that was imported
    shallow: bool  # older commits are missing
    total: int
    rows: list[Active]


def activity(subject: Subject, *, offset: int, limit: int) -> Activity:
    tenant, schema = subject.setting.tenant, subject.setting.info.schema
    if not schema.has_repositories:
        return Activity({}, None, False, 0, [])
    statements = Statements(tenant, schema)
    if subject.summary.label == terms.PERSON:
        person = [subject.summary.id]
        everything = shares_of(statements, Scope(people=person))
        groups = grouped(
            shares_of(statements, Scope(areas(statements.tenant), person), by_place=True), lambda x: x.place
        )
    else:
        scope = Scope([node.id for node in subject.places()])
        everything = shares_of(statements, scope, machines=True)
        groups = grouped(shares_of(statements, scope), lambda share: share.person)
    repositories = {share.repository for share in everything}
    checkouts = [checkout for checkout in checkouts_of(statements) if checkout.name in repositories]
    newest = {checkout.name: checkout.date for checkout in checkouts if checkout.date}
    ranked = sorted(groups, key=lambda key: (-points_of(groups[key], newest), key))
    rows = [_active(node, groups[node.id]) for node in summaries(tenant, ranked[offset : offset + limit])]
    shallow = any(checkout.shallow for checkout in checkouts)
    return Activity(_by_month(everything), max(newest.values(), default=None), shallow, len(ranked), rows)


def _active(node: NodeSummary, shares: list[Share]) -> Active:
    return Active(node, count_of(shares), max(share.last for share in shares).date, _by_month(shares))


def _by_month(shares: Iterable[Share]) -> dict[str, int]:
    months: Counter[str] = Counter()
    for share in shares:
        months[share.month] += share.count
    return dict(sorted(months.items()))
