"""Claude Code's layout: notes in any folders under an index. Any other folder of notes is read in the same way."""

from vaultdream.notes.layouts.layout import Layout

LAYOUT = Layout("claude", "Folder of notes", recognises=lambda folder: True)
