"""Says which answer goes with which node of a hop's target, so that what holds of one is not said of all."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from qa_engine.answer import EvidenceNode
from qa_engine.forms import Best, Hop, Named, Or, Own, Set, Step, conjuncts, walk
from qa_engine.query.rows import Row
from qa_engine.query.statements import Proof, RankedEdge
from qa_engine.wording.english import an, listed
from qa_engine.wording.reading import Particular, is_one
from qa_engine.wording.speech import Speaker
from qa_engine.wording.tidying import tidied

_MOST_PAIRED = 3  # nodes on either side, where the question named none of them
_MOST_ACCOUNTED_FOR = 8  # of a larger group, a row's proof may not hold every one that it is linked to

Nodes = tuple[EvidenceNode, ...]


def partners(node: EvidenceNode, hop: Hop, proof: Proof) -> Nodes:
    """The nodes of the hop's target that the proof joins to `node`; none where it does not tell which they are."""
    if hop.depth != "direct" or len(hop.link.steps) != 1:
        return ()
    [step], known = hop.link.steps, {x.id: x for x in proof if isinstance(x, EvidenceNode)}
    found = tuple(dict.fromkeys(known[far] for near, far in _ends(step, proof) if near == node.id and far in known))
    recurs = any(isinstance(x, Hop) and step.type in {y.type for y in x.link.steps} for x in walk(hop.target))
    return () if recurs and found[1:] else found


def _ends(step: Step, proof: Proof) -> list[tuple[str, str]]:
    edges = (x.edge if isinstance(x, RankedEdge) else x for x in proof if not isinstance(x, EvidenceNode))
    ends = [(x.start, x.end) if step.forward else (x.end, x.start) for x in edges if x.type == step.type]
    return ends + [(far, near) for near, far in ends if step.symmetric]


def paired(speaker: Speaker, hop: Hop, rows: Sequence[Row], name: Callable[[Row], str]) -> str | None:
    """None where a description of the whole is the plainer thing to say."""
    sharing: dict[Nodes, list[str]] = defaultdict(list)
    for row in rows:
        sharing[partners(row.node, hop, row.proof) if row.node else ()].append(name(row))
    met, target = list(dict.fromkeys(node for nodes in sharing for node in nodes)), tidied(hop.target)
    if () in sharing:
        return None
    if type(target) is Named:
        return _of_a_group(speaker, hop, sharing, [x for x in target.nodes if x not in met], target)
    if not _is_described(target):
        return None
    speaker = Speaker(speaker.links, undecided=True)  # how a node on the way stands is not known
    if len(met) == 1 and not speaker.verb(hop.link)[1]:
        deed, tail = speaker.deed(hop.link, len(rows) > 1), _tail(speaker, met[0], target, rows[0].proof)
        return f"{listed(sharing[met[0],])} {deed} {speaker.name(met[0])}{tail}."
    is_brief = max(len(met), len(rows)) <= _MOST_PAIRED and target.labels.isdisjoint(speaker.links.titled)
    why = _why_those(speaker, met, target) if is_brief and len(sharing) > 1 else None
    return why and f"{_clauses(speaker, hop, sharing)} {why}."


def _is_described(nodes: Set) -> bool:
    """Whether one of its nodes can be introduced as "a ticket that …" or "the oldest …"."""
    is_own = any(isinstance(x, Own) for x in walk(nodes))
    return isinstance(nodes, Best) or not (is_own or any(isinstance(x, Particular | Or) for x in conjuncts(nodes)))


def _why_those(speaker: Speaker, met: Sequence[EvidenceNode], nodes: Set) -> str | None:
    names = listed([speaker.name(node) for node in met])
    if isinstance(nodes, Hop) and is_one(nodes.target) and nodes.depth != "indirect":
        return speaker.clause(names, True, nodes.link, speaker.phrase(nodes.target), False)
    return f"{names} are among {speaker.phrase(nodes, many=True)}" if isinstance(nodes, Best) else None


def _of_a_group(
    speaker: Speaker, hop: Hop, sharing: dict[Nodes, list[str]], unmet: Sequence[EvidenceNode], group: Named
) -> str | None:
    if len(group.nodes) > _MOST_ACCOUNTED_FOR or len(sharing) > _MOST_ACCOUNTED_FOR:
        return None
    is_whole = hop.link.subjects <= hop.labels
    noun = (is_whole and speaker.role(hop.link, many=False)) or speaker.noun(hop.labels, many=False)
    how = "" if speaker.role(hop.link) and is_whole else "such "
    lacking = f" No {how}{noun} is recorded for {listed([speaker.name(x) for x in unmet], 'or')}." if unmet else ""
    return _clauses(speaker, hop, sharing) + lacking


def _clauses(speaker: Speaker, hop: Hop, sharing: dict[Nodes, list[str]]) -> str:
    said = (
        speaker.clause(listed(names), len(names) > 1, hop.link, listed([speaker.name(x) for x in far]), len(far) > 1)
        for far, names in sharing.items()
    )
    return f"{'; '.join(said)}."


def _tail(speaker: Speaker, node: EvidenceNode, nodes: Set, proof: Proof) -> str:
    """Why a node on the way is in its set: ", which owns Bellows"."""
    if isinstance(nodes, Best):
        is_first = speaker.is_one(nodes)
        return f", {'' if is_first else 'one of '}{speaker.phrase(nodes, many=not is_first)}"
    deed = speaker.deed(nodes.link, many=False) if isinstance(nodes, Hop) else None
    if not deed or not isinstance(nodes, Hop):
        return f", {an(speaker.bare(nodes, many=False))}"
    which = "who" if node.label in speaker.links.personal else "which"
    match partners(node, nodes, proof):
        case [far] if _is_described(further := tidied(nodes.target)) and conjuncts(further):
            return f", {which} {deed} {speaker.name(far)}{_tail(speaker, far, further, proof)}"
    return f", {which} {speaker.predicate(nodes, many=False)}"
