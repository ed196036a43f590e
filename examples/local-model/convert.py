"""Fetches a SmolLM2 model by name and writes it as an unquantised GGUF file.

llama.cpp's own converter knows every architecture, but needs PyTorch. This one
knows only SmolLM2's: a Llama with a byte-level vocabulary.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (lets NumPy read bfloat16)
import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from safetensors import safe_open

Json = dict[str, Any]


def add_shape(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)


def add_vocabulary(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    control = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL for token in tokens])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def pair_rotary_rows(weights: NDArray[Any], heads: int) -> NDArray[Any]:
    """Transformers rotates the two halves of a head together; llama.cpp rotates neighbours."""
    halves = weights.reshape(heads, 2, -1, weights.shape[1])
    return halves.swapaxes(1, 2).reshape(weights.shape)


def add_weights(writer: gguf.GGUFWriter, config: Json, folder: Path) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(folder / "model.safetensors", framework="numpy") as file:
        for name in file.offset_keys():
            weights = file.get_tensor(name)
            if name.endswith("q_proj.weight"):
                weights = pair_rotary_rows(weights, config["num_attention_heads"])
            elif name.endswith("k_proj.weight"):
                weights = pair_rotary_rows(weights, config["num_key_value_heads"])
            renamed = names.get_name(name, try_suffixes=[".weight"])
            if renamed is None:
                raise SystemExit(f"{name} is not a tensor of a Llama model")
            writer.add_tensor(renamed, weights.astype(np.float32 if weights.ndim == 1 else np.float16))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="such as HuggingFaceTB/SmolLM2-1.7B-Instruct")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()

    wanted = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
    folder = Path(snapshot_download(arguments.model, allow_patterns=wanted))
    config = json.loads((folder / "config.json").read_bytes())

    writer = gguf.GGUFWriter(arguments.output, "llama", use_temp_file=True)
    writer.add_name(arguments.model)
    add_shape(writer, config)
    add_vocabulary(writer, folder)
    add_weights(writer, config, folder)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
