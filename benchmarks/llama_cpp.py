"""Answer a batch with a real llama.cpp server and a small model. This shows the protocol, not quality.

    micromamba create -p /tmp/llama -c conda-forge llama.cpp
    pip install gguf huggingface_hub
    python benchmarks/llama_cpp.py --server /tmp/llama/bin/llama-server

It downloads SmolLM2-360M-Instruct (720 MB) and converts it, or takes any model with --gguf FILE. The server listens on
loopback, and vaultdream runs with a scratch home. A small model is often refused, so `reflect` is run until a batch is
committed, and every try is counted.
"""

import argparse
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
NOTES = {
    "MEMORY.md": "- [Ferries](ferries.md) — the booking site\n",
    "ferries.md": """\
## Double bookings — FIXED 2026-03-02
Cabins were sold twice when people paid at the same moment. Traced it to a missing lock on the cabin, and added one.
""",
}


def convert(path: Path) -> None:
    """The publisher's safetensors as an 8-bit GGUF file, with no need of torch."""
    import gguf
    import numpy as np
    from huggingface_hub import hf_hub_download

    config, tokenizer, chat = (
        json.loads(Path(hf_hub_download(MODEL, f"{name}.json")).read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    writer = gguf.GGUFWriter(path, "llama")
    describe(writer, config, tokenizer, chat["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    data = np.memmap(hf_hub_download(MODEL, "model.safetensors"), mode="r")
    start = 8 + int(data[:8].view("<u8")[0])
    for name, about in json.loads(data[8:start].tobytes()).items():
        if name == "__metadata__":
            continue
        assert about["dtype"] == "BF16"
        halves = np.asarray(data[start:][slice(*about["data_offsets"])]).view("<u2")
        weights = (halves.astype("<u4") << 16).view("<f4").reshape(about["shape"])
        if number := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbours, and not halves.
            weights = weights.reshape(number, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, [".weight"]), gguf.quants.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def describe(writer, config, tokenizer, template):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {each["content"] for each in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([3 if token in special else 1 for token in tokens])
    writer.add_token_merges(
        [each if isinstance(each, str) else " ".join(each) for each in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(template)


@contextmanager
def serving(program: str, model: Path, key: str, log: Path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "--model", str(model), "--host", "127.0.0.1", "--port", str(port), "--api-key", key]
    command += ["--threads", "1", "--parallel", "1", "--ctx-size", "4096", "--n-predict", "120", "--temp", "0.6"]
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            while not is_up(port):
                if server.poll() is not None:
                    sys.exit(log.read_text(errors="replace")[-2000:])
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def is_up(port: int) -> bool:
    with suppress(OSError), build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/health", timeout=5):
        return True
    return False


def vaultdream(root: Path, key: str, *arguments: str) -> dict:
    folders = {name: str(root / name) for name in ("HOME", "CLAUDE_CONFIG_DIR", "VAULTDREAM_HOME")}
    where = ["--vault", str(root / "vault"), "--memory", str(root / "memory"), "--project", "ferries", "--json"]
    done = subprocess.run(
        ["vaultdream", *arguments, *where],
        env=folders | {"PATH": os.environ["PATH"], "LLAMA_KEY": key, "VAULTDREAM_NOW": "2026-06-25T12:00"},
        capture_output=True,
        text=True,
    )
    return json.loads(done.stdout) if done.stdout else sys.exit(done.stderr)


def reflect(root: Path, url: str, key: str, runs: int) -> bool:
    for folder in ("vault/.obsidian", "memory", "VAULTDREAM_HOME"):
        (root / folder).mkdir(parents=True)
    for name, text in NOTES.items():
        (root / "memory" / name).write_text(text, encoding="utf-8")
    (root / "VAULTDREAM_HOME/settings.toml").write_text(
        f'runner = "openai"\nrunner_url = "{url}"\nrunner_key_variable = "LLAMA_KEY"\n'
        "runner_seconds = 800\nauto_reflect = false\nsemantic = false\n"
    )
    vaultdream(root, key, "sync")
    tries = 0
    for _ in range(runs):
        report = vaultdream(root, key, "reflect", "--tier", "2", "--batches", "1")
        (batch,) = report["batches"]
        tries += batch["tries"]
        print(f"{batch['tries']} tries, tokens {report['tokens']}. {report['error'] or batch['refused']}", flush=True)
        if batch["ids"]:
            print(f"Committed at try {tries}:")
            (page,) = (root / "vault").rglob("Reflections/*.md")
            print(page.read_text(encoding="utf-8"))
            return True
    print(f"Nothing was committed in {tries} tries.")
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--server", default="llama-server")
    parser.add_argument("--gguf", type=Path, help="a model file; if there is none, the converted one is kept there")
    parser.add_argument("--runs", type=int, default=5, help="how often to run `reflect` at most")
    options, key = parser.parse_args(), secrets.token_hex(16)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        model = options.gguf or root / "model.gguf"
        if not model.exists():
            convert(model)
        with serving(options.server, model, key, root / "server.log") as url:
            sys.exit(0 if reflect(root, url, key, options.runs) else 1)


if __name__ == "__main__":
    main()
