"""Undo, restore and forget."""

import shutil

import pytest
from workspace import CRON, Workspace, kinds, note, story, text, tree

from vaultdream.assets import bundled

LATER = "2026-08-01T12:00:00+00:00"


def sample(space):
    return space.write(tree(bundled("sample_vault") / "memory"))


def test_undo_restores_every_byte_and_is_not_done_again(space):
    before = tree(sample(space).memory)
    space.sync()
    entries = space.entry_ids()

    space.run("undo")

    assert tree(space.memory) == before
    assert space.entry_ids() == entries and "returned to memory 2026-06-25" in space.page("cron").read_text()
    assert not space.sync()["changed"]
    space.run("verify")


def test_undo_keeps_what_was_written_since(space):
    space.with_cron().sync()
    space.write({"cron.md": "Jobs run in UTC.\n\n" + space.read("cron.md") + "\nThe backup is at four.\n"})

    space.run("undo")

    assert space.read("cron.md") == f"Jobs run in UTC.\n\n{CRON}\nThe backup is at four.\n"


def test_undo_goes_back_one_cycle_at_a_time_and_can_itself_be_undone(space):
    space.with_cron().sync()
    space.write({"mail.md": story("Lost mail"), "MEMORY.md": "see cron.md and mail.md\n"}).sync()
    pruned = tree(space.memory)

    undone = space.json("undo")
    assert undone["changed"] == ["mail.md"]
    space.run("undo", undone["cycle"])
    assert tree(space.memory) == pruned
    assert [space.json("undo")["changed"] for _ in range(3)] == [["mail.md"], ["cron.md"], []]


def test_returned_text_stays_even_after_a_small_edit_until_redo(space):
    space.with_cron().sync()
    space.run("undo")
    space.write({"cron.md": CRON.replace("9th", "ninth")})

    assert not space.sync(at=LATER)["changed"]
    assert space.sync("--redo")["changed"] == ["cron.md"]


@pytest.mark.parametrize(
    "body",
    [
        note(
            "Moved to the new login in PR #77 on Sunday, and watched the logs until noon. All 98 tests passed.\n"
            "Nobody was logged out.\n\n"
            "**Note:** the console is on the second server, behind the office VPN.\n",
            description="Login move — COMPLETED 2026-05-20",
        ).encode(),
        CRON.replace(" — ", " - ").replace("Nightly", "Café").encode("cp1252"),
    ],
    ids=["mostly kept", "last accent pruned"],
)
def test_undo_is_exact_and_sticks(space, body):
    assert space.with_cron().write({"cron.md": body}).sync()["changed"] and not space.sync()["cycle"]

    space.run("undo")

    assert not space.sync()["changed"] and (space.memory / "cron.md").read_bytes() == body


def test_undo_leaves_secrets_where_they_are(space):
    body = f"DB_PASSWORD=tr0ub4dor-and-3\n\n{CRON}\n## Access\n<private>\nthe key is under the pot\n</private>\n"
    space.with_cron().write({"cron.md": body}).sync()
    assert "Nightly" not in space.read("cron.md")

    space.run("undo")

    assert space.read("cron.md") == body


@pytest.mark.parametrize(
    "body",
    [
        CRON,
        f"# Jobs\n\nAll in UTC.\n\n{story('Slow cart')}\n## Schedule\nAt two.\n",
        f"## Schedule\nAt two.\n\n{story('Slow cart')}\n## Owners\nThe night shift.\n",
        story("Slow cart") + "\n### Rules\n- Never cache the cart.\n",
        "- Ship on Mondays only, never later.\n- Rates are cached.\n- Ship on Mondays only, never later.\n",
        "## As of 2026-04-10\n- Next: count the pots.\n\n## As of 2026-05-10\n- Next: order compost.\n",
    ],
)
def test_restore_puts_an_entry_back_where_it_stood_and_it_stays(space, body):
    space.with_cron().write({"cron.md": body}).sync()
    (entry,) = space.entry_ids()

    space.run("restore", entry)

    assert space.read("cron.md") == body
    assert not space.sync(at=LATER)["changed"]
    assert "in memory already" in space.run("restore", entry).stdout


def test_every_entry_of_the_sample_can_be_restored(space):
    before = {name: data.decode() for name, data in tree(sample(space).memory).items()}
    space.sync()

    for entry in space.entry_ids():
        space.run("restore", entry)

    for name, was in before.items():
        assert not set(was.splitlines()) - set(space.read(name).splitlines())
    assert "#^vd-" not in "".join(map(space.read, before))
    space.run("verify")


def test_restore_brings_back_a_deleted_note_and_a_removed_line(space):
    rule = note("Never water at noon.\n", "feedback")
    space.write(
        {"MEMORY.md": "- [Water](water.md)\n- The van is blue.\n- The till opens at nine.\n", "water.md": rule}
    ).sync()
    before = tree(space.memory)
    (space.memory / "water.md").unlink()
    space.write({"MEMORY.md": "- [Water](water.md)\n- The till opens at nine.\n"}).sync()

    for entry in space.entry_ids():
        space.run("restore", f"[[page#^{entry}|story]]")

    assert tree(space.memory) == before


def test_a_lost_folder_is_rebuilt_from_the_vault_alone(space):
    sample(space).write(
        {
            "dos.md": "\ufeffTabs\tand  \r\ntrailing space \r\nno end".encode("utf-16-le"),
            "pin.md": "API_TOKEN=abcd1234efgh5678\n",
        }
    ).sync()
    before = tree(space.memory)
    shutil.rmtree(space.memory)
    shutil.rmtree(space.state)
    elsewhere = Workspace(space.root, memory="new/place")

    report = elsewhere.json("restore", "--all")

    assert tree(elsewhere.memory) == before | {"pin.md": "API_TOKEN=⟨redacted⟩\n".encode()}
    assert kinds(report) == ["redacted"]
    assert not elsewhere.sync()["changed"]
    elsewhere.run("verify")


def test_restore_all_overwrites_nothing(space):
    space.with_cron().sync()
    (space.memory / "MEMORY.md").unlink()
    space.write({"cron.md": "Written anew.\n"})

    assert space.json("restore", "--all")["changed"] == ["MEMORY.md"]
    assert "use `--everything`" in space.run("restore", "--all").output
    assert space.read("cron.md") == "Written anew.\n"


def test_forget_erases_everywhere_and_leaves_a_gap(space):
    space.with_cron().sync()
    (entry,) = space.entry_ids()

    space.run("forget", entry, stdin="n\n", code=1)
    assert "Nightly invoices" in space.log()
    report = space.json("forget", entry, "--yes")

    for words in ("Nightly invoices", "lock file left", "Cron outage"):
        assert words not in space.everything_but_memory() + space.read("cron.md")
    assert "[!missing] Forgotten on 2026-06-25" in space.log() and space.entry_ids() == [entry]
    assert "remove `schedule.lock`" in space.read("cron.md")
    assert [notice["path"] for notice in report["notices"]] == ["cron.md"]
    space.run("verify")
    space.run("restore", entry, code=1)


def test_forgotten_text_is_never_imported_again(space):
    space.with_cron().sync()
    space.run("forget", space.entry_ids()[0], "--yes")
    shutil.rmtree(space.state)

    space.write({"cron.md": CRON, "copy.md": CRON.partition("**")[0]}).sync(at=LATER)
    (space.memory / "copy.md").unlink()
    space.sync()

    assert space.read("cron.md") == CRON
    assert "Nightly invoices" not in space.everything_but_memory()


def test_undo_does_not_write_a_gap_into_memory(space):
    cycle = space.with_cron().sync()["cycle"]
    space.run("forget", space.entry_ids()[0], "--yes")

    space.run("undo", cycle)

    assert "⟨" not in space.read("cron.md") and "schedule.lock" in space.read("cron.md")


def test_a_note_that_turned_private_can_be_forgotten_whole(space):
    body = "The alarm is by the back door.\n"
    space.with_cron().write({"alarm.md": body}).sync()
    report = space.write({"alarm.md": text(f"---\nprivate: true\n---\n{body}")}).sync()
    assert kinds(report) == ["private"] and "back door" not in space.page("alarm").read_text()

    space.run("forget", "alarm.md", "--yes")

    assert [
        line
        for line in space.everything_but_memory().splitlines()
        if "back door" in line and "alarm.md)" not in line and "alarm (shop)" not in line
    ] == []


def test_forget_says_where_the_user_has_kept_a_copy(space):
    space.with_cron().sync()
    (space.folder / "Scratch.md").write_text(CRON)

    report = space.json("forget", space.entry_ids()[0], "--yes")

    assert "Agent Memory/shop/Scratch.md" in [notice["path"] for notice in report["notices"]]
    assert (space.folder / "Scratch.md").read_text() == CRON


def test_forget_reaches_the_state_from_before_the_vault_was_moved(space):
    space.with_cron().sync()
    (entry,) = space.entry_ids()
    space.vault = space.vault.rename(space.root / "Moved")
    space.sync()

    space.run("forget", entry, "--yes")
    assert "Suspected the queue" not in space.everything_but_memory()
