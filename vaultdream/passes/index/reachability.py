"""Every note can be reached from the index, and a pointer that leads nowhere is reported."""

from collections import defaultdict
from collections.abc import Iterator

from vaultdream.language import relative_days
from vaultdream.language.words import count, plain, sentences, whole_clauses
from vaultdream.markdown import links
from vaultdream.model import Change, Edit, Notice
from vaultdream.notes import budget, secrets, status_lines
from vaultdream.notes.note import Note
from vaultdream.passes import placement
from vaultdream.passes.index import contents, homes, weights
from vaultdream.passes.memory import Memory

HEADING = "Topic notes"
FEW = 8  # More than this go behind a sub-index, which costs the index one line.
FEW_IN_A_FOLDER = 3


def missing_targets(memory: Memory) -> Iterator[Notice]:
    for note in memory.notes.values():
        if note.is_index or homes.is_home(note):
            for block in note.root.walk():
                found = weights.pointer(memory, note, block) if block.start not in note.hidden else None
                if found and not found.target and not note.private:
                    yield Notice(
                        "missing-target",
                        note.path,
                        f"points to {found.link.target}, which does not exist; the text is kept",
                    )


def link_orphans(memory: Memory) -> Iterator[Change | Notice]:
    index = memory.index
    orphans = [path for path in _orphans(memory) if f"pointer:{secrets.line_key(path)}" not in memory.record.declined]
    if not orphans or memory.index_path in memory.skipped:
        return
    if index and not memory.may_edit(index):
        yield Notice(
            "unreachable", index.path, f"is pinned or private, so {count(len(orphans), 'note')} got no pointer"
        )
        return
    rules = [path for path in orphans if path in memory.notes and memory.notes[path].is_rule]
    room = budget.TARGET.lines - (budget.size(index.lines, index.file.form).lines if index else 0)
    direct = rules if len(rules) <= max(FEW, min(room // 2, 40)) else []
    folders: dict[str, list[str]] = defaultdict(list)
    for path in sorted(set(orphans) - set(direct)):
        folders[path.partition("/")[0] if "/" in path else ""].append(path)
    loose = [path for folder, paths in folders.items() if not folder or len(paths) <= FEW_IN_A_FOLDER for path in paths]
    groups = {folder: paths for folder, paths in folders.items() if folder and len(paths) > FEW_IN_A_FOLDER}
    if len(loose) > FEW:
        groups["other"] = groups.get("other", []) + loose
    else:
        direct = direct + loose
    lines, edits = [_pointer(memory, path) for path in direct], []
    new_homes = homes.Homes(memory)
    for folder, paths in groups.items():
        about = "the notes that the index does not name" if folder == "other" else f"the notes in {folder}/"
        home, writes = new_homes.of(
            f"{folder} notes", f"a list of {about}", tuple(_pointer(memory, path) for path in paths)
        )
        edits += writes
        if home not in memory.notes or home in orphans:
            lines.append(
                homes.pointer_line(home, "More notes" if folder == "other" else f"{folder}/", f"a list of {about}")
            )
    if lines:
        edits.append(
            placement.add_under(index, HEADING, tuple(lines)) if index else Edit(memory.index_path, 0, 0, tuple(lines))
        )
    keys = tuple(f"pointer:{secrets.line_key(path)}" for path in orphans)
    yield Change(
        "index",
        memory.index_path,
        f"pointers to {count(len(orphans), 'note')}",
        "nothing led to them from the index",
        tuple(edits),
        keys=keys,
    )


def _orphans(memory: Memory) -> list[str]:
    """Return the unreachable notes, less those that another of them leads to."""
    reached, every = set[str](), {*memory.notes, *memory.skipped}

    def follow(start: str) -> None:
        queue = [start]
        reached.add(start)
        for path in queue:
            if len(reached) >= len(every) and every <= reached:
                return
            new = set(memory.mentions(path)) - reached
            reached.update(new)
            queue += new

    follow(memory.index_path)
    waiting = sorted(every - reached)
    mentioned = {other for path in waiting for other in memory.mentions(path) if other != path}
    orphans = []
    for path in sorted(waiting, key=lambda path: path in mentioned):
        if path not in reached and not secrets.TOKEN.search(path):
            orphans.append(path)
            follow(path)
    return sorted(orphans)


def _pointer(memory: Memory, path: str) -> str:
    """Return a pointer to a note. The index is copied to the vault, so it gives only a private note's file name."""
    note = memory.notes.get(path)
    if not note or note.private:
        return homes.pointer_line(path, links.stem(path))
    shown = note.public
    hook, title = plain(shown.description or _gist(shown)).rstrip(":： "), plain(shown.title)
    label = whole_clauses(title, 70) or links.stem(path)
    return homes.pointer_line(path, label, "" if "⟨" in hook or hook == title else hook)


def _gist(note: Note) -> str:
    first = next((block for block in note.root.walk() if block.kind in ("paragraph", "item")), None)
    if first and (found := status_lines.parse(note.lines[first.start])):
        return found.title
    if len(note.top.sections) > 1:
        return contents.hook(note, note.top.sections)
    opening = "".join(sentences(first.text)[:1]) if first else ""
    return "" if any(relative_days.find(opening)) else opening  # Nothing in the index would date a "yesterday".
