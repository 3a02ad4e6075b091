"""Answers what a repository's graph does not store, but implies: who knows a path, who last changed it, its bus factor.

The grammar reads such a question into a form with relationships and properties that grammar/repository.toml marks as
computed or derived. `lowering` works those parts out from the commits, and the query layer runs the rest as usual.
"""
