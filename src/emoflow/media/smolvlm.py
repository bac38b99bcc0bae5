"""SmolVLM in this process, behind the interface of a server."""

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
    def _loaded(self) -> Any:
        """Only once a frame is to be described: most recordings have none."""
        kind = transformers.AutoModelForImageTextToText
        return pretrained.load(kind, f"HuggingFaceTB/{NAME}", _REVISION, use_gpu=self._use_gpu)

    def complete(self, request: Request) -> Reply:
        model, processor = self._loaded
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
            (row,) = model.generate(
                **inputs.to(model.device),
                max_new_tokens=request.max_tokens,
                **(sampling if request.temperature else {"do_sample": False}),
            )
        answer = row[inputs.input_ids.shape[1] :]
        # It often runs on to the limit. The rules drop the sentence that was cut, not the answer.
        text = processor.decode(answer, skip_special_tokens=True)
        return Reply(text, False, len(row) - len(answer), len(answer))
