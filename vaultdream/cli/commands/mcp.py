"""The `mcp` command."""

import sys
from pathlib import Path

import click

from vaultdream.cli.options import known_projects

FOLDER = click.Path(path_type=Path)


@click.command(epilog="Example: claude mcp add --scope user vaultdream -- vaultdream mcp")
@click.option("--vault", type=FOLDER, metavar="DIR", help="The Obsidian vault.")
@click.option("--memory", type=FOLDER, metavar="DIR", help="The agent's memory folder.")
@click.option("--project", metavar="NAME", shell_complete=known_projects, help="Serve only this project.")
def mcp(vault: Path | None, memory: Path | None, project: str | None) -> None:
    """Serve the archive to an agent, as MCP tools over stdio.

    The agent starts this itself, and `vaultdream connect` registers it with Claude Code.
    """
    from vaultdream.mcp_server import server
    from vaultdream.mcp_server.projects import Projects

    if sys.stdin.isatty():
        click.echo("Waiting for an MCP client on stdin. Ctrl-D ends it.", err=True)
    server(Projects(project, vault, memory)).run("stdio")
