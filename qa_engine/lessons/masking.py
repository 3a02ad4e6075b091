"""Moved to `qa_engine.masking`."""

from qa_engine.masking import MASK, holds_secret, mask_secrets, secret_values

__all__ = ["MASK", "holds_secret", "mask_secrets", "secret_values"]
