"""Pages come from Jinja templates, run in a sandbox. A file of the same name in the user's folder replaces ours."""

import traceback
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from vaultdream.assets import bundled
from vaultdream.errors import VaultdreamError
from vaultdream.language.words import count, digest
from vaultdream.model import Lines

if TYPE_CHECKING:
    from jinja2 import Environment


class Templates:
    """The templates of one project. They escape nothing, so a caller disarms the values that it passes."""

    def __init__(self, overrides: Path) -> None:
        self.overrides = overrides

    @cached_property
    def version(self) -> str:
        """A hash of the user's templates, by which pages are made anew when one of them changes."""
        return digest(*(path.read_text("latin-1") + path.name for path in sorted(self.overrides.glob("*.j2"))))

    def render(self, name: str, **values: object) -> Lines:
        try:
            text = self._environment.get_template(name).render(values)
        except Exception as error:
            if not self.overrides.is_dir():
                raise
            raise self._broken(name, error) from None
        return tuple(text.strip("\n").split("\n"))

    def check(self) -> None:
        """Compile the user's templates, so that a mistake in one stops a cycle before it starts."""
        for path in sorted(self.overrides.glob("*.j2")):
            try:
                self._environment.get_template(path.name)
            except Exception as error:
                raise self._broken(path.name, error) from None

    @cached_property
    def _environment(self) -> "Environment":
        return _environment(self.overrides) if self.overrides.is_dir() else _built_in()

    def _broken(self, name: str, error: Exception) -> VaultdreamError:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.endswith(".j2")]
        where = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else str(self.overrides / name)
        return VaultdreamError(f"{where}: {error}. Mend the template, or delete it to use the built-in one.")


@cache
def _built_in() -> "Environment":
    return _environment()


def _environment(*overrides: Path) -> "Environment":
    from jinja2 import FileSystemLoader, StrictUndefined
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    loader = FileSystemLoader([*overrides, bundled("templates")], encoding="utf-8-sig")
    environment = ImmutableSandboxedEnvironment(
        loader=loader,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["count"] = count
    return environment
