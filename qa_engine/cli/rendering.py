"""Draws an answer for a terminal: its text, then each item with its evidence as a tree."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import click

from qa_engine.answer import Answer, Evidence, EvidenceEdge, EvidenceNode, Item, Quote, Revision
from qa_engine.cli.common import print_json
from qa_engine.cli.tables import table_lines
from qa_engine.terminal import terminal_safe

# More evidence than this buries the answer; --json has all of it.
MAX_BRANCHES = 12
MAX_DEPTH = 40

_SUGGESTION_TITLES = {"ambiguous": "Which do you mean?", "no_evidence": "Did you mean:", "not_understood": "Try:"}


@dataclass
class _Branch:
    line: str
    children: list["_Branch"] = field(default_factory=list)


def print_answer(answer: Answer, as_json: bool) -> None:
    if as_json:
        print_json(answer.to_dict())
    else:
        click.echo(render_answer(answer))


def render_answer(answer: Answer) -> str:
    colour = None if answer.status == "answered" else "yellow"
    heading = [click.style(terminal_safe(answer.text, multiline=True), bold=True, fg=colour)]
    if answer.reading:
        heading.append(_dim(f"Read as: {answer.reading}"))
    if answer.synthetic:
        heading.append(_dim("From synthetic data."))
    if answer.imported_at:
        heading.append(_dim(f"As imported at: {', '.join(map(_revision, answer.imported_at))}"))
    blocks = [heading, *([table_lines(answer.table)] if answer.table else map(_item_lines, answer.answers))]
    blocks.extend(_paging_blocks(answer))
    blocks.extend(map(quote_lines, answer.quotes))
    if answer.memories:
        blocks.append(
            [_dim("Noted in memory, and not verified:"), *(x for m in answer.memories for x in _item_lines(m))]
        )
    if answer.suggestions:
        choices = [f"  {number}. {terminal_safe(text)}" for number, text in enumerate(answer.suggestions, 1)]
        blocks.append([_SUGGESTION_TITLES.get(answer.status, "You can ask:"), *choices])
    if answer.explanation is not None:
        blocks.extend(_explanation_blocks(answer, answer.explanation))
    return "\n\n".join("\n".join(block) for block in blocks)


def quote_lines(quote: Quote) -> list[str]:
    """Where a passage is from, then its text behind a bar, with the words that matched in bold."""
    title = " > ".join(dict.fromkeys(part for part in (quote.title, quote.heading) if part))
    standing = click.style(terminal_safe(f"[{quote.status}] "), fg="yellow") if quote.status else ""
    lines = f":{quote.lines[0]}-{quote.lines[1]}" if quote.lines else ""
    place = "/".join(filter(None, (quote.repository, quote.path))) + lines if quote.path else quote.source
    notes = (place, quote.date, quote.url, "only a loose match" if quote.match == "loose" else None)
    heading = (
        standing + click.style(terminal_safe(title), bold=True) + "".join("  " + _dim(f"[{x}]") for x in notes if x)
    )
    text, done = "", 0
    for start, end in sorted(quote.marks):
        if start >= done:
            text += terminal_safe(quote.text[done:start], multiline=True)
            text += click.style(terminal_safe(quote.text[start:end]), bold=True)
            done = end
    text += terminal_safe(quote.text[done:], multiline=True)
    return [heading, *(f"  │ {line}".rstrip() for line in text.split("\n"))]


def _revision(revision: Revision) -> str:
    return f"{revision.repository} {revision.commit[:7]}" + (f" ({revision.date})" if revision.date else "")


def _paging_blocks(answer: Answer) -> Iterator[list[str]]:
    shown = len(answer.table.rows if answer.table else answer.answers)
    end = answer.offset + shown
    if not shown and answer.offset and answer.total:
        yield [_dim(f"The total is {answer.total:,}, so --offset {answer.offset} is past the last.")]
    elif shown and answer.total > shown:
        span = f"{answer.offset + 1:,} to {end:,}" if answer.offset else f"{shown:,}"
        more = f"; --limit shows more, and --offset {end} the next" if end < answer.total else ""
        yield [_dim(f"Showing {span} of {answer.total:,}{more}.")]


def _dim(text: str) -> str:
    return click.style(terminal_safe(text), dim=True)


def _plain(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(_plain, value))
    if isinstance(value, dict):
        return "(" + "; ".join(f"{key}: {_plain(part)}" for key, part in value.items() if part is not None) + ")"
    return str(value)


def _item_lines(item: Item) -> list[str]:
    root = item.id if item.id is not None else item.of.id if item.of else None
    trees = _evidence_trees(item.evidence, root)
    if item.id is None:
        subject = f"{item.of.name}: " if item.of else ""
        top = _Branch(click.style(terminal_safe(subject + _plain(item.value)), bold=True), trees)
    else:
        itself = EvidenceNode(item.id, item.label or "", item.name or item.id)
        recorded = next((node for node in item.evidence.nodes if node.id == item.id), None)
        top = _Branch(
            _node_text(recorded or itself, bold=True), [*trees[0].children, *trees[1:]] if recorded else trees
        )
        if item.value is not None:
            top.line += f"  {terminal_safe(_plain(item.value))}"
    margin = "│  " if top.children else "   "
    details = [
        margin + _dim(f"{key.replace('_', ' ')}: {_plain(value)}")
        for key, value in (item.details or {}).items()
        if value not in (None, "", [], {})
    ]
    return [_annotated(top.line, item), *details, *_draw(top.children, "", 0)]


def _annotated(line: str, item: Item) -> str:
    if item.commit:
        line = f"{click.style(terminal_safe(item.commit[:7]), fg='yellow')} {line}"
    if item.path and item.path != item.name:
        line += "  " + _dim(f"in {item.path}")
    if item.strength is not None:
        count = item.evidence_count or 0
        line += f"  strength {item.strength:.2f}, from {count:,} piece{'' if count == 1 else 's'} of evidence"
    return line


def _evidence_trees(evidence: Evidence, root: str | None) -> list[_Branch]:
    """Spans the evidence breadth first from `root`. Each edge shows once; one that closes a loop ends in a leaf."""
    nodes = {node.id: node for node in evidence.nodes}
    edges_at: dict[str, list[EvidenceEdge]] = defaultdict(list)
    for edge in evidence.edges:
        for node_id in (edge.start, edge.end):
            nodes.setdefault(node_id, EvidenceNode(node_id, "", node_id))
            edges_at[node_id].append(edge)
    # With no item to start from, the busiest node gives the flattest tree: the project, for a count of its tickets.
    starts = sorted(nodes, key=lambda node_id: (node_id != root, -len(edges_at[node_id])))
    trees: list[_Branch] = []
    reached: set[str] = set()
    drawn: set[EvidenceEdge] = set()

    def quieter_end(edge: EvidenceEdge) -> str:
        """Where a loop closes: under each of an expert's documents, not all of them under the topic."""
        return min(edge.start, edge.end, key=lambda node_id: len(edges_at[node_id]))

    for start in starts:
        if start in reached:
            continue
        reached.add(start)
        trees.append(_Branch(_node_text(nodes[start])))
        queue = [(start, trees[-1])]
        for node_id, branch in queue:
            for edge in edges_at[node_id]:
                other = edge.end if edge.start == node_id else edge.start
                if edge in drawn or (other in reached and node_id not in (start, quieter_end(edge))):
                    continue
                drawn.add(edge)
                branch.children.append(_Branch(_step_text(edge, nodes[other], repeated=other in reached)))
                if other not in reached:
                    reached.add(other)
                    queue.append((other, branch.children[-1]))
    return trees


def _node_text(node: EvidenceNode, *, bold: bool = False) -> str:
    text = click.style(terminal_safe(node.name), bold=bold or None)
    if node.label:
        text += " " + _dim(f"({node.label})")
    places = dict.fromkeys(place for place in (node.source, node.url) if place)
    return text + "".join("  " + _dim(f"[{place}]") for place in places)


def _step_text(edge: EvidenceEdge, reached: EvidenceNode, *, repeated: bool) -> str:
    kind = terminal_safe(edge.type)
    arrow = click.style(f"{kind} →" if edge.end == reached.id else f"← {kind}", fg="cyan")
    target = terminal_safe(reached.name) if repeated else _node_text(reached)
    notes = {
        "stated in": edge.source if edge.source != reached.source or repeated else None,
        "kind:": edge.kind,
        "version:": edge.version,
        "inferred:": edge.inferred,
        "reason:": edge.reason,
    }
    return f"{arrow} {target}" + "".join("  " + _dim(f"[{title} {note}]") for title, note in notes.items() if note)


def _draw(branches: list[_Branch], margin: str, depth: int) -> Iterator[str]:
    room = MAX_BRANCHES if depth < MAX_DEPTH else 0
    shown = branches
    if room == 0 or len(branches) > room + 1:
        # Branches that lead on are the path; leaves are the ones to cut.
        shown = sorted(branches, key=lambda branch: not branch.children)[:room]
    hidden = len(branches) - len(shown)
    for position, branch in enumerate(shown, 1):
        last = position == len(branches)
        yield f"{margin}{'└─' if last else '├─'} {branch.line}"
        yield from _draw(branch.children, margin + ("   " if last else "│  "), depth + 1)
    if hidden:
        yield f"{margin}└─ " + _dim(f"… and {hidden:,} more (--json has them all)")


def _explanation_blocks(answer: Answer, explanation: dict[str, Any]) -> Iterator[list[str]]:
    sections = {
        **{title.capitalize(): lines for title, lines in explanation.items()},
        "Cypher": answer.cypher.splitlines(),
        "Parameters": [
            f"${name} = {json.dumps(value, ensure_ascii=False)}" for name, value in answer.parameters.items()
        ],
    }
    for title, lines in sections.items():
        if lines:
            yield [click.style(title, bold=True), *(f"  {terminal_safe(_plain(line))}" for line in lines)]
