"""Turns what an organisation already has into graph records.

One module reads each kind of source and states what it found as claims (`claims`). No reader talks to the database.
`identity` joins the claims of all sources, `merging` makes nodes and edges of them, and `sync` writes the difference.
"""
