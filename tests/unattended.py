"""What tests of the watcher, the hooks and the schedule share: an agent's sessions, and waiting for a process."""

import json
import os
import time
from datetime import datetime

from workspace import Workspace

from vaultdream.agents import claude

PATIENCE = 90


def claude_space(root, project="shop"):
    """A workspace whose memory is where Claude Code keeps it."""
    return Workspace(root, project, memory=f"claude/projects/{claude.slug(f'/code/{project}')}/memory")


def session(space, name, when=None):
    """A transcript, last written `when`, or else now."""
    path = space.memory.parent / f"{name}.jsonl"
    path.write_text(json.dumps({"type": "system", "sessionId": name, "cwd": f"/code/{space.project}"}) + "\n")
    if when:
        os.utime(path, (datetime.fromisoformat(when).timestamp(),) * 2)


def running(space, name, status="busy", pid=None):
    """The file that the client keeps for as long as a session runs."""
    folder, pid = space.root / "claude/sessions", pid or os.getpid()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{pid}.json").write_text(json.dumps({"pid": pid, "sessionId": name, "status": status}))


def until(condition, explain=lambda: ""):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, explain()
        time.sleep(0.05)


def mirrored(space, words):
    """Whether a topic page shows them. Pages may be swapped while they are read."""
    try:
        return any(words in path.read_text() for path in (space.folder / "Topics").glob("*.md"))
    except FileNotFoundError:
        return False
