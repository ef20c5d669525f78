"""What one of the agent's tool calls did to the memory folder."""

import os
import re
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from vaultdream.model import Lines
from vaultdream.text.patterns import lazily

Json = dict[str, Any]

WRITING = ("Write", "Edit", "MultiEdit")
ENTRY = lazily(r"\bvd-[0-9a-f]{12}\b")
WORD = lazily(r"""(?:"[^"]*+"|'[^']*+'|\\.|[^\s"'\\;&|<>()])++|[;&|\n]|(?<!\d)>""")
READS = frozenset("cat head tail less more bat grep egrep rg awk sed nl tac".split())
CHANGES = frozenset("rm mv tee truncate > -i".split())
LONGEST_COMMAND = 20_000


class Wrote(NamedTuple):
    note: str
    before: Lines = ()
    after: Lines = ()
    whole: bool = False  # Both are the whole note, and not just the part that changed.


class Looked(NamedTuple):
    target: str  # A note's path, or an entry's id.
    query: str = ""
    lines: Lines = ()  # Those that it asked for, if that was not the whole note or its start.


def effects(call: Json, result: Json, cwd: str, memory: Path) -> list[Wrote | Looked]:
    name, given = call["name"], call["input"]
    if name == "Bash":
        return _of_command(given["command"][:LONGEST_COMMAND], cwd, memory)
    if name.startswith("mcp__") and name.endswith("__read"):
        return [Looked(entry) for entry in ENTRY.findall(str(given.get("id")))]
    path = note(given.get("file_path") or given.get("path") or "", cwd, memory)
    if path and name in WRITING:
        return [_of_write(path, given, result)]
    if path and name == "Read":
        read = result.get("file", {})
        return [Looked(path, lines=_lines(read.get("content", "")) if read.get("startLine", 1) > 1 else ())]
    return [Looked(path, given["pattern"])] if path and name == "Grep" else []


def note(name: str, cwd: str, memory: Path) -> str:
    """The path within the memory folder, if the name stands for a note there."""
    if not name.lower().endswith(".md") or not name.isprintable():
        return ""
    path = Path(cwd, os.path.expanduser(re.sub(r"^\$\{?HOME\}?", "~", name)))  # noqa: PTH111
    if not path.is_absolute():
        return ""
    path = Path(os.path.realpath(path.parent), path.name)
    return path.relative_to(memory).as_posix() if path.is_relative_to(memory) else ""


def told(call: Json) -> tuple[str, str]:
    given = call["input"]
    if call["name"] == "Bash":
        return "run", str(given["command"])
    return ("edited", PureWindowsPath(given["file_path"]).name) if call["name"] in WRITING else ("", "")


def _of_write(path: str, given: Json, result: Json) -> Wrote:
    original = result.get("originalFile")
    if "content" in given:
        return Wrote(path, _lines(original or ""), _lines(result.get("content") or given["content"]), whole=True)
    edits = given.get("edits") or [given]
    text = original = (original or "").replace("\r\n", "\n")
    for edit in edits:
        if not original or edit["old_string"] not in text:
            old, new = ("\n".join(each[key] for each in edits) for key in ("old_string", "new_string"))
            return Wrote(path, _lines(old), _lines(new))
        text = text.replace(edit["old_string"], edit["new_string"], -1 if edit.get("replace_all") else 1)
    return Wrote(path, _lines(original), _lines(text), whole=True)


def _of_command(command: str, cwd: str, memory: Path) -> list[Wrote | Looked]:
    found: list[Wrote | Looked] = []
    step: list[str] = []
    # What follows `<<` is text that is being written.
    for word in (*WORD.findall(re.sub(r"(?s)(<<[^\n]*+).*", r"\1", command)), ";"):
        if word not in ";&|\n":
            step.append(re.sub(r"""["']|\\(?= )""", "", word))
            continue
        notes = [path for each in step if (path := note(each, cwd, memory))]
        if step[:1] == ["cd"] and step[1:]:
            cwd = str(Path(cwd, os.path.expanduser(step[1])))  # noqa: PTH111
        elif CHANGES.intersection(step) - ({"-i"} if "sed" not in step else set()):
            found += [Wrote(path) for path in notes]
        elif READS.intersection(step[:1]) or ("vaultdream" in step and not {"forget", "restore"} & set(step)):
            query = " ".join(step) if step[0] in ("grep", "egrep", "rg") else ""
            found += [Looked(target, query) for target in (*notes, *ENTRY.findall(" ".join(step)))]
        step = []
    return found


def _lines(text: str) -> Lines:
    clean = text.encode(errors="replace").decode().removeprefix("\ufeff").replace("\r\n", "\n")
    return tuple(clean.removesuffix("\n").split("\n")) if clean else ()
