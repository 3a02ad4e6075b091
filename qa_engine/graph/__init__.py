"""Storage: the database, its tenants, the one write path and graph files."""
