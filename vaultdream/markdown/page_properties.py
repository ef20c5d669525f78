"""The frontmatter of the vault's pages. Keys that start with `vd_` are vaultdream's, and the rest is the user's.

vaultdream writes its keys as valid YAML and Obsidian keeps them so, which lets python-frontmatter read them. It is
given those keys alone, so a slip in the user's own properties cannot hide a page. Agents' notes are often not valid
YAML, and are read by the tolerant `markdown.header`.
"""

import json
import re
from collections.abc import Mapping
from datetime import date

from vaultdream.markdown import frontmatter
from vaultdream.markdown.disarm import JOINER
from vaultdream.model import Lines

OUR_KEY = re.compile(r"""["']?vd_""")
ACTS_IN_A_PROPERTY = re.compile(r"<(?=\\*%)|\[(?=\[)|\](?=\()")

Value = str | int | bool | date


def read(lines: Lines) -> dict[str, str]:
    """Return our properties, each as the text that was written. There are none if they are no longer valid YAML."""
    # A sync that finds every page in its cache never comes here, and need not load these.
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    # The base loader guesses no types. Any other would read a project called `no` as false.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        found = YAMLHandler().load("\n".join(_ours_and_users(lines)[0]), Loader=loader)
    except (yaml.YAMLError, RecursionError):
        return {}
    pairs = found.items() if isinstance(found, dict) else ()
    return {key: " ".join(value.split()) for key, value in pairs if isinstance(value, str)}


def has_users_lines(lines: Lines) -> bool:
    """Tell whether the user has added anything to the frontmatter."""
    return any(line.strip() for line in _ours_and_users(lines)[1])


def replace(lines: Lines, properties: Mapping[str, Value]) -> Lines:
    """Set our properties and keep the user's. If ours have these values in whatever spelling, no byte changes."""
    span = frontmatter.find(lines)
    if span and read(lines) == {key: _as_text(value) for key, value in properties.items()}:
        return lines
    ours = [f"{key}: {_as_yaml(value)}" for key, value in properties.items()]
    return (*lines[: span.start], "---", *_ours_and_users(lines)[1], *ours, "---", *lines[span.stop :])


def _ours_and_users(lines: Lines) -> tuple[list[str], list[str]]:
    """Sort the lines of the frontmatter. One that continues a value goes with its key."""
    span = frontmatter.find(lines)
    ours, users = list[str](), list[str]()
    is_ours = False
    for line in lines[span.start + 1 : span.stop - 1] if span else ():
        is_ours = bool(OUR_KEY.match(line)) or (is_ours and line[:1] in ("", " ", "-"))
        (ours if is_ours else users).append(line)
    return ours, users


def _as_yaml(value: Value) -> str:
    return json.dumps(_as_text(value), ensure_ascii=False) if isinstance(value, str) else _as_text(value)


def _as_text(value: Value) -> str:
    """Put a value on one line, in a form that neither Obsidian nor a plugin acts on."""
    if isinstance(value, bool):
        return str(value).lower()
    printable = "".join(letter if letter.isprintable() else " " for letter in str(value).replace(JOINER, ""))
    return " ".join(ACTS_IN_A_PROPERTY.sub(lambda mark: f"{mark[0]} ", printable).split())
