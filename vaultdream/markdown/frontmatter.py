"""Frontmatter, read tolerantly and never dumped: agents write YAML that fails to parse or loses text."""

import re
from collections.abc import Iterator
from itertools import compress, count, islice
from sys import intern

from vaultdream.model import Lines

FENCE = re.compile(r"---+\s*$")
# YAML allows quotes around a key and space before its colon. People also write `private:true`, which YAML does not.
KEY = re.compile(
    r"""(?i)(\s*+)["']?([^\W\d][\w.-]*+(?: [\w.-]++){0,3})["']?[ \t]*+:(?:(?:\s++|(?=true$|yes$))(.*))?$"""
)
NEEDS_YAML = ('"', "'", ">", "|", "{")
SIMPLY_QUOTED = re.compile(r"""(?:"[^"\\]*+"|'[^']*+')$""")
MAX_LINES = 200


def find(lines: Lines) -> range:
    """Return the lines of the frontmatter with both fences. Blank lines and a title may stand above it."""
    for start in islice(compress(count(), map(str.strip, lines[:6])), 2):
        if not FENCE.match(lines[start]):
            continue
        for end in compress(count(start + 1), map(FENCE.match, lines[start + 1 : start + MAX_LINES])):
            first = next((line for line in lines[start + 1 : end] if line.strip() and not line.startswith("#")), "")
            is_header = bool(KEY.match(first.rstrip())) if first else end == start + 1
            return range(start, end + 1) if is_header else range(0)
    return range(0)


def properties(lines: Lines) -> dict[str, str]:
    """Return the frontmatter's values as text, by lower-case key. Keys under `metadata` count as top-level ones."""
    span = find(lines)
    inside = tuple(line.rstrip() for line in lines[span.start + 1 : span.stop - 1]) if span else ()
    found = dict(_by_line(inside))
    simple = {key: value[1:-1] for key, value in found.items() if SIMPLY_QUOTED.match(value)}
    special = [key for key, value in found.items() if value.startswith(NEEDS_YAML) and key not in simple]
    found |= simple
    if special:
        parsed = _by_yaml(inside)
        found |= {key: value for key, value in parsed.items() if key in special or key not in found}
        found |= {key: found[key].strip("\"'>|- ") for key in special if key not in parsed}
    return {intern(key): " ".join(value.split()) for key, value in found.items()}


def is_true(value: str) -> bool:
    return value.lower().split(" #")[0].strip("\"' \t") in ("true", "yes", "on", "1")


def _by_line(lines: Lines) -> Iterator[tuple[str, str]]:
    """Yield each key with its value. A plain value is taken whole, where YAML would cut it at ` #` or refuse `: `."""
    key, parts, indent = "", [""], 0
    for line in lines:
        match = KEY.match(line)
        depth = len(line) - len(line.lstrip())
        if match and (depth <= indent or not parts[0]):
            if key:
                yield key, " ".join(parts).strip()
            key, parts, indent = match[2].lower(), [match[3] or ""], depth
        elif not line.startswith("#"):
            parts.append(line.strip())
    if key:
        yield key, " ".join(parts).strip()


def _by_yaml(lines: Lines) -> dict[str, str]:
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    try:
        data = YAMLHandler().load("\n".join(lines), Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError):
        return {}
    if not isinstance(data, dict):
        return {}
    nested = data.get("metadata")
    merged = (nested if isinstance(nested, dict) else {}) | data
    return {key.lower(): value for key, value in merged.items() if isinstance(value, str)}
