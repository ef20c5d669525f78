"""The entailment model, which says whether one statement holds all of another."""

import json
import os
from collections.abc import Callable, Iterable
from math import exp
from pathlib import Path

from vaultdream.language.words import digest
from vaultdream.model import Question, Settings
from vaultdream.semantic import onnx_files
from vaultdream.semantic.downloads import CONFIG, ENTAILMENT
from vaultdream.storage import json_files
from vaultdream.storage.json_files import Stored

MAX_TOKENS = 256


class Judge:
    """Answers are cached under a hash of the question, so the cache holds no text."""

    def __init__(self, settings: Settings, state: Path) -> None:
        self._folder = os.environ.get("VAULTDREAM_MODEL") or settings.model_folder
        self._cache = state / "entailment.json"
        self._answers = json_files.load(self._cache, _answers) or {}
        self._model: Callable[[Question], float] | None = None

    def answer(self, questions: Iterable[Question]) -> dict[Question, float]:
        keys = {question: digest(self._folder or ENTAILMENT.name, *question, length=20) for question in questions}
        for question, key in keys.items():
            if key not in self._answers:
                self._model = self._model or _load(self._folder)
                self._answers[key] = round(self._model(question), 4)
        return {question: self._answers[key] for question, key in keys.items()}

    def save(self) -> None:
        if self._model:
            json_files.save(self._cache, {"answers": self._answers})


def _answers(stored: Stored) -> dict[str, float]:
    return {key: float(value) for key, value in stored["answers"].items()}


def _load(folder: str) -> Callable[[Question], float]:
    source = onnx_files.Source(ENTAILMENT, folder)
    with onnx_files.explained(ENTAILMENT, "likely duplicates are only proposed"):
        loaded = onnx_files.Model(source)
        entailed = int(json.loads(source.file(CONFIG).read_bytes())["label2id"]["entailment"])

    def model(question: Question) -> float:
        pair = loaded.encode(question)
        if len(pair.ids) > MAX_TOKENS:
            return 0.0  # Cutting it short could drop the very words that differ.
        logits = loaded.run(pair).tolist()
        return 1 / sum(exp(logit - logits[entailed]) for logit in logits)

    return model
