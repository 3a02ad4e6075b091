"""The former place of `qa_engine.forms.links`."""

from qa_engine.forms.links import Links as Links
