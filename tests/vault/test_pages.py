"""What the pages tell, and templates of the user's own."""

import json
from datetime import date

import pytest
import yaml
from workspace import CRON, note, story, tree

from vaultdream.vault.obsidian import moment


def test_the_overview_shows_health_open_work_finished_work_and_a_timeline(space):
    space.with_cron().write(
        {"van.md": "## TODO\n- Mend the door.\n- [x] Wash it.\n\n## Tyres\nNext: check the spare.\n"}
    ).sync()

    page = space.page("Overview").read_text()

    assert "[!success] The index loads whole" in page
    assert "## Open work\n\n- [ ] Mend the door. — [[van (shop)]] ^open-" in page
    assert "\n- [ ] Next: check the spare. — [[van (shop)]] ^open-" in page and "Wash it" not in page
    assert "[[2026-06 (shop)|June 2026]].\n\n- [[2026-06-11 (shop)|2026-06-11]]: Cron outage; after killing a" in page


def test_the_overview_warns_of_an_index_that_is_cut_off(space):
    space.write({"MEMORY.md": "".join(f"- Tray {n}\n" for n in range(201))}).sync("--exclude", "index")

    assert "[!warning] The agent does not get all of its index" in space.page("Overview").read_text()


def test_a_log_page_tells_of_new_notes_and_of_finished_work_that_is_still_in_memory(space):
    space.with_cron().sync()
    space.write({"van.md": note(story("Flat tyre", "2026-06-24"), description="The van")}, "2026-06-26T09:00:00+00:00")

    space.sync(at="2026-06-26T12:00:00+00:00")

    assert "- **Noted** by 2026-06-26: The van — [[van (shop)]]" in space.page("2026-06-26").read_text()
    page = space.page("2026-06-24").read_text()
    assert "- **Finished** 2026-06-24: Flat tyre — [[van (shop)]]\n" in page
    assert (
        "← [[2026-06-11 (shop)|2026-06-11]] · [[Overview (shop)]] · [[2026-06 (shop)|June]] · "
        "[[2026-06-24|Daily note]] · [[2026-06-26 (shop)|2026-06-26]] →" in page
    )
    space.sync(at="2026-07-10T12:00:00+00:00")
    assert (
        space.page("2026-06-24").read_text().count("**Finished**") == 1
        and "## FIXED: Flat tyre" in space.page("2026-06-24").read_text()
    )
    space.run("verify")


@pytest.mark.parametrize("typed", ["", "My remark.\n"])
def test_a_page_with_nothing_left_to_tell_goes_unless_the_user_wrote_on_it(space, typed):
    space.with_cron().write({"cron.md": story("Flat tyre", "2026-06-24")}).sync()
    page = space.page("2026-06-24")
    page.write_text(page.read_text() + typed)

    space.write({"cron.md": story("Flat tyre", "2026-06-23")}).sync()

    assert page.exists() == bool(typed)
    space.run("verify")


@pytest.mark.parametrize(
    ("files", "link"),
    [
        (
            {"daily-notes.json": {"folder": "Journal/", "format": "YYYY/MMMM/ddd Do"}},
            "[[Journal/2026/June/Thu 11th|Daily note]]",
        ),
        (
            {
                "daily-notes.json": {"format": "DD.MM.YY"},
                "plugins/periodic-notes/data.json": {"daily": {"enabled": True, "format": "YYYYMMDD"}},
            },
            "[[20260611|Daily note]]",
        ),
        ({"daily-notes.json": ["not", "a", "table"]}, "[[2026-06-11|Daily note]]"),
        ({"daily-notes.json": {"format": "LL"}}, None),
        ({"core-plugins.json": {"daily-notes": False}}, None),
    ],
)
def test_the_daily_note_is_linked_in_the_users_format_and_never_created(space, files, link):
    for name, content in files.items():
        (space.vault / ".obsidian" / name).parent.mkdir(parents=True, exist_ok=True)
        (space.vault / ".obsidian" / name).write_text(json.dumps(content))
    before = tree(space.vault)

    space.with_cron().sync()

    assert link in space.log() if link else "Daily note" not in space.log()
    assert {path: data for path, data in tree(space.vault).items() if not path.startswith("Agent Memory/")} == before
    space.run("verify")


@pytest.mark.parametrize(
    ("day", "pattern", "name"),
    [
        ("2026-12-27", "gggg-[W]ww", "2027-W01"),
        ("2026-12-27", "GGGG-[W]WW E e", "2026-W52 7 0"),
        ("2026-03-02", "[Day] DDDD Qo dddd, MMM Do YY", "Day 061 1st Monday, Mar 2nd 26"),
        ("2026-01-13", "Do M D dd wo", "13th 1 13 Tu 3rd"),
    ],
)
def test_date_formats(day, pattern, name):
    assert moment.formatted(date.fromisoformat(day), pattern) == name


def test_the_base_uses_only_properties_that_pages_have_and_is_written_once(space):
    space.with_cron().sync()
    base = space.vault / "Agent Memory/Status.base"
    pages = [yaml.safe_load(path.read_text().split("---\n")[1]) for path in space.folder.rglob("*.md")]
    types = {(key, type(value)) for page in pages for key, value in page.items()}

    assert {key.removeprefix("note.") for key in yaml.safe_load(base.read_text())["properties"]} <= {
        key for key, _ in types
    }
    assert len(types) == len({key for key, _ in types}) and all(key.startswith("vd_") for key, _ in types)
    base.write_text("views: []\n")
    space.write({"van.md": "Blue.\n"}).sync()
    assert base.read_text() == "views: []\n"


def override(space, name, template):
    (space.state / "templates").mkdir(parents=True)
    (space.state / "templates" / name).write_text(template)
    return space.with_cron()


def test_a_template_can_be_overridden(space):
    override(space, "topic.md.j2", "Mine: {{ path }}\n\n{{ text }}").sync()

    assert "Mine: cron.md" in space.page("cron").read_text()


@pytest.mark.parametrize(
    ("name", "template", "said"),
    [
        ("overview.md.j2", "Fine\n{% if %}", "overview.md.j2, line 2"),
        ("entry.md.j2", "Fine\n\n{{ nonsense }}", "entry.md.j2, line 3: 'nonsense' is undefined"),
        ("entry.md.j2", "{{ title.__class__.__mro__ }}", "unsafe"),
        ("entry.md.j2", "> {{ title }}", "holds all of the text"),
    ],
)
def test_a_broken_template_gives_its_file_and_line_and_nothing_is_pruned(space, name, template, said):
    assert said in override(space, name, template).run("sync", code=1).stderr
    assert space.read("cron.md") == CRON
