"""Find a project's pages, wherever the user has moved them and whatever they are called now."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from vaultdream.errors import Unreadable, VaultdreamError
from vaultdream.model import Notice, Pages
from vaultdream.text import copies
from vaultdream.text.words import nfc
from vaultdream.vault.page import Page

ENTRY_ID = re.compile(r"(?:> ?)?\^(vd-[0-9a-f]{12})\s*$")


def require_vault(root: Path) -> None:
    """Without this mark, an unmounted drive would look like an empty vault."""
    if not root.is_dir():
        raise VaultdreamError(
            f"The vault {root} {'is not a folder' if root.exists() else 'does not exist'}. Nothing was changed. "
            "Check --vault."
        )
    if not _is_vault(root):
        above = next((parent for parent in root.parents if (parent / ".obsidian").is_dir()), None)
        advice = (
            f"It lies inside the vault {above}: give that as --vault."
            if above
            else "Open it once in Obsidian (Open folder as vault), or check --vault."
        )
        raise VaultdreamError(
            f"{root} is not an Obsidian vault: it has no .obsidian folder. Nothing was changed. {advice}"
        )


def _is_vault(root: Path) -> bool:
    # The configuration folder can be given any other name that starts with a dot.
    return (root / ".obsidian").is_dir() or any(root.glob(".*/core-plugins.json"))


class Vault:
    """The pages of one project as they are on disk. With `thorough`, every page of the vault is opened to find them."""

    def __init__(
        self, root: Path, folder_name: str, project: str, thorough: bool = False, earlier: "Vault | None" = None
    ) -> None:
        self._read_so_far: dict[Path, Page] = earlier._read_so_far if earlier else {}
        self.root, self.project = root, project
        self.files = sorted(_walk(root))
        self.folder = self._locate(root / folder_name / project)
        self.home = (
            self.folder.parent if (self.folder.parent / f"{Path(folder_name).name}.md").exists() else root / folder_name
        )
        self.unavailable: dict[Path, str] = {}
        self.copies: list[Page] = []
        self.strays: list[Page] = []  # In our folder with no id: the user's own, or ours with its marks removed.
        by_id: dict[str, list[Page]] = defaultdict(list)
        for page in self._read(thorough):
            if copies.is_conflict_copy(page.name):
                self.copies.append(page)
            else:
                (by_id[page.id] if page.id else self.strays).append(page)
        self.pages: dict[str, Page] = {}
        for page_id, same in by_id.items():
            self.pages[page_id], *others = sorted(
                same, key=lambda page: (not page.name.endswith(f"({project})"), not page.own, len(page.name))
            )
            self.copies += others

    def of_kind(self, kind: str) -> list[Page]:
        strays = [page for page in self.strays if self.folder / kind.capitalize() in page.path.parents]
        return [*(page for page in self.pages.values() if page.kind == kind), *strays]

    @cached_property
    def entries(self) -> dict[str, list[tuple[Page, int]]]:
        """Each entry's page, and the line of its block id."""
        found = defaultdict(list)
        for page in self.of_kind("log"):
            for at, line in enumerate(page.lines):
                if line.startswith("^vd-") and (match := ENTRY_ID.match(line)):
                    found[match[1]].append((page, at))
        return dict(found)

    @cached_property
    def names(self) -> Pages:
        return Pages(
            self.project,
            logs={page.key: page.name for page in self.of_kind("log") if page.own and page.id},
            entries={entry: places[0][0].name for entry, places in self.entries.items()},
            topics={page.key: page.name for page in self.of_kind("topic") if page.id},
            taken=frozenset(
                nfc(Path(copies.stands_in_for(path.name) or path.name).stem).lower() for path in self.files
            ),
            reflections={page.key: page.name for page in self.of_kind("reflections") if page.id},
        )

    def page(self, page_id: str, path: Path) -> Page:
        """The page with that id, or else whatever is at the path where it belongs."""
        return self.pages.get(page_id) or next((page for page in self.strays if page.path == path), Page(path))

    def shown(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def notices(self) -> Iterator[Notice]:
        for page in self.copies:
            yield Notice(
                "conflict-copy",
                self.shown(page.path),
                "is a second copy of a page, and is ignored. Move over what you want to keep, then delete it",
            )
        for path, why in self.unavailable.items():
            yield Notice("unavailable", self.shown(path), f"was left alone: {why}")

    def _locate(self, expected: Path) -> Path:
        """Follow the project's folder if it was moved or renamed as a whole."""
        ending = f" ({self.project}).md"
        moved = [
            path.parent.parent
            for path in self.files
            if path.parent.name == "Changes" and nfc(path.name).endswith(ending) and path.parent.parent != self.root
        ]
        return expected if expected in moved or not moved or expected.is_dir() else moved[0]

    def _read(self, thorough: bool) -> Iterator[Page]:
        for path in self.files:
            own = self.folder in path.parents
            if original := copies.stands_in_for(path.name):
                if own and not path.with_name(original).exists():
                    self.unavailable[path.with_name(original)] = "it is a cloud placeholder. Download it"
            elif own or f"({self.project})" in nfc(path.name) or (thorough and _has_our_properties(path)):
                try:
                    page = self._read_so_far[path] = Page.read(path, own, self._read_so_far.get(path))
                except (OSError, Unreadable) as error:
                    self.unavailable |= (
                        {path: f"it cannot be read ({getattr(error, 'strerror', error)})"} if own else {}
                    )
                    continue
                if page.properties.get("vd_project", self.project if own else "") == self.project:
                    yield page


def _has_our_properties(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return b"\nvd_project:" in file.read(4096)
    except OSError:
        return False


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        yield from (
            Path(parent, name)
            for name in names
            if copies.stands_in_for(name) or (name.endswith(".md") and not name.startswith("."))
        )
