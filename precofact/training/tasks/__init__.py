"""Each task turns rows into examples, and gives the loop a model, a loss and metrics."""
