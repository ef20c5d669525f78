"""Help, terminals, pipes and completion."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib.metadata import version

import click
import pytest
from click.testing import CliRunner
from windows import WINDOWS
from workspace import story

from vaultdream.cli import main, terminal
from vaultdream.model import Edit

PROGRAM = [sys.executable, "-m", "vaultdream"]


def paths(command=main, path=()):
    yield path
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from paths(command.get_command(None, name), (*path, name))


def run(*args, **variables):
    result = CliRunner().invoke(main, args, env=variables, prog_name="vaultdream", catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def parsed(words):
    """The commands that these words name. Click refuses what it could not run."""
    command, context, names = main, None, []
    while True:
        context = command.make_context("vaultdream", list(words), context)
        position = len(words) - len(context.args) - 1
        if (
            not isinstance(command, click.Group)
            or position < 0
            or words[position] not in command.list_commands(context)
        ):
            return tuple(names)
        name, command, words = command.resolve_command(context, words[position:])
        names.append(name)


def test_help_leads_with_the_everyday_commands():
    first = re.search(r"(?m)^(\w[\w ]*):\n((?:  .*\n)+)", run("--help"))
    assert first[1] == "Everyday"
    assert re.findall(r"(?m)^  (\w+)", first[2]) == ["init", "dream", "sync", "status", "review", "search", "undo"]


@pytest.mark.parametrize("path", [*paths()], ids=" ".join)
def test_help_fits_the_terminal_and_ends_in_an_example_that_parses(path, tmp_path):
    (tmp_path / "answer.json").write_text("{}")
    shown, _, example = run(*path, "--help", COLUMNS="80").partition("Example: ")
    assert max(map(len, shown.splitlines())) <= 80
    assert len(example.strip().splitlines()) == 1
    words = shlex.split(example)
    own = words[len(words) - words[::-1].index("vaultdream") :]
    names = parsed(own[: own.index(">")] if ">" in own else own)
    assert names == path or not path


def test_version():
    assert run("--version") == f"vaultdream, version {version('vaultdream')}\n"


@pytest.mark.parametrize("command", [("sync",), ("status",), ("search", "lock"), ("history",), ("verify",)])
def test_reports_wrap_in_a_narrow_terminal_and_not_in_a_pipe(space, command):
    space.with_cron()
    if command != ("sync",):
        space.sync()
    narrow = run(*space.arguments(*command), COLUMNS="40")
    assert [line for line in narrow.splitlines() if len(line) > 40 and "obsidian://" not in line] == []
    if command != ("sync",):
        piped = run(*space.arguments(*command))
        assert "".join(piped.split()) == "".join(narrow.split())
        assert len(piped.splitlines()) < len(narrow.splitlines())


@pytest.mark.parametrize("columns", ["", "200"], ids=["piped", "drawn by Rich"])
def test_a_users_text_is_never_read_as_markup(space, columns):
    title = "Tag [/red] [bold]x :smile: broke"
    space.write({"MEMORY.md": "- [Tags](tags.md)\n", "tags.md": story(title).replace("stale", "stale \a")})

    shown = [run(*space.arguments("sync", "--dry-run"), COLUMNS=columns, FORCE_COLOR="1")]
    space.sync()
    shown += [run(*command, COLUMNS=columns) for command in (["diff"], ["history"], ["search", "tag"])]

    for text in shown:
        assert title in text and "\x1b" not in text and "\a" not in text


def test_the_spinner_and_the_pager_take_text_as_text(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with terminal.Progress() as progress:
        progress("Asking [/model]")
        terminal.page_edits("[/title]", [Edit("a.md", 0, 1, ("[/new]",), old=("[/old]",))])

    shown = capsys.readouterr()
    assert "Asking [/model]…" in shown.err
    assert shown.out.split("\n")[:5] == ["[/title]", "--- a.md", "@@ line 1 @@", "-[/old]", "+[/new]"]


@pytest.mark.posix("a pseudo-terminal")
@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_colour_unless_no_color_is_set(space, no_color):
    space.with_cron().sync()
    ours, theirs = os.openpty()
    subprocess.run([*PROGRAM, "status"], stdout=theirs, env=os.environ | {"NO_COLOR": no_color}, check=True)
    shown = os.read(ours, 10_000)
    os.close(ours), os.close(theirs)
    assert b"shop" in shown and (b"\x1b[" in shown) == (not no_color)


@pytest.mark.parametrize(
    "command", [("--help",), ("sync",), ("status", "--json"), ("history", "--as-of", "2026-06-25")]
)
def test_a_closed_pipe_ends_quietly(space, command):
    space.with_cron().sync()
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*PROGRAM, *command], stdout=writer, stderr=subprocess.PIPE, encoding="utf-8", check=False)
    os.close(writer)
    assert done.stderr == ""


def test_a_pipe_gets_a_note_byte_for_byte_whatever_the_systems_encoding(space):
    note = "Дом → café.\nA second line.\n".encode()
    space.write({"MEMORY.md": "See дом.md.\n", "дом.md": note}).sync()
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}

    def history(name):
        command = [*PROGRAM, "history", name, "--as-of", "2026-06-25"]
        return subprocess.run(command, env=environment, capture_output=True, check=False)

    assert history("дом").stdout == note and "сад".encode() in history("сад").stderr


def test_a_slow_piped_run_names_its_stages_and_claims_no_work_that_it_did_not_do(space, monkeypatch):
    monkeypatch.setattr(terminal, "SLOW", -1)
    assert "Archiving…" in space.with_cron().run("sync").stderr
    space.now = "2026-06-26T12:00:00+00:00"
    result = space.run("sync")
    assert "nothing to do" in result.stdout and not re.search("Archiving|Publishing", result.stderr)


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
@pytest.mark.parametrize(
    ("typed", "offered"),
    [("sy", "sync"), ("undo --project s", "shop"), ("reflect checkout --pru", "--prune"), ("snyc --he", "--help")],
)
def test_completion(space, shell, typed, offered):
    if offered == "shop":
        space.with_cron().sync()
    words = ["vaultdream", *typed.split()]
    at = words[-1] if shell == "fish" else str(len(words) - 1)
    assert offered in run(_VAULTDREAM_COMPLETE=f"{shell}_complete", COMP_WORDS=" ".join(words), COMP_CWORD=at)


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_the_completion_script_is_valid(shell):
    script = run(_VAULTDREAM_COMPLETE=f"{shell}_source")
    assert f"_VAULTDREAM_COMPLETE={shell}_complete" in script
    if shutil.which(shell) and not WINDOWS:  # There, `bash` starts WSL.
        subprocess.run([shell, "-n"], input=script, encoding="utf-8", check=True)
