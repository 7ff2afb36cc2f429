"""Places where batches of duels are played: the real engine, and a mock of it."""
