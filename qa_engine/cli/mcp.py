"""qa mcp."""

import click

from qa_engine.cli.common import tenant_option


@click.command()
@tenant_option
@click.option("--agent", metavar="NAME", help="Who writes. Default: $QA_AGENT, else the client's own name.")
@click.option(
    "--session",
    metavar="ID",
    help="The session. Default: $QA_SESSION, else that of the client's hooks, else a new one.",
)
@click.option("--read-only", is_flag=True, help="Offer no tool that writes or runs a check.")
def mcp(tenant: str | None, agent: str | None, session: str | None, read_only: bool) -> None:
    """Serve MCP on standard input and output.

    The tenant is fixed when the server starts. For MCP over HTTP, run `qa serve` and use /mcp.
    """
    from qa_engine.agents.mcp_server import serve_stdio

    serve_stdio(tenant, agent=agent, session=session, read_only=read_only)
