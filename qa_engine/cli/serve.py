"""`qa serve`, and the commands for whoever operates it: `qa token` and `qa unanswered`."""

from contextlib import suppress

import click

from qa_engine.cli.common import counted, json_option, print_json, say, tenant_option
from qa_engine.errors import DatabaseUnavailableError, InputError
from qa_engine.graph.database import tenant_name
from qa_engine.graph.state.tokens import MAX_UNANSWERED, Tokens, UnansweredReport
from qa_engine.http.settings import DEFAULT_RATE_LIMIT, Settings
from qa_engine.operations import local_call
from qa_engine.terminal import terminal_safe

_MAX_TOKEN_NAME = 200


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Beyond loopback, every caller needs a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free port.")
@tenant_option
@click.option("--workers", type=click.IntRange(1, 256), default=1, show_default=True, help="Serving processes.")
@click.option(
    "--rate-limit",
    type=click.IntRange(0, 10**9),
    default=DEFAULT_RATE_LIMIT,
    show_default=True,
    help="Requests a minute for each token, in each worker. 0 for no limit.",
)
@click.option("--record-unanswered", is_flag=True, help="Keep the questions not understood, for `qa unanswered`.")
@click.option(
    "--log-level", type=click.Choice(["debug", "info", "warning", "error"]), default="info", show_default=True
)
def serve(
    host: str, port: int, tenant: str | None, workers: int, rate_limit: int, record_unanswered: bool, log_level: str
) -> None:
    """Serve the web page, the HTTP API and MCP."""
    import ipaddress
    import logging.config

    from qa_engine.http import server
    from qa_engine.http.logs import logger, logging_config

    if tenant is not None:
        tenant = tenant_name(tenant)
    with server.listen(host, port) as listener:
        logging.config.dictConfig(logging_config(log_level))
        address, port = listener.getsockname()[:2]
        beyond_loopback = not ipaddress.ip_address(address).is_loopback
        database = local_call().database
        try:
            database.ping()
            if beyond_loopback and not Tokens(database).all():
                logger.warning("listening beyond loopback with no tokens; run `qa token create --tenant NAME`")
        except DatabaseUnavailableError as error:
            logger.warning("database away; answering 503 until it is back", extra={"fields": {"cause": str(error)}})
        database.close()
        say(f"Serving on http://{f'[{address}]' if ':' in address else address}:{port}")
        settings = Settings(tenant, beyond_loopback, rate_limit, record_unanswered)
        with suppress(KeyboardInterrupt):
            server.run(listener, settings, workers=workers, log_level=log_level)


@click.group()
def token() -> None:
    """Create, list and revoke the bearer tokens for HTTP."""


@token.command("create")
@click.option("--tenant", metavar="NAME", required=True, envvar="QA_TENANT", help="The one tenant that it opens.")
@click.option("--read-only", is_flag=True, help="It may ask and read, but not write.")
@click.option("--name", default="", help="Who or what it is for, shown by `qa token list`.")
def create_token(tenant: str, read_only: bool, name: str) -> None:
    """Print a new token. From now on every HTTP caller needs one."""
    tenant = tenant_name(tenant)
    if len(name) > _MAX_TOKEN_NAME or (name and not name.isprintable()):
        raise InputError(f"--name must be one line of at most {_MAX_TOKEN_NAME} characters.")
    database = local_call().database
    click.echo(Tokens(database).create(tenant, read_only=read_only, name=name))
    if tenant not in database.tenant_names():
        say(f"Note: the tenant {tenant!r} holds nothing yet.", err=True)


@token.command("list")
@click.option("--tenant", metavar="NAME", help="Only this tenant's tokens.")
@json_option
def list_tokens(tenant: str | None, as_json: bool) -> None:
    """List the tokens. Their secrets are not stored, and cannot be shown."""
    tokens = Tokens(local_call().database)
    records = [record for record in tokens.all() if tenant in (None, record.tenant)]
    if as_json:
        print_json({"required": tokens.required(), "tokens": records})
        return
    width = max((len(record.tenant) for record in records), default=0)
    for record in records:
        access = "read-only " if record.read_only else "read-write"
        say(f"{record.id}  {record.tenant:{width}}  {access}  {record.created}  {record.name}".rstrip())
    if not records:
        say("No tokens.")


@token.command("revoke")
@click.argument("id_or_secret", metavar="ID|TOKEN")
def revoke_token(id_or_secret: str) -> None:
    """Revoke a token at once, by its id or by the token itself."""
    tokens = Tokens(local_call().database)
    revoked = tokens.revoke(id_or_secret.strip())
    say(f"Revoked {revoked.id}, for the tenant {revoked.tenant!r}.")
    if not tokens.all():
        say("That was the last one, and HTTP still needs a token. `qa token clear` opens it on loopback again.")


@token.command("clear")
@click.confirmation_option(prompt="Revoke every token, and let anyone on this machine use HTTP without one?")
def clear_tokens() -> None:
    """Revoke every token, and stop requiring one on loopback."""
    revoked = Tokens(local_call().database).clear()
    say(f"Revoked {counted(len(revoked), 'token')}. No tokens remain, and none is needed on loopback.")


@click.command()
@tenant_option
@click.option("--clear", is_flag=True, help="Erase the report.")
@json_option
def unanswered(tenant: str | None, clear: bool, as_json: bool) -> None:
    """List the questions that the server did not understand, most asked first."""
    database = local_call().database
    name = database.tenant(tenant).name
    report = UnansweredReport(database, name)
    erased = len(report.most_asked()) if clear else 0
    if clear:
        report.clear()
    entries = report.most_asked()
    if as_json:
        print_json({"tenant": name, "questions": entries})
        return
    for entry in entries:
        say(f"{entry.count:>6,}  {terminal_safe(entry.question)}\n        {terminal_safe(entry.reason)}")
    if len(entries) >= MAX_UNANSWERED:
        say(f"The report is full at {MAX_UNANSWERED:,} questions and takes no new ones. --clear empties it.")
    if clear:
        say(f"Erased. It held {counted(erased, 'question')}.")
    elif not entries:
        say("Nothing is recorded. The server records with `qa serve --record-unanswered`.")
