"""`review` is one inbox over all projects."""

import json
import os
import subprocess
import sys

import pytest
from shop import bare
from workspace import Workspace, story

from vaultdream.notes import status_lines

STORIES = f"Jobs run hourly.\n\n{story('Slow cart')}\n{story('Lost invoices', '2026-03-03')}"


@pytest.fixture
def shop(space):
    space.configure("review_all = true")
    notes = {"jobs.md": STORIES, "van.md": f"The van is green.\n\n{story('Flat tyre', '2026-03-04')}"}
    space.write({"MEMORY.md": "See jobs.md and van.md.\n", **notes}).sync()
    return space


@pytest.fixture
def blog(shop):
    other = Workspace(shop.root, "blog", "blog-memory")
    other.write({"MEMORY.md": "See feed.md.\n", "feed.md": f"The feed is Atom.\n\n{story('Empty feed')}"}).sync()
    return other


def waiting(space):
    return [proposal["title"] for proposal in space.json("review")["proposals"]]


def archived(space):
    lines = [line for path in sorted(space.memory.glob("*.md")) for line in space.read(path.name).splitlines()]
    return [found.title for line in lines if (found := status_lines.parse(line))]


@pytest.mark.parametrize(
    ("keys", "made", "left"),
    [
        ("y n s", ["Slow cart"], ["Flat tyre"]),
        ("w n", ["Slow cart", "Lost invoices"], []),
        ("n w y", ["Lost invoices", "Flat tyre"], []),
        ("y q y", ["Slow cart"], ["Lost invoices", "Flat tyre"]),
        ("what y", ["Slow cart"], ["Lost invoices", "Flat tyre"]),
    ],
)
def test_each_key_decides_what_it_says(shop, keys, made, left):
    shop.run("review", stdin="".join(f"{key}\n" for key in keys.split()))

    assert (archived(shop), waiting(shop)) == (made, left)


def test_a_proposal_is_shown_before_and_after(shop):
    result = shop.run("review", stdin="q\n")

    assert "-## Slow cart — FIXED 2026-03-02" in result.stdout and "+- FIXED 2026-03-02: Slow cart [[" in result.stdout
    assert "[w]hole note (2 in jobs.md)" in result.stderr


def test_one_review_goes_through_all_projects(shop, blog):
    told = bare("review", stdin="y\n" * 4).stdout

    assert "blog: 1 proposal to decide" in told and "4 of 4" in told
    assert (archived(shop), archived(blog)) == (["Slow cart", "Lost invoices", "Flat tyre"], ["Empty feed"])


@pytest.mark.parametrize(("flag", "made"), [("--accept", ["Slow cart", "Lost invoices"]), ("--reject", [])])
def test_a_notes_name_decides_all_of_its_proposals(shop, flag, made):
    shop.run("review", flag, "jobs.md")

    assert (archived(shop), waiting(shop)) == (made, ["Flat tyre"])


def test_a_notes_name_finds_its_project(shop, blog):
    bare("review", "--accept", "feed.md")

    assert (archived(shop), archived(blog)) == ([], ["Empty feed"])


def test_json_lists_several_projects_and_decides_nothing(shop, blog):
    listed = json.loads(bare("review", "--json").stdout)

    assert listed == {"projects": [blog.json("review"), shop.json("review")]}
    assert [len(project["proposals"]) for project in listed["projects"]] == [1, 3]


@pytest.mark.posix("a terminal")
@pytest.mark.parametrize(("height", "is_paged"), [(10, True), (40, False)])
def test_a_diff_that_is_taller_than_the_terminal_goes_to_the_pager(shop, height, is_paged):
    paged = shop.root / "paged.txt"
    environment = os.environ | shop.environment() | {"LINES": str(height), "TERM": "xterm", "PAGER": f"tee {paged}"}
    ours, theirs = os.openpty()
    os.write(ours, b"y\nq\n")

    command = [sys.executable, "-m", "vaultdream", *shop.arguments("review")]
    subprocess.run(
        command, env=environment, stdin=theirs, stdout=theirs, stderr=subprocess.PIPE, check=True, timeout=60
    )

    os.close(ours)
    os.close(theirs)
    assert (paged.exists() and "+- FIXED 2026-03-0" in paged.read_text()) == is_paged
    assert archived(shop) == ["Slow cart"]
