"""The archive as tools for an agent, over the Model Context Protocol."""

import functools
import threading
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from vaultdream.errors import VaultdreamError
from vaultdream.mcp_server.projects import Projects
from vaultdream.mcp_server.tools import Tools

INSTRUCTIONS = (
    "vaultdream keeps what has left your memory folder: finished work, past decisions and earlier versions of notes. "
    "Use `search` before you debug something that may have happened before, or when asked why or when something was "
    "done. Use `read` for the story behind a status line, which has an id like vd-3fa9c1d2e07b."
)
LOOKS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
# Without this, Claude Code puts a long result into a file, and the model sees only its start.
WHOLE_BATCH = {"anthropic/maxResultSizeChars": 500_000}
ONE_AT_A_TIME = threading.Lock()  # Agents call tools in parallel, and two searches would rebuild one index.


def server(projects: Projects) -> MCPServer:
    served = MCPServer("vaultdream", instructions=INSTRUCTIONS, version=version("vaultdream"), log_level="WARNING")
    tools = Tools(projects)
    looking: list[Callable[..., str]] = [tools.search, tools.read, tools.lineage, tools.history]
    adding: list[Callable[..., str]] = [tools.checkout, tools.commit]
    for tool in looking + adding:
        served.add_tool(
            _telling_errors(tool),
            description=" ".join((tool.__doc__ or "").split()),
            annotations=LOOKS if tool in looking else ADDS,
            meta=WHOLE_BATCH if tool == tools.checkout else None,
            structured_output=False,  # It would say everything twice.
        )
    return served


def _telling_errors(tool: Callable[..., str]) -> Callable[..., str]:
    @functools.wraps(tool)
    def call(**arguments: Any) -> str:
        try:
            with ONE_AT_A_TIME:
                return tool(**arguments)
        except VaultdreamError as error:
            raise ToolError(str(error)) from None

    return call
