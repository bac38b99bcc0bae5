"""The JSON of speech-to-text services."""
