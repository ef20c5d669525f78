"""Find the secrets in a table: in a column whose header is a label, or in a row that begins with one."""

import re
from collections.abc import Iterator

from vaultdream.notes.secrets import labels, nearby
from vaultdream.notes.secrets.labels import Kind, listed
from vaultdream.notes.secrets.values import Span, Tie

RULE = re.compile(r"[\s>|:-]++")
# The cells of a Markdown table, and those of comma- or tab-separated values.
CELL = {"|": re.compile(r"(?:\\\||[^|])++"), ",": re.compile(r"(?:^|(?<=,))[^,]*+"), "\t": re.compile(r"[^\t]++")}
ACCOUNT = re.compile(r"`?[\w.@-]++`? / ")
WORDS_IN_A_HEADER = 4

Column = tuple[Kind, Tie]


def secrets(text: str) -> Iterator[Span]:
    lines, start = text.split("\n"), 0
    separator, columns = "", list[Column | None]()
    for line, next_line in zip(lines, [*lines[1:], ""], strict=True):
        if not (separator and separator in line):
            separator = _separator(line, next_line)
            headers = [cell[0] for cell in CELL[separator].finditer(line.strip())] if separator else []
            columns = [_column(header, headers) for header in headers]
        elif not RULE.fullmatch(line):
            yield from _in_row(start + len(line) - len(line.lstrip()), line.strip(), separator, columns)
        start += len(line) + 1


def _separator(line: str, next_line: str) -> str:
    """Return what divides the cells if this line is the header of a table, and otherwise nothing."""
    if "|" in line and "|" in next_line:
        return "|"
    if "\t" in line.strip() and "\t" in next_line.strip():
        return "\t"
    return "," if "," in line and ", " not in line and line.count(",") == next_line.count(",") else ""


def _in_row(start: int, row: str, separator: str, columns: list[Column | None]) -> Iterator[Span]:
    cells = list(CELL[separator].finditer(row))
    named_by_row = _column(cells[0][0], []) if cells else None
    for number, cell in enumerate(cells):
        column = columns[number] if number < len(columns) else None
        if not column and number and named_by_row:
            column = named_by_row[0], named_by_row[1] if len(cells) == 2 else Tie.INTRODUCED
        value = cell[0].strip()
        offset = start + cell.start() + cell[0].index(value)
        if column and column[0] in ("login", "password") and (account := ACCOUNT.match(value)):
            column, value, offset = ("password", Tie.INTRODUCED), value[account.end() :], offset + account.end()
        if column and value and (span := nearby.value_at(value, 0, *column)):
            yield offset + span[0], offset + span[1]


def _column(header: str, headers: list[str]) -> Column | None:
    """Return what a header says of the values that it stands over."""
    found = list(labels.find(header)) if len(header.split()) <= WORDS_IN_A_HEADER else []
    if not found or not listed("about").isdisjoint(labels.parts(header[found[-1].end :])):
        return None
    label = max(found, key=lambda label: labels.KINDS.index(label.kind))
    if label.word.lower() == "pass":
        has_accounts = any(other.kind == "login" for cell in headers for other in labels.find(cell))
        return ("password", Tie.STATED) if has_accounts else ("login", Tie.INTRODUCED)
    is_stated = label.kind == "password" and not header[label.end :].split("(")[0].strip("*` ")
    return label.kind, Tie.STATED if is_stated else Tie.INTRODUCED
