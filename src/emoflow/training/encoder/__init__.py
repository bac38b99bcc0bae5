"""Training the one-pass model."""
