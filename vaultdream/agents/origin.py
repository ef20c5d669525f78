"""Where the agent works with a memory folder, and what that repository is known by wherever it lies."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vaultdream.agents import claude, discovery
from vaultdream.agents.claude_roots import Roots
from vaultdream.agents.repository.git import Git
from vaultdream.errors import GitFailed
from vaultdream.language.words import digest
from vaultdream.storage import json_files, listing
from vaultdream.storage.json_files import Stored

COMMIT, REMOTE = "vd_repository_commit", "vd_repository_remote"
ADDRESS = re.compile(r"(?:[\w+]+://)?(?:[^/]*@)?(?P<host>[^/:]*)(?::\d+(?=/))?[:/]*(?P<path>[^?#]*)")


class Identity(NamedTuple):
    """What all clones of a repository share. A part that is not known is empty."""

    commit: str = ""  # The first commit.
    remote: str = ""  # A hash of the address of `origin`, because an address can hold a password.

    @classmethod
    def of(cls, root: Path) -> "Identity":
        if not os.path.lexists(root / ".git"):
            return cls()
        git = Git(root)
        try:
            address = git.text("config", "--get", "remote.origin.url", codes=(0, 1))
            is_whole = git.commit("HEAD") and git.text("rev-parse", "--is-shallow-repository") == "false"
            commit = git.text("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--") if is_whole else ""
        except GitFailed:
            return cls()
        return cls(commit, _hashed(address) if address else "")

    @classmethod
    def from_properties(cls, properties: Mapping[str, str]) -> "Identity":
        return cls(properties.get(COMMIT, ""), properties.get(REMOTE, ""))

    def as_properties(self) -> dict[str, str]:
        return {key: value for key, value in ((COMMIT, self.commit), (REMOTE, self.remote)) if value}

    def is_related_to(self, other: "Identity") -> bool:
        """Whether the two agree in some part, as a fork does, or a project that began from the same template."""
        return any(own and own == theirs for own, theirs in zip(self, other, strict=True))

    def is_same_as(self, other: "Identity") -> bool:
        """Whether the two agree in every part that both have."""
        differs = any(own and theirs and own != theirs for own, theirs in zip(self, other, strict=True))
        return self.is_related_to(other) and not differs


class Origin(NamedTuple):
    """What is noted of a project while it is in place, so that it can be recognised once it is not."""

    memory: Path
    root: Path | None = None  # The folder whose path gives Claude Code the name of the memory folder.
    identity: Identity = Identity()
    mounts: tuple[Path, ...] = ()  # The drives that the two folders lie on.

    @classmethod
    def at(cls, memory: Path, root: Path | None) -> "Origin":
        root = root and listing.real(root)
        folders = [folder for folder in (memory, root) if folder]
        mounts = (next(filter(os.path.ismount, (folder, *folder.parents)), None) for folder in folders)
        return cls(memory, root, Identity.of(root) if root else Identity(), tuple(filter(None, mounts)))

    @property
    def absent_drive(self) -> Path | None:
        return next((mount for mount in self.mounts if not os.path.ismount(mount)), None)


def of(state_folder: Path, memory: Path) -> Origin:
    """Return what was noted of a project. If nothing was, it is worked out from Claude Code's files."""
    return _load(state_folder, memory) or Origin.at(memory, _root_of(memory))


def note(state_folder: Path, memory: Path) -> Origin:
    """Note a project's origin, unless that is done. A repository that had no commit is looked at again."""
    origin = of(state_folder, memory)
    if origin.root and not any(origin.identity):
        origin = origin._replace(identity=Identity.of(origin.root))
    save(state_folder, origin)
    return origin


def save(state_folder: Path, origin: Origin) -> None:
    if origin != _load(state_folder, origin.memory):
        json_files.save(_file(state_folder, origin.memory), origin._asdict())


def memory_for(root: Path) -> Path:
    """Return the folder in which Claude Code keeps the memory of a project at this path, unless it is told another."""
    return listing.real(claude.config_folder() / "projects" / claude.slug(str(root)) / "memory")


def roots_in_use() -> dict[Path, Path]:
    """Return the projects that Claude Code has opened and the one that we stand in, by their memory folders."""
    roots = Roots().all
    with suppress(FileNotFoundError):
        roots.append(claude.root_of(Path.cwd()))
    return {memory_for(root): root for root in roots if not is_gone(root)}


def is_gone(folder: Path) -> bool:
    """A link that was left in a folder's place leads to where it has moved."""
    if listing.refusal(folder):
        return False  # A folder that we may not look at can still be there.
    return not folder.is_dir() or listing.real(folder) != folder


def _load(state_folder: Path, memory: Path) -> Origin | None:
    def parse(stored: Stored) -> Origin:
        root = Path(stored["root"]) if stored["root"] else None
        return Origin(Path(stored["memory"]), root, Identity(*stored["identity"]), tuple(map(Path, stored["mounts"])))

    return json_files.load(_file(state_folder, memory), parse)


def _file(state_folder: Path, memory: Path) -> Path:
    """Each memory folder has its own file, since the old place must be known until a move is finished."""
    return state_folder / f"origin-{digest(str(memory))}.json"


def _root_of(memory: Path) -> Path | None:
    """A memory folder that several projects share belongs to none of them."""
    folders = [folder.parent for folder in discovery.of_projects() if listing.real(folder) == memory]
    roots = Roots().of(folders[0]) if len(folders) == 1 else []
    return roots[0] if len(roots) == 1 else None


def _hashed(address: str) -> str:
    """The addresses of one repository over HTTPS and SSH get the same hash."""
    parts = ADDRESS.match(address.strip().lower())
    assert parts
    return digest(parts["host"], parts["path"].rstrip("/").removesuffix(".git"))
