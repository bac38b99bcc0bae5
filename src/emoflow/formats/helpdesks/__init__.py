"""The JSON of helpdesks. Their CSV exports are read as tables."""
