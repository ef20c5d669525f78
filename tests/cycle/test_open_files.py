"""Windows moves no file that another program has open, as an editor or a virus scanner may."""

import os

import pytest
from windows import WINDOWS, OpenFiles
from workspace import CRON, kinds, story, tree

from vaultdream.storage import disk
from vaultdream.storage.swap import FileSwapper, Swap


@pytest.fixture
def others(monkeypatch):
    with OpenFiles(monkeypatch) as files:
        yield files


@pytest.fixture
def space(space):
    return space.with_cron().write({"MEMORY.md": "See cron.md and cart.md.\n", "cart.md": story("Slow cart")})


def scanning(monkeypatch, others, name, endings):
    """Open the files that are on their way to or from the file of that name, just before each is moved."""
    publish = disk.publish

    def scan_and_publish(source, path):
        if path.name == name and source.suffix in endings:
            others.hold(source)
        return publish(source, path)

    monkeypatch.setattr(disk, "publish", scan_and_publish)


def in_use(report):
    return [notice["path"] for notice in report["notices"] if "open in another program" in notice["text"]]


@pytest.mark.parametrize("endings", [(), ("",), ("", ".aside")], ids=["the note", "its new text", "both texts"])
def test_a_note_in_use_stays_as_it_was_and_the_rest_is_pruned(space, others, monkeypatch, endings):
    monkeypatch.setattr("vaultdream.storage.swap.PATIENCE", 0)
    note = space.memory / "cron.md"
    written = note.stat().st_mtime
    with monkeypatch.context() as patch:
        scanning(patch, others, note.name, endings) if endings else others.hold(note)
        report = space.sync()

    assert (note.read_bytes(), note.stat().st_mtime) == (CRON.encode(), written)
    assert (report["changed"], in_use(report)) == (["cart.md"], ["cron.md"])

    others.close()
    report = space.sync()

    assert report["changed"] == ["cron.md"] and "busy" not in kinds(report) and "Nightly" not in space.read("cron.md")
    assert len(space.entry_ids()) == 2 and list(tree(space.memory)) == ["MEMORY.md", "cart.md", "cron.md"]
    space.run("verify")


def test_a_note_is_in_its_place_while_a_scanner_is_waited_for(tmp_path, others, monkeypatch):
    note, seen = tmp_path / "note.md", []
    note.write_bytes(b"old")
    scanning(monkeypatch, others, note.name, ("",))
    monkeypatch.setattr(disk.time, "sleep", lambda _: seen.append(disk.read(note)))

    assert FileSwapper(tmp_path / "kept", 60).swap([Swap(note, b"old", b"new")]) == [note]
    assert seen == [b"old", b"old"]


@pytest.mark.parametrize("is_new", [False, True])
def test_a_page_in_use_is_named_and_written_by_the_next_sync(space, others, monkeypatch, is_new):
    with monkeypatch.context() as patch:
        if is_new:
            scanning(patch, others, "cron (shop).md", ("",))
        else:
            space.sync("--include", "rescue")
            others.hold(space.page("cron"))
        report = space.sync()

    assert (report["changed"], in_use(report)) == (["cart.md", "cron.md"], ["Agent Memory/shop/Topics/cron (shop).md"])

    others.close()

    assert not in_use(space.sync()) and b"RESOLVED 2026-06-11" in space.page("cron").read_bytes()
    space.run("verify")


@pytest.mark.parametrize("page", ["2026-06-11", "Changes 2026-06"])
def test_nothing_is_pruned_while_a_page_that_has_to_hold_it_is_in_use(space, others, page):
    space.sync()
    before = tree(space.write({"cron.md": space.read("cron.md") + "\n" + story("Flat tyre", "2026-06-11")}).memory)
    others.hold(space.page(page))

    assert f"{page} (shop).md is open in another program" in space.sync()["deferred"] and tree(space.memory) == before

    others.close()
    space.sync()

    assert "Traced the flat tyre" in space.log() and "Traced" not in space.read("cron.md")
    space.run("verify")


def test_a_kept_file_expires_once_it_is_closed_though_it_is_read_only(tmp_path, others):
    note, keeper = tmp_path / "note.md", FileSwapper(tmp_path / "kept", 0)
    note.write_bytes(b"old")
    note.chmod(0o444)
    keeper.swap([Swap(note, b"old", b"new")])
    others.hold(*keeper.folder.glob("*/*.aside"))

    assert not keeper.merge_late_writes() and list(keeper.folder.iterdir())

    others.close()
    keeper.merge_late_writes()

    assert not list(keeper.folder.iterdir()) and note.read_bytes() == b"new"


def share(folder):
    """Give a folder something that files inherit only if they are made in it. Return a way to read that of a file."""
    if WINDOWS:
        import win32security as security

        kind, part = security.SE_FILE_OBJECT, security.DACL_SECURITY_INFORMATION

        def rights(path):
            rules = security.GetNamedSecurityInfo(str(path), kind, part).GetSecurityDescriptorDacl()
            return [rules.GetAce(at) for at in range(rules.GetAceCount())]

        rules = security.GetNamedSecurityInfo(str(folder), kind, part).GetSecurityDescriptorDacl()
        inherited = security.OBJECT_INHERIT_ACE | security.CONTAINER_INHERIT_ACE
        rules.AddAccessAllowedAceEx(security.ACL_REVISION, inherited, 1, security.ConvertStringSidToSid("S-1-1-0"))
        security.SetNamedSecurityInfo(str(folder), kind, part, None, None, rules, None)
        return rights
    groups = {*os.getgroups(), *([4242] if os.geteuid() == 0 else [])} - {os.getegid()}
    if not groups:
        pytest.skip("needs a user who is in two groups")
    os.chown(folder, -1, min(groups))
    folder.chmod(0o2775)
    return lambda path: path.stat().st_gid


def test_notes_and_pages_get_the_permissions_of_their_own_folder(space, others):
    rights, _ = share(space.memory), share(space.vault)

    space.sync()

    for path in (space.memory / "cron.md", space.page("2026-06-11")):
        path.with_name("by hand").touch()
        assert rights(path) == rights(path.with_name("by hand"))
