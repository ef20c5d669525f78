"""How often the right entry is in the top five, for questions worded from a vague memory.

    python benchmarks/search_quality.py [--misses] [--model FOLDER]

The memory and the questions in `search/` are invented, and written by a model. The ranking was chosen with
`developer.jsonl` and `owner.jsonl` in view. `held_out.jsonl`, one question for each entry, was written after that, with
knowledge of the ranking: do not tune on it. The baselines are `grep -i` on the log: for the whole question, and for any
of its longer words, in file order.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from click.testing import CliRunner

from vaultdream import semantic
from vaultdream.cli import main
from vaultdream.semantic.embeddings import Embedder

DATA = Path(__file__).parent / "search"
TOP = 5


def grep(patterns: list[str], log: Path) -> list[str]:
    """The titles of the entries with a matching line."""
    pages = sorted(map(str, log.rglob("*.md")))
    found = subprocess.run(
        ["grep", "-inHF", *(part for each in patterns for part in ("-e", each)), *pages],
        capture_output=True,
        text=True,
        check=False,
    )
    titles = []
    for path, number in re.findall(r"(?m)^(.*?\.md):(\d+):(?:>|## )", found.stdout):
        titles += [
            line.partition(": ")[2]
            for line in Path(path).read_text().split("\n")[: int(number)]
            if line.startswith("## ")
        ][-1:]
    return list(dict.fromkeys(titles))


def run(root: Path, model: str, show_misses: bool) -> None:
    if semantic.is_installed():
        Embedder(model)  # A search would fall back on words, and be counted under the wrong name.
    shutil.copytree(DATA / "memory", root / "memory")
    (root / "vault/.obsidian").mkdir(parents=True)
    os.environ.update(
        HOME=str(root),
        CLAUDE_CONFIG_DIR=str(root / "claude"),
        VAULTDREAM_HOME=str(root / "state"),
        VAULTDREAM_NOW="2026-12-01T12:00",
    )

    def vaultdream(*args: str) -> dict:
        place = ["--vault", str(root / "vault"), "--memory", str(root / "memory"), "--project", "bench", "--json"]
        return json.loads(CliRunner().invoke(main, [args[0], *place, *args[1:]], catch_exceptions=False).stdout)

    def configure(with_model: bool) -> None:
        (root / "state").mkdir(exist_ok=True)
        settings = f"semantic = {json.dumps(with_model)}\nsearch_model_folder = {json.dumps(model)}\n"
        (root / "state/settings.toml").write_text(settings)

    def search(with_model: bool, question: str) -> list[str]:
        configure(with_model)
        return [hit["title"] for hit in vaultdream("search", "--", question)["results"]]

    configure(with_model=False)
    entries, log = vaultdream("sync")["entries"], root / "vault/Agent Memory/bench/Log"
    review = log.parent / "Review (bench).md"  # Some of the stories are only proposed.
    review.write_text(re.sub(r"- \[ \] (?=\*\*Archive)", "- [x] ", review.read_text()))
    entries += vaultdream("sync")["entries"]
    methods = {
        **({"vaultdream, with extra": partial(search, True)} if semantic.is_installed() else {}),
        "vaultdream, by words": partial(search, False),
        "grep, whole question": lambda question: grep([question], log),
        "grep, any long word": lambda question: grep(re.findall(r"\w{5,}", question) or [question], log),
    }
    for path in sorted(DATA.glob("*.jsonl")):
        every, archived = list(map(json.loads, path.read_text().splitlines())), set(map(bare, grep([""], log)))
        questions = [each for each in every if bare(each["title"]) in archived]
        print(f"{path.name}: {len(questions)} of {len(every)} questions have their story among {len(entries)} entries")
        for name, method in methods.items():
            missed = [
                each for each in questions if bare(each["title"]) not in map(bare, method(each["question"])[:TOP])
            ]
            print(
                f"  {name:22} {len(questions) - len(missed):3} in the top {TOP}: {1 - len(missed) / len(questions):.0%}"
            )
            for each in missed if show_misses and name.startswith("vaultdream") else ():
                print(f"      {each['question']} -> {each['title']}")


def bare(title: str) -> str:
    return re.sub(r"[`\\]", "", title)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--misses", action="store_true", help="list the questions that vaultdream missed")
    parser.add_argument("--model", default="", metavar="FOLDER", help="another embedding model")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run(Path(scratch), given.model and str(Path(given.model).resolve()), given.misses)
