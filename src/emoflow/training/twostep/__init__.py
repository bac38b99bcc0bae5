"""Training the two-step system, on transformers' own trainer."""
