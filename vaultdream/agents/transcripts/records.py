"""What a transcript's records tell. The format is not public, so a record of any other shape is passed over."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from vaultdream.agents.transcripts import authorship, stream, tools
from vaultdream.agents.transcripts.authorship import Typed
from vaultdream.agents.transcripts.stream import Json
from vaultdream.agents.transcripts.tools import Looked, Wrote
from vaultdream.storage.harvest import Cursor

MOST_WAITING = 50
MISSHAPEN = (KeyError, IndexError, TypeError, AttributeError, ValueError, OverflowError, OSError)


class Happening(NamedTuple):
    id: str  # A forked session repeats it.
    time: datetime
    what: Typed | Wrote | Looked


class Reader:
    """Goes on where a cursor stands. The cursor holds offsets of earlier records, and never their text."""

    def __init__(self, lines: stream.Lines, cursor: Cursor, memory: Path) -> None:
        self.lines, self.memory, self.last = lines, memory, cursor.last
        self.waiting = {call.encode(): offset for call, offset in cursor.waiting.items()}

    def __iter__(self) -> Iterator[Happening]:
        for offset, line in self.lines:
            try:
                found = self._read(offset, line)
            except MISSHAPEN:
                continue
            if found:
                yield from found

    def context(self, typed: Typed) -> tuple[str, str]:
        """Return a verb and its object for the call that was refused, or else for what the agent last said or did."""
        try:
            record = self.lines.at(self.last) if self.last >= 0 else {}
            for block in reversed(_blocks(record)):
                if typed.refused_call and block.get("id") != typed.refused_call:
                    continue
                if block["type"] == "text":
                    return "say", str(block["text"])
                if block["type"] == "tool_use":
                    # A call that never ran has not shown whether the note that it was meant for is private.
                    touches_memory = typed.refused_call and tools.effects(block, {}, record["cwd"], self.memory)
                    return ("", "") if touches_memory else tools.action(block)
        except MISSHAPEN:
            pass
        return "", ""

    def _read(self, offset: int, line: bytes) -> list[Happening]:
        """Nearly all of a transcript is of no interest, so a line is parsed only once its bytes look promising."""
        if b'"api-request' in line[:32]:
            return []
        if b'"tool_result"' in line:
            if not any(mark in line for mark in (*self.waiting, *authorship.ANSWER_MARKS)):
                return []
            record = stream.parsed(line)
            return self._results(record) + self._others(record)
        if b'"assistant"' in line:
            self.last = offset
            if b'"tool_use"' in line and (b".md" in line or b"vd-" in line):
                self._calls(stream.parsed(line), offset)
        elif b'"user"' in line or b'"queued_command"' in line or b'"relevant_memories"' in line:
            return self._others(stream.parsed(line))
        return []

    def _calls(self, record: Json, offset: int) -> None:
        for block in _blocks(record) if record["type"] == "assistant" else ():
            if block["type"] == "tool_use" and tools.effects(block, {}, record.get("cwd", ""), self.memory):
                self.waiting[block["id"].encode()] = offset
        for call in list(self.waiting)[:-MOST_WAITING]:
            del self.waiting[call]

    def _results(self, record: Json) -> list[Happening]:
        found = []
        for block in _blocks(record) if record["type"] == "user" else ():
            offset = self.waiting.pop(block.get("tool_use_id", "").encode(), None)
            if offset is not None and not block.get("is_error"):
                asked, result = self.lines.at(offset), record.get("toolUseResult")
                call = next((each for each in _blocks(asked) if each.get("id") == block["tool_use_id"]), {})
                found += [
                    Happening(call["id"], _time(record), effect)
                    for effect in tools.effects(
                        call, result if isinstance(result, dict) else {}, asked.get("cwd", ""), self.memory
                    )
                    # A helper that goes through all of memory has not needed any of it.
                    if isinstance(effect, Wrote) or not record.get("isSidechain")
                ]
        return found

    def _others(self, record: Json) -> list[Happening]:
        """Return what a person typed, or the notes that the client put before the agent by itself."""
        found: list[Typed | Looked] = []
        if typed := authorship.typed_text(record):
            found.append(typed)
        elif record.get("attachment", {}).get("type") == "relevant_memories" and not record.get("isSidechain"):
            notes = (tools.note(memory["path"], "", self.memory) for memory in record["attachment"]["memories"])
            found += [Looked(note) for note in notes if note]
        return [Happening(str(record.get("uuid") or record["timestamp"]), _time(record), what) for what in found]


def _blocks(record: Json) -> list[Json]:
    return stream.blocks(record["message"]["content"])


def _time(record: Json) -> datetime:
    time = datetime.fromisoformat(record["timestamp"]).astimezone()
    if time.year < 2000:
        raise ValueError(time)
    return time
