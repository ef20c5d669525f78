"""Find a project's pages, wherever the user has moved them and whatever they are called now."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from vaultdream.errors import Unreadable, VaultdreamError, cannot_be_read
from vaultdream.language.words import caseless, nfc
from vaultdream.model import Notice, Pages
from vaultdream.notes import conflict_copies, file_names
from vaultdream.storage import listing
from vaultdream.vault.page import Page
from vaultdream.vault.page_id import CHANGES, LOG, OVERVIEW, REFLECTIONS, TOPIC, WRITTEN_ONCE_FOLDERS

SET_ASIDE = ".damaged"  # The ending that a repair gives to a damaged page.
DAMAGED = "it is damaged, and is no longer text. `vaultdream verify --repair` sets it aside and writes it anew"
CHAIN_IN_ID = re.compile(rf"{CHANGES}/\d{{4}}-\d\d (m[0-9a-f]+)(?:/|$)")
RECORD_NAME = re.compile(r"Changes \d{4}-\d\d [^(]*\((.+)\)\.md")
CHAIN_IN_NAME = re.compile(r"Changes \d{4}-\d\d (m[0-9a-f]+) ")


def require_vault(root: Path) -> None:
    """Refuse a folder that is no Obsidian vault. Otherwise an unmounted drive would look like an empty one."""
    listing.require_open(root)
    if not root.is_dir():
        raise VaultdreamError(
            f"The vault {root} {'is not a folder' if root.exists() else 'does not exist'}. Nothing was changed. "
            "Check --vault."
        )
    if not is_vault(root):
        above = next((parent for parent in root.parents if (parent / ".obsidian").is_dir()), None)
        advice = (
            f"It lies inside the vault {above}: give that as --vault."
            if above
            else "Open it once in Obsidian (Open folder as vault), or check --vault."
        )
        raise VaultdreamError(
            f"{root} is not an Obsidian vault: it has no .obsidian folder. Nothing was changed. {advice}"
        )


def is_vault(root: Path) -> bool:
    """Obsidian's configuration folder marks a vault. It can be given any other name that starts with a dot."""
    return (root / ".obsidian").is_dir() or any(root.glob(".*/core-plugins.json"))


class Vault:
    """The pages of one project as they are on disk. With `thorough`, every page of the vault is opened to find them.

    Each machine has a chain of cycles on pages of its own, and the first machine's chain has no name. Only the pages of
    `chain` count as the record. The others are in `other_chains`.
    """

    def __init__(self, root: Path, folder_name: str, project: str, thorough: bool = False, chain: str = "") -> None:
        self.chain = chain
        self.root, self.project, self._prefix = root, project, str(root)
        self.unavailable: dict[Path, str] = {}  # Pages and folders of the project that could not be read, and why.
        self.damaged: set[Path] = set()  # These are unavailable too, and waiting will not bring them back.
        self.refused: dict[Path, str] = {}  # What the system would not let us read, anywhere in the vault, and why.
        self._thorough = thorough
        expected = listing.as_listed(root, folder_name, project)
        self.files = self._list(expected)
        self.folder = self._locate(expected)
        has_home_page = os.path.lexists(self.folder.parent / f"{Path(folder_name).name}.md")
        self.home = self.folder.parent if has_home_page else expected.parent
        is_lost = thorough and not os.path.lexists(self.folder)  # It may have been moved into any of them.
        self.unavailable |= {path: why for path, why in self.refused.items() if is_lost or _nest(path, self.folder)}
        self._found: dict[str, Page] = {}
        self._read(self.files, thorough)
        self._sort_out()

    def reread(self, files: Iterable[str]) -> None:
        """Read these files again after a write, so that what is on disk is not taken for granted."""
        names = {file for file in files if file.endswith(".md")}
        for name in names:
            self._found.pop(name, None)
        there = set(filter(os.path.lexists, names))
        self.files = (self.files - names) | there
        self._read(there, thorough=False)
        self._sort_out()
        for derived in ("entries", "logs", "names"):
            vars(self).pop(derived, None)

    def of_kind(self, kind: str) -> list[Page]:
        """Return the pages of one kind, with any pages in its folder that may be ours but have lost their id."""
        pages = list(self._by_kind[kind].values())
        if folder := WRITTEN_ONCE_FOLDERS.get(kind):
            pages += [page for page in self.strays if self.folder / folder in page.path.parents]
        return pages

    @cached_property
    def entries(self) -> dict[str, list[tuple[Page, int]]]:
        """Where each entry stands, by id: its page and the line of its block id. A copy makes a second place."""
        found = defaultdict(list)
        for page in self.of_kind(LOG):
            for entry, at in page.card.entries:
                found[entry].append((page, at))
        return dict(found)

    @cached_property
    def logs(self) -> dict[str, list[Page]]:
        """The log pages of each day. Those that lie in the project's folder come first."""
        found = defaultdict(list)
        for page in sorted(self.of_kind(LOG), key=lambda page: not page.own):
            found[page.key].append(page)
        return dict(found)

    @cached_property
    def names(self) -> Pages:
        """The names that the pages have now, for making links."""
        return Pages(
            self.project,
            logs={page.key: page.name for page in self.of_kind(LOG) if page.own and page.id},
            entries={entry: places[0][0].name for entry, places in self.entries.items()},
            topics={page.key: page.name for page in self.of_kind(TOPIC)},
            taken=frozenset(map(_name, self.files)),
            reflections={page.key: page.name for page in self.of_kind(REFLECTIONS)},
        )

    def page(self, page_id: str, path: Path) -> Page:
        """Return the page with that id, or else whatever is at the path where it belongs."""
        return self.pages.get(page_id) or next((page for page in self.strays if page.path == path), Page(path))

    @property
    def overview(self) -> Page:
        return self.page(OVERVIEW, self.folder / f"Overview ({self.project}).md")

    def set_aside(self) -> list[Path]:
        """List the damaged pages that repairs have kept."""
        found = listing.below(str(self.folder)) if self.folder.is_dir() else ()
        return sorted(Path(entry) for entry, is_folder in found if not is_folder and entry.name.endswith(SET_ASIDE))

    def shown(self, path: Path | str) -> str:
        """Return a path as the user knows it, which is from the top of the vault."""
        return str(path).removeprefix(self._prefix).lstrip(os.sep).replace(os.sep, "/")

    def notices(self) -> Iterator[Notice]:
        for page in self.copies:
            yield Notice(
                "conflict-copy",
                self.shown(page.path),
                "is a second copy of a page, and is ignored. Move over what you want to keep, then delete it",
            )
        for path, why in self.unavailable.items():
            yield Notice("unavailable", self.shown(path), f"was left alone: {why}")
        for path, why in self.refused.items():
            if self._thorough and path not in self.unavailable:
                yield Notice("skipped", self.shown(path), f"was not searched for missing pages: {why}")

    def namesake(self) -> str:
        """Return the name of a project in the vault that differs from this one's only in case, if there is one."""
        found = (RECORD_NAME.fullmatch(nfc(file.rpartition(os.sep)[2])) for file in sorted(self.files))
        names = (match[1] for match in found if match and match[1] != self.project)
        return next((name for name in names if caseless(name) == caseless(self.project)), "")

    def _list(self, expected: Path) -> set[str]:
        """List the whole vault's pages. A symbolic link is followed only if it is above or in the project's folder."""

        def enters(folder: listing.Entry) -> bool:
            return not folder.is_symlink() or _nest(Path(folder), expected)

        def note_failure(folder: str, error: OSError) -> None:
            if error.errno not in listing.ABSENT or _nest(Path(folder), expected):
                self.refused[Path(folder)] = cannot_be_read(error)

        files, behind_links = set[str](), set[str]()
        for entry, is_folder in listing.below(self._prefix, enters, note_failure):
            if is_folder and entry.is_symlink():
                behind_links.add(f"{listing.real(entry)}{os.sep}")
            elif not is_folder and _is_page(entry.name):
                files.add(entry.path)
        listed_twice = tuple(behind_links)  # A link may lead to another folder of the same vault.
        return {file for file in files if not file.startswith(listed_twice)}

    def _locate(self, expected: Path) -> Path:
        """Follow the project's folder if it was moved or renamed as a whole."""
        if os.path.isdir(expected):  # noqa: PTH112 (it never raises)
            return expected
        ours = sorted(Path(path) for path in self.files if nfc(path).endswith(f" ({self.project}).md"))
        moved = (path.parent.parent for path in ours if path.parent.name == WRITTEN_ONCE_FOLDERS[CHANGES])
        return next((folder for folder in moved if folder != self.root), expected)

    def _read(self, files: Iterable[str], thorough: bool) -> None:
        inside = f"{self.folder}{os.sep}"
        for file in files:
            own, name = file.startswith(inside), file.rpartition(os.sep)[2]
            if name[0] == "." and (original := file_names.stands_in_for(name)):
                if own and not Path(file).with_name(original).exists():
                    self.unavailable[Path(file).with_name(original)] = "it is a cloud placeholder. Download it"
            elif own or f"({self.project})" in nfc(name) or (thorough and _has_our_properties(Path(file))):
                try:
                    page = Page.read(file, own)
                except Unreadable:
                    if own:
                        self.unavailable[Path(file)] = DAMAGED
                        self.damaged.add(Path(file))
                    continue
                except OSError as error:
                    if error.errno not in listing.ABSENT:
                        self.refused[Path(file)] = cannot_be_read(error)
                    if own:
                        self.unavailable[Path(file)] = cannot_be_read(error)
                    continue
                if page.card.project in ((self.project, None) if own else (self.project,)):
                    self._found[file] = page

    def _sort_out(self) -> None:
        """Sort what was read into pages by id, second copies of those, and strays."""
        self.copies: list[Page] = []
        self.strays: list[Page] = []  # These have no id. They are the user's own, or ours with the marks removed.
        self.pages: dict[str, Page] = {}
        self.other_chains: dict[str, list[Page]] = {}
        for page in map(self._found.__getitem__, sorted(self._found)):
            if conflict_copies.is_certain(page.name):
                self.copies.append(page)
            elif (chain := self._chain_of(page)) != self.chain:
                self.other_chains.setdefault(chain, []).append(page)
            elif not (page_id := page.card.id):
                self.strays.append(page)
            elif (first := self.pages.setdefault(page_id, page)) is not page:
                self.pages[page_id], other = sorted((first, page), key=self._how_unlike_ours)
                self.copies.append(other)
        self._by_kind: dict[str, dict[str, Page]] = defaultdict(dict)
        for page_id, page in self.pages.items():
            self._by_kind[page.kind][page_id] = page

    def _chain_of(self, page: Page) -> str:
        """Name the chain that a page of the record belongs to. Any other page is this machine's as much as anyone's."""
        if page.id:
            is_record, named = page.id.startswith(f"{CHANGES}/"), CHAIN_IN_ID.match(page.id)
        else:
            is_record = self.folder / WRITTEN_ONCE_FOLDERS[CHANGES] in page.path.parents
            named = CHAIN_IN_NAME.match(page.name)
        if not is_record:
            return self.chain
        return named[1] if named else ""

    @property
    def gaps(self) -> dict[Path, str]:
        """What is unavailable and may hold history. That is all but single topic pages, which are only copies."""
        topics = self.folder / "Topics"
        return {
            path: why
            for path, why in self.unavailable.items()
            if not (path.suffix == ".md" and path.is_relative_to(topics))
        }

    @property
    def refused_gaps(self) -> dict[Path, str]:
        """The gaps that the system causes. What they hide is whole, so no answer should be given without it."""
        return {path: why for path, why in self.gaps.items() if path in self.refused}

    @property
    def is_shared(self) -> bool:
        """Whether several machines write to the project."""
        return bool(self.chain or self.other_chains)

    def _how_unlike_ours(self, page: Page) -> tuple[bool, bool, int]:
        return not page.name.endswith(f"({self.project})"), not page.own, len(page.name)


def _name(file: str) -> str:
    name = file.rpartition(os.sep)[2]
    return nfc((file_names.stands_in_for(name) if name[0] == "." else name)[:-3]).lower()


def _has_our_properties(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return b"\nvd_project:" in file.read(4096)
    except OSError:
        return False


def _is_page(name: str) -> bool:
    return bool(file_names.stands_in_for(name)) if name.startswith(".") else name.endswith(".md")


def _nest(one: Path, other: Path) -> bool:
    """Whether either path lies in the other."""
    return one.is_relative_to(other) or other.is_relative_to(one)
