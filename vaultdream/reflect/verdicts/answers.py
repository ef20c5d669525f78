"""What both kinds of ruling have in common: the memory that they are about, and one answer for every item."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from vaultdream.cycle import readiness
from vaultdream.cycle.session import Session
from vaultdream.language.words import count
from vaultdream.passes.memory import Memory
from vaultdream.reflect.task import Refused


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class OnItem(Strict):
    item: int


Answer = TypeVar("Answer", bound=Strict)


def memory_of(session: Session) -> Memory:
    readiness.require_memory(session)
    return session.read().situation.memory()


def checked(form: type[Answer], answer: Any, items: int) -> Answer:
    try:
        found = form.model_validate(answer)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))[:80] or "the top"
        raise refused(f"it does not fit the contract's schema at {place}: {first['msg']}") from None
    answered, expected = [each["item"] for each in answer["items"]], range(1, items + 1)
    if beyond := [number for number in answered if number not in expected]:
        raise refused(f"it names item {beyond[0]}, and the batch has {count(items, 'item')}")
    if wrong := [number for number in expected if answered.count(number) != 1]:
        raise refused(f"item {wrong[0]} is {'answered twice' if wrong[0] in answered else 'missing'}")
    return found


def refused(why: str) -> Refused:
    return Refused(f"The answer was refused: {why}. Nothing was changed. Answer the batch again.")


def contract(task: str, instructions: str, form: type[Answer]) -> dict[str, Any]:
    """The schema has no references, which not every server can follow."""
    schema = form.model_json_schema()
    (schema["properties"]["items"]["items"],) = schema.pop("$defs").values()
    return {"version": 1, "task": task, "instructions": instructions, "schema": schema}
