"""The meaning of each rule in grammar/questions.lark. Importing a module registers its rules."""

from qa_engine.planner.meanings import clauses, fragments, measures, nouns, questions, reasons, sequels, values, verbs
from qa_engine.planner.phrases import RULES

__all__ = ["RULES", "clauses", "fragments", "measures", "nouns", "questions", "reasons", "sequels", "values", "verbs"]
