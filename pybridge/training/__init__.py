"""Runs: their settings, their folder, and the workers that play their matches."""
