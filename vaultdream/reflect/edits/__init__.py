"""The user's model edits memory. Its answer is checked and kept, and the next sync makes or proposes the edits."""

from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from vaultdream.cycle import privacy, readiness
from vaultdream.cycle.session import Session
from vaultdream.language.words import digest
from vaultdream.model import Entry, ModelEdit
from vaultdream.passes.dream import changes, read_lines
from vaultdream.passes.memory import Memory
from vaultdream.passes.signals import entries as signals
from vaultdream.passes.stale.facts import Finding
from vaultdream.reflect.edits import block_numbers, checks, interactions, passages, selection
from vaultdream.reflect.edits.block_numbers import Dropped, Shown
from vaultdream.reflect.edits.contract import CONTRACT, Asked
from vaultdream.reflect.edits.passages import Passage
from vaultdream.reflect.runners.messages import BYTES_PER_TOKEN
from vaultdream.reflect.task import Item, Kept, Refused
from vaultdream.storage import model_edits, repository_check

MOST_SAID, MOST_ARCHIVED = 25, 15


class Editing:
    contract = CONTRACT

    def waiting(self, session: Session, held: Set[str], by_name: bool) -> Iterator[list[Item]]:
        if not session.settings.prune:
            return
        memory, taken = _memory(session), {key for keys in held for key in keys.split()}
        every, budget = passages.of(memory), int(session.settings.dream_tokens * BYTES_PER_TOKEN)
        said, withheld = _said(memory), privacy.withheld(session)
        new = [entry for entry in said.values() if entry.id not in memory.verdicts.read | taken]
        for own in list(selection.parts(every, taken, budget)) or [[]] * bool(new):
            context = selection.context(memory, every, own, " ".join(map(signals.quote, new)), budget)
            if own or context:
                background = _background(memory, said, new, own, context, withheld)
                yield [background, *passages.items(memory, every, own, context)]
            new = []

    def is_current(self, session: Session, keys: Sequence[str]) -> bool:
        memory = _memory(session)
        every = passages.of(memory)
        known = {*_said(memory), *_findings(every), *(passage.key() for passage in every)}
        return all(key.lstrip("~") in known for each in keys for key in each.split())

    def keep(self, session: Session, batch: str, keys: Sequence[str], answer: Any) -> Kept:
        """A note that has changed since the checkout takes no edit, and is asked about again."""
        if not isinstance(answer, dict) or not isinstance(answer.get("edits"), list):
            raise Refused('The answer was refused: it needs the form {"edits": [...]}. Nothing was changed.')
        memory, leased = _memory(session), {key for each in keys for key in each.split()}
        shown = [each for each in passages.of(memory) if not leased.isdisjoint((each.key(), each.key(True)))]
        earlier = [
            edit._replace(start=placed.start)
            for edit in memory.verdicts.edits
            if (placed := changes.place(memory, edit))
        ]
        edits, dropped = _edits(memory, Shown(_rows(shown), _said(memory), _findings(shown)), batch, answer["edits"])
        replaced = {old.group for old in earlier if any(interactions.overlap(old, edit) for edit in edits)}
        every = [*(edit for edit in earlier if edit.group not in replaced), *edits]
        every = interactions.without_empty_sections(
            memory, [interactions.with_its_grounds(edit, every) for edit in every]
        )
        read = {
            key
            for each in shown
            if each.key() in leased
            for row in each.rows
            for key in read_lines.keys(each.note, row)
        }
        read |= leased & {*_said(memory), *_findings(shown)}
        read |= {key for edit in edits for key in read_lines.keys_of(edit.new)}
        model_edits.save(session.state_folder, model_edits.Handed(tuple(every), memory.verdicts.read | read))
        return Kept([f"e-{digest(edit.path, *edit.old, length=10)}" for edit in edits], dropped)


def _memory(session: Session) -> Memory:
    readiness.require_memory(session)
    return session.read().situation.knowing(repository_check.load(session.state_folder).departures).memory()


def _findings(shown: Sequence[Passage]) -> dict[str, Finding]:
    return {key: finding for passage in shown for key, finding in passage.findings.items()}


def _said(memory: Memory) -> dict[str, Entry]:
    """Return the latest corrections, decisions and rules that the user typed, by id."""
    found = sorted((*signals.logged(memory.record), *signals.new_entries(memory)), key=lambda entry: entry.day)
    return {entry.id: entry for entry in found[-MOST_SAID:]}


def _background(
    memory: Memory,
    said: dict[str, Entry],
    new: Sequence[Entry],
    own: Sequence[Passage],
    context: Sequence[Passage],
    withheld: Set[str],
) -> Item:
    """Return a batch's first item: the day, what the user said, what git shows, and related archived stories."""
    record = memory.record
    stories = [
        entry
        for entry in record.entries.values()
        if entry.kind == "story" and record.state(entry.id) == "pruned" and entry.id not in withheld
    ]
    alike = selection.ranking([entry.title for entry in stories], [passage.text for passage in own])[:MOST_ARCHIVED]
    lines = [f"Today is {memory.today}."]
    if said:
        lines += ["", "What the user told the agent:"]
        lines += [f"- {entry.id}, {entry.day}: “{signals.quote(entry)}”" for entry in said.values()]
    if findings := _findings([*own, *context]):
        lines += ["", "What git shows:"]
        lines += [f"- {key}, {found.note}:{found.line}: {found.sentence}" for key, found in findings.items()]
    if alike:
        lines += ["", "Archived before:"]
        lines += [f"- {stories[at].marker} {stories[at].day}: {stories[at].title}" for at in sorted(alike)]
    keys = [*(entry.id for entry in new), *_findings(own)]
    return Item(" ".join(keys), str(memory.today), "\n".join(lines))


def _rows(shown: Sequence[Passage]) -> dict[str, dict[int, Any]]:
    found: dict[str, dict[int, Any]] = {}
    for passage in shown:
        found.setdefault(passage.note.path, {}).update({row.start: row for row in passage.rows})
    return found


def _edits(memory: Memory, shown: Shown, batch: str, answers: Sequence[Any]) -> tuple[list[ModelEdit], list[str]]:
    """Return the edits that hold, and why each of the others was dropped. A group stands or falls as one."""
    groups = {number: _group(batch, number, answer) for number, answer in enumerate(answers, start=1)}
    found: dict[int, ModelEdit] = {}
    causes: dict[int, str] = {}
    for number, answer in enumerate(answers, start=1):
        try:
            edit = block_numbers.resolve(memory, shown, _asked(answer), groups[number])
            if earlier := next((at for at, other in found.items() if interactions.overlap(edit, other)), None):
                raise Dropped(f"it overlaps edit {earlier}")
            found[number] = edit._replace(was_invited=not memory.settings.runner)
        except Dropped as cause:
            causes[number] = str(cause)
    for number, edit in list(found.items()):
        try:
            found[number] = checks.checked(memory, edit, [each for each in found.values() if each.group == edit.group])
        except Dropped as cause:
            causes[number] = str(cause)
    failed = {groups[number]: number for number in causes}
    causes = {at: f"it goes with edit {failed[group]}" for at, group in groups.items() if group in failed} | causes
    dropped = [f"Edit {number} was dropped, because {causes[number]}." for number in sorted(causes)]
    return [edit for number, edit in found.items() if number not in causes], dropped


def _group(batch: str, number: int, answer: Any) -> str:
    with suppress(TypeError, KeyError):
        if answer["group"]:
            return f"{batch} group {answer['group']}"
    return f"{batch} edit {number}"


def _asked(answer: Any) -> Asked:
    """Some models give null for a field that they do not need."""
    try:
        given = (
            {key: value for key, value in answer.items() if value is not None} if isinstance(answer, dict) else answer
        )
        return Asked.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f" at `{str(part)[:30]}`" for part in first["loc"][:1])
        raise Dropped(f"it does not fit the schema{place}: {first['msg']}") from None
