"""Give a JSON document a new value, and keep the text of all that stays: order, spacing, escapes and numbers."""

import json
import re
from typing import Any, NamedTuple

SPACE = re.compile(r"[ \t\r\n]*")
DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | None  # None in a list.
    value: Any
    lead: str  # The space before it.
    head: str  # The key and its colon.
    text: str
    tail: str  # The space before its comma, or before the closing bracket.


def rewritten(text: str, new: Any) -> str:
    """`text` is valid JSON with LF line ends."""
    body, step = text.strip(), re.search(r"(?m)^[ \t]+(?=\S)", text.strip())
    return text.replace(body, _value(body, new, "\n", step[0] if step else "  "), 1)


def _value(text: str, new: Any, lead: str, step: str) -> str:
    old = json.loads(text)
    if _same(old, new):
        return text
    if not (old and new and type(old) is type(new) and isinstance(new, dict | list)):
        return _fresh(new, lead, step)
    members = _members(text)
    inner = members[-1].lead
    written = _of_object(members, new, inner, step) if isinstance(new, dict) else _of_list(members, new, inner, step)
    return text[0] + ",".join(written) + members[-1].tail + text[-1]


def _of_object(members: list[_Member], new: dict[str, Any], lead: str, step: str) -> list[str]:
    last = {each.key: each for each in members}  # Of a repeated key, the last counts.
    kept = [
        each.lead
        + each.head
        + (_value(each.text, new[each.key], each.lead, step) if last[each.key] is each else each.text)
        + each.tail * (each is not members[-1])
        for each in members
        if each.key is not None and each.key in new
    ]
    return kept + [f"{lead}{json.dumps(key)}: {_fresh(new[key], lead, step)}" for key in new if key not in last]


def _of_list(members: list[_Member], new: list[Any], lead: str, step: str) -> list[str]:
    left, written = list(members), []
    for value in new:
        if same := next((each for each in left if _same(each.value, value)), None):
            left.remove(same)
            written.append(same.lead + same.text + same.tail * (same is not members[-1]))
        else:
            written.append(lead + _fresh(value, lead, step))
    return written


def _same(one: Any, other: Any) -> bool:
    return json.dumps(one) == json.dumps(other)  # In Python, 0 equals false.


def _fresh(value: Any, lead: str, step: str) -> str:
    """On one line where its neighbours are."""
    if "\n" not in lead:
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, ensure_ascii=False, indent=step).replace("\n", "\n" + lead.rpartition("\n")[2])


def _members(text: str) -> list[_Member]:
    members, at = [], 1
    while at < len(text):
        start = value_start = _skip(text, at)
        key = None
        if text[0] == "{":
            key, end = DECODER.raw_decode(text, start)
            value_start = _skip(text, _skip(text, end) + 1)
        value, end = DECODER.raw_decode(text, value_start)
        comma = _skip(text, end)
        members.append(
            _Member(key, value, text[at:start], text[start:value_start], text[value_start:end], text[end:comma])
        )
        at = comma + 1
    return members


def _skip(text: str, at: int) -> int:
    found = SPACE.match(text, at)
    return found.end() if found else at
