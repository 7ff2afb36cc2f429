"""Real-time games: agents on a live server, and people in the real client."""
