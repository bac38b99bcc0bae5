"""The HTTP service: `emoflow serve`."""
