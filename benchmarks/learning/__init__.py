"""Lessons and self-retraining."""
