"""The way into a sync. It imports little, so that a sync with nothing to do is soon over."""

from typing import TYPE_CHECKING

from vaultdream.model import Options, Progress, silent
from vaultdream.storage.state import Target

if TYPE_CHECKING:
    from vaultdream.cycle.report import Report


def run(target: Target, options: Options, dry_run: bool = False, progress: Progress = silent) -> "Report":
    from vaultdream.cycle import sync
    from vaultdream.cycle.project import Project

    return (sync.preview if dry_run else sync.sync)(Project(target, progress), options)
