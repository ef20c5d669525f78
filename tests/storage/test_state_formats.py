"""The files in the state keep their format, whatever the fields are called in the code."""

import json
from datetime import UTC, date, datetime

from vaultdream.model import Commit, Recall, Signal
from vaultdream.storage import harvest, last_sync
from vaultdream.storage.leases import Lease, Leases
from vaultdream.storage.state import State, Target
from vaultdream.storage.swap import FileSwapper, Swap

DAY, NOON = date(2026, 3, 4), "2026-03-04T12:00:00+00:00"


def stored(path):
    found = json.loads(path.read_bytes())
    assert found.pop("format") == 1
    return found


def test_a_lease_keeps_its_format(tmp_path):
    lease = Lease("b-1", "tier2", ["k"], datetime(2026, 3, 4, 12, tzinfo=UTC), ["vd-1"])
    Leases(tmp_path).save(lease)

    expected = {"batch": "b-1", "task": "tier2", "keys": ["k"], "expires": NOON, "ids": ["vd-1"]}
    assert stored(tmp_path / "leases/b-1.json") == expected
    assert Leases(tmp_path).all() == {"b-1": lease}


def test_the_last_sync_keeps_its_format(tmp_path):
    cycle = {"id": "c1", "time": NOON, "seen": 1, "changed": 2, "entries": 3}
    last = last_sync.LastSync(NOON, "", 4, cycle, [5, 60], last_sync.Setback(NOON, "failed", "No disk.", True))
    last_sync.save(tmp_path, last)

    assert stored(tmp_path / "last-sync.json") == {
        "time": NOON,
        "consolidated": "",
        "proposals": 4,
        "cycle": cycle,
        "index_left": [5, 60],
        "setback": [NOON, "failed", "No disk.", True],
    }
    assert last_sync.load(tmp_path) == last


def test_what_the_transcripts_gave_keeps_its_format(tmp_path):
    found = harvest.Harvest(
        {"t.jsonl": harvest.Cursor(9, "mark", "stat", 4, {"call": 2}, True)},
        {"line": (DAY, "a.md")},
        {"call": Recall("a.md", DAY, "s1", "kiln", ("line",))},
        {"order": {"prompt": ["s1"]}},
        {"key": Signal("correction", DAY, "s1", "No, the blue one.", "Glaze")},
        [Commit(DAY, {"a.md": (("old",), ("new",))})],
    )
    harvest.save(tmp_path, found)

    assert stored(tmp_path / "transcripts.json") == {
        "cursors": {"t.jsonl": [9, "mark", "stat", 4, {"call": 2}, True]},
        "written": {"line": ["2026-03-04", "a.md"]},
        "recalls": {"call": ["a.md", "2026-03-04", "s1", "kiln", ["line"]]},
        "orders": {"order": {"prompt": ["s1"]}},
        "signals": {"key": ["correction", "2026-03-04", "s1", "No, the blue one.", "Glaze"]},
        "drafts": [["2026-03-04", "a.md", ["old"], ["new"]]],
    }
    assert harvest.load(tmp_path) == found


def test_the_list_of_displaced_files_keeps_its_format(tmp_path):
    note = tmp_path.resolve() / "a.md"
    note.write_bytes(b"caf\xe9")
    FileSwapper(tmp_path / "kept", 60).swap([Swap(note, b"caf\xe9", b"tea")])

    (manifest,) = tmp_path.glob("kept/*/manifest.json")
    assert stored(manifest) == {"kept": [{"name": "0", "path": str(note), "base": "café", "staged": "tea"}]}


def test_the_list_of_projects_keeps_its_format(tmp_path):
    state, vault, memory, other = State(tmp_path), tmp_path / "vault", tmp_path / "memory", tmp_path / "other"
    state.remember(Target("kiln", vault, memory))
    state.decline(other)
    state.set_default_vault(vault)

    assert stored(tmp_path / "projects.json") == {
        "projects": {"kiln": {"vault": str(vault), "memory": str(memory)}},
        "declined": [str(other)],
        "vault": str(vault),
    }
    assert state.projects() == {"kiln": Target("kiln", vault, memory)}
