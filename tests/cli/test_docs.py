"""The docs are current, their links lead somewhere, and their examples run."""

import re
import runpy
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from vaultdream import settings
from vaultdream.assets import bundled
from vaultdream.cli import main
from vaultdream.model import Settings

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}
# These run until they are stopped, or would start a service. Their options are checked all the same.
NOT_RUN = re.compile(r"vaultdream (?:watch|mcp|connect (?!.*--dry-run).*service)")
# These name an id, a folder or a file that only the reader has, and fail for that reason alone.
OF_THE_READER = re.compile(r"vd-\w+|\b[bp]-[\w…]+|\bc[0-9a-f]{7}\b|~/|\./memory|\bID\b")


def read(name):
    return PAGES[name].read_text(encoding="utf-8")


def fenced(name, *languages):
    return [text for language, text in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", read(name)) if language in languages]


def commands(name):
    lines = [line for text in fenced(name, "sh", "console", "") for line in text.splitlines()]
    lines += re.findall(r"(?m)^\| `(vaultdream [^`]+)` \|", read(name))
    return [
        found[0]
        for line in lines
        if (found := re.search(r"(?<![\w/.@])vaultdream [a-z][^#>|]*", line.removeprefix("$ ")))
        and not line.startswith(("claude", "#"))
    ]


@pytest.fixture
def demo(tmp_path, monkeypatch):
    assert CliRunner().invoke(main, ["demo", "shop"]).exit_code == 0
    monkeypatch.setenv("VAULTDREAM_HOME", str(tmp_path / "shop/state"))
    return tmp_path / "shop"


def test_the_reference_is_current():
    made = runpy.run_path(str(ROOT / "docs/make_reference.py"))["text"]()
    assert read("reference.md") == made, "run `python docs/make_reference.py`"


def test_the_settings_file_lists_every_setting_with_its_default():
    text = (bundled("templates") / settings.FILE).read_text(encoding="utf-8")
    listed = tomllib.loads(re.sub(r"(?m)^# (?=\w+ = )", "", text))
    assert listed == {key: list(value) if value == () else value for key, value in Settings()._asdict().items()}


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_a_file_and_a_heading(name):
    prose = re.sub(r"(?ms)^ *```.*?^ *```|`[^`\n]+`", "", read(name))
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = PAGES[name].parent / target if target else PAGES[name]
        assert path.exists(), target
        titles = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8")) if heading else ()
        assert not heading or heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_the_readme_leads_to_every_page():
    assert [name for name in PAGES if f"(docs/{name})" not in read("README.md")] == ["README.md"]


@pytest.mark.parametrize("name", [name for name in PAGES if commands(name)])
def test_the_commands_run(name, demo):
    Path("answer.json").write_text("{}")
    for line in commands(name):
        arguments = shlex.split(re.sub(r"--project \w+$", "--project shop", line.strip()))[1:] + ["--help"] * bool(
            NOT_RUN.match(line)
        )
        result = CliRunner().invoke(main, arguments, input="", catch_exceptions=False)
        may_fail = OF_THE_READER.search(line) or "No model is set up" in result.output
        assert result.exit_code in ((0, 1) if may_fail else (0,)), f"{line}: {result.output}"


@pytest.mark.parametrize("name", [name for name in PAGES if fenced(name, "toml")])
def test_the_settings_load(name, tmp_path):
    for text in fenced(name, "toml"):
        (tmp_path / settings.FILE).write_text(text, encoding="utf-8")
        project = next(iter(tomllib.loads(text).get("projects", ["shop"])))
        assert settings.load(tmp_path, project) != Settings()


def test_the_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(bundled("sample_vault"), tmp_path / "sample"))
    (example,) = fenced("api.md", "python")
    exec(example, {})


def test_the_readme_shows_what_the_demo_does(demo):
    before, after = fenced("README.md", "markdown")
    assert before in (bundled("sample_vault") / "memory/cron.md").read_text(encoding="utf-8")
    assert after in (demo / "memory/cron.md").read_text(encoding="utf-8")
    lineage = CliRunner().invoke(main, ["lineage", "shipping", "--format", "mermaid"]).stdout
    assert fenced("README.md", "mermaid")[0].strip() in lineage
