"""The audit finds each kind of damage, and repair puts back what can be."""

import shutil

import pytest
from workspace import CRON, kinds, story

from vaultdream.passes.rescue import losses
from vaultdream.vault.record import blocks


@pytest.fixture
def synced(space):
    space.with_cron().sync()
    space.write({"cron.md": space.read("cron.md") + "\n" + story("Slow cart")}).sync(at="2026-07-02T12:00:00+00:00")
    return space


def faults(space):
    return {fault["kind"] for fault in space.json("verify", code=1)["faults"]}


def test_a_sound_project_passes_and_verify_writes_nothing(synced):
    before = synced.both()

    assert "no fault in 2 cycles, 2 entries" in synced.run("verify").stdout
    assert synced.both() == before


@pytest.mark.parametrize(
    ("damage", "kind"),
    [
        (lambda space: space.page("2026-06-11").unlink(), "missing-entry"),
        (lambda space: space.edit_page("2026-06-11", "the queue", "the cache"), "altered-entry"),
        (lambda space: space.edit_page("2026-06-11", "> Traced", "> Not so. Traced"), "altered-entry"),
        (lambda space: space.page("Changes 2026-06").unlink(), "record"),
        (lambda space: space.page("Changes 2026-07").unlink(), "record"),
        (lambda space: space.edit_page("Changes 2026-06", "+Nightly invoices", "+Weekly invoices"), "record"),
        (lambda space: space.page("cron").unlink(), "link"),
        (lambda space: shutil.rmtree(space.folder), "record"),
    ],
)
def test_damage_is_found_and_repaired(synced, damage, kind):
    damage(synced)
    assert kind in faults(synced)

    synced.run("verify", "--repair")

    synced.run("verify")
    assert len(synced.entry_ids()) == 2 and "> Nightly invoices stopped on the 9th. Suspected the queue" in synced.log()
    assert synced.sync()["cycle"] is None


def test_repair_keeps_what_the_user_typed_in_an_entry(synced):
    synced.edit_page("2026-06-11", "> Traced", "> I remember this one.\n> Traced")

    synced.run("verify", "--repair")

    assert "I remember this one." in synced.page("2026-06-11").read_text().partition("^vd-")[2]


def test_entries_can_be_repaired_without_the_journal(synced):
    shutil.rmtree(synced.state)
    shutil.rmtree(synced.folder / "Log")

    synced.run("verify", "--repair")

    assert "lock file left by a worker" in synced.log()


def test_a_sync_mends_the_record_before_it_builds_on_it(synced):
    synced.page("Changes 2026-07").unlink()

    report = synced.sync()

    assert kinds(report) == ["mended"] and not report["entries"]


def test_a_record_that_is_lost_for_good_is_reported_and_the_notes_are_recorded_anew(synced):
    shutil.rmtree(synced.state)
    synced.page("Changes 2026-06").unlink()
    memory = synced.both()[0]

    assert "record" in kinds(synced.sync()) and "record" in faults(synced)
    shutil.rmtree(synced.memory)
    synced.run("restore", "--all")
    assert synced.both()[0] == memory


def test_a_vanished_project_folder_is_not_silently_begun_again(synced):
    shutil.rmtree(synced.folder)

    assert "verify --repair" in synced.run("sync", code=1).stderr
    assert synced.sync("--adopt")["cycle"]


def test_a_doubled_entry_and_a_status_line_that_leads_nowhere_are_faults(synced):
    page = synced.page("2026-06-11")
    page.write_text(page.read_text() + "\n" + page.read_text().partition("<!-- vaultdream:end -->")[2])
    synced.write({"more.md": "- DONE 2026-01-01: Unknown [[2026-01-01 (shop)#^vd-000000000000|story]]\n"})

    assert faults(synced) == {"doubled-entry", "link"}


def test_a_removal_that_no_entry_accounts_for_is_a_fault(space, monkeypatch):
    space.with_cron().write({"cron.md": "Jobs run at two.\n\nThe backup is at four.\n"}).sync()
    with monkeypatch.context() as patch:
        patch.setattr(losses, "rescue", lambda *_, **__: iter(()))
        space.write({"cron.md": "Jobs run at two.\n"}).sync()

    (fault,) = space.json("verify", code=1)["faults"]
    assert fault["kind"] == "unaccounted" and "The backup is at four" in fault["text"]


def test_a_newer_format_is_refused(synced):
    synced.edit_page("Changes 2026-07", "> vaultdream 1 ", "> vaultdream 2 ")
    before = synced.write({"cron.md": CRON}).both()

    for command in ("sync", "undo", "verify"):
        assert "has format 2, from a newer vaultdream" in synced.run(command, code=1).stderr
    assert synced.both() == before


def test_an_unknown_event_is_skipped(synced):
    page = synced.page("Changes 2026-07")
    lines = blocks.rewrite(
        tuple(page.read_text().split("\n")),
        lambda block: block.lines + ('{"event": "dreamt", "id": 7, "lines": 3}',) * (block.kind == "events"),
    )
    page.write_text("\n".join(lines))

    synced.run("verify")
