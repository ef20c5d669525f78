"""Decide whether a transcript's record holds text that a person typed, and where they typed it."""

import re
from enum import StrEnum
from typing import NamedTuple

from vaultdream.agents.transcripts import stream
from vaultdream.agents.transcripts.stream import Json

EDITORS = ("claude-vscode", "claude-desktop")
# The client sets one of these fields on a user record that it, or the agent, has written.
WRITTEN_BY_THE_CLIENT = ("isMeta", "isSidechain", "agentId", "isCompactSummary", "planContent")
# Editors and older clients mark neither a notice nor a refusal, so those are known by how they open.
NOTICE = re.compile(
    r"""(?:\s*+<([\w-]++)[^<>]*+>.*?</\1>)*+\s*+
    (?:\[[A-Z]++(?:[ -]++[A-Z]++)++\]|Caveat:\ The\ messages\ below|This\ session\ is\ being\ continued\ from
    |\w+\ hook\ (?:feedback|blocking\ error)|Base\ directory\ for\ this\ skill:|Implement\ the\ following\ plan:)""",
    re.VERBOSE | re.DOTALL,
)
INTERRUPTION = re.compile(r"\[Request interrupted[^\]\n]*\]")
REFUSAL = re.compile(
    r"(?:The user doesn't want to proceed with this tool use|Permission for this tool use was denied)\."
    r"[^\n]*?(?:[Tt]he user said|reason for the rejection):(.*?)(?:\n\nNote: The user's next message|\Z)",
    re.DOTALL,
)
# A tool's result holds none of a person's words unless its line has one of these, so most need no parsing.
ANSWER_MARKS = (b'"userFeedback"', b'"user_', b"this tool use")


class Where(StrEnum):
    PROMPT = "prompt"
    EDITOR = "editor"
    PERMISSION_PROMPT = "permission prompt"


class Typed(NamedTuple):
    text: str
    where: Where
    refused_call: str = ""  # The id of the tool call that the person turned down with these words.


def typed_text(record: Json) -> Typed | None:
    """Return what a person typed in this record, or None if the agent, the client or a script wrote all of it."""
    if record["type"] == "attachment":
        queued = record["attachment"]
        is_a_prompt = queued["type"] == "queued_command" and queued.get("commandMode", "prompt") == "prompt"
        return _prompt(record | queued, stream.blocks(queued["prompt"])) if is_a_prompt else None
    if record["type"] != "user":
        return None
    blocks = stream.blocks(record["message"]["content"])
    if result := next((block for block in blocks if block["type"] == "tool_result"), None):
        return None if _is_scripted(record) else _answer_to_a_permission_prompt(record, result, blocks)
    return None if "toolUseResult" in record else _prompt(record, blocks)


def _prompt(record: Json, blocks: list[Json]) -> Typed | None:
    text = INTERRUPTION.sub("", _text(blocks))
    if any(record.get(field) for field in WRITTEN_BY_THE_CLIENT) or NOTICE.match(text):
        return None
    where = Where.EDITOR if record.get("entrypoint", "").startswith(EDITORS) else Where.PROMPT
    source = record.get("promptSource", "typed")
    if record.get("origin"):
        is_by_a_person = record["origin"]["kind"] == "human"
    elif _is_scripted(record):
        is_by_a_person = False
    elif where is Where.EDITOR:
        # An editor talks to the client as a script does, so only the entry point tells the two apart.
        is_by_a_person = source in ("typed", "sdk") and record.get("turnOrigin", "human") in ("human", "sdk")
    else:
        is_by_a_person = source == "typed"
    return Typed(text, where) if is_by_a_person else None


def _answer_to_a_permission_prompt(record: Json, result: Json, blocks: list[Json]) -> Typed | None:
    """Words typed with "No" stand inside the tool's result, and words typed with "Yes" stand beside it."""
    decided_by = record.get("permissionDecision", {}).get("source")
    if decided_by in ("user_temporary", "user_permanent"):
        text = _text(blocks)
        return Typed(text, Where.PERMISSION_PROMPT) if text and not NOTICE.match(text) else None
    if not result.get("is_error") or decided_by not in (None, "user_reject"):
        return None
    refusal = REFUSAL.match(_text(stream.blocks(result["content"])))
    text = record.get("userFeedback") or (refusal[1] if refusal else "")
    return Typed(text.strip(), Where.PERMISSION_PROMPT, result["tool_use_id"]) if text else None


def _is_scripted(record: Json) -> bool:
    """Whether a program drives the session. A `claude -p` that an editor's agent starts inherits its entry point."""
    return bool(record.get("entrypoint", "").startswith("sdk") or record.get("entrypointInherited"))


def _text(blocks: list[Json]) -> str:
    return "\n\n".join(block["text"] for block in blocks if block["type"] == "text")
