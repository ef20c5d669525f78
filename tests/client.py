"""The real Claude Code client, with a scratch home and a dummy key, talking to a mock of its API on loopback."""

import json
import os
import select
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from unattended import until

from vaultdream.agents import claude

PROGRAM = Path(__file__).parent / "oracles/node_modules/.bin/claude"
# Read now, since every test gets a clean environment. CI may not skip these tests.
needs_client = pytest.mark.skipif(
    sys.platform == "win32" or (not PROGRAM.exists() and not os.environ.get("CI")),
    reason="needs a POSIX shell and `npm install --prefix tests/oracles`",
)


class Api(ThreadingHTTPServer):
    """Answers each request that offers tools with the next (tool, input) of `calls`, and then with `reply`.

    An input may be a function of the mock, which then holds the requests so far.
    With an `error`, which is a status and a message, it gives that in place of any answer.
    """

    def __init__(self, calls=(), reply="Done.", stop_reason="end_turn", error=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.calls, self.reply, self.requests = list(calls), reply, []
        self.stop_reason, self.error = stop_reason, error

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def sent(self):
        """All that reached the model."""
        return json.dumps(self.requests, ensure_ascii=False)

    def environment(self):
        return {
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.server_port}",
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "PATH": os.pathsep.join((str(PROGRAM.parent), str(Path(sys.executable).parent), os.environ["PATH"])),
        }

    def events(self, request):
        number = f"{self.server_port}x{len(self.requests)}"
        if self.calls and request.get("tools"):
            tool, given = self.calls.pop(0)
            given = given(self) if callable(given) else given
            block, reason = {"type": "tool_use", "id": f"toolu_{number}", "name": tool, "input": {}}, "tool_use"
            delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
        else:
            block, reason = {"type": "text", "text": ""}, self.stop_reason
            delta = {"type": "text_delta", "text": self.reply}
        usage = {"input_tokens": 11, "output_tokens": 7}
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": request["model"]}
        return [
            {"type": "message_start", "message": message | {"content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
            {"type": "message_stop"},
        ]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        if self.server.error:
            status, message = self.server.error
            self.send_response(status)
            self.send_header("x-should-retry", "false")
            self.end_headers()
            self.wfile.write(json.dumps({"type": "error", "error": {"message": message}}).encode())
            return
        body = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in self.server.events(request))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class Client:
    """Works in `root/name`. The environment is the test's own, which conftest.py has made clean."""

    def __init__(self, root, name="shop"):
        self.root, self.project = root, root.resolve() / name
        self.config = claude.config_folder()
        assert self.config.is_relative_to(root)
        self.memory = self.config / "projects" / claude.slug(str(self.project)) / "memory"
        for folder in (self.project, self.memory, root / "tmp"):
            folder.mkdir(parents=True, exist_ok=True)

    def run(self, *args, calls=(), stdin=""):
        """Returns the mock, with the finished process as its `done`."""
        with Api(calls) as api:
            environment = os.environ | api.environment() | {"TMPDIR": str(self.root / "tmp")}
            api.done = subprocess.run(
                [PROGRAM, *args],
                input=stdin,
                env=environment,
                cwd=self.project,
                capture_output=True,
                encoding="utf-8",
                timeout=120,
            )
        assert api.done.returncode == 0, api.done.stdout + api.done.stderr
        return api

    def answers_a_permission_prompt(self, call, keys):
        """Start a session in a terminal, press these keys at its question, and wait for the call's result."""
        import pty

        trusted = {str(self.project): {"hasTrustDialogAccepted": True}}
        known = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["dummy"]}, "projects": trusted}
        claude.account_file().write_text(json.dumps(known))
        keyboard, terminal = pty.openpty()
        shown = bytearray()

        def read_screen():
            while select.select([keyboard], [], [], 0)[0]:
                shown.extend(os.read(keyboard, 65_536))
            return shown

        def has_a_result():
            read_screen()
            return any(b'"toolUseResult"' in file.read_bytes() for file in self.memory.parent.glob("*.jsonl"))

        with Api([call]) as api:
            environment = os.environ | api.environment() | {"TMPDIR": str(self.root / "tmp"), "TERM": "xterm"}
            streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
            command = [PROGRAM, "--permission-mode", "manual", "Hello"]
            with subprocess.Popen(command, env=environment, cwd=self.project, **streams) as process:
                try:
                    until(lambda: b"proceed" in read_screen())
                    for key in keys:
                        time.sleep(1)  # The client takes keys that come faster for a paste, or for an accident.
                        read_screen()
                        os.write(keyboard, key.encode())
                    until(has_a_result)
                finally:
                    process.kill()
                    os.close(keyboard)
                    os.close(terminal)

    def session(self, prompt="Hello", calls=(), args=()):
        return self.run("-p", "--permission-mode", "manual", *args, calls=calls, stdin=prompt)
