"""Summaries: what causes which emotion across many conversations."""
