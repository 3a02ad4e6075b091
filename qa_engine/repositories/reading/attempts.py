"""The attempts that a repository adds: gists, its own nouns, and words that name no node but stand in some text."""

from collections.abc import Callable, Iterator
from itertools import chain

from qa_engine.answer import EvidenceNode
from qa_engine.english import english
from qa_engine.forms import Count, Head, Hop, Named, Nodes, Several, Test, Whether, walk
from qa_engine.forms.names import MOST_CANDIDATES, Candidate
from qa_engine.graph.tenant import Tenant
from qa_engine.places import subjects, terms
from qa_engine.places.families import members_of
from qa_engine.planner import costs
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.costs import FREE, Cost, reason
from qa_engine.planner.lattice import Lattice
from qa_engine.planner.names import Found, Stretch, ends_cleanly, named_phrase
from qa_engine.planner.phrases import Nominal, Noun
from qa_engine.planner.planner import Plan, Trial
from qa_engine.planner.tokens import PAUSE, STOP
from qa_engine.repositories.reading.gists import GIST, SURE_GIST, words_of_possible_gists
from qa_engine.repositories.reading.names import Places
from qa_engine.repositories.reading.plausibility import preferred

MENTIONED = reason(0, "words to look for in commit messages", "Which commits mention rounding?")
SUBJECT = reason(3, "words that commits and paths speak of", "Who knows about rounding?")
WORD_IN_SUBJECT = reason(2, "an ordinary word among those to look for", "Who knows about rounding of tickets?")
LIBRARY_IN_WORDS = reason(2, "some words of the names of libraries", "Which version of Jackson do we use?")
FAMILY = reason(1, "a noun that many packages or folders go by", "Which exporters use left-pad?")
_BEFORE_MENTIONED = ("_MENTION", "_SEARCH_COMMITS", "_COMMITS_WITH")
_BEFORE_NOUN = ("_WHICH", "_HOW_MANY", "_NUMBER_OF", "_LIST", "_WHAT_IS", "SUPERLATIVE")
_FOR_PEOPLE = ("who", "anyone", "anybody", "someone", "somebody", "everyone", "everybody")
_LONGEST_SUBJECT = 8  # tokens
_MOST_BY_WORDS = 12  # more nodes than this fit some words only by chance
_OF_SUBJECTS = (terms.KNOWS_ABOUT, terms.MENTIONS_SUBJECT)


def with_mentioned_words(places: Places, trial: Trial) -> bool:
    """ "Commits that mention X" look for X in their messages, whatever else it names."""
    if not (places.stretches("_COMMITS") or places.stretches("_MESSAGES")):
        return False
    starts = {end for _, end in chain(*map(places.stretches, _BEFORE_MENTIONED))}
    starts |= _foreign(trial) if places.stretches("_MESSAGES") else set()
    names = list(_subjects(trial.lattice, starts, MENTIONED))
    return bool(names) and _settles(places, trial, names, [x for x in trial.wholes if x.stretch[0] not in starts])


def with_a_sure_gist(places: Places, trial: Trial) -> bool:
    """ "What would a change to X affect?" is never about the files of past commits, however plainly it reads so."""
    if not (words := words_of_possible_gists(places.gist_words, sure=True)):
        return False
    plan = trial.parse(trial.wholes, GIST.strain + costs.PLAIN, lattice=places.with_words(words))
    plan.costs = {x: cost for x, cost in _gists_of(plan).items() if SURE_GIST in cost and not cost.skipped}
    if plan.costs:
        trial.plan = plan
    return bool(plan.costs)


def _gists_of(plan: Plan) -> dict[Head, Cost]:
    """A gist with no name is none beside a remark, which may have said where in words that fit no name."""
    return {
        head: cost
        for head, cost in plan.costs.items()
        if GIST in cost
        and not isinstance(head, Several)
        and (not cost.skipped or any(isinstance(x, Named) for x in walk(head)))
    }


def with_a_gist(places: Places, trial: Trial) -> bool:
    least = trial.plan.least
    is_torn = len(preferred(places, [x for x, cost in trial.plan.costs.items() if cost <= least])) > 1
    if (least.strain <= costs.NEARLY_PLAIN and not is_torn) or not (
        words := words_of_possible_gists(places.gist_words)
    ):
        return False
    plan = trial.parse([*trial.wholes, *_parts(trial)], costs.MOST_STRAIN, lattice=places.with_words(words))
    plan.costs = _gists_of(plan)
    return _is_kept(trial, plan, anyway=is_torn and plan.may_deny) and plan.may_deny


def _is_kept(trial: Trial, plan: Plan, *, anyway: bool = False) -> bool:
    """Makes a plan the trial's best, if it is less strained."""
    if anyway or plan.strain < trial.plan.strain:
        trial.plan = plan
    return trial.plan is plan


def _parts(trial: Trial) -> list[Found]:
    return trial.partial.find(trial.unusual | trial.named)


def with_a_family(places: Places, trial: Trial) -> bool:
    """In "which exporters use X?", the noun is the repository's own."""
    if trial.plan.strain <= costs.NEARLY_PLAIN or not (nouns := list(_families(places))):
        return False
    plan = trial.parse([*trial.wholes, *_parts(trial)], lattice=places.with_words(nouns))
    return _is_kept(trial, plan) and plan.may_deny


def _families(places: Places) -> Iterator[Lexeme]:
    for stretch in _possible_nouns(places.lattice):
        said = places.lattice.text(stretch).lower()
        label, ids = members_of(places.tenant, said)
        if ids:
            members = Test(frozenset({label}), terms.FAMILY, "in", (said.removesuffix("s"),))
            yield Lexeme(*stretch, "NOUN", Noun(members, plural=said.endswith("s")), FAMILY)


def _possible_nouns(lattice: Lattice) -> Iterator[Stretch]:
    """One or two words that are no noun of the schema's, after "which", "how many", "all" or a superlative."""
    tokens = lattice.tokens
    opens = {x.end for x in lattice.vocabulary if x.terminal in _BEFORE_NOUN}
    opens |= {x.end for x in lattice.vocabulary if x.terminal == "_AMONG" and x.start in opens}
    opens |= {x.end for x in lattice.vocabulary if x.terminal == "DET" and (x.start in opens or x.value != "the")}
    known = {x.end for x in lattice.vocabulary if x.terminal in ("NOUN", "ROLE") and not x.cost}
    for start in sorted(opens):
        for end in range(start + 1, min(start + 2, len(tokens)) + 1):
            last = tokens[end - 1]
            if not last.text or last.word in english().function_words:
                break
            if end not in known and ends_cleanly(tokens, end):
                yield start, end


def with_a_library(places: Places, trial: Trial) -> bool:
    """ "Which version of Jackson do we use?" asks about all of the libraries that have the word."""
    if trial.plan.strain <= costs.NEARLY_PLAIN or not (places.stretches("_VERSION") or places.stretches("_NEEDING")):
        return False
    names = []
    for said in _subjects(trial.lattice, _foreign(trial), FREE):
        found = subjects.libraries_called(places.tenant, trial.lattice.text(said.stretch))
        if 0 < len(found) <= MOST_CANDIDATES:
            candidates = tuple(Candidate(x, (terms.LIBRARY,)) for x in found)
            names.append(Found(said.stretch, candidates, cost=LIBRARY_IN_WORDS, together=True))
    if not names:
        return False
    plan = trial.parse([*trial.wholes, *names], costs.MOST_STRAIN, lattice=places.with_gists)
    plan.costs = {head: cost for head, cost in plan.costs.items() if LIBRARY_IN_WORDS in cost}
    return _is_kept(trial, plan) and plan.may_deny


def with_a_subject(places: Places, trial: Trial) -> bool:
    """Who knows about something that is no node is who wrote the commits about it."""
    if trial.plan.cost <= SUBJECT.strain or trial.planner.plainly:
        return False
    if not (_speaks_of_people(trial) or places.stretches("_COMMITS")):
        return False  # No reading would be kept, and this parse is the dearest of all.
    lattice = trial.lattice
    names = [
        x for x in _subjects(lattice, set(range(len(lattice.tokens))), SUBJECT) if "/" not in lattice.text(x.stretch)
    ]
    foreign = _foreign(trial)
    names = [x for x in names if not foreign.isdisjoint(range(*x.stretch))]
    return bool(names) and _settles(places, trial, names, trial.wholes)


def _speaks_of_people(trial: Trial) -> bool:
    nouns = (x.value for x in trial.lattice.vocabulary if isinstance(x.value, Nominal))
    names = (x for found in trial.wholes for x in found.candidates)
    return (
        any(token.word.startswith(_FOR_PEOPLE) for token in trial.words.tokens)
        or any(terms.PERSON in x.labels for x in nouns)
        or any(terms.PERSON in x.labels for x in names)
    )


def with_a_deed(places: Places, trial: Trial) -> bool:
    """ "Who removed the old exporter?" is answered by the commits whose subject says so."""
    if trial.plan.costs or trial.planner.plainly:
        return False
    return _by_last_words(places, trial, "DEED", subjects.commits_that_did)


def with_a_purpose(places: Places, trial: Trial) -> bool:
    """ "Which package is for sending mail?" is answered by those whose name or description says so."""
    if trial.plan.strain <= costs.NEARLY_PLAIN or trial.planner.plainly:
        return False
    return _by_last_words(places, trial, "PURPOSE", subjects.packages_for)


def with_a_matter(places: Places, trial: Trial) -> bool:
    """A repository's decision records are tied to no package, so those that apply to X have X in their titles."""
    if trial.plan.strain <= costs.NEARLY_PLAIN or trial.planner.plainly:
        return False
    return _by_last_words(places, trial, "MATTER", subjects.decisions_about)


def _by_last_words(
    places: Places, trial: Trial, terminal: str, find: Callable[[Tenant, str], list[EvidenceNode]]
) -> bool:
    """Takes all of the words after some phrase for the nodes whose text has them."""
    lattice, tokens, after = trial.lattice, trial.words.tokens, f"_BEFORE_{terminal}"
    end = max((i + 1 for i, x in enumerate(tokens) if x.text), default=0)
    start = max((x.end for x in lattice.vocabulary if x.terminal == after and x.end < end), default=end)
    unsafe = english().clause_words | english().negations
    if start == end or any(x.word in unsafe for x in tokens[start:end]):
        return False
    nodes = find(places.tenant, lattice.text((start, end)).lower())
    if not 0 < len(nodes) <= _MOST_BY_WORDS:
        return False
    name = named_phrase(lattice.links, [Candidate(x, (x.label,)) for x in nodes], lattice.span((start, end)), True)
    return _is_kept(trial, trial.parse((), lattice=places.with_words([Lexeme(start, end, terminal, name)])))


def _foreign(trial: Trial) -> set[int]:
    """The unusual words, and those that the vocabulary has only inside phrases which are not here."""
    return trial.unusual.union(trial.lattice.uncovered(()))


def _subjects(lattice: Lattice, starts: set[int], cost: Cost) -> Iterator[Found]:
    tokens, words = lattice.tokens, english()
    dated = {i for x in lattice.vocabulary if x.terminal == "DATE" for i in range(x.start, x.end)}
    for start in sorted(starts):
        for end in range(start + 1, min(start + _LONGEST_SUBJECT, len(tokens)) + 1):
            first, last = tokens[start], tokens[end - 1]
            if not last.quote and (last.word in (PAUSE, STOP, *words.function_words) or end - 1 in dated):
                break
            if first.text and last.text and not first.glued and ends_cleanly(tokens, end) and first.quote == last.quote:
                ordinary = sum(
                    lattice.is_word[i] and not (tokens[i].quote or tokens[i].glued) for i in range(start + 1, end)
                )
                node = terms.subject_node(lattice.text((start, end)))
                yield Found(
                    (start, end), (Candidate(node, (terms.TOPIC,)),), cost=cost + WORD_IN_SUBJECT.times(ordinary)
                )


def _settles(places: Places, trial: Trial, said: list[Found], names: list[Found]) -> bool:
    plan = trial.parse([*names, *_parts(trial), *said], lattice=places.with_gists)
    plan.costs = {head: cost for head, cost in plan.costs.items() if _has_one_subject(places, head)}
    if plan.costs and plan.cost < trial.plan.cost:
        trial.plan = plan
    return trial.plan is plan


def _has_one_subject(places: Places, head: Head) -> bool:
    nodes = {node for x in walk(head) if isinstance(x, Named) for node in x.nodes if terms.is_subject(node)}
    hops = [x for x in walk(head) if isinstance(x, Hop) and x.link.steps[0].type in _OF_SUBJECTS]
    kinds = {x.link.steps[0].type for x in hops if isinstance(x.target, Named) and x.target.nodes[0] in nodes}
    if len(nodes) != 1 or not kinds:
        return False
    if terms.MENTIONS_SUBJECT in kinds:
        return True
    asks_for_people = isinstance(head, Nodes | Count | Whether) and terms.PERSON in head.of.labels
    return asks_for_people and subjects.is_mentioned(places.tenant, nodes.pop().name)


FIRST = (with_mentioned_words, with_a_sure_gist)
LATE = (with_a_gist, with_a_library, with_a_family, with_a_subject, with_a_deed, with_a_purpose, with_a_matter)
