"""The vault as two parsers that are not ours see it. They come from npm: `npm install --prefix tests/oracles`."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from workspace import note, tree

from vaultdream.assets import bundled
from vaultdream.markdown.disarm import PLAIN_LANGUAGES
from vaultdream.recall.lineage import graph

ORACLES = Path(__file__).parents[1] / "oracles"
pytestmark = pytest.mark.skipif(
    not (ORACLES / "node_modules").is_dir() and not os.environ.get("CI"), reason="the npm parsers are not installed"
)

AWKWARD = """\
Ran `[[ -f lock ]]` and then [[ -f lock ]], saw [[1,2],[3,4]], ![[secret plan]] and [[nowhere#part|a label]].
Tagged it #urgent and #12-fix, near #212, for List<String> at $5 or $6 with %%hidden%% and key:: value ^anchor

- [ ] ticked nothing <% tp.file.title %>
- [x] looked at ![chart](https://example.org/c.png), [the code](src/app.py) and [this](obsidian://new?file=x)

| tried | saw |
|---|---|
| [[van]] | #fff `a|b` |

> [!danger] a callout <iframe src="https://example.org"></iframe>

$$
<!-- never closed
```dataviewjs
$= dv.pages()
"""


@pytest.fixture(params=["sample", "awkward"])
def synced(request, space):
    if request.param == "sample":
        space.write(tree(bundled("sample_vault") / "memory")).sync()
        return space
    title = "Odd [[title]] #tag <b> | `x` %% $a$"
    conflict = (
        "## As of 2026-01-01\n\n- #labels [[use]] <Inkwell> Quill\n\n## As of 2026-02-01\n\n"
        "- #labels [[use]] <Inkwell> Stencil\n"
    )
    notes = {
        "MEMORY.md": AWKWARD,
        "van.md": note(AWKWARD, description=title, supersedes="[[old #van]]"),
        "old #van.md": AWKWARD + "Old.\n",
        "c.md": conflict,
    }
    space.write(
        notes
        | {"bug.md": f"## {title} — FIXED 2026-03-02\nTraced it to [[van]], #tag and <b>, and fixed it in PR #7.\n"}
    ).sync()
    (space.memory / "old #van.md").unlink()
    space.write(
        {"MEMORY.md": "See van.md, c.md and bug.md.\n", "van.md": notes["van.md"].replace("Tagged it", "Marked it")}
    ).sync()
    return space


def node(space, *args):
    environment = os.environ | {"FOAM_TELEMETRY": "0", "FOAM_CONFIG_HOME": str(space.root / "foam")}
    return json.loads(
        subprocess.run(["node", *map(str, args)], env=environment, capture_output=True, check=True).stdout
    )


def foam(space, *args):
    return node(
        space, (ORACLES / "node_modules/.bin/foam").resolve(), *args, "--workspace", space.vault, "--format", "json"
    )


def test_only_the_links_tags_and_tasks_that_we_meant_are_active(synced):
    pages = list(synced.folder.rglob("*.md"))
    names = {page.stem for page in pages}

    for path, found in node(synced, ORACLES / "active.mjs", *pages).items():
        boxes = re.findall(r"(?m) \^(?:p|open)-\w+$|^- \[ \] Put this back into memory$", Path(path).read_text())
        assert [kind for kind, _ in found].count("task") == len(boxes), path
        for kind, value in found:
            meant = {
                "link": value in names or re.fullmatch(r"\d{4}-\d\d-\d\d", value),
                "html": value.startswith(("<!-- vaultdream:", "<!-- /vaultdream:")),
                "code": value in {"", *PLAIN_LANGUAGES},
                "task": True,
            }
            assert meant.get(kind), (path, kind, value)
        assert "link" in [kind for kind, _ in found] and "<%" not in Path(path).read_text()


@pytest.mark.posix("npm's links to programs")
def test_foam_finds_no_placeholder_but_daily_notes(synced):
    placeholders = [each["placeholder_id"] for each in foam(synced, "list", "placeholders")]

    assert (
        placeholders
        and [name for name in placeholders if not re.fullmatch(r"\d{4}-\d\d-\d\d|.*Status\.base", name)] == []
    )


@pytest.mark.slow
@pytest.mark.posix("npm's links to programs")
def test_foam_finds_the_same_backlinks_as_our_graph(synced):
    pages = [*(synced.folder / "Topics").glob("*.md"), *(synced.folder / "Log").rglob("*-*-*.md")]
    ours = graph.build(graph.Source(page.stem, tuple(page.read_text().split("\n"))) for page in pages)
    pairs = {pair for *_, found in ours.edges(data="pages") for pair in found}
    topics, logs = (
        {page.stem for page in pages if (page.parent.name == "Topics") == wanted} for wanted in (True, False)
    )

    for page in [page for page in pages if page.stem in topics] + [page for page in pages if page.stem in logs][::8]:
        # Log pages also link to the days beside them, which is no lineage.
        counted = (topics | logs if page.stem in topics else topics) - {page.stem}
        theirs = {Path(link["path"]).stem for link in foam(synced, "links", "--path", page)["incoming"]}
        assert theirs & counted == {source for source, target in pairs if target == page.stem} & counted, page.stem
