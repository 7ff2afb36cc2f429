"""The link to a real-time server that someone else runs, and the arena on it."""
