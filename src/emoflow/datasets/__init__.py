"""Data sets: their pinned sources, their downloads, and their splits for training and scoring."""
