"""Write the snapshots in released/, and the stored project in ../fixtures/release-0.1.0.

Run it with the Python of a checkout of the release, commit 1a181b6. Today's code must never write these files: they say
what users already rely on. Run it again only to make the scenario cover more.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import scenario
import surface

import vaultdream

RELEASE = "1a181b6"
CHECKOUT = Path(vaultdream.__file__).parent.parent
CACHES = (".cache", ".db")  # They are binary and hold this machine's paths, so they are left out.
FIXTURE = Path(__file__).parent.parent / "fixtures/release-0.1.0"


@contextmanager
def scratch_site():
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        homes = {"HOME": root / "home", "CLAUDE_CONFIG_DIR": root / "claude", "VAULTDREAM_HOME": root / "state"}
        homes["HOME"].mkdir()
        os.environ.clear()
        os.environ.update({name: str(path) for name, path in homes.items()})
        os.environ.update(PATH=os.defpath, TZ="UTC", LANG="C.UTF-8", VAULTDREAM_NOW=scenario.FIRST_DAY)
        time.tzset()
        os.chdir(root)
        yield scenario.Site(root).create()


def write_snapshots():
    with scratch_site() as site:
        outputs, variables = surface.outputs_and_template_variables(site)
    with scratch_site() as site:
        snapshots = {
            "outputs": outputs,
            "template_variables": variables,
            "commands": surface.commands(),
            "api": surface.python_api(),
            "mcp_tools": surface.mcp_tools(),
            "settings": surface.settings(site),
        }
    (surface.RELEASED / "templates").mkdir(parents=True, exist_ok=True)
    for name, snapshot in snapshots.items():
        text = json.dumps(snapshot, indent=1, ensure_ascii=False)
        (surface.RELEASED / f"{name}.json").write_text(f"{text}\n", encoding="utf-8")
    for template in (CHECKOUT / "templates").glob("*.j2"):
        shutil.copy(template, surface.RELEASED / "templates")


def write_fixture():
    """Leave a project in mid-use: with a model's rulings, a reflection, a ticked proposal and an open lease."""
    with scratch_site() as site:
        scenario.write(site.memory, {"tides.md": scenario.WOVEN_TIDES})
        site.run("sync", *site.folders)
        site.rule_on_everything()
        site.commit(site.json("reflect", "checkout", "--tier", "2"), scenario.REFLECTION)
        site.now = scenario.SECOND_DAY
        site.drop_the_spare_hook()
        site.run("sync")
        lines = site.page("Review").read_text(encoding="utf-8").splitlines(keepends=True)
        ticked = (line.replace("- [ ]", "- [x]") if "Mooring" in line else line for line in lines)
        site.page("Review").write_text("".join(ticked), encoding="utf-8")
        site.run("reflect", "checkout", "--tier", "3")
        shutil.rmtree(FIXTURE, ignore_errors=True)
        (project_state,) = (site.state / "projects").iterdir()
        project_state.rename(project_state.with_name("harbour"))
        for path in (path for folder in (site.vault, site.memory, site.state) for path in folder.rglob("*")):
            if path.is_file() and path.suffix not in CACHES and path.name != "lock":
                copy = FIXTURE / path.relative_to(site.root)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(path.read_bytes().replace(bytes(site.root), b"ROOT"))


if __name__ == "__main__":
    if not subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=CHECKOUT, encoding="utf-8").startswith(RELEASE):
        sys.exit(f"{CHECKOUT} is not at the release, {RELEASE}. Nothing was written.")
    write_snapshots()
    write_fixture()
