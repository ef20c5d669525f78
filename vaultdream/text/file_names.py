"""What a name says of a file: a note, a folder to stay out of, or something that a sync service made."""

from vaultdream.text.patterns import lazily

CONFLICT = lazily(r"(?i)\.sync-conflict-\d{8}-\d{6}|\([^()]{0,80}conflicted copy[^()]{0,80}\)")
PLACEHOLDER = lazily(r"(?i)((?:.*/)?)\.([^/]+\.md)\.icloud$")


def is_note(name: str) -> bool:
    return name.lower().endswith(".md") and not name.startswith(".")


def is_hidden(folder_name: str) -> bool:
    return folder_name.startswith(".") or folder_name == "node_modules"


def is_conflict_copy(name: str) -> bool:
    return "conflict" in name.lower() and bool(CONFLICT.search(name))


def stands_in_for(path: str) -> str:
    """The note that iCloud has evicted and left this stub for, if it is one."""
    match = PLACEHOLDER.match(path) if path.endswith(".icloud") else None
    return match[1] + match[2] if match else ""
