"""One memory file with all that can be read from it. Each part is worked out on first use."""

import marshal
import re
from datetime import date
from fnmatch import translate
from functools import cache, lru_cache

from vaultdream.lazy import cached_property
from vaultdream.model import INDEX, File, Lines, Revision, Settings
from vaultdream.text import memo, openclaw, secrets
from vaultdream.text.markdown import blocks, header, links, parser
from vaultdream.text.markdown.blocks import Block
from vaultdream.text.meaning import dates
from vaultdream.text.meaning.glance import Glance
from vaultdream.text.ours import promoted
from vaultdream.text.patterns import lazily
from vaultdream.text.words import blank_code, flat, nfc, plain

KEEP = lazily(r"(?i)<!--\s*+keep\s*+-->")
RULES = ("feedback", "user")
NO_LINES = frozenset[int]()  # An empty set is large, and there would be several for each note.
TREES = 1500  # A tree is several times the size of its note, so only the latest are kept.
KIND_IN_NAME = lazily(r"(feedback|user|reference)(?:$|[_ -])")


class Note(memo.Knowing):
    def __init__(self, file: File, settings: Settings = Settings(), forgotten: frozenset[str] = frozenset()) -> None:
        super().__init__(memo.key_of(file.path, file.lines))
        self.file, self.settings, self.forgotten = file, settings, forgotten
        self.path, self.lines, self.is_index = file.path, file.lines, file.path.lower() == INDEX.lower()

    @classmethod
    def of(cls, revision: Revision) -> "Note":
        """A note as the vault knows it."""
        return cls(File(revision.path, revision.lines or ()))

    @property
    def properties(self) -> dict[str, str]:
        return self.fact(_properties)

    @property
    def root(self) -> Block:
        """It may be built anew, so blocks are compared by value."""
        if not (kept := _place_of_tree(self.content_key, self.forgotten)):
            kept.append(self._tree())
        return kept[0]

    @cached_property
    def glance(self) -> Glance:
        if not (kept := _place_of_glance(self.content_key)):
            kept.append(Glance("\n".join((links.stem(self.path), *self.lines[: self.root.start])), self.root))
        return kept[0]

    def _tree(self) -> Block:
        """Its titles are redacted, because entries and new notes are named after them."""
        start, outline = marshal.loads(self.fact(_outline))
        for at, each in enumerate(outline) if self.hidden else ():
            if each and each[0] == "section" and not self.hidden.isdisjoint(range(each[1], each[2])):
                outline[at] = (*each[:4], flat(self.shown[each[1] : each[1] + 1]))
        return blocks.tree(self.lines, start, outline)

    @property
    def top(self) -> Block:
        """The section that stands for the whole note: its only top heading, if it has one."""
        children = (root := self.root).children
        return children[0] if len(children) == 1 and children[0].level == 1 else root

    @cached_property
    def title(self) -> str:
        """Redacted, like the description, because both are quoted elsewhere."""
        name, sections = self.public.properties.get("name", ""), self.public.root.sections
        if " " not in name and sections and sections[0].level == 1:
            return plain(sections[0].title)
        return name or links.stem(self.path)

    @property
    def description(self) -> str:
        return self.public.properties.get("description", "")

    @property
    def kind(self) -> str:
        """The note's `type`. Without one, the prefix that agents give such files."""
        return self.fact(_kind)

    @property
    def is_rule(self) -> bool:
        return self.kind in RULES

    @property
    def is_timeless(self) -> bool:
        """Nothing in it gets less true with age."""
        return self.kind in (*RULES, "reference")

    @cached_property
    def pinned(self) -> bool:
        # `team/` is shared with other people, who have no part in this vault.
        by_place = self.matches((*self.settings.pinned, "team/*"))
        return by_place or self.file.read_only or header.is_true(self.properties.get("pinned", ""))

    @cached_property
    def private(self) -> bool:
        marked = header.is_true(self.properties.get("private", ""))
        return marked or self.matches(self.settings.private) or self.holds_credentials

    @property
    def holds_credentials(self) -> bool:
        """Patterns miss some secrets, so such a note is private until the user says otherwise."""
        is_a_token, says_so = self.fact(_signs_of_credentials)
        return is_a_token or (says_so and not self.matches(self.settings.not_private))

    @cached_property
    def shown(self) -> Lines:
        """The note as the vault may hold it, line for line."""
        return self.fact(_redacted, self.forgotten) or self.lines

    @property
    def public(self) -> "Note":
        """To quote from."""
        return self._without_hidden if self.hidden else self

    @cached_property
    def _without_hidden(self) -> "Note":
        return Note(File(self.path, self.shown))

    @cached_property
    def hidden(self) -> frozenset[int]:
        """Lines that the vault cannot hold, and that therefore never leave."""
        if self.shown is self.lines:
            return NO_LINES
        return frozenset(
            at for at, (line, shown) in enumerate(zip(self.lines, self.shown, strict=True)) if line != shown
        )

    @cached_property
    def kept(self) -> frozenset[int]:
        """Lines under `<!-- keep -->`: the block after the mark, or the one whose line it shares."""
        marks = {at for at, line in enumerate(self.lines) if "<!--" in line and KEEP.search(blank_code(line))}
        if not marks:
            return NO_LINES
        starts = {block.start: block for block in self.root.walk() if block != self.root}
        kept = set(marks)
        for at in marks:
            first = at + (not KEEP.sub("", self.lines[at]).strip())
            first = next((line for line in range(first, len(self.lines)) if self.lines[line].strip()), at)
            kept.update(range(first, starts[first].end if first in starts else first + 1))
        return frozenset(kept)

    @cached_property
    def promoted(self) -> frozenset[int]:
        """Lines that rose from daily notes, by OpenClaw's hand or by ours. No pass takes them for the agent's."""
        if not self.is_index:
            return NO_LINES
        return frozenset(
            openclaw.marked(self.lines) | {at for at, line in enumerate(self.lines) if promoted.text_of(line)}
        )

    @cached_property
    def days(self) -> frozenset[date]:
        return dates.full_dates("\n".join((self.path, *self.lines[header.find(self.lines).stop :])))

    @cached_property
    def spoken(self) -> frozenset[str]:
        return self.fact(_vocabulary)[0]

    def may_say(self, *kinds: str) -> bool:
        """If not, it has no phrase of those kinds, which are those of a `Glance`."""
        return not self.fact(_vocabulary)[1].isdisjoint(kinds)

    @property
    def references(self) -> tuple[links.Reference, ...]:
        found: tuple[links.Reference, ...] = marshal.loads(self.fact(_references))
        return found

    @cached_property
    def prose(self) -> Lines:
        """The lines with code blocks and comments blanked."""
        lines = list(self.lines)
        for block in self.root.walk():
            if block.kind == "code" or (block.kind == "html" and lines[block.start].lstrip().startswith("<!--")):
                lines[block.start : block.end] = [""] * (block.end - block.start)
        return tuple(lines)

    def reveal(self, shown: Lines) -> Lines:
        """Redacted text with this note's own hidden lines put back, in their order."""
        real: dict[str, list[str]] = {self.shown[at]: [] for at in self.hidden}
        for line, as_shown in zip(reversed(self.lines), reversed(self.shown), strict=True):
            real.get(as_shown, []).append(line)
        return tuple(real[line].pop() if real.get(line) else line for line in shown)

    def whole(self, block: Block) -> Lines:
        return self.lines[block.start : block.end]

    def matches(self, globs: tuple[str, ...]) -> bool:
        if not globs:
            return False
        path, pattern = nfc(self.path).lower(), _pattern(globs)
        return bool(pattern.match(path) or pattern.match(path.rpartition("/")[2]))


@lru_cache(maxsize=TREES)
def _place_of_tree(content_key: str, forgotten: frozenset[str]) -> list[Block]:
    return []


@lru_cache(maxsize=TREES)
def _place_of_glance(content_key: str) -> list[Glance]:
    return []


def _properties(note: Note) -> dict[str, str]:
    return header.properties(note.lines)


def _outline(note: Note) -> bytes:
    """Packed, since most syncs need that of few notes."""
    start = header.find(note.lines).stop
    return marshal.dumps((start, parser.outline(note.lines, start)))


def _kind(note: Note) -> str:
    in_name = KIND_IN_NAME.match(links.stem(note.path).lower())
    return note.properties.get("type", "").lower().split(" #")[0] or (in_name[1] if in_name else "")


def _signs_of_credentials(note: Note) -> tuple[bool, bool]:
    """Whether its very name is a secret, and whether it says that it holds some."""
    labels = (links.stem(note.path), note.properties.get("name", ""), note.properties.get("description", ""))
    return (
        bool(secrets.TOKEN.search(note.path.replace("_", " ", 1)) or secrets.TOKEN.search(note.path)),
        not note.is_index and "private" not in note.properties and any(map(secrets.holds_credentials, labels)),
    )


@memo.discreet
def _redacted(note: Note, forgotten: frozenset[str]) -> Lines | None:
    shown = secrets.redact(note.lines, forgotten)
    return None if shown == note.lines else shown


@memo.discreet
def _vocabulary(note: Note) -> tuple[frozenset[str], frozenset[str]]:
    return _shared((note.glance.spoken, note.glance.kinds))


@cache
def _shared(value: tuple[frozenset[str], frozenset[str]]) -> tuple[frozenset[str], frozenset[str]]:
    """One copy for all the notes that have it."""
    return value


def _references(note: Note) -> bytes:
    """Packed, like the outline."""
    return marshal.dumps(tuple(links.references(note.lines, note.path)))


@cache
def _pattern(globs: tuple[str, ...]) -> re.Pattern[str]:
    tidied = (nfc(glob).lower().removeprefix("./").rstrip("/") for glob in globs)
    return re.compile(
        "|".join(translate(each) for glob in tidied for each in (glob, f"{glob}/*", glob.removeprefix("**/")))
    )
