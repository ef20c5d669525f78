"""Topic pages: a note's current text, then its history."""

import re
from collections import defaultdict
from collections.abc import Iterator

from vaultdream.model import Lines, Revision
from vaultdream.passes.edits import drafts
from vaultdream.passes.edits.waiting import revision_id
from vaultdream.text import memo
from vaultdream.text.markdown import disarm
from vaultdream.text.markdown.disarm import LinkTo
from vaultdream.text.markdown.links import Link
from vaultdream.text.note import Note
from vaultdream.text.words import digest
from vaultdream.vault import derived
from vaultdream.vault.derived import Derived, MadeFrom, View
from vaultdream.vault.page import TEXT_END, TEXT_START, Value

LINKS_HELD_ON = "links held on"
Listed = list[dict[str, object]]


def pages(view: View) -> Iterator[Derived]:
    arrivals = _arrivals(view)
    common = view.inputs(view.record.is_workspace)[:8]
    links_hold = memo.Knowing().facts.get(LINKS_HELD_ON) == _grounds(view)
    for revision in view.record.notes.values():
        note, came = view.notes.get(revision.note), arrivals.get(revision.note, [])
        entries = view.by_note.get(revision.note, ())
        inputs = f"{common} {note and note.content_key} {view.record.stamps[revision.note]}"
        inputs = view.inputs(inputs, *map(view.gist, entries), came) if entries or came else inputs
        last = derived.made_from(view.vault.pages.get(f"topic/{revision.note}"))
        if last.inputs != inputs or not (links_hold or view.linker.still_hold(last.links)):
            yield _page(view, revision, [view.line(entry) for entry in entries], came, inputs)


def note_all_current(view: View) -> None:
    """Call it once every page from `pages` has been written. Until the grounds change, no link is followed again."""
    memo.Knowing().learn(LINKS_HELD_ON, _grounds(view))


def _grounds(view: View) -> str:
    """Where links lead, and the bytes of the pages, since an older page may be put back."""
    return digest(view.linker.grounds, *[page.content_key for page in view.vault.of_kind("topic") if page.own])


def text_of(revision: Revision, link_to: LinkTo) -> Lines:
    """A note as its topic page shows it: line for line, less the frontmatter."""
    return disarm.disarm(drafts.body(revision.lines or ()), link_to)


def _page(view: View, revision: Revision, history: Listed, arrivals: Listed, inputs: str) -> Derived:
    vault, note = view.vault, view.notes.get(revision.note)
    links = []

    def link_to(link: Link) -> str | None:
        links.append(followed := view.linker.follow(link, revision.path))
        return followed[1]

    text = "\n".join(text_of(revision, link_to)).strip("\n")
    properties = _properties(view, revision, note) | {"vd_entries": len(history)}
    if note:
        properties |= {
            "vd_kind": note.kind or ("index" if note.is_index else "note"),
            "vd_revision": revision_id(revision),
        }
        properties |= {"vd_updated": max(revision.written).day} if revision.written else {}
    lines = view.templates.render(
        "topic.md.j2",
        path=disarm.inline(revision.path),
        state=properties["vd_state"],
        kind=disarm.inline(note.kind) if note else "",
        description=disarm.inline(note.description, link_to) if note else "",
        overview=view.overview,
        text=f"{TEXT_START}\n\n{text}\n\n{TEXT_END}" if text else "",
        history=history,
        relations=list(_relations(note, link_to)) if note else [],
        arrivals=arrivals,
        updated=properties.get("vd_updated"),
    )
    page_id = f"topic/{revision.note}"
    page = vault.page(page_id, vault.folder / f"Topics/{vault.names.topic(revision)}.md")
    return Derived(page, page_id, properties, lines, MadeFrom.with_links(inputs, links))


def _properties(view: View, revision: Revision, note: Note | None) -> dict[str, Value]:
    absent = "private" if revision.private else "gone"
    state = ("open" if view.open_work(note) else "current") if note else absent
    return {"vd_type": "topic", "vd_project": view.vault.project, "vd_note": revision.path, "vd_state": state}


def _arrivals(view: View) -> dict[str, Listed]:
    """For each note, the entries of other notes that it superseded or took in."""
    found = defaultdict(list)
    for entry in view.entries:
        for relation in entry.relations:
            if relation.target != entry.passages[0].note:
                found[relation.target].append(view.line(entry) | {"label": relation.label})
    return found


def _relations(note: Note, link_to: LinkTo) -> Iterator[dict[str, str]]:
    """The agent's own lineage, from keys such as `supersedes: old-plan`."""
    for key in ("supersedes", "superseded_by", "relates_to"):
        parts = re.split(r",|(?:^| )- ", note.properties[key]) if key in note.properties else ()
        for name in filter(None, (part.strip("[]\"' ") for part in parts)):
            page = link_to(Link(0, 0, name, name, wiki=True))
            link = f"[[{page}]]" if page else f"{disarm.inline(name)} (not in the vault)"
            yield {"label": key.replace("_", " "), "link": link}
