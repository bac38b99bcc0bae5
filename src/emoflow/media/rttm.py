"""Read who speaks when from an RTTM file, the output of diarisation tools."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from emoflow.core.errors import InputError, error_context, short_list
from emoflow.formats.files import open_document


class Rttm:
    def __init__(self, path: Path, recording: Path) -> None:
        """If the file covers several recordings, only the lines for `recording` are used."""
        turns_by_recording: defaultdict[str, list[tuple[float, float, str]]] = defaultdict(list)
        document = open_document(path)
        with error_context(str(path)):
            for number, line in document.lines():
                fields = line.split()
                if fields[0].upper() == "SPEAKER":
                    with error_context(f"line {number}"):
                        turn = _parse_turn(fields)
                    turns_by_recording[fields[1].casefold()].append(turn)
                elif not line.startswith((";", "#")):
                    document.leave_out("lines that do not start with SPEAKER", number)
            if not turns_by_recording:
                raise InputError("it has no SPEAKER line; give an RTTM file")
            names = (recording.stem.casefold(), recording.name.casefold())
            name = next(
                (n for n in turns_by_recording if n in names or len(turns_by_recording) == 1), None
            )
            if name is None:
                raise InputError(
                    f"it covers {short_list(list(turns_by_recording))}, but not {recording.stem};"
                    " give the recording the name that the RTTM file uses"
                )
        document.report_left_out()
        self._starts, self._ends = np.array([turn[:2] for turn in turns_by_recording[name]]).T
        self._names: Sequence[str] = [turn[2] for turn in turns_by_recording[name]]

    def speaker(self, start_s: float, end_s: float) -> str:
        """The speaker whose turn overlaps the time range most, or else is nearest to it.

        If two turns overlap it equally, the longer turn is chosen.
        """
        overlap_s = np.minimum(self._ends, end_s) - np.maximum(self._starts, start_s)
        return self._names[int(np.lexsort((self._ends - self._starts, overlap_s.round(3)))[-1])]


def _parse_turn(fields: list[str]) -> tuple[float, float, str]:
    try:
        start, length = (float(field.replace(",", ".")) for field in fields[3:5])
        if math.isfinite(start + length) and length >= 0:
            return start, start + length, fields[7]
    except (ValueError, IndexError):
        pass
    raise InputError("write it as `SPEAKER file 1 start length <NA> <NA> name`")
