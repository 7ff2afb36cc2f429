"""An arena in pure numpy, for tests and for machines without the engine."""
