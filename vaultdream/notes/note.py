"""One memory file with all that can be read from it. Each part is worked out on first use."""

import re
from datetime import date
from fnmatch import translate
from functools import cache, cached_property

from vaultdream.language import cues, dates, vocabulary
from vaultdream.language.words import blank_code, flat, nfc, plain, words
from vaultdream.markdown import blocks, frontmatter, links, parser
from vaultdream.markdown.blocks import Block
from vaultdream.model import INDEX, File, Lines, Revision, Settings
from vaultdream.notes import fact_cache, promoted_lines, secrets
from vaultdream.notes.layouts import openclaw

KEEP = re.compile(r"(?i)<!--\s*+keep\s*+-->")
RULES = ("feedback", "user")
NO_LINES = frozenset[int]()  # An empty set is large, and there would be several for each note.
CUE_KINDS = frozenset(kind for lists in vocabulary.LANGUAGES.values() for kind in lists) - vocabulary.NO_HITS
KIND_IN_NAME = re.compile(r"(feedback|user|reference)(?:$|[_ -])")


class Note(fact_cache.Knowing):
    def __init__(self, file: File, settings: Settings = Settings(), forgotten: frozenset[str] = frozenset()) -> None:
        super().__init__(fact_cache.key_of(file.path, file.lines), context=(forgotten,) if forgotten else ())
        self.file, self.settings, self.forgotten = file, settings, forgotten
        self.path, self.lines, self.is_index = file.path, file.lines, file.path.lower() == INDEX.lower()

    @classmethod
    def of(cls, revision: Revision) -> "Note":
        """Return a note as the vault knows it."""
        return cls(File(revision.path, revision.lines or ()))

    @property
    def properties(self) -> dict[str, str]:
        return self.fact(_properties)

    @cached_property
    def root(self) -> Block:
        """The note's tree of blocks. Its titles are redacted, because entries and new notes are named after them."""
        start, outline = self.fact(_outline)
        if self.hidden:
            outline = list(outline)
            for at, found in enumerate(outline):
                if found and found[0] == "section" and not self.hidden.isdisjoint(range(found[1], found[2])):
                    outline[at] = (*found[:4], flat([self.shown[found[1]]]))
        return blocks.tree(self.lines, start, outline)

    @property
    def top(self) -> Block:
        """The section that stands for the whole note: its only top heading, if it has one."""
        children = (root := self.root).children
        return children[0] if len(children) == 1 and children[0].level == 1 else root

    @cached_property
    def title(self) -> str:
        """The note's title. Like its description it is redacted, because both are quoted elsewhere."""
        name, sections = self.public.properties.get("name", ""), self.public.root.sections
        if " " not in name and sections and sections[0].level == 1:
            return plain(sections[0].title)
        return name or links.stem(self.path)

    @property
    def description(self) -> str:
        return self.public.properties.get("description", "")

    @property
    def kind(self) -> str:
        """The note's `type`, or else the prefix of its file name, as in `feedback_tests.md`."""
        return self.fact(_kind)

    @property
    def is_rule(self) -> bool:
        return self.kind in RULES

    @property
    def is_timeless(self) -> bool:
        """Whether the note is of a kind that gets no less true with age."""
        return self.kind in (*RULES, "reference")

    @cached_property
    def pinned(self) -> bool:
        # `team/` is shared with other people, who have no part in this vault.
        by_place = self.matches((*self.settings.pinned, "team/*"))
        by_file = self.file.read_only or self.file.pinned
        return by_place or by_file or frontmatter.is_true(self.properties.get("pinned", ""))

    @cached_property
    def private(self) -> bool:
        marked = frontmatter.is_true(self.properties.get("private", ""))
        return marked or self.matches(self.settings.private) or self.holds_credentials

    @property
    def holds_credentials(self) -> bool:
        """Whether the note seems to be a list of credentials, which is private because patterns miss some secrets."""
        is_a_token, says_so = self.fact(_signs_of_credentials)
        return is_a_token or (says_so and not self.matches(self.settings.not_private))

    @cached_property
    def shown(self) -> Lines:
        """The note as the vault may hold it, line for line."""
        return self.fact(_redacted) or self.lines

    @property
    def public(self) -> "Note":
        """The note without its secrets and private text, which is safe to quote from."""
        return self._without_hidden if self.hidden else self

    @cached_property
    def _without_hidden(self) -> "Note":
        return Note(File(self.path, self.shown))

    @cached_property
    def hidden(self) -> frozenset[int]:
        """The numbers of the lines that the vault cannot hold, and that therefore never leave the note."""
        if self.shown is self.lines:
            return NO_LINES
        return frozenset(
            at for at, (line, shown) in enumerate(zip(self.lines, self.shown, strict=True)) if line != shown
        )

    @cached_property
    def kept(self) -> frozenset[int]:
        """The numbers of the lines under `<!-- keep -->`: the block after the mark, or the one that shares its line."""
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
        """The numbers of the lines that OpenClaw or vaultdream promoted. No pass takes them for the agent's."""
        if not self.is_index:
            return NO_LINES
        return frozenset(
            openclaw.marked(self.lines) | {at for at, line in enumerate(self.lines) if promoted_lines.text_of(line)}
        )

    @cached_property
    def days(self) -> frozenset[date]:
        return dates.full_dates("\n".join((self.path, *self.lines[frontmatter.find(self.lines).stop :])))

    @cached_property
    def spoken(self) -> frozenset[str]:
        """The languages that the note is written in."""
        return self.fact(_spoken)

    def blocks_with(self, *kinds: str) -> list[Block]:
        """Return the blocks whose own text has a cue of one of these kinds, such as "next_label" or "rule".

        The kinds are the lists in `language/vocabulary/`. Any other name raises a `ValueError`.
        """
        wanted = _known_kinds(kinds)
        if all(map(wanted.isdisjoint, self.fact(_cues).values())):
            return []
        return [block for block in self.root.walk() if self.says(block, *kinds)]

    def says(self, block: Block, *kinds: str) -> bool:
        """Tell whether a block's own text has a cue of one of these kinds, which are those of `blocks_with`."""
        return not _known_kinds(kinds).isdisjoint(self.fact(_cues).get(block.start, ())) and bool(block.text)

    @property
    def references(self) -> tuple[links.Reference, ...]:
        return self.fact(_references)

    @cached_property
    def prose(self) -> Lines:
        """The lines with code blocks and comments blanked."""
        lines = list(self.lines)
        for block in self.root.walk():
            if block.kind == "code" or (block.kind == "html" and lines[block.start].lstrip().startswith("<!--")):
                lines[block.start : block.end] = [""] * (block.end - block.start)
        return tuple(lines)

    def reveal(self, shown: Lines) -> Lines:
        """Put this note's hidden lines back into redacted text, in their order."""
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


def _properties(note: Note) -> dict[str, str]:
    return frontmatter.properties(note.lines)


def _outline(note: Note) -> tuple[int, parser.Outline]:
    start = frontmatter.find(note.lines).stop
    return start, parser.outline(note.lines, start)


def _kind(note: Note) -> str:
    in_name = KIND_IN_NAME.match(links.stem(note.path).lower())
    return note.properties.get("type", "").lower().split(" #")[0] or (in_name[1] if in_name else "")


def _signs_of_credentials(note: Note) -> tuple[bool, bool]:
    """Return whether the note's very name is a secret, and whether the note says that it holds some."""
    labels = (links.stem(note.path), note.properties.get("name", ""), note.properties.get("description", ""))
    return (
        bool(secrets.TOKEN.search(note.path.replace("_", " ", 1)) or secrets.TOKEN.search(note.path)),
        not note.is_index and "private" not in note.properties and any(map(secrets.holds_credentials, labels)),
    )


def _redacted(note: Note) -> Lines | None:
    """Return the lines without their secrets, or None if they have none."""
    shown = secrets.redact(note.lines, note.forgotten)
    return None if shown == note.lines else shown


def _spoken(note: Note) -> frozenset[str]:
    texts = (links.stem(note.path), *note.lines[: note.root.start], *(block.text for block in note.root.walk()))
    return vocabulary.spoken_in(words("\n".join(texts)))


def _cues(note: Note) -> dict[int, frozenset[str]]:
    """Return the kinds of cue in each block, by the block's first line."""
    return {block.start: cues.read(block.text, note.spoken).kinds for block in note.root.walk()}


@cache
def _known_kinds(kinds: tuple[str, ...]) -> frozenset[str]:
    if unknown := set(kinds) - CUE_KINDS:
        raise ValueError(f"No kind of cue is called {', '.join(sorted(unknown))}.")
    return frozenset(kinds)


def _references(note: Note) -> tuple[links.Reference, ...]:
    return tuple(links.references(note.lines, note.path))


@cache
def _pattern(globs: tuple[str, ...]) -> re.Pattern[str]:
    tidied = (nfc(glob).lower().removeprefix("./").rstrip("/") for glob in globs)
    return re.compile(
        "|".join(translate(form) for glob in tidied for form in (glob, f"{glob}/*", glob.removeprefix("**/")))
    )
