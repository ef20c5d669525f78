"""The model labels sentences and rules on pairs. Here it is played by a function that looks for words."""

import json
import re

import pytest
from workspace import Workspace, note, short, story, text, tree

INDEX = "- [Tides](tides.md) — the tide table import\n"
PAST = "Spent the morning on the harbour feed, and the afternoon on a sample from the old ferry timetable."
LIVE = (
    "Use metres for heights and depths, and give each time in the local zone of the harbour that it belongs to. " * 2
    + "Thanks."
)
MORE = "Then came a long call with the harbour office about the ferry, and a second sample after lunch."


@pytest.fixture
def shop(tmp_path):
    return Workspace(tmp_path)


def start(shop, body, **more):
    """Recorded, but not pruned by the rules, so that only the model's part shows."""
    shop.write({"MEMORY.md": INDEX, "tides.md": note(body), **more}).sync("--include", "rescue")
    return shop


def checkout(shop):
    return shop.json("reflect", "checkout", "--prune")


def commit(shop, batch, answer, code=0):
    return shop.run("reflect", "commit", batch["batch_id"], "-", stdin=json.dumps(answer), code=code)


def numbered(item):
    body = item["text"].partition("\n\n")[2]
    return dict(re.findall(r"(?s)\{(\d+)\} (.*?)(?=\{[\d-]+\} |\n\n|\n#|\Z)", body))


def label(shop, story="ferry", unsure="maybe", pairs="unsure"):
    """Answers every batch, and returns what was asked."""
    asked = []
    while (batch := checkout(shop))["batch_id"]:
        answers = []
        for position, item in enumerate(batch["items"], start=1):
            if batch["contract"]["task"] == "pairs":
                asked.append(item["text"])
                answers.append({"item": position, "ruling": pairs})
                continue
            found = numbered(item)
            asked += [" ".join(each.split()) for each in found.values()]
            chosen = {
                key: ", ".join(number for number, each in found.items() if re.search(pattern, each))
                for key, pattern in (("story", story), ("unsure", unsure))
            }
            answers.append({"item": position, **chosen})
        commit(shop, batch, {"items": answers})
    return asked


def body(shop):
    return short(shop.read("tides.md")).split("---\n", 2)[2].lstrip("\n")


def pruned(shop, markdown):
    """Every case also has to be final, to ask nothing twice, and to come back whole."""
    start(shop, markdown)
    label(shop)
    shop.sync()
    result, sides = body(shop), shop.both()
    shop.sync()
    assert shop.both() == sides
    assert label(shop) == []
    for entry in shop.entry_ids():
        shop.run("restore", entry)
    assert shop.read("tides.md").split() == note(markdown).split()
    shop.sync()
    assert shop.read("tides.md").split() == note(markdown).split()
    return result


CASES = {
    "a paragraph with one live sentence stays whole": (
        f"Heights are in metres. {PAST} {MORE}\n",
        f"Heights are in metres. {PAST} {MORE}\n",
    ),
    "doubt means live": (f"{PAST} {MORE} The ferry is maybe late.\n", f"{PAST} {MORE} The ferry is maybe late.\n"),
    "a section goes with its subsections": (
        f"Heights are in metres.\n\n## Harbour diary\n\n{PAST}\n\n### Later\n\n{MORE}\n\n## Feed\n\nIt is hourly.\n",
        "Heights are in metres.\n\n- LOGGED by 2026-06-12: … →\n\n## Feed\n\nIt is hourly.\n",
    ),
    "a heading that is a rule stays": (
        f"## Never import at night\n\n{PAST} {MORE}\n",
        "## Never import at night\n\n- LOGGED by 2026-06-12: … →\n",
    ),
    "a dated section gives its day, and does not slip under another heading": (
        f"## Feed\n\nThe feed is hourly.\n\n## Harbour visit, 2026-03-02\n\n{PAST} {MORE}\n",
        "## Feed\n\nThe feed is hourly.\n\n## Earlier work\n\n- LOGGED 2026-03-02: … →\n",
    ),
    "a live paragraph stays under the line of its section": (
        f"## Harbour visit, 2026-03-02\n\n{PAST} {MORE}\n\nHeights are in metres.\n",
        "- LOGGED 2026-03-02: … →\n\n  Heights are in metres.\n",
    ),
    "no half list is left": (
        f"We asked for these:\n- {PAST}\n- {MORE}\n- Heights are in metres.\n",
        f"We asked for these:\n- {PAST}\n- {MORE}\n- Heights are in metres.\n",
    ),
    "no gap is left in numbers": (f"1. {PAST} {MORE}\n2. Load the file.\n", f"1. {PAST} {MORE}\n2. Load the file.\n"),
    "a live lead-in keeps what it introduces": (
        f"Start the import only with this command:\n\n```\nimport --ferry {PAST} {MORE}\n```\n",
        f"Start the import only with this command:\n\n```\nimport --ferry {PAST} {MORE}\n```\n",
    ),
    "a pronoun keeps its antecedent": (
        f"{PAST} {MORE}\n\nThis is still there.\n",
        f"{PAST} {MORE}\n\nThis is still there.\n",
    ),
    "less than a status line is left alone": ("Saw the ferry.\n\nUse metres.\n", "Saw the ferry.\n\nUse metres.\n"),
}


@pytest.mark.parametrize(("before", "after"), CASES.values(), ids=CASES)
def test_a_block_leaves_only_when_all_of_it_is_story(shop, before, after):
    assert re.sub(r"(\d): .* →", r"\1: … →", pruned(shop, before)) == after


def test_no_sentence_ends_inside_markup(shop):
    whole = [
        "**One. Two.**",
        "*Three. Four.*",
        'She said "Five. Six."',
        "See [Seven. Eight](http://x.test).",
        "`a. B`.",
    ]
    assert label(start(shop, "Zero is here. " + " ".join(whole))) == ["Zero is here.", *whole]


def test_the_entry_has_the_words_and_says_who_ruled(shop):
    label(start(shop, f"Use metres.\n\n## Feed trial\n\n{PAST} {MORE}\n"))
    before = shop.read("tides.md")
    shop.sync()
    assert f"> **Feed trial**\n>\n> {PAST} {MORE}" in shop.log()
    assert "your model read all of it as history" in shop.log()
    assert "harbour" not in next(shop.state.rglob("rulings.json")).read_text()
    shop.run("undo")
    shop.sync()
    assert shop.read("tides.md") == before
    shop.run("verify")


def test_restore_keeps_what_was_written_since(shop):
    label(start(shop, f"{LIVE}\n\n{PAST} {MORE}\n\nUse local time.\n"))
    shop.sync()
    shop.write({"tides.md": shop.read("tides.md").replace("Use local", "Mind the gap.\n\nUse local")})
    shop.run("restore", *shop.entry_ids())
    assert body(shop) == f"{LIVE}\n\n{PAST} {MORE}\n\nMind the gap.\n\nUse local time.\n"


def test_a_note_with_nothing_live_is_retired(shop):
    label(start(shop, f"# Harbour feed trial\n\n{PAST}\n\n## Later\n\n{MORE}\n"))
    shop.sync()
    assert not (shop.memory / "tides.md").exists()
    assert short(shop.read("MEMORY.md")) == "- LOGGED by 2026-06-12: Harbour feed trial →\n"
    shop.run("restore", *shop.entry_ids())
    assert MORE in shop.read("tides.md")
    assert shop.read("MEMORY.md") == INDEX


def test_what_may_not_leave_is_not_numbered_and_what_is_private_is_not_sent(shop):
    token = "ghp_" + "a1" * 18
    start(
        shop,
        f"Open to all.\n\n<!-- keep -->\nA kept ferry.\n\nThe key is {token}.\n\n<private>A quiet ferry.</private>\n",
        **{
            "pinned.md": note("A pinned ferry.", description="Pinned title", pinned="true"),
            "private.md": note("A private ferry.", description="Private title", private="true"),
            "rule.md": note("A ferry rule.", kind="feedback"),
        },
    )
    (item,) = checkout(shop)["items"]
    assert list(numbered(item).values()) == ["Open to all."]
    assert not re.search("kept|quiet|ghp_|(?i:pinned)|Private|A private|ferry rule", item["text"])


def test_recent_text_is_asked_about_once_it_has_aged(shop):
    shop.write({"MEMORY.md": INDEX, "tides.md": note(f"Use metres. {PAST}")}, when="2026-06-24T09:00:00+00:00").sync()
    assert label(shop) == []
    shop.now = "2026-07-03T12:00:00+00:00"
    assert label(shop) == ["Use metres.", PAST]


def test_only_an_edited_sentence_is_asked_again_until_the_note_has_changed_much(shop):
    facts = [f"Station {number} reports its heights in metres." for number in range(9)]
    assert label(start(shop, " ".join(facts))) == facts

    def rewritten(day, *sentences):
        shop.write({"tides.md": note("\n".join(sentences))}, when=f"2026-{day}-01T09:00:00+00:00")
        shop.sync("--include", "rescue", at=f"2026-{day}-20T12:00:00+00:00")
        return label(shop)

    assert rewritten("07", *reversed(facts)) == []
    assert rewritten("08", "Station 0 reports in feet.", *facts[1:]) == ["Station 0 reports in feet."]
    news = [f"Station {number} has been closed for good since August." for number in range(3)]
    assert rewritten("09", *facts[1:], *news) == [*facts[1:], *news]
    assert label(shop) == []


def test_the_rules_leave_what_the_model_called_live(shop):
    section = story("Tide import")
    label(start(shop, f"Use metres.\n\n{section}"))
    shop.sync()
    assert section in shop.read("tides.md")
    next(shop.state.rglob("rulings.json")).write_text("{ damaged")
    shop.sync()
    assert section not in shop.read("tides.md")


def test_with_review_all_it_is_proposed(shop):
    shop.configure("review_all = true")
    label(start(shop, f"Use metres.\n\n{PAST} {MORE}\n"))
    shop.sync()
    assert PAST in shop.read("tides.md")
    shop.edit_page("Review", "- [ ]", "- [x]")
    shop.sync()
    assert PAST not in shop.read("tides.md")


def test_a_long_note_comes_in_parts_that_know_of_each_other_and_of_newer_notes(shop):
    long = "".join(f"## Station {at}\n\n" + f"Gauge {at} is read by hand at noon. " * 100 + "\n\n" for at in range(6))
    start(shop, f"Begun 2026-03-02.\n\n{long}", **{"tides-2.md": note("Begun 2026-04-01.", description="Second try")})
    first, second = checkout(shop)["items"][:2]
    assert "This is part 1 of 2.\nHeadings after it: ## Station 4 | ## Station 5" in first["text"]
    assert "- tides-2.md (2026-04-01) Second try" in second["text"]
    assert second["text"].partition("\n\n")[2].startswith("## Station 4\n\n{1} Gauge 4")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("I am sorry, I cannot help.", "does not fit"),
        ({"items": []}, "item 1 is missing"),
        ({"items": [{"item": 2, "story": "", "unsure": ""}]}, "the batch has 1 item"),
        ({"items": [{"item": 1, "story": "1", "unsure": ""}] * 2}, "answered twice"),
        ({"items": [{"item": 1, "story": "2-4", "unsure": ""}]}, "from 1 to 3"),
        ({"items": [{"item": 1, "story": "3-2", "unsure": ""}]}, "from 1 to 3"),
        ({"items": [{"item": 1, "story": "2", "unsure": "all"}]}, '"all" is not a number'),
        ({"items": [{"item": 1, "story": "2", "unsure": "", "text": "New words."}]}, "does not fit"),
    ],
)
def test_a_bad_answer_is_refused_whole_and_can_be_given_again(shop, answer, cause):
    batch = checkout(start(shop, f"Use metres. {PAST} {MORE}\n"))
    assert cause in commit(shop, batch, answer, code=1).stderr
    assert not list(shop.state.rglob("rulings.json"))
    assert json.loads(commit(shop, batch, {"items": [{"item": 1, "story": "2-3", "unsure": ""}]}).stdout)["ids"]


def test_numbers_are_not_applied_to_a_note_that_has_changed_since(shop):
    batch = checkout(start(shop, f"{PAST} {MORE} Use metres.\n"))
    shop.write(
        {"tides.md": note(f"Heights count from the chart datum, which is a metre below the quay. {PAST} {MORE}\n")}
    )
    assert json.loads(commit(shop, batch, {"items": [{"item": 1, "story": "1-2", "unsure": ""}]}).stdout) == {"ids": []}
    shop.sync(at="2026-06-25T13:00:00+00:00")
    shop.now = "2026-07-25T12:00:00+00:00"
    assert len(label(shop)) == 3


OLD, NEW = "The tide cache is stored in Redis.", "The tide cache is stored in Postgres."


def conflict(shop, mark=""):
    markdown = f"## Notes 2026-03-02\n\n- {OLD}\n\n## Notes 2026-04-01\n\n{mark}- {NEW}\n"
    assert shop.write({"MEMORY.md": INDEX, "tides.md": text(note(markdown))}).sync()["proposals"]
    return shop


@pytest.mark.parametrize(("ruling", "stays", "proposed"), [("yes", False, 0), ("no", True, 0), ("unsure", True, 2)])
def test_a_ruling_on_a_pair(shop, ruling, stays, proposed):
    asked = label(conflict(shop), pairs=ruling)[-1]
    assert re.search(f"(?s)A, in tides.md, dated 2026-03-02.*{OLD}.*B, in tides.md, dated 2026-04-01.*{NEW}", asked)
    assert len(shop.sync()["proposals"]) == proposed
    assert (OLD in shop.read("tides.md")) == stays
    assert NEW in shop.read("tides.md")
    assert ("your model agreed" in shop.log()) == (not stays)
    assert label(shop) == []


@pytest.mark.parametrize(("ruling", "box", "stays"), [("yes", "-", True), ("no", "x", False)])
def test_the_user_outranks_the_model(shop, ruling, box, stays):
    assert "A, in tides.md" in label(conflict(shop), pairs=ruling)[-1]
    shop.page("Review").write_text(shop.page("Review").read_text().replace("- [ ]", f"- [{box}]"))
    shop.sync()
    shop.sync()
    assert (OLD in shop.read("tides.md")) == stays


def test_a_pair_with_a_pinned_side_is_not_sent(shop):
    assert not any(NEW in each for each in label(conflict(shop, "<!-- keep -->\n")))


def test_two_statements_do_not_take_each_other_along(shop):
    one, other = "Always run the tide import before noon.", "Always run the tide import before lunch."
    third = "Always run the tide import before midday."
    days = "".join(f"## Notes 2026-0{at}-02\n\n- {each}\n\n" for at, each in enumerate((one, other, third), start=2))
    shop.write({"MEMORY.md": INDEX, "tides.md": note(days)}).sync()
    assert sum("A, in tides.md" in each for each in label(shop, pairs="yes")) > 1
    shop.sync()
    assert [each for each in (one, other, third) if each in shop.read("tides.md")] == [third]


@pytest.mark.parametrize("secret", ["ghp_Marigold7mZ2kV9xL4pR8nT1wY6", "<private>for Marigold</private>"])
@pytest.mark.parametrize(
    "markdown",
    [
        note("Use metres.\n\nSTORY\n", description="Harbour feed, SECRET"),
        note("Use metres.\n\n## Feed\n\nThe feed is hourly.\n\nSTORY\n", description="Harbour feed, SECRET"),
        note("Use metres.\n\nSTORY\n", description="", name="Harbour feed, SECRET"),
        "# Harbour feed, SECRET\n\nUse metres.\n\nSTORY\n",
        "Use metres.\n\n## Harbour feed, SECRET\n\nThe feed is hourly.\n\nSTORY\n",
    ],
)
def test_no_title_quotes_a_secret(shop, markdown, secret):
    markdown = markdown.replace("SECRET", secret).replace("STORY", " ".join([PAST, MORE] * 5))
    shop.write({"MEMORY.md": INDEX, "tides.md": markdown}).sync("--include", "rescue")
    label(shop)
    shop.sync()
    assert PAST not in shop.read("tides.md").partition("- LOGGED")[0] and shop.entry_ids()
    assert shop.read("tides.md").count("Marigold") == 1
    assert not [path for path, data in tree(shop.vault).items() if b"Marigold" in data]
