"""Find the secrets that stand near a label: on its line, in the block below it, or in its column of a table."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from vaultdream.language.words import CJK
from vaultdream.notes.secrets import labels, places
from vaultdream.notes.secrets.labels import Kind, Label, listed
from vaultdream.notes.secrets.values import IDENTIFIER, Span, Tie, looks_secret

REACH = 600  # Characters from a label, so that the time spent stays in proportion to the text.
REACH_BEFORE = 90
WORDS_AFTER, WORDS_TO_A_LINK, LINES_BELOW = 20, 9, 20

BARE = rf"""(?:[^\s`"“”„«»「」『』|，。；：（）、！{CJK}<;&]|<(?!/)|[;&](?![\w ]{{1,30}}=))++"""
WORD = re.compile(rf"(?:[\w.-]{{1,60}}+(?:=|:(?![/:]))(?=[^\s=]))?+(?P<value>{BARE})|[{CJK}]++|：")
WHOLE_WORD = re.compile(rf"(?P<value>{BARE})")
QUOTED = re.compile(
    r"""(?:(["'`])(?=\S)(?P<plain>(?:(?!\1)[^\n])++)(?<=\S)\1|[“„«「『] ?(?P<curly>[^\n“”»」』]+?) ?[“”»」』])"""
)
# What stands between a name and its value in code, in settings and in a list: `": `, ` = `, `** → `, `>` or `', '`.
ASSIGNMENT = re.compile(
    r"""(?x) (?:\\?["'`]|[*_\]]){0,4}+ (?:[ ]?\([^()\n]{1,60}\)[*_]{0,2}+)?+
    (?: (?::[ ]?(?:str|string|String)(?=[ ]=))?+ [ \t]*+ (?P<sign>\|\|=|:=|=>|\?=|-->|->|[:=：＝→](?![:=]))
      | (?<=[\w"])>(?!\s) | (?<=["']),(?=[ ]?["'])
      | [ \t]*+\{?\s{0,40}+(?:value|default)["']?[ ]*+[:=] )
    (?:\*\*(?=\s))?+ [ \t]*+ \\?+"""
)
CLAUSE_END = re.compile(
    rf"""[*_`"']*+(?:[ \t\r]*+(?:$|\n|[(|（，。、;#—–]|[.,)}}](?!\w)|</|-\s|//|[{CJK}])"""
    r"""| (?:for|on|in|at|and|but|so|if|until|since|now|btw)\b)"""
)
PHRASE = re.compile(rf"[^\W\d_{CJK}]++(?:[ ,]{{1,2}}+[^\W_{CJK}]++){{2,23}}+")
DIGIT_GROUPS = re.compile(r"\d{2,6}(?: \d{2,6}){1,7}(?![\w-])|(?:[A-Za-z0-9]{4} ){3,11}[A-Za-z0-9]{4}(?![\w-])")
NEW_BLOCK = re.compile(r"[ \t>]*+(?:$|[-*+] |\d++[.)] |[#|]|```|~~~|[\w\"*. -]{1,40}[:=])", re.M)
LINE_MARKS = re.compile(r"[ \t>]*+(?:(?:[-*+]|\d++[.)]) (?:\[.\] )?)?+")
# With no label, a secret has to be long and to mix digits, capitals and small letters.
LONG_AND_MIXED = re.compile(r"(?<!\S)(?=\S{8})(?=[^\s\d]*+\d)(?=[^\sA-Z]*+[A-Z])(?=[^\sa-z]*+[a-z])\S++")
# What stands between a value and a label that follows it: " is the root " or " (the ".
NAMING = re.compile(
    r"""[`"'”*]*+ (?:(?:is|as|ist|als|est|comme|es|como|é|это|是) |[—←(] ?|<- )(?:[^\W\d][\w'-]*+ ){0,4}"""
)
# What stands between a label and a value that is stated outright: " for the shed is" or " was changed to".
STATING = re.compile(
    rf"""(?x) [*`\s]*+ (?:
      (?:(?:for|of|on|to|at|für|vom|von|pour|du|de|del|para|do|da|от|для|к)\s[^,;:]{{1,50}}?\s?|\([^()]{{1,60}}\)\s?)?
      (?:[:：=→—–]|->|(?<!\S)(?:-|is|was|ist|lautet|est|es|é)(?:\s++(?:now|still|just|simply|currently|jetzt))?:?)
    | (?:(?:is|was|has\sbeen)\s)?(?:changed|set|reset|rotated|updated|defaults)\sto | [{CJK}]{{1,4}} )"""
)
# What stands between two labels in "user: ada, password".
ACCOUNT_NAME = re.compile(r"""[*`"':= ]++(?:as )?[`"']?[\w.@\\-]++[`"']?(?:[,;/|]|\s|with|and|-)++[*"']*+""")
ARGUMENT = re.compile(r"(?:=|\s--?[\w-]++ )$")
NEXT_WORD = re.compile(r" (\w++)")
OWNING = ("for", "of")
SIGNS = (":", "：", "=", "→", "->", "=>", "—", "–", "-")


class Word(NamedTuple):
    text: str  # Without the punctuation around it.
    start: int
    end: int
    raw: str


def secrets(text: str) -> Iterator[Span]:
    for label in labels.find(text):
        yield from places.after_an_account(text, label)
        assignment = ASSIGNMENT.match(text, label.end)
        if assignment and _passes_a_variable(text, label, assignment):
            continue
        found = list(_assigned(text, label, assignment)) if assignment else []
        if _is_about_something(text, label):
            found += _after(text, label._replace(kind="vague"))
        elif not (assignment and assignment["sign"] == "="):
            found += (*_after(text, label), *_before(text, label))
        yield from found or _below(text, label)


def value_at(text: str, at: int, kind: Kind, tie: Tie) -> Span | None:
    """Return the place of the value that begins here, if it looks like a secret. It may be quoted, or a phrase."""
    end = _end_of_line(text, at)
    at += 2 if text.startswith("**", at) else 0
    if quoted := QUOTED.match(text, at, end):
        group = "plain" if quoted["plain"] else "curly"
        return quoted.span(group) if looks_secret(quoted[group], kind, tie) else None
    groups = DIGIT_GROUPS.match(text, at, end) if kind in ("password", "code", "key") else None
    if groups and any(map(str.isdigit, groups[0])) and tie >= Tie.INTRODUCED and looks_secret(groups[0], "code", tie):
        return groups.span()
    if tie is Tie.STATED and kind == "password" and (phrase := PHRASE.match(text, at, end)):
        is_long_enough = phrase[0].count(" ") >= 3 or at == 0 or text[max(0, at - 4) : at].rstrip("* ").endswith(":")
        if is_long_enough and _is_passphrase(phrase[0]) and CLAUSE_END.match(text, phrase.end()):
            return phrase.span()
    if not (match := WHOLE_WORD.match(text, at, end)):
        return None
    word = _trimmed(match)
    if tie is Tie.STATED and not CLAUSE_END.match(text, word.end) and not ARGUMENT.search(text, max(0, at - 40), at):
        tie = Tie.INTRODUCED
    return (word.start, word.end) if looks_secret(word.text, kind, tie) else None


def _assigned(text: str, label: Label, assignment: re.Match[str]) -> Iterator[Span]:
    """Yield the value in `DB_PASSWORD=x`, `"password": "x"` or `Password: x`."""
    is_in_code = label.name != label.word or assignment["sign"] == "="
    names_a_key = label.name.isupper() or (is_in_code and label.name.endswith(label.word))  # Unlike `token_mask`.
    is_stated = names_a_key if label.kind == "key" else not _is_ambiguous(text, label)
    tie = Tie.STATED if is_stated and not label.is_plural else Tie.INTRODUCED
    if span := value_at(text, assignment.end(), _kind(text, label), tie):
        yield span


def _after(text: str, label: Label) -> Iterator[Span]:
    kind, previous, in_sentence, is_in_list = _kind(text, label), None, True, False
    words = _words(text, label.end, _end_of_reach(text, label.end))
    for number, word in enumerate(islice(words, 2 if _is_ambiguous(text, label) else WORDS_AFTER)):
        is_linked = previous is not None and _is_link(previous) and in_sentence and number <= WORDS_TO_A_LINK
        tie = Tie.INTRODUCED if is_linked or is_in_list or previous is None else Tie.NEAR
        if (
            tie > Tie.NEAR
            and kind in ("password", "key")
            and not label.is_plural
            and _is_stated(text, label, previous, word)
        ):
            tie = Tie.STATED
        if span := _secret_in(text, word, kind, tie):
            yield span
        is_in_list = bool(span or word.text.startswith("⟨")) and (kind == "code" or label.is_plural)
        in_sentence = in_sentence and not word.raw.endswith((".", ";", "?"))
        previous = word if word.text or _is_link(word) else previous


def _is_stated(text: str, label: Label, previous: Word | None, word: Word) -> bool:
    """Tell whether even a plain word would be the password, as in "the password for the shed is marigold"."""
    start = _with_its_quote(text, word)
    is_quoted = start < word.start
    if previous is None:
        is_flag = label.name.startswith("-") and text[label.end : start] == " "
        return is_flag or (
            label.kind == "password"
            and text[label.end : start].strip("* ") == ""
            and (is_quoted or _follows_a_login(text, label))
        )
    # A key is seldom a plain word: "the secret is patience", and "the cookie is `HttpOnly`".
    may_be_a_key = (
        label.name.endswith(label.word) and (is_quoted or "-" in word.text) and not IDENTIFIER.match(word.text)
    )
    return (label.kind == "password" or may_be_a_key) and bool(
        STATING.fullmatch(text[label.end : start].rstrip("* \t\r\n").lower())
    )


def _before(text: str, label: Label) -> Iterator[Span]:
    """Yield the value in "use X as the password" or "X (the root password)"."""
    if label.kind in ("login", "vague") or _is_ambiguous(text, label):
        return
    for word in _words(text, _start_of_line(text, label.start, REACH_BEFORE), label.start):
        naming = NAMING.fullmatch(text, word.end, label.start)
        tie = Tie.INTRODUCED if naming else Tie.NEAR
        if naming and label.kind == "password" and _with_its_quote(text, word) < word.start:
            tie = Tie.STATED
        if word.end < label.end - len(label.name) and (span := _secret_in(text, word, label.kind, tie)):
            yield span


def _secret_in(text: str, word: Word, kind: Kind, tie: Tie) -> Span | None:
    """Return the secret that begins with this word or with its quotation mark, if there is one."""
    if tie <= Tie.NEAR:
        span = (word.start, word.end) if looks_secret(word.text, kind, tie) else None
    else:
        span = value_at(text, _with_its_quote(text, word), kind, tie) or value_at(
            text, word.start, kind, Tie.INTRODUCED
        )
    return span if span and not _is_something_else(text, word) else None


def _below(text: str, label: Label) -> Iterator[Span]:
    """Yield the values in the lines, list or fence under a heading or a line such as "Root password:"."""
    end = _end_of_line(text, label.end)
    start = _start_of_line(text, label.start, REACH)
    rest = text[label.end : end].rstrip("*_`\r |>-\\[")
    is_heading = text.startswith("#", start) and len(rest.split()) <= 4
    if _is_about_something(text, label) or not (is_heading or not rest or rest.endswith((":", "：", "="))):
        return
    kind, has_begun, is_fenced = _kind(text, label), False, False
    is_stated = kind == "password" and not (label.is_plural or _is_ambiguous(text, label)) and (is_heading or rest)
    for _ in range(LINES_BELOW):
        if text[end : end + 1] != "\n":
            return
        start, end = end + 1, _end_of_line(text, end + 1)
        line = text[start:end].strip("> \t\r")
        is_fence = line.startswith(("```", "~~~"))
        if (is_fence and is_fenced) or (not is_fenced and (line.startswith("#") or (has_begun and not line))):
            return
        is_fenced = is_fenced or is_fence
        if line and not is_fence:
            is_item = line.startswith(("- ", "* "))
            yield from _in_line(text, start, end, kind, is_stated=bool(is_stated) and not has_begun and not is_item)
            has_begun = True


def _in_line(text: str, start: int, end: int, kind: Kind, is_stated: bool) -> Iterator[Span]:
    """Yield the secrets of a line that stands under a label. A value that has the line to itself is tied closely."""
    marks = LINE_MARKS.match(text, start, end)
    first = marks.end() if marks else start
    alone = value_at(text, first, kind, Tie.STATED if is_stated else Tie.INTRODUCED)
    if alone and not text[alone[1] : end].strip("`\"'*,. \r\\"):
        yield alone
        return
    words = list(islice(_words(text, first, end), WORDS_AFTER))
    for number, word in enumerate(words):
        is_last_of_pair = number == len(words) - 1 and number > 0 and words[number - 1].raw.strip("*").endswith(SIGNS)
        is_close = (kind == "code" and len(word.text) >= 8) or (is_last_of_pair and kind != "vague")
        if span := _secret_in(text, word, kind, Tie.INTRODUCED if is_close else Tie.NEAR):
            yield span


def unlabelled(text: str) -> Iterator[Span]:
    """Yield the values that could hardly be anything but a secret, wherever they stand."""
    for run in LONG_AND_MIXED.finditer(text):
        for word in () if "://" in run[0] or "](" in run[0] else _words(text, *run.span()):
            if span := _secret_in(text, word, "password", Tie.NONE):
                yield span


def _kind(text: str, label: Label) -> Kind:
    return "login" if label.kind == "password" and _is_ambiguous(text, label) else label.kind


def _passes_a_variable(text: str, label: Label, assignment: re.Match[str]) -> bool:
    """Tell whether this is code that hands a secret on: `password=db_password` or `password: dbPassword`."""
    word = WHOLE_WORD.match(text, assignment.end(), assignment.end() + REACH)
    value = _trimmed(word).text if word else ""
    is_environment = label.name.isupper() and assignment[0] == "="
    is_yaml = assignment["sign"] != "=" and value.islower()
    if is_environment or is_yaml or not IDENTIFIER.match(value):
        return False
    return any(labels.names_a_secret(" ".join(labels.parts(value)[-length:])) for length in (1, 2))


def _is_about_something(text: str, label: Label) -> bool:
    """Tell whether the label only begins a longer term, such as "password policy"."""
    following = NEXT_WORD.match(text, label.end)
    return bool(following and following[1].lower() in listed("about"))


def _is_ambiguous(text: str, label: Label) -> bool:
    """Tell whether the label is a bare "pass", which is mostly a verb or a test's result."""
    if label.word.lower() != "pass":
        return False
    return not (_follows_a_login(text, label) or "_" in label.name or label.name.startswith("--"))


def _follows_a_login(text: str, label: Label) -> bool:
    """Tell whether an account is named just before the label, as in "user ada, password marigold"."""
    before = text[max(0, label.start - 50) : label.start]
    logins = (found for found in labels.find(before) if found.kind == "login")
    return any(ACCOUNT_NAME.fullmatch(before, login.end) for login in logins)


def _is_something_else(text: str, word: Word) -> bool:
    """Tell whether the word before a value names it as a commit, an id or the like."""
    names = re.findall(r"[\w-]+", text[max(0, word.start - 40) : word.start].rpartition("\n")[2])
    names = [name for name in names if name.lower() not in listed("link")]
    last = [names[-1].lower(), *labels.parts(names[-1])[-1:]] if names else []
    is_public = "public" in labels.parts(" ".join(names[-2:]))
    is_of_the_label = any(name.lower() in OWNING for name in names[-4:-1])  # As in "the token for the PR is".
    is_hash = word.text.lower().startswith(("sha1-", "sha256", "sha384-", "sha512-"))
    return is_hash or is_public or (not listed("names").isdisjoint(last) and not is_of_the_label)


def _is_passphrase(phrase: str) -> bool:
    found = phrase.lower().replace(",", " ").split()
    remarks = sum(word in listed("remark") and word != "correct" for word in found)
    return remarks <= len(found) // 6 and not found[0].endswith("ed") and not any(map(str.isdigit, found[:2]))


def _is_link(word: Word) -> bool:
    raw = word.raw.lower().strip("*")
    is_particle = not raw.isascii() and raw[-1:] in listed("link") and bool(re.match(f"[{CJK}]", raw[-1:]))
    return raw in listed("link") or raw in SIGNS or raw.endswith(":") or is_particle


def _words(text: str, start: int, end: int) -> Iterator[Word]:
    return map(_trimmed, WORD.finditer(text, start, end))


def _trimmed(match: re.Match[str]) -> Word:
    start, end = match.span("value") if match["value"] else match.span()
    value = match.string[start:end]
    opened = value.lstrip("*('")
    start, text = end - len(opened), opened.rstrip(".,;:)]}*'\\")
    return Word(text, start, start + len(text), match[0])


def _with_its_quote(text: str, word: Word) -> int:
    opening = word.start - (2 if text.endswith("« ", 0, word.start) else 1)
    may_open = opening >= 0 and not (text[opening - 1 : opening].isalnum() and text[opening - 1].isascii())
    return opening if may_open and QUOTED.match(text, opening, _end_of_line(text, opening)) else word.start


def _start_of_line(text: str, at: int, reach: int) -> int:
    """Return the start of the line, or of its first whole word within reach."""
    earliest = max(0, at - reach)
    start = text.rfind("\n", earliest, at) + 1
    return start if start or not earliest else max(earliest, text.find(" ", earliest, at))


def _end_of_line(text: str, at: int) -> int:
    end = text.find("\n", at, at + REACH)
    return end if end >= 0 else min(len(text), at + REACH)


def _end_of_reach(text: str, at: int) -> int:
    """Return the end of the line, or of the next one if the sentence is wrapped onto it."""
    end = _end_of_line(text, at)
    is_wrapped = text[end : end + 1] == "\n" and not NEW_BLOCK.match(text, end + 1, end + REACH)
    return _end_of_line(text, end + 1) if is_wrapped else end
