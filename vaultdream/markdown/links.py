"""Links between notes. Agents link by path, by file stem and by the `name:` property."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from operator import methodcaller
from sys import intern
from typing import NamedTuple
from urllib.parse import unquote

from vaultdream.language.words import blank_code, caseless, nfc, words

WIKILINK = (
    r"\[\[(?P<page>[^\[\]|#\n]{0,300}+)(?:\#(?P<anchor>[^\[\]|\n]{0,300}+))?(?:\|(?P<alias>[^\[\]\n]{0,300}+))?\]\]"
)
MARKDOWN_LINK = (
    r"\[(?P<label>(?:[^\[\]\n]|\[[^\[\]\n]{0,100}+\]){0,300}+)\]"
    r"\((?P<url><[^<>\n]{1,500}+>|(?:[^()\n]|\([^()\n]{0,100}+\)){1,1000}+)\)"
)
LINK = re.compile(rf"(?<!\\)(?:{WIKILINK}|{MARKDOWN_LINK})")
FILE_NAME = re.compile(r"(?<![\w.%/+@-])[\w.%/+@-]{1,300}\.md\b")
SCHEME = re.compile(r"[A-Za-z][\w+.-]{0,20}:|/|~")


Reference = tuple[int, str | tuple[str, ...]]
"""A line's number, and a wikilink's name or else the paths that it may mean."""


class Link(NamedTuple):
    start: int
    end: int
    target: str
    label: str
    wiki: bool
    anchor: str = ""

    @classmethod
    def of(cls, match: re.Match[str], text: str) -> "Link":
        if match["url"] is None:
            page, anchor, alias = [text[slice(*match.span(name))].strip() for name in ("page", "anchor", "alias")]
            label = alias or text[match.start() + 2 : match.end() - 2]
            return cls(*match.span(), page.rstrip("\\"), label, True, anchor.rstrip("\\"))
        label, url = [text[slice(*match.span(name))].strip() for name in ("label", "url")]
        url = url.split(' "')[0].strip("<> ")
        return cls(*match.span(), unquote(url.split("#")[0]), label, False)


def find(text: str) -> Iterator[Link]:
    """Yield the links outside code spans."""
    if "[[" in text or "](" in text:
        for match in LINK.finditer(blank_code(text)):
            yield Link.of(match, text)


def to(path: str, label: str, source: str = "") -> str:
    """Return a Markdown link from the note at `source`."""
    target = posixpath.relpath(f"/{path}", posixpath.dirname(f"/{source}"))
    target = target.replace("%", "%25").replace("#", "%23").replace("<", "%3C").replace(">", "%3E")
    target = f"./{target}" if SCHEME.match(target) else target  # Or "project:auth.md" would be read as a URL.
    label = label.replace("[", "(").replace("]", ")")
    return f"[{label}](<{target}>)" if re.search(r"[\s()]", target) else f"[{label}]({target})"


def local_path(link: Link, source: str) -> str | None:
    """Return the note that a Markdown link names, if it stays inside the memory folder."""
    if link.wiki or SCHEME.match(link.target) or not link.target.lower().endswith(".md"):
        return None
    path = _beside(source, link.target.replace("\\", "/"))
    return None if path.startswith("../") else path


def _beside(source: str, name: str) -> str:
    folder = source[: source.rfind("/") + 1]
    return posixpath.normpath(posixpath.join(folder, name)) if "/" in name else folder + name


def stem(path: str) -> str:
    name = path.rpartition("/")[2]
    return name[:-3] if name.endswith(".md") and name[0] != "." else posixpath.splitext(name)[0]


def references(lines: Iterable[str], source: str, by_name: bool = True) -> Iterator[Reference]:
    """Yield what a text links to, and with `by_name` what it names by file, as in "see `memory/cron.md`"."""
    for at, line in enumerate(lines):
        for link in find(line) if "[[" in line or "](" in line else ():
            if link.wiki:
                yield at, intern(nfc(link.target).removesuffix(".md"))
            elif path := local_path(link, source):
                yield at, (nfc(path), nfc(link.target), _in_any_case(path))
        named = [word for word in nfc(line).split() if ".md" in word] if by_name and ".md" in line else ()
        for name in FILE_NAME.findall(" ".join(named)):
            yield at, (_beside(source, name), name, name.rpartition("memory/")[2])


class Resolver:
    """Finds the note that a link means, given each note's path and `name:`."""

    def __init__(self, names: Mapping[str, str]) -> None:
        paths = sorted(
            sorted(names, reverse=True), key=methodcaller("count", "/"), reverse=True
        )  # The shallowest wins.
        self._paths = {nfc(path): path for path in paths}
        self._exact = {names[path]: path for path in paths if names[path]}
        for normal, path in self._paths.items():
            self._exact[stem(normal)] = self._exact[normal[:-3]] = path
        keys = list(map(_in_any_case, paths))
        spellings = Counter(keys)
        self._paths |= {key: path for key, path in zip(keys, paths, strict=True) if spellings[key] == 1}

    @cached_property
    def _loose(self) -> dict[str, str]:
        return {loose: path for handle, path in self._exact.items() if (loose := _loose(handle))}

    def resolve(self, link: Link, source: str) -> str | None:
        if link.wiki:
            handle = nfc(link.target).removesuffix(".md")
            return self._exact.get(handle) or self._loose.get(_loose(handle))
        path = local_path(link, source)
        if path is None:
            return None
        return self._paths.get(nfc(path)) or self._paths.get(nfc(link.target)) or self._loose.get(_loose(path[:-3]))

    def is_exact(self, link: Link, source: str) -> bool:
        """Whether a link leads to a note by its very path or name."""
        if link.wiki:
            return nfc(link.target).removesuffix(".md") in self._exact
        return nfc(local_path(link, source) or "") in self._paths

    def mentioned(self, found: Iterable[Reference]) -> Iterator[tuple[int, str]]:
        """Yield each line with the note that it leads to, in a spelling that an agent could follow without guessing."""
        for at, name in found:
            if isinstance(name, str):
                path = self._exact.get(name) or self._paths.get(_in_any_case(f"{name}.md"))
            else:
                path = next(filter(None, map(self._paths.get, name)), None)
            if path:
                yield at, path


def _in_any_case(path: str) -> str:
    """Return a key that no path has, for a link that macOS and Windows follow although its case is wrong."""
    return f"/{caseless(path)}"


def _loose(handle: str) -> str:
    return "-".join(words(handle))
