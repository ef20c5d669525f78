"""When a project's model may next be started in the background."""

import json
from datetime import datetime, timedelta
from pathlib import Path

from vaultdream.model import FORMAT
from vaultdream.storage import disk


class Cooldown:
    def __init__(self, state: Path) -> None:
        self.path, self.lock = state / "cooldown.json", state / "cooldown.lock"

    def is_over(self, now: datetime) -> bool:
        """One that began in the future is, since the clock was wrong then."""
        try:
            stored = json.loads(disk.read(self.path) or b"")
            return not datetime.fromisoformat(stored["since"]) <= now < datetime.fromisoformat(stored["until"])
        except (ValueError, KeyError, TypeError):
            return True

    def begin(self, now: datetime, length: timedelta) -> None:
        stored = {"format": FORMAT, "since": now.isoformat(), "until": (now + length).isoformat()}
        disk.write_private(self.path, json.dumps(stored).encode())
