"""Runs the workflows on Ray: start-up, Data, Train and Tune."""
