"""The meaning of each rule in grammar/questions.lark. Importing a module registers its rules."""

from qa_engine.planner.meanings import (
    clauses,
    compounds,
    coordination,
    fragments,
    history,
    measures,
    nouns,
    periods,
    qualities,
    questions,
    reasons,
    sequels,
    titles,
    values,
    verbs,
    yes_no,
)
from qa_engine.planner.phrases import RULES

__all__ = [
    "RULES",
    "clauses",
    "compounds",
    "coordination",
    "fragments",
    "history",
    "measures",
    "nouns",
    "periods",
    "qualities",
    "questions",
    "reasons",
    "sequels",
    "titles",
    "values",
    "verbs",
    "yes_no",
]
