"""The optional entailment model, which says whether one statement holds all of another. It runs on this machine."""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.util import find_spec
from math import exp
from pathlib import Path

from vaultdream.errors import VaultdreamError
from vaultdream.model import FORMAT, Question, Settings
from vaultdream.storage import disk
from vaultdream.text.words import digest

MODEL, REVISION = "cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24"
FILES = ("onnx/model.onnx", "tokenizer.json", "config.json")
MAX_TOKENS = 256


def is_installed() -> bool:
    return all(find_spec(name) for name in ("onnxruntime", "tokenizers", "huggingface_hub"))


class Judge:
    """Answers are cached under a hash of the question, so the cache holds no text."""

    def __init__(self, settings: Settings, state: Path) -> None:
        self._folder = os.environ.get("VAULTDREAM_MODEL") or settings.model_folder
        self._cache, self._answers = state / "entailment.json", dict[str, float]()
        self._model: Callable[[Question], float] | None = None
        with suppress(ValueError, KeyError, TypeError):
            stored = json.loads(disk.read(self._cache) or b"")
            self._answers = {key: float(value) for key, value in dict(stored["answers"]).items()}

    def answer(self, questions: Iterable[Question]) -> dict[Question, float]:
        keys = {question: digest(self._folder or MODEL, *question, length=20) for question in questions}
        for question, key in keys.items():
            if key not in self._answers:
                self._model = self._model or _load(self._folder)
                self._answers[key] = round(self._model(question), 4)
        return {question: self._answers[key] for question, key in keys.items()}

    def save(self) -> None:
        if self._model:
            disk.write_private(self._cache, json.dumps({"format": FORMAT, "answers": self._answers}).encode())


def _load(folder: str) -> Callable[[Question], float]:
    try:
        import onnxruntime
        from tokenizers import Tokenizer

        weights, tokens, config = (_file(folder, name) for name in FILES)
        session, tokenizer = onnxruntime.InferenceSession(str(weights)), Tokenizer.from_file(str(tokens))
        entailed = int(json.loads(config.read_bytes())["label2id"]["entailment"])
    except Exception as error:  # These libraries have no common error type.
        cause = " ".join(str(error).split())[:120]
        raise VaultdreamError(
            f"could not be loaded ({cause}), so likely duplicates are only proposed. "
            f"Put {', '.join(FILES)} in a folder and set model_folder"
        ) from None
    tokenizer.no_truncation()
    wanted = {each.name for each in session.get_inputs()}

    def model(question: Question) -> float:
        pair = tokenizer.encode(*question)
        if len(pair.ids) > MAX_TOKENS:
            return 0.0  # Cutting it short could drop the very words that differ.
        given = {"input_ids": pair.ids, "attention_mask": pair.attention_mask, "token_type_ids": pair.type_ids}
        logits = session.run(None, {name: [given[name]] for name in wanted})[0][0].tolist()
        return 1 / sum(exp(logit - logits[entailed]) for logit in logits)

    return model


def _file(folder: str, name: str) -> Path:
    if folder:
        nested, flat = Path(folder, name).expanduser(), Path(folder, Path(name).name).expanduser()
        return nested if nested.exists() else flat
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(MODEL, name, revision=REVISION))
