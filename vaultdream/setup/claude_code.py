"""What `connect` puts in Claude Code's settings, and takes out again."""

import re
import shlex
import sys
from collections.abc import Collection, Mapping
from pathlib import Path, PurePath
from typing import Any

from vaultdream import settings
from vaultdream.agents import claude
from vaultdream.errors import VaultdreamError
from vaultdream.setup import program
from vaultdream.setup.document import Document
from vaultdream.setup.steps import Rewrite, Step
from vaultdream.storage import connections, disk, listing, settings_file
from vaultdream.storage.state import State
from vaultdream.vault.folder import Vault

EVENTS = ("SessionStart", "Stop", "SessionEnd")
HOOK_SECONDS = 10
# Once vaultdream is uninstalled, the shell would complain in every session.
QUIETLY = " 2>/dev/null || true"
# Windows may have no POSIX shell, so there the client starts the program itself. The last argument marks it as ours.
HAS_SHELL, BY_CONNECT = sys.platform != "win32", "--by-connect"
SERVER, PLUGIN_SERVER = "vaultdream", "plugin_vaultdream_vaultdream"
READING_TOOLS = ("search", "read", "lineage", "history")
PLUGIN_STAYS = "The vaultdream plugin is still on. `claude plugin uninstall vaultdream` removes it."


def hooks(remove: bool) -> Step:
    document, by_plugin = Document(claude.settings_file()), claude.has_plugin()
    handler = None if remove or by_plugin else hook_handler(program.command(), program.environment())
    for event in EVENTS:
        groups = document.at(list, "hooks", event)
        if [_call(each) for group in groups for each in _added(group)] != [_call(handler or {})]:
            groups[:] = [kept for group in groups for kept in _without_added(group)]
            if handler:
                groups.append({"hooks": [handler]})
    remarks = [PLUGIN_STAYS if remove else "The vaultdream plugin brings the hooks."] * by_plugin
    if document.root.get("disableAllHooks") and not remove:
        remarks.append(f'No hook runs while "disableAllHooks" is set in {document.path}.')
    rewrite, receipts = document.close()
    purpose = "copy memory after each turn, and prune it when due as a session starts or ends"
    return Step("hooks", purpose, [rewrite], receipts=receipts, remarks=remarks)


def permission(remove: bool) -> Step:
    document, rules = Document(claude.settings_file()), [read_rule(folder) for folder in _archives()]
    if not (rules or remove):
        raise VaultdreamError("There is no vault yet that the agent could read. Run `vaultdream init` first.")
    allowed = _allow(document, "permission", rules, remove)
    rewrite, receipts = document.close()
    purpose = "let the agent read vaultdream's folder in the vault, and no other, without asking"
    return Step("permission", purpose, [rewrite], receipts=receipts | allowed)


def mcp(remove: bool) -> Step:
    account, document, by_plugin = (
        Document(claude.account_file()),
        Document(claude.settings_file()),
        claude.has_plugin(),
    )
    servers = account.at(dict, "mcpServers")
    if remove or by_plugin:
        servers.pop(SERVER, None)
    else:
        servers[SERVER] = _server(claude.table(servers.get(SERVER)))
    tools = [f"mcp__{PLUGIN_SERVER if by_plugin else SERVER}__{tool}" for tool in READING_TOOLS]
    allowed = _allow(document, "mcp", tools, remove)
    (registered, one), (permitted, other) = account.close(), document.close()
    return Step(
        "mcp",
        "give the agent tools to search the archive, and one line in its index that says so",
        [registered, permitted, *_signpost(remove)],
        receipts=one | other | allowed,
        remarks=[PLUGIN_STAYS if remove else "The vaultdream plugin brings the MCP server."] * by_plugin,
    )


def hook_handler(command: list[str], environment: Mapping[str, str]) -> dict[str, Any]:
    """Return a hook as the client's settings hold it. With no shell to set the variables, they go as arguments."""
    call: dict[str, Any]
    if HAS_SHELL:
        variables = [f"{name}={shlex.quote(value)}" for name, value in environment.items()]
        call = {"command": " ".join((*variables, shlex.join([*command, "hook"]))) + QUIETLY}
    else:
        variables = [f"{name}={value}" for name, value in environment.items()]
        call = {"command": command[0], "args": [*command[1:], "hook", *variables, BY_CONNECT]}
    return {"type": "command", **call, "timeout": HOOK_SECONDS}


def read_rule(folder: PurePath) -> str:
    """A pattern as in .gitignore. Two slashes start an absolute path, and `C:\\` is written `/c/`."""
    path = re.sub(r"^([A-Za-z]):", lambda drive: f"/{drive[1].lower()}", folder.as_posix())
    return "Read(/" + re.sub(r"[\\*?\[\]]", r"\\\g<0>", path) + "/**)"


def _archives() -> list[Path]:
    state, folder = State(settings.state_folder()), settings.config_folder()
    places = [(each.vault, each.project) for each in state.projects().values()]
    places += [(vault, "") for vault in [state.default_vault()] if vault]
    return sorted({_archive(vault, settings.load(folder, project).folder, project) for vault, project in places})


def _archive(vault: Path, folder_name: str, project: str) -> Path:
    """Return the folder that has a project's pages now, which the user may have moved in Obsidian."""
    if not project or (vault / folder_name / project).is_dir() or not vault.is_dir():
        return listing.as_listed(vault, folder_name)
    found = Vault(vault, folder_name, project)
    # A project that was moved by itself lies among the user's own pages, which the agent is not to read.
    return found.home if found.folder.parent == found.home != vault else found.folder


def _allow(document: Document, part: str, rules: Collection[str], remove: bool) -> dict[str, list[str]]:
    """A rule that the user had already is theirs, and stays. With the receipt lost, all of `rules` count as ours."""
    allowed, receipt = document.at(list, "permissions", "allow"), f"{part} in {document.path}"
    ours = connections.load(settings.state_folder()).get(receipt, list(rules) if remove else [])
    wanted = () if remove else rules
    missing = [rule for rule in wanted if rule not in allowed]
    allowed[:] = [rule for rule in allowed if rule in wanted or rule not in ours] + missing
    return {receipt: [rule for rule in wanted if rule in ours or rule in missing]}


def _server(old: dict[str, Any]) -> dict[str, Any]:
    """Variables that the user added stay."""
    command, *args = program.command()
    own = {name: value for name, value in claude.table(old.get("env")).items() if name not in settings.FOLDER_VARIABLES}
    return old | {"type": "stdio", "command": command, "args": [*args, "mcp"], "env": own | program.environment()}


def _signpost(remove: bool) -> list[Rewrite]:
    folder = settings.config_folder()
    if settings.load(folder, "").signpost != remove:
        return []
    path, after = folder / settings.FILE, settings_file.changed(folder, None, {"signpost": None if remove else True})
    return [Rewrite(path, disk.read(path), after, is_ours=True, shown_as=settings_file.current(folder))]


def _added(group: Any) -> list[dict[str, Any]]:
    """The handlers that `connect` wrote. One that the user wrote by hand is theirs."""
    handlers = claude.items(claude.table(group).get("hooks"))
    return [
        each for each in handlers if claude.is_our_hook(each) and str(_call(each)[-1]).endswith((QUIETLY, BY_CONNECT))
    ]


def _call(handler: dict[str, Any]) -> list[Any]:
    return [handler.get("command"), *claude.items(handler.get("args"))]


def _without_added(group: Any) -> list[Any]:
    if not (added := _added(group)):
        return [group]
    others = [each for each in group["hooks"] if each not in added]
    return [group | {"hooks": others}] if others else []
