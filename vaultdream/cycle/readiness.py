"""What has to hold before a command may read or change a project. Each check raises with the cause and a remedy."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from vaultdream.agents import folder
from vaultdream.cycle.project import Project
from vaultdream.errors import Deferred, VaultdreamError
from vaultdream.language import shell
from vaultdream.notes import file_names
from vaultdream.notes.identity import page_title
from vaultdream.storage import listing
from vaultdream.vault.folder import is_vault, require_vault

if TYPE_CHECKING:
    from vaultdream.cycle.session import Session


def require_ready(session: "Session", adopting: bool = False) -> None:
    """Raise for whatever keeps a sync from starting. `verify` makes the same checks."""
    require_fit_name(session)
    require_memory(session)
    require_writable(session)
    if not adopting:
        require_owner(session)
    require_calm(session)


def require_vault_in_place(session: "Session") -> None:
    """Raise if the vault has gone since the command began. A drive can be unmounted at any moment."""
    if not is_vault(session.project.target.vault):
        raise VaultdreamError(
            f"The vault {session.project.target.vault} has been moved or unmounted, so the cycle stopped. "
            "Nothing is lost. Bring it back and run `vaultdream sync`, which finishes whatever was begun."
        )


def require_fit_name(session: "Session") -> None:
    """Raise if a new project has a name that would not work on macOS or Windows, to which a vault may be synced."""
    if not (session.record.cycles or session.vault.other_chains or session.vault.unavailable):
        _require_no_namesake(session)
        if not session.journal.files():
            require_unreserved(session.name)
            for part in Path(session.settings.folder).parts:
                require_unreserved(part, "`folder` in the settings")


def _require_no_namesake(session: "Session") -> None:
    if other := session.vault.namesake():
        raise VaultdreamError(
            f"{session.project.target.vault} has a project called {other}, and a name that differs only in case is "
            f"the same one. Nothing was changed. Give --project {shell.quote(other)}, or choose another name."
        )


def require_access(session: "Session") -> None:
    """Raise if the system keeps a part of the project's history from us."""
    for path, why in session.vault.refused_gaps.items():
        raise VaultdreamError(f"{path} is not available: {why}.")


def require_history(session: "Session") -> None:
    require_access(session)
    if not session.record.cycles:
        _require_no_namesake(session)
        raise VaultdreamError(
            f"{session.project.target.vault} has no record of a project called {session.name}. "
            "Check --project, or run `vaultdream sync` first."
        )


def require_owner(session: "Session") -> None:
    if session.record.cycles:
        is_anothers = session.record.cycles[-1].owner != session.owner
    else:  # The pages of a further machine may have arrived before those of the first.
        is_anothers = bool(session.vault.other_chains) and not (session.vault.chain or session.journal.files())
    if is_anothers:
        raise VaultdreamError(
            f"The project {session.name} in {session.project.target.vault} belongs to another machine or memory "
            "folder. Nothing was changed. "
            "Share it with `vaultdream join`, "
            f"give this one a name of its own (--project {session.name}-2), or take the project over with "
            "`vaultdream sync --adopt`."
        )


def require_memory(session: "Session") -> None:
    listing.require_open(session.memory)
    if not session.memory.is_dir():
        advice = f"Check --memory. {advice_on_lost_notes(session)}" if session.record.present else "Check --memory."
        raise VaultdreamError(
            f"The memory folder {session.memory} {'is not a folder' if session.memory.exists() else 'does not exist'}. "
            f"Nothing was changed. {advice}"
        )
    if (
        session.memory == session.project.target.vault
        or session.memory.is_relative_to(listing.real(session.vault.folder))
        or session.memory == listing.real(session.vault.home)
    ):
        raise VaultdreamError(
            f"{session.memory} is the vault, or vaultdream's folder in it. Nothing was changed. "
            "Give the agent's own folder as --memory."
        )
    if folder.would_read(session.memory, session.project.target.vault):
        raise VaultdreamError(
            f"The vault {session.project.target.vault} lies inside the memory folder {session.memory}, so your own "
            "pages would be pruned as the agent's notes. Nothing was changed. "
            "Move the vault out, or check --memory."
        )


def advice_on_lost_notes(session: "Session") -> str:
    return (
        "If Claude Code's cloud memory was turned on, it has set the notes aside and no longer reads this folder: "
        f"`vaultdream init --remove {shell.quote(session.name)}` stops syncing it, and the vault keeps its history. "
        "If the notes are lost, `vaultdream restore --all` rebuilds them from the vault."
    )


def require_writable(session: "Session") -> None:
    for path in (session.memory, session.vault.folder):
        nearest = next(place for place in (path, *path.parents) if os.path.lexists(place))
        listing.require_open(nearest)
        if not nearest.exists():
            cause = f"is a link to {listing.real(nearest)}, which is missing. Mount that"
        elif not nearest.is_dir():
            cause = "is a file where a folder is needed. Move it"
        elif not os.access(nearest, os.W_OK | os.X_OK):
            cause = "cannot be written to. Check its permissions"
        else:
            continue
        raise VaultdreamError(f"{nearest} {cause}, and run the command again. Nothing was changed.")


def require_whole_vault(session: "Session") -> None:
    for path, why in session.vault.gaps.items():
        raise Deferred(f"{path} is not available: {why}.")


def require_calm(session: "Session") -> None:
    """Put the cycle off if the history is not all here, or someone else is rewriting the notes."""
    require_whole_vault(session)
    if pid := folder.dreamer(session.memory):
        raise Deferred(f"The agent's own clean-up is running in {session.memory} (process {pid}).")
    if session.git.busy:
        raise Deferred(f"git is in the middle of a {session.git.busy} in {session.memory}.")


def require_unreserved(name: str, what: str = "project name") -> None:
    if file_names.is_reserved(name):
        raise VaultdreamError(
            f'Windows allows no folder called "{name}", so the vault could not be used there. Nothing was changed. '
            f"Choose another {what}."
        )


def require_usable(project: Project) -> None:
    name = project.name
    if name.endswith("."):
        require_unreserved(name)
    if not name or page_title(name) != name or not name.isprintable() or len(name.encode()) > 60:
        raise VaultdreamError(
            f'"{name}" cannot be part of a page name. '
            "Choose a short project name of letters, digits, spaces and dashes."
        )
    require_vault(project.target.vault)
