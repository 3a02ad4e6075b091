"""The names in grammar/repository.toml that code relies on."""

from qa_engine.answer import EvidenceNode

PERSON, TEAM, PROJECT, LIBRARY, TOPIC = "Person", "Team", "Project", "Library", "Topic"
FOLDER, FILE, COMMIT, RELEASE, RULE = "Folder", "File", "Commit", "Release", "Rule"
DOCUMENT, PULL_REQUEST = "Document", "PullRequest"
PLACES = frozenset({PROJECT, FOLDER, FILE})

OWNS, REVIEWS, CONTAINS, DEPENDS_ON = "OWNS", "REVIEWS", "CONTAINS", "DEPENDS_ON"
COMMITTED, CHANGED, RELEASED_IN, HAS_RELEASE = "COMMITTED", "CHANGED", "RELEASED_IN", "HAS_RELEASE"
UP_TO_RELEASE, HAS_DECISION, DOCUMENTED_IN = "UP_TO_RELEASE", "HAS_DECISION", "DOCUMENTED_IN"
NEEDS_INDIRECTLY, TARGETS = "NEEDS_INDIRECTLY", "TARGETS"

# Relationships that are worked out from the commits.
KNOWS_ABOUT, WORKS_ON, CONTRIBUTES_TO, ACTIVE_IN = "KNOWS_ABOUT", "WORKS_ON", "CONTRIBUTES_TO", "ACTIVE_IN"
TOUCHED, WROTE, ADDED, ADDED_BY_COMMIT = "TOUCHED", "WROTE", "ADDED", "ADDED_BY_COMMIT"
CHANGES_WITH, AFTER_RELEASE, MENTIONS_SUBJECT = "CHANGES_WITH", "AFTER_RELEASE", "MENTIONS_SUBJECT"
PRECEDES_RELEASE = "PRECEDES_RELEASE"
ACTIVITIES = frozenset({KNOWS_ABOUT, WORKS_ON, CONTRIBUTES_TO, ACTIVE_IN, TOUCHED, WROTE})
DEPENDENCY_KINDS = {
    "DEPENDS_TO_RUN": ("runtime",),
    "DEPENDS_TO_DEVELOP": ("development", "test"),
    "DEPENDS_AS_PEER": ("peer",),
    "DEPENDS_OPTIONALLY": ("optional",),
}

FAMILY = "family"
RECENT_DAYS = 90  # what "recently", "still" and "active" reach back
_SUBJECT_MARK = "subject:"


def subject_node(words: str) -> EvidenceNode:
    """Stands for words that name no node, and are looked for in the commits. It is never in any evidence."""
    return EvidenceNode(_SUBJECT_MARK + words, TOPIC, words)


def is_subject(node: EvidenceNode) -> bool:
    return node.label == TOPIC and node.id.startswith(_SUBJECT_MARK)
