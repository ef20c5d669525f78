"""What a change does, in one word that the Review page and the terminal share."""

from vaultdream.model import Change

ACTIONS = {
    "rescue": "Rescue",
    "edits": "Edit",
    "signals": "Remember",
    "dates": "Add a date",
    "stories": "Archive",
    "duplicates": "Merge",
    "supersede": "Retire",
    "promote": "Promote",
    "index": "Index",
}


def name(change: Change) -> str:
    if change.returns:
        return "Bring back"
    return "Correct" if change.rule == "signals" and change.entries else ACTIONS[change.rule]
