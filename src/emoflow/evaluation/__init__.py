"""Scoring a file of predictions against a file of gold labels."""
