"""Read the packages and scripts that a project's manifests declare."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator
from fnmatch import translate
from typing import Any

from vaultdream.passes.stale.facts import Kind, Name

REQUIREMENT = re.compile(r"\s*([A-Za-z][\w.-]*)\s*(?:$|[\[<>=!~;@#(])")
# Manifests in these folders belong to other people's code, or to test data.
FOREIGN = re.compile(r"(?:^|/)(?:node_modules|vendor|third[_-]party|_*fixtures_*|testdata|examples?|templates?)/")
TOML_TABLES = re.compile(r"(?:[\w-]*-)?(?:dependencies|packages)|deps|weakdeps|extras|dependency-groups|requires")

Reader = Callable[[str], Iterator[Name]]


def package(spelled: str) -> Name:
    """Registries differ on case, dashes and underscores, and so do the people who write about a package."""
    return Name(Kind.PACKAGE, spelled.lower().replace("_", "-"))


def is_manifest(path: str) -> bool:
    return _reader(path) is not None


def declared(path: str, text: str) -> set[Name] | None:
    """Return None for a manifest that cannot be parsed, since that shows nothing."""
    reader = _reader(path)
    try:
        return set(reader(text)) if reader else None
    except (ValueError, TypeError, AttributeError, RecursionError):
        return None


def _reader(path: str) -> Reader | None:
    folder, _, name = path.lower().rpartition("/")
    if folder.endswith("requirements") and name.endswith((".txt", ".in")):
        return _requirements
    found = FILE_NAMES.match(name)
    return list(READERS.values())[found.lastindex - 1] if found and found.lastindex else None


def _json(text: str) -> Iterator[Name]:
    for key, table in json.loads(text).items():
        if key.lower().endswith("dependencies") or key in ("require", "require-dev"):
            yield from map(package, table)
        elif key == "scripts":
            yield from (Name(Kind.SCRIPT, f"npm run {script}") for script in table)


def _toml(text: str) -> Iterator[Name]:
    return _toml_tables(tomllib.loads(text))


def _toml_tables(table: dict[str, Any]) -> Iterator[Name]:
    for key, value in table.items():
        if key in ("optional-dependencies", "dependency-groups"):
            yield from (name for group in value.values() for name in _listed(group))
        elif TOML_TABLES.fullmatch(key):
            yield from _listed(value)
        elif isinstance(value, dict):
            yield from _toml_tables(value)


def _listed(requirements: Any) -> Iterator[Name]:
    return _requirements("\n".join(entry for entry in requirements if isinstance(entry, str)))


def _requirements(text: str) -> Iterator[Name]:
    return (package(found[1]) for line in text.splitlines() if (found := REQUIREMENT.match(line)))


def _packages(pattern: str) -> Reader:
    return lambda text: map(package, re.findall(pattern, text, re.M))


def _targets(runner: str, pattern: str) -> Reader:
    def read(text: str) -> Iterator[Name]:
        rules = re.findall(pattern, text, re.M)
        return (Name(Kind.SCRIPT, f"{runner} {target}") for targets in rules for target in targets.split())

    return read


_MAKE = _targets("make", r"^(\w[\w. -]*+)::?(?!:?=)")
READERS: dict[str, Reader] = {
    "package.json": _json,
    "composer.json": _json,
    "pyproject.toml": _toml,
    "cargo.toml": _toml,
    "project.toml": _toml,
    "pipfile": _toml,
    "*requirements*.txt": _requirements,
    "requirements*.in": _requirements,
    "setup.py": _packages(r"""(?:^\s*|[\[,]\s*)["']([A-Za-z][\w.-]*)(?:[\[<>=!~][^"'\n]*)?["'](?=\s*[,\]])"""),
    "environment.y*ml": _packages(r"^\s*- ([A-Za-z][\w.-]*)\s*(?:$|[<>=])"),
    "go.mod": _packages(r"^(?:require)?\s+([\w.-]+\.\w+/\S+) v\d"),
    "gemfile": _packages(r"""^\s*gem ["']([\w.-]+)"""),
    "*.csproj": _packages(r"""<PackageReference\s+Include="([\w.-]+)"""),
    "directory.*.props": _packages(r"""<\w*Package\w+\s+Include="([\w.-]+)"""),
    "pom.xml": _packages(r"<artifactId>([\w.-]+)<"),
    "build.gradle*": _packages(r"""["'][\w.-]+\.[\w-]+:([\w.-]+)[:"']"""),
    "*.versions.toml": _packages(r"""(?:"[\w.-]+:|\bname\s*=\s*")([\w.-]+)[:"]"""),
    "makefile": _MAKE,
    "gnumakefile": _MAKE,
    "*.mk": _MAKE,
    "justfile": _targets("just", r"^@?(\w[\w-]*+)[^:\n]*:(?!=)"),
}
FILE_NAMES = re.compile("|".join(f"({translate(pattern)})" for pattern in READERS))
