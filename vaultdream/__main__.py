"""The program's entry point."""

import atexit
import gc
import os
import sys


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        # Obsidian and the agents name their files in UTF-8 whatever the locale, and Python chooses only as it starts.
        os.environ["PYTHONUTF8"] = "1"
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # A sync makes millions of small objects and few cycles, so the collector would mostly run for nothing.
    gc.set_threshold(1_000_000, 50, 100)
    atexit.register(gc.freeze)  # Or it would go through them all once more at the end.
    # It runs on every turn of the agent, and needs no parsing of options.
    if _is_hook(sys.argv[1:]):
        from vaultdream.background.hook import run

        run(sys.argv[2:])
    else:
        from vaultdream.cli import main as commands
        from vaultdream.cli import streams

        streams.prepare()
        commands(prog_name="vaultdream")


def _is_hook(arguments: list[str]) -> bool:
    if not arguments:  # A client that ignores a hook's `args` would take the usage error for an order to go on working.
        return "CLAUDE_PLUGIN_ROOT" in os.environ
    return arguments[0] == "hook" and {"-h", "--help"}.isdisjoint(arguments)


if __name__ == "__main__":
    main()
