"""Asking an LLM: an OpenAI-compatible server, concurrency, retries and the answer cache."""
