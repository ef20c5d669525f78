"""What the user has changed in the current text on topic pages."""

from collections.abc import Iterator

from vaultdream.model import PageEdit
from vaultdream.passes.flow_back import IN_PART
from vaultdream.record import Record
from vaultdream.vault.derived import topics
from vaultdream.vault.folder import Vault
from vaultdream.vault.linker import Linker


def find(vault: Vault, record: Record) -> Iterator[PageEdit]:
    flowed = {event.id.removesuffix(IN_PART) for _, event in record.events("flowed")}
    for page in vault.of_kind("topic"):
        if page.card.text_edit and page.card.text_edit not in flowed:
            shown = page.properties.get("vd_revision")
            earlier = (each for _, each, _ in reversed(list(record.revisions())) if each.note == page.key)
            if base := next((each for each in earlier if topics.revision_id(each) == shown), None):
                yield PageEdit(
                    page.card.text_edit,
                    base,
                    topics.text_of(base, Linker(record, vault.names).from_note(base.path)),
                    page.text,
                )
