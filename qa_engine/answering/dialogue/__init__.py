"""Reads a reply in the light of the question before it. Only a request with a context imports this."""
