"""A page type that is only listed in the registry is published, linked, verified and cleaned like the others."""

import pytest

from vaultdream.markdown import disarm
from vaultdream.vault.page_id import PageId
from vaultdream.vault.pages import registry
from vaultdream.vault.pages.page_type import Content, PageType


class Quotes(PageType):
    """One page with the first sentence of every entry."""

    kind = "quotes"
    folder = "Extras"

    def content(self, page_id):
        quotes = [disarm.inline(entry.passages[0].lines[1]) for entry in self.view.entries]
        return Content({"quotes": quotes}, {"vd_quotes": len(quotes)})

    def render(self, values):
        return (f"Back to {self.view.overview_link}.", *values["quotes"])


@pytest.fixture
def with_quotes(space, monkeypatch):
    monkeypatch.setattr(registry, "PAGE_TYPES", (*registry.PAGE_TYPES, Quotes))
    space.with_cron().run("sync")
    return space


def test_its_page_is_written_and_linked_from_the_overview(with_quotes):
    text = (with_quotes.folder / "Extras/Quotes (shop).md").read_text()
    assert text.startswith('---\nvd_id: "quotes"\nvd_type: "quotes"\nvd_project: "shop"\nvd_quotes: 1\n---\n')
    assert "Nightly invoices stopped" in text
    assert "## More pages\n\n- [[Quotes (shop)]]\n" in with_quotes.page("Overview").read_text()
    with_quotes.run("verify")


def test_links_follow_its_page_when_that_is_renamed(with_quotes):
    page = with_quotes.page("Quotes")
    page.rename(page.with_name("Sayings.md"))
    with_quotes.run("sync")
    assert "- [[Sayings]]\n" in with_quotes.page("Overview").read_text()
    assert not page.exists()


def test_verify_notices_that_its_page_is_gone(with_quotes):
    with_quotes.page("Quotes").unlink()
    assert "links to Quotes (shop), which does not exist" in " ".join(with_quotes.run("verify", code=1).output.split())


def test_forgotten_text_leaves_its_page(with_quotes):
    with_quotes.run("forget", with_quotes.entry_ids()[0], "--yes")
    assert "Nightly invoices" not in with_quotes.page("Quotes").read_text()


def test_no_two_types_have_the_same_kind():
    kinds = [page_type.kind for page_type in registry.PAGE_TYPES]
    assert len(set(kinds)) == len(kinds)


@pytest.mark.parametrize(
    ("text", "kind", "key", "number"),
    [
        ("overview", "overview", "", 1),
        ("log/Before 2026-06-25", "log", "Before 2026-06-25", 1),
        ("a/b/12", "a", "b", 12),
    ],
)
def test_a_page_id_is_a_kind_a_key_and_a_number(text, kind, key, number):
    page_id = PageId.parse(text)
    assert (page_id.kind, page_id.key, page_id.number) == (kind, key, number)
    assert str(PageId.numbered(kind, key, number)) == text
