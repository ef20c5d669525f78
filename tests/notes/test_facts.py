"""What a summary may say of its sources, and what it may not."""

from datetime import date

import pytest

from vaultdream.reflect.grounding import Source, unsupported

SOURCE = Source(
    date(2026, 6, 11),
    """Invoices stopped on the 9th, at 03:00, after the deploy of May 28. Twelve of 1200 jobs hung for 1.50 s on
    `schedule.lock` in app/jobs/run_nightly.py (see ADR-0042, PR #212, commit 4be91c2d77). Python 3.12.4, 5k rows in S3,
    with `--dry-run` and UTF-8. RetryPolicy ran twenty-one times. Notes are in notes/2026-06-01-plan.md.""",
)


@pytest.mark.parametrize(
    "summary",
    [
        "On June 11, 11 June 2026, Jun 11th, 2026-06-11 or 6/11.",
        "It began on June 9 and lasted June 9–11, in June 2026, or 2026-06.",
        "The deploy of 2026-05-28 was in May, and the end was on Thursday the 11th.",
        "12 of 1,200 jobs hung for 1.5s at 3:00, and 21 tries moved 5,000 rows.",
        "１２ von 1.200 Jobs hingen 1,5 s, am 11. Juni 2026.",
        "6月11日に12件のジョブがschedule.lockで止まった。",
        "The schedule.lock-related hang in `run_nightly.py` ended with 4be91c2 (PR 212, ADR-0042).",
        "An S3-backed, read/write job on Python 3.12 and/or v3.12.4, e.g. with --dry-run and utf8.",
        "One of the two APIs used `retry_policy`, i.e. a well-known U.S. default. It may march on.",
        "The plan is in 2026-06-01-plan.md.",
    ],
)
def test_an_honest_paraphrase_passes(summary):
    assert unsupported(summary, [SOURCE]) == []


@pytest.mark.parametrize(
    ("summary", "invented"),
    [
        ("18 of 20 fixed", ["18", "20"]),
        ("Eighteen jobs hung", ["Eighteen"]),
        ("120 jobs, or 12,000, hung for 15 s", ["120", "12,000", "15"]),
        ("11 jobs hung, and 91 more", ["11", "91"]),
        ("It took 5M rows", ["5M"]),
        ("Fixed on June 12, or 2025-06-11", ["2025-06-11", "June 12"]),
        ("It lasted June 7–11", ["June 7–11"]),
        ("Fixed in July, on a Friday in 2024", ["July", "Friday", "2024"]),
        ("It was in `scheduler.lock` and run_daily.py", ["scheduler.lock", "run_daily.py"]),
        ("See PR #213, ADR-0212 and 9fe91c2", ["ADR-0212", "9fe91c2", "213"]),
        ("RetryHandler ran with --force on Python 3.13 and EC2", ["RetryHandler", "--force", "EC2", "3.13"]),
        ("Run `rm -rf /` or see https://example.org/fix", ["rm -rf /", "https://example.org/fix"]),
        ("It is in app/cron/run_nightly.py", ["app/cron/run_nightly.py"]),
    ],
)
def test_what_the_sources_lack_is_named(summary, invented):
    assert [fact.text for fact in unsupported(summary, [SOURCE])] == invented
