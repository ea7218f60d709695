import click


@click.command()
def mcp() -> None:
    """Serve memory, notes and past sessions to an agent, over MCP on standard input and
    output.

    A client starts this for you, once it is registered.

    \b
    Example:
      memrato init --mcp
    """
    from memrato.mcp import server  # Imported late: `mcp --help` should not wait.

    server.serve()
