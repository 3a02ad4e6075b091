"""Finds what a repository holds by the names that people give it: a whole path, its end, or words."""
