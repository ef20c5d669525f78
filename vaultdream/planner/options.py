"""How one sync is to go."""

from collections.abc import Collection
from typing import NamedTuple

from vaultdream.model import Verdicts
from vaultdream.passes.registry import NAMES


class Options(NamedTuple):
    passes: Collection[str] = NAMES
    adopt: bool = False  # Take the project over from another machine or folder.
    redo: bool = False  # Do again what was undone or restored.
    from_git: bool = False  # Archive what past commits deleted.
    commit: bool | None = None
    explicit: bool = True  # The user asked for it, so the day's rewordings are logged at once.
    verdicts: Verdicts = Verdicts()  # Beside those on the Review page.
