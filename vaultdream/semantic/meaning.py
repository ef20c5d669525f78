"""The embedding model, by which search finds "charged twice" in a story that says "duplicate payment"."""

from collections.abc import Sequence

from vaultdream.semantic import loading

MODEL, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
MAX_TOKENS = 256


class Embedder:
    def __init__(self, folder: str) -> None:
        self.name = folder or MODEL
        with loading.explained("search goes by words alone", "search_model_folder"):
            self._tokenizer, self._run = loading.load(loading.Source(MODEL, REVISION, folder))
            self._tokenizer.enable_truncation(MAX_TOKENS)
            self.vector("Try it once, since a wrong model fails only when it runs.")

    def vector(self, text: str) -> bytes:
        mean = self._run(self._tokenizer.encode(text[: 20 * MAX_TOKENS])).mean(axis=0)
        return bytes((mean / (mean @ mean) ** 0.5).astype("<f4").tobytes())

    def nearness(self, text: str, vectors: Sequence[bytes]) -> list[float]:
        import numpy

        own = numpy.frombuffer(self.vector(text), "<f4")
        return [float(own @ numpy.frombuffer(each, "<f4")) for each in vectors]
