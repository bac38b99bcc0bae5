"""The `twitter-care` threads as they were posted, with their dates, handles and company."""

import html
import json
from collections.abc import Iterator

import emoflow
from emoflow.datasets.sources import verified_path


def threads() -> Iterator[emoflow.Conversation]:
    """An id such as "dev-3" is the file and the thread's position in it."""
    for part in ("dev", "test"):
        content = json.loads(verified_path(f"twitter-care/{part}.json").read_bytes())
        for number, thread in enumerate(content):
            company = thread["dialogHeader"]["company"]
            last_reply = {"message": thread["agentURL"]["url_utterance"]}
            utterances = [
                {
                    "speaker": tweet.get("client", company),
                    "role": "customer" if "client" in tweet else "agent",
                    "text": html.unescape(tweet["message"]),
                    "sent_at": tweet.get("datetime"),
                }
                for tweet in (*thread["dialogContent"], last_reply)
            ]
            yield emoflow.from_record(
                {"id": f"{part}-{number}", "meta": {"company": company}, "utterances": utterances}
            )
