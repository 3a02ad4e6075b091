"""Lessons with proof: attempts whose checks we ran ourselves, the failures they met, and what then worked."""
