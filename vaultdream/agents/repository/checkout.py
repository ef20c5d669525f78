"""Which commits stand for "the project today"."""

from pathlib import Path
from typing import NamedTuple

from vaultdream.agents.repository.git import Git

BRANCHES = ("refs/heads", "refs/remotes/origin")
USUAL_TRUNKS = ("main", "master", "trunk", "develop")


class Checkout(NamedTuple):
    root: Path
    scope: str  # The project's folder inside a larger repository, with its slash, or else "".
    head: str
    trunk: str  # The main branch's commit while a side branch is checked out, and otherwise `head`.
    is_shallow: bool

    @property
    def tips(self) -> tuple[str, ...]:
        """A thing has gone only if all of these lack it, since a side branch may never be merged."""
        return tuple(dict.fromkeys((self.head, self.trunk)))


def of(folder: Path) -> Checkout | None:
    """Return None for a repository that has no commit yet."""
    git = Git(folder)
    places = git.text("rev-parse", "--is-shallow-repository", "--show-toplevel", "--show-prefix")
    shallow, root, scope = places.split("\n", 2)
    head = git.commit("HEAD")
    return Checkout(Path(root), scope, head, _trunk(git, head), shallow == "true") if head else None


def _trunk(git: Git, head: str) -> str:
    listed = git.text("for-each-ref", "--format=%(refname) %(objectname) %(symref)", *BRANCHES)
    rows = [line.split(" ") for line in listed.splitlines()]
    commits = {ref: commit for ref, commit, _ in rows}
    defaults = [target.removeprefix("refs/remotes/origin/") for _, _, target in rows if target]
    candidates = (f"{place}/{name}" for name in (*defaults, *USUAL_TRUNKS) for place in BRANCHES)
    trunk = next((commits[ref] for ref in candidates if ref in commits), head)
    # A commit that no branch is at was chosen on purpose, and is taken as it is.
    is_on_a_branch = any(commit == head and ref.startswith("refs/heads/") for ref, commit in commits.items())
    return trunk if is_on_a_branch else head
