"""Add to each utterance how it sounded and looked, for an LLM to reason with."""

import argparse
import logging
from dataclasses import replace
from typing import TYPE_CHECKING

from tqdm import tqdm

from emoflow.cli import inputs, llm
from emoflow.cli.arguments import add_media, add_output, input_paths
from emoflow.core.errors import InputError
from emoflow.extras import require
from emoflow.formats import records
from emoflow.media.presets import DEFAULT_PRESET, PRESETS
from emoflow.models import families
from emoflow.pipeline.destinations import check_not_an_input, format_by_ending, open_output
from emoflow.pipeline.errors import UsageError
from emoflow.pipeline.media import media_finder
from emoflow.reasoner.prompt import MODALITIES, cue_kinds
from emoflow.reasoner.settings import Settings

if TYPE_CHECKING:
    from emoflow.media.clips import Kind
    from emoflow.media.describers import Describer

log = logging.getLogger(__name__)

_KINDS: "dict[Kind, str]" = {"audio": "measured prosody", "video": "SmolVLM, on this machine"}


def configure(parser: argparse.ArgumentParser) -> None:
    inputs.configure(parser)
    add_output(parser)
    add_media(parser, "to describe")
    parser.add_argument(
        "--modalities", choices=MODALITIES, help="default: audio, and video where there is any"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace cues that are there")
    parser.add_argument(
        "--device", choices=("auto", "cpu"), default="auto", help="auto uses a GPU if there is one"
    )
    group = parser.add_argument_group("with a server")
    group.add_argument(
        "--preset", choices=PRESETS, help="the paper's hosted models; the clips are sent to them"
    )
    for kind, default in _KINDS.items():
        group.add_argument(f"--{kind}-model", metavar="URL", help=f"default: {default}")
        group.add_argument(f"--{kind}-llm", metavar="NAME", help="the model's name at that server")
    limit = f"{DEFAULT_PRESET.max_tokens}, or the preset's"
    llm.add_settings(group, "max_tokens", "retries", "concurrency", "timeout", max_tokens=limit)
    llm.add_no_cache(group)


def run(arguments: argparse.Namespace) -> None:
    format_by_ending(arguments.output, ["jsonl"], json_means="jsonl")
    check_not_an_input(arguments.output, input_paths(arguments))
    require("media", "cues")
    describers = _describers(arguments)
    with open_output(arguments.output) as out:
        given = inputs.open_inputs(arguments)
        conversations, recordings = given.read_all(), given.recordings
        if not arguments.media and any(c.source not in recordings for c in conversations):
            raise UsageError("a transcript has no sound; name its recording with --media")
        find_media = media_finder(arguments.media, conversations, recordings)

        from emoflow.media.cues import CueAdder

        total = len(describers) * sum(len(c.utterances) for c in conversations)
        with tqdm(
            total=total, unit=" cues", delay=2, leave=False, disable=out.isatty() or None
        ) as bar:
            needs_video = bool(arguments.modalities or arguments.video_model or arguments.preset)
            cues = CueAdder(describers, arguments.overwrite, needs_video, bar.update)
            for conversation in conversations:
                media = find_media(conversation)
                assert media is not None
                records.write([cues.add_to(conversation, media)], out)
    for describer in describers:
        added = cues.added.get(describer.kind, 0)
        if added or needs_video:
            log.info("%s cues added: %d, by %s", describer.kind, added, describer.summary)
    if cues.failed:
        raise InputError(
            f"cues that could not be made: {cues.failed:,}; the warnings above say why,"
            " and all else was written"
        )


def _describers(arguments: argparse.Namespace) -> "list[Describer]":
    settings = Settings.of(llm.given_settings(arguments))
    preset = PRESETS.get(arguments.preset, DEFAULT_PRESET)
    preset = replace(preset, max_tokens=arguments.max_tokens or preset.max_tokens)
    wanted = cue_kinds(settings.modalities)
    servers = {}
    for kind in _KINDS:
        url, name = getattr(arguments, f"{kind}_model"), getattr(arguments, f"{kind}_llm")
        if kind in wanted and kind in preset.servers:
            preset_url, preset_name = preset.servers[kind]
            url, name = url or preset_url, name or preset_name
        servers[kind] = url, name
        if (url or name) and not (name and families.is_url(url)):
            raise UsageError(f"--{kind}-model URL and --{kind}-llm NAME go together; give both")
        if url and kind not in wanted:
            raise UsageError(f"--modalities leaves out {kind}; leave out --{kind}-model too")

    from emoflow.media.describers import ModelDescriber, ProsodyDescriber, local_video_describer
    from emoflow.reasoner.loading import connect

    def describer(kind: "Kind") -> "Describer":
        url, name = servers[kind]
        if url:
            # One key must not go to two servers, nor OpenAI's key to a preset's other company.
            is_alone = {other for other, _ in servers.values()} <= {url, None}
            key = None if is_alone and not arguments.preset else f"EMOFLOW_{kind.upper()}_API_KEY"
            advice = f"check that the model takes {'audio' if kind == 'audio' else 'images'}"
            client = connect(url, name, settings, key, advice=advice)
            return ModelDescriber(name, kind, client, settings.concurrency, preset)
        if kind == "audio":
            return ProsodyDescriber()
        use_gpu = arguments.device == "auto"
        return local_video_describer(
            retries=settings.retries, cache=settings.cache, use_gpu=use_gpu
        )

    return [describer(kind) for kind in _KINDS if kind in wanted]
