"""Add --project to the commands that a message suggests, so that they work as they are typed."""

import re

from vaultdream import ids, settings
from vaultdream.errors import VaultdreamError
from vaultdream.language import shell
from vaultdream.storage.state import State

ON_ONE_PROJECT = (
    r"`(vaultdream (?:diff|undo|review|restore|forget|history|lineage|promote|reflect|verify --repair"
    r"|sync --redo|sync --adopt)\b[^`]*)`"
)
NAMES_ITS_PROJECT = rf"--project| (?:{ids.ENTRY.pattern}|{ids.CYCLE.pattern})$"


def naming(project: str, text: str) -> str:
    """Return one of vaultdream's own messages, with --project in its commands if there are several projects."""
    if "`vaultdream " not in text or not _is_one_of_several(project):
        return text
    option = f"--project {shell.quote(project)}"
    return re.sub(
        ON_ONE_PROJECT, lambda hint: hint[0] if re.search(NAMES_ITS_PROJECT, hint[1]) else f"`{hint[1]} {option}`", text
    )


def _is_one_of_several(project: str) -> bool:
    try:
        known = State(settings.state_folder()).projects()
    except VaultdreamError:
        return False
    return project in known and len(known) > 1
