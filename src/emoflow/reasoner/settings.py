"""The settings for an LLM. Each is a keyword of `load` and a flag of `analyze`."""

from collections.abc import Mapping
from typing import Annotated, Any

import msgspec

from emoflow.core.errors import ModelError
from emoflow.reasoner import windows
from emoflow.reasoner.prompt import Modalities, Style


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    style: Style = "appraisal"
    modalities: Modalities = "T+A+V"
    window: Annotated[int, msgspec.Meta(ge=windows.MIN_TURNS)] = windows.DEFAULT_TURNS
    max_tokens: Annotated[int, msgspec.Meta(gt=0)] = 6144
    retries: Annotated[int, msgspec.Meta(ge=0, le=20)] = 2
    concurrency: Annotated[int, msgspec.Meta(gt=0, le=1000)] = 8
    timeout: Annotated[float, msgspec.Meta(gt=0, le=86_400)] = 600
    cache: bool = True
    schema: bool = True

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Settings":
        try:
            return msgspec.convert(given, cls)
        except msgspec.ValidationError as error:
            problem = str(error).replace("$.", "")
            raise ModelError(f"{problem}; docs/llm.md lists the settings") from None
