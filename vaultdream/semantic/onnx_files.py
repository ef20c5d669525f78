"""Load an ONNX model from a folder of the user's, or else from what has been downloaded. It never uses the network."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from vaultdream.errors import VaultdreamError
from vaultdream.semantic.downloads import NETWORK, TOKENIZER, Published


class NotDownloaded(Exception):
    """A model has no folder in the settings, and one of its files is not in the cache."""


class Source(NamedTuple):
    published: Published
    folder: str

    def file(self, name: str) -> Path:
        if self.folder:
            nested, flat = (Path(self.folder, place).expanduser() for place in (name, Path(name).name))
            return nested if nested.exists() else flat
        if cached := self.published.cached(name):
            return cached
        raise NotDownloaded


class Model:
    def __init__(self, source: Source, cut_at: int | None = None) -> None:
        network, tokenizer = source.file(NETWORK), source.file(TOKENIZER)
        import onnxruntime

        self._session = onnxruntime.InferenceSession(str(network))
        self._tokenizer = _tokenizer(tokenizer, cut_at)

    def encode(self, text: str | tuple[str, str]) -> Any:
        """As a batch of one, since only batches take a pair in the same way in every version of tokenizers."""
        return self._tokenizer.encode_batch([text])[0]

    def run(self, tokens: Any) -> Any:
        """The model's first output for one encoding."""
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        return self._session.run(None, {each.name: [given[each.name]] for each in self._session.get_inputs()})[0][0]


def _tokenizer(path: Path, cut_at: int | None) -> Any:
    """Padding and truncation are set in the file's own format, which stayed the same when tokenizers 1.0 came."""
    from tokenizers import Tokenizer

    cut = cut_at and {"max_length": cut_at, "strategy": "LongestFirst", "direction": "Right", "stride": 0}
    tokenizer: Any = Tokenizer.from_str(
        json.dumps(json.loads(path.read_bytes()) | {"padding": None, "truncation": cut})
    )
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer


@contextmanager
def explained(model: Published, consequence: str) -> Iterator[None]:
    """Turn a failure to load a model into the rest of a sentence that starts with the model's name."""
    try:
        yield
    except NotDownloaded:
        raise VaultdreamError(
            f"is not on this machine, so {consequence}. `vaultdream download` fetches its {model.megabytes} MB"
        ) from None
    except Exception as error:  # These libraries have no common error type.
        cause = " ".join(str(error).split())[:120]
        raise VaultdreamError(
            f"could not be loaded ({cause}), so {consequence}. Put its files in a folder and set {model.setting}"
        ) from None
