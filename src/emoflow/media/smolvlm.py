"""Run SmolVLM in this process, with the same interface as an LLM on a server."""

import base64
import io
from functools import cached_property
from typing import Any

import torch
import transformers
from PIL import Image

from emoflow.chat.llm import Reply, Request
from emoflow.media import pretrained

NAME = "SmolVLM-256M-Instruct"
_REVISION = "d039ab0d4b9311b617e8ffec1d06c8464364aeb3"


class SmolVlm:
    identity = f"{NAME} {_REVISION}"

    def __init__(self, *, use_gpu: bool) -> None:
        self._use_gpu = use_gpu

    @cached_property
    def _model_and_processor(self) -> Any:
        """Loaded at first use, because most recordings have no video."""
        model_class = transformers.AutoModelForImageTextToText
        return pretrained.load(
            model_class, f"HuggingFaceTB/{NAME}", _REVISION, use_gpu=self._use_gpu
        )

    def complete(self, request: Request) -> Reply:
        model, processor = self._model_and_processor
        parts = request.messages[-1]["content"]
        urls = [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]
        images = [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]
        content = [{"type": "image"} if part["type"] == "image_url" else part for part in parts]
        text = processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        inputs = processor(
            text=text, images=[images], do_image_splitting=False, return_tensors="pt"
        )
        sampling = {"do_sample": True, "temperature": request.temperature}
        with torch.inference_mode(), torch.random.fork_rng():
            torch.manual_seed(request.attempt)
            (token_ids,) = model.generate(
                **inputs.to(model.device),
                max_new_tokens=request.max_tokens,
                **(sampling if request.temperature else {"do_sample": False}),
            )
        answer = token_ids[inputs.input_ids.shape[1] :]
        # The model often writes until the token limit. The reply is not marked as cut off, because
        # keep_valid_sentences drops the unfinished sentence and keeps the rest.
        text = processor.decode(answer, skip_special_tokens=True)
        return Reply(text, False, len(token_ids) - len(answer), len(answer))
