"""The former place of `qa_engine.forms`."""

from qa_engine.forms import *  # noqa: F403
