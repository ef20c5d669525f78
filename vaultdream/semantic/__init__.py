"""The small models of the optional `semantic` extra. They run on this machine."""

from importlib.util import find_spec


def is_installed() -> bool:
    return all(find_spec(name) for name in ("onnxruntime", "tokenizers", "huggingface_hub"))
