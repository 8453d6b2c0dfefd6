"""Whisper: its prompt, its timestamps, and audio of any length."""
