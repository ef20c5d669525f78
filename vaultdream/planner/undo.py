"""Plans that go the other way: undo a cycle, rebuild a lost folder, finish what a crash cut short."""

import re
from dataclasses import replace

from vaultdream.language.words import count
from vaultdream.markdown import diff
from vaultdream.model import Change, Cycle, Event, File, Lines, Notice, Plan
from vaultdream.notes import budget, secrets, status_lines
from vaultdream.notes.note import Note
from vaultdream.notes.record import Record
from vaultdream.passes.index.excess import KEY as INDEX_KEY
from vaultdream.passes.memory import Memory
from vaultdream.planner.plan import Situation, conclude, observations
from vaultdream.planner.rewriting import Rewriting

LINKED_PAGE = re.compile(r"\[\[[^\[\]|#]++")


def begin(situation: Situation) -> Rewriting:
    """Start a command's plan. Like any cycle, it first archives what others have removed."""
    start = situation.memory()
    return Rewriting(start, list(observations(situation, start)))


def finish(work: Rewriting) -> Plan:
    return conclude(work.start, replace(work.start, notes=work.notes), work.found)


def undo(situation: Situation, cycle: Cycle) -> Plan:
    """Take back what the cycle changed, and keep what has been written since."""
    work, before = begin(situation), situation.record.before(cycle)
    for after in cycle.changed:
        old, live = before.get(after.note, after._replace(lines=None)), work.live(after.note)
        if not live and (after.lines is not None or old.lines is None):
            work.found.append(Notice("gone", after.path, "has been deleted since, and stays so"))
            continue
        base, wanted = _as_linked_now(after.lines or (), live), _as_linked_now(old.lines or (), live)
        merged = diff.merge(base, _unforgotten(wanted, live), live.shown if live else ())
        path = work.write(
            old if old.lines is not None else after,
            merged if old.lines is not None or any(map(str.strip, merged)) else None,
        )
        work.found.append(
            Change(
                "undo",
                path,
                path,
                f"as before cycle {cycle.id}" if old.lines is not None else f"cycle {cycle.id} had created it",
            )
        )
    opposite = {"pruned": "returned", "returned": "pruned", "decided": "declined"}
    work.found += [
        Event(opposite[event.kind], event.id)
        for event in cycle.events
        if event.kind in opposite and situation.record.state(event.id) != "forgotten"
    ]
    index = work.notes.get(work.start.index_path)
    if index and index is not work.start.index and not budget.size(index.lines, index.file.form).under(budget.CROWDED):
        work.found.append(Event("declined", INDEX_KEY))
    work.found.append(Event("undone", cycle.id))
    return finish(work)


def rebuild(situation: Situation) -> Plan:
    """Every note that the vault knows and the folder lacks. A file that is there is never overwritten."""
    files = situation.snapshot.files
    memory = situation.memory()
    here = {
        revision.note for path, revision in memory.tracker.current.items() if path not in files or files[path].lines
    }
    lost = [
        old
        for old in situation.record.present.values()
        if old.note not in here and not (old.path in files and files[old.path].lines)
    ]
    others = situation._replace(
        snapshot=situation.snapshot._replace(
            files={path: file for path, file in files.items() if file.lines},
            skipped={**situation.snapshot.skipped, **{old.path: "" for old in lost}},
        ),
    )
    seen = finish(begin(others))
    redacted = [
        old.path
        for old in lost
        if any(
            "⟨" in line and any(mark in line for mark in (secrets.REDACTED, secrets.PRIVATE, secrets.FORGOTTEN))
            for line in old.lines or ()
        )
    ]
    return seen._replace(
        seen=(*seen.seen, *(old._replace(lines=None, written=()) for old in lost)),
        changes=(
            *seen.changes,
            *([Change("restore", "", count(len(lost), "note"), "rebuilt from the record")] if lost else []),
        ),
        files={
            old.path: File(old.path, old.lines or (), old.form, max(old.written, default=(memory.today,))[0])
            for old in lost
        },
        changed=tuple(lost),
        events=(*seen.events, *[Event("rebuilt", "")] * bool(lost)),
        notices=(
            *seen.notices,
            *(
                Notice(
                    "redacted", path, "has ⟨marks⟩ where its secrets and private text were; the vault never held those"
                )
                for path in redacted
            ),
        ),
    )


def remainder(memory: Memory, record: Record, cycle: Cycle) -> tuple[dict[str, File | None], set[str]]:
    """Of a cycle that was cut short: the files still to write, and those that someone else has changed instead."""
    before, files, changed_instead = record.before(cycle), dict[str, File | None](), set[str]()
    for after in cycle.changed:
        live, old = memory.notes.get(after.path), before[after.note].lines if after.note in before else None
        now = live.shown if live and (live.lines or old is not None) else None
        if after.path in memory.skipped or (live and live.private):
            changed_instead.add(after.path)
        elif now == old and after.lines is not None:
            day = max(after.written, default=(memory.today,))[0]
            files[after.path] = (
                live.file._replace(lines=live.reveal(after.lines))
                if live and live.lines
                else File(after.path, after.lines, after.form, day)
            )
        elif now == old:
            files[after.path] = None
        elif _distance(now, old) <= _distance(now, after.lines):
            changed_instead.add(after.path)
    return files, changed_instead


def _distance(one: Lines | None, other: Lines | None) -> int:
    return len(set(one or ()) ^ set(other or ()))


def _as_linked_now(lines: Lines, live: Note | None) -> Lines:
    """Spell vaultdream's own lines as the note has them now, since the pages that they link to may have new names."""
    now = {LINKED_PAGE.sub("[[", line): line for line in (live.shown if live else ()) if status_lines.is_ours(line)}
    return tuple(now.get(LINKED_PAGE.sub("[[", line), line) for line in lines)


def _unforgotten(lines: Lines, live: Note | None) -> Lines:
    """A gap in the record is not written into memory."""
    return (
        lines
        if live and secrets.FORGOTTEN in live.shown
        else tuple(line for line in lines if line != secrets.FORGOTTEN)
    )
