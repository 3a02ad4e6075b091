"""The paths that a computed edge is worked out from, which an answer shows as the evidence for it."""

from qa_engine.graph.writing.expertise import ARTIFACTS, has_expertise
from qa_engine.schema import Schema

# A relationship, whether it is followed forwards, and whether either direction will do.
Step = tuple[str, bool, bool]


def grounds_of(kind: str, schema: Schema) -> list[list[list[Step]]]:
    """The ways from the edge's start to its end. Each hop of a way may take any of its steps."""
    if kind != "KNOWS_ABOUT" or not has_expertise(schema):
        return []

    def steps(*kinds: str, either_way: bool = False) -> list[Step]:
        return [(name, True, either_way) for name in kinds if name in schema.relationships]

    made = steps(*(artifact.relationship for artifact in ARTIFACTS), either_way=True)
    return [way for way in ([steps("DECLARES_EXPERTISE", "COMMITTED_TO")], [made, steps("ABOUT")]) if all(way)]
