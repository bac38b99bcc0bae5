"""What causes which emotion across many conversations."""
