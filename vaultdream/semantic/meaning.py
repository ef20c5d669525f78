"""The embedding model, by which search finds "charged twice" in a story that says "duplicate payment"."""

from collections.abc import Sequence
from typing import Any

from vaultdream.semantic import loading
from vaultdream.text.words import sentences

MODEL, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
MAX_TOKENS, MAX_SENTENCES = 256, 12


class Embedder:
    def __init__(self, folder: str) -> None:
        self.name = folder or MODEL
        with loading.explained("search goes by words alone", "search_model_folder"):
            self._model = loading.Model(loading.Source(MODEL, REVISION, folder), MAX_TOKENS)
            self._vector("Try it once, since a wrong model fails only when it runs.")

    def vectors(self, text: str) -> bytes:
        """One for the whole text, then one for each sentence: people often remember a single detail."""
        return b"".join(self._vector(each).tobytes() for each in (text, *sentences(text)[:MAX_SENTENCES]))

    def nearness(self, question: str, texts: Sequence[bytes]) -> list[float]:
        import numpy

        asked = self._vector(question)
        near = (numpy.frombuffer(each, "<f4").reshape(-1, len(asked)) @ asked for each in texts)
        return [float(each[0] + each.max()) / 2 for each in near]

    def _vector(self, text: str) -> Any:
        mean = self._model.run(self._model.encode(text[: 20 * MAX_TOKENS])).mean(axis=0)
        return (mean / (mean @ mean) ** 0.5).astype("<f4")
