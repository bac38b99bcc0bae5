"""Exports of messaging apps."""
