"""Change the settings file, and keep the user's comments and layout."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vaultdream import settings
from vaultdream.assets import bundled
from vaultdream.markdown import encoding
from vaultdream.storage import disk


def create(folder: Path) -> None:
    if not (folder / settings.FILE).exists():
        change(folder, None, {})


def change(folder: Path, project: str | None, values: Mapping[str, Any]) -> Path:
    """Change settings for one project or for all. None removes a key, and a new file lists all settings."""
    path = (folder / settings.FILE).resolve()
    disk.write_private(path, changed(folder, project, values))
    return path


def rename_table(folder: Path, old: str, new: str) -> None:
    """Give a project's settings its new name, in one write."""
    if values := settings.tables(folder).get(old):
        import tomlkit

        lines, form = encoding.decode(current(folder))
        document: Any = tomlkit.parse("".join(f"{line}\n" for line in lines))
        table = document["projects"].pop(old)
        document["projects"][new] = table if isinstance(table, tomlkit.items.Item) else dict(values)
        text = tomlkit.dumps(document).removesuffix("\n")
        disk.write_private((folder / settings.FILE).resolve(), encoding.encode(tuple(text.split("\n")), form))


def current(folder: Path) -> bytes:
    data = disk.read(folder / settings.FILE)
    return (bundled("templates") / settings.FILE).read_bytes() if data is None else data


def changed(folder: Path, project: str | None, values: Mapping[str, Any]) -> bytes:
    """Return what `change` would write."""
    settings.load(folder, project or "")  # A file with a mistake is reported, and not written over.
    lines, form = encoding.decode(current(folder))
    text = "".join(f"{line}\n" for line in lines)
    for key, value in values.items():
        text = _with(text, project, key, value)
    return encoding.encode(tuple(text.removesuffix("\n").split("\n")) if text else (), form)


def _with(text: str, project: str | None, key: str, value: Any) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    table: Any = document
    if value is None:
        (document.get("projects", {}).get(project, {}) if project else table).pop(key, None)
        return tomlkit.dumps(document)
    if project:
        projects = document.setdefault("projects", tomlkit.table(is_super_table=True))
        is_inline = isinstance(projects, tomlkit.items.InlineTable)
        table = projects.setdefault(project, tomlkit.inline_table() if is_inline else tomlkit.table())
    elif key not in document and (at := _below_its_comment(text, key)):
        return text[:at] + tomlkit.dumps({key: value}) + text[at:]
    table[key] = value
    return tomlkit.dumps(document)


def _below_its_comment(text: str, key: str) -> int | None:
    top = re.split(r"(?m)^[ \t]*\[", text, maxsplit=1)[0]
    comment = re.search(rf"(?m)^# {re.escape(key)} = .*\n", top)
    return comment.end() if comment else None
