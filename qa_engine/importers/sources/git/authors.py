"""The people behind commits' signatures."""

import re
from collections import Counter, defaultdict

from qa_engine.importers.checkout import Checkout
from qa_engine.importers.claims import Claim, Findings, one_line
from qa_engine.importers.people import add_person, identity_keys, is_full_name, marks_in_repository
from qa_engine.importers.sources.git.commits import History
from qa_engine.importers.sources.git.log import Signature
from qa_engine.importers.sources.git.machines import machines_among


def add_authors(checkout: Checkout, findings: Findings, history: History) -> dict[Signature, Claim]:
    """A machine's signature gets no claim."""
    commits = history.commits
    first_commits: dict[Signature, str] = {}
    latest: dict[Signature, int] = {}
    for number, (commit, facts) in enumerate(commits.items()):
        for signature in facts.authors:
            first_commits.setdefault(signature, commit)
            latest[signature] = number
    mapped = _mailmapped(checkout, list(first_commits))
    meanings: dict[str, set[str]] = defaultdict(set)
    for signature, (_, address) in mapped.items():
        meanings[signature[1].lower()].add(address.lower())
    uses = Counter(mapped[signature][0] for facts in commits.values() for signature in facts.authors)
    machines = machines_among(mapped.values(), checkout.remote)
    people = {}
    # The first signature of an address names its owner: a full name if there is one, and the latest of those.
    for signature in sorted(mapped, key=lambda each: (is_full_name(mapped[each][0]), latest[each]), reverse=True):
        name, address = mapped[signature]
        if (name, address) in machines:
            findings.skip("bots", name or address)
        elif name or identity_keys([address]):
            # An old address still identifies its owner in other sources, unless the mailmap shares it out by name.
            addresses = [address, *([signature[1]] if len(meanings[signature[1].lower()]) == 1 else [])]
            source = f"{checkout.name} commit {first_commits[signature][:12]}"
            person = add_person(findings, source, name=name, addresses=addresses, circle=checkout.scope)
            person.names = sorted({*person.names, *marks_in_repository(checkout.scope, name, person.keys)})
            aliases = person.properties.get("aliases", [])
            if one_line(name) not in ("", person.properties["name"], *aliases) and (
                is_full_name(name) or uses[name] > 1
            ):
                person.properties["aliases"] = [*aliases, one_line(name)]
            people[signature] = person
    return people


def _mailmapped(checkout: Checkout, signatures: list[Signature]) -> dict[Signature, Signature]:
    """Applies .mailmap through git, so that co-authors are mapped too. HEAD's serves where the work tree has none."""
    feed = "".join(f"{re.sub('[<>]', '', name)} <{re.sub('[<>]', '', at)}>\n" for name, at in signatures)
    is_readable = ".mailmap" in checkout.blobs and ".mailmap" not in checkout.missing
    tracked = ("-c", "mailmap.blob=HEAD:.mailmap") if is_readable and not (checkout.root / ".mailmap").exists() else ()
    lines = "".join(checkout.git(*tracked, "check-mailmap", "--stdin", feed=feed)).split("\n")
    mapped = {}
    for signature, line in zip(signatures, lines, strict=False):
        name, _, address = line.removesuffix(">").rpartition("<")
        mapped[signature] = name.strip(), address
    return mapped
