"""`qa ask` and `qa complete`."""

import gc
import io
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import click

from qa_engine.answer import Answer
from qa_engine.cli.common import json_option, print_json, say, tenant_option, unexpected
from qa_engine.cli.rendering import print_answer
from qa_engine.engine import MAX_LIMIT, MAX_QUESTION_LENGTH
from qa_engine.errors import InputError, QAError, QueryTimeoutError
from qa_engine.operations import asking, local_call
from qa_engine.terminal import terminal_safe
from qa_engine.text import unicode_encoding_of


@click.command()
@click.argument("words", metavar="[QUESTION]", nargs=-1)
@tenant_option
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print the table or the items as CSV.")
@click.option("--batch", type=click.File("rb"), metavar="FILE", help="One question a line; - is standard input.")
@click.option("--limit", type=click.IntRange(1, MAX_LIMIT), default=50, show_default=True, help="The most items.")
@click.option("--offset", type=click.IntRange(0, 10**9), default=0, help="How many items to pass over first.")
@click.option(
    "--today", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="The day that 'last month' counts from."
)
@click.option("--as", "asker", metavar="NAME", envvar="QA_AS", help="Who 'I' and 'my' mean. Default: $QA_AS.")
@click.option(
    "--context", "earlier", metavar="JSON|FILE", help="For a follow-up: an earlier --json answer, or its `context`."
)
@click.option("--explain", is_flag=True, help="Show the words, names, readings and Cypher.")
@click.option("--examples", is_flag=True, help="List questions that this tenant answers.")
def ask(
    words: tuple[str, ...],
    tenant: str | None,
    as_json: bool,
    as_csv: bool,
    batch: io.BufferedReader | None,
    limit: int,
    offset: int,
    today: datetime | None,
    asker: str | None,
    earlier: str | None,
    explain: bool,
    examples: bool,
) -> None:
    """Answer a question, with the evidence for each item.

    With no question, opens a prompt that takes follow-ups and completes with Tab.
    """
    if bool(words) + (batch is not None) + examples > 1:
        raise click.UsageError("Give only one of a question, --batch and --examples.")
    if earlier == "-" and not words:
        raise click.UsageError("--context - reads standard input, so give the question as an argument.")
    if as_csv and (as_json or not words):
        raise click.UsageError("--csv takes one question, and does not go with --json.")
    if as_csv and click.get_current_context().get_parameter_source("limit") is click.core.ParameterSource.DEFAULT:
        limit = MAX_LIMIT
    context = _read_context(earlier) if earlier is not None else None
    call = local_call(tenant)
    fields = {
        "limit": limit,
        "offset": offset,
        "today": today and today.date(),
        "as": asker or None,
        "explain": explain,
    }

    def answer_to(question: str, context: dict[str, Any] | None) -> Answer:
        return asking.ask(call, question=question, context=context, **fields)

    if examples:
        _print_list("examples", asking.examples(call).examples, as_json)
    elif batch is not None:
        _answer_batch(batch, partial(answer_to, context=context), as_json)
    elif words:
        with _no_collection():
            answer = answer_to(_question_from(words), context=context)
        if as_csv:
            _print_csv(answer)
        else:
            print_answer(answer, as_json)
    else:
        from qa_engine.cli.prompt import run_prompt

        run_prompt(call.engine, tenant, answer_to, context, as_json)


@click.command()
@click.argument("words", metavar="[TEXT]", nargs=-1)
@tenant_option
@json_option
@click.option("--limit", type=click.IntRange(1, 50), default=8, show_default=True, help="The most completions.")
def complete(words: tuple[str, ...], tenant: str | None, as_json: bool, limit: int) -> None:
    """Complete a partly typed question."""
    _print_list(
        "completions", asking.complete(local_call(tenant), q=_typed_text(words), limit=limit).completions, as_json
    )


@contextmanager
def _no_collection() -> Iterator[None]:
    """A process's first question builds tables that last, and searching them for garbage is a quarter of its time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _typed_text(words: tuple[str, ...]) -> str:
    """Bytes that are not UTF-8 reach Python as lone surrogates, which nothing downstream can encode."""
    text = " ".join(words)
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"The question is not valid UTF-8, at character {error.start + 1}.") from None
    return text


def _question_from(words: tuple[str, ...]) -> str:
    question = _typed_text(words)
    if not question.strip():
        raise InputError("The question is blank. `qa ask --examples` lists some that work.")
    if len(question) > MAX_QUESTION_LENGTH:
        raise InputError(
            f"A question may have at most {MAX_QUESTION_LENGTH:,} characters, and this has {len(question):,}."
        )
    return question


def _print_csv(answer: Answer) -> None:
    from qa_engine.wording.csv_file import as_csv

    click.echo(as_csv(answer), nl=False)
    end = answer.offset + len(answer.table.rows if answer.table else answer.answers)
    if end == answer.offset:
        say(answer.text, err=True)
    elif end < answer.total:
        say(f"There are {answer.total:,} rows. --offset {end} gives the next.", err=True)


def _print_list(key: str, lines: list[str], as_json: bool) -> None:
    if as_json:
        print_json({key: lines})
    else:
        for line in lines:
            say(terminal_safe(line))


def _read_context(given: str) -> dict[str, Any] | None:
    try:
        if given == "-":
            value = json.loads(sys.stdin.buffer.read())
        elif given.strip() in ("", "null"):  # What `jq .context` prints for an answer that has none.
            return None
        else:
            value = json.loads(given if given.lstrip().startswith(("{", "[")) else Path(given).read_bytes())
    except OSError as error:
        raise InputError(f"--context is neither JSON nor a file that can be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"--context is not valid JSON: {error}.") from None
    if isinstance(value, dict) and {"status", "answers"} <= value.keys():
        value = value.get("context")
    if value is not None and not isinstance(value, dict):
        raise InputError("--context must be a JSON object: an earlier --json answer, or its `context`.")
    return value


def _answer_batch(batch: io.BufferedReader, answer_to: Callable[[str], Answer], as_json: bool) -> None:
    """Every line gets one answer, so that the output always lines up with the input."""
    failed = []
    for number, question in enumerate(_lines_of(batch), 1):
        try:
            answer = _answer_line(question, answer_to)
        except Exception as error:
            if isinstance(error, QAError) and not isinstance(error, QueryTimeoutError):
                raise  # A missing tenant or database would fail every line alike.
            failed.append(number)
            text = str(error) if isinstance(error, QAError) else unexpected(error)
            answer = Answer(question=question, status="not_understood", text=text)
        if not as_json:
            say(("\n" if number > 1 else "") + f"? {terminal_safe(answer.question)}")
        print_answer(answer, as_json)
    if failed:
        raise QAError(f"The question was stopped, or failed, on line {', '.join(map(str, failed))}.")


def _answer_line(question: str, answer_to: Callable[[str], Answer]) -> Answer:
    if len(question) > MAX_QUESTION_LENGTH:
        text = f"A question may have at most {MAX_QUESTION_LENGTH:,} characters."
        return Answer(question=question[:MAX_QUESTION_LENGTH], status="not_understood", text=text)
    if not question.strip():
        return Answer(question=question, status="not_understood", text="The question is blank.")
    return answer_to(question)


def _lines_of(batch: io.BufferedReader) -> Iterator[str]:
    """Yields each line as it arrives, in any line ending, holding no more of an overlong one than shows it to be so."""
    text = io.TextIOWrapper(batch, unicode_encoding_of(batch.peek(io.DEFAULT_BUFFER_SIZE)), errors="replace")
    while line := text.readline(MAX_QUESTION_LENGTH + 1):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = text.readline(io.DEFAULT_BUFFER_SIZE)
        yield line.removesuffix("\n").removeprefix("\ufeff")
    text.detach()
