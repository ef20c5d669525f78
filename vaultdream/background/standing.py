"""How a project stands, from a few small files and the ages of the rest. The vault's record is never opened."""

import re
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from vaultdream import settings
from vaultdream.agents import claude
from vaultdream.agents.transcripts import locating
from vaultdream.background import schedule
from vaultdream.background.schedule import Decision, Facts
from vaultdream.errors import Unreadable
from vaultdream.lazy import cached_property
from vaultdream.model import Form, Lines
from vaultdream.storage import last_sync
from vaultdream.storage.state import State, Target
from vaultdream.text import budget, forms
from vaultdream.text.budget import Size

TICKED = re.compile(r"^\s*[-*+] \[[xX]\](?:(?!\n\s*[-*+] \[).)*?\^p-[0-9a-f]{10}\b", re.MULTILINE | re.DOTALL)


class Standing:
    """One look: each file is read once, and only if it is asked about."""

    def __init__(self, target: Target, pages: Path | None = None) -> None:
        self.target = Target(target.project, target.vault.resolve(), target.memory.resolve())
        self.settings = settings.load(settings.config_folder(), target.project)
        self.last = last_sync.load(State(settings.state_folder()).of(self.target))
        self.now = settings.now()
        self.pages = pages or self.target.vault / self.settings.folder / target.project

    @cached_property
    def decision(self) -> Decision:
        return schedule.decide(self.settings, self.facts, self.now)

    @cached_property
    def facts(self) -> Facts:
        consolidated = datetime.fromisoformat(self.last.consolidated).astimezone() if self.last.consolidated else None
        left = Size(*self.last.index_left) if self.last.index_left else None
        index = budget.size(*self.index) if self.index and not self.is_workspace else None
        return Facts(consolidated, tuple(self.sessions.values()), index, left, self.ticked)

    @cached_property
    def index(self) -> tuple[Lines, Form] | None:
        with suppress(OSError, Unreadable):
            path = self.target.memory / "MEMORY.md"
            return forms.decode((path if path.exists() else path.with_name("memory.md")).read_bytes())
        return None

    @cached_property
    def is_workspace(self) -> bool:
        """OpenClaw's `MEMORY.md` is content and no index, so its size makes nothing due."""
        if not any((self.target.memory / name).exists() for name in ("memory", "SOUL.md")):
            return False  # Without the import, which is slow.
        from vaultdream.agents import openclaw

        return openclaw.is_workspace(self.target.memory)

    @cached_property
    def ticked(self) -> int:
        with suppress(OSError, Unreadable):
            lines, _ = forms.decode((self.pages / f"Review ({self.target.project}).md").read_bytes())
            return len(TICKED.findall("\n".join(lines)))
        return 0

    @cached_property
    def sessions(self) -> dict[str, float]:
        """When each session last wrote to its transcript, by id."""
        found = {}
        for path in locating.sessions(self.target.memory):
            with suppress(OSError):
                found[path.stem] = path.stat().st_mtime
        return found

    def is_in_use(self, but: Collection[str] = ()) -> bool:
        """Whether a session that is running now is at work on this memory."""
        return any(
            session in self.sessions and session not in but and (is_busy or self.until_idle([self.sessions[session]]))
            for session, is_busy in claude.running_sessions()
        )

    def until_idle(self, writes: Iterable[float]) -> float:
        """Seconds until the last of these writes is `idle_minutes` old. Files age by the real clock."""
        now, idle = time.time(), self.settings.idle_minutes * 60
        return max([0, *(each + idle - now for each in writes if each < now + idle)]) if idle else 0
