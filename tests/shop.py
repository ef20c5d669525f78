"""A small project that has been synced once, and commands typed as a user types them."""

import json
import re

from click.testing import CliRunner
from workspace import story

from vaultdream.cli import main

RULE = "Always remove the lock after killing a worker."
CRON = f"""\
---
name: cron
---

Invoices go out at 02:00.

## Cron outage — RESOLVED 2026-05-11
The invoice job stopped on 2026-05-10. We found that a killed worker had left a lock behind. Fixed in a1b2c3d.

**Lesson:** {RULE}
"""
INDEX = "- [Cron](cron.md) — nightly jobs\n"


def synced(space):
    space.write({"MEMORY.md": INDEX, "cron.md": CRON}).sync()
    return space


def bare(*args, code=0, stdin=None):
    result = CliRunner().invoke(main, args, input=stdin, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def hints(text):
    return [hint.split() for hint in re.findall(r"`vaultdream ([^`]*)`", text)]


def reflect(space, text):
    space.write({"more.md": "Notes.\n\n" + "\n".join(story(f"Outage {name}") for name in "ABCDEFGHIJKL")}).sync()
    batch = space.json("reflect", "checkout")
    answer = json.dumps({"entries": [{"text": text, "importance": 8, "sources": [1]}]})
    return batch["batch_id"], answer
