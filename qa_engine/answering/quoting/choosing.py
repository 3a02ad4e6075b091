"""Which passages a question gets."""

import re
from collections import Counter
from collections.abc import Iterator

import msgspec

from qa_engine.answer import Answer, Quote
from qa_engine.answering.conversation import Context
from qa_engine.answering.quoting import PAGES, Occasion
from qa_engine.answering.quoting.saying import say_found, say_part
from qa_engine.answering.setting import Setting
from qa_engine.graph.fulltext.words import tokens_of
from qa_engine.naming import node_key, words_of
from qa_engine.planner.spelling import is_real, one_edit_from
from qa_engine.search.intents import Part, intent_of, part_asked, subject_of
from qa_engine.search.lookup import HISTORY, commonest
from qa_engine.search.pages import part_of, readme_of
from qa_engine.search.passages import PassageSearch
from qa_engine.search.relevance import Candidate
from qa_engine.search.synonyms import Named, named_by_id

MOST_QUOTES, _CONSIDERED = 3, 10
# A loose quote holds at least this share of the question, by rarity. It must hold more if it is not a
# page's, or if the question asks for a person, a count or a date.
_LOOSE_PAGE, _LOOSE_OTHER = 0.3, 0.7
# A quote that scores under this share of the best one is noise beside it.
_CUTOFF = 0.4
_RESPELT_LENGTHS = range(5, 16)
_PRONOUNS = frozenset(["it", "its", "he", "she", "him", "her", "his", "they", "them", "their"])
_AFTER_A_FACT = re.compile(r"\W*(?:who|whom|whose|how many|when (?:did|was|were))\b", re.IGNORECASE)
_THIS_REPOSITORY = re.compile(r"\b(?:this|the|our) (?:repo|repository|project|codebase|monorepo)\b", re.IGNORECASE)
_REPOSITORIES = "MATCH (p:Project) WHERE p.kind = 'repository' RETURN p._id ORDER BY p.name LIMIT $most"


def beside_facts(setting: Setting, question: str, answer: Answer, occasion: Occasion, named: list[str]) -> list[Quote]:
    """`named` has the ids of the nodes that the question names."""
    owners = [item.of.id if item.of else item.id for item in answer.answers[:MOST_QUOTES]]
    ids = list(dict.fromkeys(filter(None, owners)))
    if occasion == "reason":
        return _reasons(setting, question, ids or named)
    if occasion == "overview":
        return list(
            _parts(setting, question, named_by_id(setting.tenant, named or ids), part_asked(question) or "opening")
        )
    if not intent_of(question).page:
        return []
    search = PassageSearch(setting.tenant, setting.info.schema, question)
    return search.quotes([each for each in search.best(MOST_QUOTES) if each.close and each.path])


def _reasons(setting: Setting, question: str, ids: list[str]) -> list[Quote]:
    """Why not something else is told where the record speaks of that, and why this where it gives its reasons."""
    quotes = [quote for node_id in ids if (quote := part_of(setting.tenant, node_id, "reason", question))]
    if quotes and intent_of(question).why_not:
        search = PassageSearch(setting.tenant, setting.info.schema, question)
        found = {quote.id: quote for quote in search.quotes([x for x in search.best(MOST_QUOTES) if not x.titled])}
        return [found.get(quote.id, quote) for quote in quotes]
    return quotes


def quote_in_place_of_facts(setting: Setting, question: str, answer: Answer) -> None:
    referents = [each.node for group in setting.referents.get("it", ()) for each in group]
    if not referents and _is_about_something_unsaid(question):
        return
    search, corrections = _search(setting, " ".join([question, *(node.name for node in referents[:1])]))
    part = part_asked(question)
    subjects = _subjects(setting, question, search.named, [node.id for node in referents]) if part else []
    if part and answer.status != "ambiguous" and (quotes := list(_parts(setting, question, subjects, part))):
        answer.quotes = quotes
        say_part(answer, part)
        answer.context = msgspec.to_builtins(Context(question, items=[node.id for node in subjects]))
    elif found := worth_reading(question, search):
        answer.quotes = [_at_part(setting, question, quote, found, part) for quote in search.quotes(found)]
        say_found(answer, question, search.lookup.absent, corrections)


def _at_part(setting: Setting, question: str, quote: Quote, found: list[Candidate], part: Part | None) -> Quote:
    """Of a record whose title is the question's subject, the part that was asked for, wherever the words were."""
    key = node_key(str(quote.id))
    if not any(each.key == key and each.shelf == "Decision" and each.titled for each in found):
        return quote
    own: Part = "decision" if part is None or part == "opening" else part
    return part_of(setting.tenant, str(quote.id), own, question) or quote


def _is_about_something_unsaid(question: str) -> bool:
    """As in "Who owns it?". In "How do I install it?", that is what all of the tenant's pages are about."""
    if _PRONOUNS.isdisjoint(words_of(question)):
        return False
    return len(subject_of(question)) < (2 if _AFTER_A_FACT.match(question) else 1)


def _search(setting: Setting, words: str) -> tuple[PassageSearch, dict[str, str]]:
    """A word that neither English nor any text has is taken for a slip, if one edit gives a word of the texts."""
    search = PassageSearch(setting.tenant, setting.info.schema, words)
    corrections = {}
    for word in search.lookup.absent[:2] if not search.lookup.is_empty else ():
        is_slip = word.isalpha() and word.islower() and len(word) in _RESPELT_LENGTHS and not is_real(word)
        if is_slip and (meant := commonest(setting.tenant, one_edit_from(word))):
            corrections[word], words = meant, words.replace(word, meant)
    return (PassageSearch(setting.tenant, setting.info.schema, words) if corrections else search), corrections


def _subjects(setting: Setting, question: str, named: list[Named], referents: list[str]) -> list[Named]:
    """The pages or packages of which the question asks a part, if it asks nothing else."""
    subject = set(subject_of(question))
    if not subject and _THIS_REPOSITORY.search(question):
        referents = [row[0] for row in setting.tenant.read(_REPOSITORIES, {"most": MOST_QUOTES})]
    if not subject:
        return named_by_id(setting.tenant, referents)
    by_name: dict[tuple[str, ...], list[Named]] = {}
    covered: set[str] = set()
    for node in named:
        tokens = tokens_of(f"{' '.join(node.words)} {'-'.join(node.words)}")
        if node.label in (*PAGES, "Project") and not subject.isdisjoint(tokens):
            by_name.setdefault(node.words, []).append(node)
            covered.update(tokens)
    # A package beats a document of the same name.
    chosen = [[node for node in nodes if node.label == "Project"] or nodes for nodes in by_name.values()]
    return [node for nodes in chosen for node in nodes][:MOST_QUOTES] if subject <= covered else []


def _parts(setting: Setting, question: str, subjects: list[Named], part: Part) -> Iterator[Quote]:
    quoted = set()
    for node in subjects[:MOST_QUOTES]:
        page: str | None = node.id
        if node.label in ("Project", "Folder") and part == "opening":
            page = readme_of(setting.tenant, node.repository or node.names[0], node.path)
        elif node.label not in PAGES:
            continue
        own: Part = "decision" if part == "opening" and node.label == "Decision" else part
        if page and page not in quoted and (quote := part_of(setting.tenant, page, own, question)):
            quoted.add(page)
            yield quote


def worth_reading(question: str, search: PassageSearch) -> list[Candidate]:
    """Nothing, unless some passage has enough of the question. Pages that score about as well then join it."""
    candidates = search.best(_CONSIDERED)
    is_after_a_fact = _AFTER_A_FACT.match(question) is not None
    least_in_page = _LOOSE_OTHER if is_after_a_fact else _LOOSE_PAGE
    enough = [each for each in candidates if each.coverage >= (least_in_page if each.path else _LOOSE_OTHER)]
    if not enough:
        return []
    floor = _CUTOFF * enough[0].score
    kept: list[Candidate] = []
    for each in candidates:
        fits = each in enough or (each.path and not is_after_a_fact and each.coverage >= _LOOSE_PAGE / 2)
        if fits and (each.close or each.score >= floor):
            kept.append(each)
    return _varied(kept, 2 if search.intent.change else 1)


def _varied(candidates: list[Candidate], most_alike: int) -> list[Candidate]:
    """Commits and changelogs repeat one another, so past the first they give way to any other text."""
    seen: Counter[str] = Counter()
    first, last = [], []
    for each in candidates:
        seen[each.shelf] += 1
        if each.shelf in HISTORY and seen[each.shelf] > most_alike:
            last.append(each)
        else:
            first.append(each)
    return (first + last)[:MOST_QUOTES]
