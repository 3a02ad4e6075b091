"""Reaching FalkorDB, embedded or not, and running queries on one of its graphs."""
