"""What a transcript's records tell. The format is not public, so a record of any other shape is passed over."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from vaultdream.agents.transcripts import stream, tools
from vaultdream.agents.transcripts.tools import Json, Looked, Wrote
from vaultdream.storage.harvest import Cursor

MOST_WAITING = 50
MISSHAPEN = (KeyError, IndexError, TypeError, AttributeError, ValueError, OverflowError, OSError)


class Typed(NamedTuple):
    text: str
    after: int  # The offset of what the agent had last said or done, or -1.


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
        """What the agent last did before a prompt: a verb, and its words, command or file."""
        try:
            for block in reversed(_blocks(self.lines.at(typed.after)) if typed.after >= 0 else ()):
                if block["type"] == "text":
                    return "said", str(block["text"])
                if block["type"] == "tool_use":
                    return tools.told(block)
        except MISSHAPEN:
            pass
        return "", ""

    def _read(self, offset: int, line: bytes) -> list[Happening]:
        """Nearly all of a transcript is of no interest, so a line is parsed only once its bytes look promising."""
        if b'"api-request' in line[:32]:
            return []
        if b'"tool_result"' in line:
            is_awaited = self.waiting and any(call in line for call in self.waiting)
            return self._results(stream.parsed(line)) if is_awaited else []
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
        if any(record.get(key) for key in ("isSidechain", "agentId", "isCompactSummary")):
            return []
        found: list[Typed | Looked] = []
        attached = record["attachment"] if record["type"] == "attachment" else {}
        if attached.get("type") == "relevant_memories":
            notes = (tools.note(each["path"], "", self.memory) for each in attached["memories"])
            found += [Looked(note) for note in notes if note]
        elif attached.get("type") == "queued_command":
            if attached.get("commandMode", "prompt") == "prompt" and _is_human(record | attached):
                found.append(Typed(_text(attached["prompt"]), self.last))
        elif record["type"] == "user" and "toolUseResult" not in record and _is_human(record):
            found.append(Typed(_text(record["message"]["content"]), self.last))
        return [Happening(str(record.get("uuid") or record["timestamp"]), _time(record), each) for each in found]


def _is_human(record: Json) -> bool:
    """A prompt given to `claude -p` may be a script's. Older records do not say where they came from."""
    if record.get("isMeta"):
        return False
    if record.get("origin"):
        return bool(record["origin"]["kind"] == "human")
    return record.get("promptSource", "typed") == "typed" and not record.get("entrypoint", "").startswith("sdk")


def _blocks(record: Json) -> list[Json]:
    content = record["message"]["content"]
    return content if isinstance(content, list) else [{"type": "text", "text": content}]


def _text(content: Any) -> str:
    return content if isinstance(content, str) else "\n\n".join(b["text"] for b in content if b["type"] == "text")


def _time(record: Json) -> datetime:
    time = datetime.fromisoformat(record["timestamp"]).astimezone()
    if time.year < 2000:
        raise ValueError(time)
    return time
