"""Secrets and private text never reach the vault, the state or a report. All values here are made up."""

import pytest
from workspace import CRON, kinds, note, tree

from vaultdream.notes import secrets

BODY = "Q7mZ2kV9xL4pR8nT1wY6bC3dF5gH0jK2aS9eU"
KEY = f"-----BEGIN OPENSSH PRIVATE KEY-----\n{BODY}AAAA\n{BODY}BBBB==\n-----END OPENSSH PRIVATE KEY-----"
SECRETS = [
    *[
        (prefix + BODY, BODY)
        for prefix in (
            "ghp_",
            "github_pat_",
            "sk-ant-api03-",
            "sk-",
            "sk_live_",
            "xoxb-1234-",
            "glpat-",
            "AIza",
            "hf_",
            "npm_",
        )
    ],
    ("AKIA" + "Q7MZ2KV9XL4PR8NT", "Q7MZ2KV9"),
    (f"eyJhbGciOiJIUzI1.eyJzdWIiOiIxMjM0.{BODY}", BODY),
    (f"Authorization: Bearer {BODY}", BODY),
    (KEY, BODY),
    (KEY.rpartition("\n")[0], BODY),
    ("postgres://shop:fern@home7@db.internal/shop", "home7"),
    ("STRIPE_WEBHOOK_SECRET=plainword", "plainword"),
    ('export DB_PASSWORD="two words"', "words"),
    (f'"api_key": "{BODY}"', BODY),
    ("**Password:** `marigold`", "marigold"),
    ("The password is marigold.", "marigold"),
    ("The staging password for the admin user is Marigold-77, changed monthly.", "Marigold"),
    ("Das Passwort lautet Ringelblume7", "Ringelblume"),
    ("The password is\n  Marigold7 on the replica.", "Marigold"),
    ("The password was changed to Marigold7 last week.", "Marigold"),
    ("postgres://shop:fern@ho/me7@db/shop", "me7"),
    ("SESSION_SECRET=$Marigold7!", "Marigold"),
    ("mysql -u root -pMarigold7 shop", "Marigold"),
    ("| user | password |\n|---|---|\n| qa | Marigold7 |", "Marigold"),
    ("Log in as admin / Marigold7!", "Marigold"),
    ("mysql --password=marigold shop", "marigold"),
]
HARMLESS = [
    "- **Job 7 (PASS 2026-03-22, branch `job/7`):** added `Pump21x0` and its tests.",
    "Fixed in 4be91c2d07a3f5e8b6c1d9042a7e3f5b8c6d1e90 and 4be91c2.",
    "originSessionId: 8c3462ff-d4fd-4094-b532-e213e55887db",
    "The password is stored as a salted hash.",
    "The password is wrong.",
    "Set API_TOKEN=$TOKEN or DB_PASSWORD=<your password>.",
    "token: str",
    "max_tokens: 4096, and the token is refreshed hourly",
    "Use `password = os.environ['DB_PASSWORD']`.",
    "The secret is `STRIPE_SECRET_KEY`, in the key vault.",
    "See https://example.org:8080/a@b and the task-runner-configuration-for-nightly-builds note.",
    "Wrap it in `<private>` tags.",
]


@pytest.mark.parametrize(("line", "value"), SECRETS)
def test_a_secret_is_redacted_and_the_lines_keep_their_places(line, value):
    lines = ("Before.", *line.split("\n"), "", "After.")

    shown = secrets.redact(lines)

    assert value not in "".join(shown) and secrets.REDACTED in "".join(shown)
    assert (len(shown), shown[0], shown[-1]) == (len(lines), "Before.", "After.")
    assert secrets.redact(shown) == shown


@pytest.mark.parametrize("line", HARMLESS)
def test_this_is_no_secret(line):
    assert secrets.redact((line,)) == (line,)


def test_a_passage_with_a_secret_stays_and_is_reported(space):
    body = CRON.replace("Shipped", f"The token was ghp_{BODY}. Shipped") + f"\n```\n{KEY}\n```\n"
    space.with_cron().write({"cron.md": body, f"key ghp_{BODY}.md": "A note named after a token.\n"})

    said = space.run("sync", "--dry-run").output + space.run("sync").output + space.run("sync", "--json").output

    assert space.read("cron.md") == body and "line 1 stays, because it holds a secret" in said
    assert "The token was ⟨redacted⟩." in space.page("cron").read_text()
    (space.memory / "cron.md").unlink()
    said += space.run("sync").output + space.run("diff").output
    assert "lock file" in space.log() and BODY not in said + space.everything_but_memory()


@pytest.mark.parametrize(
    ("files", "settings"),
    [
        ({"mine.md": note("Zebra\n" + CRON, private="true", description="Zebra")}, ""),
        ({"mine.md": "---\nmetadata:\n  private: true\n---\nZebra\n" + CRON}, ""),
        ({"diary/mine.md": "Zebra\n" + CRON}, 'private = ["diary/*"]'),
        ({"mine.md": "Open <private>Zebra</private> open.\n\n<PRIVATE>\n" + CRON.replace("queue", "Zebra")}, ""),
        ({"staging-credentials.md": "admin / Zebra\n" + CRON}, ""),
        ({"access.md": note("admin / Zebra\n" + CRON, description="API keys for the carriers")}, ""),
    ],
)
def test_private_text_is_never_copied_or_pruned(space, files, settings):
    space.write({"MEMORY.md": "# Notes\n", **files}).configure(settings)

    said = space.run("sync", "--dry-run").output + space.run("sync").output

    (name,) = files
    assert space.read(name) == files[name] and name in space.read("MEMORY.md")
    (space.memory / name).unlink()
    space.sync()
    assert "Zebra" not in said + space.everything_but_memory()


def test_a_note_of_credentials_is_listed_and_private_until_allowed(space):
    space.with_cron().write({"logins.md": "The shed code is in the drawer.\n"})
    assert kinds(space.sync("--dry-run")) == ["credentials"]

    space.configure('not_private = ["logins.md"]')

    assert not space.sync()["notices"] and "drawer" in space.page("logins").read_text()


@pytest.mark.parametrize(
    "name",
    [
        "feedback_no_secrets_in_memory",
        "secret-rotation-retro",
        "password reset flow",
        "Never print credentials",
        "token budget",
    ],
)
def test_a_note_about_credentials_is_not_one_of_them(name):
    assert not secrets.holds_credentials(name)


@pytest.mark.posix("file modes")
def test_the_state_is_private_to_the_user(space):
    space.with_cron().sync()

    assert space.state.stat().st_mode & 0o077 == 0 and tree(space.state)


def test_a_dotted_or_dotless_i_hides_no_secret():
    assert all("hunter2X9" not in secrets.redact((f"{name}: hunter2X9",))[0] for name in ("APİ KEY", "apı key"))


@pytest.mark.parametrize("key", ["description", "name"])
def test_a_finished_note_is_not_named_by_the_secret_in_its_frontmatter(space, key):
    told = (
        "Traced the slow cart to a stale cache and cleared it in PR #7. Restarted the workers and checked the totals.\n"
    )
    head = f"---\n{key}: Slow cart <private>at Marigold</private>\ntype: project\n---\n\n## Shipped\n"
    space.write({"MEMORY.md": "- [Cart](retro-cart.md)\n", "retro-cart.md": head + told}).sync()
    assert space.entry_ids() and space.read("retro-cart.md").count("Marigold") == 1
    assert not [path for path, data in tree(space.vault).items() if b"Marigold" in data]


@pytest.mark.parametrize("secret", ["<private>Marigold</private>", f"ghp_Marigold{BODY}"])
def test_text_that_leaves_the_index_is_not_named_after_a_secret_in_its_heading(space, secret):
    facts = "".join(f"- Pump {number} has a valve of {number + 7} mm.\n" for number in range(230))
    space.write({"MEMORY.md": f"# Memory\n\n## Pumps at {secret}\n\n{facts}\n## Site\n\nIt is wet.\n"}).sync()
    assert len(space.read("MEMORY.md").splitlines()) < 200
    assert str(tree(space.memory)).lower().count("marigold") == 1
    assert "marigold" not in str(tree(space.vault)).lower()
