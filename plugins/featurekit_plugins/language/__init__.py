"""Taggers, and what text features need to know about a language."""
