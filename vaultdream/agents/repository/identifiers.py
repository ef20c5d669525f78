"""Find the identifiers that the code once defined, and that no longer occur in it at all."""

import re
from collections.abc import Collection, Mapping

from vaultdream.agents.repository.git import PLAIN_DIFF, Git
from vaultdream.agents.repository.history import Event

RECENT_COMMITS = 2000  # Reading diffs is slow, so only so many of the newest commits are searched.
CODE = tuple(
    ".c .cc .cjs .cpp .cs .dart .ex .go .h .hpp .java .jl .js .jsx .kt .lua .mjs .php .py .rb .rs .scala .sh .svelte "
    ".swift .ts .tsx .vue .zig".split()
)
# A name that occurs only in these files is no longer in the code.
NOT_CODE = re.compile(
    r"(?i)\.(?:mdx?|rst|txt|adoc|log|csv|tsv|jsonl|lock|map|svg|png|jpe?g|gif|webp|ico|pdf|zip|gz|jar|bin|woff2?|mp[34])$"
)
# What build output and other people's code define is not what a note means by a name.
NOT_THE_PRODUCT = re.compile(r"(?:^|/)(?:dist|build|vendor|node_modules|third[_-]party)/|\.min\.js$")
WORD_BYTES = bytes(byte if re.fullmatch(rb"\w", bytes([byte])) else ord(" ") for byte in range(256))
# A removed line that defined a name. Each alternative has one group, which is the name.
DEFINITION = re.compile(
    rb"""^-(?:
        (?:export[ ])?const[ ](\w+)  # Only at the top level, since an indented one is mostly a local variable.
      | [ \t]*+(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|final|abstract|sealed
                    |partial|async|data|mutable|const(?=[ ]fn))[ ])*+
        (?:def|class|fn|fun|func(?:[ ]\([^)\n]*+\))?|function|struct|enum|trait|interface|type|record|object
           |const(?=[ ][A-Z_]{3}))[ ](\w+)
      | [ \t]*+(?:public|private|protected|internal)[ ][\w <>\[\],.?]{0,200}?(\w+)[ ]?[({=;]
      | [ \t]*+([A-Z][A-Z0-9_]++)(?::[ ][^=\n]{1,80})?[ ]?=(?!=)
    )""",
    re.MULTILINE | re.VERBOSE,
)


def vanished(
    git: Git, tips: tuple[str, ...], scope: str, files: Mapping[str, str], names: Collection[str]
) -> dict[str, Event]:
    """`files` has the path of each blob at the tips. Return the commit that removed each vanished name's definition."""
    absent = {name.encode() for name in names}
    for blob, data in git.contents(blob for blob, path in files.items() if not NOT_CODE.search(path)):
        if data is None and files[blob].endswith(CODE):
            return {}  # The names may well be in the code that this clone lacks.
        absent.difference_update((data or b"").translate(WORD_BYTES).split())
        if not absent:
            return {}
    return _removed_definitions(git, tips, scope, absent)


def _removed_definitions(git: Git, tips: tuple[str, ...], scope: str, names: set[bytes]) -> dict[str, Event]:
    """If git stops at a blob that the clone lacks, what it has shown until then is evidence all the same."""
    recent = git.text("rev-list", "--no-merges", "--date-order", f"-{RECENT_COMMITS}", *tips, "--")
    options = ("--stdin", "-r", "-p", "-U0", "--no-renames", "--diff-filter=DM", "--format=%x00%H %ct", *PLAIN_DIFF)
    output = git.run(
        "diff-tree", *options, "--", *(f"{scope}*{ending}" for ending in CODE), stdin=f"{recent}\n", codes=(0, 128)
    )
    found: dict[str, Event] = {}
    for heading, diff in _pairs(re.split(rb"(?m)^\0(\w{40,64} \d+)$", output)):
        commit, time = heading.decode().split()
        for path, hunks in _pairs(re.split(rb'(?m)^--- "?a/([^\t\n"]+)', diff)):
            event = Event(commit, int(time), path.decode(errors="replace"))
            if not NOT_THE_PRODUCT.search(event.path):
                for name in names.intersection(map(b"".join, DEFINITION.findall(hunks))):
                    found.setdefault(name.decode(), event)
    return found


def _pairs(pieces: list[bytes]) -> "zip[tuple[bytes, bytes]]":
    """Pair each heading that a text was split at with what follows it."""
    return zip(pieces[1::2], pieces[2::2], strict=True)
