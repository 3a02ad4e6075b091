"""Graph files and backups, in and out."""
