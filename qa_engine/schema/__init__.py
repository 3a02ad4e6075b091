from qa_engine.schema.loader import parse_schema, read_schema
from qa_engine.schema.model import Filter, Label, Property, Relationship, Schema

__all__ = ["Filter", "Label", "Property", "Relationship", "Schema", "parse_schema", "read_schema"]
