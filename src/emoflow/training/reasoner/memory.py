"""Check that vLLM's share of a GPU can hold the model and its longest sequence."""

import math
from typing import Any

from emoflow.core.errors import InputError

# vLLM keeps its weights and its cache in 16 bits.
_BYTES_PER_NUMBER = 2


def check_vllm_memory(model: Any, tokens: int, share: float, gpu_bytes: int) -> None:
    """vLLM's own error comes later, and names a setting that a recipe does not have.

    Its working memory is not counted, so a share that passes narrowly may still be too small.
    """
    config = model.config.get_text_config()
    heads = getattr(config, "num_key_value_heads", None) or config.num_attention_heads
    width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    # For each token, each layer stores a key and a value.
    cache = tokens * config.num_hidden_layers * 2 * heads * width
    needed = (model.num_parameters() + cache) * _BYTES_PER_NUMBER
    if needed > share * gpu_bytes:
        least_share = math.ceil(100 * needed / gpu_bytes) / 100
        advice = f"raise it above {least_share}, or " if least_share < 1 else ""
        raise InputError(
            f"vLLM needs more than {needed / 1e9:.1f} GB for the model and {tokens:,} tokens, but"
            f" run.vllm_memory = {share} gives it {share * gpu_bytes / 1e9:.1f} GB;"
            f" {advice}use a larger GPU"
        )
