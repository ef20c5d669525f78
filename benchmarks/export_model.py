"""Export a model's published weights to ONNX, as a folder for a setting.

pip install torch transformers onnx onnxscript onnxruntime
python benchmarks/export_model.py FOLDER            # The entailment model, for `model_folder`
python benchmarks/export_model.py FOLDER --search   # A larger embedding model, for `search_model_folder`
"""

import shutil
import sys
from pathlib import Path

import onnxruntime
import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

ENTAILMENT = "cross-encoder/nli-deberta-v3-xsmall", AutoModelForSequenceClassification
SEARCH = "sentence-transformers/all-mpnet-base-v2", AutoModel
INPUTS = ("input_ids", "attention_mask")


class FirstOutput(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=input_ids, attention_mask=attention_mask)[0]


def main(folder: Path, published: str, kind: type) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model = FirstOutput(kind.from_pretrained(published)).eval()
    tokenizer = AutoTokenizer.from_pretrained(published)
    sample = tokenizer("The kiln is fired on Fridays.", "Firing takes place once a week.", return_tensors="pt")
    axes = {name: {0: "batch", 1: "tokens"} for name in INPUTS}
    arguments = tuple(sample[name] for name in INPUTS)
    torch.onnx.export(
        model,
        arguments,
        folder / "model.onnx",
        input_names=list(INPUTS),
        output_names=["output"],
        dynamic_axes=axes,
        dynamo=False,
    )
    for name in ("tokenizer.json", "config.json"):
        shutil.copyfile(hf_hub_download(published, name), folder / name)
    other = tokenizer(
        "Glaze needs a day to dry before it goes in the kiln.", "Glaze dries at once.", return_tensors="pt"
    )
    exported = onnxruntime.InferenceSession(folder / "model.onnx").run(
        None, {name: other[name].numpy() for name in INPUTS}
    )
    difference = abs(model(*(other[name] for name in INPUTS)).detach().numpy() - exported[0]).max()
    print(f"{folder}: largest difference from PyTorch on another pair: {difference:.1e}")
    sys.exit(int(difference > 1e-3))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *(SEARCH if "--search" in sys.argv[2:] else ENTAILMENT))
