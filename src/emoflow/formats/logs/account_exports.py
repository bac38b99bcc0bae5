"""The files that ChatGPT and Claude export beside the chats: settings, projects and uploads.

Some of them have a `content` or a `description`, and would be read as a table of messages.
"""

import posixpath
import re
from collections.abc import Sequence

_CHATS = re.compile(r"conversations(?:-\d+)?\.json")
_OTHER = re.compile(
    r"chat\.html|(?:user|user_settings|message_feedback|model_comparisons|shared_conversations|sora"
    r"|shopping|export_manifest|library_files|conversation_asset_file_names|projects|memories)\.json"
    r"|file[-_][A-Za-z0-9]{20,}\b.*|projects/[0-9a-f-]{36}\.json"
)


def other_files(members: Sequence[str]) -> list[str]:
    """The members of a folder that belong to such an export but hold no chat."""
    exports = {
        posixpath.dirname(member)
        for member in members
        if _CHATS.fullmatch(posixpath.basename(member))
    }

    def is_other(member: str) -> bool:
        folder, name = posixpath.split(member)
        above, subfolder = posixpath.split(folder)
        return bool(
            (folder in exports and _OTHER.fullmatch(name))
            or (above in exports and _OTHER.fullmatch(f"{subfolder}/{name}"))
        )

    return list(filter(is_other, members))
