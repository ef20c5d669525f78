"""When a project's model may next be started in the background."""

from datetime import datetime, timedelta
from pathlib import Path

from vaultdream.storage import json_files
from vaultdream.storage.json_files import Stored


class Cooldown:
    def __init__(self, state: Path) -> None:
        self.path, self.lock = state / "cooldown.json", state / "cooldown.lock"

    def is_over(self, now: datetime) -> bool:
        """Whether the wait has ended. One that began in the future has, since the clock was wrong then."""

        def lasts(stored: Stored) -> bool:
            return datetime.fromisoformat(stored["since"]) <= now < datetime.fromisoformat(stored["until"])

        return not json_files.load(self.path, lasts)

    def begin(self, now: datetime, length: timedelta) -> None:
        json_files.save(self.path, {"since": now.isoformat(), "until": (now + length).isoformat()})
