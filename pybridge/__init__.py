"""Evolve Quake III bots on the real game, then play against them."""
