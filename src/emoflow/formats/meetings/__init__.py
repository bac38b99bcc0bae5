"""Captions, meeting transcripts and plain scripts."""
