"""A model's word is checked. An answer is taken whole or refused whole, and a refusal names the entry and the cause."""

import re
from collections.abc import Iterator, Sequence, Set
from datetime import date
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from vaultdream.language.words import count, words
from vaultdream.notes import secrets
from vaultdream.reflect import grounding
from vaultdream.reflect.task import Item, Refused

LONGEST = 500
SHOWN = 8
SHAPE = '{"entries": [{"text": "...", "importance": 5, "sources": [1]}]}'
APOLOGY = re.compile(
    r"(?i)\W*(?:(?:I['’]m|I am)(?: \w+)? (?:sorry|unable|afraid|not able)|sorry\b|I apologi[sz]e|(?:my )?apologies"
    r"|as an AI\b|(?:unfortunately,? )?I (?:cannot|can['’]?t|can not|won['’]t|will not|must decline)\b)"
)


class Line(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    text: str = Field(description="One line that reads by itself.")
    importance: int = Field(ge=1, le=10, description="1 is trivial, and 10 must never be missed.")
    sources: list[int] = Field(min_length=1, description="The positions of the items that it rests on, from 1.")


class Answer(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    entries: list[Line] = Field(min_length=1)


def schema() -> dict[str, Any]:
    """With no references, which not every server can follow when it constrains its decoding."""
    whole = Answer.model_json_schema()
    line = whole.pop("$defs")["Line"]
    whole["properties"]["entries"]["items"] = line
    for part in (whole, line, *whole["properties"].values(), *line["properties"].values()):
        del part["title"]
    return whole


def checked(answer: Any, items: Sequence[Item | None], forgotten: Set[str]) -> list[Line]:
    try:
        lines = Answer.model_validate(answer).entries
    except ValidationError as error:
        raise _refusal([_malformed(each["loc"], each["type"], each["msg"]) for each in error.errors()]) from None
    for line in lines:
        line.text, line.sources = line.text.strip(), sorted(set(line.sources))
    if causes := [
        f"entry {number} {cause}" for number, line in enumerate(lines, 1) for cause in _faults(line, items, forgotten)
    ]:
        raise _refusal(causes)
    return lines


def _faults(line: Line, items: Sequence[Item | None], forgotten: Set[str]) -> Iterator[str]:
    if cause := _unfit(line.text, forgotten):
        yield cause
    sources = []
    for position in line.sources:
        if not 1 <= position <= len(items):
            yield f"cites source {position}, but the batch has {count(len(items), 'item')}, counted from 1"
        elif item := items[position - 1]:
            sources.append(grounding.Source(date.fromisoformat(item.date or ""), item.text))
        else:
            yield f"cites source {position}, which has been forgotten or taken out since the checkout: leave it out"
    if not cause and len(sources) == len(line.sources):
        cited = ", ".join(map(str, line.sources))
        lack = f"source {cited} lacks" if len(sources) == 1 else f"sources {cited} lack"
        yield from (
            f'has the {fact.kind} "{fact.text}", which {lack}' for fact in grounding.unsupported(line.text, sources)
        )


def _unfit(text: str, forgotten: Set[str]) -> str:
    if not words(text):
        return "has no words in its text"
    if len(text.splitlines()) > 1:
        return "has more than one line of text"
    if len(text) > LONGEST:
        return f"has {len(text):,} characters, and the limit is {LONGEST}"
    if re.search("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]", text):
        return "has a character that cannot be printed"
    if re.search(r'"(?:importance|sources)"\s*:', text):  # A small model can run on inside its string.
        return "has a piece of the answer's JSON in its text"
    if secrets.redact((text,), forgotten) != (text,):
        return "seems to hold a secret, or text that is private or forgotten"
    return "is an apology, and not a summary" if APOLOGY.match(text) else ""


def _malformed(place: tuple[int | str, ...], kind: str, message: str) -> str:
    subject = f"entry {int(place[1]) + 1}" if len(place) > 1 else "it"
    key = next((part for part in (place[2:] if len(place) > 1 else place) if isinstance(part, str)), "")
    if kind == "model_type":
        return f"{subject} is not a JSON object"
    if kind == "extra_forbidden":
        return f"{subject} has the unknown key {secrets.redact((key,))[0][:40]!a}"
    if kind in ("missing", "too_short"):
        return f'{subject} has no "{key}"'
    return f'{subject} has a wrong "{key}" ({message[:1].lower()}{message[1:]})'


def _refusal(causes: list[str]) -> Refused:
    told = "; ".join(causes[:SHOWN]) + (f"; and {len(causes) - SHOWN} more" if len(causes) > SHOWN else "")
    shape = f" An answer looks like {SHAPE}." if causes[0].startswith("it ") else ""
    return Refused(f"The answer was refused: {told}.{shape} Nothing was changed, and the batch can be answered again.")
