"""Add audio and video cues to a conversation's utterances."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from emoflow.core.conversation import Conversation
from emoflow.media.clips import Media
from emoflow.media.container import NoTrackError
from emoflow.media.describers import Describer
from emoflow.media.problems import Problems


@dataclass
class CueAdder:
    describers: Sequence[Describer]
    overwrite: bool = False
    needs_video: bool = True
    """If False, a file with no video track is not reported as a problem."""
    on_step: Callable[[], object] = lambda: None
    added: dict[str, int] = field(default_factory=dict)
    failed: int = 0

    def add_to(self, conversation: Conversation, media: Media) -> Conversation:
        cues = {u.id: dict(u.cues) for u in conversation.utterances}
        for describer in self.describers:
            kind, problems = describer.kind, Problems(conversation, f"no {describer.kind} cue")
            ids = {id for id, existing in cues.items() if self.overwrite or not existing.get(kind)}
            if not ids:
                continue
            for id, cue in describer.describe(conversation, ids, media):
                self.on_step()
                if isinstance(cue, str):
                    cues[id] |= {kind: cue, f"{kind}_by": describer.name}
                    self.added[kind] = self.added.get(kind, 0) + 1
                elif self.needs_video or kind != "video" or not isinstance(cue, NoTrackError):
                    problems.add(id, cue)
            self.failed += problems.report()
        utterances = tuple(replace(u, cues=cues[u.id]) for u in conversation.utterances)
        return replace(conversation, utterances=utterances)
