"""A vault that people edit, reorganise and sync, and state that gets lost."""

import os
import re
import shutil

import pytest
from workspace import CRON, Workspace, kinds, story, tree

from vaultdream.vault.pages import changes
from vaultdream.vault.record import blocks


@pytest.fixture
def synced(space):
    space.with_cron().sync()
    return space


def grow(space, name="Slow cart", day="2026-06-11"):
    return space.write({"cron.md": space.read("cron.md") + "\n" + story(name, day)}).sync()


def test_what_the_user_types_around_the_generated_part_stays(synced):
    for name in ("cron", "2026-06-11", "Overview", "Changes 2026-06"):
        path = synced.page(name)
        typed = (
            path.read_text()
            .replace("---\n", "---\ntags:\n  - mine\n", 1)
            .replace("<!-- vaultdream:start", "Above.\n<!-- vaultdream:start")
        )
        path.write_text(typed + "\nA bare sentence.\n\n### Mine\n\nUnderlined\n---\n")

    assert not grow(synced)["notices"]

    for name in ("cron", "2026-06-11", "Overview", "Changes 2026-06"):
        page = synced.page(name).read_text()
        assert (
            "Slow cart" in page
            and "tags:\n  - mine\n" in page
            and "A bare sentence.\n\n### Mine\n\nUnderlined\n---\n" in page
        )
    synced.run("verify")


@pytest.mark.parametrize("typed", ["## History, annotated", "## History ⭐", "## History [[My own page]]"])
def test_what_is_typed_beside_a_topic_pages_text_moves_below_the_generated_part(synced, typed):
    synced.edit_page("cron", "## History", typed)

    assert kinds(grow(synced)) == ["kept-edit"]

    generated, _, below = synced.page("cron").read_text().partition("<!-- vaultdream:end -->")
    assert "Slow cart" in generated and f"```text\n{typed}\n```" in below
    assert not synced.sync()["notices"]


def test_another_page_edited_inside_its_generated_part_is_left_alone_and_reported(synced):
    synced.edit_page("Overview", "\n## ", "\nRing the landlord.\n\n## ")
    page = synced.page("Overview").read_bytes()

    assert kinds(grow(synced)) == ["edited-page"]
    assert synced.page("Overview").read_bytes() == page
    synced.page("Overview").unlink()
    assert not synced.sync()["notices"] and "Slow cart" in synced.page("Overview").read_text()


def test_what_obsidian_and_formatters_change_by_themselves_is_no_edit(synced):
    for path in synced.folder.rglob("*.md"):
        page = path.read_text().replace("[[cron (shop)", "[[Agent Memory/shop/Topics/cron (shop)")
        page = re.sub(r'(?m)^(vd_\w+): "(.*)"$', r"\1: \2", page)
        page = re.sub(r"(?m)^- ", "* ", re.sub(r"(?m)[ \t]+$", "", page))
        path.write_bytes(page.replace("\n", "\r\n").encode())
    before = synced.both()

    assert not synced.sync()["notices"] and synced.both() == before
    assert not grow(synced)["notices"]
    synced.run("verify")


def rename(space, old, new, folder=None):
    """As Obsidian does it: every link in the vault follows, except in fences."""
    path = space.page(old)
    target = (folder or path.parent) / f"{new}.md"
    target.parent.mkdir(exist_ok=True)
    path.rename(target)
    for page in space.vault.rglob("*.md"):
        lines = page.read_text().split("\n")
        fenced = {at for block in blocks.find(tuple(lines)) for at in block.span}
        page.write_text(
            "\n".join(
                line if at in fenced else line.replace(f"[[{old} (shop)", f"[[{new}") for at, line in enumerate(lines)
            )
        )
    return target


def test_renamed_pages_are_followed_and_memory_links_follow_too(synced):
    topic, log = rename(synced, "cron", "Scheduled jobs"), rename(synced, "2026-06-11", "The outage")

    assert not grow(synced)["notices"]

    assert "Slow cart" in topic.read_text() and "From [[Scheduled jobs]]" in log.read_text().partition("Slow cart")[2]
    assert synced.read("cron.md").count("[[The outage#^") == 2 and len(synced.entry_ids()) == 2
    synced.run("verify")


@pytest.mark.parametrize("name", ["2026-06-11 (shop)", "A day to remember"])
def test_a_page_moved_out_of_our_folder_is_read_but_not_written(synced, name):
    moved = rename(synced, "2026-06-11", name, synced.vault / "Favourites")
    before = moved.read_bytes()

    assert kinds(grow(synced)) == ["moved-page"]

    assert moved.read_bytes() == before and len(synced.entry_ids()) == 1 and "Slow cart" in synced.log()
    synced.run("verify")


def test_the_whole_folder_can_be_moved(synced):
    (synced.vault / "Agent Memory").rename(synced.vault / "Archive")

    grow(synced)

    assert not (synced.vault / "Agent Memory/shop").exists()
    assert "Slow cart" in (synced.vault / "Archive/shop/Log/2026/2026-06-11 (shop).md").read_text()
    synced.run("verify")


@pytest.mark.parametrize(
    "suffix", [".sync-conflict-20260601-101500-ABCDEFG", " (Conflicted copy Phone 202606251200)", " 2", "-LAPTOP"]
)
def test_a_conflict_copy_is_reported_and_never_counted_or_touched(synced, suffix):
    copies = [
        shutil.copy(path, path.with_name(f"{path.stem}{suffix}.md"))
        for path in map(synced.page, ("2026-06-11", "Changes 2026-06"))
    ]
    before = [path.read_bytes() for path in copies]

    assert kinds(grow(synced)) == ["conflict-copy"] * 2

    assert [path.read_bytes() for path in copies] == before
    assert synced.json("verify")["entries"] == 2


def test_a_conflict_copy_in_memory_is_reported_and_not_read(synced):
    report = synced.write({"cron.sync-conflict-20260601-101500-ABCDEFG.md": CRON}).sync()

    assert kinds(report) == ["skipped"] and not report["changed"]


@pytest.mark.parametrize("name", ["2026-06-11", "Changes 2026-06"])
def test_a_cloud_placeholder_defers_the_write(synced, name):
    page = synced.page(name)
    page.rename(page.with_name(f".{page.name}.icloud"))

    assert "placeholder" in grow(synced)["deferred"]
    assert not page.exists() and "stale cache" in synced.read("cron.md")


def test_another_machine_is_refused_until_it_adopts(synced, monkeypatch):
    monkeypatch.setattr("vaultdream.agents.machine.machine", lambda: "the laptop")
    synced.state = synced.root / "laptop-state"

    said = synced.run("sync", code=1).stderr
    assert "--project shop-2" in said and "--adopt" in said
    synced.sync("--adopt")
    assert grow(synced)["changed"] and len(synced.entry_ids()) == 2
    synced.run("verify")


def test_two_machines_with_their_own_projects_share_no_page_or_id(synced):
    other = Workspace(synced.root, "shop-laptop", "laptop").with_cron()
    before = tree(synced.folder)

    other.sync()

    assert tree(synced.folder) == before and set(other.entry_ids()).isdisjoint(synced.entry_ids())
    assert "[[Overview (shop-laptop)]]" in (synced.vault / "Agent Memory/Agent Memory.md").read_text()


def test_memory_inside_the_vault_does_not_feed_on_our_pages(tmp_path):
    space = Workspace(tmp_path, memory="My Vault/Claude").with_cron()
    space.configure('folder = "Claude/History"')
    space.sync()
    before = tree(space.vault)

    for day in range(1, 11):
        space.sync(at=f"2026-07-{day:02}T03:00:00+00:00")

    assert tree(space.vault) == before and "History" not in space.read("MEMORY.md")


def test_the_built_in_dreams_lock_is_respected_and_never_touched(space):
    lock = space.with_cron().memory / ".consolidate-lock"
    lock.write_text(str(os.getpid()))

    assert "clean-up is running" in space.sync()["deferred"] and space.read("cron.md") == CRON
    os.utime(lock, (1, 1))
    assert space.sync()["changed"] and lock.stat().st_mtime == 1


@pytest.mark.parametrize("how", ["deleted", "corrupt"])
def test_lost_state_doubles_nothing_and_still_knows_what_was_undone(synced, how):
    grow(synced)
    synced.run("undo")
    before = synced.both()
    for path in [path for path in synced.state.rglob("*") if path.is_file()]:
        path.write_bytes(b"\xff garbage")
    if how == "deleted":
        shutil.rmtree(synced.state)

    assert not synced.sync(at="2026-07-25T12:00:00+00:00")["changed"] and synced.both() == before
    synced.run("verify")
    synced.run("undo")
    assert synced.read("cron.md").startswith(CRON)


def test_record_pages_stay_small(space, monkeypatch):
    monkeypatch.setattr(changes, "PAGE_BYTES", 6000)
    monkeypatch.setattr(blocks, "PART_BYTES", 2000)
    space.with_cron().write(
        {"long.md": "".join(f"Fact {number} is about seed tray {number * 7}.\n\n" for number in range(500))}
    ).sync()
    before = tree(space.memory)
    shutil.rmtree(space.memory)

    space.run("restore", "--all")

    pages = list((space.folder / "Changes").iterdir())
    assert len(pages) > 4 and max(page.stat().st_size for page in pages) < 6500
    assert tree(space.memory) == before
