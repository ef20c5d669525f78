"""Print how each project and this machine stand, for `status`."""

from datetime import datetime, timedelta
from typing import Any

from vaultdream import settings
from vaultdream.background.schedule import span
from vaultdream.cli import hints, terminal
from vaultdream.cli.terminal import Part, say
from vaultdream.language.words import count, shorten

Found = dict[str, Any]

SOURCES = {"project": "set for this project", "global": "set for all projects", "default": "the default"}
COUNTS = (
    ("seen", "note mirrored", "notes mirrored"),
    ("changed", "note changed", "notes changed"),
    ("entries", "entry logged", "entries logged"),
    ("reflections", "reflection", "reflections"),
)
FEW = 3


def show(projects: list[Found], machine: Found) -> None:
    for project in projects:
        say((project["name"], "bold"), (f"  {project['memory']}", "dim"))
        if project["problem"]:
            _row("Problem", (project["problem"], "red"))
        if project["mode"]:
            _show_project(project)
        say()
    watcher, hooks = machine["watcher"], machine["hooks"]
    unwatched = ", ".join(project["name"] for project in projects if not project["watched"])
    gaps = f", but not on {unwatched}" if unwatched else ""
    running = f"running (process {watcher['pid']}){gaps}"
    rows = {"Watcher": running if watcher["running"] else "not running. `vaultdream watch` starts it"}
    installed = "in place, through the plugin" if hooks["through"] == "plugin" else "in place"
    fired = f"; last fired {_ago(hooks['last_fired'], datetime.now().astimezone())}" if hooks["last_fired"] else ""
    absent = f"not in your user settings{fired}" if fired else "not in place. `vaultdream connect` installs them"
    rows["Hooks"] = installed + fired if hooks["installed"] else absent
    if machine["log"]:
        rows["Log"] = str(machine["log"])
    terminal.table([[(f"{label:9}", "bold")], [text]] for label, text in rows.items())


def show_cycles(projects: list[Found]) -> None:
    for project in projects:
        say((f"{project['name']}: ", "bold"), project["problem"] or count(project["cycles_in_all"], "cycle"))
        terminal.table(_cycle_row(cycle) for cycle in project["cycles"])
        if older := project["cycles_in_all"] - len(project["cycles"]):
            say((f"  and {older} older; --limit 0 lists them all.", "dim"))
    if any(project["cycles"] for project in projects):
        say(("`vaultdream diff CYCLE` shows one.", "dim"))


def _cycle_row(cycle: Found) -> list[list[Part]]:
    when = f"{datetime.fromisoformat(cycle['time']).astimezone():%Y-%m-%d %H:%M}"
    undone = ", since undone" if cycle["undone"] else ""
    unfinished = "" if cycle["finished"] else ", cut short"
    return [[f"  {when} ", (cycle["id"], "cyan"), " "], [f"{cycle['kind']}: {_counts(cycle)}{undone}{unfinished}"]]


def _show_project(project: Found) -> None:
    now, cycle = settings.now(), project["last_cycle"]
    _row("Schedule", f"{project['mode']} ({SOURCES[project['mode_source']]}): {project['schedule']}")
    _row("Last cycle", f"{_ago(cycle['time'], now)}: {_counts(cycle)} ({cycle['id']})" if cycle else "none yet")
    _row("Consolidated", _ago(project["last_consolidation"], now) if project["last_consolidation"] else "never")
    if setback := project["setback"]:
        label, colour = ("Failed", "red") if setback["outcome"] == "failed" else ("Put off", "yellow")
        reason = hints.naming(project["name"], setback["reason"])
        _row(label, f"{_ago(setback['time'], now)}, in the background: ", (reason, colour))
    if project["due"]:
        in_use = ". The agent is at work" if project["in_use"] else ""
        _row("Next", ("due", "yellow"), f": {project['due_because']}", in_use)
    else:
        _row("Next", f"waits for {project['waits_for']}")
    if content := project["content"]:
        fits = ("It loads whole.", "green") if content["loads"] else ("It does not load whole.", "red")
        _row("MEMORY.md", f"{content['characters']:,} of {content['budget']:,} characters. ", fits)
    else:
        _show_index(project["index"])
    if project["proposals"]:
        how = hints.naming(project["name"], "`vaultdream review`, or the Review page")
        _row("Review", f"{count(project['proposals'], 'proposal')}: {how}")


def _show_index(index: Found | None) -> None:
    if not index:
        _row("Index", "there is no MEMORY.md that can be read")
        return
    size, lost = f"{count(index['lines'], 'line')}, {index['units']:,} characters. ", index["cut_off"]
    if index["loads"]:
        near = index["near_limit"]
        _row(
            "Index",
            size,
            ("It loads whole, but is near its limit.", "yellow") if near else ("It loads whole.", "green"),
        )
        return
    _row("Index", size, (f"The agent does not see its last {count(len(lost), 'line')}:", "red"))
    for line in lost[:FEW]:
        _row("", shorten(line, 62))
    if len(lost) > FEW:
        _row("", (f"and {len(lost) - FEW} more", "dim"))


def _counts(cycle: Found) -> str:
    return ", ".join(count(cycle[key], *nouns) for key, *nouns in COUNTS if cycle.get(key)) or "no note changed"


def _ago(time: str, now: datetime) -> str:
    passed = now - datetime.fromisoformat(time).astimezone()
    return f"{span(passed)} ago" if passed >= timedelta(minutes=1) else "just now"


def _row(label: str, *parts: Part) -> None:
    terminal.row(label, *parts, width=13)
