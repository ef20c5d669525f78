"""Recognise the second copy of a file that a sync service or a merge tool leaves when two versions meet."""

import re
from collections.abc import Iterable, Iterator

from vaultdream.language.words import flat, nfc
from vaultdream.markdown import frontmatter
from vaultdream.model import Lines
from vaultdream.notes import status_lines

# Names that nobody gives to a note of their own.
CERTAIN = re.compile(
    r"""(?ix)
      \.sync-conflict-\d{8}-\d{6}                   # Syncthing
    | _conflict-\d{8}-\d{6}                         # ownCloud, and older Nextcloud
    | _\d{6}-\d{4}_(?:case)?conflict                # Synology Drive
    | \.conflict\d*\.md$                            # rclone bisync
    | -safebackup-\d{4}                             # OneDrive for Linux
    | \((?:sfconflict\ |conflict[ _]on[ _]\d|\#\ edit\ conflict)  # Seafile, Unison, Proton Drive
    | \((?:case|selective\ sync|unicode\ encoding|whitespace)\ conflict  # Dropbox
    | \([^()/]{0,80}(?:                             # Dropbox, Nextcloud and Obsidian Sync, in their languages
        conflicted\ copy | konflikt\ stehende\ kopie | konfliktkopie | copia\ en\ conflicto | copie\ en\ conflit
        | c[oó]pia\ em\ conflito | copia\ in\ conflitto | конфликтующая\ копия | 競合コピー | 冲突副本 | 충돌된\ 사본
      )[^()/]{0,80}\)
    """
)
# What other services add to the original's name. A note of its own may end like this too.
SUFFIX = re.compile(
    r"""(?x)
      \ \d+                                         # iCloud
    | \ ?\([^()]+\) | \ ?\[[^\[\]]+\]               # Google Drive, Box, MEGA, pCloud
    | -(?=.*(?:[A-Z]|laptop|desktop|macbook|imac|thinkpad|\bpc\b)).+  # OneDrive adds the computer's name.
    | (?i:(?:\ -)?\ copy(?:\ \(?\d+\)?)?)           # Finder and Explorer
    | (?i:[ _.-].*conflict.*) | \.dup               # Obsidian's sync plugins
    | _(?:BACKUP|BASE|LOCAL|REMOTE)_\d+             # git mergetool
    """
)
SUFFIX_START = re.compile(r"[ (\[_.-]")


def is_certain(path: str) -> bool:
    """Whether the name alone says that this is a conflict copy, or lies in one."""
    return bool(CERTAIN.search(nfc(path)))


def possible_originals(path: str) -> Iterator[str]:
    """The notes that this one would be a copy of, going by its own name or by that of a folder above it."""
    parts, ending = path[:-3].split("/"), path[-3:]
    for depth, name in enumerate(parts):
        for start in SUFFIX_START.finditer(name, 1):
            if SUFFIX.fullmatch(name, start.start()):
                yield "/".join((*parts[:depth], name[: start.start()], *parts[depth + 1 :])) + ending


def resembles(copy: Lines, versions: Iterable[Lines]) -> bool:
    """Whether it shares most of the shorter text with some version of the original. Either may have grown since."""
    own = _statements(copy)
    return any(
        2 * _size(own & theirs) > min(_size(own), _size(theirs)) for theirs in map(_statements, versions) if theirs
    )


def _statements(lines: Lines) -> set[str]:
    """Properties and headings are left out, since notes that follow one pattern share those."""
    body = lines[frontmatter.find(lines).stop :]
    return {flat([line]) for line in body if not line.startswith("#") and not status_lines.is_ours(line)} - {""}


def _size(statements: set[str]) -> int:
    return sum(map(len, statements))
