"""What the record stores is spelt out here, and all that is written comes back."""

import json
from datetime import UTC, date, datetime

import pytest

from vaultdream import ids
from vaultdream.model import Cycle, Entry, Event, Form, Passage, Reflection, Relation, Revision, Summary, Written
from vaultdream.vault.page import Page
from vaultdream.vault.record import blocks, reader, writer

DAY, ENTRY, SUMMARY = date(2026, 3, 2), "vd-0123456789ab", "vd-ba9876543210"
SEEN = Revision(
    note="n1",
    path="kiln.md",
    topic="kiln (pottery)",
    lines=("# Kiln", "It cracked."),
    written=(Written(DAY, vague=True), Written(DAY, sure=True)),
    form=Form(encoding="utf-16-le", bom=True, newline="\r\n", final_newline=False),
)
CYCLE = Cycle(
    id="c0123456",
    number=1,
    kind="sync",
    time=datetime(2026, 3, 9, 12, tzinfo=UTC),
    owner="me",
    head="abc",
    branch="main",
    seen=(SEEN, Revision(note="n2", path="pin.md", topic="pin (pottery)", lines=None, private=True)),
    changed=(SEEN._replace(lines=("# Kiln",), written=SEEN.written[:1]),),
    summaries=(Summary(rule="stories", path="kiln.md", title="Crack", reason="over", entry=ENTRY),),
    entries=(
        Entry(
            id=ENTRY,
            kind="story",
            marker="FIXED",
            title="Crack",
            reason="over",
            day=DAY,
            page="2026-03-02",
            archived=date(2026, 3, 9),
            passages=(Passage("n1", ("It cracked.",), ("Mended.",)), Passage("n1", ("A draft.",))),
            exact=False,
            relations=(Relation(label="about", target="n2", text="glaze"),),
            seal="5ea1",
        ),
    ),
    reflections=(Reflection(SUMMARY, 2, "Kilns crack.", 7, (ENTRY,), DAY, date(2026, 3, 8), "b-1"),),
    events=(Event("conflict", "n1", ("mine",), ("theirs",)),),
)
STORED = """\
note {"path": "kiln.md", "id": "n1", "topic": "kiln (pottery)", "encoding": "utf-16-le", "bom": true, \
"newline": "\\r\\n", "final_newline": false, "base": "c0123456s", "days": [[1, "2026-03-02?"]]}
@@ -2,1 +2,0 @@
-It cracked.
note {"path": "kiln.md", "id": "n1", "topic": "kiln (pottery)", "encoding": "utf-16-le", "bom": true, \
"newline": "\\r\\n", "final_newline": false, "days": [[1, "2026-03-02?"], [1, "2026-03-02!"]]}
@@ -1,0 +1,2 @@
+# Kiln
+It cracked.
note {"path": "pin.md", "id": "n2", "topic": "pin (pottery)", "encoding": "utf-8", "gone": true, "private": true}
{"event": "cycle", "number": 1, "kind": "sync", "time": "2026-03-09T12:00:00+00:00", "owner": "me", "head": "abc", \
"branch": "main", "blocks": ["changed", "seen"]}
{"event": "change", "rule": "stories", "path": "kiln.md", "title": "Crack", "reason": "over", \
"entry": "vd-0123456789ab"}
{"event": "archived", "id": "vd-0123456789ab", "kind": "story", "marker": "FIXED", "title": "Crack", \
"reason": "over", "page": "2026-03-02", "exact": false, "relations": [["about", "n2", "glaze"]], "seal": "5ea1", \
"day": "2026-03-02", "archived": "2026-03-09"}
{"event": "passage", "id": "vd-0123456789ab", "note": "n1", "replaced_by": ["Mended."], "in": "c0123456s", \
"from": 2, "to": 2}
{"event": "passage", "id": "vd-0123456789ab", "note": "n1", "lines": ["A draft."]}
{"event": "reflection", "id": "vd-ba9876543210", "tier": 2, "text": "Kilns crack.", "importance": 7, \
"sources": ["vd-0123456789ab"], "since": "2026-03-02", "until": "2026-03-08", "batch": "b-1"}
{"event": "conflict", "id": "n1", "lines": ["mine"], "replaced_by": ["theirs"]}
{"event": "finished"}
"""


def written(cycle):
    return [*writer.write(cycle, reader.Replay()), writer.end(cycle.id, ())]


def read_back(tmp_path, lines):
    path = tmp_path / "Changes.md"
    path.write_bytes("\n".join(lines).encode())
    replay = reader.read({"Changes": Page.holding(path, path.read_bytes())})
    assert not replay.faults
    return replay.cycles


def page_of(cycle):
    return tuple(line for block in written(cycle) for line in (*block.callout(), ""))


def test_a_cycle_is_stored_under_these_keys():
    assert [line for block in written(CYCLE) for line in block.lines] == STORED.splitlines()


def test_all_of_a_cycle_comes_back(tmp_path):
    assert read_back(tmp_path, page_of(CYCLE)) == [CYCLE]


def test_a_new_kind_of_event_comes_back(tmp_path):
    cycle = CYCLE._replace(events=(Event("glazed", "n1", ("blue",)),))
    assert read_back(tmp_path, page_of(cycle)) == [cycle]


@pytest.mark.parametrize("kind", ["", "cycle", "change", "archived", "passage", "reflection"])
def test_an_event_that_would_be_read_as_something_else_is_not_written(kind):
    with pytest.raises(ValueError, match="would not be read back"):
        written(CYCLE._replace(events=(Event(kind, "n1"),)))


def test_an_event_of_a_later_version_may_have_any_shape(tmp_path):
    later = json.dumps({"event": "fired", "id": 3, "lines": 40, "replaced_by": [{"cone": 6}], "heat": 1200})
    lines = blocks.rewrite(
        page_of(CYCLE), lambda block: (*block.lines, later) if block.kind == "events" else block.lines
    )
    assert read_back(tmp_path, lines) == [CYCLE._replace(events=(*CYCLE.events, Event("fired", "3")))]


def test_ids_have_the_forms_that_vaults_hold():
    kinds = (ids.ENTRY, ids.PROPOSAL, ids.CYCLE, ids.BATCH)
    made = [kind.from_hex("0123456789abcdef") for kind in kinds]
    assert made == ["vd-0123456789ab", "p-0123456789", "c0123456", "b-0123456789ab"]
    assert [[found for found in made if kind.matches(found)] for kind in kinds] == [[found] for found in made]
    assert not ids.ENTRY.matches("vd-0123456789abc")
    with pytest.raises(ValueError, match="12 hex digits"):
        ids.ENTRY.from_hex("0123")
