"""With `prune = false`, a folder that its agent regenerates is mirrored and rescued, and never written."""

import pytest
from workspace import CRON

HERMES = [
    "The shop runs on Django 5 with Postgres, and deploys from the main branch.",
    "Dana prefers short replies.",
    "The staging host is slow to start,\nso wait a minute before the smoke test.",
    "Invoices are numbered by year, and never reused after a refund.",
]


def everything(folder):
    """Hidden files and folders too, and whether any was rewritten with the same bytes."""
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in (folder, *folder.rglob("*"))}


@pytest.fixture
def mirror(space):
    space.configure("[projects.shop]\nprune = false")
    return space


def test_no_command_writes_the_folder_unasked(mirror):
    mirror.write({"MEMORY.md": CRON, "rollout_summaries/a.md": CRON, "raw_memories.md": "Ivo likes tabs.\n"})
    before = everything(mirror.memory)
    assert mirror.sync()["proposals"] == []
    mirror.edit_page("raw_memories", "likes tabs", "likes spaces")
    for command in (
        "sync",
        "sync --redo",
        "sync --include stories,index,edits,promote",
        "review --accept all",
        "promote --apply",
        "undo",
        "verify --repair",
    ):
        mirror.run(*command.split(), code=None if "verify" in command else 0)
        assert everything(mirror.memory) == before, command


def test_what_a_regeneration_drops_is_rescued_and_what_it_only_moves_is_not(mirror):
    mirror.write({"MEMORY.md": "# Shop\n\n- Use pnpm here.\n- The till prints twice.\n", "old.md": "Rye is popular.\n"})
    mirror.sync()
    (mirror.memory / "old.md").unlink()
    mirror.write({"MEMORY.md": "# Shop\n\n* Rye is popular.\n* Use pnpm here.\n"})
    assert [entry["title"] for entry in mirror.sync()["entries"]] == ["The till prints twice"]
    mirror.run("verify")


@pytest.mark.parametrize("dropped", range(len(HERMES)))
def test_one_hermes_entry_is_rescued_by_itself(mirror, dropped):
    mirror.write({"MEMORY.md": "\n§\n".join(HERMES).encode()}).sync()
    rest = [each for at, each in enumerate(HERMES) if at != dropped]
    report = mirror.write({"MEMORY.md": "\n§\n".join(reversed(rest)).encode()}).sync()
    assert [entry["kind"] for entry in report["entries"]] == ["removed"]
    (found,) = (
        each
        for each in mirror.json("search", "--since", "2026-06-25")["results"]
        if each["id"] == report["entries"][0]["id"]
    )
    assert found["text"] == HERMES[dropped]
    mirror.run("verify")
