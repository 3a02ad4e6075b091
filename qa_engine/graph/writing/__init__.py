"""The one write path: validation, statements, atomic updates, derived edges and migrations."""
