"""Recognising residents."""
