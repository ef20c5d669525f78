"""One of Claude Code's JSON files, opened for a change. Taking a change back gives the very bytes that were there."""

import json
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from vaultdream import settings
from vaultdream.errors import Unreadable, VaultdreamError
from vaultdream.markdown import encoding
from vaultdream.setup import json_text
from vaultdream.setup.steps import Rewrite
from vaultdream.storage import connections, disk

T = TypeVar("T", dict[str, Any], list[Any])


class Document:
    def __init__(self, path: Path) -> None:
        self.path, self._before = path, disk.read(path)
        try:
            lines, self._form = encoding.decode(self._before if self._before and self._before.strip() else b"{}\n")
            self._text = "\n".join(lines)
            self.root = json.loads(self._text, parse_constant=_no_constant)
        except json.JSONDecodeError as error:
            self._refuse(f"is not valid JSON (line {error.lineno}: {error.msg}), so Claude Code ignores it too")
        except (Unreadable, ValueError, RecursionError) as error:
            self._refuse(f"cannot be read: {error}")
        if self._form.encoding != "utf-8":
            self._refuse(f"is saved as {self._form.encoding}, and has to be UTF-8")
        if not isinstance(self.root, dict):
            self._refuse("does not hold a JSON object")
        # The objects and lists that the user had left empty. All others go when our entries leave them so.
        self._receipt = f"empty in {path}"
        self._were_empty = set(connections.load(settings.state_folder()).get(self._receipt, ()))
        self._opened: set[tuple[str, ...]] = set()
        self._open((), self.root, is_new=self._before is None)

    def at(self, kind: type[T], *keys: str) -> T:
        """The object or list under these keys. One that is missing is made, and stays only if it gains something."""
        parent = self.at(dict, *keys[:-1]) if keys[:-1] else self.root
        is_new = keys[-1] not in parent
        found = parent.setdefault(keys[-1], kind())
        if not isinstance(found, kind):
            self._refuse(f'has a "{".".join(keys)}" that is not {"an object" if kind is dict else "a list"}')
        self._open(keys, found, is_new)
        return found

    def close(self) -> tuple[Rewrite, dict[str, list[str]]]:
        """The change, and its receipt."""
        for keys in sorted(filter(None, self._opened), key=len, reverse=True):
            parent = self.at(dict, *keys[:-1]) if keys[:-1] else self.root
            if not parent[keys[-1]] and not self._stays(keys):
                del parent[keys[-1]]
        text = json_text.rewritten(self._text, self.root)
        after: bytes | None = encoding.encode(tuple(text.split("\n")), self._form)
        if text == self._text:
            after = self._before
        elif not (self.root or self._stays(()) or self.path.is_symlink()):
            after = None
        return Rewrite(self.path, self._before, after), {self._receipt: sorted(self._were_empty)}

    def _open(self, keys: tuple[str, ...], found: object, is_new: bool) -> None:
        if keys not in self._opened:
            self._opened.add(keys)
            if is_new:
                self._were_empty.discard(".".join(keys))
            elif not found:
                self._were_empty.add(".".join(keys))

    def _stays(self, keys: tuple[str, ...]) -> bool:
        return ".".join(keys) in self._were_empty

    def _refuse(self, cause: str) -> NoReturn:
        raise VaultdreamError(
            f"{self.path} {cause}. Nothing was changed. Mend it, and run the command again."
        ) from None


def _no_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")
