"""The process in which unasked cycles run. With no argument it serves the hooks; with one, a job of the watcher's."""

import sys
import traceback
from collections.abc import Collection
from pathlib import Path

from vaultdream import settings
from vaultdream.background import hook
from vaultdream.background.outcome import Outcome, summarise
from vaultdream.background.status import ProjectStatus
from vaultdream.cycle import sync
from vaultdream.errors import VaultdreamError
from vaultdream.passes import registry
from vaultdream.passes.registry import CAPTURE
from vaultdream.planner.options import Options
from vaultdream.reflect import background_run
from vaultdream.storage.background import Background
from vaultdream.storage.lock import attempt
from vaultdream.storage.state import State, Target


def cycle(target: Target, due: str = "") -> Outcome:
    """Run a capture, or a consolidation if given the reason that one is `due`. A failure is an outcome too."""
    try:
        report = sync.run(target, Options(registry.NAMES if due else CAPTURE, explicit=False))
        if not report.deferred:
            background_run.start(target)
        return summarise(report, due)
    except (VaultdreamError, OSError) as error:
        return Outcome(f"failed. {error}", failed=True)
    except Exception as error:
        traceback.print_exc()
        return Outcome(f"failed with {type(error).__name__}, a fault in vaultdream: please report it.", failed=True)


def serve_hooks() -> None:
    state = State(settings.state_folder())
    files = Background(state.folder)
    while files.asked():
        with attempt(files.worker) as is_ours:
            if not is_ours:
                return
            askers = [name.removeprefix(hook.DUE) for name in files.take_requests() if name.startswith(hook.DUE)]
            for target in state.projects().values():
                if line := cycle(target, _due(target, askers) if askers else "").line:
                    files.note(f"{target.project}: {line}")


def _due(target: Target, askers: Collection[str]) -> str:
    try:
        status = ProjectStatus(target)
        return status.decision.why if status.decision.due and not status.is_in_use(but=askers) else ""
    except (VaultdreamError, OSError):
        return ""  # The capture meets the same fault, and logs it.


def main(arguments: list[str]) -> None:
    if arguments:
        project, vault, memory, due = arguments
        print(cycle(Target(project, Path(vault), Path(memory)), due).to_json())
    else:
        serve_hooks()


if __name__ == "__main__":
    main(sys.argv[1:])
