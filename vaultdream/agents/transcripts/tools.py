"""What one of the agent's tool calls did to the memory folder."""

import os
import re
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from vaultdream import ids
from vaultdream.agents.transcripts import patches
from vaultdream.agents.transcripts.stream import Json
from vaultdream.model import Lines
from vaultdream.notes import file_names

WRITING = ("Write", "Edit", "MultiEdit")
ENTRY = re.compile(rf"\b{ids.ENTRY.pattern}\b")
WORD = re.compile(r"""(?:"[^"]*+"|'[^']*+'|\\.|[^\s"'\\;&|<>()])++|[;&|\n]|(?<!\d)>""")
READS = frozenset("cat head tail less more bat grep egrep rg awk sed nl tac".split())
CHANGES = frozenset("rm mv tee truncate > -i".split())
LONGEST_COMMAND = 20_000


class Wrote(NamedTuple):
    note: str
    before: Lines = ()
    after: Lines = ()
    whole: bool = False  # Both are the whole note, and not just the part that changed.
    patch: patches.Patch = ()  # Where the parts stood in the note, if the texts are not whole.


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
        return [_of_write(path, given, result) if "content" in given else _of_edit(path, given, result)]
    if path and name == "Read":
        read = result.get("file", {})
        return [Looked(path, lines=_lines(read.get("content", "")) if read.get("startLine", 1) > 1 else ())]
    return [Looked(path, given["pattern"])] if path and name == "Grep" else []


def note(name: str, cwd: str, memory: Path) -> str:
    """The path within the memory folder, if the name stands for a note there."""
    if not name.lower().endswith(".md") or not file_names.is_plain_text(name):
        return ""
    path = Path(cwd, os.path.expanduser(re.sub(r"^\$\{?HOME\}?", "~", name)))  # noqa: PTH111
    if not path.is_absolute():
        return ""
    path = Path(os.path.realpath(path.parent), path.name)
    return path.relative_to(memory).as_posix() if path.is_relative_to(memory) else ""


def action(call: Json) -> tuple[str, str]:
    """Return a verb and its object for a call that runs a command or edits a file, and empty strings for others."""
    given = call["input"]
    if call["name"] == "Bash":
        return "run", str(given["command"])
    return ("edit", PureWindowsPath(given["file_path"]).name) if call["name"] in WRITING else ("", "")


def _of_write(path: str, given: Json, result: Json) -> Wrote:
    """The client leaves `originalFile` empty for a new note, but also for a large one that it has replaced."""
    after = _lines(result.get("content") or given["content"])
    if original := result.get("originalFile"):
        return Wrote(path, _lines(original), after, whole=True)
    if result.get("type") == "create":
        return Wrote(path, (), after, whole=True)
    before = patches.reverted(patches.read(result), after)
    # With no patch that fits, nothing shows that any line is new.
    return Wrote(path, after if before is None else before, after, whole=True)


def _of_edit(path: str, given: Json, result: Json) -> Wrote:
    edits = given.get("edits") or [given]
    text = original = (result.get("originalFile") or "").replace("\r\n", "\n")
    for edit in edits:
        if not original or edit["old_string"] not in text:
            return _of_partial_edit(path, edits, patches.read(result))
        text = text.replace(edit["old_string"], edit["new_string"], -1 if edit.get("replace_all") else 1)
    return Wrote(path, _lines(original), _lines(text), whole=True)


def _of_partial_edit(path: str, edits: list[Json], patch: patches.Patch) -> Wrote:
    if patch:
        before = tuple(line for hunk in patch for line in hunk.old.lines)
        return Wrote(path, before, tuple(line for hunk in patch for line in hunk.new.lines), patch=patch)
    old, new = ("\n".join(edit[key] for edit in edits) for key in ("old_string", "new_string"))
    return Wrote(path, _lines(old), _lines(new))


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
