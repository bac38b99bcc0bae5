"""The check that an optional part of emoflow is installed."""

from importlib.util import find_spec

from emoflow.core.errors import ModelError

_TRAIN = ("torch", "transformers", "peft", "tomli_w")
_MEDIA = ("av", "PIL", "silero_vad", "sklearn", "swift_f0", "torch", "transformers")
_MODULES = {
    "train": _TRAIN,
    "llm": (*_TRAIN, "trl"),
    "media": _MEDIA,
    "vllm": ("vllm",),
    "ray": ("ray", "pandas"),
    "serve": (
        "fastapi",
        "fastapi_offline",
        "prometheus_client",
        "python_multipart",
        "uvicorn",
        "websockets",
    ),
}


def require(extra: str, job: str, *modules: str) -> None:
    """If the job needs only some modules of the extra, name them in `modules`."""
    if not all(map(find_spec, modules or _MODULES[extra])):
        raise ModelError(
            f'{job} needs the {extra} extra; in the checkout, pip install ".[{extra}]"'
        )
