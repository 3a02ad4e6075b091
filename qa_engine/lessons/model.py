"""The labels of lessons, and how their nodes get ids. grammar/lessons.toml has the relationships.

An id is a digest of what makes the node the same thing, so the same problem is one node however often it comes up.
Stored graphs depend on these digests: they must not change.
"""

import hashlib
import unicodedata

LABELS = ("Task", "Problem", "Attempt", "Solution", "Failure", "Outcome", "Lesson")


def id_for(label: str, *parts: str) -> str:
    digest = hashlib.blake2b("\0".join(parts).encode(), digest_size=8).hexdigest()
    return f"{label.lower()}:{digest}"


def same_words(text: str) -> str:
    """Case, spacing and a full stop do not make another problem or strategy. Other marks may: "x < 1", "x > 1"."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")
