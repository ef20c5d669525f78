"""The last days of the simulation in benchmarks/half_year.py, and that its checks can fail."""

import importlib
import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from workspace import kinds

from vaultdream.cli import main
from vaultdream.model import Change, Edit


@pytest.fixture
def half_year(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module("half_year")


def test_daily_cycles_keep_the_index_loading_and_every_rule_and_double_no_entry(half_year, tmp_path):
    figures, faults = half_year.simulate(tmp_path, days=4, backlog=176)
    assert faults == []
    assert figures["lines added to the index"] > 600 and figures["most after a cycle"] < 160
    assert figures["pointers to rules in it"] == len(list((tmp_path / "memory").glob("feedback_*")))
    assert figures["stories in the log"] > figures["stories written"] / 2

    report = json.loads(CliRunner().invoke(main, ["sync", "--project", "shop", "--json"]).stdout)
    assert not report["changed"] and "unsafe" not in kinds(report)


def test_a_fault_in_vaultdream_fails_the_simulation(half_year, tmp_path, monkeypatch):
    def drops_a_line(memory):
        if memory.may_edit(memory.index) and memory.index.lines[0] == "# Memory":
            yield Change("index", "MEMORY.md", "the title", "for no reason", (Edit("MEMORY.md", 0, 1),))

    monkeypatch.setattr("vaultdream.passes.index.steps.STEPS", (drops_a_line,))
    assert "fault in vaultdream" in "".join(half_year.simulate(tmp_path, days=1)[1])


def test_the_checks_find_each_fault(half_year, tmp_path):
    agent = half_year.Agent(tmp_path, seed=1)
    agent.note_a_rule()
    assert not list(half_year.faults_in_memory(agent))
    agent.write("MEMORY.md", "- A line.\n" * 201)
    assert [fault[:13] for fault in half_year.faults_in_memory(agent)] == ["the index doe", "a rule is out"]
    entry, _ = f"## Fixed\n> Shipped in {agent.mark()}.\n\n^vd-1", agent.mark()
    assert list(half_year.faults_in_vault(agent, [entry, entry])) == [
        "vd-1 stands 2 times in the log",
        "the story of PR #10000 is in 2 entries",
        "the story of PR #10001 is in 0 entries",
    ]
