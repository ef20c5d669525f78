"""What a name says of a file: a note, a folder to stay out of, or a cloud service's placeholder."""

import re

# Control characters, line breaks, overrides of the writing direction, and bytes that are not valid in the encoding.
NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
PLACEHOLDER = re.compile(r"(?i)((?:.*/)?)\.([^/]+\.md)\.icloud$")
# Windows takes these for devices, whatever ending follows, and drops a dot or a space from the end of any name.
RESERVED = re.compile(r"(?i)(?:con|conin\$|conout\$|prn|aux|nul|(?:com|lpt)[1-9¹²³]) *(?:\..*)?|.*[. ]")


def is_note(name: str) -> bool:
    return name.lower().endswith(".md") and not name.startswith(".")


def is_hidden(folder_name: str) -> bool:
    return folder_name.startswith(".") or folder_name == "node_modules"


def is_plain_text(name: str) -> bool:
    """Whether a name can be shown as it is. Wide and no-break spaces and the joiners inside emoji can."""
    return not NOT_TEXT.search(name)


def is_reserved(name: str) -> bool:
    """Whether Windows allows no file or folder of that name."""
    return bool(RESERVED.fullmatch(name))


def stands_in_for(path: str) -> str:
    """The note that iCloud has evicted and left this stub for, if it is one."""
    match = PLACEHOLDER.match(path) if path.endswith(".icloud") else None
    return match[1] + match[2] if match else ""
