"""The published models, and the only code that downloads them. Loading a model never does."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from vaultdream.errors import VaultdreamError
from vaultdream.language.words import shorten

NETWORK, TOKENIZER, CONFIG = "onnx/model.onnx", "tokenizer.json", "config.json"


class Published(NamedTuple):
    purpose: str
    name: str
    revision: str
    files: tuple[str, ...]
    megabytes: int
    setting: str  # The setting that names a folder to read in place of the download.

    def cached(self, file: str) -> Path | None:
        """Return where one of the model's files lies in Hugging Face's cache, without asking the hub."""
        from huggingface_hub import try_to_load_from_cache

        found = try_to_load_from_cache(self.name, file, revision=self.revision)
        return Path(found) if isinstance(found, str) else None

    def is_downloaded(self) -> bool:
        return all(self.cached(file) for file in self.files)

    def download(self, say: Callable[[str], None]) -> None:
        """Fetch the model unless it is there already, and `say` its size before the first request."""
        from huggingface_hub import hf_hub_download

        if self.is_downloaded():
            return
        say(f"Downloading the {self.purpose} model, {self.name}, from Hugging Face: about {self.megabytes} MB.")
        try:
            for file in self.files:
                hf_hub_download(self.name, file, revision=self.revision)
        except Exception as error:  # The hub's client passes on the errors of whichever HTTP library it uses.
            raise VaultdreamError(
                f"{self.name} could not be downloaded ({shorten(' '.join(str(error).split()), 160)}). "
                f"Try again later, or put its files in a folder and set {self.setting}."
            ) from None


SEARCH = Published(
    purpose="search",
    name="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    files=(NETWORK, TOKENIZER),
    megabytes=91,
    setting="search_model_folder",
)
ENTAILMENT = Published(
    purpose="entailment",
    name="cross-encoder/nli-deberta-v3-xsmall",
    revision="a150876415327c80daeff35ca6f68f5ed8cf5c24",
    files=(NETWORK, TOKENIZER, CONFIG),
    megabytes=292,
    setting="model_folder",
)
