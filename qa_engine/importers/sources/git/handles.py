"""What a repository itself shows of who holds a handle: its lists of maintainers, its forks, and full names.

Each finding puts one mark on the handle's claims and on the author's. identity.py joins those that nothing contradicts.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from qa_engine.importers.checkout import Checkout
from qa_engine.importers.claims import Claim, clean, exact_name
from qa_engine.importers.people import FORK, ROSTER, SPELT, identity_keys, is_full_name, login_of
from qa_engine.importers.sources.git.commits import History
from qa_engine.importers.sources.git.log import Signature
from qa_engine.importers.sources.git.rosters import read_rosters
from qa_engine.naming import words_of

FEWEST_PULL_REQUESTS = 3
FORK_SHARE = 0.9
SHORTEST_SPELT_NAME = 7  # "Li Na" need not be @lina

_SHORTEST_TELLING_WORD = 4

Holding = tuple[str, Claim]  # a handle in lower case, and an author


def mark_handles(checkout: Checkout, history: History, people: dict[Signature, Claim], owners: Iterable[Claim]) -> None:
    authors = list({person.ref: person for person in people.values()}.values())
    owners = [claim for claim in owners if claim.label == "Person"]
    holders: dict[str, list[Claim]] = defaultdict(list)
    for claim in (*authors, *owners):
        for key in claim.keys:
            if key.startswith("handle:"):
                holders[key.removeprefix("handle:")].append(claim)
    by_name: dict[str, list[Claim]] = defaultdict(list)
    for author in authors:
        for name in filter(is_full_name, _names(author)):
            by_name[exact_name(name)].append(author)
    for kind, holdings in (
        (ROSTER, _listed(checkout, authors, by_name) if owners else ()),
        (FORK, _fork_holders(checkout, history, people)),
        (SPELT, _spelt(holders, by_name)),
    ):
        for handle, author in holdings:
            mark = clean(f"{kind}{checkout.scope} {login_of(f'handle:{handle}')}")
            if handle in holders and author not in holders[handle]:
                for claim in (author, holders[handle][0]):
                    claim.names = sorted({*claim.names, mark})


def _names(author: Claim) -> list[str]:
    return [author.properties["name"], *author.properties.get("aliases", ())]


def _listed(checkout: Checkout, authors: list[Claim], by_name: dict[str, list[Claim]]) -> Iterator[Holding]:
    by_key = {key: author for author in authors for key in author.keys}
    for handle, name, addresses in read_rosters(checkout):
        addressed = [by_key[key] for key in identity_keys(addresses) if key in by_key]
        for author in addressed or by_name.get(exact_name(name), []):
            yield handle, author


def _fork_holders(checkout: Checkout, history: History, people: dict[Signature, Claim]) -> Iterator[Holding]:
    """The handles whose forks' pull requests were one person's work: time after time, or with a name to match."""
    authors: dict[str, list[Claim]] = defaultdict(list)
    for merge in (link for link in history.ancestry.links.values() if link.fork):
        if (tip := history.commits.get(merge.parents[1])) and (person := people.get(tip.authors[0])):
            authors[merge.fork].append(person)
    authors.pop(checkout.remote.lower().rpartition("/")[0].rpartition("/")[2], None)  # the repository's own branches
    for handle, found in authors.items():
        [(name, count)] = Counter(person.properties["name"] for person in found).most_common(1)
        is_alike = any(len(word) >= _SHORTEST_TELLING_WORD and word in handle for word in words_of(name))
        if count >= max(1 if is_alike else FEWEST_PULL_REQUESTS, FORK_SHARE * len(found)):
            yield handle, next(person for person in found if person.properties["name"] == name)


def _spelt(handles: Iterable[str], by_name: dict[str, list[Claim]]) -> Iterator[Holding]:
    """@AdaObi and @ada-obi7 spell "Ada Obi"."""
    for handle in handles:
        if len(name := re.sub(r"\d+$", "", exact_name(handle))) >= SHORTEST_SPELT_NAME:
            for author in by_name.get(name, ()):
                yield handle, author
