"""Run a chat model in this process, with transformers."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

import torch
import transformers

from emoflow.chat.llm import Message, Reply, Request, RequestError
from emoflow.core.errors import ModelError, first_line
from emoflow.models.sessions import limit_library_threads


def load_pretrained(name: str | Path, **options: Any) -> tuple[Any, Any]:
    """Load a model and its tokenizer from a folder or the Hub, without running code or pickles."""
    transformers.logging.disable_progress_bar()
    common = {"revision": options.pop("revision", None), "trust_remote_code": False}
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, padding_side="left", **common)
        model = transformers.AutoModelForCausalLM.from_pretrained(
            name, use_safetensors=True, **common, **options
        )
    except Exception as error:  # transformers passes on the errors of many other libraries.
        raise ModelError(
            f"{name} could not be loaded ({first_line(error)});"
            " give a chat model in Hugging Face's format"
        ) from error
    if not tokenizer.chat_template:
        raise ModelError(f"{name} has no chat template; give a chat or instruct model")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return model, tokenizer


def prompt_ids(tokenizer: Any, messages: Sequence[Message]) -> list[int]:
    encoded = tokenizer.apply_chat_template(list(messages), add_generation_prompt=True)
    return list(encoded["input_ids"])


def stop_ids(model: Any, tokenizer: Any) -> set[int]:
    configured = model.generation_config.eos_token_id
    ids = configured if isinstance(configured, list) else [configured]
    return {tokenizer.eos_token_id, *ids} - {None}


def context_length(model: Any) -> int:
    """The most tokens that the model can read. Very large if its configuration has no limit."""
    return getattr(model.config, "max_position_embeddings", None) or 2**20


class LocalLlm:
    def __init__(
        self, name: str | Path, identity: str, *, use_gpu: bool = True, revision: str | None = None
    ) -> None:
        self.identity = identity
        limit_library_threads()
        gpu = torch.accelerator.current_accelerator(check_available=True) if use_gpu else None
        # Most CPUs only emulate bf16.
        dtype = torch.bfloat16 if gpu else torch.float32
        self.precision = "bf16" if gpu else "fp32"
        model, self._tokenizer = load_pretrained(name, dtype=dtype, revision=revision)
        self._model = model.to(gpu or "cpu").eval()
        self._stop_ids = stop_ids(model, self._tokenizer)
        # Drop the model's generation defaults, such as a repetition penalty. Training uses none.
        model.generation_config = transformers.GenerationConfig(
            eos_token_id=sorted(self._stop_ids), pad_token_id=self._tokenizer.pad_token_id
        )
        self._context_length = context_length(model)
        self._lock = threading.Lock()

    def complete(self, request: Request) -> Reply:
        (reply,) = self.complete_batch([request])
        return reply

    def complete_batch(self, requests: Sequence[Request]) -> list[Reply]:
        """Answer several requests in one batch, with the first request's settings.

        Padding can change the choice between two almost equally likely tokens. So an answer may
        depend on the other requests in its batch.
        """
        prompts = [prompt_ids(self._tokenizer, request.messages) for request in requests]
        first, longest = requests[0], max(map(len, prompts))
        if longest >= self._context_length:
            raise RequestError(
                f"the prompt has {longest:,} tokens, but the model's context holds only"
                f" {self._context_length:,}; lower --window"
            )
        batch = self._tokenizer.pad({"input_ids": prompts}, return_tensors="pt")
        sampling = {"do_sample": True, "temperature": first.temperature, "top_k": 0}
        with self._lock, torch.inference_mode(), torch.random.fork_rng():
            torch.manual_seed(first.attempt)
            rows = self._model.generate(
                **batch.to(self._model.device),
                max_new_tokens=min(first.max_tokens, self._context_length - longest),
                use_cache=True,
                **(sampling if first.temperature else {"do_sample": False}),
            )
        return [
            self._reply(row[longest:], len(prompt))
            for row, prompt in zip(rows.tolist(), prompts, strict=True)
        ]

    def _reply(self, ids: list[int], prompt_tokens: int) -> Reply:
        end = next((index for index, id in enumerate(ids) if id in self._stop_ids), None)
        text = self._tokenizer.decode(ids[:end], skip_special_tokens=True)
        return Reply(text, end is None, prompt_tokens, len(ids) if end is None else end + 1)
