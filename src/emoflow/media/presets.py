"""Named choices of cue models, and of what each is shown of a clip."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class CuePreset:
    servers: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """The URL and the model's name, for "audio" and for "video"."""
    history_turns: int = 10
    max_frames: int = 6
    frames_per_second: float | None = None
    """With None, every clip gets `max_frames`."""
    max_tokens: int = 2048


DEFAULT_PRESET = CuePreset()
PRESETS = {
    # Appendix B of the ECFlow paper. Its prompts hold the dialogue so far.
    "ecflow": CuePreset(
        servers={
            "audio": ("https://api.openai.com/v1", "gpt-audio"),
            "video": ("https://generativelanguage.googleapis.com/v1beta/openai", "gemini-2.5-pro"),
        },
        history_turns=100,
        # The paper sends the video itself, of which Gemini reads one frame a second.
        max_frames=120,
        frames_per_second=1,
        # Gemini's thinking counts against this limit.
        max_tokens=8192,
    ),
}
