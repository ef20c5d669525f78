"""The quick way to split a text into words finds what the pattern for a word finds."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from vaultdream.language.words import WORD, nfc, words


@settings(max_examples=200, derandomize=True)
@given(st.text())
@example("Fixed — the `max_retries` «Größe» of 缓存・キャッシュ (İstanbul, ΟΔΟΣ) ✅2½\u00a0x\ud800y")
def test_words_are_the_matches_of_the_pattern_in_any_script(text):
    assert words(text) == WORD.findall(nfc(text).lower())
