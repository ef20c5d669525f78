"""`Status.base` as an engine that is not ours evaluates it. It comes from npm: `npm install --prefix tests/oracles`."""

import json
import os
import subprocess
from pathlib import Path

import frontmatter
import pytest
import yaml
from workspace import note

ORACLES = Path(__file__).parents[1] / "oracles"
pytestmark = pytest.mark.skipif(
    not (ORACLES / "node_modules/@quartz-community/bases-page").is_dir() and not os.environ.get("CI"),
    reason="the npm engine is not installed",
)


def test_each_table_lists_the_pages_that_it_is_for_and_has_no_empty_column(space):
    (space.vault / "Mine.md").write_text("---\nvd_state: open\n---\nA page of my own.\n")
    space.with_cron().sync()
    space.write({"van.md": note("## TODO\n- Mend the door.\n")}, space.now).sync()
    given = {
        "base": yaml.safe_load((space.vault / "Agent Memory/Status.base").read_text()),
        "pages": {page.stem: frontmatter.load(page).metadata for page in space.vault.rglob("*.md")},
    }

    answer = subprocess.run(
        ["node", ORACLES / "base.mjs"], input=json.dumps(given, default=str).encode(), capture_output=True, check=True
    )

    tables = json.loads(answer.stdout)
    assert {name: sorted(row["file.name"] for row in rows) for name, rows in tables.items()} == {
        "Projects": ["Overview (shop)"],
        "Open work": ["van (shop)"],
        "Topics": ["MEMORY (shop)", "cron (shop)", "van (shop)"],
        "Months": ["2026-06 (shop)"],
        "Log": ["2026-06-11 (shop)", "2026-06-25 (shop)"],
    }
    for name, rows in tables.items():
        empty = {column for column in rows[0] if all(row[column] is None for row in rows)}
        assert not empty, name
