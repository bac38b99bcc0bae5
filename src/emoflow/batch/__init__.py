"""Long runs: a journal to go on from, outputs that spare earlier ones, and Ray."""
