"""The watcher as a service of the user's own: systemd on Linux, launchd on macOS, Task Scheduler on Windows."""

import getpass
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from typing import NamedTuple
from xml.sax.saxutils import escape

from vaultdream import settings
from vaultdream.assets import bundled
from vaultdream.errors import VaultdreamError
from vaultdream.setup import program
from vaultdream.setup.steps import Command, Rewrite, Step
from vaultdream.storage import disk
from vaultdream.storage.background import Background

UNIT, LABEL, TASK = "vaultdream.service", "vaultdream.watch", "vaultdream"
PLATFORM = sys.platform
PURPOSE = "run `vaultdream watch` from login on, which mirrors each change as it happens"


class Service(NamedTuple):
    path: Path
    data: bytes
    start: list[Command]
    stop: list[Command]
    tidy: list[Command]  # After its file has gone.


def step(remove: bool) -> Step:
    service = {"darwin": _launchd, "win32": _task_scheduler}.get(PLATFORM, _systemd)()
    before, after = disk.read(service.path), None if remove else service.data
    if before == after:
        return Step("service", PURPOSE)
    rewrite = Rewrite(service.path, before, after, is_ours=before == service.data)
    first = [] if before is None else service.stop
    return Step("service", PURPOSE, [rewrite], first, service.tidy if remove else service.start)


def unit(command: Sequence[str], environment: Mapping[str, str]) -> bytes:
    """systemd expands % everywhere and $ in arguments, and refuses quotes in a program's path."""
    if re.search(r"""["'\\$\x00-\x1f]""", command[0]):
        command = ["/usr/bin/env", *command]
    return _filled(
        UNIT,
        command=" ".join(_for_systemd(each.replace("$", "$$")) for each in command),
        environment="\n".join(f"Environment={_for_systemd(f'{name}={value}')}" for name, value in environment.items()),
    ).encode()


def property_list(command: Sequence[str], environment: Mapping[str, str], log: Path) -> bytes:
    """launchd uses no shell, so only XML needs escaping."""
    return _filled(
        f"{LABEL}.plist",
        log=escape(str(log)),
        command="\n    ".join(f"<string>{escape(each)}</string>" for each in command),
        environment="\n    ".join(
            f"<key>{name}</key><string>{escape(value)}</string>" for name, value in environment.items()
        ),
    ).encode()


def task(python: str, environment: Mapping[str, str], user: str, log: Path) -> bytes:
    """A task has no environment of its own, and no way to escape %. So Python sets it, from literals without one.

    Errors go to the log when the process ends, since Windows could not rotate a log that was held open.
    """
    if re.search(r"%\w+%", python):
        raise VaultdreamError(
            f"Task Scheduler would take part of {python} for a variable. Install vaultdream elsewhere."
        )
    variables = ", ".join(f"{name}={_for_python(value)}" for name, value in environment.items())
    code = (
        f"import atexit, io, os, pathlib, sys; os.environ.update({variables}); "
        f"log = pathlib.Path({_for_python(str(log))}); log.parent.mkdir(0o700, parents=True, exist_ok=True); "
        "sys.stdout = open(os.devnull, 'w'); sys.stderr = errors = io.StringIO(); "
        "atexit.register(lambda: log.open('ab', 0).write(errors.getvalue().encode(errors='replace'))); "
        "from vaultdream.cli import main; main(['watch'])"
    )
    arguments = subprocess.list2cmdline(["-P", "-c", code])
    text = _filled("vaultdream-task.xml", user=escape(user), program=escape(f'"{python}"'), arguments=escape(arguments))
    return text.replace("\n", "\r\n").encode("utf-16")


def _systemd() -> Service:
    path = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd/user" / UNIT
    control = ("systemctl", "--user")
    reload = (*control, "daemon-reload")
    data = unit([*program.command(), "watch"], _environment())
    return Service(
        path, data, [reload, (*control, "enable", "--now", UNIT)], [(*control, "disable", "--now", UNIT)], [reload]
    )


def _launchd() -> Service:
    path, domain = Path.home() / "Library/LaunchAgents" / f"{LABEL}.plist", f"gui/{os.getuid()}"
    log = Background(settings.state_folder()).log
    data = property_list([*program.command(), "watch"], _environment(), log)
    make_folder = ("/bin/mkdir", "-p", "-m", "700", str(log.parent))  # The job does not start without it.
    start, stop = ("launchctl", "bootstrap", domain, str(path)), ("launchctl", "bootout", f"{domain}/{LABEL}")
    return Service(path, data, [make_folder, start], [stop], [])


def _task_scheduler() -> Service:
    path, windowless = settings.config_folder() / "vaultdream-task.xml", Path(sys.executable).with_name("pythonw.exe")
    user = "\\".join(filter(None, (os.environ.get("USERDOMAIN"), getpass.getuser())))
    python = str(windowless) if windowless.exists() else sys.executable
    data = task(python, program.environment(), user, Background(settings.state_folder()).log)
    start: list[Command] = [
        ("schtasks", "/Create", "/TN", TASK, "/XML", str(path), "/F"),
        ("schtasks", "/Run", "/TN", TASK),
    ]
    return Service(
        path, data, start, [("schtasks", "/End", "/TN", TASK), ("schtasks", "/Delete", "/TN", TASK, "/F")], []
    )


def _environment() -> dict[str, str]:
    """A service's own PATH would lack git, the user's `runner_command`, and Claude Code with its Node.js."""
    config = settings.config_folder()
    commands = (settings.load(config, project).runner_command for project in ("", *settings.tables(config)))
    names = ("claude", "git", "node", *(command[0] for command in commands if command))
    tools = [str(Path(found).absolute().parent) for name in names if (found := shutil.which(name))]
    return program.environment() | {"PATH": ":".join(dict.fromkeys([*tools, "/usr/local/bin", "/usr/bin", "/bin"]))}


def _filled(name: str, **values: str) -> str:
    return Template((bundled("templates") / "service" / name).read_text(encoding="utf-8")).substitute(values)


def _for_systemd(text: str) -> str:
    return '"' + re.sub(r'[\\"]', r"\\\g<0>", text).replace("\n", "\\n").replace("%", "%%") + '"'


def _for_python(text: str) -> str:
    return "'" + re.sub(r"""[\\%$'"\x00-\x1f]""", lambda found: f"\\x{ord(found[0]):02x}", text) + "'"
