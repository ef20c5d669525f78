"""Fit the weights of the story scorer, and say how it does on folders that it was not fitted on.

    python benchmarks/fit_scorer.py FOLDERS LABELS.tsv [FOLDERS LABELS.tsv ...] [--write]

FOLDERS holds one memory folder for each project. LABELS.tsv has the columns folder, file, start, end and label: the
offsets of a sentence in the file's text, and "live" or "story". It needs NumPy.
"""

import argparse
import csv
import json
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from vaultdream.model import File
from vaultdream.notes.note import Note
from vaultdream.passes.stories import scorer

PENALTY = 0.002  # On the square of each weight, against a loss that is averaged over the sentences.
RAREST = 4  # Folders. A feature that fewer of them have would only learn one author's habits.


def examples(folders, labels):
    """For each labelled sentence: its folder, the features of its block, and whether it is story."""
    by_file = defaultdict(list)
    for row in csv.DictReader(labels.read_text(encoding="utf-8").splitlines(), delimiter="\t"):
        by_file[row["folder"], row["file"]].append(row)
    for (folder, path), rows in by_file.items():
        text = (folders / folder / path).read_bytes().decode()
        note = Note(File(path, tuple(text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n"))))
        if note.is_timeless:
            continue  # No story is ever taken from such a note.
        by_line = {at: found for block, found in scorer.features(note) for at in range(block.start, block.body)}
        for row in rows:
            if found := by_line.get(text.count("\n", 0, int(row["start"]))):
                yield folder, found, row["label"] == "story"


def fit(inputs, is_story, importance):
    """Logistic regression by Newton's method."""
    weights, share = np.zeros(inputs.shape[1]), importance / importance.sum()
    for _ in range(12):
        chance = 1 / (1 + np.exp(-inputs @ weights))
        slope = inputs.T @ (share * (chance - is_story)) + PENALTY * weights
        curve = (inputs.T * (share * chance * (1 - chance))) @ inputs + PENALTY * np.eye(len(weights))
        weights -= np.linalg.solve(curve, slope)
    return weights


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the weights that vaultdream ships")
    options = parser.parse_args()
    rows = [row for pair in zip(options.sets[::2], options.sets[1::2], strict=True) for row in examples(*pair)]
    in_folders = Counter(name for _, name in {(folder, name) for folder, found, _ in rows for name in found})
    names = sorted(name for name, folders in in_folders.items() if folders >= RAREST)
    inputs = np.array([[found.get(name, 0.0) for name in names] for _, found, _ in rows])
    folders, is_story = np.array([row[0] for row in rows]), np.array([row[2] for row in rows])
    sizes = Counter(folders)
    importance = np.array([sizes[folder] ** -0.5 for folder in folders])  # Large folders are weighted down.

    unseen = np.zeros(len(rows))
    for folder in sizes:
        rest = folders != folder
        unseen[~rest] = inputs[~rest] @ fit(inputs[rest], is_story[rest], importance[rest])
    print(f"{len(rows)} sentences in {len(sizes)} folders, {len(names)} weights. Each folder left out in turn:")
    for kept in (0.995, 0.99, 0.95):
        threshold = np.quantile(unseen[~is_story], kept)
        print(f"  {kept:.1%} of live text kept: {np.mean(unseen[is_story] > threshold):.0%} of story found")
    if options.write:
        weights = dict(zip(names, fit(inputs, is_story, importance).round(2).tolist(), strict=True))
        Path(scorer.__file__).with_name("weights.json").write_text(json.dumps(weights, indent=0) + "\n")


if __name__ == "__main__":
    main()
