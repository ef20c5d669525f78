"""A note for the editing model, an answer to it, and a way to hand in answers."""

import json

IMPORT = """\
## Supplier import, 2026-03-02

We spent a long afternoon reading the importer with the supplier on the phone.

After a few wrong turns we came upon the stray column and had a good laugh about it.

Never run the importer twice.
"""
FINISHED = {
    "note": "import.md",
    "from": 1,
    "to": 7,
    "kind": "finished",
    "marker": "FIXED",
    "date": "2026-03-02",
    "title": "Supplier import: a stray column was found",
    "text": "{7}",
    "why": "the search is over",
}
TIDIED = "- FIXED 2026-03-02: Supplier import: a stray column was found →\n\n  Never run the importer twice.\n"


def edit(note, first, last, kind, why="it is over", **more):
    return {"note": note, "from": first, "to": last, "kind": kind, "why": why, **more}


def checkout(space):
    return space.json("reflect", "checkout", "--edit")


def shown(batch):
    return "\n".join(item["text"] for item in batch["items"])


def commit(space, batch, *edits):
    return json.loads(space.run("reflect", "commit", batch["batch_id"], "-", stdin=json.dumps({"edits": edits})).stdout)


def dream(space, *edits):
    """Answer one batch with these edits, and sync. Return why edits were dropped, and the reasons of proposals."""
    kept = commit(space, checkout(space), *edits)
    return kept.get("dropped", []), [proposal["reason"] for proposal in space.sync()["proposals"]]
