"""Load an ONNX model from a folder of the user's, or else from its publisher at a fixed revision."""

from collections.abc import Callable, Iterator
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


def load(source: Source) -> tuple[Any, Callable[[Any], Any]]:
    """The tokenizer, and a function from one of its encodings to the model's first output."""
    import onnxruntime
    from tokenizers import Tokenizer

    session = onnxruntime.InferenceSession(str(source.file("onnx/model.onnx")))
    tokenizer = Tokenizer.from_file(str(source.file("tokenizer.json")))
    tokenizer.no_padding()
    wanted = [each.name for each in session.get_inputs()]

    def run(tokens: Any) -> Any:
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        return session.run(None, {name: [given[name]] for name in wanted})[0][0]

    return tokenizer, run


@contextmanager
def explained(consequence: str, setting: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # These libraries have no common error type.
        cause = " ".join(str(error).split())[:120]
        raise VaultdreamError(
            f"could not be loaded ({cause}), so {consequence}. Put its files in a folder and set {setting}"
        ) from None
