"""Generators of the committed op wrappers."""
