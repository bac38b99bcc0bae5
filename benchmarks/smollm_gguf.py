"""Write a SmolLM2 model as a GGUF file, for llama.cpp. Usage: smollm_gguf.py MODEL OUT.gguf.

It needs `pip install gguf`. conda-forge's llama.cpp package has no converter of its own.
"""

import json
import sys
from pathlib import Path

import gguf
from huggingface_hub import hf_hub_download
from safetensors import safe_open


def read_json(model: str, name: str) -> dict:
    return json.loads(Path(hf_hub_download(model, name)).read_text(encoding="utf-8"))


def add_shape(writer: gguf.GGUFWriter, config: dict) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)


def add_tokenizer(writer: gguf.GGUFWriter, model: str, config: dict) -> None:
    tokenizer = read_json(model, "tokenizer.json")
    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(merges)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(read_json(model, "tokenizer_config.json")["chat_template"])


def add_weights(writer: gguf.GGUFWriter, model: str, config: dict) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    with safe_open(hf_hub_download(model, "model.safetensors"), "pt") as file:
        for name in file.keys():  # noqa: SIM118 (it is not a dict)
            weight = file.get_tensor(name)
            if count := heads.get(name.split(".")[-2]):
                # transformers rotates the two halves of a head, and llama.cpp neighbouring pairs.
                halves = weight.reshape(count, 2, -1, weight.shape[1])
                weight = halves.swapaxes(1, 2).reshape(weight.shape)
            weight = weight.float() if weight.ndim == 1 else weight.half()
            writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), weight.numpy())


def main(model: str, out: str) -> None:
    config, writer = read_json(model, "config.json"), gguf.GGUFWriter(out, "llama")
    add_shape(writer, config)
    add_tokenizer(writer, model, config)
    add_weights(writer, model, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
