"""Sync a copy of the sample, with settings and state of its own."""

import shutil
from datetime import datetime
from pathlib import Path

from vaultdream import settings
from vaultdream.agents.repository.git import Git
from vaultdream.assets import bundled
from vaultdream.cycle.project import Project
from vaultdream.errors import GitFailed, VaultdreamError, disk_errors
from vaultdream.model import Progress
from vaultdream.storage import disk, repository_check
from vaultdream.storage.repository_check import RepositoryCheck
from vaultdream.storage.state import Target

PROJECT = "shop"
# The sample's story ends the day before, and its dates only make sense from here.
NOW = datetime.fromisoformat("2026-06-25T09:00:00")
WRITTEN = datetime.fromisoformat("2026-06-24T18:00:00")
# The local models lie outside the demo's folder, and the demo gives the same result with or without them.
SETTINGS = b"semantic = false\n"
HISTORY = """\
commit refs/heads/main
committer Sam <sam@example.invalid> 1780315200 +0000
data <<END
Start a list of synonyms
END
M 100644 inline data/synonyms.csv
data <<END
swiss cheese plant,monstera
END

commit refs/heads/main
committer Sam <sam@example.invalid> 1782129600 +0000
data <<END
Keep the synonyms with the search code
END
R data/synonyms.csv search/synonyms.csv
"""


def prepare(folder: Path | None, progress: Progress) -> Project:
    names = (Path("vaultdream-demo" if number == 1 else f"vaultdream-demo-{number}") for number in range(1, 1000))
    root = (folder or next(name for name in names if not name.exists())).absolute()
    sample = bundled("sample_vault")
    with disk_errors():
        if root.exists() and (not root.is_dir() or any(root.iterdir())):
            raise VaultdreamError(f"{root} is not an empty folder. Nothing was changed. Name a new one.")
        for source in sorted(path for path in sample.rglob("*") if path.is_file()):
            copy = root / source.relative_to(sample)
            disk.make_folder(copy.parent)
            disk.write_new(copy, source.read_bytes(), mtime_ns=int(WRITTEN.timestamp()) * 10**9)
        disk.write_private(root / "state" / settings.FILE, SETTINGS)
        target = Target(PROJECT, root / "vault", root / "memory")
        project = Project(target, progress, home=root / "state", now=NOW.astimezone())
        # With this on file, the sync does not search outside the demo's folder for a repository.
        repository_check.save(project.state_folder, RepositoryCheck(_code(root / "code"), str(project.now.date())))
    return project


def _code(folder: Path) -> Path | None:
    """Make the shop's repository, in which a file that memory names has moved. Without git, there is none."""
    disk.make_folder(folder)
    git = Git(folder)
    try:
        git.run("init", "--quiet", "--template=", "--initial-branch=main")
        git.run("fast-import", "--quiet", stdin=HISTORY)
        git.run("reset", "--quiet", "--hard")
    except GitFailed:
        shutil.rmtree(folder)
        return None
    return folder.resolve()
