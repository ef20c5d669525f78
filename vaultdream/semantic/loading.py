"""Load an ONNX model from a folder of the user's, or else from its publisher at a fixed revision."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from vaultdream.errors import VaultdreamError


class Source(NamedTuple):
    name: str
    revision: str
    folder: str

    def file(self, name: str) -> Path:
        if self.folder:
            nested, flat = (Path(self.folder, each).expanduser() for each in (name, Path(name).name))
            return nested if nested.exists() else flat
        from huggingface_hub import hf_hub_download

        return Path(hf_hub_download(self.name, name, revision=self.revision))


class Model:
    def __init__(self, source: Source, cut_at: int | None = None) -> None:
        import onnxruntime

        self._session = onnxruntime.InferenceSession(str(source.file("onnx/model.onnx")))
        self._tokenizer = _tokenizer(source.file("tokenizer.json"), cut_at)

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
def explained(consequence: str, setting: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # These libraries have no common error type.
        cause = " ".join(str(error).split())[:120]
        raise VaultdreamError(
            f"could not be loaded ({cause}), so {consequence}. Put its files in a folder and set {setting}"
        ) from None
