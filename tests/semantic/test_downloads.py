"""Who may download a model, with Hugging Face's real client and a mock of its hub on loopback."""

import hashlib
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner
from workspace import tree

from vaultdream.cli import main
from vaultdream.semantic.downloads import ENTAILMENT, SEARCH

LIKELY_DUPLICATES = (
    "## 2026-03-01\n\n- Orchids need rain water or their roots burn.\n\n"
    "## 2026-05-01\n\n- Orchid roots burn without rain water.\n"
)


class Hub(BaseHTTPRequestHandler):
    """Serves the path of each file as its content, and notes what the user had been told when it was asked for."""

    def do_HEAD(self):
        self.server.told.append(self.server.screen.read_text())
        self.send_response(404 if self.server.is_down else 200)
        self.send_header("X-Repo-Commit", self.path.partition("/resolve/")[2][:40])
        self.send_header("ETag", hashlib.sha256(self.path.encode()).hexdigest())
        self.send_header("Content-Length", str(len(self.path)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.path.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(space, monkeypatch):
    for package in ("huggingface_hub", "onnxruntime", "tokenizers"):
        pytest.importorskip(package)
    space.with_cron().write({"plants.md": LIKELY_DUPLICATES})
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.told, server.screen, server.is_down = [], space.root / "screen.txt", False
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def run(hub, *args, code=0):
    """Run a command in a process of its own, since the hub's client reads the environment when it is imported."""
    with hub.screen.open("w") as screen:
        done = subprocess.run([sys.executable, "-m", "vaultdream", *args], stdout=screen, stderr=screen)
    shown = " ".join(hub.screen.read_text().split())
    assert done.returncode == code, shown
    return shown


@pytest.mark.semantic
def test_a_sync_downloads_nothing_and_names_the_command_that_does(space, hub):
    assert "`vaultdream download` fetches its 292 MB" in run(hub, *space.arguments("sync"))
    assert not hub.told


@pytest.mark.semantic
def test_the_demo_uses_no_model(space, hub):
    assert "entailment" not in run(hub, "demo") and not hub.told and not tree(space.root / "home")


@pytest.mark.semantic
def test_search_says_the_size_before_it_downloads_and_downloads_once(space, hub):
    space.sync()
    assert "Cron outage" in run(hub, *space.arguments("search", "invoices stopped"))
    requests = len(hub.told)
    assert requests and "91 MB" in hub.told[0]
    assert "Downloading" not in run(hub, *space.arguments("search", "invoices stopped")) and len(hub.told) == requests


@pytest.mark.semantic
def test_download_says_each_size_first_and_a_dry_run_asks_nobody(hub):
    planned = json.loads(run(hub, "download", "--dry-run", "--json"))["models"]
    assert [(model["megabytes"], model["downloaded"]) for model in planned] == [(91, False), (292, False)]
    assert not hub.told
    assert run(hub, "download").count("is on this machine") == 2
    assert "91 MB" in hub.told[0] and "292 MB" in hub.told[-1]


@pytest.mark.semantic
def test_a_download_that_fails_names_the_model_and_the_setting(space, hub):
    hub.is_down = True
    space.configure('search_model_folder = "mine"')
    shown = run(hub, "download", code=1)
    assert f"{ENTAILMENT.name} could not be downloaded" in shown and "set model_folder" in shown
    assert SEARCH.name not in shown


def test_download_without_the_extra_says_what_to_install_unless_the_models_are_off(space):
    done = CliRunner().invoke(main, ["download"])
    assert done.exit_code == 1 and "`semantic` extra" in done.stderr
    space.configure("semantic = false")
    assert "nothing to download" in CliRunner().invoke(main, ["download"]).stdout
