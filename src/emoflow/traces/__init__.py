"""UMECS: reasoning traces for labelled conversations, written, checked, verified and refined."""
