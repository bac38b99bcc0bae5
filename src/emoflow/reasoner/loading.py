"""The reasoner family's entry in the table of families: an LLM on a server or in a folder."""

from dataclasses import replace
from pathlib import Path

import msgspec

from emoflow.chat.client import Client
from emoflow.core.analyzer import SpanFinder
from emoflow.extras import require
from emoflow.models.families import LoadOptions
from emoflow.models.manifest import find_folder
from emoflow.reasoner.folder import LlmFolder
from emoflow.reasoner.model import Reasoner
from emoflow.reasoner.settings import Settings


def load(model: str | Path, options: LoadOptions) -> Reasoner:
    if options.llm:
        settings = Settings.of(options.settings)
        client = connect(str(model), options.llm, settings, length_flags="--window or --max-tokens")
        reasoner = Reasoner(options.llm, options.llm, client, settings, _span_finder(options))
    else:
        reasoner = _load_folder(find_folder(model), options)
    return replace(reasoner, gold_emotions=options.gold_emotions)


def connect(
    url: str, llm: str, settings: Settings, key_variable: str | None = None, **server_options: str
) -> Client:
    from emoflow.chat.server import Server

    # A failed request costs nothing, so it gets more retries than an unusable answer.
    server = Server(
        url,
        llm,
        timeout_s=settings.timeout,
        retries=2 * settings.retries,
        key_variable=key_variable,
        **server_options,
    )
    return Client(server, retries=settings.retries, cache=settings.cache)


def _load_folder(path: Path, options: LoadOptions) -> Reasoner:
    """A trained model is prompted as it was in training, unless the options say otherwise."""
    require("llm", f"running {path}", "torch", "transformers")
    folder = LlmFolder.open(path)
    keys = ("style", "modalities", "max_tokens") if folder.manifest else ()
    trained_settings = {key: getattr(folder.manifest, key) for key in keys}
    settings = Settings.of({**trained_settings, **options.settings})
    settings = msgspec.structs.replace(settings, concurrency=1, schema=False)

    from emoflow.reasoner.local import LocalLlm

    llm = LocalLlm(path, folder.digest, use_gpu=options.use_gpu)
    client = Client(llm, retries=settings.retries, cache=settings.cache)
    return Reasoner(
        folder.title,
        folder.digest,
        client,
        settings,
        _span_finder(options),
        precision=llm.precision,
    )


def _span_finder(options: LoadOptions) -> SpanFinder | None:
    """Called last, so that a wrong setting is refused before an encoder is downloaded."""
    if options.spans is None:
        return None

    from emoflow.encoder import loading

    return loading.load(options.spans, LoadOptions(use_gpu=options.use_gpu))
