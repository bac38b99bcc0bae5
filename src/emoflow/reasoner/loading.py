"""A reasoner on a server, or from a folder."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from emoflow.chat.client import Client
from emoflow.core.analyzer import SpanFinder
from emoflow.extras import require
from emoflow.reasoner.folder import LlmFolder
from emoflow.reasoner.model import Reasoner
from emoflow.reasoner.settings import Settings

# Called last, so that a wrong setting is refused before an encoder is fetched.
Spans = Callable[[], SpanFinder | None]


def connect(
    url: str, llm: str, settings: Settings, key_variable: str | None = None, **more: str
) -> Client:
    from emoflow.chat.server import Server

    # A refused request costs nothing, so it is worth more tries than an unusable answer.
    server = Server(
        url,
        llm,
        timeout_s=settings.timeout,
        retries=2 * settings.retries,
        key_variable=key_variable,
        **more,
    )
    return Client(server, retries=settings.retries, cache=settings.cache)


def served(url: str, llm: str, given: Mapping[str, Any], spans: Spans) -> Reasoner:
    settings = Settings.of(given)
    return Reasoner(llm, llm, connect(url, llm, settings), settings, spans())


def local(path: Path, given: Mapping[str, Any], spans: Spans, *, use_gpu: bool) -> Reasoner:
    """A trained model is asked as it was trained, unless `given` says otherwise."""
    require("llm", f"running {path}", "torch", "transformers")
    folder = LlmFolder.open(path)
    keys = ("style", "modalities", "max_tokens") if folder.manifest else ()
    trained = {key: getattr(folder.manifest, key) for key in keys}
    settings = Settings.of({**trained, **given, "concurrency": 1})

    from emoflow.reasoner.local import LocalLlm

    llm = LocalLlm(path, folder.digest, use_gpu=use_gpu)
    client = Client(llm, retries=settings.retries, cache=settings.cache)
    return Reasoner(folder.title, folder.digest, client, settings, spans())
