"""The list of page types, and what goes by it: publishing, lineage, and the pages that are mended in place."""

from collections.abc import Iterator, Mapping

from vaultdream.model import Change, Departure, Settings
from vaultdream.notes.record import Record
from vaultdream.vault.folder import Vault
from vaultdream.vault.page import Page
from vaultdream.vault.pages import changes, home, log, month, overview, reflections, review, topic
from vaultdream.vault.pages.derived import Derived
from vaultdream.vault.pages.page_type import PageType, View, Write
from vaultdream.vault.templates import Templates

PAGE_TYPES: tuple[type[PageType], ...] = (
    review.ReviewPage,
    topic.TopicPages,
    log.LogPages,
    month.MonthPages,
    overview.OverviewPage,
    reflections.ReflectionPages,
    home.HomePage,
    changes.ChangesPages,
)


class Publication:
    """What has to be written for the pages of every type to be current. Without `proposals`, Review stays as it is."""

    def __init__(
        self,
        vault: Vault,
        record: Record,
        templates: Templates,
        settings: Settings,
        proposals: Mapping[str, Change] | None,
        departures: Mapping[str, Departure],
    ) -> None:
        view = View(vault, record, templates, settings, proposals, departures, PAGE_TYPES)
        self.linker, self._page_types = view.linker, view.page_types.values()

    def outdated(self) -> Iterator[Derived]:
        """Make the derived pages one by one, so that they are never all in memory."""
        for page_type in self._page_types:
            yield from page_type.outdated()

    def direct_writes(self) -> list[Write]:
        return [write for page_type in self._page_types for write in page_type.direct_writes()]

    def mark_published(self) -> None:
        """Call this only if every page was written."""
        for page_type in self._page_types:
            page_type.mark_published()


def lineage_pages(vault: Vault) -> list[Page]:
    return [page for page_type in PAGE_TYPES if page_type.is_in_lineage for page in vault.of_kind(page_type.kind)]


def written_once_kinds() -> list[str]:
    return [page_type.kind for page_type in PAGE_TYPES if page_type.is_written_once]
