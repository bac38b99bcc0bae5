"""Small labelled chats for the tests of summaries."""

LATE = ("My parcel is a week late", "the parcel is very late", "My parcel is late")
STOLEN = "=Someone stole my <img src=x> password"
REFUND = "I have refunded the payment to your card."
THANKS = ("Thank you so much, Bill!", "joy")


def chat(id, words, emotion="anger", last=THANKS, day="2026-03-02", queue="post"):
    """A complaint, a refund, and the customer's `last` text and emotion."""
    customer = {
        "speaker": "Zoë Marsh",
        "role": "customer",
        "sent_at": day,
        "meta": {"Queue": queue},
    }
    last_text, last_emotion = last
    triplets = [
        {"emotion_id": 1, "cause_id": 1, "emotion": emotion, "span": [0, len(words)]},
        {"emotion_id": 2, "cause_id": 1, "emotion": "sadness", "span": [0, len(words)]},
    ]
    if last_emotion != "neutral":
        triplets.append({"emotion_id": 3, "cause_id": 3, "emotion": last_emotion})
    return {
        "id": id,
        "source": "Chat with Zoë Marsh.txt",
        "utterances": [
            customer | {"text": f"{words}!", "emotion": emotion},
            {"speaker": "Bill", "role": "agent", "text": REFUND, "emotion": "sadness"},
            customer | {"text": last_text, "emotion": last_emotion},
        ],
        "triplets": triplets,
    }


RECORDS = (
    chat("a", LATE[0]),
    chat("b", LATE[1], queue="POST "),
    chat("c", LATE[2], last=("This is ridiculous!", "anger"), day="2026-03-04", queue="web"),
    chat("d", STOLEN, "fear", day="2026-03-04", queue=""),
    {"id": "e", "utterances": [{"text": "Hi"}], "error": "no answer"},
)
# One theme, which angers the customers of one day and queue, and frightens those of another.
MIXED = (
    chat("a", LATE[0]),
    chat("b", LATE[1], last=("Okay.", "neutral")),
    chat("c", LATE[2], "fear", day="2026-03-04", queue="web"),
    chat("d", STOLEN, "fear", last=("Okay.", "neutral"), day="2026-03-04", queue="web"),
)
