"""Undo, restore and forget. Each is a cycle of its own, recorded like a sync."""

from collections.abc import Callable

from vaultdream import forgetting, reverse, settling
from vaultdream.check import check
from vaultdream.cycle import applying, publishing, report
from vaultdream.cycle.leftovers import Leftovers
from vaultdream.cycle.lookup import find_cycle, find_entry, find_id, find_note
from vaultdream.cycle.project import Project
from vaultdream.cycle.report import Report
from vaultdream.errors import VaultdreamError
from vaultdream.model import CycleKind, Entry, Notice, Plan, Reflection
from vaultdream.passes import signpost
from vaultdream.plan import Situation, conclude, observations
from vaultdream.storage import disk
from vaultdream.text.secrets import line_key


def undo(project: Project, name: str | None) -> Report:
    def make_plan(situation: Situation) -> Plan:
        record = project.record
        standing = [
            cycle
            for cycle in record.cycles
            if cycle.changed and cycle.kind in ("sync", "restore") and cycle.id not in record.undone
        ]
        cycle = find_cycle(record, name) if name else standing[-1] if standing else None
        if cycle and cycle.kind == "forget":
            raise VaultdreamError(f"Cycle {cycle.id} erased text for good, so it cannot be undone.")
        if not cycle:
            return _nothing("No cycle has a change left to undo")
        if not cycle.changed:
            return _nothing(f"Cycle {cycle.id} changed no note")
        if cycle.id in record.undone:
            return _nothing(f"Cycle {cycle.id} is undone already")
        return reverse.undo(situation, cycle)

    return _run(project, "undo", make_plan)


def restore(project: Project, name: str) -> Report:
    def make_plan(situation: Situation) -> Plan:
        entry = find_entry(project.record, name)
        if project.record.state(entry.id) == "forgotten":
            raise VaultdreamError(f"The entry {entry.id} was forgotten, so there is nothing to restore.")
        if entry.kind == "signal":
            raise VaultdreamError(
                f"The entry {entry.id} is something that you said, and was never taken from memory. Nothing was "
                "changed. `vaultdream review` offers to remember it, or you can add it on a topic page."
            )
        plan = reverse.restore(situation, entry)
        return plan if plan.files else _nothing(f"The text of {entry.id} is in memory already")

    return _run(project, "restore", make_plan)


def rebuild(project: Project) -> Report:
    """Works from the vault alone, on any machine, and makes this folder the project's owner."""
    with applying.turn(project):
        project.require_history()
        project.require_writable()
        disk.make_folder(project.memory)
        project.require_memory()
        project.require_calm()
        adopting = project.record.cycles[-1].owner != project.owner
        if not adopting and project.replay.pending and project.replay.pending.kind != "sync":
            applying.recover(project)
        situation = project.read(may_be_empty=True)
        plan = reverse.rebuild(situation)
        cycle = applying.commit(project, plan, "restore", always=adopting)
        publishing.publish(project)
    return report.of(project, situation.snapshot.files, plan, cycle)


def to_forget(project: Project, name: str) -> tuple[list[Entry], str]:
    """The entries that a name stands for, and the note's id if it names a note."""
    record = project.record
    if note := find_note(record, name):
        entries = [
            entry for entry in record.entries.values() if any(passage.note == note.note for passage in entry.passages)
        ]
    else:
        entries = [entry] if (entry := record.entries.get(find_id(record, name))) else []
    return [entry for entry in entries if record.state(entry.id) != "forgotten"], note.note if note else ""


def reflection_to_forget(project: Project, name: str) -> Reflection | None:
    record = project.record
    found = None if find_note(record, name) else record.reflections.get(find_id(record, name))
    return found if found and record.state(found.id) != "forgotten" else None


def forget(project: Project, name: str, only_hidden: bool = False) -> Report:
    """With `only_hidden`, the name is a note's, and only what is now private or known for a secret is erased."""
    leftovers = Leftovers(project)

    def make_plan(situation: Situation) -> Plan:
        entries, note = to_forget(project, name)
        reflection = reflection_to_forget(project, name)
        if not (entries or note or reflection):
            return _nothing(f"{name} is forgotten already")
        if only_hidden:
            plan = forgetting.forget_hidden(situation, note)
        else:
            plan = forgetting.forget(situation, entries, note, reflection.id if reflection else "")
        events, record = [event for event in plan.events if event.kind == "forgotten"], project.record
        keys = {key for event in events for key in event.lines}
        leftovers.expect(
            (line for _, revision, _ in record.revisions() for line in revision.lines or () if line_key(line) in keys),
            (record.reflections[event.id].text for event in events if event.id in record.reflections),
        )
        return plan

    def look_for_leftovers() -> None:
        project.load()
        project.notices += leftovers.notices()

    return _run(project, "forget", make_plan, afterwards=look_for_leftovers)


def withdraw_signpost(project: Project) -> Report:
    """Takes back the one line, and prunes nothing."""

    def make_plan(situation: Situation) -> Plan:
        start = situation.memory()
        changes = [settling.explained(start, change) for change in signpost.add(start)]
        end = settling.apply(start, changes)
        plan = conclude(start, end, [*observations(situation, start), *changes])
        check(start.notes, end.notes, plan, situation.record.entries)
        return plan

    return _run(project, "sync", make_plan)


def _nothing(why: str) -> Plan:
    return Plan(notices=(Notice("nothing", "", why),))


def _run(
    project: Project,
    kind: CycleKind,
    make_plan: Callable[[Situation], Plan],
    afterwards: Callable[[], None] = lambda: None,
) -> Report:
    with applying.turn(project):
        project.require_memory()
        project.require_writable()
        project.require_owner()
        project.require_calm()
        applying.recover(project)
        project.require_history()
        situation = project.read(through_links=True)
        plan = make_plan(situation)
        cycle = applying.commit(project, plan, kind)
        if kind == "forget":
            project.load()
        publishing.publish(project)
        afterwards()
    return report.of(project, situation.snapshot.files, plan, cycle)
