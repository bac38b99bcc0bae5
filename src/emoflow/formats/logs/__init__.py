"""Chatbot logs and research corpora."""
