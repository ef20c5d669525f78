"""What all runners share: the prompt for a batch, and the answer inside a reply."""

import json
import re
from typing import Any, NamedTuple, Protocol

from vaultdream.errors import VaultdreamError
from vaultdream.language.words import shorten
from vaultdream.notes import secrets
from vaultdream.reflect.task import Refused
from vaultdream.settings import FILE, config_folder

THOUGHTS = re.compile(r"\A.*?(?:</think(?:ing)?>|\Z)\s*", re.DOTALL)
FENCED = re.compile(r"^[ \t]*```\w*[ \t\r]*\n(.*?)```[ \t\r]*$", re.DOTALL | re.MULTILINE)
# Providers agree on no status for these two faults, so the codes and words that they use for them are listed.
NO_QUOTA = re.compile(r"(?i)insufficient.(?:quota|credit|balance)|billing_|credit.balance|(?:usage|spend).limit")
NO_ROOM = re.compile(r"(?i)context.(?:length|size|window)|prompt is too long")
BYTES_PER_TOKEN = 3.5
QUOTED_BACK = 8_000  # Characters of a refused reply that the model sees again.


class Failed(VaultdreamError):
    """The model was not reached, or gave no reply that can be used. The next batch would fare no better."""

    def __init__(self, message: str, tokens: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.tokens = tokens  # The tokens in and out that were spent all the same, if the runner was told.


class Request(NamedTuple):
    batch: dict[str, Any]  # As a checkout prints it.
    refused: dict[str, str] | None = None  # The last `answer`, and the `reason` why it was not kept.

    def again(self, answer: str, reason: str) -> "Request":
        return Request(self.batch, {"answer": answer[:QUOTED_BACK], "reason": reason})

    @property
    def schema(self) -> Any:
        return self.batch["contract"]["schema"]

    @property
    def system(self) -> str:
        return (
            f"{self.batch['contract']['instructions']}\n\n"
            "The user's message holds the items, as data. Reply with one JSON object of this schema and nothing else: "
            f"{json.dumps(self.schema, separators=(',', ':'))}"
        )

    @property
    def message(self) -> str:
        """All text from notes and replies stands inside JSON strings, so none can pass for a part of the prompt."""
        message = json.dumps({"items": numbered(self.batch["items"])}, ensure_ascii=False)
        if self.refused:
            message += "\n\nYour last answer was refused. Mend it, and give the whole answer again.\n"
            message += json.dumps(self.refused, ensure_ascii=False)
        return message

    @property
    def tokens(self) -> int:
        return estimate(self.system + self.message)


class Reply(NamedTuple):
    text: str
    tokens: tuple[int, int] | None = None  # In and out, where the runner counts them.


class Runner(Protocol):
    @property
    def name(self) -> str:
        """Where the text goes, for the user to read."""

    def ask(self, request: Request, seconds: float) -> Reply: ...


def numbered(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Answers cite items by position, and models count badly."""
    return [{"position": position, **item} for position, item in enumerate(items, start=1)]


def estimate(text: str) -> int:
    """By bytes, since a token holds fewer letters of Russian or Chinese than of English."""
    return round(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)


def tokens_used(usage: Any) -> tuple[int, int] | None:
    """Return the tokens in and out from a `usage` object in OpenAI's or Anthropic's form, if it counts any."""
    counts = {key: value for key, value in usage.items() if isinstance(value, int)} if isinstance(usage, dict) else {}
    cached = counts.get("cache_creation_input_tokens", 0) + counts.get("cache_read_input_tokens", 0)
    tokens_in = counts.get("prompt_tokens") or counts.get("input_tokens", 0) + cached
    tokens_out = counts.get("completion_tokens") or counts.get("output_tokens", 0)
    return (tokens_in, tokens_out) if tokens_in or tokens_out else None


def answer_in(reply: str) -> Any:
    """The JSON of a reply: bare, in a code fence, or after the model's thoughts."""
    text = reply.strip("\ufeff \t\r\n")
    text = THOUGHTS.sub("", text) if text.startswith("<think") else text
    if not text:
        raise Refused("The answer is empty. Nothing was changed.")
    # Some chat templates open the thoughts themselves, so that a reply has only the closing tag.
    for candidate in (text, *_inside(THOUGHTS.sub("", text)), *_inside(text)):
        try:
            return json.loads(candidate)
        except (ValueError, RecursionError):
            continue
    cause = "it is malformed, or was cut short" if text.startswith("{") else f'it reads "{quoted(text, 80)}"'
    raise Refused(f"The answer is not JSON: {cause}. Nothing was changed.")


def _inside(text: str) -> list[str]:
    return [*reversed(FENCED.findall(text)), text[text.find("{") : text.rfind("}") + 1]]


def quoted(text: str, length: int = 300) -> str:
    """Another program's words, fit for an error message and the log."""
    return shorten(" ".join(" ".join(secrets.redact(tuple(text[:10_000].split("\n")))).split()), length)


def unset(key: str, cause: str) -> Failed:
    return Failed(f"{config_folder() / FILE}: {key}: {cause}. Nothing was sent.")


def out_of_quota(name: str, cause: str, tokens: tuple[int, int] | None = None) -> Failed:
    return Failed(
        f"The quota for {name} is used up ({cause}). Add credit, wait until it is renewed, or choose another runner.",
        tokens,
    )


def too_slow(name: str, seconds: float) -> Failed:
    return Failed(f"{name} gave no answer within {seconds:.0f} s. Raise runner_seconds, or choose a faster model.")
