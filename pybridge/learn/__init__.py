"""Learning methods, as ask and tell over explicit state. No files and no arenas."""
