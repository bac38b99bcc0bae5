"""Write, check, verify and refine reasoning traces for labelled conversations, as in UMECS."""
