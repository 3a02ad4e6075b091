"""What a graph file may say about lessons. Only a check run here is proof, so a file's outcomes are hearsay."""

from qa_engine.errors import InputError
from qa_engine.graph.records import Edge, Node

IMPORTED_SOURCE = "imported from a graph file; not run here"
_HEARSAY = "According to an imported graph file: "


def as_imported(node: Node) -> Node:
    """Marks an Outcome or a Lesson. Export marks them too, so that export, load and export give the same bytes."""
    if "Outcome" not in node.labels and "Lesson" not in node.labels:
        return node
    marks = {"imported": True, "source": IMPORTED_SOURCE}
    if node.properties.get("status") == "contested":
        marks["source"] = f"contested; {IMPORTED_SOURCE}"
    if isinstance(grounds := node.properties.get("grounds"), str):
        marks["grounds"] = _HEARSAY + grounds.removeprefix(_HEARSAY)
    return Node(node.id, node.labels, {**node.properties, **marks})


class ProofAudit:
    """Given a file's records in any order, refuses a Lesson that no passing Outcome in the file supports."""

    def __init__(self) -> None:
        self._lesson_lines: dict[str, int] = {}
        self._passed: set[str] = set()
        self._supports: list[tuple[str, str, int]] = []

    def node(self, node: Node, line: int) -> None:
        if "Lesson" in node.labels:
            self._lesson_lines[node.id] = line
        exit_code = node.properties.get("exit_code")
        if "Outcome" in node.labels and exit_code == 0 and exit_code is not False:
            self._passed.add(node.id)

    def edge(self, edge: Edge, line: int) -> None:
        if edge.type == "SUPPORTED_BY":
            self._supports.append((edge.start, edge.end, line))

    def finish(self) -> None:
        for lesson, outcome, line in self._supports:
            if outcome not in self._passed:
                raise InputError(
                    f"line {line}: {outcome!r} cannot support {lesson!r}: it is not an Outcome with exit_code 0 "
                    "in this file."
                )
        supported = {lesson for lesson, _, _ in self._supports}
        for lesson, line in self._lesson_lines.items():
            if lesson not in supported:
                raise InputError(f"line {line}: the Lesson {lesson!r} is SUPPORTED_BY no Outcome with exit_code 0.")
