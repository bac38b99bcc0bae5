"""Pages that emoflow serves: the review page."""
