"""The other ways in which a text may put a search's words: the schema's synonyms, and the aliases of what it names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from qa_engine.graph.fulltext.words import STOP_WORDS, Term, joined_pairs, terms_of, tokens_of
from qa_engine.graph.storage.names import Entry, as_text
from qa_engine.naming import join_words, words_of
from qa_engine.schema import Schema
from qa_engine.search.lookup import Reader

_SAME_WORD, _ALIAS, _NEAR_WORD, _SYNONYM = 0.9, 0.8, 0.6, 0.4
_MAJOR_VERSION = re.compile(r"v\d+")
_LONGEST_NAME = 4  # words
_MOST_FORMS = 6
_LOWER_CASE_PLURAL = re.compile(r"(?!https)[b-df-hj-np-tv-z]{2,}[b-df-hj-np-rtv-z]s")
# Short forms and irregular ones, which no stemmer joins.
_SHORT_FORMS = """admin administrator, app application, auth authentication, cert certificate, config configuration,
    cred credential, db database, dep dependency, dev development, dir directory, doc documentation, env environment,
    infra infrastructure, k8s kubernetes, lib library, max maximum, min minimum, org organization, param parameter,
    pkg package, pr prs, postgres postgresql, prod production, repo repository, spec specification, sync synchronize,
    deploy deployment, build built, write wrote written, choose chose chosen, send sent, break broke broken,
    delete deletion, create creation, run ran, keep kept, license licence, behavior behaviour, color colour"""
# Words that software's writers and askers use for one another.
_NEAR_WORDS = """delete remove, create add, upgrade update bump, publish release, login signin authenticate,
    start launch, stop shutdown, enable activate, disable deactivate, setup install configure, error failure,
    debug troubleshoot, onboard join, offboard leave, restrict limit, convention style guideline, restore recover,
    revert rollback, outbound egress, inbound ingress, credential password secret, permission access, alert alarm,
    outage incident, retire decommission deprecate, store save, generate regenerate, modify change edit,
    require prerequisite, contribute contribution, local locally laptop, temporary ephemeral throwaway,
    vulnerability security, create generate scaffold, create launch spinup, delete destroy teardown, enable turnon,
    disable turnoff, remove leave, remove replace rid, revoke block, architecture design, communicate talk,
    migrate switch move, ssh shell, verify check validate, test try, size length, slow performance, faq question,
    example sample, support compatible, help support contact, cost price billing, schedule cadence frequency,
    vm instance"""

_MOST_NAMESAKES = 8


class Named(NamedTuple):
    """A node whose whole name or alias is among a search's words."""

    words: tuple[str, ...]
    id: str
    label: str
    names: tuple[str, ...]
    path: str
    repository: str
    kind: str


def named_in(reader: Reader, text: str) -> list[Named]:
    """A name within a longer name does not count."""
    words = words_of(text)[:40]
    spans = {
        join_words(words[start:end]): (start, end)
        for start in range(len(words))
        for end in range(start + 1, min(start + _LONGEST_NAME, len(words)) + 1)
        if words[start] not in STOP_WORDS and words[end - 1] not in STOP_WORDS
    }
    holders = reader.names.holders("_keys", spans, _MOST_NAMESAKES)
    found = [(spans[key], x) for key, entries in holders.items() for x in entries if x.node.label != "Commit"]
    taken = {span for span, _ in found}
    return [
        _named(tuple(words[start:end]), entry)
        for (start, end), entry in sorted(found, key=lambda pair: pair[0])
        if not any(other != (start, end) and other[0] <= start and end <= other[1] for other in taken)
    ]


def named_by_id(reader: Reader, ids: Sequence[str]) -> list[Named]:
    found = reader.names.entries(ids)
    return [_named((), found[key]) for key in dict.fromkeys(ids) if key in found]


def _named(words: tuple[str, ...], entry: Entry) -> Named:
    path, repository, kind = (as_text(value) or "" for value in (entry.path, entry.repository, entry.kind))
    return Named(words, entry.node.id, entry.node.label, (entry.node.name, *entry.aliases), path, repository, kind)


def expanded(text: str, schema: Schema | None, named: Iterable[Named] = ()) -> list[Term]:
    """The terms of a search, each with its other forms."""
    terms = terms_of(text)
    every = {each.token: each for term in terms for each in (term, *term.parts)}
    for token, term in every.items():
        _add(term, _short_forms().get(token, ()), _SAME_WORD)
        _add(term, _other_number(term), _SAME_WORD)
        if _MAJOR_VERSION.fullmatch(token):
            _add(term, [f"{token[1:]}.0", f"{token[1:]}.0.0"], _SAME_WORD)
    for joined, pair in joined_pairs(text).items():
        for token in tokens_of(" ".join(pair)):
            if token in every and joined not in every:
                _add(every[token], [joined], _SAME_WORD)
        if schema and (verb := every.get(next(iter(tokens_of(pair[0])), ""))):
            _add(verb, _near_words().get(joined, ()), _NEAR_WORD)
    for node in named:
        _add_aliases(every, node)
    for token, term in every.items():
        if schema and not term.weak:
            _add(term, _near_words().get(token, ()), _NEAR_WORD)
            _add(term, _synonyms(schema).get(token, ()), _SYNONYM)
    return terms


def _add_aliases(terms: dict[str, Term], node: Named) -> None:
    aliases = [found[0].token for found in map(terms_of, node.names) if len(found) == 1]
    own = [terms[token] for token in tokens_of(" ".join(node.words)) if token in terms]
    for term in own:
        _add(term, [alias for alias in aliases if alias not in terms], _ALIAS)
    if len(node.words) == 1 and own:
        _add(own[0], [token for token in _spelt_out(node) if token not in terms], _SYNONYM)


def _other_number(term: Term) -> list[str]:
    """The stemmer leaves "prs" and "vpcs" as they are, as a file's name has them."""
    token = term.token
    if term.word[:2].isupper() and token.isalpha() and (len(token) > 2 or term.word.endswith("s")):
        return [token + "s"]
    return [token[:-1]] if _LOWER_CASE_PLURAL.fullmatch(token) else []


def _spelt_out(node: Named) -> list[str]:
    """The words of a short name, which stand in for its alias of one word. Those of a title or a path do not."""
    words = terms_of(node.names[0])
    if node.path or node.label in ("Ticket", "Decision", "Document") or len(words) > _LONGEST_NAME:
        return []
    return [word.token for word in words if not word.weak]


def _add(term: Term, tokens: Iterable[str], share: float) -> None:
    for token in tokens:
        if len(term.forms) < _MOST_FORMS:
            term.forms.setdefault(token, share)


@lru_cache(maxsize=1)
def _short_forms() -> dict[str, list[str]]:
    return _by_token(group.split() for group in _SHORT_FORMS.split(","))


@lru_cache(maxsize=1)
def _near_words() -> dict[str, list[str]]:
    return _by_token(group.split() for group in _NEAR_WORDS.split(","))


@lru_cache(maxsize=32)
def _synonyms(schema: Schema) -> dict[str, list[str]]:
    return _by_token(_word_groups(schema))


def _word_groups(schema: Schema) -> Iterator[list[str]]:
    for label in schema.labels.values():
        yield list(label.nouns)
        for declared in label.properties.values():
            yield from ([value, *words] for value, words in declared.values.items())


def _by_token(groups: Iterable[list[str]]) -> dict[str, list[str]]:
    """Only single words: "run book" would make every "book" a runbook. A group's first word is its usual one."""
    others: dict[str, list[str]] = defaultdict(list)
    for group in groups:
        tokens = list(dict.fromkeys(token for word in group if word.isalnum() for token in tokens_of(word)))
        for token in tokens:
            others[token] += [other for other in tokens[:3] if other != token]
    return dict(others)
