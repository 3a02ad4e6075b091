"""What memory and lessons share: a tenant, an author, a clock, and the checks on what callers send."""
