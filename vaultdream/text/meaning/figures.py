"""The figures that tell of work done: commits, pull requests, test counts and measurements.

Each pattern starts with a set of characters and only then looks behind, which makes a search several times quicker.
"""

from vaultdream.text.patterns import lazily

DIGIT = lazily(r"\d")
HASH = lazily(r"(?<![\w/#.-])(?=[a-f]{0,39}\d)(?=\d{0,39}[a-f])(?:[0-9a-f]{7,12}|[0-9a-f]{40})(?![\w-])")
PART_OF_A_HASH = lazily(r"\d(?:[a-f]|(?<=[a-f]\d))")
PULL_REQUEST = lazily(r"[PpMm(](?:(?<!\w\w)(?i:(?<=p)(?:rs?|ull request)|(?<=m)r) ?\(?[#!]?\d|(?<=\()#\d++\))")
TEST_COUNT = lazily(
    # "2 test accounts" counts accounts.
    r"\d(?:(?<!\w\d)\d{0,5}+(?i:"
    r"\+? (?:[\w-]{1,20}+ ){0,3}(?:tests|commits|test(?! (?!file|case|suite|pass|fail|\w+ed\b)[a-z]))\b"
    r"|/\d{1,6}+ (?:tests?|pass|green)| (?:passed|passing|failed|skipped|files changed)\b"
    r")|(?<=\+\d)\d{0,5}+ ?/ ?[-−]\d)"
)
VERDICT = lazily(r"\b(?:PASS(?:ED)?|GREEN|(?:CI|suite|all|tests?|jobs?)\b[^.;]{0,60}?\b(?:green|success))\b(?!\")")
MEASURED = lazily(r"\d(?<![\w.]\d)\d*+(?:\.\d++(?!\.\d)| ?%| ?[×x](?!\w)|/\d| ?→ ?\d)")
SERIES = lazily(r"\d(?<![\w.-]\d)[\w.-]{0,30}+(?:, \d[\w.-]{0,30}+){2,}+")  # Versions or ports, and no measurements.
FULL_DATE = lazily(r"20(?<!\w20)\d\d-\d\d-\d\d\b")


def has_a_hash(text: str) -> bool:
    return bool(PART_OF_A_HASH.search(text) and HASH.search(text))


def has_test_results(text: str) -> bool:
    may_have_verdict = "PASS" in text or "GREEN" in text or "green" in text or "success" in text
    return bool(TEST_COUNT.search(text) or (may_have_verdict and VERDICT.search(text)))


def has_measurements(text: str) -> bool:
    return len(MEASURED.findall(SERIES.sub("", text) if ", " in text else text)) > 1


def tell_of_work(text: str) -> bool:
    return bool(
        DIGIT.search(text)
        and (FULL_DATE.search(text) or has_a_hash(text) or has_test_results(text) or PULL_REQUEST.search(text))
    )
