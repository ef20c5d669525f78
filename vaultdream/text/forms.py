"""Bytes to lines and back, exactly: `encode(*decode(data)) == data`."""

import codecs
import re
from functools import cache

from vaultdream.errors import Unreadable
from vaultdream.model import Form, Lines

# UTF-32 comes first because its little-endian mark starts like that of UTF-16.
MARKS = {
    "utf-32-le": codecs.BOM_UTF32_LE,
    "utf-32-be": codecs.BOM_UTF32_BE,
    "utf-8": codecs.BOM_UTF8,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
}
UTF8_LETTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}")
# Western text has lone accents; Cyrillic, Greek and CJK code pages have whole words of high bytes.
OTHER_CODE_PAGE = re.compile(rb"[\x80-\xff]{4}")
_form = cache(Form)
SAVE_AGAIN = "Save it as UTF-8"


def decode(data: bytes) -> tuple[Lines, Form]:
    encoding, bom = _encoding(data)
    try:
        text = data[len(MARKS[encoding]) * bom :].decode(encoding) if bom else data.decode(encoding)
    except UnicodeDecodeError as error:
        raise Unreadable(f"byte {error.start} is not valid {encoding}. {SAVE_AGAIN}") from None
    if "\0" in text:
        raise Unreadable(f"it holds NUL bytes, so it is not text. {SAVE_AGAIN}")
    newline = _newline(text)
    lines = text.split(newline)
    final = lines[-1] == ""
    return tuple(lines[:-1] if final else lines), _form(encoding, bom, newline, final)


def encode(lines: Lines, form: Form) -> bytes:
    text = form.newline.join(lines) + (form.newline if lines and form.final_newline else "")
    return (MARKS[form.encoding] if form.bom else b"") + text.encode(form.encoding)


def as_text(data: bytes) -> str:
    """For what is only read or shown, and so need not be exact. PowerShell writes UTF-16."""
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")


def can_hold(form: Form, lines: Lines) -> bool:
    try:
        encode(lines, form)
    except UnicodeEncodeError:
        return False
    return True


def _encoding(data: bytes) -> tuple[str, bool]:
    if data.isascii() and b"\0" not in data:
        return "utf-8", False
    for encoding, mark in MARKS.items():
        if data.startswith(mark):
            return encoding, True
    even, odd = (data[0::2].count(0), data[1::2].count(0)) if b"\0" in data else (0, 0)
    if max(even, odd) > len(data) / 4 and min(even, odd) < max(even, odd) / 10:
        return ("utf-16-le" if odd > even else "utf-16-be"), False
    try:
        data.decode()
    except UnicodeDecodeError:
        if OTHER_CODE_PAGE.search(data):
            raise Unreadable(f"it is in a code page that cannot be told from others. {SAVE_AGAIN}") from None
        if UTF8_LETTER.search(data):
            raise Unreadable(f"it mixes UTF-8 with another encoding. {SAVE_AGAIN}") from None
        return "cp1252", False
    return "utf-8", False


def _newline(text: str) -> str:
    """In a file of mixed endings, each CR stays at the end of its line."""
    if "\r" not in text or "\n" not in text:
        return "\r" if "\r" in text else "\n"
    return "\r\n" if text.count("\r\n") == text.count("\n") else "\n"
