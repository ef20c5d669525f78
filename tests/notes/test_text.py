"""Reading files and Markdown as people and agents really write them."""

import re
import unicodedata
from datetime import date
from itertools import product

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from workspace import CRON, Workspace, note, short, text

from vaultdream.errors import Unreadable
from vaultdream.language import cues, dates, vocabulary
from vaultdream.language.words import flat, sentences, words
from vaultdream.markdown import diff, disarm, frontmatter, links
from vaultdream.markdown import encoding as forms
from vaultdream.model import File, Form
from vaultdream.notes import budget, secrets
from vaultdream.notes.note import CUE_KINDS, Note
from vaultdream.passes import open_work
from vaultdream.passes.rescue.losses import Haystack
from vaultdream.vault.record import escapes

CAFE = note(CRON.replace("Cron", "Café") + "\n## Schedule\n- Jobs\n    - At two.\n")
SAVED = {
    "crlf": lambda body: body.replace("\n", "\r\n").encode(),
    "cr": lambda body: body.replace("\n", "\r").encode(),
    "bom": lambda body: body.encode("utf-8-sig"),
    "bom and crlf": lambda body: body.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda body: b"\xff\xfe" + body.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16 big-endian": lambda body: b"\xfe\xff" + body.encode("utf-16-be"),
    "utf-16 with no mark": lambda body: body.encode("utf-16-le"),
    "windows-1252": lambda body: body.encode("cp1252"),
    "no final newline": lambda body: body.rstrip("\n").encode(),
    "tabs": lambda body: body.replace("    - At", "\t- At").encode(),
    "title above the frontmatter": lambda body: f"# Jobs\n\n{body}".encode(),
    "blank line above the frontmatter": lambda body: f"\n{body}".encode(),
    "mixed endings": lambda body: body.replace("Schedule\n", "Schedule\r\n").encode(),
}


@pytest.fixture
def pruned(tmp_path):
    clean = Workspace(tmp_path / "clean").with_cron().write({"cron.md": CAFE})
    clean.sync()
    return clean.read("cron.md")


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_gets_the_same_result_in_its_own_form(space, pruned, saved):
    space.with_cron().write({"cron.md": saved(CAFE)}).sync()
    assert (space.memory / "cron.md").read_bytes() == saved(pruned)

    space.run("undo")
    assert (space.memory / "cron.md").read_bytes() == saved(CAFE)


@pytest.mark.parametrize(
    "body",
    [
        unicodedata.normalize("NFD", CAFE),
        CAFE.replace("RESOLVED", "resolved"),
        CAFE.replace("Jun 11, 2026", "11 June 2026"),
    ],
)
def test_other_spellings_get_the_same_status_line(space, pruned, body):
    space.with_cron().write({"cron.md": body}).sync()

    assert short(space.read("cron.md")) == short(pruned)


def test_a_lower_case_index_is_the_index(space):
    report = space.write({"memory.md": "# Notes\n", "van.md": "The van is blue.\n"}).sync()

    assert report["changed"] == ["memory.md"] and "(van.md)" in space.read("memory.md")


@given(
    st.binary(max_size=60)
    | st.text(max_size=40).flatmap(lambda body: st.sampled_from(["utf-8", "utf-16", "utf-8-sig"]).map(body.encode))
)
def test_whatever_can_be_decoded_is_encoded_to_the_same_bytes(data):
    try:
        decoded = forms.decode(data)
    except Unreadable:
        return
    assert forms.encode(*decoded) == data


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le", "utf-16-be", "utf-8"])
@pytest.mark.parametrize("line", ["é", "€50", "“x”", "Café", "± ½ × 3", "Größe: 5 µm", '<meta charset="utf-16"> né'])
def test_a_short_note_with_no_mark_is_read_as_it_was_typed(line, encoding):
    line = f"- {line}"
    assert forms.decode(f"{line}\n".encode(encoding)) == ((line,), Form(encoding))


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=40))
def test_valid_utf8_is_never_read_as_anything_else(body):
    assert forms.decode(body.encode())[1].encoding == "utf-8"


@pytest.mark.parametrize(
    "data", [b"The van is blue.\0\n", "ポンプは赤い".encode("shift_jis"), "Αντλία".encode("cp1253"), b"caf\x81\n"]
)
def test_bytes_that_only_happen_to_decode_are_refused(data):
    with pytest.raises(Unreadable, match="Save it as UTF-8"):
        forms.decode(data)


@pytest.mark.parametrize(
    ("front", "wanted"),
    [
        ("type: feedback\npinned: true", {"type": "feedback", "pinned": "true"}),
        ("metadata: \n  node_type: memory\n  type: feedback", {"type": "feedback"}),
        ("metadata: {type: user, pinned: yes}", {"type": "user", "pinned": "yes"}),
        (
            "description: Deploy: use the blue slot\ntype: project",
            {"description": "Deploy: use the blue slot", "type": "project"},
        ),
        ("description: fixed in PR #123 today", {"description": "fixed in PR #123 today"}),
        ("description: \"He said \\\"no\\\"\"\nname: 'it''s'", {"description": 'He said "no"', "name": "it's"}),
        ("description: >-\n  two\n  lines\nType: user", {"description": "two lines", "type": "user"}),
        ('description: "never closed\ntype: user', {"description": "never closed", "type": "user"}),
        ("title: 2026-02-30\nname: `code` first", {"title": "2026-02-30", "name": "`code` first"}),
    ],
)
def test_frontmatter_is_read_tolerantly(front, wanted):
    assert wanted.items() <= frontmatter.properties(tuple(f"---\n{front}\n---\nBody".split("\n"))).items()


def test_prose_between_two_rules_is_no_frontmatter():
    assert not frontmatter.find(("---", "Just a sentence.", "---", "More."))


@pytest.mark.parametrize(
    "front", ["description: Deploy: use the blue slot # really", "pinned: false\nmetadata:\n    type: project"]
)
def test_frontmatter_is_never_rewritten(space, front):
    space.with_cron().write({"cron.md": f"---\n{front}\n---\n{CRON}"}).sync()

    assert space.read("cron.md").startswith(f"---\n{front}\n---\n\n- RESOLVED")


def test_blocks_have_their_line_ranges():
    lines = tuple(
        text("""
        Intro
        wrapped.

        ## One
        - item
          - child

        ```sh
        # not a heading
        ```
        ### Deeper
        | a |
        |---|

        Two
        ---
        > quote
        """).splitlines()
    )

    found = [(block.kind, block.start, block.end) for block in Note(File("a.md", lines)).root.walk()][1:]

    assert found == [
        ("paragraph", 0, 2),
        ("section", 3, 13),
        ("item", 4, 6),
        ("item", 5, 6),
        ("code", 7, 10),
        ("section", 10, 13),
        ("table", 11, 13),
        ("section", 14, 17),
        ("quote", 16, 17),
    ]


@pytest.mark.parametrize(
    ("link", "path"),
    [
        ("[[tides]]", "notes/tides.md"),
        ("[[tide-import#Steps|how]]", "notes/tides.md"),
        ("[[Tide_Import.md]]", "notes/tides.md"),
        ("[x](notes/tides.md#steps)", "notes/tides.md"),
        ("[x](./my%20van.md)", "my van.md"),
        ("[x](<my van.md>)", "my van.md"),
        ("[x](../elsewhere/tides.md)", None),
        ("[x](https://example.org/tides.md)", None),
        ("[[nothing]]", None),
    ],
)
def test_links_resolve_by_path_stem_and_name(link, path):
    resolver = links.Resolver({"notes/tides.md": "tide-import", "my van.md": ""})

    assert resolver.resolve(next(links.find(f"See {link}.")), "MEMORY.md") == path


def test_links_in_code_are_no_links():
    body = Note(File("a.md", ("`[[a]]` and \\[[b]]", "```", "[[ -f x ]]", "```")))

    assert not [link for line in body.prose for link in links.find(line)]


@pytest.mark.parametrize(
    ("spelling", "day"),
    [
        *[
            (each, "2026-03-28")
            for each in (
                "2026-03-28",
                "Mar 28",
                "March 28, 2026",
                "28 March",
                "28th of March 2026",
                "20260328",
                "2026-03-27/28",
                "March 25-28, 2026",
                "28.03.2026",
                "3/28/2026",
                "28 mars 2026",
                "2026年3月28日",
                "2026/3/28",
            )
        ],
        ("Dec 30", "2025-12-30"),
        ("March 2026", "2026-03-31"),
        *[
            (each, None)
            for each in (
                "03/04/2026",
                "08-07",
                "version 4.27",
                "it may 3 times",
                "2026-02-30",
                "`2026-03-28`",
                "port 8080",
                "id 120260328",
            )
        ],
    ],
)
def test_dates(spelling, day):
    assert [str(found.day) for found in dates.find(f"Fixed, {spelling}.", date(2026, 6, 12))] == [day] * bool(day)


@pytest.mark.parametrize(
    ("heading", "nearby", "day"),
    [
        ("4.27 Baselines", "2026-04-24", "2026-04-27"),
        ("Essai (08-07)", "2026-07-06", "2026-07-08"),
        ("4.27 Baselines", "2026-01-10", None),
        ("1.16 Quirks", "2026-06-01", None),
    ],
)
def test_a_short_date_needs_a_full_one_nearby(heading, nearby, day):
    found = dates.in_heading(heading, date(2026, 9, 1), frozenset({date.fromisoformat(nearby)}))

    assert [str(each.day) for each in found] == [day] * bool(day)


def test_the_index_is_measured_as_the_agent_gets_it():
    lines = ("---", "a: b", "---", "", "<!-- two", "lines -->", "漢🌱", "  <!-- kept -->", "")

    assert budget.size(lines, Form()) == (2, 3 + 1 + 15)
    assert budget.size(lines, Form(newline="\r\n")).units == 20


def test_a_language_needs_its_rule_and_open_words():
    with pytest.raises(ValueError, match="rule, open"):
        vocabulary.load("xx.toml", 'common = "a"\ndone = "b"\nqualifier = "c"')


AWKWARD = st.lists(st.sampled_from([*"ab `\\<%=$\t\r\x00\u2028\ufeff␛", "```", "␛20", "<%", "> "]), max_size=12).map(
    "".join
)
LINES = st.lists(st.sampled_from(["", "a", "b", "c", "d", "e"]), max_size=12).map(tuple)


@given(AWKWARD)
def test_the_fenced_form_is_exact_and_inert(line):
    escaped = escapes.escape(line)

    assert escapes.unescaped(escaped) == (line,)
    assert "<%" not in escaped and escaped == escaped.rstrip() and escaped.replace("\t", "").isprintable()


@given(st.text(max_size=80))
def test_sentences_join_up_again(prose):
    assert "".join(sentences(prose)) == prose


@given(LINES, LINES)
def test_a_merge_with_one_side_unchanged_is_the_other_side(base, other):
    assert diff.merge(base, other, base) == diff.merge(base, base, other) == diff.merge(base, other, other) == other


@given(LINES, LINES, LINES)
def test_a_merge_keeps_what_either_side_added(base, other, live):
    other, live = (*other, "theirs"), ("ours", *live)

    assert {"ours", "theirs"} <= set(diff.merge(base, other, live))


def test_an_item_that_opens_with_a_list_has_all_of_that_list_as_its_text():
    (item,) = Note(File("a.md", ("- - The pump is red.", "    - Never drain it."))).root.children
    assert (item.body, item.text) == (2, "The pump is red. Never drain it.")


LINE_MARKS = ["", " ", "  ", "    ", "\t", "- ", "* ", "1. ", "7) ", "10. ", "> ", "# ", "## ", "\r"]
LINE_ENDS = [
    *("", "word", "**bold** word", "`code`", "2026-01", "é", "§", "\u00a0", "title #", "-", "1.", "---", "===", "***"),
    *("a | b", "- | -", "```", "```sh", "~~~", "<!--", "end -->", "<div>", "<pre>", "end </pre>"),
    *("| a | b |", "|---|:-:|", "|-|", "= query", "$= script", "--force", "#1", "~~old~~", "```a`"),
]
MARKED_LINE = st.tuples(*[st.sampled_from(LINE_MARKS)] * 2, st.sampled_from(LINE_ENDS)).map("".join)


MARKDOWN = st.lists(st.just("") | st.sampled_from(LINE_ENDS) | MARKED_LINE, max_size=12).map(tuple)


@given(MARKDOWN)
@example(("", "|---|:-:|", "|---|:-:|", "|---|:-:|"))
@example(("<div>", "- word", "", "word", "7) word", "1. word"))
def test_every_line_with_text_belongs_to_a_block(lines):
    root = Note(File("a.md", ("Start.", "", *lines))).root
    covered = {at for block in root.children for at in range(block.start, block.end)}

    assert {at for at, line in enumerate(lines, start=2) if line.strip()} <= covered


def test_a_quoted_item_that_opens_with_a_heading_keeps_its_bullet():
    assert disarm.quoted(("## Pumps", "- # Red", "  Never drain it.")) == (
        "**Pumps**",
        "",
        "- # Red",
        "  Never drain it.",
    )


@pytest.mark.parametrize("kind", sorted(kind for kind in CUE_KINDS if vocabulary.phrases(kind, vocabulary.ENGLISH)))
def test_a_cue_of_any_kind_is_found_in_the_block_that_has_it(kind):
    for phrase in filter(None, vocabulary.phrases(kind, vocabulary.ENGLISH)):
        pumps = Note(File("pumps.md", ("- Pump", f"  - Pump: **{' '.join(phrase).title()}**.", "- Valve")))
        outer, _ = pumps.root.children

        assert pumps.blocks_with(kind) == [outer.children[0]]
        assert pumps.says(outer.children[0], kind) and not pumps.says(outer, kind)


@given(st.text(st.characters(codec="ascii")))
def test_an_accent_elsewhere_in_a_text_changes_none_of_its_words(body):
    assert words(f"{body} É") == [*words(body), "é"]


def test_asking_for_an_unknown_kind_of_cue_is_an_error():
    with pytest.raises(ValueError, match="rules"):
        Note(File("a.md", ("Never drain the pump.",))).blocks_with("done", "rules")


def first_title(note):
    return note.root.sections[0].title


def test_a_fact_from_before_a_line_was_forgotten_does_not_bring_it_back():
    file = File("a.md", ("# The spare pump", "It is red."))
    assert Note(file).fact(first_title) == "The spare pump"

    assert Note(file, forgotten=frozenset({secrets.line_key(file.lines[0])})).fact(first_title) == secrets.FORGOTTEN


def test_two_nameless_functions_cannot_share_a_fact():
    with pytest.raises(TypeError, match="no name of its own"):
        Note(File("a.md", ())).fact(lambda note: note.path)


PIECES = [
    "PR",
    "prs",
    "MR",
    "pull request",
    "#",
    "(",
    ")",
    " ",
    "a",
    "12",
    "2026-01-05",
    "[x]",
    "✅",
    "❌",
    "⚠",
    "NEVER",
]


@pytest.mark.parametrize(
    ("quick", "plain"),
    [
        (cues.TICK, r"[✅✔✓☑]|^\[[xX]\]"),
        (cues.CAUTION, "[⚠🚨🚧⏳⛔❗]|^❌"),
        (cues.SHOUTED_RULE, r"\b(?:NEVER|ALWAYS|MUST NOT|DO NOT|DON'T|POLICY|RULE)\b"),
    ],
)
def test_a_pattern_that_is_written_for_speed_finds_what_its_plain_form_does(quick, plain):
    for sample in map("".join, product(PIECES, repeat=3)):
        assert bool(quick.search(sample)) == bool(re.search(plain, sample)), sample


def test_a_clause_that_reads_as_an_order_holds_its_sentence_even_inside_code():
    assert cues.in_force("Traced it to the line `cd app; run all jobs` in PR #7.", vocabulary.ENGLISH) == "rule"


@pytest.mark.parametrize(("label", "found"), [("Build", []), ("Pumps", ["TODO: pin the compiler"])])
def test_what_stands_under_bookkeeping_is_no_open_work(label, found):
    items = open_work.items(Note(File("a.md", (f"- {label}:", "  - TODO: pin the compiler"))))

    assert [item.text for item in items] == found


def test_no_sentence_scores_below_the_lowest():
    assert cues.storyness("If it is slow, you can wait, and it still works.", vocabulary.ENGLISH) == cues.LOWEST


@pytest.mark.parametrize("line", ["Cool to 4 \u212aelvin first", "The cafe\u0301 opens at nine"])
def test_a_line_is_found_whatever_its_normal_form(line):
    assert Haystack([], [("Another line", line)]).has((flat([line]),))
