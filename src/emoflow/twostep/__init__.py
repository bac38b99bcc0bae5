"""The two-step system of SemEval-2024: an emotion classifier, then question answering."""
