"""The state folder: an SQLite database of the residents, and of all that was learned."""
