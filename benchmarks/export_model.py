"""Export the entailment model's published weights to ONNX, as a folder for the `model_folder` setting.

pip install torch transformers onnx onnxscript onnxruntime
python benchmarks/export_model.py FOLDER
"""

import shutil
import sys
from pathlib import Path

import onnxruntime
import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MODEL = "cross-encoder/nli-deberta-v3-xsmall"
INPUTS = ("input_ids", "attention_mask")


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    model = AutoModelForSequenceClassification.from_pretrained(MODEL).eval()
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    sample = tokenizer("The kiln is fired on Fridays.", "Firing takes place once a week.", return_tensors="pt")
    axes = {name: {0: "batch", 1: "tokens"} for name in INPUTS}
    arguments = tuple(sample[name] for name in INPUTS)
    torch.onnx.export(
        model,
        arguments,
        folder / "model.onnx",
        input_names=list(INPUTS),
        output_names=["logits"],
        dynamic_axes=axes,
        dynamo=False,
    )
    for name in ("tokenizer.json", "config.json"):
        shutil.copyfile(hf_hub_download(MODEL, name), folder / name)
    other = tokenizer(
        "Glaze needs a day to dry before it goes in the kiln.", "Glaze dries at once.", return_tensors="pt"
    )
    exported = onnxruntime.InferenceSession(folder / "model.onnx").run(
        None, {name: other[name].numpy() for name in INPUTS}
    )
    difference = abs(model(*(other[name] for name in INPUTS)).logits.detach().numpy() - exported[0]).max()
    print(f"{folder}: largest difference from PyTorch on another pair: {difference:.1e}")
    sys.exit(int(difference > 1e-3))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
