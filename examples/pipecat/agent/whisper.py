"""Converts OpenAI's Whisper weights for faster-whisper. CTranslate2's own converter would need PyTorch."""

import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Weights = dict[str, NDArray[Any]]


def convert(fetch: Callable[[str], Path], folder: Path) -> None:
    """Make the folder, whole or not at all, from the model's files, which fetch finds by name."""
    config = json.loads(fetch("config.json").read_bytes())
    generation = json.loads(fetch("generation_config.json").read_bytes())
    tokenizer = Tokenizer.from_file(str(fetch("tokenizer.json")))

    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    set_model(spec, load_file(fetch("model.safetensors")))
    spec.register_vocabulary([tokenizer.id_to_token(i) for i in range(config["vocab_size"])])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8")

    folder.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(dir=folder.parent))
    spec.save(str(draft))
    for file in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(fetch(file), draft / file)
    draft.rename(folder)


def set_model(spec: Any, weights: Weights) -> None:
    set_linear(spec.encoder.conv1, weights, "model.encoder.conv1")
    set_linear(spec.encoder.conv2, weights, "model.encoder.conv2")
    spec.decoder.embeddings.weight = weights["model.decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = spec.decoder.embeddings.weight
    for half, name in ((spec.encoder, "model.encoder"), (spec.decoder, "model.decoder")):
        half.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
        set_norm(half.layer_norm, weights, f"{name}.layer_norm")
        for number, layer in enumerate(half.layer):
            set_layer(layer, weights, f"{name}.layers.{number}")


def set_layer(layer: Any, weights: Weights, name: str) -> None:
    set_attention(layer.self_attention, weights, f"{name}.self_attn", fused=["qkv"])
    if name.startswith("model.decoder"):
        set_attention(layer.attention, weights, f"{name}.encoder_attn", fused=["q", "kv"])
    set_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")
    set_linear(layer.ffn.linear_0, weights, f"{name}.fc1")
    set_linear(layer.ffn.linear_1, weights, f"{name}.fc2")


def set_attention(attention: Any, weights: Weights, name: str, fused: list[str]) -> None:
    set_norm(attention.layer_norm, weights, f"{name}_layer_norm")
    for linear, parts in zip(attention.linear, [*fused, ["out"]], strict=True):
        set_linear(linear, weights, *(f"{name}.{part}_proj" for part in parts))


def set_linear(linear: Any, weights: Weights, *names: str) -> None:
    """Stack the named layers into one. A layer with no bias gets zeros."""
    matrices = [weights[f"{name}.weight"] for name in names]
    zeros = np.zeros(len(matrices[0]), matrices[0].dtype)
    linear.weight = np.concatenate(matrices)
    linear.bias = np.concatenate([weights.get(f"{name}.bias", zeros) for name in names])


def set_norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma = weights[f"{name}.weight"]
    norm.beta = weights[f"{name}.bias"]
