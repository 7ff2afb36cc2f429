"""What agents do and how well: statistics, pruning, plots and the report."""
