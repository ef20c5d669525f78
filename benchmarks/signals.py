"""How many of the signals found in prompts are real, and how many of the real ones are found.

python benchmarks/signals.py [--mistakes]

Each file in benchmarks/signals/ is a set of model-labelled prompts, scored apart and together.
"""

import json
import sys
from pathlib import Path

from vaultdream.agents.transcripts import authorship
from vaultdream.prompts import signals


def score(name, cases):
    hits = sum(real and found for _, real, found in cases)
    real, found = (sum(case[column] for case in cases) for column in (1, 2))
    print(
        f"{name:<14} {len(cases):>4} prompts   precision {hits}/{found} = {hits / max(found, 1):.1%}"
        f"   recall {hits}/{real} = {hits / max(real, 1):.1%}"
    )


def has_signal(prompt):
    typed = authorship.typed_text({"type": "user", "message": {"content": prompt}})
    return bool(typed and signals.find(typed.text))


def main():
    together = []
    for path in sorted(Path(__file__).with_suffix("").glob("*.jsonl")):
        rows = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]
        cases = [(row["prompt"], row["signal"], has_signal(row["prompt"])) for row in rows]
        score(path.stem, cases)
        together += cases
        for prompt, real, found in cases if "--mistakes" in sys.argv else ():
            if real != found:
                print(f"    {'missed' if real else 'false '} {prompt[:300]!r}")
    score("together", together)


if __name__ == "__main__":
    main()
