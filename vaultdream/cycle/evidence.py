"""Bring what the transcripts tell into a cycle, and keep what that cycle did not use."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import cached_property
from itertools import pairwise

from vaultdream.agents.folder import Folder
from vaultdream.agents.transcripts import versions
from vaultdream.agents.transcripts.harvester import Harvester
from vaultdream.agents.transcripts.privacy import Privacy
from vaultdream.agents.transcripts.tools import Wrote
from vaultdream.cycle.project import Project
from vaultdream.model import Commit, Evidence, Lines, Recall
from vaultdream.notes.identity import line_hash
from vaultdream.notes.record import Record
from vaultdream.passes import signals
from vaultdream.passes.rescue import drafts
from vaultdream.storage import disk, harvest


class TranscriptEvidence:
    """What the transcripts tell of a memory folder. The folder is read first, since its notes say what is private."""

    def __init__(self, project: Project, record: Record, folder: Folder) -> None:
        self._project, self._record, self._folder = project, record, folder
        self.evidence = Evidence()
        self._later: list[Commit] = []
        if project.settings.transcripts:
            self._gather()

    def save(self, record: Record, passes_run: frozenset[str]) -> None:
        """Store what the passes did not use. `record` has to have the cycle already."""
        if not self._project.settings.transcripts:
            return
        kept, present = self._harvest, record.present
        paths = {path for _, path in kept.written.values()} & present.keys()
        dated = {line_hash(line) for path in paths for line in present[path].lines or ()}
        kept.written = {key: origin for key, origin in kept.written.items() if key not in dated}
        kept.signals = {} if "signals" in passes_run else kept.signals
        kept.drafts = self._later if "rescue" in passes_run else kept.drafts
        kept.expire(self._project.now.date())
        harvest.save(self._project.state_folder, kept)

    @cached_property
    def _privacy(self) -> Privacy:
        return Privacy(self._folder.files, self._folder.skipped, self._project.settings, self._record)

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
        found.drafts = [draft for draft in found.drafts if not any(map(privacy.is_private, draft.notes))]
        found.signals = {
            key: signal._replace(context="") if privacy.is_told_by(signal.context) else signal
            for key, signal in found.signals.items()
            if signals.is_new(signal, project.name, self._record) and not privacy.is_told_by(signal.quote)
        }
        # A transcript may tell of a write that came after the snapshot, and its text is not gone.
        moving = {path for draft in found.drafts for path in draft.notes}
        moving = {path for path in moving if self._has_changed(path)}
        self._later = [draft for draft in found.drafts if moving & draft.notes.keys()]
        self.evidence = Evidence(
            {key: day for key, (day, _) in found.written.items()},
            tuple(
                sorted(
                    (draft for draft in found.drafts if not moving & draft.notes.keys()), key=lambda draft: draft.day
                )
            ),
            _by_session(found.recalls),
            tuple(found.signals.values()),
        )

    def _versions(self, path: str, writes: list[tuple[date, Wrote]]) -> list[tuple[date, Lines]]:
        """Return the texts that a note went through, having learnt what was private in those made from patches."""
        present = self._folder.files.get(path)
        history = versions.of_note(writes, present.lines if present else None)
        if any(wrote.patch for _, wrote in writes):
            for text in dict.fromkeys(text for _, text in history):
                self._privacy.learn(path, text)
        return history

    def _drafts(self, path: str, history: list[tuple[date, Lines]]) -> Iterator[Commit]:
        """Yield each step that lost a line which no cycle has seen. The last step leads to the note as it is now."""
        if self._privacy.is_private(path):
            return
        project = self._project
        now, shown = self._folder.files.get(path), dict[Lines, Lines]()
        safe = {*drafts.seen(self._record, path), *(now.lines if now else ())}
        steps = [*history, (now.mtime if now else history[-1][0], now.lines if now else ())]
        for (_, before), (day, after) in pairwise(steps):
            if any(drafts.matters(line) for line in set(before).difference(after) - safe):
                shown = {text: shown.get(text) or self._privacy.shown(text) for text in (before, after)}
                yield Commit(min(max(day, history[0][0]), project.now.date()), {path: (shown[before], shown[after])})

    def _has_changed(self, path: str) -> bool:
        try:
            return disk.read(self._project.memory / path) != self._folder.data(path)
        except OSError:
            return True


def _by_session(recalls: dict[str, Recall]) -> tuple[Recall, ...]:
    """Return one recall for each target and agent's session, however often the target was opened there."""
    found: dict[tuple[str, str], Recall] = {}
    for recall in sorted(recalls.values(), key=lambda recall: recall.day):
        first = found.get((recall.target, recall.session), recall)
        lines = tuple(dict.fromkeys(first.lines + recall.lines)) if first.lines and recall.lines else ()
        found[recall.target, recall.session] = recall._replace(query=first.query or recall.query, lines=lines)
    return tuple(found.values())
