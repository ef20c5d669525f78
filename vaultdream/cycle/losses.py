"""Find the entries that the log has lost, and those that the record has lost."""

from collections.abc import Iterator

from vaultdream.language.words import count
from vaultdream.model import Entry, Notice
from vaultdream.notes.record import Record
from vaultdream.vault.folder import Vault
from vaultdream.vault.pages import log


def notices(vault: Vault, record: Record) -> list[Notice]:
    return [*_missing_entries(vault, record), *unrecorded_entries(vault, record)]


def _missing_entries(vault: Vault, record: Record) -> Iterator[Notice]:
    """Tell of entries that the log lacks. None is put back unasked: the user may have meant to be rid of it."""
    by_page: dict[str, list[str]] = {}
    for entry in sorted(record.entries.keys() - vault.entries.keys()):
        if record.state(entry) != "forgotten" and entry not in record.lost:
            by_page.setdefault(vault.names.entry(record.entries[entry]), []).append(entry)
    for page, ids in sorted(by_page.items()):
        if len(ids) == 1:
            what, erase = f"the entry {ids[0]}", f"`vaultdream forget {ids[0]}` erases it"
        else:
            listed = ", ".join([*ids[:3], "…"] if len(ids) > 3 else ids)
            what, erase = f"{count(len(ids), 'entry', 'entries')} ({listed})", "`vaultdream forget ID` erases one"
        yield Notice(
            "missing-entry",
            f"{page}.md",
            f"has lost {what}, whose text the record still has. "
            f"`vaultdream verify --repair` puts it back, and {erase} for good",
        )


def unrecorded(vault: Vault, record: Record) -> list[str]:
    """Return the entries that a log page shows and whose text the record lacks."""
    return [
        entry_id
        for entry_id, ((page, at), *_) in vault.entries.items()
        if (entry_id not in record.entries or not has_text(record.entries[entry_id]))
        and entry_id not in record.lost
        and not log.is_gap(page.lines, at)
    ]


def unrecorded_entries(vault: Vault, record: Record) -> Iterator[Notice]:
    """Tell of entries that the record lacks. In a shared project, a log page may just have come before its cycle."""
    if not vault.is_shared and (found := unrecorded(vault, record)):
        what = count(len(found), "entry", "entries")
        text = f"has lost {what} that the log still shows. Search and restore need `vaultdream verify --repair` first"
        yield Notice("record", "Changes", text)


def has_text(entry: Entry) -> bool:
    """Whether the record has an entry's text. That is in a revision, which may have been on a page that is lost."""
    return all(passage.lines for passage in entry.passages)
