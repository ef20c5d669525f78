"""A mock of an OpenAI-compatible server on loopback, and a small project for it to reflect on."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from workspace import story

from vaultdream.cycle import sync
from vaultdream.planner.options import Options
from vaultdream.storage.state import Target

GOOD = {"entries": [{"text": "A stale cache was traced and cleared.", "importance": 4, "sources": [1]}]}
INVENTED = {"entries": [{"text": "18 of 21 caches were cleared.", "importance": 4, "sources": [1]}]}


def with_stories(space, number=2, more=""):
    names = [f"Outage of the {'abcdefgh'[at // 8]}{'aeioulmn'[at % 8]}x feed" for at in range(number)]
    stories = "\n".join(story(name, f"2026-0{3 + at // 28}-{at % 28 + 1:02}") for at, name in enumerate(names))
    space.write({"MEMORY.md": "- [Feeds](feeds.md) — what broke\n", "feeds.md": stories + more})
    # The command would start the runner in the background.
    sync.run(Target(space.project, space.vault, space.memory), Options())
    return space


def completion(content, usage=True, read=100, finish="stop"):
    text = content if isinstance(content, str) else json.dumps(content)
    counted = {"usage": {"prompt_tokens": read, "completion_tokens": 20}} if usage else {}
    return (
        200,
        {},
        {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": finish}], **counted},
    )


class ChatServer(ThreadingHTTPServer):
    """Gives each (status, headers, body) of `script` in turn, and the last for ever. A function is called for one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.keys = [completion(GOOD)], [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def settings(self, more=""):
        return f'runner = "openai"\nrunner_url = "{self.url}"\nrunner_model = "tiny"\n{more}'


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.requests.append(json.loads(body or "{}"))
        server.keys.append(self.headers.get("Authorization"))
        step = server.script.pop(0) if len(server.script) > 1 else server.script[0]
        status, headers, reply = step() if callable(step) else step
        self.send_response(status if self.path == "/v1/chat/completions" else 404)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            for piece in [json.dumps(reply).encode()] if isinstance(reply, dict) else reply:
                self.wfile.write(piece)

    do_GET = do_POST

    def log_message(self, *_):
        pass
