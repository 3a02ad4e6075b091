# The top-level folder synthetic_company/ is installed under this name, which a type checker cannot see in a checkout.
from synthetic_company import DEFAULT_SEED, MAX_SCALE, SOURCE, generate

__all__ = ["DEFAULT_SEED", "MAX_SCALE", "SOURCE", "generate"]
