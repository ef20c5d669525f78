"""The embedding model, by which search finds "charged twice" in a story that says "duplicate payment"."""

from collections.abc import Sequence
from typing import Any

from vaultdream.language.words import sentences
from vaultdream.semantic import onnx_files
from vaultdream.semantic.downloads import SEARCH

MAX_TOKENS, MAX_SENTENCES = 256, 12
TYPICAL = 0.75  # How much of the project's mean is taken from a question.
RELATED = 0.25  # Texts on different subjects are seldom this near.


class Embedder:
    def __init__(self, folder: str) -> None:
        self.name = folder or SEARCH.name
        with onnx_files.explained(SEARCH, "search goes by words alone"):
            self._model = onnx_files.Model(onnx_files.Source(SEARCH, folder), MAX_TOKENS)
            self._vector("Try it once, since a wrong model fails only when it runs.")

    def vectors(self, text: str) -> bytes:
        """One for the whole text, then one for each sentence: people often remember a single detail."""
        return b"".join(self._vector(each).tobytes() for each in (text, *sentences(text)[:MAX_SENTENCES]))

    def knows(self, word: str) -> bool:
        """A word that the tokenizer spells out, be it a name or nonsense, is near to anything else spelled out."""
        return len(self._model.encode(word).ids) == len(self._model.encode("").ids) + 1

    def nearness(self, question: str, texts: Sequence[bytes]) -> list[tuple[float, bool]]:
        """For each text, how near it is to the question, and whether it is on that subject at all.

        What all texts of a project share says nothing of which is meant, so one loses by being more typical than the
        rest. The mean stays as it was, and with it the scale on which projects are compared.
        """
        import numpy

        if not texts:
            return []
        asked = self._vector(question)
        vectors = [numpy.frombuffer(each, "<f4").reshape(-1, len(asked)) for each in texts]
        typical = numpy.mean([each[0] for each in vectors], axis=0)
        near, apart = (_nearest(vectors, each) for each in (asked, asked - TYPICAL * typical))
        return list(zip((apart - apart.mean() + near.mean()).tolist(), (near >= RELATED).tolist(), strict=True))

    def _vector(self, text: str) -> Any:
        mean = self._model.run(self._model.encode(text[: 20 * MAX_TOKENS].encode(errors="replace").decode())).mean(
            axis=0
        )
        return (mean / (mean @ mean) ** 0.5).astype("<f4")


def _nearest(texts: Sequence[Any], asked: Any) -> Any:
    """Half by the whole text, and half by its nearest part."""
    import numpy

    return numpy.array([(near[0] + near.max()) / 2 for near in (each @ asked for each in texts)])
