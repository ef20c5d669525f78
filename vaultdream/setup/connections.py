"""The parts that `connect` installs and removes."""

from vaultdream import settings
from vaultdream.setup import claude_code, program, service
from vaultdream.setup.steps import Step, file_errors
from vaultdream.storage.state import State

PLANS = {
    "hooks": claude_code.hooks,
    "permission": claude_code.permission,
    "mcp": claude_code.mcp,
    "service": service.step,
}


def plan(part: str, remove: bool) -> Step:
    """Nothing is written, and nothing is run."""
    with file_errors():
        return PLANS[part](remove)


def usual(remove: bool) -> list[str]:
    """The hooks do without the service, so it is installed only by name."""
    state = State(settings.state_folder())
    has_vault = bool(state.projects() or state.default_vault())
    return list(PLANS) if remove else ["hooks", *["permission"] * has_vault, "mcp"]


def cautions() -> list[str]:
    """What would keep a new connection from working."""
    found = []
    if not State(settings.state_folder()).projects():
        found.append("No project is set up yet, so there is nothing to sync. `vaultdream init` finds yours.")
    if program.is_temporary():
        found.append(
            f"{program.command()[0]} lies in a cache that may be cleared. "
            "Install vaultdream with `uv tool install` or `pipx install`, and connect again."
        )
    return found
