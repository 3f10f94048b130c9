"""Finding and following people, and their cues and events."""
