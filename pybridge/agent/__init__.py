"""Rule lists: what they sense, how the nearest rule is found, and their file."""
