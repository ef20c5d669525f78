"""Search, history and lineage."""

import json
import shutil
import tempfile
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from workspace import CRON, Workspace, note, story

from vaultdream import semantic
from vaultdream.cli import main
from vaultdream.recall import search as text_search
from vaultdream.semantic import onnx_files
from vaultdream.semantic.downloads import SEARCH
from vaultdream.semantic.embeddings import Embedder
from vaultdream.storage.search_index import Filters, SearchIndex

NOTES = {
    "MEMORY.md": "See cron.md, misc.md, next.md, new-plan.md and old-plan.md.\n",
    "cron.md": CRON + "\n" + story("Slow cart"),
    "misc.md": (
        "## Café\nThe crème brûlée list follows ADR-0042, and goes to `out.csv`.\n\n## 部署\n"
        "部署脚本已迁移到新服务器。\n\n"
        "## Other\nADR-0043 is about the csv that goes out.\n"
    ),
    "next.md": "## As of 2026-04-10\n- Next: count the pots.\n\n## As of 2026-05-10\n- Next: order compost.\n",
    "old-plan.md": "Sow in rows.\n",
    "new-plan.md": note("Sow in trays, as for [[cron]].\n", supersedes="old-plan"),
}


@pytest.fixture
def synced(space):
    space.write(NOTES).sync()
    return space


def titles(space, *args):
    return [hit["title"] for hit in space.json("search", *args)["results"]]


def test_a_hit_has_its_date_tier_excerpt_and_link(synced):
    (hit,) = synced.json("search", "why did the invoice stop?")["results"]

    assert (hit["tier"], hit["date"], hit["project"], hit["title"]) == (1, "2026-06-11", "shop", "Cron outage")
    assert (
        hit["link"]
        == f"obsidian://open?vault=My%20Vault&file=Agent%20Memory%2Fshop%2FLog%2F2026%2F2026-06-11%20%28shop%29%23%5E{hit['id']}"
    )
    assert "Nightly invoices stopped" in synced.run("search", "invoices").stdout


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("迁移", "已迁移到"),
        ("脚本迁移了吗", "已迁移到"),
        ("creme brulee", "crème"),
        ("CAFÉ", "crème"),
        ("ADR-0042", "ADR-0042"),
        ("out.csv", "`out.csv`"),
        ('"crème (list] NEAR* -x', "crème"),
    ],
)
def test_any_words_can_be_searched(synced, query, words):
    assert words in synced.json("search", query)["results"][0]["text"]


@pytest.mark.parametrize("query", ['"', "()", "zebra", "ADR-0044"])
def test_nothing_found_is_no_error(synced, query):
    assert titles(synced, query) == [] and "Nothing found" in synced.run("search", query).stdout


def test_the_start_of_a_word_counts_in_a_question_but_not_alone(synced):
    assert titles(synced, "why didn't the invo print") == ["Cron outage"] and titles(synced, "invo") == []


def test_a_limit_keeps_the_best_hits(synced):
    index = SearchIndex(next(synced.state.rglob("search.db")).parent)
    every, two = (text_search.search(index, "shop", "V", "sow traced", Filters(), None, limit) for limit in (None, 2))

    assert len(every) > 2 and two == every[:2]


def test_a_period_is_listed_in_order_and_filters_apply(synced):
    assert titles(synced, "--since", "2026-03-02", "--until", "2026-06-11") == [
        "Slow cart",
        "Next: count the pots",
        "Cron outage",
        "after killing a worker, remove `schedule.lock` before restarting",
    ]
    assert titles(synced, "traced", "--until", "2026-03-31") == ["Slow cart"]
    assert titles(synced, "traced", "--tier", "2") == titles(synced, "traced", "--min-importance", "1") == []
    synced.run("search", code=2)
    synced.run("search", "--since", "March", code=2)


def test_superseded_text_is_marked_with_its_successor(synced):
    assert "Superseded by: Next: order compost (next.md)" in synced.run("search", "pots").stdout


@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        lambda path: path.write_bytes(b"garbage" * 999),
        lambda path: path.write_bytes(path.read_bytes()[:9000]),
    ],
)
def test_the_index_follows_each_cycle_and_is_rebuilt_when_lost(synced, damage):
    synced.write({"old-plan.md": "Sow in rows, with marigolds.\n"}).sync()
    assert titles(synced, "marigolds") == ["old-plan"]

    damage(next(synced.state.rglob("search.db")))

    assert titles(synced, "marigolds") == ["old-plan"] and titles(synced, "queue") == ["Cron outage"]


def test_all_projects_are_searched_unless_one_is_named(synced):
    Workspace(synced.root, "garden", "other").with_cron().sync()

    def projects(*args):
        return sorted(
            hit["project"]
            for hit in json.loads(CliRunner().invoke(main, ["search", "queue", "--json", *args]).stdout)["results"]
        )

    assert projects() == ["garden", "shop"] and projects("--project", "garden") == ["garden"]


def test_history_tells_what_happened_in_order(synced):
    synced.write({"old-plan.md": "Sow in rows.\nThin them in May.\n"}).sync(at="2026-07-01T12:00:00+00:00")

    assert [(each["date"], each["text"]) for each in synced.json("history", "cron")["events"]][:2] == [
        ("2026-03-02", "FIXED: Slow cart"),
        ("2026-06-11", "RESOLVED: Cron outage"),
    ]
    assert "July 2026\n  2026-07-01  edited (+1 −0 lines)  old-plan.md" in synced.run("history").stdout
    assert "never had a note called" in synced.run("history", "zebra", code=1).stderr


def test_as_of_works_from_the_vault_alone_and_says_when_it_cannot_know(synced):
    pruned = synced.read("cron.md")
    synced.write({"cron.md": "All new.\n", "late.md": "Late.\n"}).sync(at="2026-07-01T12:00:00+00:00")
    shutil.rmtree(synced.memory)
    shutil.rmtree(synced.state)

    alone = ["history", "cron", "--as-of", "2026-06-30", "--vault", str(synced.vault), "--project", "shop"]
    assert CliRunner().invoke(main, alone).stdout == pruned
    assert "==> late.md <==\nLate.\n" in synced.run("history", "--as-of", "2026-07-01").stdout
    assert "before the first record" in synced.run("history", "--as-of", "2026-06-24", code=1).stderr
    assert "was not in memory" in synced.run("history", "late", "--as-of", "2026-06-30", code=1).stderr


PIECES = [
    "word",
    " ",
    "\t",
    "\n",
    "\n\n",
    "```",
    "````",
    "> ",
    "<%",
    "<\\%",
    "␛20",
    "\x0c",
    "\u2028",
    "\r",
    "漢",
    "note {",
    "@@ -1,1 +1,1 @@",
    "+",
    "-",
    "^vd-000000000000",
    "[[x]]",
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=12).map(lambda pieces: "Start\n" + "".join(pieces) + "\n")
STEP = st.tuples(
    st.integers(0, 2), st.dictionaries(st.sampled_from(["a.md", "b.md", "sub/c.md"]), st.none() | TEXT, max_size=3)
)


@settings(max_examples=25)
@given(st.lists(STEP, min_size=1, max_size=5))
def test_the_record_gives_back_each_days_last_state_exactly(steps):
    space = Workspace(Path(tempfile.mkdtemp(dir=Path.cwd()))).write({"MEMORY.md": "Notes.\n"})
    day, states = 1, {}
    for hour, (wait, notes) in enumerate(steps):
        day += wait
        for name, body in notes.items():
            space.write({name: body.encode()}) if body else (space.memory / name).unlink(missing_ok=True)
        space.sync(at=f"2026-07-{day:02}T{hour:02}:00:00+00:00")
        states[day] = {
            path.relative_to(space.memory).as_posix(): path.read_bytes().decode() for path in space.memory.rglob("*.md")
        }

    for asked in range(min(states), day + 2):
        found = space.json("history", "--as-of", f"2026-07-{asked:02}")["notes"]
        assert {each["path"]: each["text"] for each in found} == states[max(each for each in states if each <= asked)]


def edges(space, *name):
    found = space.json("lineage", *name)
    assert {end for edge in found["edges"] for end in (edge["source"], edge["target"])} <= {
        node["id"] for node in found["nodes"]
    }
    return {(edge["source"], edge["relation"], edge["target"]) for edge in found["edges"]}


def entry_of(space, words):
    return space.json("search", words)["results"][0]["id"]


def test_lineage_has_entries_status_lines_and_the_agents_own_links(synced):
    outage, pots = entry_of(synced, "queue"), entry_of(synced, "pots")

    assert edges(synced, outage) == {
        (outage, "from", "cron.md"),
        (f"{outage}@cron.md", "summarises", outage),
        (f"{outage}@cron.md", "stands in", "cron.md"),
    }
    assert edges(synced, pots) == {(pots, "from", "next.md"), (pots, "superseded by", "next.md")}
    assert edges(synced, "new-plan") == {
        ("new-plan.md", "supersedes", "old-plan.md"),
        ("new-plan.md", "links to", "cron.md"),
    }
    assert "Successors\n└─ superseded by new-plan.md" in synced.run("lineage", "old-plan").stdout
    assert f"summarises 2026-06-11 RESOLVED: Cron outage  {outage}" in synced.run("lineage", "cron").stdout


def test_lineage_is_read_from_the_links_and_names_a_gap(synced):
    outage, cart = entry_of(synced, "queue"), entry_of(synced, "cart")
    synced.run("forget", cart, "--yes")
    synced.page("2026-06-11").unlink()

    tree = synced.run("lineage", "cron").stdout

    assert f"gap: missing from the log  {outage}" in tree and f"gap: forgotten on request  {cart}" in tree


def test_the_exports(synced):
    synced.write({"next.md": story('Quotes " and --> arrows <b>')}).sync()
    canvas, mermaid = (
        json.loads(synced.run("lineage", "--format", "canvas").stdout),
        synced.run("lineage", "--format", "mermaid").stdout,
    )

    assert len(canvas["edges"]) == len(edges(synced)) == mermaid.count("-->") and "<" not in mermaid
    assert all((synced.vault / node["file"]).is_file() for node in canvas["nodes"] if node["type"] == "file")
    assert {edge[end] for edge in canvas["edges"] for end in ("fromNode", "toNode")} <= {
        node["id"] for node in canvas["nodes"]
    }
    assert all(
        abs(a["x"] - b["x"]) >= a["width"] or abs(a["y"] - b["y"]) >= a["height"]
        for a, b in combinations(canvas["nodes"], 2)
    )


class WordGroups:
    """Stands in for the embedding model: two texts are near if both are about billing."""

    name = "groups"

    def __init__(self):
        self.read = []

    def vectors(self, text):
        self.read.append(text)
        return b"1" if "invoices" in text or "bills" in text else b"0"

    def nearness(self, text, vectors):
        related = [each == b"1" == self.vectors(text) for each in vectors]
        return [(0.8 * each, each) for each in related]

    def knows(self, word):
        return word.isalpha()


def test_with_the_extra_a_question_finds_a_story_that_has_none_of_its_words(synced, monkeypatch):
    assert titles(synced, "unsent bills") == []
    model = WordGroups()
    monkeypatch.setattr(semantic, "is_installed", lambda: True)
    monkeypatch.setattr("vaultdream.cycle.search._embedder", lambda *_: model)

    assert titles(synced, "unsent bills") == ["Cron outage"]
    assert titles(synced, "unsent bills", "--until", "2026-06-01") == []
    assert titles(synced, "bills") == []
    synced.write({"old-plan.md": "# Post\n\nThe bills go by post.\n", "MEMORY.md": NOTES["MEMORY.md"]}).sync()

    assert titles(synced, "unsent bills") == ["Post", "Cron outage"]
    assert sum("Nightly invoices" in text for text in model.read) == 1


def test_search_goes_by_words_when_its_model_is_missing(synced, monkeypatch):
    synced.configure('search_model_folder = "nowhere"')
    monkeypatch.setattr(semantic, "is_installed", lambda: True)

    result = synced.run("search", "invoices stopped")

    assert "Cron outage" in result.stdout and "search_model_folder" in result.stderr


def test_with_the_extra_a_name_in_a_question_outranks_a_nearer_text(synced, monkeypatch):
    model = WordGroups()
    model.nearness = lambda text, vectors: [(0.5, True) if each == b"1" else (0.2, False) for each in vectors]
    monkeypatch.setattr(semantic, "is_installed", lambda: True)
    monkeypatch.setattr("vaultdream.cycle.search._embedder", lambda *_: model)

    assert titles(synced, "list ADR-0042") == ["misc", "Cron outage"]
    assert titles(synced, "x9z q7w") == []


VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "kiln", "glaze", "clay", "wheel", "z", "##z"]


@pytest.fixture
def tiny_model(tmp_path, monkeypatch):
    """The installed tokenizers on a real file, before a network that gives each word an axis of its own."""
    numpy, runtime, _ = map(pytest.importorskip, ("numpy", "onnxruntime", "tokenizers"))
    pieces = {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    padding = {"direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "[PAD]", "pad_to_multiple_of": None}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "truncation": {"max_length": 4, "strategy": "LongestFirst", "direction": "Right", "stride": 0},
        "padding": {"strategy": {"Fixed": 20}, **padding},
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
        "model": {"type": "WordPiece", "vocab": {word: at for at, word in enumerate(VOCABULARY)}, **pieces},
    }
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    axes = numpy.diag([0.01 if word[0] == "[" else 1 for word in VOCABULARY])
    session = SimpleNamespace(
        get_inputs=lambda: [SimpleNamespace(name="input_ids")], run=lambda _, given: [axes[given["input_ids"], :]]
    )
    monkeypatch.setattr(runtime, "InferenceSession", lambda path: session)
    return str(tmp_path)


@pytest.mark.semantic
def test_a_tokenizer_neither_pads_nor_cuts_unless_asked(tiny_model):
    source = onnx_files.Source(SEARCH, tiny_model)

    assert onnx_files.Model(source).encode(("kiln glaze", "clay")).ids == [2, 4, 5, 3, 6, 3]
    assert onnx_files.Model(source, cut_at=5).encode("kiln " * 9).ids == [2, 4, 4, 4, 3]


@pytest.mark.semantic
def test_a_word_that_every_text_has_counts_for_less_in_meaning(tiny_model):
    model = Embedder(tiny_model)
    texts = [model.vectors(text) for text in ("glaze", "kiln", "kiln clay", "kiln wheel", "clay")]

    near, is_related = zip(*model.nearness("kiln glaze \udcff", texts), strict=True)

    assert near[0] > near[1] + 0.1 and is_related == (True, True, True, True, False)
    assert model.nearness("kiln", texts[1:2]) == [(pytest.approx(1), True)] and model.nearness("kiln", []) == []
    assert model.knows("kiln") and not model.knows("zzz")
