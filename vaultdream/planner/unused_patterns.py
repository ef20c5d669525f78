"""Warn of a `private` or `pinned` pattern that matches no note, since a slip in one would leave a note unprotected."""

from collections.abc import Iterator

from vaultdream.language.words import did_you_mean
from vaultdream.markdown import links
from vaultdream.model import File, Notice
from vaultdream.notes.note import Note
from vaultdream.passes.memory import Memory


def patterns(memory: Memory) -> Iterator[Notice]:
    notes = [*memory.notes.values(), *(Note(File(path, ())) for path in memory.skipped)]
    for setting, globs in (("private", memory.settings.private), ("pinned", memory.settings.pinned)):
        for glob in globs:
            if not any(note.matches((glob,)) for note in notes):
                same_stem = [note.path for note in notes if links.stem(note.path).lower() == glob.lower()]
                hint = f" (did you mean {same_stem[0]}?)" if same_stem else did_you_mean(glob, memory.notes)
                yield Notice("unmatched", "", f'The pattern "{glob}" in the setting `{setting}` matches no note{hint}')
