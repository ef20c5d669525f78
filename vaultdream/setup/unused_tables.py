"""A `[projects.NAME]` table that names no project does nothing, while the user believes that it protects one."""

from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from vaultdream import settings
from vaultdream.errors import VaultdreamError
from vaultdream.language.words import did_you_mean
from vaultdream.model import Notice
from vaultdream.storage import listing
from vaultdream.storage.state import State, Target

PROTECTING = frozenset({"prune", "private", "pinned", "review_all", "branches", "keep_days", "transcripts"})


def notices(targets: Collection[Target]) -> Iterator[Notice]:
    known = [*State(settings.state_folder()).projects().values(), *targets]
    for name in _unknown(known):
        meant = did_you_mean(name, {each.project for each in known})
        text = f"[projects.{name}] names no project here, so it has no effect{meant}"
        yield Notice("unknown-project", str(settings.config_folder() / settings.FILE), text)


def require_none(target: Target) -> None:
    """Stops only a first sync, so a file that is shared with another machine never breaks what has been running."""
    known, tables = State(settings.state_folder()).projects(), settings.tables(settings.config_folder())
    if target.project in known or target.project in tables:
        return
    for name in _unknown([*known.values(), target]):
        if PROTECTING.intersection(tables[name]) and _is_a_slip(name, target.project):
            raise VaultdreamError(
                f"{settings.config_folder() / settings.FILE} has [projects.{name}], and this project is called "
                f"{target.project}, so those settings would not protect it. Nothing was changed. Correct the name, "
                f"or if {name} is another project, add an empty [projects.{target.project}]."
            )


def _unknown(known: Collection[Target]) -> Iterator[str]:
    """A project with pages in one of these vaults is real: it is another machine's, or is no longer synced."""
    folder = settings.config_folder()
    for name in sorted(settings.tables(folder).keys() - {each.project for each in known}):
        homes = {each.vault / settings.load(folder, each.project).folder for each in known}
        if not any(listing.refusal(home) or _holds(home, name) for home in homes):
            yield name


def _holds(home: Path, name: str) -> bool:
    return home.is_dir() and name in (page.name for page in home.iterdir())


def _is_a_slip(one: str, other: str) -> bool:
    """By case, order or one letter. Names that differ by a digit are numbered on purpose."""
    first, second = Counter(one.lower()), Counter(other.lower())
    more, fewer = first - second, second - first
    is_numbered = any(letter.isdigit() for letter in more + fewer)
    return more.total() <= 1 and fewer.total() <= 1 and not is_numbered and bool(did_you_mean(one, [other]))
