"""Change the settings file, and keep the user's comments and layout."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vaultdream import settings
from vaultdream.assets import bundled
from vaultdream.storage import disk


def change(folder: Path, project: str | None, values: Mapping[str, Any]) -> Path:
    """For one project, or for all. None removes a key. A missing file starts as the commented list of all settings."""
    import tomlkit

    settings.load(folder, project or "")  # A file with a mistake is reported, and not written over.
    path = (folder / settings.FILE).resolve()
    document = tomlkit.parse((path if path.exists() else bundled("templates") / settings.FILE).read_text("utf-8-sig"))
    table: Any = document
    if project:
        table = document.setdefault("projects", tomlkit.table(is_super_table=True)).setdefault(project, tomlkit.table())
    for key, value in values.items():
        if value is None:
            table.pop(key, None)
        else:
            table[key] = value
    disk.write_private(path, tomlkit.dumps(document).encode())
    return path
