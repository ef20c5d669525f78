"""How an unasked cycle went, as one line for the log. The line names notes, and quotes none."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from vaultdream.cycle.report import Report
from vaultdream.language.words import count

RESCUED = ("removed", "reworded")
LEFT_FOR_LATER = ("skipped", "busy", "changed-meanwhile")


class Outcome(NamedTuple):
    line: str = ""  # Empty where there was nothing to do.
    failed: bool = False  # Or put off. Either way it has to be tried again.
    incomplete: bool = False  # It left a note alone that may only have been in the middle of a save.
    warnings: Sequence[str] = ()
    changed: Sequence[str] = ()
    pages: str = ""  # The project's folder in the vault, which the user may have moved.

    def to_json(self) -> str:
        """Return the worker's answer to the watcher, which may have been started before an upgrade."""
        return json.dumps(
            {
                "line": self.line,
                "failed": self.failed,
                "unsettled": self.incomplete,
                "warnings": self.warnings,
                "changed": self.changed,
                "pages": self.pages,
            }
        )

    @classmethod
    def from_json(cls, answer: bytes) -> "Outcome":
        sent = json.loads(answer)
        return cls(
            line=sent["line"],
            failed=sent["failed"],
            incomplete=sent["unsettled"],
            warnings=sent["warnings"],
            changed=sent["changed"],
            pages=sent["pages"],
        )


def summarise(report: Report, due: str) -> Outcome:
    if report.deferred:
        return Outcome(f"not now. {report.deferred}", failed=True)
    is_rescued = Counter(entry.kind in RESCUED for entry in report.entries)
    done = [
        f"{verb} {count(number, noun)}"
        for verb, number, noun in (
            ("mirrored", report.seen, "note"),
            ("rescued", is_rescued[True], "passage"),
            ("archived", is_rescued[False], "passage"),
            ("changed", len(report.changed), "note"),
        )
        if number
    ]
    line = ", ".join(done)
    if due and not any(notice.kind in ("branch", "git-failed") for notice in report.notices):
        review = f"; {count(len(report.proposals), 'proposal')} to review" if report.proposals else ""
        line = f"consolidated ({due}): {line or 'nothing to change'}{review}"
    if line:
        line += f" (cycle {report.cycle})." if report.cycle else "."
    return Outcome(
        line,
        incomplete=any(notice.kind in LEFT_FOR_LATER for notice in report.notices),
        warnings=tuple(f"{notice.path}: {notice.text}." for notice in report.notices if notice.path),
        changed=report.changed,
        pages=str(report.overview.parent) if report.overview else "",
    )
