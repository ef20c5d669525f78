"""The real paths of Claude Code's projects, from what the client wrote down. A slug is matched, and never decoded."""

import json
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from vaultdream.agents import claude, discovery

HEAD = 256_000  # Bytes from the start of a transcript, where its folder is named.
TRANSCRIPTS = 20  # The newest of each folder.


class Roots:
    def __init__(self) -> None:
        self.opened = sorted({path for path in map(Path, _written_down()) if path.is_absolute()})
        self.all = sorted({claude.root_of(path) for path in self.opened})
        self._exact = _by_slug({*self.all, *self.opened})
        # A repository that is gone may be known only through sessions in its subfolders.
        self._above = _by_slug({parent for path in self.opened for parent in path.parents})

    def of(self, folder: Path) -> list[Path]:
        """The projects that use this folder under `projects`. More than one if their slugs collide."""
        alike = self._exact.get(_key(folder.name)) or self._above.get(_key(folder.name), [])
        return [path for path in alike if claude.slug(str(path)) == folder.name] or alike


def _written_down() -> Iterator[str]:
    yield from claude.table(claude.read(claude.account_file()).get("projects"))
    with suppress(OSError), (claude.config_folder() / "history.jsonl").open("rb") as history:
        yield from {path for line in history for path in _value("project", line)}
    for folder in discovery.subfolders(claude.config_folder() / "projects"):
        for transcript in sorted(folder.glob("*.jsonl"), key=_age)[:TRANSCRIPTS]:
            with suppress(OSError), transcript.open("rb") as file:
                yield from _value("cwd", file.read(HEAD))


def _value(key: str, data: bytes) -> list[str]:
    """The first value of a key, in JSON that may be cut short."""
    found = re.search(rb'"%b":\s*("(?:\\.|[^"\\]){1,4096}")' % key.encode(), data)
    try:
        return [json.loads(found[1])] if found else []
    except ValueError:
        return []


def _by_slug(paths: Iterable[Path]) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for path in sorted(paths):
        spellings = {str(path), unicodedata.normalize("NFC", str(path)), unicodedata.normalize("NFD", str(path))}
        for key in {_key(claude.slug(each)) for each in (spellings if sys.platform == "darwin" else {str(path)})}:
            found.setdefault(key, []).append(path)
    return found


def _key(slug: str) -> str:
    """Without the hash that ends a long slug, which differs between the client's versions."""
    return (slug.lower() if sys.platform == "win32" else slug)[: claude.SLUG_LENGTH]


def _age(file: Path) -> float:
    try:
        return -file.stat().st_mtime
    except OSError:
        return 0
