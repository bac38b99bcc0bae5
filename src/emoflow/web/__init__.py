"""The pages that emoflow serves: the review page and the HTTP service."""
