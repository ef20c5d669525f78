"""Turn a file's bytes into lines and back again, exactly: `encode(*decode(data)) == data`."""

import codecs
import math
import re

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
SAVE_AGAIN = "Save it as UTF-8"


def decode(data: bytes) -> tuple[Lines, Form]:
    """Return a file's lines and the form in which it was saved. Raise `Unreadable` if that form is not certain."""
    marked = next((encoding for encoding, mark in MARKS.items() if data.startswith(mark)), None)
    encoding = marked or ("utf-8" if _is_utf8(data) else _detected(data))
    try:
        text = data.removeprefix(MARKS[marked] if marked else b"").decode(encoding)
    except UnicodeDecodeError as error:
        raise Unreadable(f"byte {error.start} is not valid {encoding}. {SAVE_AGAIN}") from None
    if "\0" in text:
        raise Unreadable(f"it holds NUL bytes, so it is not text. {SAVE_AGAIN}")
    newline = _newline(text)
    ends_in_newline = not text or text.endswith(newline)
    lines = tuple(text.removesuffix(newline).split(newline)) if text else ()
    form = Form(encoding, bool(marked), newline, ends_in_newline)
    if encode(lines, form) != data:
        raise Unreadable(f"it could not be written back as it is. {SAVE_AGAIN}")
    return lines, form


def encode(lines: Lines, form: Form) -> bytes:
    text = form.newline.join(lines) + (form.newline if lines and form.final_newline else "")
    return (MARKS[form.encoding] if form.bom else b"") + text.encode(form.encoding)


def as_text(data: bytes) -> str:
    """Decode what is only read or shown, and so need not be exact. It may be UTF-16, which PowerShell writes."""
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")


def can_hold(form: Form, lines: Lines) -> bool:
    try:
        encode(lines, form)
    except UnicodeEncodeError:
        return False
    return True


def _is_utf8(data: bytes) -> bool:
    """Tell whether bytes are UTF-8 text. English in UTF-16 is valid UTF-8 too, but it is full of NULs."""
    return b"\0" not in data and data.decode(errors="ignore").encode() == data


def _detected(data: bytes) -> str:
    """Return the likeliest encoding of a file that is not UTF-8 and has no mark."""
    from charset_normalizer import from_bytes

    candidates = ["utf-16-le", "utf-16-be"] if b"\0" in data else ["cp1252"]
    # A short note, or one full of code, looks like noise to the library, so no reading is dropped for its looks.
    for reading in from_bytes(data, cp_isolation=candidates, threshold=math.inf, preemptive_behaviour=False):
        encoding = codecs.lookup(reading.encoding).name
        if _is_believable(data, encoding):
            return encoding
    if b"\0" in data:
        raise Unreadable(f"it holds NUL bytes, so it is not text. {SAVE_AGAIN}")
    if UTF8_LETTER.search(data) and not OTHER_CODE_PAGE.search(data):
        raise Unreadable(f"it mixes UTF-8 with another encoding. {SAVE_AGAIN}")
    raise Unreadable(f"it is in a code page that cannot be told from others. {SAVE_AGAIN}")


def _is_believable(data: bytes, encoding: str) -> bool:
    """Tell whether a reading is Western text. Nearly any bytes can be decoded in these encodings, and round-trip."""
    if encoding == "cp1252":
        return not (OTHER_CODE_PAGE.search(data) or UTF8_LETTER.search(data))
    text = data.decode(encoding, errors="replace")
    return 2 * len(text.encode("latin-1", errors="ignore")) > len(text)


def _newline(text: str) -> str:
    """Return a text's line ending. If it has several it is LF, and each CR stays at the end of its line."""
    if "\r" not in text or "\n" not in text:
        return "\r" if "\r" in text else "\n"
    return "\r\n" if text.count("\r\n") == text.count("\n") else "\n"
