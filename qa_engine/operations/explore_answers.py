"""What the web page does with an answer: list what it counts, sort it, save it, explain a strength."""

from datetime import date
from typing import Annotated

from msgspec import Meta, Struct

from qa_engine.answer import Answer, Table
from qa_engine.answering.asking import verdict_on
from qa_engine.answering.setting import Setting
from qa_engine.engine import MAX_LIMIT
from qa_engine.errors import InputError
from qa_engine.explore.counted import counted
from qa_engine.explore.strengths import Expert, Strengths, strengths
from qa_engine.explore.whole_answers import sorted_table, whole_answer
from qa_engine.operations.asking import AskRequest
from qa_engine.operations.base import Call, Offset, Request, operation
from qa_engine.wording.csv_file import as_csv

MOST_EXPERTS = MAX_LIMIT


class CountedRequest(AskRequest, kw_only=True):
    item: Annotated[Offset, Meta(description="The count's position among the answer's items.")] = 0


class SortRequest(AskRequest, kw_only=True):
    sort: Annotated[int, Meta(ge=0, description="The position of the column to sort by.")] | None = None
    descending: bool = False


class StrengthsRequest(Request, kw_only=True):
    experts: Annotated[list[Expert], Meta(max_length=MOST_EXPERTS)]


class Saved(Struct):
    csv: Annotated[str, Meta(description="With a byte-order mark. Text that looks like a formula is quoted with '.")]
    rows: int


@operation("POST /api/explore/counted")
def list_counted(call: Call, request: CountedRequest) -> Answer:
    """List the nodes behind one count, sum or yes of a question's answer."""
    shown = _ask(call, request, request.item, 1)
    setting = Setting(call.tenant(), request.today or date.today())
    verdict = verdict_on(setting, request.question, request.asker, request.context)
    return counted(setting, shown, verdict, offset=request.offset, limit=request.limit)


@operation("POST /api/explore/table")
def sort_table(call: Call, request: SortRequest) -> Table:
    """Get a page of an answer's table, with all its rows sorted by one column."""
    table = _whole(call, request).table
    if table is None:
        raise InputError("The answer to that question is not a table.")
    page = slice(request.offset, request.offset + request.limit)
    return Table(table.columns, table.rows[page], table.evidence[page])


@operation("POST /api/explore/csv")
def save_answer(call: Call, request: SortRequest) -> Saved:
    """Get all of an answer's rows or items as CSV. `limit` and `offset` do not apply."""
    answer = _whole(call, request)
    return Saved(as_csv(answer).decode(), answer.total)


@operation("POST /api/explore/strengths")
def explain_strengths(call: Call, request: StrengthsRequest) -> Strengths:
    """Take strengths of expertise apart into the declared level, artifacts and commits that make them."""
    return strengths(call.tenant(), request.experts)


def _whole(call: Call, request: SortRequest) -> Answer:
    answer = whole_answer(lambda offset, limit: _ask(call, request, offset, limit))
    if answer.table and request.sort is not None:
        answer.table = sorted_table(answer.table, request.sort, descending=request.descending)
    return answer


def _ask(call: Call, request: AskRequest, offset: int, limit: int) -> Answer:
    return call.engine.ask(
        request.question,
        tenant=call.tenant_name,
        limit=limit,
        offset=offset,
        today=request.today,
        asker=request.asker,
        context=request.context,
    )
