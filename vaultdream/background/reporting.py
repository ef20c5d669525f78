"""What `status` reports, as plain values."""

from datetime import datetime
from typing import Any

from vaultdream import settings
from vaultdream.agents import claude
from vaultdream.background import schedule
from vaultdream.background.standing import Standing
from vaultdream.errors import VaultdreamError
from vaultdream.model import Form, Lines, Settings
from vaultdream.storage.background import Background
from vaultdream.storage.last_sync import Setback
from vaultdream.storage.state import Target
from vaultdream.text import budget


def of_machine() -> dict[str, Any]:
    files = Background(settings.state_folder())
    watcher, fired, through = files.running_watcher(), files.last_asked(), claude.hooks_through()
    return {
        "watcher": {
            "running": bool(watcher),
            "pid": watcher.pid if watcher else None,
            "projects": watcher.projects if watcher else [],
        },
        "hooks": {
            "installed": through is not None,
            "through": through,
            "last_fired": datetime.fromtimestamp(int(fired)).astimezone().isoformat() if fired else None,
        },
        "log": files.log if files.log.exists() else None,
    }


def of_project(target: Target) -> dict[str, Any]:
    """A project that cannot be synced has a `problem`, and does not hide the others."""
    head = {"name": target.project, "vault": target.vault, "memory": target.memory}
    try:
        standing = Standing(target)
    except (VaultdreamError, OSError) as error:
        return head | {"mode": None, "due": False, "problem": str(error)}
    decision, last = standing.decision, standing.last
    missing = [
        f"The {name} {path} is missing."
        for name, path in (("vault", target.vault), ("memory folder", target.memory))
        if not path.is_dir()
    ]
    return head | {
        "mode": standing.settings.schedule,
        "mode_source": settings.source(settings.config_folder(), target.project, "schedule"),
        "schedule": schedule.describe(standing.settings),
        "due": decision.due,
        "due_because": decision.why if decision.due else None,
        "waits_for": None if decision.due else decision.why,
        "earliest": decision.earliest.isoformat() if decision.earliest else None,
        "in_use": standing.is_in_use(),
        "last_sync": last.time or None,
        "last_consolidation": last.consolidated or None,
        "last_cycle": last.cycle,
        "setback": _setback(last.setback) if last.setback else None,
        "index": _index(*standing.index) if standing.index and not standing.is_workspace else None,
        "content": _content(*standing.index, standing.settings) if standing.index and standing.is_workspace else None,
        "proposals": last.proposals,
        "ticked": standing.ticked,
        "problem": " ".join(missing) or None,
    }


def _setback(setback: Setback) -> dict[str, Any]:
    return {
        "time": setback.time,
        "outcome": setback.outcome,
        "reason": setback.reason,
        "consolidating": setback.consolidating,
    }


def _index(lines: Lines, form: Form) -> dict[str, Any]:
    size = budget.size(lines, form)
    lost = budget.cut_off(lines, form) if not size.loads else []
    return {
        "lines": size.lines,
        "units": size.units,
        "loads": size.loads,
        "near_limit": not size.under(budget.CROWDED),
        "cut_off": lost,
    }


def _content(lines: Lines, form: Form, chosen: Settings) -> dict[str, Any]:
    content = budget.Content.of(lines, form, chosen.content_budget)
    return {"characters": content.characters, "budget": content.budget, "loads": content.loads}
