"""Bring what the transcripts tell into a cycle, and keep what that cycle did not use."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from typing import TYPE_CHECKING

from vaultdream.agents.transcripts import versions
from vaultdream.agents.transcripts.harvesting import Harvester
from vaultdream.agents.transcripts.privacy import Privacy
from vaultdream.agents.transcripts.tools import Wrote
from vaultdream.lazy import cached_property
from vaultdream.model import Commit, Evidence, Lines, Recall
from vaultdream.passes import drafts, signals
from vaultdream.storage import disk, harvest
from vaultdream.text import secrets
from vaultdream.tracking import line_hash

if TYPE_CHECKING:
    from vaultdream.cycle.project import Project


class Gathered:
    """Made once the memory folder has been read, since the notes say what is private."""

    def __init__(self, project: "Project") -> None:
        self._project, self.evidence = project, Evidence()
        self._later: list[Commit] = []
        if project.settings.transcripts:
            self._gather()

    def save(self, passes_run: frozenset[str]) -> None:
        """Call it once the cycle is on disk."""
        if not self._project.settings.transcripts:
            return
        kept, present = self._harvest, self._project.record.present
        paths = {path for _, path in kept.written.values()} & present.keys()
        dated = {line_hash(line) for path in paths for line in present[path].lines or ()}
        kept.written = {key: each for key, each in kept.written.items() if key not in dated}
        kept.signals = {} if "signals" in passes_run else kept.signals
        kept.drafts = self._later if "rescue" in passes_run else kept.drafts
        kept.expire(self._project.now.date())
        harvest.save(self._project.state_folder, kept)

    @cached_property
    def _privacy(self) -> Privacy:
        project = self._project
        return Privacy(project.folder.files, project.folder.skipped, project.settings, project.record)

    def _gather(self) -> None:
        project, privacy = self._project, self._privacy
        self._harvest = found = harvest.load(project.state_folder)
        harvester = Harvester(project.memory, found, privacy)
        harvester.read(lambda: project.progress("Reading transcripts"))
        writes: dict[str, list[tuple[date, Wrote]]] = defaultdict(list)
        for time, wrote in sorted(dict.fromkeys(harvester.writes), key=lambda pair: pair[0]):
            writes[wrote.note].append((time.date(), wrote))
        histories = {path: self._versions(path, of_note) for path, of_note in writes.items()}
        found.drafts += [draft for path, texts in histories.items() if texts for draft in self._drafts(path, texts)]
        found.drafts = [each for each in found.drafts if not any(map(privacy.is_private, each.notes))]
        found.signals = {
            key: each._replace(context="") if privacy.is_told_by(each.context) else each
            for key, each in found.signals.items()
            if signals.is_new(each, project.name, project.record) and not privacy.is_told_by(each.quote)
        }
        # A transcript may tell of a write that came after the snapshot, and its text is not gone.
        moving = {path for each in found.drafts for path in each.notes}
        moving = {path for path in moving if self._has_changed(path)}
        self._later = [each for each in found.drafts if moving & each.notes.keys()]
        self.evidence = Evidence(
            {key: day for key, (day, _) in found.written.items()},
            tuple(sorted((each for each in found.drafts if not moving & each.notes.keys()), key=lambda each: each.day)),
            _by_session(found.recalls),
            tuple(found.signals.values()),
        )

    def _versions(self, path: str, writes: list[tuple[date, Wrote]]) -> list[tuple[date, Lines]]:
        """Return the texts that a note went through, having learnt what was private in those made from patches."""
        present = self._project.folder.files.get(path)
        history = versions.of_note(writes, present.lines if present else None)
        if any(wrote.patch for _, wrote in writes):
            for text in dict.fromkeys(text for _, text in history):
                self._privacy.learn(path, text)
        return history

    def _drafts(self, path: str, history: list[tuple[date, Lines]]) -> Iterator[Commit]:
        """Each step that lost a line which no cycle has seen. The last step leads to the note as it is now."""
        if self._privacy.is_private(path):
            return
        project = self._project
        now, shown = project.folder.files.get(path), dict[Lines, Lines]()
        safe = {*drafts.seen(project.record, path), *(now.lines if now else ())}
        steps = [*history, (now.mtime if now else history[-1][0], now.lines if now else ())]
        for (_, before), (day, after) in pairwise(steps):
            if any(drafts.matters(line) for line in set(before).difference(after) - safe):
                shown = {text: shown.get(text) or self._privacy.shown(text) for text in (before, after)}
                yield Commit(min(max(day, history[0][0]), project.now.date()), {path: (shown[before], shown[after])})

    def _has_changed(self, path: str) -> bool:
        try:
            return disk.read(self._project.memory / path) != self._project.folder.data(path)
        except OSError:
            return True


def erase(project: "Project") -> None:
    """Take what has been forgotten out of what still waits. A context is an excerpt, so none is trusted."""
    kept, record = harvest.load(project.state_folder), project.record
    kept.signals = {
        key: each._replace(context="")
        for key, each in kept.signals.items()
        if signals.is_new(each, project.name, record)
    }
    notes = {record.notes[event.id].path for _, event in record.events("forgotten") if event.id in record.notes}

    def masked(draft: Commit) -> Commit:
        texts = {
            path: (secrets.redact(old, record.forgotten), secrets.redact(new, record.forgotten))
            for path, (old, new) in draft.notes.items()
        }
        return draft._replace(notes=texts)

    kept.drafts = [masked(each) for each in kept.drafts if notes.isdisjoint(each.notes)]
    harvest.save(project.state_folder, kept)


def _by_session(recalls: dict[str, Recall]) -> tuple[Recall, ...]:
    """One for each target and session, however often it was opened there."""
    found: dict[tuple[str, str], Recall] = {}
    for each in sorted(recalls.values(), key=lambda each: each.day):
        first = found.get((each.target, each.session), each)
        lines = tuple(dict.fromkeys(first.lines + each.lines)) if first.lines and each.lines else ()
        found[each.target, each.session] = each._replace(query=first.query or each.query, lines=lines)
    return tuple(found.values())
