"""The former place of `qa_engine.english`."""

from qa_engine.english import english as english
