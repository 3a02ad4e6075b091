"""How a tenant's records, schema and state are kept in its graph, and read back."""
