"""An edit on a topic page arrives in memory exactly, or waits. Formatting changes nothing, and no page stays behind."""

import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from workspace import kinds, note, story, tree

END = "<!-- vaultdream:end -->"
PRETTIER = Path(__file__).parents[1] / "oracles/node_modules/prettier/bin/prettier.cjs"
needs_prettier = pytest.mark.skipif(not PRETTIER.exists() and not os.environ.get("CI"), reason="it is not installed")

BOAT = note(
    r"""
    # ferry notes

    The *Heron* takes List<Car> for $40, says www.harbour.example and https://harbour.example/fares_2026.
    Berths match \[A-F\]+, see [the `crew` list](crew.md#deck) and [[crew]].
    ## Checks
    * Sound the horn with -q first.
    * Pump state: 🔴
        * The gauge is read by a C program.
    * [ ] Paint the #bow rail.

    1. Cast off.
    2. Log the time.
       - Use the wall clock.
    4. Call the tower.

    |Deck|Who|
    |-|-|
    |upper|[[crew]]|
    |lower|nobody|

    ```json
    {"knots":12.50,"ports":["a","b"]}
    ```

    Lock the __cabin__ at night... and say "done".
    """
)
JSON = '{"knots":12.50,"ports":["a","b"]}'


@pytest.fixture
def boat(space):
    space.write({"MEMORY.md": "- [Boat](boat.md)\n- [Crew](crew.md)\n", "boat.md": BOAT, "crew.md": "Ina steers.\n"})
    assert not space.sync()["proposals"] and space.read("boat.md") == BOAT
    return space


def generated(space, name="boat"):
    return space.page(name).read_text().partition(END)[0]


def below(space, name="boat"):
    return space.page(name).read_text().partition(END)[2]


def agent_adds(space, line="The tide table is by the door."):
    """The page has to follow."""
    report = space.write({"boat.md": f"{space.read('boat.md')}\n{line}\n"}).sync()
    assert line in generated(space)
    return report


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("with -q", "with -Q"),
        ("🔴", "🟢"),
        ("a C program", "a C# program"),
        ("fares_2026", "fares_2027"),
        ("Cast off.", "Cast off!"),
        ("Cast off.", "Cast **off**."),
        ("Cast off.", "~~Cast off.~~"),
        ("|nobody|", "|Ole|"),
        ("|lower|nobody|\n", "|lower|nobody|\n|hold|the cat|\n"),
        (" and https://harbour.example/fares_2026.", " and\nthe kiosk."),
        ("Cast off.", r"Cast off for $3 at \[dawn\] with #luck and <b>."),
        ("## Checks\n", "Start it so:\n\n```mermaid\ngraph TD; a-->b\n```\n\n## Checks\n"),
        ("# ferry notes\n", "Read this first.\n\n# ferry notes\n"),
        ("* Sound the horn with -q first.\n", ""),
        (
            "2. Log the time.\n   - Use the wall clock.\n4.",
            "2. Count heads.\n3. Log the time.\n   - Use the wall clock.\n5.",
        ),
    ],
)
def test_an_edit_arrives_exactly(boat, old, new):
    boat.edit_page("boat", old, new)

    report = boat.sync()

    assert boat.read("boat.md") == BOAT.replace(old, new)
    assert not report["notices"] and not report["proposals"] and not below(boat).strip()
    assert boat.sync()["cycle"] is None


@pytest.mark.parametrize(
    ("on_the_page", "in_the_note"),
    [
        ((r"\<Car>", r"\<Van>"), ("<Car>", "<Van>")),
        ((r"\[ ] Paint", r"\[x] Paint"), ("[ ] Paint", "[x] Paint")),
        (("Berths match", "Moorings match"), ("Berths match", "Moorings match")),
        (("the crew list]]", "the roster]]"), ("[the `crew` list]", "[the roster]")),
        (("Cast off.", "Ask [[MEMORY (shop)]]."), ("Cast off.", "Ask [[MEMORY]].")),
        (("|upper|[[crew (shop)", "|upper|[[MEMORY (shop)"), ("|upper|[[crew", r"|upper|[[MEMORY\|crew")),
        (("Cast off.", r"Pay \$40."), ("Cast off.", "Pay $40.")),
    ],
)
def test_what_the_page_adds_to_a_line_stays_out_of_the_note(boat, on_the_page, in_the_note):
    boat.edit_page("boat", *on_the_page)

    boat.sync()

    assert boat.read("boat.md") == BOAT.replace(*in_the_note)


def test_the_same_edit_arrives_again_after_it_was_taken_back(boat):
    for take_back in (lambda: boat.run("undo"), lambda: boat.write({"boat.md": BOAT}).sync(), lambda: None):
        boat.edit_page("boat", "Cast off", "Untie")
        boat.sync()
        assert "Untie" in boat.read("boat.md")
        take_back()


FORMATTING = [
    ("*Heron*", "_Heron_"),
    ("https://harbour.example/fares_2026.\n", "<https://harbour.example/fares_2026>.<br>\n"),
    ("says www", "says\nwww"),
    ("## Checks\n", "\nChecks\n------\n\n"),
    ("\n* ", "\n- "),
    ("    * The gauge", "\t- The gauge"),
    ("4. Call", "3) Call"),
    ("|Deck|Who|\n|-|-|", "| Deck  | Who |\n| :---- | --- |"),
    ("__cabin__", "**cabin**"),
    ('... and say "done"', "… and say “done”"),
    ("[[crew (shop)", "[[Agent Memory/shop/Topics/crew (shop)"),
]


def reformat(space):
    page = space.page("boat").read_text()
    for old, new in FORMATTING:
        assert old in page
        page = page.replace(old, new)
    space.page("boat").write_text(page)


def test_formatting_changes_no_memory_and_is_left_on_the_page(boat):
    reformat(boat)
    before = boat.both()

    report = boat.sync()

    assert report["cycle"] is None and not report["notices"] and boat.both() == before
    assert not agent_adds(boat)["notices"] and not below(boat).strip()


@pytest.mark.parametrize(
    ("typed", "arrives"),
    [
        (("Pump state", "Bilge state"),) * 2,
        (("Berths match", "Moorings match"),) * 2,
        (("Lock the", "Bolt the"),) * 2,
        (("|nobody|", "|Ole|"),) * 2,
        (("- Pump", "- Shut the gate.\n- Pump"), ("* Pump", "* Shut the gate.\n* Pump")),
    ],
)
def test_formatting_beside_an_edit_stays_out(boat, typed, arrives):
    reformat(boat)
    boat.edit_page("boat", *typed)

    boat.sync()

    assert boat.read("boat.md") == BOAT.replace(*arrives)


DOUBTFUL = [
    ("12.50", "14"),
    (JSON, '{ "knots": 12.5, "ports": ["a", "b"] }'),
    (f"{JSON}\n```", JSON),
    ("```json\n", ""),
    ("# ferry notes", "# Ferry Notes"),
    ("## Checks", "### Checks:"),
    ("Sound the horn with -q first", "Soundthe horn with -q twice"),
    ("|Deck|Who|\n", "|Deck|Who|\n\nAsk first.\n\n"),
    ("2026.\nBerths", "2026.\n\nBerths"),
    ("    * The gauge", "* The gauge"),
    ('say "done".\n', 'say "done".\n\n```sh\nnever closed\n'),
]


@pytest.mark.parametrize(("old", "new"), DOUBTFUL)
def test_a_doubtful_edit_waits_and_can_be_accepted_later(boat, old, new):
    boat.edit_page("boat", old, new)

    (proposal,) = boat.sync()["proposals"]

    assert boat.read("boat.md") == BOAT
    shutil.rmtree(boat.state)
    boat.write({"boat.md": BOAT.replace("Cast off", "Untie")})
    assert [each["id"] for each in boat.sync(at="2026-07-30T12:00:00+00:00")["proposals"]] == [proposal["id"]]
    assert "Untie" in generated(boat)
    boat.edit_page("Review", "- [ ]", "- [x]")
    assert not boat.sync()["proposals"]
    assert boat.read("boat.md") == BOAT.replace("Cast off", "Untie").replace(old, new)
    assert boat.sync()["cycle"] is None
    boat.run("verify")


def test_a_waiting_edit_is_shown_as_a_diff_and_kept_on_its_page(boat):
    boat.edit_page("boat", "12.50", "14")
    typed = JSON.replace("12.50", "14")

    assert kinds(boat.sync()) == ["kept-edit"]

    assert JSON in generated(boat) and f"\n{typed}\n" in below(boat)
    assert re.search(rf"-{re.escape(JSON)}\n +\+{re.escape(typed)}\n", boat.page("Review").read_text())
    told = boat.run("review").stdout
    assert JSON in told and typed in told and "inside a code block" in told
    assert not boat.sync()["notices"]


def test_a_rejected_edit_is_not_proposed_again_or_kept_twice(boat):
    boat.edit_page("boat", "# ferry notes", "# Ferry Notes")
    boat.sync()
    boat.run("review", "--reject", "all")
    agent_adds(boat)

    boat.edit_page("boat", "# ferry notes", "# Ferry Notes")

    assert not boat.sync()["proposals"]
    assert "# ferry notes" in boat.read("boat.md") and boat.page("boat").read_text().count("Ferry Notes") == 1


def test_a_proposal_lapses_when_the_agent_changes_its_lines_and_the_typed_text_stays(boat):
    boat.edit_page("boat", "12.50", "14")
    boat.sync()

    assert not boat.write({"boat.md": BOAT.replace("12.50", "9")}).sync()["proposals"]
    assert '"knots":14' in below(boat)


def test_an_edit_arrives_while_a_formatters_heading_beside_it_waits(boat):
    boat.edit_page("boat", "## Checks\n* Sound the horn", "## CHECKS\n* Sound the bell")

    assert len(boat.sync()["proposals"]) == 1
    assert boat.read("boat.md") == BOAT.replace("horn", "bell")


def test_an_edit_of_a_read_only_note_is_proposed_once_it_can_be_written(boat):
    (boat.memory / "boat.md").chmod(0o444)
    boat.edit_page("boat", "Cast off", "Untie")
    assert "edit-waits" in kinds(boat.sync()) and "Untie" in below(boat)

    (boat.memory / "boat.md").chmod(0o644)
    boat.run("review", "--accept", "all")

    assert boat.read("boat.md") == BOAT.replace("Cast off", "Untie")


def test_a_secret_in_a_waiting_edit_stays_where_it_was_typed_and_goes_nowhere_else(boat):
    secret = "ghp_" + "k7Qz" * 9
    boat.edit_page("boat", "12.50", f'12.50,"auth":"{secret}"')

    report = boat.sync()

    assert "edited-secret" in kinds(report) and not report["proposals"] and boat.read("boat.md") == BOAT
    assert [path for path, data in tree(boat.vault).items() if secret.encode() in data] == [
        "Agent Memory/shop/Topics/boat (shop).md"
    ]


@pytest.mark.parametrize("fate", ["gone", "private", "mirrored"])
def test_an_edit_with_no_note_to_go_to_is_kept_and_the_page_catches_up(boat, fate):
    boat.edit_page("boat", "Cast off", "Untie")
    if fate == "gone":
        (boat.memory / "boat.md").unlink()
    elif fate == "private":
        boat.configure('private = ["boat.md"]')
    else:
        boat.write({"boat.md": "Sold.\n"}).configure("prune = false")

    boat.sync()

    assert "1. Untie." in below(boat) and "Heron" not in boat.page("boat").read_text()


def test_an_edit_outlasts_commands_that_do_not_carry_edits(boat):
    boat.write({"crew.md": "Ina steers.\n\n" + story("Jammed rudder")}).sync()
    boat.edit_page("boat", "Cast off", "Untie")

    boat.run("undo")
    assert kinds(boat.sync("--exclude", "edits")) == ["edited-page"]
    boat.sync()

    assert boat.read("boat.md") == BOAT.replace("Cast off", "Untie") and not below(boat).strip()


@pytest.mark.parametrize("mark", ["text", "/text", "start", "end"])
def test_a_page_that_has_lost_a_mark_is_written_anew_with_what_was_typed(boat, mark):
    page = re.sub(rf"<!-- vaultdream:{mark} .*\n", "", boat.page("boat").read_text())
    boat.page("boat").write_text(page.replace("Cast off", "Untie").replace("---\n", "---\nmine: true\n", 1))

    agent_adds(boat)

    assert "Untie" in below(boat) and "Heron" not in below(boat) and "mine: true" in generated(boat)
    assert "Untie" not in boat.read("boat.md")


def test_an_edit_on_an_older_copy_of_the_page_takes_back_nothing_newer(boat):
    older = boat.page("boat").read_text()
    agent_adds(boat)
    newer = boat.read("boat.md")

    boat.page("boat").write_text(older.replace("Cast off", "Untie"))
    boat.sync()

    assert boat.read("boat.md") == newer.replace("Cast off", "Untie")


@pytest.mark.parametrize("style", ["merge", "diff3"])
@pytest.mark.parametrize("both_synced", [False, True])
def test_a_git_conflict_on_a_page_never_reaches_memory(boat, style, both_synced):
    def git(*args):
        return boat.git("-C", str(boat.vault), "-c", f"merge.conflictStyle={style}", *args)

    git("init", "-b", "desk")
    git("add", ".")
    git("commit", "-m", "Start")
    git("checkout", "-b", "phone")
    boat.edit_page("boat", "Cast off", "Push off")
    if both_synced:
        page = re.sub(r"(vd_revision: .r|vaultdream:start \S+ )\w{4}", r"\g<1>0000", boat.page("boat").read_text())
        boat.page("boat").write_text(page)
    git("commit", "-am", "On the phone")
    git("checkout", "desk")
    boat.edit_page("boat", "Cast off", "Untie")
    if both_synced:
        boat.sync()
    git("commit", "-am", "At the desk")
    before = boat.read("boat.md")
    assert "CONFLICT" in git("merge", "phone")

    report = boat.sync()

    assert boat.read("boat.md") == before and not report["proposals"]
    assert "conflict markers" in report["notices"][0]["text"]
    assert "Push off" in below(boat) and (both_synced or "Untie" in below(boat))
    assert not re.search(r"(?m)^(<{7}|={7}|>{7}|\|{7})", boat.page("boat").read_text())
    agent_adds(boat)
    boat.edit_page("boat", "Log the time", "Log the hour")
    boat.sync()
    assert "Log the hour" in boat.read("boat.md")


def test_a_note_that_quotes_conflict_markers_can_still_be_edited(space):
    text = "A clash looks like this:\n\n```\n<<<<<<< ours\n=======\n>>>>>>> theirs\n```\n"
    space.write({"MEMORY.md": "See git.md.\n", "git.md": text}).sync()
    space.edit_page("git", "A clash", "A conflict")

    space.sync()

    assert space.read("git.md") == text.replace("A clash", "A conflict")


@needs_prettier
@pytest.mark.parametrize("options", ["", "--prose-wrap always --print-width 40", "--prose-wrap never --use-tabs"])
@pytest.mark.parametrize("word", ["takes", "carries"])
def test_prettier_changes_no_memory_and_holds_up_no_edit(boat, options, word):
    boat.edit_page("boat", "takes", word)
    page = boat.page("boat").read_text()
    subprocess.run(["node", PRETTIER, "--write", *options.split(), "."], cwd=boat.folder, check=True)
    assert boat.page("boat").read_text() != page
    memory = tree(boat.memory) | {"boat.md": BOAT.replace("takes", word).encode()}

    (proposal,) = boat.sync()["proposals"]

    assert tree(boat.memory) == memory and "code block" in proposal["reason"]
    assert "Heron" not in below(boat)
    assert not agent_adds(boat)["notices"]
    boat.run("verify")


def test_a_wrap_that_makes_a_heading_by_accident_changes_no_memory(space):
    space.write({"MEMORY.md": "See sums.md.\n", "sums.md": "The Total = fares plus tips.\n"}).sync()
    space.edit_page("sums", " = ", "\n=\n")

    space.sync()

    assert space.read("sums.md") == "The Total = fares plus tips.\n"


def test_spaces_that_a_formatter_moved_inside_an_edited_block_stay_as_they_were(space):
    text = "Quote it as ` a b ` when you ask the old clerk.\n"
    space.write({"MEMORY.md": "See desk.md.\n", "desk.md": text}).sync()
    space.edit_page("desk", "` a b ` when you ask the old", "`a b` when you ask the new")

    space.sync()

    assert space.read("desk.md") == text.replace("old", "new")


def test_a_linters_heading_case_freezes_no_page(boat):
    for page in boat.folder.rglob("*.md"):
        page.write_text(re.sub(r"(?m)^#+ [\w ]+$", lambda heading: heading[0].upper(), page.read_text()))

    assert kinds(agent_adds(boat)) == ["kept-edit"]
    assert boat.read("boat.md").startswith(BOAT)


# Each `@` becomes a word that stands nowhere else, so that an edit can find its place in both the note and the page.
PHRASES = [
    *("@", "@ and @", "*@*", "**@**", "`@ <b>`", "@++", "--@", "@ ✅", "@ 港", "$@", "#@", "<@>", "%%@%%", "@ & @"),
    *("@_@", "[@](https://example.org/@)", "https://example.org/@", "[[@]]", "@:: @", "`<% @ %>`", r"C:\@", '"@"'),
]
IN_A_NOTE = [r"\[@\]", r"\$@", "[[crew|@]]", "[@](crew.md)", "![@](@.png)", "www.@.example"]
BLOCKS = [
    *("@ …", "@ …\n@ …", "## @ …", "- @ …\n- @ …\n  - @ …", "1. @ …\n2. @ …", "> @ …\n> @ …", "- [ ] @ …"),
    *("| @ | @ |\n|---|---|\n| @ | … |", "```sh\n@ …\n\n@\n```", "~~~toy\n@ …\n~~~", "* @ …\n\n  @ …"),
]


class Typist:
    def __init__(self, seed):
        self.random, self.words = random.Random(seed), 0

    def fill(self, shape, phrases=PHRASES):
        def word(_):
            self.words += 1
            return f"w{self.words}x"

        return re.sub("@", word, re.sub("…", lambda _: " ".join(self.random.sample(phrases, 2)), shape))

    def block(self, phrases=PHRASES):
        return self.fill(self.random.choice(BLOCKS), phrases)

    def edit(self, blocks):
        """A function that makes one random edit, to the blocks of either the note or its page."""
        at, to = self.random.sample(range(len(blocks)), 2)
        word = self.random.choice(re.findall(r"(?m)(?:^|(?<= ))w\d+x(?= |$)", blocks[at]))
        block, phrase, item = self.block(), self.fill("@ …"), self.fill("\n- @ …")

        def retyped(new):
            return lambda old: [text.replace(word, new) for text in old]

        def moved(old):
            rest = old[:at] + old[at + 1 :]
            return [*rest[:to], old[at], *rest[to:]]

        return self.random.choice(
            [
                retyped(phrase),
                retyped(f"{word} {phrase}"),
                retyped(word.upper()),
                lambda old: [*old[:at], old[at] + item, *old[at + 1 :]],
                lambda old: [*old[:at], block, *old[at:]],
                lambda old: [*old, block],
                lambda old: [*old[:at], block, *old[at + 1 :]],
                lambda old: old[:at] + old[at + 1 :],
                moved,
            ]
        )


def type_at_random(space, seed):
    """Returns whether the edit arrived at once."""
    typist, name = Typist(seed), f"n{seed}"
    blocks = [typist.block(PHRASES + IN_A_NOTE) for _ in range(5)]
    edit, head = typist.edit(blocks), "---\ntype: project\n---\n\n"
    before, typed = (head + "\n\n".join(text) + "\n" for text in (blocks, edit(blocks)))
    space.write({f"{name}.md": before.encode()}).sync("--include", "rescue")
    shown = generated(space, name).partition("text -->\n\n")[2].partition("\n\n<!-- vaultdream:/text")[0]
    lines = iter(shown.split("\n"))
    on_the_page = ["\n".join([next(lines, "") for _ in f"{block}\n".split("\n")][:-1]) for block in blocks]
    space.edit_page(name, shown, "\n\n".join(edit(on_the_page)))

    proposals = space.sync("--include", "rescue,edits")["proposals"]

    if proposals:
        assert space.read(f"{name}.md") == before, seed
        space.run("review", "--accept", proposals[0]["id"])
    assert space.read(f"{name}.md") == typed, seed
    return not proposals


@pytest.mark.parametrize("batch", range(5))
def test_random_edits_arrive_as_typed_or_leave_memory_unchanged_with_a_proposal(space, batch):
    space.write({"MEMORY.md": "See crew.md.\n", "crew.md": "Ina steers.\n"}).configure('pinned = ["*"]')

    at_once = [type_at_random(space, seed) for seed in range(20 * batch, 20 * batch + 20)]

    assert sum(at_once) >= 10
    space.run("verify")
