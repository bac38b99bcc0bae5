"""Speakers from an RTTM file, as diarisation tools write it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from emoflow.core.errors import InputError, error_context, short_list
from emoflow.formats.files import open_document


class Rttm:
    def __init__(self, path: Path, recording: Path) -> None:
        """Where the file covers several recordings, the lines that name this one count."""
        lines: defaultdict[str, list[tuple[float, float, str]]] = defaultdict(list)
        document = open_document(path)
        with error_context(str(path)):
            for number, line in document.lines():
                fields = line.split()
                if fields[0].upper() == "SPEAKER":
                    with error_context(f"line {number}"):
                        turn = _turn(fields)
                    lines[fields[1].casefold()].append(turn)
                elif not line.startswith((";", "#")):
                    document.leave_out("lines that do not start with SPEAKER", number)
            if not lines:
                raise InputError("it has no SPEAKER line; give an RTTM file")
            names = (recording.stem.casefold(), recording.name.casefold())
            name = next((n for n in lines if n in names or len(lines) == 1), None)
            if name is None:
                raise InputError(
                    f"it is of {short_list(list(lines))}, and none is {recording.stem}; rename one"
                )
        document.report_left_out()
        self._starts, self._ends = np.array([turn[:2] for turn in lines[name]]).T
        self._names: Sequence[str] = [turn[2] for turn in lines[name]]

    def speaker(self, start_s: float, end_s: float) -> str:
        """Who overlaps it most, or is nearest. Where two speak at once, the longer turn wins."""
        shared = np.minimum(self._ends, end_s) - np.maximum(self._starts, start_s)
        return self._names[int(np.lexsort((self._ends - self._starts, shared.round(3)))[-1])]


def _turn(fields: list[str]) -> tuple[float, float, str]:
    try:
        start, length = (float(field.replace(",", ".")) for field in fields[3:5])
        if math.isfinite(start + length) and length >= 0:
            return start, start + length, fields[7]
    except (ValueError, IndexError):
        pass
    raise InputError("write it as `SPEAKER file 1 start length <NA> <NA> name`")
