"""Which passages a question gets, and what the answer says of them."""

import re
from collections.abc import Iterator

import msgspec

from qa_engine.answer import Answer, Quote
from qa_engine.answering.conversation import THIRD_PERSON, Context
from qa_engine.answering.quoting import PAGES, Occasion
from qa_engine.answering.setting import Setting
from qa_engine.naming import words_of
from qa_engine.search.intents import Part, intent_of, part_asked, subject_of
from qa_engine.search.pages import part_of, readme_of
from qa_engine.search.passages import PassageSearch
from qa_engine.search.relevance import Candidate
from qa_engine.search.synonyms import Named, named_by_id
from qa_engine.search.words import tokens_of
from qa_engine.wording.english import listed

MOST_QUOTES = 3
# A loose quote holds at least this share of the question, by rarity. A commit or a ticket must hold more than a page.
_LOOSE_PAGE, _LOOSE_OTHER = 0.3, 0.7
# A quote that scores under this share of the best one is noise beside it.
_CUTOFF = 0.45
_THIS_REPOSITORY = re.compile(r"\b(?:this|the|our) (?:repo|repository|project|codebase|monorepo)\b", re.IGNORECASE)
_REPOSITORIES = "MATCH (p:Project) WHERE p.kind = 'repository' RETURN p._id ORDER BY p.name LIMIT $most"


def beside_facts(setting: Setting, question: str, answer: Answer, occasion: Occasion, named: list[str]) -> list[Quote]:
    """`named` has the ids of the nodes that the question names."""
    owners = [item.of.id if item.of else item.id for item in answer.answers[:MOST_QUOTES]]
    ids = list(dict.fromkeys(filter(None, owners)))
    if occasion == "reason":
        return _reasons(setting, question, ids or named)
    if occasion == "overview":
        return list(_parts(setting, named_by_id(setting.tenant, named or ids), part_asked(question) or "opening"))
    if not intent_of(question).page:
        return []
    search = PassageSearch(setting.tenant, setting.info.schema, question)
    return search.quotes([each for each in search.best(MOST_QUOTES) if each.close and each.path])


def _reasons(setting: Setting, question: str, ids: list[str]) -> list[Quote]:
    """Why not something else is told where the record speaks of that, and why this where it gives its reasons."""
    quotes = [quote for node_id in dict.fromkeys(ids) if (quote := part_of(setting.tenant, node_id, "reason"))]
    if quotes and intent_of(question).why_not:
        search = PassageSearch(setting.tenant, setting.info.schema, question)
        found = {quote.id: quote for quote in search.quotes(search.best(MOST_QUOTES)) if quote.status}
        return [found.get(quote.id, quote) for quote in quotes]
    return quotes


def quote_in_place_of_facts(setting: Setting, question: str, answer: Answer) -> None:
    referents = [each.node for group in setting.referents.get("it", ()) for each in group]
    if subject_of(question) == [] and not referents and _is_about_something_unsaid(question):
        return
    search = PassageSearch(setting.tenant, setting.info.schema, " ".join([question, *(x.name for x in referents[:1])]))
    part = part_asked(question)
    subjects = _subjects(setting, question, search.named, [node.id for node in referents]) if part else []
    if part and (quotes := list(_parts(setting, subjects, part))):
        answer.quotes = quotes
        _say_part(answer, question, subjects, part)
    elif found := _worth_reading(search.best(MOST_QUOTES)):
        answer.quotes = _at_part(setting, search.quotes(found), found, part, search.intent.why_not)
        _say_found(answer, search.lookup.absent)


def _is_about_something_unsaid(question: str) -> bool:
    return not THIRD_PERSON.isdisjoint(words_of(question)) and not _THIS_REPOSITORY.search(question)


def _subjects(setting: Setting, question: str, named: list[Named], referents: list[str]) -> list[Named]:
    """The pages or packages of which the question asks a part, if it asks nothing else."""
    rest = set(subject_of(question))
    if not rest and _THIS_REPOSITORY.search(question):
        referents = [row[0] for row in setting.tenant.read(_REPOSITORIES, {"most": MOST_QUOTES})]
    if not rest:
        return named_by_id(setting.tenant, referents)
    by_name: dict[tuple[str, ...], list[Named]] = {}
    for node in named:
        if node.label in (*PAGES, "Project") and not rest.isdisjoint(tokens := tokens_of(" ".join(node.words))):
            by_name.setdefault(node.words, []).append(node)
            rest -= {*tokens, *tokens_of("-".join(node.words))} if len(by_name[node.words]) == 1 else set()
    # A package beats a document of the same name.
    chosen = [[x for x in nodes if x.label == "Project"] or nodes for nodes in by_name.values()]
    return [] if rest else [node for nodes in chosen for node in nodes][:MOST_QUOTES]


def _parts(setting: Setting, subjects: list[Named], part: Part) -> Iterator[Quote]:
    quoted = set()
    for node in subjects[:MOST_QUOTES]:
        page: str | None = node.id
        if node.label in ("Project", "Folder") and part == "opening":
            page = readme_of(setting.tenant, node.repository or node.names[0], node.path)
        elif node.label not in PAGES:
            continue
        own: Part = "decision" if part == "opening" and node.label == "Decision" else part
        if page and page not in quoted and (quote := part_of(setting.tenant, page, own)):
            quoted.add(page)
            yield quote


def _worth_reading(candidates: list[Candidate]) -> list[Candidate]:
    return [
        each
        for each in candidates
        if each.close
        or (
            each.score >= _CUTOFF * candidates[0].score
            and each.coverage >= (_LOOSE_PAGE if each.path else _LOOSE_OTHER)
        )
    ]


def _at_part(
    setting: Setting, quotes: list[Quote], found: list[Candidate], part: Part | None, why_not: bool
) -> list[Quote]:
    """Of a record whose title is the question's subject, the part that was asked for, wherever the words were."""
    if part in (None, "opening") or (why_not and found[0].standing) or len(quotes) != len(found):
        return quotes
    assert part is not None
    return [
        part_of(setting.tenant, str(quote.id), part) or quote if each.shelf == "Decision" and each.titled else quote
        for quote, each in zip(quotes, found, strict=True)
    ]


def _say_part(answer: Answer, question: str, subjects: list[Named], part: Part) -> None:
    """This much of the question was understood, whatever the grammar made of it."""
    titles = listed([f"“{quote.title}”" for quote in answer.quotes])
    if answer.status != "ambiguous":
        answer.status, answer.cause, answer.unresolved, answer.suggestions = "no_evidence", "none_fits", [], []
        answer.reading = f"the {part} of {titles}, as written"
        lacks = "" if answer.quotes[0].match == "close" else f" It has no section on its {part}; this is the nearest."
        answer.text = f"That is told in {titles}, and is not a fact of the graph. Here it is to read.{lacks}"
        answer.context = msgspec.to_builtins(Context(question, items=[node.id for node in subjects]))
    else:
        _say_found(answer, [])


def _say_found(answer: Answer, absent: list[str]) -> None:
    several = len(answer.quotes) > 1
    these = "These passages" if several else "This passage"
    if any(quote.match == "close" for quote in answer.quotes):
        said = f"{these} may speak to it, and {'are' if several else 'is'} for you to read: not an answer."
    else:
        lacking = f"No text has {listed([f'“{word}”' for word in absent[:3]], 'or')}. " if absent else ""
        said = f"{lacking}{these} {'are' if several else 'is'} only the nearest to read, not an answer."
    if answer.status == "not_understood":
        answer.text = f"I did not understand that as a question about recorded facts. {answer.text}"
    answer.text = f"{answer.text} {said}"
