"""The `schedule` command."""

from pathlib import Path
from typing import Any

import click

from vaultdream import settings
from vaultdream.background import status as reporting
from vaultdream.background.schedule import describe
from vaultdream.cli import terminal
from vaultdream.cli.options import fitting, naming_a_project
from vaultdream.cli.terminal import say
from vaultdream.model import Settings
from vaultdream.storage.state import State


@click.command(epilog="Example: vaultdream schedule on --at 03:00")
@click.argument("mode", required=False, type=click.Choice(["off", "auto", "on"]))
@click.option("--interval", metavar="3h", help="For on: the time between consolidations. By default 24h.")
@click.option("--at", metavar="03:00", help="For on: once a day, at this local time.")
@click.option("--reset", is_flag=True, help="Go back to the default, or with --project to the schedule of all.")
@naming_a_project
def schedule(vault: Path | None, memory: Path | None, project: str | None, as_json: bool, **wishes: Any) -> None:
    """Set when memory is consolidated, or show it.

    off: only when you ask. auto: after 24 hours and five sessions, or when the index is near its limit. on: by the
    clock. It holds for all projects, unless you give --project.
    """
    values, folder = _values(**wishes), settings.config_folder()
    name = fitting(project, vault, memory, needs_memory=False)[0].project if project is not None else None
    if values:
        from vaultdream.storage import settings_file

        try:
            settings_file.change(folder, name, values)
        except OSError as error:
            raise click.ClickException(
                f"{folder / settings.FILE} cannot be written: {error.strerror}. Nothing was changed."
            ) from error
    known = [] if name else sorted(State(settings.state_folder()).projects())
    shown = _schedule(name) | {
        "overridden": [_schedule(other) for other in known if settings.source(folder, other, "schedule") == "project"]
    }
    if as_json:
        from vaultdream.cli.output.background import Schedules

        terminal.print_json(Schedules.model_validate(shown))
        return
    for listed in (shown, *shown["overridden"]):
        own = ". It keeps this schedule of its own" if listed is not shown else ""
        say((f"{listed['project'] or 'All projects'}: ", "bold"), f"{listed['mode']}, {listed['schedule']}{own}.")
    machine = reporting.of_machine()
    if shown["mode"] != "off" and not (machine["watcher"]["running"] or machine["hooks"]["installed"]):
        say(
            ("Nothing keeps it yet: use `vaultdream connect`, `vaultdream watch` or `vaultdream sync --if-due`.", "dim")
        )


def _values(mode: str | None, interval: str | None, at: str | None, reset: bool) -> dict[str, str | None]:
    is_timed = interval is not None or at is not None
    if reset and (mode or is_timed):
        raise click.UsageError("--reset takes no mode, --interval or --at.")
    if is_timed and mode not in (None, "on"):
        raise click.UsageError("--interval and --at go with `schedule on`.")
    if interval is not None and at is not None:
        raise click.UsageError("Give --interval or --at, not both.")
    if interval is not None and not settings.interval(interval):
        raise click.BadParameter("it must be five minutes or more, as in 30m, 3h or 2d.", param_hint="--interval")
    if at is not None and not settings.TIME_OF_DAY.fullmatch(at):
        raise click.BadParameter("it must be a time of day, as in 03:00 or 22:30.", param_hint="--at")
    if reset:
        return dict.fromkeys(("schedule", "interval", "at"))
    if mode == "on" or is_timed:
        return {"schedule": "on", "interval": interval or Settings().interval, "at": at or ""}
    return {"schedule": mode} if mode else {}


def _schedule(project: str | None) -> dict[str, Any]:
    found = settings.load(settings.config_folder(), project or "")
    return {
        "project": project,
        "mode": found.schedule,
        "mode_source": settings.source(settings.config_folder(), project or "", "schedule"),
        "interval": found.interval,
        "at": found.at or None,
        "schedule": describe(found),
    }
