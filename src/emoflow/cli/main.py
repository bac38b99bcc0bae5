"""The `emoflow` command. Only this module turns an error into an exit status."""

import argparse
import io
import logging
import os
import signal
import sqlite3
import sys
from collections.abc import Sequence
from typing import TextIO

from tqdm import tqdm

from emoflow import __version__
from emoflow.cli import (
    analyze,
    convert,
    cues,
    data,
    evaluate,
    plot,
    review,
    serve,
    summarize,
    traces,
    train,
    verl,
    watch,
)
from emoflow.core.errors import EmoflowError
from emoflow.pipeline.errors import AlreadyReportedError, UsageError
from emoflow.report.console import inert
from emoflow.warnings_capture import is_not_captured

log = logging.getLogger("emoflow")

_COMMANDS = {
    "analyze": analyze,
    "summarize": summarize,
    "watch": watch,
    "serve": serve,
    "convert": convert,
    "cues": cues,
    "evaluate": evaluate,
    "review": review,
    "traces": traces,
    "train": train,
    "plot": plot,
    "verl": verl,
    "data": data,
}
_REFUSED, _BAD_USAGE, _INTERRUPTED, _PIPE_CLOSED = 1, 2, 130, 141


class _AboveProgressBars(logging.StreamHandler[TextIO]):
    def emit(self, record: logging.LogRecord) -> None:
        with tqdm.external_write_mode(file=self.stream):
            super().emit(record)


class _OneLineFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        level = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        return inert(f"emoflow: {level}{record.getMessage()}")


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The same bytes as in a file. Windows would end each line of a CSV with two returns.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    arguments = _parser().parse_args(argv)
    handler = _AboveProgressBars()
    handler.addFilter(is_not_captured)
    handler.setFormatter(_OneLineFormatter())
    log.handlers = [handler]
    log.setLevel(logging.INFO)
    # As an exception, so that a stopped run removes its unfinished files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    return _run_command(arguments)


def _run_command(arguments: argparse.Namespace) -> int:
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except UsageError as error:
        log.error("%s", error)
        return _BAD_USAGE
    except AlreadyReportedError:
        return _REFUSED
    except sqlite3.Error as error:
        log.error("a working file: %s; check the free space in TMPDIR and beside the output", error)
        return _REFUSED
    except EmoflowError as error:
        log.error("%s", error)
        return _REFUSED
    except BrokenPipeError:
        # Or Python would complain again when it flushes standard output at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except OSError as error:
        place = error.filename or "the output"
        log.error(
            "%s: %s; check the path, its permissions and the free space", place, error.strerror
        )
        return _REFUSED
    except KeyboardInterrupt:
        return _INTERRUPTED
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="emoflow",
        description="Who felt what in a conversation, which words caused it, and how it shifted.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"emoflow {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, module in _COMMANDS.items():
        # No abbreviations: a flag added later must not break a script that shortened another.
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        module.configure(command)
        command.set_defaults(run=module.run)
    return parser
