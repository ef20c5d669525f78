"""docs/json.md is true: it is current, every command prints what it says, and it has every kind of notice."""

import ast
import os
import runpy
import subprocess
import sys
from functools import reduce
from operator import or_
from pathlib import Path

import pytest
import scenario
import surface
from pydantic import TypeAdapter

ROOT = Path(__file__).parent.parent.parent
REFERENCE = runpy.run_path(str(ROOT / "docs/make_reference.py"))
OUTPUTS = REFERENCE["OUTPUTS"]


@pytest.fixture
def site(tmp_path):
    return scenario.Site(tmp_path).create()


def test_it_is_current():
    page = (ROOT / "docs/json.md").read_text(encoding="utf-8")
    assert page == REFERENCE["json_text"](), "run `python docs/make_reference.py`"


def test_it_has_every_command_that_takes_json():
    with_json = {name.removeprefix("vaultdream ") for name, flags in surface.commands().items() if "--json" in flags}
    assert with_json - set(OUTPUTS) == set()


def test_every_command_prints_the_keys_that_it_lists_and_no_others(site):
    outputs = scenario.outputs(site)
    del outputs["lineage --format canvas"]  # That format is Obsidian's.

    for name, printed in outputs.items():
        command = max((command for command in OUTPUTS if name.startswith(command)), key=len)
        TypeAdapter(reduce(or_, OUTPUTS[command])).validate_python(printed, extra="forbid")


def test_it_has_every_kind_of_notice_that_the_source_spells_out():
    nodes = (node for path in ROOT.glob("vaultdream/**/*.py") for node in ast.walk(ast.parse(path.read_bytes())))
    calls = (node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Notice")
    kinds = {call.args[0].value for call in calls if call.args and isinstance(call.args[0], ast.Constant)}

    assert "missing-target" in kinds
    assert kinds - set(REFERENCE["NOTICE_KINDS"]) == set()


@pytest.mark.parametrize("command", [("sync",), ("status",), ("search", "relay"), ("verify",), ("hook",)], ids=" ".join)
def test_a_piped_command_without_json_imports_neither_pydantic_nor_rich(site, command):
    site.run("sync", *site.folders)
    if command == ("hook",):
        site.run("init", "--remove", "harbour")  # The hook then starts no sync that would outlive the test.

    program = [sys.executable, "-X", "importtime", "-m", "vaultdream", *command]
    imported = subprocess.run(
        program, input="", env=os.environ, capture_output=True, encoding="utf-8", check=True
    ).stderr.split()

    assert "vaultdream" in imported and not {"pydantic", "rich"} & set(imported)


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such a name.")
def test_a_file_name_that_is_not_utf_8_can_be_reported(site):
    (site.memory / os.fsdecode(b"caf\xe9.md")).write_text("The kiosk opens at nine.\n")

    notices = site.json("sync", *site.folders)["notices"]

    assert any(notice["kind"] == "skipped" and notice["path"].startswith("caf") for notice in notices)
