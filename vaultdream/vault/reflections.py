"""The Reflections pages, which follow from the record."""

from collections.abc import Iterator

from vaultdream.record import Record
from vaultdream.vault.derived import Derived
from vaultdream.vault.folder import Vault
from vaultdream.vault.templates import Templates


def pages(vault: Vault, record: Record, templates: Templates) -> Iterator[Derived]:
    yield from ()
