"""A backlog starts the user's model in the background: seldom, briefly, and once at a time on this machine.

`start` follows every sync, so it imports little. All else happens in the process that it starts.
"""

import os
import sys
from datetime import timedelta
from pathlib import Path

from vaultdream import settings
from vaultdream.errors import VaultdreamError
from vaultdream.storage.background import Background
from vaultdream.storage.cooldown import Cooldown
from vaultdream.storage.lock import attempt
from vaultdream.storage.state import State, Target

COOLDOWN = timedelta(minutes=30)
AFTER_REFUSALS = timedelta(hours=6)  # The same batches come first next time, and each try costs tokens.
MOST_BATCHES = 3
FEWEST_ITEMS, FEWEST_CHARACTERS = 5, 4_000  # Less than either is not worth a call of its own.
LOCK = "reflect.lock"


def start(target: Target) -> bool:
    """Returns at once, with whether it started a run. A failure goes to the log, and never fails the sync."""
    state = State(settings.state_folder())
    try:
        chosen, now = settings.load(settings.config_folder(), target.project), settings.now()
        if not (chosen.runner and chosen.auto_reflect) or os.environ.get("VAULTDREAM_CHILD"):
            return False
        target = Target(target.project, target.vault.resolve(), target.memory.resolve())
        cooldown = Cooldown(state.of(target))
        with attempt(cooldown.lock) as is_ours:
            if not (is_ours and cooldown.is_over(now)):
                return False
            cooldown.begin(now, COOLDOWN)  # Now and not at the end, or every sync meanwhile would start one more.
        _detach(target, Background(state.folder))
    except (VaultdreamError, OSError) as error:
        Background(state.folder).note(f"{target.project}: reflect was not started. {error}")
        return False
    return True


def _detach(target: Target, files: Background) -> None:
    import threading

    from vaultdream.storage.processes import detach

    process = detach(files, "vaultdream.reflect.background_run", *map(str, target))
    threading.Thread(target=process.wait, daemon=True).start()  # A caller that lives on is left with no zombie.


def work(target: Target) -> None:
    """What the detached process does."""
    state = State(settings.state_folder())
    try:
        lines = _reflect(target, state)
    except (VaultdreamError, OSError) as error:
        lines = [f"failed. {error}"]
    for line in lines:
        Background(state.folder).note(f"{target.project}: reflect {' '.join(line.split())}")


def _reflect(target: Target, state: State) -> list[str]:
    from vaultdream.cycle.project import Project
    from vaultdream.language.words import count
    from vaultdream.reflect import batches, model_run

    # Before the lock, so that a project with no backlog never costs another its turn.
    project = Project(target)
    # A runner that was set up before `dream` may know only the older contracts, so those go on, and go first.
    chosen = (*batches.EDITING, *batches.REFLECTING)
    waiting = model_run.waiting(
        project, chosen if project.settings.dream_edits else (*model_run.tasks_for(), *batches.EDITING)
    )
    tasks = dict.fromkeys(
        each.task
        for each in waiting
        if len(each.items) >= FEWEST_ITEMS or sum(len(item.text) for item in each.items) >= FEWEST_CHARACTERS
    )
    if not tasks:
        return []
    with attempt(Background(state.folder).folder / LOCK) as is_ours:
        if not is_ours:
            return []
        report = model_run.run(target, list(tasks), model_run.Limits(batches=MOST_BATCHES))
    if report.given_up or (report.error and report.tokens):
        Cooldown(state.of(target)).begin(settings.now(), AFTER_REFUSALS)
    lines = [f"gave up on a {each.task} batch. {each.refused}" for each in report.given_up]
    if committed := sum(each.ids is not None for each in report.batches):
        tokens = f"{'about ' if report.estimated else ''}{report.tokens:,} tokens"
        lines.append(f"committed {count(committed, 'batch', 'batches')} with {report.runner}, for {tokens}.")
    if report.error:
        lines.append(f"failed. {report.error}")
    return lines


if __name__ == "__main__":
    work(Target(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])))
