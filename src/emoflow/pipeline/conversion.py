"""A whole run of `convert`: write the input as it is, with no model."""

import logging
from pathlib import Path

from emoflow.core import review
from emoflow.core.conversation import Analysis, Conversation
from emoflow.core.errors import InputError, short_repr
from emoflow.core.failure import as_result
from emoflow.formats import records
from emoflow.pipeline.destinations import check_fits_stream, open_output
from emoflow.pipeline.inputs import Inputs
from emoflow.pipeline.writers import find_writer
from emoflow.scratch import DiskList

log = logging.getLogger(__name__)


def run_conversion(
    inputs: Inputs, output: Path | None, format: str, *, rows: str | None, only_reviewed: bool
) -> None:
    """Records can hold any conversation. The other formats show labels, so they need some."""
    with open_output(output) as out:
        check_fits_stream(format, out)
        conversations = inputs.read_all(None if format == "jsonl" else _with_labels)
        if only_reviewed:
            conversations = DiskList(filter(review.is_approved, conversations))
            if not conversations:
                raise InputError("no conversation has been reviewed; run `emoflow review` first")
        if format == "jsonl":
            records.write(conversations, out)
        else:
            find_writer(format, rows)(map(as_result, conversations), out)
    if output and format != "jsonl":
        log.info("wrote %s as %s", output, format)


def _with_labels(conversation: Conversation) -> Conversation:
    if not isinstance(conversation, Analysis) and not conversation.error:
        raise InputError(
            f"{conversation.source}: conversation {short_repr(conversation.id)} has no labels to"
            " show; use `emoflow analyze` for it, or write records with -o FILE.jsonl"
        )
    return conversation
