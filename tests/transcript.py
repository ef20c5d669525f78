"""Transcripts in the shape that Claude Code writes them, beside a memory folder in a scratch configuration."""

import difflib
import itertools
import json

from workspace import Workspace, text

from vaultdream.agents import claude

NUMBERS = itertools.count()


def claude_space(root):
    project = root.resolve() / "shop"
    project.mkdir(exist_ok=True)
    space = Workspace(root, memory=f"claude/projects/{claude.slug(str(project))}/memory")
    space.cwd = project
    return space


def patch(before, after):
    hunks = []
    for line in list(difflib.unified_diff(before.splitlines(), after.splitlines(), lineterm=""))[2:]:
        if line.startswith("@@"):
            old, new = (abs(int(span.split(",")[0])) for span in line.split()[1:3])
            hunks.append({"oldStart": old, "newStart": new, "lines": []})
        else:
            hunks[-1]["lines"].append(line)
    return hunks


class Session:
    def __init__(self, space, at="2026-06-20T10:00:00Z", cwd=None):
        self.space, self.at, self.cwd = space, at, str(cwd or space.cwd)
        self.path = claude.config_folder() / "projects" / claude.slug(self.cwd) / f"session-{next(NUMBERS)}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def append(self, data):
        with self.path.open("ab") as file:
            file.write(data)
        return self

    def line(self, kind, **more):
        head = {"isSidechain": False, "type": kind, "uuid": f"u{next(NUMBERS)}", "timestamp": self.at, "cwd": self.cwd}
        return json.dumps(head | more, separators=(",", ":")).encode() + b"\n"

    def add(self, kind, **more):
        return self.append(self.line(kind, **more))

    def user(self, content, **more):
        return self.add("user", message={"role": "user", "content": content}, **more)

    def types(self, prompt):
        return self.user(prompt, origin={"kind": "human"}, promptSource="typed")

    def answers(self, words):
        return self.add("assistant", message={"role": "assistant", "content": [{"type": "text", "text": words}]})

    def calls(self, tool, **given):
        self.call = f"toolu_{next(NUMBERS)}_"
        block = {"type": "tool_use", "id": self.call, "name": tool, "input": given}
        return self.add("assistant", message={"role": "assistant", "content": [block]})

    def gets(self, result=None, content="ok", failed=False):
        block = {"type": "tool_result", "tool_use_id": self.call, "content": content, "is_error": failed}
        return self.user([block], toolUseResult=result or {})

    def writes(self, name, body):
        path = self.space.memory / name
        before = path.read_text() if path.exists() else None
        self.space.write({name: body}, when=self.space.now)
        result = {"type": "create" if before is None else "update", "originalFile": before}
        return self.calls("Write", file_path=str(path), content=text(body)).gets(result)

    def edits(self, name, old, new):
        before = self.space.read(name)
        self.space.write({name: before.replace(old, new, 1)}, when=self.space.now)
        self.calls("Edit", file_path=str(self.space.memory / name), old_string=old, new_string=new)
        return self.gets({"originalFile": before})

    def changes_a_large_note(self, tool, name, old, new):
        """The client then records a patch in place of the earlier text."""
        path, before = str(self.space.memory / name), self.space.read(name)
        after = before.replace(old, new, 1)
        self.space.write({name: after}, when=self.space.now)
        result = {"originalFile": None, "structuredPatch": patch(before, after)}
        if tool == "Write":
            return self.calls(tool, file_path=path, content=after).gets(result | {"type": "update"})
        return self.calls(tool, file_path=path, old_string=old, new_string=new).gets(result)

    def is_refused(self, content, **more):
        block = {"type": "tool_result", "tool_use_id": self.call, "content": content, "is_error": True}
        return self.user([block], toolUseResult=f"Error: {content}", **more)

    def reads(self, name, first=1, last=None):
        lines = self.space.read(name).split("\n")[first - 1 : last]
        self.calls("Read", file_path=str(self.space.memory / name))
        return self.gets({"file": {"content": "\n".join(lines), "startLine": first}})

    def runs(self, command):
        return self.calls("Bash", command=command).gets()
