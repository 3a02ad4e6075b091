"""Builds questions from a tenant's own schema and nodes."""

from collections.abc import Iterator

from qa_engine.answer import EvidenceNode
from qa_engine.answering.setting import Setting
from qa_engine.forms import Link
from qa_engine.forms.links import Links
from qa_engine.graph.server.cypher import identifier
from qa_engine.query.lookup import NODE_COLUMNS, evidence_node
from qa_engine.wording.english import finite
from qa_engine.wording.reading import Reader

_SAMPLE = 300
_LARGE = 10_000  # nodes


def about_object(links: Links, link: Link, name: str) -> str:
    """Asks for the subjects of a link: "Who owns Atlas?"."""
    reader = Reader(links)
    verb, opposite = reader.verb(link, plainest=True)
    past = link.table is not None and link.table.dated is not None
    people = link.subjects <= links.animate and bool(link.subjects & links.personal)
    wh = "Who" if people else f"Which {reader.noun(link.subjects)}" if len(link.subjects) == 1 else "What"
    if not opposite:
        return f"{wh} {finite(verb, wh.startswith('Which'), past)} {name}?"
    first, _, rest = verb.partition(" ")
    return f"{wh} is {name} {rest}?" if first == "be" else f"{wh} {'did' if past else 'does'} {name} {verb}?"


def worded_links(links: Links) -> list[Link]:
    """The domain's relationships that have verbs, each in the direction that its first verb reads."""
    tables = ((link, link.table) for link in links.all if len(link.steps) == 1 and link.subjects & links.domain)
    worded = [
        link if table.verbs else link.inverse
        for link, table in tables
        if table and (table.verbs or table.inverse_verbs)
    ]
    return sorted(worded, key=lambda link: not (link.table and (link.table.consulted or link.table.chain == "always")))


def questions_about(links: Links, node: EvidenceNode) -> Iterator[str]:
    reader, label = Reader(links), links.schema.labels[node.label]
    name = reader.name(node)
    if label.why:
        yield f"What is the reason for {name}?"
    for link in worded_links(links):
        yield from (
            about_object(links, way, name) for way in dict.fromkeys([link, link.inverse]) if node.label in way.objects
        )
    yield f"Tell me about {name}"


def sampled_questions(setting: Setting) -> Iterator[str]:
    """Questions of many forms, lazily, each about a node that has the relationship asked for."""
    links = setting.links
    reader = Reader(links)
    later: list[str] = []
    for link in worded_links(links):
        if (node := _an_object(setting, link)) is None:
            continue
        name = reader.name(node)
        question = about_object(links, link, name)
        if len(later) < 4:
            yield question
        else:
            later.append(question)
        if links.schema.labels[node.label].why and not any(x.startswith("What is the reason") for x in later):
            later.insert(0, f"What is the reason for {name}?")
        elif len(later) < 4:
            counted, group = reader.noun(link.subjects & links.domain), reader.noun(frozenset([node.label]), False)
            verb, _ = reader.verb(link)
            forms = (
                f"Tell me about {name}",
                f"How many {counted} {finite(verb, True)} {name}?",
                f"Which {counted} {finite(verb, True)} the most {reader.noun(link.objects)}?",
                f"Number of {counted} per {group}",
            )
            # The last two read a whole label, which takes long in a large graph.
            later.append(forms[len(later) if len(later) < 2 or setting.tenant.size()[0] < _LARGE else 0])
    yield from later


def _an_object(setting: Setting, link: Link) -> EvidenceNode | None:
    [step] = link.steps
    pattern = f"-[:{identifier(step.type)}]->" if step.forward else f"<-[:{identifier(step.type)}]-"
    for label in sorted(link.objects & setting.links.domain):
        hidden = setting.info.schema.labels[label].hidden
        current = "".join(f"WHERE coalesce(n.{identifier(name)} <> $hidden, true) " for name in list(hidden)[:1])
        # The best connected among the first few hundred, as counting all would take long in a large graph.
        cypher = (
            f"MATCH (m){pattern}(n:{identifier(label)}) WITH m, n LIMIT {_SAMPLE} "
            f"WITH m, n {current}WITH n, count(m) AS edges "
            f"RETURN {NODE_COLUMNS} ORDER BY edges DESC, n._id LIMIT 1"
        )
        for row in setting.tenant.read(cypher, {"hidden": next(iter(hidden.values()), None)}):
            return evidence_node(*row)
    return None
