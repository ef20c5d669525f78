"""The JSON of `dream`, and of `reflect` and its subcommands."""

from typing import Any

from pydantic import Field

from vaultdream.cli.output.base import Output
from vaultdream.cli.output.cycles import Report


class Item(Output):
    """A text that a model is shown, with its secrets taken out."""

    date: str | None
    text: str


class Tokens(Output):
    """The tokens that a model read and wrote."""

    read: int = Field(alias="in")
    written: int = Field(alias="out")
    estimated: bool


class WaitingBatch(Output):
    """A batch that would be sent."""

    task: str
    tokens: int
    items: list[Item]


class ReflectPreview(Output):
    """What `reflect` or `dream` would send."""

    project: str
    dry_run: bool
    runner: str | None
    batches: list[WaitingBatch]
    left: int = Field(description="How many more batches your limit leaves for later.")
    tokens: Tokens


class SentBatch(Output):
    """A batch that was sent."""

    batch: str
    task: str
    items: int
    tries: int
    ids: list[str] | None = Field(description="What its commit gave, or null if it was not committed.")
    refused: str = Field(description="Why the last answer was refused. It may be empty.")
    tokens_in: int
    tokens_out: int
    estimated: bool
    dropped: list[str] = Field(description="Why each edit that failed its check was left out.")


class Reflect(Output):
    """What `reflect` sent, and what came of it."""

    project: str
    dry_run: bool
    runner: str
    batches: list[SentBatch]
    tokens: Tokens
    limit: str | None = Field(description="The option whose limit ended the run.")
    error: str | None


class Checkout(Output):
    """A leased batch. With nothing due, it has no items and the other keys are null."""

    batch_id: str | None
    expires_at: str | None
    contract: dict[str, Any] | None = Field(description="The task, its instructions and the answer's JSON Schema.")
    items: list[Item]


class Commit(Output):
    """An answer that was kept."""

    ids: list[str] = Field(description="The ids of the new reflections, the keys of the rulings, or the edits.")


class CommitOfEdits(Commit):
    """An answer of which some edits were left out."""

    dropped: list[str] = Field(description="Why each edit that failed its check was left out.")


class Dream(Reflect):
    """What `dream` sent, and the sync that followed."""

    sync: Report


class DreamOfSeveral(Output):
    """What `dream` did or would send, where there are several projects."""

    projects: list[Dream | ReflectPreview]
