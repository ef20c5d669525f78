"""What a note names as being there today: paths, packages, scripts, identifiers, and work that waits to be merged.

Most of these names mean nothing to the repository. That does no harm, since only its evidence makes a finding.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from vaultdream.language import cues
from vaultdream.language.words import CODE_SPAN, words
from vaultdream.markdown import links
from vaultdream.notes.note import Note
from vaultdream.passes.stale import claims, wording
from vaultdream.passes.stale.claims import Claim
from vaultdream.passes.stale.facts import Kind, Name

# An address, and a quoted example, say nothing about this repository.
ELSEWHERE = re.compile(r'\b[a-z][a-z+]{1,20}://\S+|\be\.g\.,? (?:"[^"]{1,200}"(?:,? (?:or )?)?)+')
# A token runs over wildcards and placeholders too, so that no part of `src/*/cart.py` is taken for a path.
TOKEN = re.compile(r"(?:[A-Za-z]:(?=[\\/]))?(?:[A-Za-z0-9À-ɏЀ-ӿ_@~$./\\+-]|(?<=/)[*<{]|[*>}](?=[/.]\w)|(?<=/\*)\*)++")
BRACKETED_PATH = re.compile(r"[\w.@/()\[\] +-]{1,300}")
FILE_NAME = re.compile(r"[\w.+-]*\w\.[A-Za-z]\w{0,9}|\.[a-z][\w.-]{2,}|[A-Z][a-z]+file")
PACKAGE = re.compile(r"(?P<name>@?[A-Za-z][\w./-]*\w)(?:@[\w.^~]+)?")
IDENTIFIER = re.compile(r"(?<![\w/-])[A-Za-z_]\w{5,79}(?![\w/-])", re.ASCII)
COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z]")
SCRIPT = re.compile(
    r"(?<![\w-])(?:(?P<runner>make|just)|npm run|npm(?= (?:test|start)\b)|bun run|(?:pnpm|yarn)(?: run)?)"
    r" (?P<name>[A-Za-z](?:[\w:.-]*\w)?)(?![\w=/*:-])"
)
# A single digit with no sign, as in "PR 2", counts the steps of a plan.
PULL_REQUEST = re.compile(
    r"(?i)\b(?:PR|MR|pull request|merge request)[ -]?(?:[#!]|(?=\d\d))(?P<number>\d{1,7})\b(?![./]\d)"
)
BRANCH = re.compile(
    r"(?i:branch):?\**\s+`?(?P<after>\w[\w./-]*[/_-][\w.-]*\w|(?<=`)\w+(?=`))"
    r"|(?P<before>\b\w[\w.-]*+(?:/[\w.-]++)*+)`?\s+branch\b"
    r"|(?P<usual>\b(?:feat|feature|fix|bugfix|hotfix|chore|refactor)/[\w./-]*\w)"
)
CLAUSE = re.compile(r"[^;；]+")
NEW_CLAUSE = re.compile(r"(?<!X),\s+(?:and|but|so)\s")  # After a name, the comma only goes on with a list.
PREDICATE = re.compile(
    r"\W*(?:(?:is|are|was|were|has|have|been|now|since|got|wurde|foi|fue)\s+)+|\s*\(|\s+(?=no |does)"
)
FILLER = re.compile(r"(?i)(?:\b(?:the|an?)|(?<=\bno )\w+)\W*$")  # As in "not the `x`" and "no separate `x`".
EXAMPLE = re.compile(r"\be\.g\.[^)]*")
ASIDE_WITH_AN_EXAMPLE = re.compile(r"(?i)\((?:e\.g\.|eg[:,]|ex[:.]|z\. ?B\.|p\. ?ej\.|for (?:example|instance))[^)]*")
REACH = 10  # Words between a name and what is said of it. Other names do not count.
SHORT_LABEL, SHORT_CLAUSE = 4, 5  # Words.
NEARBY = 40  # Characters on either side of a name in which the words next to it are looked for.


class Mention(NamedTuple):
    """A name at one place in a note. `subject` is spelled as it is there, and starts at `line` and `column`."""

    name: Name
    subject: str
    line: int
    column: int
    markup_end: int  # The column after the code span or link that it stands in.
    claim: Claim


class Span(NamedTuple):
    name: Name
    start: int
    end: int


@lru_cache(maxsize=256)
def of(note: Note) -> tuple[Mention, ...]:
    """Return a note's live mentions. What the note anywhere calls gone is left out all through it."""
    if note.private:
        return ()
    live, known_to_be_gone = [], set()
    for claim in claims.of(note):
        things = list(_things(claim))
        if wording.GONE.occur_in(claim.prose) or wording.FORMER.occur_in(claim.prose):
            known_to_be_gone |= {span.name for span in things if _is_declared_gone(claim, span)}
            things = [span for span in things if not _is_called_gone(claim, span)]
        if things and claims.is_listed_as_gone(claim):
            things = []
        if things and claims.tells_of_the_past(claim, note):
            things = [span for span in things if _acts_today(claim, span, note)]
        examples = [aside.span() for aside in ASIDE_WITH_AN_EXAMPLE.finditer(claim.text)]
        things = [span for span in things if not _is_within(span.start, examples)]
        spans = [span for span in things if not (_is_denied(claim, span) or _is_told_of(claim, span, note))]
        spans += _waiting_work(claim, note)
        live += [mention for span in spans if not _is_marked(note, mention := _mention(claim, span))]
    return tuple(mention for mention in live if mention.name not in known_to_be_gone)


def _things(claim: Claim) -> Iterator[Span]:
    text = ELSEWHERE.sub(lambda found: " " * len(found[0]), claim.text)
    code = [(0, len(text))] if claim.is_code else [span.span(2) for span in CODE_SPAN.finditer(text)]
    for script in SCRIPT.finditer(text):
        # In prose, "make sure" and "just build" are no commands.
        if not script["runner"] or _is_within(script.start(), code):
            yield Span(Name(Kind.SCRIPT, f"{script['runner'] or 'npm run'} {script['name']}"), *script.span())
    for start, end in code:
        if not claim.is_code and _is_an_unusual_path(text[start:end]):
            yield Span(Name(Kind.PATH, text[start:end]), start, end)
            text = text[:start] + " " * (end - start) + text[end:]
    for token in TOKEN.finditer(text):
        spelled, start = token[0].rstrip(".-"), token.start()
        if _may_be_a_path(spelled, claim, _is_within(start, code)):
            yield Span(Name(Kind.PATH, spelled.replace("\\", "/")), start, start + len(spelled))
        if (package := PACKAGE.fullmatch(spelled)) and _may_be_a_package(text, start, package["name"], code):
            yield Span(Name(Kind.PACKAGE, package["name"]), start, start + len(package["name"]))
    if not claim.is_code:
        yield from _identifiers(text, code)


def _identifiers(text: str, code: list[tuple[int, int]]) -> Iterator[Span]:
    """A name in an example, or in a command that searches for it, is not said to exist."""
    made_up = [example.span() for example in EXAMPLE.finditer(text)]
    made_up += [(start, end) for start, end in code if re.match(r"(?:git )?(?:grep|rg) ", text[start:end])]
    for word in IDENTIFIER.finditer(text):
        is_code = _is_within(word.start(), code) or text.startswith("()", word.end())
        if is_code and COMPOUND.search(word[0]) and not _is_within(word.start(), made_up):
            yield Span(Name(Kind.IDENTIFIER, word[0]), *word.span())


def _may_be_a_path(spelled: str, claim: Claim, is_code: bool) -> bool:
    """Branches and "either/or" have slashes too, so a path with no ending or final slash has to be code."""
    name = re.split(r"[/\\]", spelled)[-1]
    if FILE_NAME.fullmatch(name):
        return True
    return name != spelled and (not name or (is_code and "branch" not in claim.prose.lower()))


def _is_an_unusual_path(code: str) -> bool:
    """Tell whether a code span is one path with brackets, spaces or another script in it, and not a command."""
    is_one_path = "/" in code.partition(" ")[0] and not re.search(r"\.\w+ | [-./]", code)
    is_plain = bool(TOKEN.fullmatch(code))
    has_an_ending = bool(re.search(r"(?:\.[A-Za-z]\w*|/)$", code))
    return is_one_path and has_an_ending and not is_plain and bool(BRACKETED_PATH.fullmatch(code))


def _may_be_a_package(text: str, start: int, word: str, code: list[tuple[int, int]]) -> bool:
    end = start + len(word)
    if word.lower() not in wording.ORDINARY or (start, end) in code:
        return True
    if word.isupper():
        return False  # "YAML 1.2" is the format, and not the package.
    before, after = text[max(0, start - NEARBY) : start], text[end : end + NEARBY]
    has_a_version = bool(re.match(r"(?: v?|@|[=>~]=)\d+\.[\dx]", after))
    return has_a_version or wording.BEFORE_A_PACKAGE.end(before) or wording.AFTER_A_PACKAGE.begin(after)


def _waiting_work(claim: Claim, note: Note) -> Iterator[Span]:
    """Yield the pull requests and branches that their own clause, or else their heading, calls open."""
    for clause in () if claim.is_code else CLAUSE.finditer(claim.text):
        pulls = list(PULL_REQUEST.finditer(claim.text, *clause.span()))
        for start, end in _parts(claim.text, clause.span(), [pull.start() for pull in pulls]):
            if pull := PULL_REQUEST.search(claim.text, start, end):
                span = Span(Name(Kind.MERGED, f"#{pull['number']}"), *pull.span())
            elif branch := BRANCH.search(claim.text, start, end):
                group = branch.lastgroup or 0
                span = Span(Name(Kind.MERGED, branch[group]), *branch.span(group))
            else:
                continue
            if _is_waiting(claim, start, span, end) and not claims.is_in_an_account(claim, note):
                yield span


def _parts(text: str, clause: tuple[int, int], starts: list[int]) -> list[tuple[int, int]]:
    """Cut a clause at the last comma before each further pull request, so that each keeps its own state."""
    commas = sorted({text.rfind(",", before, start) for before, start in pairwise(starts)} - {-1})
    return list(zip([clause[0], *commas], [*commas, clause[1]], strict=True))


def _is_waiting(claim: Claim, start: int, span: Span, end: int) -> bool:
    """`start` and `end` bound the part of the sentence that is about this pull request or branch."""
    prose = claim.prose
    affirmed = re.sub(r"(?i)(?:not|n['’]t|be|until|once|when)(?: \w+){0,3} merged", "", prose[start:end])
    if wording.SETTLED.occur_in(affirmed) or wording.ELSEWHERE.occur_in(prose[start:end]):
        return False
    near = " ".join([*prose[start : span.start].split()[-REACH:], *prose[span.start : end].split()[: 2 * REACH]])
    is_listed = len(claim.block.text.partition(claim.text[span.start : span.end])[0].split()) <= SHORT_LABEL
    headings = [heading for heading in claim.headings[-1:] if is_listed and len(heading.split()) <= SHORT_LABEL]
    return any(map(says_waiting, (near, *headings)))


def says_waiting(text: str) -> bool:
    for word in re.finditer(r"(?<![\w-])\w+(?![\w-])", text):
        rest = text[word.end() :]
        if word[0].lower() in wording.STATE and (not re.match(r" +\w", rest) or wording.AFTER_A_STATE.begin(rest)):
            return True
    return wording.WAITING.occur_in(text)


def _is_called_gone(claim: Claim, span: Span) -> bool:
    """Tell whether the sentence says, near a name, that something has gone."""
    before, after = (
        [word for word in words(side) if word.strip("x")]
        for side in (NEW_CLAUSE.split(claim.prose[: span.start])[-1], claim.prose[span.end :])
    )
    if wording.FORMER.occur_in(" ".join((*before[-2:], *after[:2]))) or wording.GONE.occur_in(" ".join(after[:REACH])):
        return True
    is_the_successor = wording.SUCCESSOR.end(claim.prose[: span.start].rstrip("X"))
    return wording.GONE.occur_in(" ".join(before[-REACH:])) and not is_the_successor


def _is_declared_gone(claim: Claim, span: Span) -> bool:
    """Tell whether it is plainly this name that has gone, as in "removed `x`" or "`x` is gone"."""
    before, after = claim.prose[: span.start].rstrip("X"), claim.prose[span.end :].lstrip("X")
    predicate = PREDICATE.match(after)
    return wording.GONE.end(before) or bool(predicate and wording.GONE.begin(after[predicate.end() :]))


def _is_denied(claim: Claim, span: Span) -> bool:
    before = claim.text[max(0, span.start - NEARBY) : span.start]
    return wording.NOT_THERE.end(FILLER.sub("", before))


def _is_told_of(claim: Claim, span: Span, note: Note) -> bool:
    """Tell whether the name itself is put in the past, as in "`x` was too slow, so the limit is 5"."""
    clause = re.split(r"[;,:—]", claim.prose[span.end :])[0]
    reading = cues.read(" ".join([word for word in words(clause) if word.strip("x")][:SHORT_CLAUSE]), note.spoken)
    return (
        not claim.is_code
        and reading.has("past")
        and not reading.has("present")
        and not wording.WHEREABOUTS.search(clause)
        and not wording.LASTING.occur_in(claim.prose[span.end :])
    )


def _acts_today(claim: Claim, span: Span, note: Note) -> bool:
    """Tell whether a verb in the present follows the name, as in "`x` holds the limits, which we raised in May"."""
    verb = re.match(r"X*\)? ([a-z]+)\b", claim.prose[span.end :])
    if not verb or claims.is_in_an_account(claim, note) or cues.TICK.search(claim.block.text):
        return False
    return cues.tenses(f"it {verb[1]} that", note.spoken) == (0, 1)


def _is_marked(note: Note, mention: Mention) -> bool:
    return bool(claims.OUTDATED.match(note.lines[mention.line], mention.markup_end))


def _is_within(offset: int, ranges: list[tuple[int, int]]) -> bool:
    return any(start <= offset < end for start, end in ranges)


def _mention(claim: Claim, span: Span) -> Mention:
    markup = [code.span() for code in CODE_SPAN.finditer(claim.text)]
    markup += [(link.start, link.end) for link in links.find(claim.text)]
    ends = [end for start, end in markup if start <= span.start < end and "\n" not in claim.text[span.start : end]]
    end = max(ends, default=span.end)
    if line_number := re.match(r":\d+(?:-\d+)?", claim.text[end:]):
        end += line_number.end()
    line, column = claim.place(span.start)
    return Mention(span.name, claim.text[span.start : span.end], line, column, column + end - span.start, claim)
