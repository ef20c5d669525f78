"""The sample is untidy enough to show what vaultdream does."""

import json

from shop import bare


def test_the_demo_leaves_a_status_line_retires_a_next_pointer_and_has_proposals(tmp_path, monkeypatch):
    told = bare("demo", "shop").stdout
    monkeypatch.setenv("VAULTDREAM_HOME", str(tmp_path / "shop/state"))

    search = (tmp_path / "shop/memory/search.md").read_text(encoding="utf-8")
    reasons = " ".join(proposal["reason"] for proposal in json.loads(bare("review", "--json").stdout)["proposals"])
    assert "- RESOLVED 2026-06-11: Cron outage" in told and "1 overtaken statement" in told and "proposals" in told
    assert "Next (2026-06-18)" in search and "Next (2026-04-10)" not in search
    assert "Parcelbee has been removed" in reasons and "it may be the same lesson" in reasons
