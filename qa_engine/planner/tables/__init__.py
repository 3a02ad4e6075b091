"""Reads questions about rows and columns, with the grammar of grammar/table.lark."""
