"""The verifier's report on a trace, with the fields of the ECFlow paper's table 11."""

from typing import Literal, get_args, get_type_hints

import msgspec

from emoflow.chat.client import UnusableError
from emoflow.chat.schemas import BOOLEAN, TEXT, Schema, list_of, number_up_to, object_of, one_of


class Checks(msgspec.Struct):
    triplets_match_gold: bool
    invalid_indices_found: bool
    label_violations_found: bool
    ungrounded_claims_found: bool
    cross_turn_inconsistency_found: bool


class Finding(msgspec.Struct):
    type: Literal[
        "TRIPLET_MISMATCH",
        "INVALID_INDEX",
        "INVALID_LABEL",
        "UNGROUNDED_CLAIM",
        "COHERENCE_CONTRADICTION",
        "OTHER",
    ]
    utterance_ids: list[int]
    evidence: str
    reason: str
    fix_instruction: str


class Diagnostic(msgspec.Struct):
    verdict: Literal["PASS", "FAIL"]
    summary: str
    checks: Checks
    errors: list[Finding]
    spans_to_fix: list[int]

    @property
    def flagged(self) -> set[int]:
        """The ids of the turns whose entries must be rewritten."""
        return set(self.spans_to_fix) or {id for error in self.errors for id in error.utterance_ids}


def schema(utterance_count: int) -> Schema:
    """The JSON schema of a Diagnostic."""
    ids = list_of(number_up_to(utterance_count), utterance_count)
    finding = object_of(
        type=one_of(get_args(get_type_hints(Finding)["type"])),
        utterance_ids=ids,
        evidence=TEXT,
        reason=TEXT,
        fix_instruction=TEXT,
    )
    return object_of(
        verdict=one_of(("PASS", "FAIL")),
        summary=TEXT,
        checks=object_of(**dict.fromkeys(Checks.__struct_fields__, BOOLEAN)),
        errors=list_of(finding, utterance_count),
        spans_to_fix=ids,
    )


def read_diagnostic(text: str, utterance_count: int) -> Diagnostic:
    """A server may ignore the schema, so the JSON may have a code fence or other text around it."""
    text = text.rpartition("</think>")[2]
    try:
        diagnostic = msgspec.json.decode(
            text[text.find("{") : text.rfind("}") + 1], type=Diagnostic
        )
    except (msgspec.DecodeError, RecursionError):
        raise UnusableError("it was not one JSON object with the fields asked for") from None
    named_ids = diagnostic.flagged.union(*(error.utterance_ids for error in diagnostic.errors))
    if not all(1 <= id <= utterance_count for id in named_ids):
        raise UnusableError("it named a turn that does not exist")
    checks_pass = diagnostic.checks == Checks(True, False, False, False, False)
    if diagnostic.verdict == "PASS" and (
        diagnostic.errors or diagnostic.spans_to_fix or not checks_pass
    ):
        raise UnusableError("it said PASS, and yet found faults")
    return diagnostic
