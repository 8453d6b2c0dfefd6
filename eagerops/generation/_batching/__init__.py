"""Serving the calls of many threads from one running batch."""
