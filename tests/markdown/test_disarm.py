"""Archived text reads as it did, and nothing in it acts."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from vaultdream.language.words import words
from vaultdream.markdown import disarm
from vaultdream.markdown.disarm import JOINER

PIECES = [
    "[[a]]",
    "![[a]]",
    "#tag ",
    "- [ ] ",
    "<b>",
    "<!--",
    "<%",
    "`",
    "```",
    "~~~",
    "\n",
    "\n\n",
    "    ",
    "\t",
    "$$",
    "%%",
    "|",
    "\n|-|\n",
    "# ",
    "> ",
    "1. ",
    "word ",
    "\\",
    "[x](y.md)",
    "![x](https://example.org/x)",
    "=",
    "[r]: /u",
    "\r",
]


@pytest.mark.parametrize(
    ("source", "safe"),
    [
        ("Plain **prose**, `[[code]] #x`, PR #212 and C#.", None),
        ("A [site](https://example.org/a_b#c) and https://example.org/#x&y.", None),
        ("if [[ -f x ]]; see ![[a]]", r"if \[\[ -f x ]]; see !\[\[a]]"),
        ("#include and #12-fix", r"\#include and \#12-fix"),
        ("- [ ] task ^block", r"- \[ ] task \^block"),
        ("![logo](https://example.org/x.png)", r"\![logo](https://example.org/x.png)"),
        ("[open](obsidian://new?file=x)", r"\[open](obsidian\://new?file=x)"),
        ("List<String> &lt; $5 and $6 %%hidden%%", r"List\<String> \&lt; \$5 and \$6 \%\%hidden\%\%"),
        ('"https://example.org"><b>', r'"https\://example.org">\<b>'),
        ("> [!danger] x", r"> \[!danger] x"),
        ("`<% tp.x %>` `= this.x` key:: v", f"`<{JOINER}% tp.x %>` `{JOINER}= this.x` key:\\: v"),
        ("```dataviewjs\n$= x\n```", f"```text\n{JOINER}$= x\n```"),
        ("```python\nx[[1]] # y", "```python\nx[[1]] # y\n```"),
        ("a `b\nc` [[d]]", "a `b\nc` \\[\\[d]]"),
    ],
)
def test_disarming(source, safe):
    assert "\n".join(disarm.disarm(tuple(source.split("\n")))) == (safe or source)


def test_a_link_in_a_table_keeps_its_cell():
    lines = disarm.disarm(("| a |", "|---|", "| [[b]] |"), lambda link: "b (shop)")

    assert lines[2] == r"| [[b (shop)\|b]] |"


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=14).map("".join))
def test_any_text_keeps_its_words_and_stays_inside_its_callout(source):
    quoted = disarm.quoted(tuple(source.split("\n")))
    page = "> [!quote] Title\n" + "".join(f"> {line}\n" for line in quoted) + "\n^id\n"

    tokens = MarkdownIt("commonmark").enable("table").disable("text_join").parse(page)
    inline = [child for token in tokens for child in token.children or ()]

    assert tokens[-2].content == "^id" and tokens[-2].level == 1 and "<%" not in page
    assert not {token.type for token in (*tokens, *inline)} & {"html_block", "html_inline", "image"}
    assert not [
        child
        for child in inline
        if child.type == "text" and any(mark in child.content for mark in ("[[", " #tag", "$", "%%", "[ ]"))
    ]
    assert set(words(source)) <= set(words(page)) or "```" in source or "~~~" in source
