"""The rules of grammar/repository.lark."""

from datetime import timedelta

from msgspec.structs import replace

from qa_engine.forms import (
    CountsByValue,
    Depth,
    Every,
    Head,
    Hop,
    Nodes,
    Set,
    Stored,
    Summary,
    Tally,
    Test,
    Values,
    Whether,
    both,
    conjuncts,
    without,
)
from qa_engine.places import terms
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE, reason
from qa_engine.planner.meanings.domain import Domain, add, is_plain
from qa_engine.planner.meanings.measures import ranked
from qa_engine.planner.meanings.questions import ask_subject
from qa_engine.planner.meanings.restriction import restrict
from qa_engine.planner.phrases import (
    Amount,
    Condition,
    Frame,
    Have,
    Meanings,
    Noun,
    Period,
    Phrase,
    Quality,
    Role,
    Scale,
    Sense,
    Superlative,
    Tensed,
    Verb,
    VerbForm,
    core_of,
    plus,
    rule,
    with_core,
)
from qa_engine.repositories.evaluation import kind_of

CODE_FOR_WHO = reason(2, "“who” for the packages that use something", "Who uses left-pad?")
_RESPONSIBLE = (terms.OWNS, terms.REVIEWS, terms.KNOWS_ABOUT)
_USABLE = frozenset({terms.PROJECT, terms.LIBRARY})
_PROJECTS = frozenset({terms.PROJECT})
_LISTED = frozenset({terms.COMMIT, terms.RELEASE, terms.FILE, terms.FOLDER, terms.LIBRARY})
SEVERAL = 10


def recent(domain: Domain) -> Period:
    return Period((domain.today - timedelta(terms.RECENT_DAYS)).isoformat())


@rule
def ask_version(domain: Domain, used: Phrase, user: Phrase | None = None) -> Meanings[Head]:
    """A package has its own version. A library's, or the one that a package requires, is in the manifests."""
    link = domain.links.of_type[terms.DEPENDS_ON]
    if not (used.is_name and is_plain(used)) or not (nodes := used.within(_USABLE)):
        return
    if user is None:
        yield Values(nodes, Stored("version")), FREE
    elif is_plain(user) and (users := user.within(_PROJECTS)):
        yield Values(both(nodes, Hop(nodes.labels, link.inverse, users)), Stored("version")), FREE


@rule
def ask_which_edition(domain: Domain, used: Phrase, user: Phrase | None = None) -> Meanings[Head]:
    """ "Which Node are we on?" """
    if used.labels == {terms.LIBRARY}:
        yield from plus(costs.MORE_SPECIFIC.times(2), ask_version(domain, used, user))


@rule
def ask_users(domain: Domain, used: Phrase, depth: Depth | None) -> Meanings[Head]:
    link = domain.links.of_type[terms.DEPENDS_ON]
    if is_plain(used) and (nodes := used.within(_USABLE)):
        yield Nodes(Hop(_PROJECTS, link, nodes, depth or "chain")), CODE_FOR_WHO


@rule
def ask_where_used(domain: Domain, used: Phrase, depth: Depth | None, _: str) -> Meanings[Head]:
    return ask_users(domain, used, depth)


@rule
def ask_approvers(domain: Domain, place: Phrase) -> Meanings[Head]:
    link = domain.links.of_type[terms.OWNS]
    if is_plain(place) and (nodes := place.within(link.objects)):
        yield Nodes(Hop(link.subjects, link, nodes)), FREE


@rule
def must_approve(domain: Domain) -> Meanings[Frame]:
    link = domain.links.of_type[terms.OWNS]
    yield Verb((Sense(link),), "present"), FREE


@rule
def declares(domain: Domain, form: VerbForm) -> Meanings[Frame]:
    """A manifest declares only what it needs directly."""
    yield Verb((Sense(domain.links.of_type[terms.DEPENDS_ON]),), form, depth="direct"), costs.MORE_SPECIFIC


@rule
def in_a_manifest(domain: Domain, frame: Frame) -> Meanings[Frame]:
    link = domain.links.of_type[terms.DEPENDS_ON]
    if frame.object and (isinstance(frame, Have) or any(x.link is link for x in frame.senses)):
        yield Verb((Sense(link),), frame.form, object=frame.object, marked=True, depth="direct"), costs.MORE_SPECIFIC


@rule
def show_commits(domain: Domain, head: Head) -> Meanings[Head]:
    """ "Did Ada commit anything there? Show me." """
    if not isinstance(head, Whether):
        return
    for hop in (x for x in conjuncts(head.of) if isinstance(x, Hop) and x.link is domain.links.step(terms.COMMITTED)):
        commits = both(hop.target, Hop(hop.link.objects, hop.link.inverse, without(head.of, hop)))
        yield Nodes(commits), costs.MORE_SPECIFIC.times(2)


@rule
def originally(domain: Domain, frame: Frame) -> Meanings[Frame]:
    """Who originally wrote something is who added it."""
    link = domain.links.of_type[terms.ADDED]
    if isinstance(frame, Verb) and not frame.extreme:
        for sense in (x for x in frame.senses if kind_of(x.link) in (terms.WROTE, terms.ADDED)):
            adding = replace(sense, link=link if sense.link and sense.link.forward else link.inverse)
            yield replace(frame, senses=(adding,)), costs.MORE_SPECIFIC


@rule
def of_a_change(domain: Domain, frame: Frame, place: Phrase) -> Meanings[Frame]:
    """Who reviews a change to a path is who reviews the path."""
    senses = tuple(
        replace(x, preposition=None)
        for x in frame.senses
        if kind_of(x.link) in _RESPONSIBLE and x.link and x.link.forward
    )
    if senses and isinstance(frame, Verb) and frame.object is None:
        yield replace(frame, senses=tuple(dict.fromkeys(senses)), object=place, marked=True), FREE


@rule
def about_a_failure(domain: Domain, frame: Frame, failing: Phrase) -> Meanings[Frame]:
    """ "Who do I page if it is broken?" """
    if frame.form == "state" and all(x.link and x.link.table and x.link.table.consulted for x in frame.senses):
        yield from of_a_change(domain, frame, failing)


@rule
def ask_about_change(domain: Domain, place: Phrase, wh: Phrase, predicate: Condition) -> Meanings[Head]:
    """ "I am changing the parser, who has to approve?" """
    if isinstance(core := core_of(predicate), Frame):
        for frame, _ in of_a_change(domain, core, place):
            yield from ask_subject(domain, wh, with_core(predicate, frame))


@rule
def ask_go_to_person(domain: Domain, word: str, name: Phrase) -> Meanings[Head]:
    """ "Who is our database person?" """
    link = domain.links.of_type[terms.KNOWS_ABOUT]
    if word == "who" and name.is_name and (nodes := name.within(link.objects)):
        yield Nodes(Hop(link.subjects, link, nodes)), FREE


@rule
def ask_who_did(domain: Domain, word: str, commits: Phrase) -> Meanings[Head]:
    link = domain.links.of_type[terms.COMMITTED]
    if word == "who":
        yield Nodes(Hop(link.subjects, link, commits.closed())), FREE


@rule
def ask_found(domain: Domain, found: Phrase) -> Meanings[Head]:
    yield Nodes(found.closed()), FREE


@rule
def ask_doings(domain: Domain, person: Phrase, when: Condition | None) -> Meanings[Head]:
    """What someone has been working on is in their commits."""
    link = domain.links.of_type[terms.COMMITTED]
    if person.is_name and person.labels <= link.subjects and (when is None or isinstance(when, Period)):
        commits: Set = Hop(link.objects, link.inverse, person.closed())
        if when is not None:
            commits = both(commits, Test(link.objects, "date", "within", (when.first, when.after_last)))
        yield Nodes(commits), costs.MORE_SPECIFIC.times(2)


@rule
def ask_mentioning(domain: Domain, words: Phrase) -> Meanings[Head]:
    link = domain.links.of_type[terms.MENTIONS_SUBJECT]
    if words.labels <= link.objects:
        yield Nodes(Hop(link.subjects, link, words.closed())), FREE


@rule
def ask_contents(domain: Domain, place: Phrase) -> Meanings[Head]:
    link = domain.links.of_type[terms.CONTAINS]
    if place.is_name and (nodes := place.within(link.subjects)):
        yield Nodes(Hop(link.objects, link.inverse, nodes)), costs.MORE_SPECIFIC


@rule
def ask_purpose(domain: Domain, place: Phrase) -> Meanings[Head]:
    """It does not ask for the commits that were made for the place."""
    if place.is_name and (nodes := place.within(terms.PLACES)):
        yield Values(nodes, Stored("description")), costs.MORE_SPECIFIC


@rule
def ask_whether_maintained(domain: Domain, place: Phrase) -> Meanings[Head]:
    """An owner on record does not show that anyone still looks after it. A recent commit by a person does."""
    link = domain.links.of_type[terms.TOUCHED]
    if place.is_name and (nodes := place.within(terms.PLACES)):
        lately = Test(link.subjects, "active", "within", (recent(domain).first, None))
        yield Whether(both(Hop(link.subjects, link, nodes), lately), Every(link.subjects)), costs.MORE_SPECIFIC


@rule
def ask_languages(domain: Domain, place: Phrase) -> Meanings[Head]:
    link, files = domain.links.of_type[terms.CONTAINS], frozenset({terms.FILE})
    if place.is_name and (nodes := place.within(link.subjects)):
        inside = both(Hop(files, link.inverse, nodes, "chain"), Test(files, "language", "present"))
        yield CountsByValue(inside, domain.stored(files, "language")), costs.MORE_SPECIFIC


@rule
def areas(domain: Domain, number: str) -> Meanings[Phrase]:
    yield Noun(Every(terms.PLACES), plural=number == "many"), FREE


@rule
def ask_first_release(domain: Domain, place: Phrase) -> Meanings[Head]:
    added, released = domain.links.of_type[terms.ADDED_BY_COMMIT], domain.links.of_type[terms.RELEASED_IN]
    if place.is_name and (nodes := place.within(added.objects)):
        yield Nodes(Hop(released.objects, released.inverse, Hop(added.subjects, added, nodes))), costs.MORE_SPECIFIC


@rule
def ask_about_record(domain: Domain, record: Phrase) -> Meanings[Head]:
    """In a repository, every decision record "is about" that repository, which tells the asker nothing."""
    if (
        domain.links.schema.has_repositories
        and record.is_name
        and record.labels <= domain.links.reasoned | terms.PLACES
    ):
        yield Summary(record.closed()), costs.MORE_SPECIFIC


@rule
def between_releases(domain: Domain, first: Phrase, last: Phrase) -> Meanings[Quality]:
    after, until = domain.links.of_type[terms.AFTER_RELEASE], domain.links.of_type[terms.UP_TO_RELEASE]
    if first.labels | last.labels == after.objects and first.is_name and last.is_name:
        commits = both(Hop(after.subjects, after, first.closed()), Hop(after.subjects, until, last.closed()))
        yield Quality((commits,)), costs.MORE_SPECIFIC


@rule
def changed_between_releases(domain: Domain, first: Phrase, last: Phrase) -> Meanings[Condition]:
    yield from ((Tensed(x), cost) for x, cost in between_releases(domain, first, last))


@rule
def ask_between_releases(domain: Domain, first: Phrase, last: Phrase) -> Meanings[Head]:
    yield from ((Nodes(commits.options[0]), cost) for commits, cost in between_releases(domain, first, last))


@rule
def exactly(domain: Domain, number: float) -> Meanings[Amount]:
    """ "A bus factor of 1"."""
    yield Amount("=", number), FREE


@rule
def changes_most(domain: Domain) -> Meanings[Condition]:
    link = domain.links.of_type[terms.CHANGED]
    commits = Tally(Hop(link.objects, link.inverse, Every(link.subjects)))
    yield Tensed(Superlative((Scale(link.objects, commits),))), FREE


@rule
def several_ranked(domain: Domain, superlative: Superlative, noun: Phrase) -> Meanings[Phrase]:
    """ "The latest commits" and "the hottest files" are more than one."""
    if noun.plural and superlative.count == 1 and noun.labels <= _LISTED:
        several = replace(superlative, count=SEVERAL, analytic=False)
        yield from plus(costs.MORE_SPECIFIC, ranked(domain, several, noun))


@rule
def ask_when_done(domain: Domain, commits: Phrase) -> Meanings[Head]:
    yield Values(commits.closed(), Stored("date", "date")), FREE


@rule
def recent_period(domain: Domain) -> Meanings[Condition]:
    yield recent(domain), FREE


@rule
def trailing_period(domain: Domain, days: str) -> Meanings[Condition]:
    """Of commits, "in the last year" runs up to today, where "last year" is the calendar's."""
    yield Period((domain.today - timedelta(int(days))).isoformat()), costs.MORE_SPECIFIC


@rule
def recently(domain: Domain, frame: Frame) -> Meanings[Frame]:
    senses = tuple(x for x in frame.senses if x.scale or (x.link and x.link.table and x.link.table.dated))
    if senses and isinstance(frame, Verb) and not frame.adjuncts:
        yield replace(frame, senses=senses, adjuncts=(recent(domain),)), FREE


@rule
def lately(domain: Domain, frame: Frame) -> Meanings[Frame]:
    """ "Still" and "now" change nothing about an owner. Said of commits, they rule out those of long ago."""
    by_commits = {terms.WORKS_ON, terms.CONTRIBUTES_TO, terms.TOUCHED, terms.COMMITTED}
    if isinstance(frame, Verb) and (senses := tuple(x for x in frame.senses if kind_of(x.link) in by_commits)):
        for dated, _ in recently(domain, replace(frame, senses=senses)) if frame.form != "past" else ():
            yield dated, costs.MORE_SPECIFIC


@rule
def recent_ones(domain: Domain, noun: Phrase) -> Meanings[Phrase]:
    """ "Recent commits", "recent contributors"."""
    if noun.is_noun and noun.plural:
        if noun.labels <= {terms.COMMIT, terms.RELEASE}:
            yield from ((x, FREE) for x, _ in restrict(domain, noun, recent(domain)))
        else:
            yield from active_during(domain, noun, recent(domain))


@rule
def active_during(domain: Domain, noun: Phrase, when: Condition) -> Meanings[Phrase]:
    """ "The top contributors in 2025". Owners and experts have no such past."""
    links = [x.link for x in conjuncts(noun.set) if isinstance(x, Hop)] + (
        [noun.link] if isinstance(noun, Role) else []
    )
    if isinstance(when, Period) and any(x.forward and kind_of(x) == terms.CONTRIBUTES_TO for x in links):
        yield add(noun, Test(frozenset({terms.PERSON}), "active", "within", (when.first, when.after_last))), FREE
