"""Every test gets a scratch home and a clean environment, so none can reach the real agent's files or settings."""

import os
import time

import pytest
from hypothesis import HealthCheck, settings
from workspace import NOW, Workspace

from vaultdream import semantic
from vaultdream.agents import folder
from vaultdream.storage import swap

PASSED_ON = ("PATH", "SYSTEMROOT", "PYTEST_")

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def clean_environment(tmp_path, monkeypatch):
    for name in [name for name in os.environ if not name.startswith(PASSED_ON)]:
        monkeypatch.delenv(name)
    scratch = {"HOME": "home", "USERPROFILE": "home", "CLAUDE_CONFIG_DIR": "claude", "VAULTDREAM_HOME": "state"}
    for name, value in {
        **{name: str(tmp_path / path) for name, path in scratch.items()},
        "VAULTDREAM_NOW": NOW,
    }.items():
        monkeypatch.setenv(name, value)
    for name, value in {"TZ": "UTC", "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}.items():
        monkeypatch.setenv(name, value)
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path)
    time.tzset()
    # No test downloads a model, and none in this process waits for a writer that it has not started.
    monkeypatch.setattr(semantic, "is_installed", lambda: False)
    monkeypatch.setattr(swap, "GRACE", 0)
    monkeypatch.setattr(swap, "QUIET", 0)
    monkeypatch.setattr(folder, "SAVING", 0)


@pytest.fixture
def space(tmp_path):
    return Workspace(tmp_path)
