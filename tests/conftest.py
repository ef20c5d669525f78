"""Every test gets a scratch home and a clean environment, so none can reach the real agent's files or settings."""

import gc
import os
import shutil
import subprocess
import time

import pytest
from hypothesis import HealthCheck, settings
from unattended import PATIENCE
from windows import WINDOWS, write_text_as_elsewhere
from workspace import NOW, Workspace

from vaultdream import semantic
from vaultdream.agents import folder
from vaultdream.notes import fact_cache
from vaultdream.storage import swap

PASSED_ON = ("PATH", "PYTEST_", "SYSTEMROOT", "COMSPEC", "USERNAME", "WINE")
SCRATCH = {"HOME": "home", "USERPROFILE": "home", "CLAUDE_CONFIG_DIR": "claude", "VAULTDREAM_HOME": "state"}
if WINDOWS:
    SCRATCH |= {"APPDATA": "home/AppData/Roaming", "LOCALAPPDATA": "home/AppData/Local", "TEMP": "home"}
FIXED = {"VAULTDREAM_NOW": NOW, "TZ": "UTC", "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
IN_MEMORY = "/dev/shm"

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure():
    """Scratch folders are kept in memory, unless TMPDIR names a place for them."""
    gc.set_threshold(200_000, 50, 100)  # As in the program's entry point.
    if WINDOWS:
        write_text_as_elsewhere()
    elif "TMPDIR" not in os.environ and os.access(IN_MEMORY, os.W_OK):
        runs_programs = not os.statvfs(IN_MEMORY).f_flag & os.ST_NOEXEC
        if runs_programs and shutil.disk_usage(IN_MEMORY).free > 2**30:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", IN_MEMORY)


def pytest_runtest_setup(item):
    if WINDOWS and (mark := item.get_closest_marker("posix")):
        pytest.skip(f"needs {mark.args[0]}")


@pytest.fixture(autouse=True)
def clean_environment(tmp_path, monkeypatch):
    for name in [name for name in os.environ if not name.startswith(PASSED_ON)]:
        monkeypatch.delenv(name)
    for name, value in ({name: str(tmp_path / path) for name, path in SCRATCH.items()} | FIXED).items():
        monkeypatch.setenv(name, value)
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path)
    if WINDOWS:
        monkeypatch.setattr(time, "tzset", lambda: pytest.skip("needs to change the time zone"), raising=False)
    else:
        time.tzset()
    fact_cache.start_from({}, {}, {})
    # No test downloads a model, and none in this process waits for a writer that it has not started.
    monkeypatch.setattr(semantic, "is_installed", lambda: False)
    monkeypatch.setattr(swap, "GRACE", 0)
    monkeypatch.setattr(swap, "QUIET", 0)
    monkeypatch.setattr(folder, "SAVING", 0)


@pytest.fixture(autouse=True)
def no_process_outlives_its_test(clean_environment, monkeypatch):
    started, start = [], subprocess.Popen.__init__

    def noting(process, *args, **options):
        start(process, *args, **options)
        started.append(process)

    monkeypatch.setattr(subprocess.Popen, "__init__", noting)
    yield
    stuck = []
    for process in started:
        try:
            process.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            process.kill()
            stuck.append(process.args)
    assert not stuck


@pytest.fixture
def space(tmp_path):
    return Workspace(tmp_path)
