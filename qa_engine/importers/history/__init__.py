"""What the import of a repository needs beside claims: running git, records in bulk, and what commits cite."""
