"""Meridian Labs, a synthetic company: every person, team and record in it is invented."""

from .generator import DEFAULT_SEED, MAX_SCALE, SOURCE, generate

__all__ = ["DEFAULT_SEED", "MAX_SCALE", "SOURCE", "generate"]
