"""Runs real coding-agent clients against a scripted model and records what the model receives."""
