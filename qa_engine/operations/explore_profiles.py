"""The web page's profile of a person, a team, a package or a path."""

from datetime import date
from typing import Annotated

from msgspec import Meta

from qa_engine.answering.setting import Setting
from qa_engine.explore import profiles
from qa_engine.explore.activity import Activity, activity
from qa_engine.operations.base import Call, Offset, operation
from qa_engine.operations.explore import NodeRequest


class ActivityRequest(NodeRequest, kw_only=True):
    offset: Offset = 0


class SectionRequest(ActivityRequest, kw_only=True):
    section: Annotated[str, Meta(max_length=50, description="A key of a profile's `sections`.")]


@operation("GET /api/explore/profile")
def get_profile(call: Call, request: NodeRequest) -> profiles.Profile:
    """Get a node's owners, commits, dependencies, documents, decisions and lessons."""
    return profiles.profile(_subject(call, request), request.limit)


@operation("GET /api/explore/section")
def list_section(call: Call, request: SectionRequest) -> profiles.Section:
    """Page through one list of a node's profile."""
    return profiles.section(_subject(call, request), request.section, offset=request.offset, limit=request.limit)


@operation("GET /api/explore/activity")
def list_activity(call: Call, request: ActivityRequest) -> Activity:
    """Count commits by month: of the people in a place or in what a team owns, or of a person in each place."""
    return activity(_subject(call, request), offset=request.offset, limit=request.limit)


def _subject(call: Call, request: NodeRequest) -> profiles.Subject:
    return profiles.Subject(Setting(call.tenant(), date.today()), request.id)
