"""Private text in any form, text that is hidden after the vault has had it, and what `forget` finds of it."""

import os
import re
import shlex

import pytest
from workspace import kinds, note, story, tree

from vaultdream.markdown import frontmatter
from vaultdream.notes import secrets
from vaultdream.notes.secrets import labels

LATER, LATEST = "2026-06-26T12:00:00+00:00", "2026-06-27T12:00:00+00:00"
INDEX = {"MEMORY.md": "- [Team](team.md) — who does what\n"}
OPEN = "The rota is planned every Monday.\n"
NEWS = "Imogen Thackeray is on sick leave until the autumn."


def copies(space, words):
    return sum(data.count(words.encode()) for data in tree(space.vault).values())


def follow_the_advice(space, report):
    (advice,) = [notice["text"] for notice in report["notices"] if notice["kind"] == "private"]
    return space.json(*shlex.split(re.search("`vaultdream (.*?)`", advice)[1]), "--yes")


@pytest.mark.parametrize(
    "span",
    [
        "<private>one <private>two</private> Zebra</private>",
        "< private >Zebra</ private >",
        '<Private reason="personal">Zebra</PRIVATE>',
        "<private until march>Zebra</private>",
        "<private\n  by='ada'>Zebra\n</private\n>",
        "</private><private>Zebra</private>",
    ],
)
def test_private_tags_work_in_any_form(span):
    shown = "\n".join(secrets.redact(tuple(f"Before {span} after.".split("\n"))))

    assert "Zebra" not in shown and shown.startswith("Before ") and shown.endswith(" after.")


def test_an_inner_pair_does_not_close_an_outer_tag():
    assert secrets.redact(("<private>a <private>b</private>", "Zebra")) == (secrets.PRIVATE,) * 2


@pytest.mark.parametrize("key", ["private", "pinned"])
@pytest.mark.parametrize("form", ["{} : true", "{}:true", '"{}": true', "{}: 'true' # mine", "metadata:\n  {}\t: Yes"])
def test_a_mark_in_the_frontmatter_is_read_however_it_is_spaced(key, form):
    lines = ("---", *form.format(key).split("\n"), "---", "Text.")

    assert frontmatter.is_true(frontmatter.properties(lines)[key])


@pytest.mark.parametrize("setting", ["private", "pinned"])
def test_a_pattern_that_matches_no_note_is_reported(space, setting):
    space.write({**INDEX, "team.md": OPEN}).configure(f'{setting} = ["team", "*.md"]')

    (notice,) = space.sync("--dry-run")["notices"]

    assert notice["text"] == f'The pattern "team" in the setting `{setting}` matches no note (did you mean team.md?)'


@pytest.mark.parametrize("kind", ["password", "key", "code"])
def test_every_listed_label_hides_a_value(kind):
    value = {"password": "Otter42!x", "key": "h3Kq9ZtB1mXw7RcV5nLp", "code": "48213"}[kind]
    lines = [f"{label.rstrip('*')}: {value}" for label in labels.listed(kind)]

    assert [line for line in lines if value in secrets.redact((line,))[0]] == []


@pytest.mark.parametrize(
    "later",
    [
        {"team.md": f"{OPEN}\n<private>{NEWS}</private>\n"},
        {"team.md": f"{OPEN}\n<private>\n{NEWS}\n</private>\n"},
        {"team.md": f"{OPEN}\n<private>Imogen Thackeray</private> is on sick leave until the autumn.\n"},
        {"team.md": f"{OPEN}\n<private >Imogen Thackeray is on sick\nleave until October.</private>\n"},
        {"team.md": OPEN, "people.md": f"Notes on people.\n\n<private>{NEWS}</private>\n"},
        {"team.md": OPEN, "people.md": note(NEWS, private="true")},
    ],
)
def test_text_made_private_later_is_not_written_again_and_the_advice_erases_it(space, later):
    space.write({**INDEX, "team.md": f"{OPEN}\n{NEWS}\n\n{story('Slow rota')}"}).sync()
    later = later | {"team.md": later["team.md"] + "\n" + space.read("team.md").splitlines()[-1] + "\n"}

    report = space.write(later).sync(at=LATER)

    assert copies(space, "Thackeray") == 1 and "private" not in kinds(space.sync())
    assert space.json("verify")["ok"]
    follow_the_advice(space, report)
    space.sync(at=LATEST)
    assert "Thackeray" not in space.everything_but_memory() and space.json("verify")["ok"]
    assert "stale cache" in space.log() and OPEN in space.page("team").read_text()
    assert space.read("team.md") == later["team.md"]


def test_what_is_removed_beside_newly_private_text_is_still_archived(space):
    gone = "Lunch is ordered from the bakery on the corner."
    space.write({**INDEX, "team.md": f"{OPEN}\n{NEWS}\n{gone}\n"}).sync()

    space.write({"team.md": f"{OPEN}\n<private>{NEWS}</private>\n"}).sync(at=LATER)

    assert gone in space.log() and copies(space, "Thackeray") == 1


def test_a_rewording_that_still_waits_is_not_logged_once_its_text_is_private(space):
    space.write({**INDEX, "team.md": f"{OPEN}\n{NEWS}\n"}).sync()
    reworded = NEWS.replace("autumn", "winter")
    space.write({"team.md": f"{OPEN}\n{reworded}\n"}).configure('schedule = "on"\nidle_minutes = 0')
    space.sync("--if-due", at=LATER)
    assert "Thackeray" not in space.log() and "winter" in space.page("team").read_text()

    report = space.write({"team.md": f"{OPEN}\n<private>{reworded}</private>\n"}).sync()
    space.sync(at=LATEST)

    assert "Thackeray" not in space.log()
    follow_the_advice(space, report)
    assert "Thackeray" not in space.everything_but_memory()


@pytest.mark.parametrize("now", ["The rota tool takes pw: otter42x\n", ""])
def test_a_secret_that_older_rules_let_through_is_not_archived_again(space, monkeypatch, now):
    with monkeypatch.context() as older:
        older.setattr(secrets, "FINDERS", ())
        space.write({**INDEX, "team.md": f"{OPEN}\nThe rota tool takes pw: otter42x\n"}).sync()
    for cache in space.state.rglob("*.cache"):  # An upgrade outdates them.
        cache.unlink()

    report = space.write({"team.md": f"{OPEN}\n{now}"}).sync(at=LATER)

    assert copies(space, "otter42x") == 1 and len(space.entry_ids()) == (0 if now else 1)
    follow_the_advice(space, report)
    assert not space.sync(at=LATEST)["notices"] and space.json("verify")["ok"]
    assert "otter42x" not in space.everything_but_memory() and len(space.entry_ids()) == (0 if now else 1)


def test_a_line_that_was_forgotten_before_its_secret_was_recognised_stays_forgotten():
    line = "The rota tool takes pw: otter42x"

    assert secrets.redact((line,), {secrets.line_key(line)}) == (secrets.FORGOTTEN,)


def test_forgetting_hidden_text_reaches_into_entries_and_keeps_the_rest_of_them(space):
    told = story("Slow rota").rstrip() + "\nImogen Thackeray found it and fixed it that evening.\n"
    space.write({**INDEX, "team.md": f"{NEWS}\n\n{told}"}).sync()
    assert "Thackeray" in space.log()
    space.write({"team.md": space.read("team.md").replace("Imogen Thackeray", "<private>Imogen Thackeray</private>")})

    space.run("forget", "team.md", "--hidden", "--yes")

    assert "Thackeray" not in space.everything_but_memory() and "stale cache" in space.log()
    assert space.json("verify")["ok"]


def test_forgetting_hidden_text_needs_a_note_that_has_some(space):
    space.write({**INDEX, "team.md": f"{OPEN}\n{story('Slow rota')}"}).sync()
    before = space.both()

    assert "has nothing that team.md hides" in space.run("forget", "team.md", "--hidden", "--yes").output
    assert "takes the name of a note" in space.run("forget", space.entry_ids()[0], "--hidden", code=2).output
    assert space.both() == before


def test_forget_erases_the_earlier_wordings_of_an_entry(space):
    wordings = [
        "## Lost invoice\nBarnaby Quill wrote about an invoice.\n",
        "## Lost invoice\nBarnaby Quill wrote in about a missing invoice. We searched the outbox.\n",
        "## Lost invoice — FIXED 2026-03-02\nA customer wrote in about a missing\ninvoice. We searched the outbox.\n"
        "Traced it to a stale cache and cleared it in PR #7.\n",
    ]
    for wording in wordings:
        space.write({**INDEX, "team.md": f"{OPEN}\n{wording}"}).sync()

    space.run("forget", re.search(r"vd-\w+", space.read("team.md"))[0], "--yes")

    assert "Quill" not in space.everything_but_memory() and OPEN in space.page("team").read_text()
    assert space.json("verify")["ok"]


def test_forget_says_where_a_like_wording_stands_in_another_note(space):
    told = "Barnaby Quill wrote in about a missing invoice and we searched the outbox"
    space.write({**INDEX, "team.md": f"{OPEN}\n{story('Lost invoice')}{told}.\n", "mail.md": f"{told} twice.\n"}).sync()
    space.write({"mail.md": "Post goes out at four.\n"}).sync()
    erased = re.search(r"vd-\w+", space.read("team.md"))[0]

    report = space.json("forget", erased, "--yes")

    (other,) = set(space.entry_ids()) - {erased}
    assert f"`vaultdream forget {other}` erases it" in str(report["notices"])


@pytest.mark.posix("file modes")
def test_nobody_else_can_read_the_state_even_in_a_folder_that_is_open(space):
    usual = os.umask(0o022)
    try:
        (space.state / "projects").mkdir(parents=True)
        space.with_cron().sync()
        space.run("search", "lock")
    finally:
        os.umask(usual)

    def is_closed(path):
        return path != space.state and (not path.stat().st_mode & 0o077 or is_closed(path.parent))

    assert [path for path in space.state.rglob("*") if not is_closed(path)] == []
    assert next(space.state.rglob("search.db")).stat().st_mode & 0o077 == 0
