"""The figures that tell of work done: commits, pull requests, test counts and measurements."""

import re

DIGIT = re.compile(r"\d")
HASH = re.compile(r"(?<![\w/#.-])(?=[a-f]{0,39}\d)(?=\d{0,39}[a-f])(?:[0-9a-f]{7,12}|[0-9a-f]{40})(?![\w-])")
PULL_REQUEST = re.compile(r"(?i)\b(?:PRs?|MR|pull request) ?\(?[#!]?\d|\(#\d++\)")
TEST_COUNT = re.compile(
    # "2 test accounts" counts accounts.
    r"(?i)\b\d{1,6}+(?:"
    r"\+? (?:[\w-]{1,20}+ ){0,3}(?:tests|commits|test(?! (?!file|case|suite|pass|fail|\w+ed\b)[a-z]))\b"
    r"|/\d{1,6}+ (?:tests?|pass|green)| (?:passed|passing|failed|skipped|files changed)\b"
    r")|(?<=\+)\d{1,6}+ ?/ ?[-−]\d"
)
VERDICT = re.compile(r"\b(?:PASS(?:ED)?|GREEN|(?:CI|suite|all|tests?|jobs?)\b[^.;]{0,60}?\b(?:green|success))\b(?!\")")
MEASURED = re.compile(r"(?<![\w.])\d++(?:\.\d++(?!\.\d)| ?%| ?[×x](?!\w)|/\d| ?→ ?\d)")
SERIES = re.compile(r"(?<![\w.-])\d[\w.-]{0,30}+(?:, \d[\w.-]{0,30}+){2,}+")  # Versions or ports, and no measurements.
FULL_DATE = re.compile(r"\b20\d\d-\d\d-\d\d\b")


def has_a_hash(text: str) -> bool:
    return bool(HASH.search(text))


def has_test_results(text: str) -> bool:
    return bool(TEST_COUNT.search(text) or VERDICT.search(text))


def has_measurements(text: str) -> bool:
    return len(MEASURED.findall(SERIES.sub("", text))) > 1
