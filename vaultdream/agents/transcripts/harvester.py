"""Read what has been appended to the transcripts, and add what it tells to the harvest."""

import sys
from collections import deque
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from vaultdream.agents.transcripts import locations, stream
from vaultdream.agents.transcripts.authorship import Typed, Where
from vaultdream.agents.transcripts.privacy import Privacy
from vaultdream.agents.transcripts.records import Happening, Reader
from vaultdream.agents.transcripts.tools import Looked, Wrote
from vaultdream.language.words import digest, flat, plain, sentences, shorten, words
from vaultdream.model import Recall, Signal
from vaultdream.notes import secrets
from vaultdream.notes.identity import line_hash
from vaultdream.prompts import signals
from vaultdream.storage.harvest import Cursor, Harvest

SESSIONS_TO_RECUR = 3
CONTEXT = 200
MOST_WRITES = 10_000
MOST_LINES = 80  # Reading more than this is reading the note.
TRIM_EVERY = 5_000
DONE = {"run": "run", "edit": "edited"}


class Harvester:
    def __init__(self, memory: Path, harvest: Harvest, privacy: Privacy) -> None:
        self.memory, self.harvest, self.privacy = memory, harvest, privacy
        self.writes: deque[tuple[datetime, Wrote]] = deque(maxlen=MOST_WRITES)
        self._session, self._guarded = "", False

    def read(self, tick: Callable[[], None]) -> None:
        """Oldest first, so that a fork finds what it repeats already there. A file that fails waits for next time."""
        found = []
        for session in locations.sessions(self.memory):
            for file in (session, *locations.subagents(session)):
                try:
                    found.append(((stat := file.stat()).st_mtime_ns, stat.st_size, file, session))
                except OSError:
                    continue
        known = self.harvest.cursors
        self.harvest.cursors = cursors = {str(file): known.get(str(file), Cursor()) for _, _, file, _ in found}
        for mtime, size, file, session in sorted(found):
            if size and cursors[str(file)].stat != f"{size}:{mtime}":
                tick()
                self._session = digest(session.stem)
                try:
                    cursors[str(file)] = self._read(file, cursors[str(file)])._replace(stat=f"{size}:{mtime}")
                except OSError:
                    continue
        self.harvest.trim()

    def _read(self, path: Path, cursor: Cursor) -> Cursor:
        with path.open("rb", buffering=1 << 18) as file:
            if stream.fingerprint(file, cursor.offset) != cursor.fingerprint:
                cursor = Cursor()
            reader, self._guarded = Reader(stream.Lines(file, cursor.offset), cursor, self.memory), cursor.guarded
            for number, each in enumerate(reader, start=1):
                if isinstance(each.what, Typed):
                    self._typed(each, each.what, reader)
                elif isinstance(each.what, Wrote):
                    self._wrote(each.time, each.what)
                else:
                    self._looked(each, each.what)
                if number % TRIM_EVERY == 0:
                    self.harvest.trim()
            end, waiting = reader.lines.end, {call.decode(): offset for call, offset in reader.waiting.items()}
            return Cursor(end, stream.fingerprint(file, end), "", reader.last, waiting, self._guarded)

    def _typed(self, happening: Happening, typed: Typed, reader: Reader) -> None:
        found, orders = signals.read(typed.text)
        if typed.refused_call:  # An order that comes with a refusal says what to do in place of the call.
            found = found or [signals.Found("correction", order) for order in orders[:1]]
        else:
            found += [signals.Found(signals.RECURRING, order) for order in orders if self._recurs(order, happening.id)]
        for kind, quote in found:
            if not self.privacy.is_told_by(quote):
                needs_context = kind == "correction" or signals.needs_context(quote)
                context = self._context(typed, reader) if needs_context and not self._guarded else ""
                signal = Signal(kind, happening.time.date(), self._session, quote, context)
                self.harvest.signals.setdefault(digest(str(signal.day), quote), signal)

    def _recurs(self, order: str, prompt: str) -> bool:
        """True once: when the order is given in its third session."""
        key = signals.key(order)
        seen = self.harvest.orders[key] = self.harvest.orders.pop(key, {})
        if len(seen) == SESSIONS_TO_RECUR or any(self._session in sessions for sessions in seen.values()):
            return False
        seen.setdefault(digest(prompt), []).append(self._session)  # A fork joins the session that it copies.
        return len(seen) == SESSIONS_TO_RECUR

    def _context(self, typed: Typed, reader: Reader) -> str:
        verb, text = reader.context(typed)
        shown = [line for line in self.privacy.shown(tuple(text[:20_000].split("\n"))) if words(line)]
        if not shown or {secrets.PRIVATE, secrets.FORGOTTEN} & set(shown) or self.privacy.is_told_by("\n".join(shown)):
            return ""
        if verb == "say":
            last = "".join(sentences(plain(flat(shown[-1:])))[-2:])
            return f"The agent had said: “{shorten(last.encode(errors='replace').decode(), CONTEXT)}”"
        first = " ".join(shown[0].replace("`", "'").split())[:CONTEXT]
        deed = f"asked to {verb}" if typed.where is Where.PERMISSION_PROMPT else DONE[verb]
        return f"The agent had {deed} `{first.encode(errors='replace').decode()}`."

    def _wrote(self, time: datetime, wrote: Wrote) -> None:
        recalls, written = self.harvest.recalls, self.harvest.written
        for call in [call for call, each in recalls.items() if each[0] == wrote.note and each.session == self._session]:
            del recalls[call]  # The client makes the agent read a note before it may change it.
        for text in (wrote.before, wrote.after) if wrote.whole else ():
            self.privacy.learn(wrote.note, text)
        self._guarded |= self.privacy.hides_something(wrote.note)
        if self.privacy.is_private(wrote.note):
            return
        before, after, day = set(wrote.before), set(wrote.after), time.date()
        reformatted = {line_hash(line) for line in before - after}
        for line in secrets.redact(tuple(line for line in wrote.after if line not in before)):
            if words(line) and line_hash(line) not in reformatted:
                # A line that comes back to its note is new again. One that moves to another keeps its day.
                known = written.get(key := line_hash(line), (day, wrote.note))
                written[key] = (max if known[1] == wrote.note else min)(known, (day, wrote.note))
        if wrote.whole or wrote.patch:
            old, new = (tuple(map(sys.intern, text)) for text in (wrote.before, wrote.after))
            self.writes.append((time, wrote._replace(before=old, after=new)))

    def _looked(self, each: Happening, looked: Looked) -> None:
        self._guarded |= self.privacy.hides_something(looked.target)
        if not self.privacy.is_private(looked.target):
            shown = secrets.redact(looked.lines) if len(looked.lines) <= MOST_LINES else ()
            lines = tuple(line_hash(line) for line in shown if words(line))
            recall = Recall(
                looked.target, each.time.date(), self._session, looked.query and digest(looked.query), lines
            )
            self.harvest.recalls.setdefault(digest(each.id, looked.target), recall)
