"""What is private to the user and outside the vault. All of it can be lost without losing a word."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from vaultdream.errors import VaultdreamError
from vaultdream.language.words import caseless, digest
from vaultdream.model import FORMAT
from vaultdream.storage import disk, json_files, listing
from vaultdream.storage.lock import hold

PRIVATE_FOLDERS = ("projects", "background")


class Target(NamedTuple):
    """One project: its memory folder, and the vault that keeps its history."""

    project: str
    vault: Path
    memory: Path


class _Known(NamedTuple):
    projects: dict[str, Target]
    declined: frozenset[Path]
    vault: Path | None


class State:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @contextmanager
    def lock(self, on_wait: Callable[[], None]) -> Iterator[None]:
        """Hold the lock that lets one cycle at a time run on this machine."""
        with hold(self.folder / "lock", on_wait):
            self._close_to_others()
            yield

    def _close_to_others(self) -> None:
        """Make the folders in the state private, whoever made them. The state folder itself may be the user's own."""
        disk.make_private_folder(self.folder / "projects")
        for folder in (self.folder / name for name in PRIVATE_FOLDERS):
            if folder.is_dir() and folder.stat().st_mode & 0o077:
                folder.chmod(0o700)

    def projects(self) -> dict[str, Target]:
        """Return the projects that have been accepted or synced from here, by name."""
        return self._load().projects

    def declined(self) -> frozenset[Path]:
        """Return the memory folders that were found and that the user does not want."""
        return self._load().declined

    def default_vault(self) -> Path | None:
        return self._load().vault

    def fitting(self, name: str | None, vault: Path | None, memory: Path | None) -> list[Target]:
        """Return the projects that fit a name, a vault and a folder. What is not given comes from the known ones."""
        vault, memory = (folder and self.known_spelling(folder) for folder in (vault, memory))
        name = name and self._known_name(name, vault)
        if name is not None and vault and memory:
            return [Target(name, vault, memory)]

        def fits(known: Target) -> bool:
            if name:
                return known.project == name
            return (not memory or known.memory == memory.resolve()) and (not vault or known.vault == vault.resolve())

        found = filter(fits, sorted(self.projects().values()))
        return [Target(known.project, vault or known.vault, memory or known.memory) for known in found]

    def known_spelling(self, folder: Path) -> Path:
        """Return a folder as a known project spells it, if the two differ only in case and the disk ignores that."""
        known = [path for target in self.projects().values() for path in (target.vault, target.memory)]
        real = listing.real(folder)
        for other in known if real not in known else ():
            with suppress(OSError):
                if caseless(str(other)) == caseless(str(real)) and other.samefile(real):
                    return other
        return folder

    def _known_name(self, name: str, vault: Path | None) -> str:
        """Return a known project's spelling of a name. On macOS and Windows, both would lead to its folders."""
        names = [known.project for known in self.projects().values() if not vault or known.vault == vault.resolve()]
        return name if name in names else next((other for other in names if caseless(other) == caseless(name)), name)

    def remember(self, target: Target) -> None:
        known = self._load()
        self._save(
            known._replace(
                projects=known.projects | {target.project: target}, declined=known.declined - {target.memory}
            )
        )

    def decline(self, memory: Path) -> None:
        """Stop covering a folder, and stop listing it as new. Its notes, pages and journal stay."""
        known = self._load()
        others = {name: target for name, target in known.projects.items() if target.memory != memory}
        self._save(known._replace(projects=others, declined=known.declined | {memory}))

    def remove(self, project: str) -> None:
        """Stop covering a project, and decline its folder. Another project of the same folder stays."""
        known = self._load()
        if removed := known.projects.pop(project, None):
            self._save(known._replace(declined=known.declined | {removed.memory}))

    def leave(self, memory: Path) -> None:
        """Do not list a folder as new once its project has been carried over to another."""
        known = self._load()
        self._save(known._replace(declined=known.declined | {memory}) if memory.is_dir() else known)

    def rename(self, old: str, new: Target) -> None:
        known = self._load()
        others = {name: target for name, target in known.projects.items() if name != old}
        self._save(known._replace(projects=others | {new.project: new}))

    def set_default_vault(self, vault: Path) -> None:
        self._save(self._load()._replace(vault=vault))

    def _load(self) -> _Known:
        path = self.folder / "projects.json"
        try:
            stored = json.loads(disk.read(path) or b"{}")
            if (version := int(stored.get("format", FORMAT))) > FORMAT:
                raise VaultdreamError(
                    f"{path} has format {version}, from a newer vaultdream; this one reads format {FORMAT}. "
                    "Nothing was changed. Upgrade vaultdream."
                )
            return _Known(
                {
                    name: Target(name, Path(paths["vault"]), Path(paths["memory"]))
                    for name, paths in stored.get("projects", {}).items()
                },
                frozenset(map(Path, stored.get("declined", ()))),
                Path(stored["vault"]) if stored.get("vault") else None,
            )
        except (ValueError, KeyError, TypeError, AttributeError):
            return _Known({}, frozenset(), None)  # The next sync writes it anew.

    def _save(self, known: _Known) -> None:
        if known == self._load():
            return
        listed = {
            name: {"vault": str(target.vault), "memory": str(target.memory)} for name, target in known.projects.items()
        }
        optional = {"declined": sorted(map(str, known.declined)), "vault": known.vault and str(known.vault)}
        stored = {"projects": listed} | {key: value for key, value in optional.items() if value}
        json_files.save(self.folder / "projects.json", stored, indent=2)

    def folders_of(self, project: str) -> list[Path]:
        """Return a project's state folders: one for each vault that it has been synced to."""
        return [folder for folder in self.folder.glob("projects/*") if folder.name.rpartition("-")[0] == project]

    def of(self, target: Target) -> Path:
        return self.folder / "projects" / f"{target.project}-{digest(str(target.vault), length=8)}"
