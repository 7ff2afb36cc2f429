"""The arena on the real ioquake3 server."""
