"""The base of all output models, and the notice that most of them hold."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from vaultdream import model

NOTICE_KINDS: dict[model.NoticeKind, str] = {
    "altered-entry": "The text of an entry was changed on its log page.",
    "ambiguous": "Several project folders share one memory folder.",
    "blocked": "Something keeps the project from being synced.",
    "branch": "The git branch is not among those to prune on, so memory was only copied.",
    "busy": "A note or page is being written all the time, or is open in another program. The next sync catches up.",
    "changed-meanwhile": "A note was not pruned, because memory changed while the cycle ran.",
    "conflict": "The same lines were changed in Obsidian and in memory. The note has both versions.",
    "conflict-copy": "The vault has a second copy of a page, which is ignored.",
    "credentials": "A note seems to hold credentials, so it is not copied.",
    "doubled-entry": "The log has an entry twice.",
    "edit-waits": "An edit on a topic page could not go into memory yet.",
    "edited-page": "A generated page was edited, so it was not updated.",
    "edited-secret": "An edit on a topic page touches a secret, so it did not go into memory.",
    "encoding": "A note's encoding cannot hold the new text.",
    "git": "A git option had no effect, the commit failed, or the code's repository could not be read.",
    "git-failed": "`git status` fails in the memory folder, so memory was only copied.",
    "gone": "A note that would be put back has been deleted since, and stays so.",
    "kept-edit": "Text that was typed on a page is now below its generated part.",
    "link": "A link that vaultdream wrote leads nowhere, or to the wrong place.",
    "mended": "Lost cycles were put back in the record from the journal.",
    "missing-entry": "A log page lacks an entry that the record has.",
    "missing-reflection": "A reflection that the record has is not on its page.",
    "missing-target": "The index points to a note that does not exist.",
    "model": "The entailment model could not be used, so the sync went on without it.",
    "moved": "A project's repository or memory folder is no longer where it was.",
    "moved-page": "A page was moved out of the project's folder.",
    "name-taken": "A new project got another name, because its own is taken.",
    "no-repository": "No git repository was found, so `stale` checked memory only against itself.",
    "not-forgotten": "Text like that which `forget` erased stays in another place.",
    "not-owner": "The project belongs to another machine or folder.",
    "nothing": "The command had nothing to do.",
    "other-machine": "Something waits for another machine, or a change from there cannot be made here yet.",
    "over-budget": "`MEMORY.md` is too long for the agent to load whole.",
    "private": "The vault has earlier text of something that is private now.",
    "read-only": "Some notes are read-only, so they are not pruned.",
    "record": "The record is incomplete or was altered.",
    "redacted": "A note that was rebuilt has marks where its secrets and private text were.",
    "reflections": "Reflections were erased with the text that they were made from.",
    "resumed": "A cycle that had been cut short is finished now.",
    "rules-behind-a-list": "The index has no room for all its rules, so it points to a list of the oldest.",
    "secret": "Finished work holds a secret, so it stays in memory.",
    "shared": "Some notes are behind a link or in another vault, so they are only copied.",
    "skipped": "A file in the memory folder was left alone.",
    "unaccounted": "A cycle took text out of a note, and no entry has it.",
    "unavailable": "A page could not be read, and was left alone.",
    "undated": "A note has a relative date, and nothing says when it was written.",
    "unknown-path": "Claude Code no longer has the path of the project that a memory folder belongs to.",
    "unknown-project": "The settings have a table for a project that is not known.",
    "unmatched": "A pattern in the settings matches no note.",
    "unreachable": "Notes got no pointer, because the index is pinned or private.",
    "unsafe": "A change failed the safety check, so its note was left alone. Please report it.",
    "untrusted": "Only a repository that you have not trusted names this memory folder.",
    "vanished-rule": "A note with your rules has vanished from memory.",
}


class Output(BaseModel):
    """A field with a default is left out of the JSON unless it is given."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_unset=True)


class Notice(Output):
    """Something that you should know."""

    kind: str = Field(description="One of the [notice kinds](#notice-kinds).")
    path: str = Field(description="The note, page or folder that it is about. It may be empty.")
    text: str = Field(description="The rest of a sentence that begins with the path.")

    @classmethod
    def list_of(cls, notices: Iterable[model.Notice]) -> list["Notice"]:
        return [cls(kind=notice.kind, path=notice.path, text=notice.text) for notice in notices]


class Failure(Output):
    """One of several projects failed. The others were still dealt with."""

    project: str
    error: str = Field(description="The cause and the next step.")
